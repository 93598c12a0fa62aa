"""A PDF page's words as lines. Distances are in points, and heights count from the page's foot."""

from __future__ import annotations

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeVar

T = TypeVar("T")

_BULLET = re.compile("[•◦▪▫■□●○‣⁃∙·➢➤✓\ue000-\uf8ff]")  # Symbol fonts use private characters.
_NUMBER = re.compile(r"\(?(?:\d{1,3}(?:\.\d+)*|[a-zA-Z]|[ivxIVX]+)[.)]|[-–*o]")
_SECTION_NUMBER = re.compile(r"\d{1,2}(?:\.\d{1,2})*")


class Word(NamedTuple):
    text: str
    left: float
    right: float
    baseline: float
    size: float
    degrees: int
    fixed_width: bool


class Line(NamedTuple):
    """A line of a column, or of one cell of a table."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    first_word_width: float
    fixed_width: bool
    starts_an_item: bool


def commonest(weighted: Iterable[tuple[T, int]], default: T) -> T:
    counts: Counter[T] = Counter()
    for value, weight in weighted:
        counts[value] += weight
    return max(counts, key=counts.__getitem__, default=default)


def lines_of_words(words: list[Word]) -> list[Line]:
    """Words that run another way than the page's text, as a watermark does, are left out."""
    degrees = commonest(((word.degrees, len(word.text)) for word in words), 0)
    rows: list[list[Word]] = []
    for word in (word for word in words if word.degrees == degrees):
        last = rows[-1][-1] if rows else None
        if last and abs(word.baseline - last.baseline) < 0.6 * max(word.size, last.size):
            rows[-1].append(word)
        else:
            rows.append([word])
    return [line for row in rows for line in _lines(row)]


def _lines(row: list[Word]) -> Iterator[Line]:
    size = commonest(((word.size, len(word.text)) for word in row), 1.0)
    baseline = commonest(((word.baseline, len(word.text)) for word in row), 0.0)
    row = [word for word in row if not _is_note_mark(word, size, baseline)]
    is_item = len(row) > 1 and _starts_with_a_marker(row)
    if not row[is_item:]:
        return
    cells = list(_cells(row[is_item:], size))
    for cell in cells:
        yield Line(
            " ".join(word.text for word in cell),
            *(cell[0].left, cell[-1].right, baseline, size, cell[0].right - cell[0].left),
            fixed_width=all(word.fixed_width for word in cell),
            starts_an_item=is_item or len(cells) > 1,
        )


def _is_note_mark(word: Word, size: float, baseline: float) -> bool:
    return word.baseline > baseline + size / 5 and not word.text.strip("0123456789*†‡,")


def _gaps(row: list[Word]) -> list[float]:
    return [max(b.left - a.right, a.left - b.right) for a, b in itertools.pairwise(row)]


def _starts_with_a_marker(row: list[Word]) -> bool:
    """A number needs more than a space after it, since a line of prose may start with "12."."""
    (gap, *spaces), first = _gaps(row), row[0]
    ems = gap / first.size if gap > 1.4 * min(spaces, default=0) else 0
    return bool(
        _BULLET.fullmatch(first.text)
        or (ems > 0.45 and _NUMBER.fullmatch(first.text))
        or (0.9 < ems < 1.5 and _SECTION_NUMBER.fullmatch(first.text))
    )


def _cells(row: list[Word], size: float) -> Iterator[list[Word]]:
    """A row, cut at gaps too wide for spaces. A justified line has wide gaps too, but even ones."""
    gaps = _gaps(row)
    space = min(gaps, default=0)
    is_justified = len(gaps) > 1 and max(gaps) < min(space + size / 10, 4 * size)
    start = 0
    for end, gap in enumerate(gaps, 1):
        is_wide = gap > 1.5 * size and not is_justified
        if is_wide or (gap > max(size, 3 * space) and row[end - 1].text[-1].isalnum()):
            yield row[start:end]
            start = end
    yield row[start:]
