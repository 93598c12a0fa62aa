"""Trees as syntactic distances, one for each gap between words (Shen et al. 2018)."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from treewright.trees import Span


def spans_to_distances(spans: Iterable[Span], length: int) -> np.ndarray:
    """Each gap's distance: the height of the lowest phrase over it, a word's height being 0.

    The spans must not cross. They need not be binary: a flat phrase's gaps all get one height.
    """
    distances = np.zeros(max(length - 1, 0), np.float32)
    for start, end in sorted({*spans, (0, length)}, key=lambda span: span[1] - span[0]):
        if end - start > 1:
            gaps = distances[start : end - 1]
            gaps[gaps == 0] = gaps.max() + 1
    return distances


def distances_to_spans(distances: Sequence[float] | np.ndarray) -> list[Span]:
    """For each gap, the span that it splits, in the tree that splits the largest gap first.

    These are the tree's n - 1 spans of two words or more. Of equal gaps the leftmost splits
    first, which favours right branching.
    """
    values = np.asarray(distances).tolist()
    starts, ends = [0] * len(values), [len(values) + 1] * len(values)
    waiting: list[int] = []
    for gap, value in enumerate(values):
        while waiting and values[waiting[-1]] < value:
            ends[waiting.pop()] = gap + 1
        if waiting:
            starts[gap] = waiting[-1] + 1
        waiting.append(gap)
    return list(zip(starts, ends, strict=True))
