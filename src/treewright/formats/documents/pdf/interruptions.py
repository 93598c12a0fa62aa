"""A sentence goes on after a gap, and after a figure or a table that interrupts it."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator

from treewright.formats.documents.pdf.layout import Layout
from treewright.formats.documents.pdf.page import Line, ends_a_sentence, may_go_on

CAPTION = re.compile(
    r"(?i:fig(?:ure|ura|uur|\.)?|tab(?:le|el|elle|leau|la|\.)|abb(?:ildung|\.)|listing|algorithm"
    r"|gambar|mynd|tafla|[図表]) ?[A-Z]?\d+(?:[.-]\d+)*(?::|\. \w| [–—|]| [A-Z]|$)"
)
_ABBREVIATION = re.compile(r"\b(?:[A-Z][a-z]?|Mrs|Prof|al|cf|vs|\w\.\w)\.$")
_MOST_INTERRUPTING = 500


def resumed(paragraphs: list[list[Line]], layout: Layout) -> Iterator[list[Line]]:
    """What interrupts a paragraph comes after it."""
    for at, paragraph in enumerate(paragraphs):
        reached = at
        while paragraph and _is_unfinished(paragraph, layout):
            following = range(reached + 1, min(reached + _MOST_INTERRUPTING, len(paragraphs)))
            later = ((index, paragraphs[index]) for index in following if paragraphs[index])
            if (found := _rest_of(paragraph, later, layout)) is None:
                break
            paragraph += paragraphs[reached := found]
            paragraphs[found] = []
        if paragraph:
            yield paragraph


def _width(paragraph: list[Line], layout: Layout) -> float:
    return max(layout.narrowest * paragraph[-1].size, *(line.width for line in paragraph[-2:]))


def _is_unfinished(paragraph: list[Line], layout: Layout) -> bool:
    last = paragraph[-1]
    is_full = last.width > 0.75 * _width(paragraph, layout)
    is_ended = ends_a_sentence(last.text) and not _ABBREVIATION.search(last.text[-9:])
    is_text = last.kind != "cell" and last.face == "plain" and not CAPTION.match(paragraph[0].text)
    return is_full and is_text and not is_ended


def _rest_of(
    paragraph: list[Line], later: Iterator[tuple[int, list[Line]]], layout: Layout
) -> int | None:
    last, width = paragraph[-1], _width(paragraph, layout)
    is_full = last.width > 0.95 * width and len(paragraph) > 1
    skipped: list[Line] = []
    for index, other in itertools.takewhile(lambda found: found[1][0].page <= last.page + 2, later):
        first = other[0]
        if not skipped and _is_next_line(last, first, layout):
            return index
        if _is_an_aside(other, last, width):
            skipped.append(first)
            continue
        has_caption = any(CAPTION.match(line.text) for line in skipped)
        after = (skipped or [first])[0]
        is_elsewhere = after.page != last.page or after.baseline > last.baseline + last.size
        is_sure = may_go_on(first.text) or (has_caption and is_full)
        return index if (has_caption or is_elsewhere) and is_sure and first.kind == "line" else None
    return None


def _is_next_line(last: Line, line: Line, layout: Layout) -> bool:
    """It is further down than usual, as after ruby or a tall formula, or its size is misjudged."""
    if line.kind != "line" or line.face != "plain" or abs(line.size / last.size - 1) > 0.25:
        return False
    drop = (last.baseline - line.baseline) / last.size
    most = max(3, 1.3 * layout.leading) if line.text[0].islower() else 1.35 * layout.leading
    is_close = line.page == last.page and last.overlaps(line) and 0 < drop < most
    return is_close and may_go_on(line.text)


def _is_an_aside(paragraph: list[Line], last: Line, width: float) -> bool:
    """A caption, a table's cell, a figure's label or a listing."""
    first = paragraph[0]
    is_short = max(line.width for line in paragraph) < 0.7 * width
    return bool(
        first.kind == "cell"
        or first.face == "fixed width"
        or (is_short and not ends_a_sentence(paragraph[-1].text))
        or abs(first.size / last.size - 1) > 0.05
        or CAPTION.match(first.text)
    )
