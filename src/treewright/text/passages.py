"""Running text as passages that no sentence crosses, so that a document of any size streams."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from treewright.text.line_breaks import LineBreaks, is_blank, with_ends

_USUAL_CHARACTERS = 20_000
_MOST_CHARACTERS = 100_000
# Where to cut a paragraph that goes on and on, from the surest sentence end to the least harm.
_CUTS = [
    re.compile(pattern)
    for pattern in (
        r"[^\W\d_A-Z]{6}[.?!]\s(?=\s?[A-Z][a-z])|[。！？।](?=\s?\w)",
        r"\w{4}[.?!]\s",
        r"[.?!;:,]\s|[。！？，、།]",
        r"\s",
    )
]
_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++")


def lines_of(text: str) -> Iterator[str]:
    """The lines, with their ends."""
    return map(re.Match.group, _LINE.finditer(text))


def passages(lines: Iterable[str], line_breaks: LineBreaks = "space") -> Iterator[tuple[int, str]]:
    """Each paragraph, or part of a huge one, and its offset. `lines` must keep their ends."""
    held: list[str] = []
    start = end = 0
    for line, ends_paragraph in with_ends(lines, line_breaks):
        end += len(line)
        blank = is_blank(line)
        if not blank:
            held.append(line)
        if end - start > _MOST_CHARACTERS and not blank:
            text, done = "".join(held), 0
            while len(text) - done > _MOST_CHARACTERS:
                cut = _cut(text, done)
                yield start + done, text[done:cut]
                done = cut
            held, start = [text[done:]], start + done
        if blank or ends_paragraph:
            if held:
                yield start, "".join(held)
            held, start = [], end
    if held:
        yield start, "".join(held)


def _cut(text: str, start: int) -> int:
    for pattern in _CUTS:
        if found := pattern.search(text, start + _USUAL_CHARACTERS, start + _MOST_CHARACTERS):
            return found.end()
    return start + _MOST_CHARACTERS
