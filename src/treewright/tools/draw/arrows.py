"""Which arrows a picture has, from traces to their antecedents, and what each must pass under.

An arrow drops from its trace, runs beneath the words, and rises to those of its antecedent. No
subtree stands under another, so it meets no label or branch on the way.
"""

from __future__ import annotations

from typing import NamedTuple

from treewright.tools.draw.layout import Box


class Arrow(NamedTuple):
    source: Box
    """The trace, or the triangle that holds it."""
    targets: list[Box]
    """The antecedent's words."""
    passed: list[Box]
    """The words from one end to the other, both ends included."""
    earlier: list[int]
    """The places in the list of the shorter arrows that it runs beneath."""
    leftwards: bool


def arrows_of(boxes: list[Box]) -> list[Arrow]:
    """The shortest first. Both ends must be in the picture, and not in one triangle."""
    words = [box for box in boxes if box.word]
    columns = {id(leaf): place for place, box in enumerate(words) for leaf in box.node.leaves()}
    ends: set[tuple[int, int, int]] = set()
    for source, box in enumerate(words):
        for trace in box.node.leaves() if box.has_trace else ():
            leaves = antecedent.leaves() if (antecedent := trace.antecedent) else []
            if leaves and all(id(leaf) in columns for leaf in leaves):
                first, last = columns[id(leaves[0])], columns[id(leaves[-1])]
                if not first == source == last:
                    ends.add((source, first, last))
    ordered = sorted(ends, key=lambda end: (max(end) - min(end), end))
    return [
        Arrow(
            words[end[0]],
            words[end[1] : end[2] + 1],
            words[min(end) : max(end) + 1],
            [i for i, other in enumerate(ordered[:place]) if _overlap(end, other)],
            end[1] < end[0],
        )
        for place, end in enumerate(ordered)
    ]


def _overlap(one: tuple[int, ...], other: tuple[int, ...]) -> bool:
    return min(one) <= max(other) and min(other) <= max(one)
