"""The order in which a page's lines are read.

Most programs draw them in that order, tables too, so it is kept unless the layout contradicts it.
"""

from __future__ import annotations

import itertools
from typing import NamedTuple

from treewright.formats.documents.pdf.page import Line, ends_a_sentence

_MOST_BLOCKS = 300
"""Past this a page is a table or a chart, and comparing all pairs would take long."""
_LOOK_BACK = 30


class _Block(NamedTuple):
    lines: list[Line]
    left: float
    right: float


def in_reading_order(lines: list[Line]) -> list[Line]:
    blocks = _blocks(_with_columns_gathered(lines))
    if len(blocks) > _MOST_BLOCKS:
        return [line for block in blocks for line in block.lines]
    waits_for = {
        at: {other for other, a in enumerate(blocks) if _precedes(a, b)}
        for at, b in enumerate(blocks)
    }
    ordered = []
    while waits_for:
        ready = (at for at, earlier in waits_for.items() if waits_for.keys().isdisjoint(earlier))
        at = next(ready, min(waits_for))
        del waits_for[at]
        ordered += blocks[at].lines
    return ordered


def _with_columns_gathered(lines: list[Line]) -> list[Line]:
    """Columns of prose that are drawn row by row, across the page, are each made one run."""
    places = {line: at for at, line in enumerate(lines)}
    moved: dict[Line, tuple[int, int]] = {}
    for stack in _stacks(lines):
        jumps = sum(places[b] != places[a] + 1 for a, b in itertools.pairwise(stack))
        if jumps > 0.6 * (len(stack) - 1) and _is_prose(stack):
            moved.update((line, (places[stack[0]], at)) for at, line in enumerate(stack))
    return [
        line._replace(kind="line") if line in moved and line.kind == "cell" else line
        for line in sorted(lines, key=lambda line: moved.get(line, (places[line], 0)))
    ]


def _stacks(lines: list[Line]) -> list[list[Line]]:
    """Lines that stand one under another, whenever they are drawn."""
    stacks: list[list[Line]] = []
    growing: list[_Block] = []
    for line in sorted(lines, key=lambda line: -line.baseline):
        growing = [
            b for b in growing[-_LOOK_BACK:] if b.lines[-1].baseline - line.baseline < 5 * line.size
        ]
        above = [b for b in growing if b.left < line.right and line.left < b.right]
        growing = [b for b in growing if all(b is not other for other in above)]
        if len(above) == 1 and _goes_under(above[0], line):
            stack, left, right = above[0]
            stack.append(line)
            growing.append(_Block(stack, min(left, line.left), max(right, line.right)))
        else:
            stacks.append([line])
            growing.append(_Block(stacks[-1], line.left, line.right))
    return stacks


def _goes_under(block: _Block, line: Line) -> bool:
    width = block.right - block.left
    is_lower = block.lines[-1].baseline - line.baseline > line.size / 2
    return is_lower and (len(block.lines) < 3 or line.width < 1.4 * width)


def _is_prose(lines: list[Line]) -> bool:
    """Rather than a table's column: most lines are full, and sentences run over them."""
    if len(lines) < 3:
        return False
    width = sorted(line.width for line in lines)[len(lines) * 3 // 4]
    full = sum(line.width > 0.75 * width and len(line.text.encode()) > 14 for line in lines)
    running = sum(
        not (ends_a_sentence(a.text) or b.text[0].isupper() or b.text[0].isdigit())
        for a, b in itertools.pairwise(lines)
    )
    has_stops = any(". " in line.text or ends_a_sentence(line.text) for line in lines)
    return full > 0.6 * len(lines) and running > 0.25 * len(lines) and has_stops


def _blocks(lines: list[Line]) -> list[_Block]:
    """Runs of lines that are drawn one under another."""
    runs: list[list[Line]] = []
    for line in lines:
        last = runs[-1][-1] if runs else None
        if last and 0 < last.baseline - line.baseline < 3 * line.size and last.overlaps(line):
            runs[-1].append(line)
        else:
            runs.append([line])
    return [_Block(run, min(ln.left for ln in run), max(ln.right for ln in run)) for run in runs]


def _precedes(a: _Block, b: _Block) -> bool:
    """It is above the other, or is the column to its left."""
    size = a.lines[0].size
    if a.left + size < b.right and b.left + size < a.right:
        return a.lines[-1].baseline > b.lines[0].baseline + size / 2
    if a.right > b.left or min(len(a.lines), len(b.lines)) < 4:
        return False
    is_beside = (
        a.lines[0].baseline > b.lines[-1].baseline and b.lines[0].baseline > a.lines[-1].baseline
    )
    return is_beside and 0.8 < (a.right - a.left) / (b.right - b.left or 1) < 1.25
