"""Why part of a formatted document is not given to the parser."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, NamedTuple

Reason = Literal[
    "code",
    "hidden",
    "deleted",
    "struck out",
    "comment",
    "note's mark",
    "list's mark",
    "ruby",
    "other reading",
    "running head",
    "line number",
    "contents",
    "navigation",
    "form",
    "picture",
    "metadata",
    "stamp",
    "scan",
    "unreadable",
]

_MOST_NAMED = 8


class LeftOut(NamedTuple):
    reason: Reason
    text: str
    page: int | None = None
    """Only in a PDF."""


def named_pages(numbers: Iterable[int]) -> str:
    """As in "pages 2-5, 9"."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][1] == number - 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    named = [f"{first}" if first == last else f"{first}-{last}" for first, last in runs]
    word = "page" if named == [str(runs[0][0])] else "pages"
    return f"{word} {', '.join(named[:_MOST_NAMED])}{' and more' * (len(named) > _MOST_NAMED)}"
