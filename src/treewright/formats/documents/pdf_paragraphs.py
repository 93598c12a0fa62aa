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
_MARGIN = 0.09
"""Of a page's height: about an inch."""
_NARROWEST_COLUMN = 12
"""In ems: multiples of the font's size."""


def paragraphs_of(pages: list[list[Line]], heights: list[float]) -> list[str]:
    """Each with its line breaks. Footnotes come last, as they may stand inside a sentence."""
    lines = [line for page in pages for line in page]
    size = commonest(((round(line.size, 1), len(line.text)) for line in lines), 1.0)
    is_typed = commonest(((line.fixed_width, len(line.text)) for line in lines), False)
    # The usual step from one baseline to the next, in ems.
    steps = ((a.baseline - b.baseline) / a.size for a, b in itertools.pairwise(lines))
    widths = (len(line.text) for line in lines)
    weighted = zip((round(step, 1) for step in steps), widths, strict=False)
    leading = commonest(((step, width) for step, width in weighted if 0.8 < step < 3), 1.2)

    edges = [_at_the_edges(*page, size, leading) for page in zip(pages, heights, strict=True)]
    body: list[tuple[int, Line]] = []
    notes: list[tuple[int, Line]] = []
    for number, page in enumerate(_without_headers(pages, edges, size)):
        for column in _columns(page):
            start = _start_of_footnotes(column, size)
            body += [(number, line) for line in column[:start]]
            notes += [(number, _without_number(line)) for line in column[start:]]
    return [
        "\n".join(line.text for line in paragraph)
        for part in (body, notes)
        for paragraph in _paragraphs(part, leading)
        if is_typed or not all(line.fixed_width for line in paragraph)  # Otherwise it is code.
    ]


def _without_headers(
    pages: list[list[Line]], edges: list[set[Line]], size: float
) -> list[list[Line]]:
    """Without page numbers, and lines that stand apart at the same height on several pages."""

    def key(line: Line) -> tuple[str, int]:
        return re.sub(r"\d+", "#", line.text), round(line.baseline / 3)

    repeats = Counter(found for edge in edges for found in set(map(key, edge)))

    def is_running(line: Line) -> bool:
        is_repeated = repeats[key(line)] > 1 and line.size < 1.15 * size
        return is_repeated or _PAGE_NUMBER.fullmatch(key(line)[0]) is not None

    return [
        [line for line in page if not (line in edge and is_running(line))]
        for page, edge in zip(pages, edges, strict=True)
    ]


def _at_the_edges(page: list[Line], height: float, size: float, leading: float) -> set[Line]:
    """The few top and bottom rows that a gap sets off, unless they read and stand like the body."""
    baselines = sorted({round(line.baseline) for line in page})
    prose = {
        round(line.baseline)
        for line in page
        if line.text[-1] in ".?!" and _MARGIN < abs(line.baseline) / height < 1 - _MARGIN
    }
    gap = min(1.25 * leading, max(leading + 0.1, 2.2)) * size
    outer: set[int] = set()
    for rows in baselines, baselines[::-1]:
        for count, (last, following) in enumerate(itertools.pairwise(rows[: _EDGE_ROWS + 1]), 1):
            if abs(following - last) > gap and prose.isdisjoint(rows[:count]):
                outer.update(rows[:count])
    return {line for line in page if round(line.baseline) in outer}


def _starts_a_column(before: Line, line: Line) -> bool:
    """A table's next cell is to the right too, but not far up, nor after a long line."""
    rise, width = line.baseline - before.baseline, before.right - before.left
    is_far = max(rise, width) > _NARROWEST_COLUMN * line.size
    return line.left > before.right and rise > line.size and is_far


def _columns(page: list[Line]) -> list[list[Line]]:
    pairs = enumerate(itertools.pairwise(page), 1)
    starts = [0, *(at for at, pair in pairs if _starts_a_column(*pair)), len(page)]
    return [page[start:end] for start, end in itertools.pairwise(starts)]


def _start_of_footnotes(column: list[Line], size: float) -> int:
    """Footnotes are the small print that ends a column of ordinary text."""
    small = sum(1 for _ in itertools.takewhile(lambda line: line.size < 0.93 * size, column[::-1]))
    return len(column) - small if small < len(column) else len(column)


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
            goes_on.append(is_alike and (page != page_before or _starts_a_column(before, line)))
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
