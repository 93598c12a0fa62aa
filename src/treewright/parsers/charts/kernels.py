"""Compiled loops for decoding many charts or distance vectors at once. Needs numba."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numba
import numpy as np


def _compiled(function: Callable[..., Any]) -> Any:
    try:
        return numba.njit(function, cache=True, nogil=True)
    except RuntimeError:  # There is no folder that numba can write to.
        return numba.njit(function, nogil=True)


@_compiled
def chart_distances(costs: np.ndarray) -> np.ndarray:
    """[chart, gap] distances of the cheapest trees under [chart, start, end] span costs.

    A gap's distance is the total cost of the subtree that it splits. Single words cost nothing,
    and the leftmost of equal splits wins.
    """
    charts, size, _ = costs.shape
    distances = np.zeros((charts, max(size - 2, 0)), np.float32)
    totals = np.zeros((size, size))
    splits = np.zeros((size, size), np.int64)
    for chart in range(charts):
        for width in range(2, size):
            for start in range(size - width):
                end = start + width
                best, split = np.inf, start + 1
                for middle in range(start + 1, end):
                    total = totals[start, middle] + totals[middle, end]
                    if total < best:
                        best, split = total, middle
                totals[start, end] = best + costs[chart, start, end]
                splits[start, end] = split
        stack = [(0, size - 1)]
        while stack:
            start, end = stack.pop()
            if end - start > 1:
                split = splits[start, end]
                distances[chart, split - 1] = totals[start, end]
                stack.append((start, split))
                stack.append((split, end))
    return distances


@_compiled
def summed_f1(
    base: np.ndarray, added: np.ndarray, lengths: np.ndarray, gold: np.ndarray, counts: np.ndarray
) -> float:
    """Mean sentence F1, from 0 to 1, of the trees decoded from the distances `base + added`.

    Sentences lie end to end, each of three words or more. `gold` holds each one's flattened
    [n, n] table of first and last words, and `counts` its number of spans; neither includes
    single words or the whole sentence. Decoding is that of `distances_to_spans`.
    """
    waiting = np.empty(lengths.max() + 1, np.int64)
    values = np.empty(lengths.max() + 1, np.float32)
    waiting[0], values[0] = -1, np.inf
    total, first_gap, first_cell = 0.0, 0, 0
    for sentence, length in enumerate(lengths):
        matched = top = 0
        for gap in range(length):
            value = np.float32(np.inf)  # The sentence's end closes every span.
            if gap < length - 1:
                value = base[first_gap + gap] + added[first_gap + gap]
            while values[top] < value:
                top -= 1
                matched += gold[first_cell + (waiting[top] + 1) * length + gap]
            top += 1
            waiting[top], values[top] = gap, value
        total += 2 * matched / (length - 2 + counts[sentence])
        first_gap += length - 1
        first_cell += length * length
    return total / len(lengths)


@_compiled
def phrase_marginals(scores: np.ndarray) -> tuple[float, np.ndarray]:
    """The log-partition and each span's probability, over trees of any branching.

    A tree is any set of spans that do not cross, and weighs exp of the sum of its spans'
    [start, end] scores. Single words and the whole sentence are not counted as spans.
    """
    size = len(scores)
    # Log-weights of a span as one child (`whole`), as several (`parted`), and as either.
    whole, parted, either = np.zeros((3, size, size))
    for width in range(2, size):
        for start in range(size - width):
            end = start + width
            peak = -np.inf
            for middle in range(start + 1, end):
                peak = max(peak, whole[start, middle] + either[middle, end])
            total = 0.0
            for middle in range(start + 1, end):
                total += np.exp(whole[start, middle] + either[middle, end] - peak)
            parted[start, end] = peak + np.log(total)
            whole[start, end] = parted[start, end] + scores[start, end]
            either[start, end] = np.logaddexp(whole[start, end], parted[start, end])
    as_whole, as_either = np.zeros((2, size, size))
    for width in range(size - 1, 1, -1):
        for start in range(size - width):
            end = start + width
            share = np.exp(whole[start, end] - either[start, end])
            used = 1.0 if width == size - 1 else as_whole[start, end] + as_either[start, end]
            as_whole[start, end] += as_either[start, end] * share
            for middle in range(start + 1, end):
                weight = whole[start, middle] + either[middle, end] - parted[start, end]
                flow = used * np.exp(weight)
                as_whole[start, middle] += flow
                as_either[middle, end] += flow
    for start in range(size - 1):
        as_whole[start, start + 1] = 0.0
    return parted[0, size - 1], as_whole


@_compiled
def max_plus(left: np.ndarray, right: np.ndarray, which: np.ndarray) -> np.ndarray:
    """Each matrix of `left` times the one of `right` that `which` names, with max for the sum."""
    count, rows, inner = left.shape
    result = np.full((count, rows, right.shape[2]), -np.inf, left.dtype)
    for matrix in range(count):
        for row in range(rows):
            best = result[matrix, row]
            for middle in range(inner):
                first, seconds = left[matrix, row, middle], right[which[matrix], middle]
                for column in range(len(best)):
                    best[column] = max(best[column], first + seconds[column])
    return result
