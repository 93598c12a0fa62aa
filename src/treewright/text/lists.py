"""Which numbers, letters and signs mark the items of a list, and where the items start and end."""

from __future__ import annotations

import bisect
import re
from typing import NamedTuple

from treewright.text.shapes import CharSpan

_BULLETS = "•‣◦▪▫●○■□►▶➢➤✓✔☐☑\uf0b7\uf0a7"  # The last two are Word's, as PDFs give them.
_LABEL = r"\d{1,3}(?:\.\d{1,3}){0,5}|[ivx]{1,6}|[IVX]{1,6}|[A-Za-z]"
_MARKER = re.compile(
    rf"""(?<!\S)(?:
        (?P<bullet>[{_BULLETS}]|[-*+–—·](?=[^\S\r\n]))
      | (?P<open>[(\[])?(?P<label>{_LABEL})
            (?P<close>(?(open)[)\]]|(?:\.?\)|\.)))(?=\s|(?<=\d\.)[A-Z][a-z])
      | (?P<section>\d{{1,2}}(?:\.\d{{1,2}}){{1,5}})(?=[ \t]++[A-Z][a-z])
    )(?=\s*+\S)""",
    re.VERBOSE,
)
_ROMAN = [
    "x" * tens + units
    for tens in range(4)
    for units in ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
]
_LINE_BREAK = re.compile(r"\r\n?|[\n\u2028]")
_LONG_WORD = re.compile(r"\w{5}\.\s+\Z")
_SHORT_LINE = 0.6
"""A line under this share of the longest was ended by its writer, not by the margin."""

_Place = tuple[str, int]
"""A kind of list, such as "(a)", and a position in it, from 1. A bullet's position is 0."""

_SECOND = {0: 0, 1: 2}
"""For each position that can open a list, the one that comes next."""


class Lists(NamedTuple):
    spans: list[CharSpan]
    """The tokens, in which a marker such as `2.1.` is now one."""
    markers: set[int]
    """The index of each marker's last token."""
    breaks: set[int]
    """The tokens that start an item, or the text after a list."""


class _Candidate(NamedTuple):
    match: re.Match[str]
    first: int
    end: int
    """It is the tokens from `first` up to this."""
    starts_line: bool
    places: list[_Place]


def find_lists(text: str, spans: list[CharSpan]) -> Lists:
    """A line may also start with `12.` or `-` by chance, so a marker needs other evidence."""
    candidates = _candidates(text, spans)
    if not candidates:
        return Lists(spans, set(), set())
    lines = _Lines(text)
    # A candidate is in a series if it follows a marker that was taken, or if it is a bullet or a
    # first item and a later candidate goes on from it.
    last: dict[tuple[tuple[str, int | None], bool], int] = {
        (place, found.starts_line): found.first for found in candidates for place in found.places
    }
    taken: set[_Place] = set()
    joined: list[CharSpan] = []
    markers, starts, done = set(), [], 0
    for found in candidates:
        before = text[slice(*spans[found.first - 1])] if found.first else ""
        in_series = any(
            (kind, max(position - 1, 0)) in taken
            or last.get(((kind, _SECOND.get(position)), found.starts_line), 0) > found.first
            for kind, position in found.places
        )
        if found.first < done or not _is_marker(found, before, in_series, lines):
            continue
        taken.update(found.places)
        start, end = found.match.span()
        joined += spans[done : found.first]
        joined += [(start, end)] if found.match["close"] == "." else spans[found.first : found.end]
        done = found.end
        markers.add(len(joined) - 1)
        if found.starts_line or found.match["bullet"]:
            starts.append(start)
            starts += lines.after_item(start)
        elif before not in (",", ";") and text[spans[found.end][0]].isupper():
            starts.append(start)
    joined += spans[done:]
    return Lists(joined, markers, {bisect.bisect_left(joined, (at, 0)) for at in starts} - {0})


def _candidates(text: str, spans: list[CharSpan]) -> list[_Candidate]:
    candidates = []
    for match in _MARKER.finditer(text):
        first, end = (bisect.bisect_left(spans, (at, 0)) for at in match.span())
        if end == len(spans) or (spans[first][0], spans[end - 1][1]) != match.span():
            continue
        starts_line = not first or _LINE_BREAK.search(text, spans[first - 1][1], match.start())
        if starts_line or match["label"] or match[0] in _BULLETS:
            candidates.append(_Candidate(match, first, end, bool(starts_line), _places(match)))
    return candidates


def _places(match: re.Match[str]) -> list[_Place]:
    """More than one for `i.`, which is the ninth letter and the first numeral."""
    label, close = match["label"] or match["section"], match["close"]
    if not label:
        return [(match[0], 0)]
    if label[0].isdecimal():
        section, _, number = label.rpartition(".")
        return [(f"{section}.1{close}", int(number) or -1)]
    numeral, letter = "ia" if label.islower() else "IA"
    places = [(letter + close, ord(label) - ord(letter) + 1)] if len(label) == 1 else []
    if label.lower() in _ROMAN:
        places.append((numeral + close, _ROMAN.index(label.lower())))
    return places


def _is_marker(found: _Candidate, before: str, in_series: bool, lines: _Lines) -> bool:
    """`before` is the token before it, or empty at the passage's start."""
    match = found.match
    if not before or match[0] in _BULLETS:
        return True
    if not found.starts_line:
        if match["close"] != ".":
            return False  # "(a)" and "1)" do no harm inside a sentence.
        if before == ".":
            # A short word may be an abbreviation that is not listed: "S. 12."
            recent = match.string[max(0, match.start() - 9) : match.start()]
            return in_series or bool(match["label"][0].isdecimal() and _LONG_WORD.search(recent))
        return in_series and before in (":", ";", ",", "!", "?", ")", "and", "or")
    if match["open"] == "[":  # More often a citation that has wrapped.
        return in_series and before != "]"
    if in_series or before in (":", ".", "?", "!"):
        return True
    is_initial = match["close"] == "." and len(match[0]) == 2 and match[0][0].isalpha()
    return not is_initial and lines.is_short(lines.number(match.start()) - 1)


class _Lines:
    def __init__(self, text: str) -> None:
        self._text = text
        self._starts = [0, *(match.end() for match in _LINE_BREAK.finditer(text)), len(text)]
        self._longest = max(map(self._length, range(len(self._starts) - 1)))

    def _length(self, number: int) -> int:
        return self._starts[number + 1] - self._starts[number]

    def number(self, position: int) -> int:
        return bisect.bisect_right(self._starts, position) - 1

    def is_short(self, number: int) -> bool:
        return self._length(number) < _SHORT_LINE * self._longest

    def after_item(self, position: int) -> list[int]:
        """The next line's start, if a capital stands there and the item had room to go on."""
        number = self.number(position)
        start = self._starts[number + 1]
        return [start] if self.is_short(number) and self._text[start : start + 1].isupper() else []
