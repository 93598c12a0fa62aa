"""Stops and apostrophes that belong to their word, though only the text around them shows it."""

from __future__ import annotations

import bisect
import re
from collections.abc import Container, Iterator

from treewright.text.shapes import CharSpan
from treewright.trees.conventions import Language
from treewright.trees.conventions.loading import known_words

POSSESSIVE = "s'"
"""The edge mark of a treebank that has tokens such as "Hans'"."""

_LONGEST_ABBREVIATION = 7
_INNER_STOP = re.compile(r"\.(?<=\w\.)(?=\ ++(&|\w++))")
_FIRST_LETTER = re.compile(r"[^\W\d_]")
_CLIPPED_AT_THE_START = {
    *("cause", "cos", "cuz", "coz", "em", "im", "er", "til", "till", "bout", "round", "course"),
    *("tis", "twas", "twixt", "neath", "nother", "nuff", "kay", "ello", "fraid", "cept", "fore"),
}
_CLIPPED_AT_THE_END = {"o", "ol", "lil", "an", "wit", "po", "yo", "fo", "mo"}


def with_own_marks(shaped: str, spans: list[CharSpan], language: Language) -> list[CharSpan]:
    """The tokens, with each such mark joined to its word."""
    joined = {*_apostrophes(shaped, spans, language), *_stops(shaped, spans, language)}
    if not joined:
        return spans
    found: list[CharSpan] = []
    for at, (start, end) in enumerate(spans):
        found.append((found.pop()[0] if at in joined else start, end))
    return found


def _lone(position: int, spans: list[CharSpan]) -> int | None:
    """The token that is only the character at this position, if there is one."""
    at = bisect.bisect_left(spans, (position, 0))
    return at if spans[at : at + 1] == [(position, position + 1)] else None


def _touching(shaped: str, spans: list[CharSpan], at: int, side: int) -> str:
    """The word that touches a token on its left (-1) or its right (1), or else nothing."""
    left = min(at, at + side)
    if left < 0 or left + 1 >= len(spans) or spans[left][1] != spans[left + 1][0]:
        return ""
    word = shaped[slice(*spans[at + side])]
    return word if word[0].isalnum() and word[-1].isalnum() else ""


def _stops(shaped: str, spans: list[CharSpan], language: Language) -> Iterator[int]:
    """Of abbreviations that no list has. A writer who uses capitals starts sentences with one."""
    learned = language.learned
    if learned.parts_stops if learned else not language.abbreviations:
        return
    if not (first := _FIRST_LETTER.search(shaped)) or not first[0].isupper():
        return
    has_ordinals = learned and (language.ordinals or learned.ordinals != "none")
    for match in _INNER_STOP.finditer(shaped):
        following = match[1]
        # A name such as "iPhone" may start a sentence.
        if not (following == "&" or (following[0].islower() and following.islower())):
            continue
        if not (at := _lone(match.start(), spans)):
            continue
        word = _touching(shaped, spans, at, -1)
        if word.isalpha() and len(word) <= _LONGEST_ABBREVIATION and not word.isupper():
            opens = following.title() in language.openers and following not in language.never_last
            if not opens and word.lower() not in known_words(language.code):
                yield at
        elif has_ordinals and word.replace(".", "").isdecimal():
            yield at


def _apostrophes(shaped: str, spans: list[CharSpan], language: Language) -> Iterator[int]:
    """Those of "'Cause", "barkin'" and the Dutch "Hans'", unless they pair up as quotes."""
    is_english = language.rules == "penn" and not language.learned
    if not (is_english or (language.learned and POSSESSIVE in language.learned.edge_marks)):
        return
    in_quotation, maybe_clipped = False, []
    for match in re.finditer("'", shaped):
        if (at := _lone(match.start(), spans)) is None:
            continue
        before, after = (_touching(shaped, spans, at, side) for side in (-1, 1))
        may_own = before.endswith(("s", "x", "z"))
        if after and not before:
            if is_english and after.lower() in _CLIPPED_AT_THE_START:
                maybe_clipped.append(at + 1)
            else:
                in_quotation = True
        elif is_english and _is_clipped(before.lower(), in_quotation, known_words(language.code)):
            yield at
        elif in_quotation:
            in_quotation = False
        elif may_own and not (is_english or after):
            yield at
        elif maybe_clipped and not may_own:
            maybe_clipped.pop()  # It opened the quotation that ends here.
    yield from maybe_clipped


def _is_clipped(word: str, in_quotation: bool, known: Container[str]) -> bool:
    """Whether an apostrophe after this word stands for its last letters."""
    if not word.endswith("in"):
        return word in _CLIPPED_AT_THE_END and not in_quotation
    # Either is evidence, and both are needed against an open quote: 'it is thin'.
    evidence = (f"{word}g" in known) + (word not in known)
    return evidence > in_quotation
