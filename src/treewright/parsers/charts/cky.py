"""The best binary tree under scores for its spans, in NumPy alone."""

from __future__ import annotations

import numpy as np

from treewright.trees import Span


def best_spans(scores: np.ndarray) -> list[Span]:
    """The 2n - 1 spans, outer before inner, of the binary tree with the highest total.

    `scores[start, end]` is a span's score, with `end` exclusive, so the shape is [n + 1, n + 1]
    for n words. Of equally good splits, the leftmost wins.
    """
    return best_spans_batch(scores[None], [len(scores) - 1])[0]


def best_spans_batch(scores: np.ndarray, lengths: list[int]) -> list[list[Span]]:
    """`best_spans` for [sentence, start, end] scores, padded with any finite values."""
    splits = _best_splits(scores)
    trees = []
    for table, length in zip(splits, lengths, strict=True):
        spans, stack = [], [(0, length)] if length else []
        while stack:
            start, end = stack.pop()
            spans.append((start, end))
            if end - start > 1:
                middle = start + int(table[start, end - start])
                stack += [(middle, end), (start, middle)]
        trees.append(spans)
    return trees


def _best_splits(scores: np.ndarray) -> np.ndarray:
    """[sentence, start, width]: the width of the best left child."""
    size = scores.shape[1]
    # The chart is kept twice, so that all left children and all right children are plain slices.
    from_start = np.zeros(scores.shape)
    from_end = np.zeros(scores.shape)
    splits = np.zeros(scores.shape, np.int32)
    for width in range(1, size):
        starts = size - width
        totals = np.diagonal(scores, width, 1, 2)
        if width > 1:
            children = from_start[:, :starts, 1:width] + from_end[:, width:, width - 1 : 0 : -1]
            splits[:, :starts, width] = children.argmax(axis=2) + 1
            totals = totals + children.max(axis=2)
        from_start[:, :starts, width] = from_end[:, width:, width] = totals
    return splits
