"""Pages that are pictures, whose only text is a stamp."""

from __future__ import annotations

import re
from collections import Counter

from treewright.formats.documents.pdf.page import Line, Page
from treewright.formats.documents.pdf.process import Drawn

_MARGIN = 0.13
"""Of a page's height."""
_MOST_WORDS = 10
_TITLE_SIZE = 18


def is_covered(drawn: Drawn) -> bool:
    """Whether pictures fill much of it, and no text stands clear of them but in the margins."""
    left, foot, right, top = drawn.box
    area = sum((box[2] - box[0]) * (box[3] - box[1]) for box in drawn.pictures)
    if area <= (right - left) * (top - foot) * (0.5 if drawn.runs else 0.3):
        return False
    lowest, highest = min(box[1] for box in drawn.pictures), max(box[3] for box in drawn.pictures)
    margin = _MARGIN * (top - foot)
    return not any(  # Such as a caption.
        foot + margin < run.baseline < top - margin and not lowest <= run.baseline <= highest
        for run in drawn.runs
        if not run.degrees
    )


def leave_out_scans(pages: list[Page], covered: set[int]) -> list[int]:
    """Give the scans' numbers. A stamp of theirs goes from the other pages too."""
    repeats = Counter(key for page in pages for key in set(map(_key, page.lines)))
    scans, stamps = [], set[tuple[str, int]]()
    for page in (page for page in pages if page.number in covered):
        own = [
            line
            for line in page.lines
            if repeats[_key(line)] == 1 and _MARGIN < line.baseline / page.height < 1 - _MARGIN
        ]
        is_titled = any(line.size >= _TITLE_SIZE for line in own)  # A slide, or a book's cover.
        size = sum(len(line.text.encode()) for line in own)
        if size <= 7 * _MOST_WORDS and not is_titled and len(page.lines) < 10:
            scans.append(page.number)
            stamps.update(map(_key, page.lines))
            page.leave_out("scan", "")
    for page in pages if stamps else ():
        page.leave_out_lines("stamp", [line for line in page.lines if _key(line) in stamps])
    return scans


def _key(line: Line) -> tuple[str, int]:
    return re.sub(r"\d+", "#", line.text), round(line.baseline / 3)
