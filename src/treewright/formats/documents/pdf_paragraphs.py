"""A PDF's lines as paragraphs, which go on across columns and pages.

A PDF records only where letters stand, so paragraphs are told by the layout. After a full stop it
matters little whether one is found, and a false end cuts a sentence: doubt favours going on.
"""

from __future__ import annotations

import itertools
import re
from collections import Counter
from collections.abc import Iterator

from treewright.formats.documents.pdf_lines import Line, commonest

_PAGE_NUMBER = re.compile(r"\W*(?:page |p\. )?(?:#|[ivx]+)(?: ?(?:of|/) ?#)?\W*", re.IGNORECASE)
_NOTE_NUMBER = re.compile(r"^(?:\d{1,3}|[*†‡]+) ?(?=[^\W\d_]|[“\"])")
_EDGE_ROWS = 3
_NARROWEST_COLUMN = 12
"""In ems: multiples of the font's size."""


def paragraphs_of(pages: list[list[Line]]) -> list[str]:
    """Each with its line breaks. Footnotes come last, as they may stand inside a sentence."""
    lines = [line for page in pages for line in page]
    size = commonest(((round(line.size, 1), len(line.text)) for line in lines), 1.0)
    is_typed = commonest(((line.fixed_width, len(line.text)) for line in lines), False)
    # The usual step from one baseline to the next, in ems.
    steps = ((a.baseline - b.baseline) / a.size for a, b in itertools.pairwise(lines))
    widths = (len(line.text) for line in lines)
    weighted = zip((round(step, 1) for step in steps), widths, strict=False)
    leading = commonest(((step, width) for step, width in weighted if 0.8 < step < 3), 1.2)

    body: list[tuple[int, Line]] = []
    notes: list[tuple[int, Line]] = []
    for number, page in enumerate(_without_headers(pages, size, leading)):
        start = _start_of_footnotes(page, size)
        body += [(number, line) for line in page[:start]]
        notes += [(number, _without_number(line)) for line in page[start:]]
    return [
        "\n".join(line.text for line in paragraph)
        for part in (body, notes)
        for paragraph in _paragraphs(part, leading)
        if is_typed or not all(line.fixed_width for line in paragraph)  # Otherwise it is code.
    ]


def _without_headers(pages: list[list[Line]], size: float, leading: float) -> list[list[Line]]:
    """Without page numbers, and lines that stand apart at the same height on several pages."""

    def key(line: Line) -> tuple[str, int]:
        return re.sub(r"\d+", "#", line.text), round(line.baseline / 3)

    edges = [_at_the_edges(page, size, leading) for page in pages]
    repeats = Counter(found for edge in edges for found in set(map(key, edge)))

    def is_running(line: Line) -> bool:
        is_repeated = repeats[key(line)] > 1 and line.size < 1.15 * size
        return is_repeated or _PAGE_NUMBER.fullmatch(key(line)[0]) is not None

    return [
        [line for line in page if not (line in edge and is_running(line))]
        for page, edge in zip(pages, edges, strict=True)
    ]


def _at_the_edges(page: list[Line], size: float, leading: float) -> set[Line]:
    """The few top and bottom rows that a gap sets off from the rest of the page."""
    heights = sorted({round(line.baseline) for line in page})
    gap = min(1.25 * leading, max(leading + 0.1, 2.2)) * size
    outer: set[int] = set()
    for rows in heights, heights[::-1]:
        for count, (last, following) in enumerate(itertools.pairwise(rows[: _EDGE_ROWS + 1]), 1):
            if abs(following - last) > gap:
                outer.update(rows[:count])
    return {line for line in page if round(line.baseline) in outer}


def _start_of_footnotes(page: list[Line], size: float) -> int:
    """Footnotes are the small print that ends a page of ordinary text."""
    small = sum(1 for _ in itertools.takewhile(lambda line: line.size < 0.93 * size, page[::-1]))
    return len(page) - small if small < len(page) else len(page)


def _without_number(line: Line) -> Line:
    if number := _NOTE_NUMBER.match(line.text):
        return line._replace(text=line.text[number.end() :], starts_an_item=True)
    return line


def _paragraphs(lines: list[tuple[int, Line]], leading: float) -> Iterator[list[Line]]:
    # A block is a run of lines, one under another, that share a right margin.
    blocks: list[list[Line]] = []
    goes_on: list[bool] = []
    for (page_before, before), (page, line) in zip([*lines[:1], *lines], lines, strict=False):
        is_alike = abs(line.size - before.size) < 0.05 * before.size and not line.starts_an_item
        drop = (before.baseline - line.baseline) / before.size
        is_next_line = page == page_before and 0.5 < drop < 1.15 * leading + 0.05
        if is_alike and is_next_line and _share_a_column(before, line):
            blocks[-1].append(line)
        else:
            is_next_column = drop < -_NARROWEST_COLUMN and line.left > before.right
            goes_on.append(is_alike and (page != page_before or is_next_column))
            blocks.append([line])

    paragraph: list[Line] = []
    margin = 0.0
    for block, is_continued in zip(blocks, goes_on, strict=True):
        own_margin = max(line.right for line in block)
        for index, line in enumerate(block):
            may_go_on = bool(index) or is_continued
            if paragraph and not (may_go_on and _runs_on(paragraph[-1], line, margin)):
                yield paragraph
                paragraph = []
            paragraph.append(line)
            margin = own_margin
    if paragraph:
        yield paragraph


def _share_a_column(above: Line, below: Line) -> bool:
    """A table's last cell does not share one with the next row, which starts far to its left."""
    is_indent = above.left - below.left < 5 * above.size
    is_wide = above.right - above.left > _NARROWEST_COLUMN * above.size
    return below.left < above.right and (is_indent or (is_wide and above.left < below.right))


def _runs_on(line: Line, following: Line, margin: float) -> bool:
    """False if the line stops well short of the margin, though the next word would have fitted."""
    width = max(margin - line.left, _NARROWEST_COLUMN * line.size)
    room = width - (line.right - line.left)
    if following.text[0].islower() and following.fixed_width == line.fixed_width:
        return True
    return room < following.first_word_width + width / (10 if line.text[-1] in ".?!:" else 5)
