"""The numbers in the margin of a manuscript's lines."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from treewright.formats.documents.pdf.lines import rows_of
from treewright.formats.documents.pdf.page import Page, Word, commonest

_MOST_TRIES = 40


def without_line_numbers(words: list[Word], page: Page, known: set[int]) -> list[Word]:
    """`known` gathers where they stood on earlier pages, for a page with too few to tell."""
    numbers = [
        word
        for before, word in zip([*words[:1], *words], words, strict=False)
        if word.text.isdecimal() and len(word.text) < 6 and not word.is_joined
        if before.text.strip(".")  # After a row of dots, it is a page in a table of contents.
    ]
    for edge in ("right", "left"):
        for column in itertools.islice(_aligned(numbers, edge), _MOST_TRIES):
            place = round(getattr(column[0], edge))
            if len(column) < 3 and place not in known:
                continue
            column = _counting(column)
            if column and _number_lines(column, words, is_known=place in known):
                known.update((place - 1, place, place + 1))
                page.leave_out("line number", " ".join(word.text for word in column))
                gone = set(column)
                words = [word for word in words if word not in gone]
                numbers = [word for word in numbers if word not in gone]
    return words


def _aligned(numbers: list[Word], edge: str) -> Iterator[list[Word]]:
    """The longest columns first, each from top to bottom."""
    columns: list[list[Word]] = []
    for word in sorted(numbers, key=lambda word: getattr(word, edge)):
        if not columns or getattr(word, edge) - getattr(columns[-1][0], edge) > 1.5:
            columns.append([])
        columns[-1].append(word)
    for column in sorted(columns, key=len, reverse=True):
        yield sorted(column, key=lambda word: -word.baseline)


def _counting(column: list[Word]) -> list[Word]:
    """Those that count in equal steps, if nearly all do. A page's number may stand among them."""
    pairs = list(itertools.pairwise(column))
    step = commonest(((int(b.text) - int(a.text), 1) for a, b in pairs), 1)
    counting = dict.fromkeys(
        w for a, b in pairs if int(b.text) - int(a.text) == step for w in (a, b)
    )
    if not pairs:
        return column
    if not 1 <= step <= 10 or len(counting) < 0.85 * (len(column) - 1):
        return []
    return [w for w in column if w in counting or (w is column[0] and w.text == "1")]


def _number_lines(column: list[Word], words: list[Word], *, is_known: bool) -> bool:
    """They have a margin to themselves, beside running text rather than a table."""
    left, right = min(word.left for word in column), max(word.right for word in column)
    own = set(column)
    others = [word for word in words if word not in own]
    crossing = [word for word in others if word.left < right and left < word.right]
    foot, top = column[-1].baseline - 1, column[0].baseline + 1
    if any(foot < word.baseline < top and not word.text.isdecimal() for word in crossing):
        return False
    if is_known:
        return len(column) > 1 or not crossing
    rows = [row for row in rows_of(others) if foot <= row[0].baseline <= top]
    running = sum(
        sum(len(word.text) for word in row) > 12
        and all(b.left - a.right < 2 * a.size for a, b in itertools.pairwise(row))
        for row in rows
    )
    is_in_a_margin = len({round(word.baseline) for word in crossing}) < max(3, len(column) / 3)
    return len(column) > 2 and is_in_a_margin and running > 0.4 * len(rows)
