"""Many binary trees at once, laid out so that a network can run on them a level at a time."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from treewright.parsers.charts.decoding import distances_to_spans, spans_to_distances


def binary_tree(spans: Iterable[tuple[int, int]], length: int) -> np.ndarray:
    """[gap, 2]: the phrase that splits at each gap. What the spans leave flat branches right."""
    phrases = distances_to_spans(spans_to_distances(spans, length))
    return np.array(phrases, np.int64).reshape(-1, 2)


def padded(arrays: Sequence[np.ndarray]) -> np.ndarray:
    """Arrays of several lengths as one, with zeros after the shorter."""
    table = np.zeros((len(arrays), max(map(len, arrays)), *arrays[0].shape[1:]), np.int64)
    for row, array in zip(table, arrays, strict=True):
        row[: len(array)] = array
    return table


class Levels(NamedTuple):
    """Rows that are each made from two earlier rows. Equal rows are made once."""

    pairs: list[np.ndarray]
    """For each level, [row, 2]. Its rows are numbered on from the level before."""
    rows: np.ndarray
    """The row of each node of the forest."""


class Forest:
    """The nodes, words first, of trees shaped [sentence, sample, gap, 2] as in `span_crf`."""

    def __init__(self, trees: np.ndarray, lengths: np.ndarray):
        self._lengths = lengths
        sentences, samples, gaps, _ = trees.shape
        trees, stride = trees.reshape(sentences * samples, gaps, 2), gaps + 2
        word_tree, word = np.nonzero(np.arange(gaps + 1) < lengths.repeat(samples)[:, None])
        phrase_tree, gap = np.nonzero(trees[..., 1])
        self.tree = np.r_[word_tree, phrase_tree]
        self.sentence = self.tree // samples
        self.start = np.r_[word, trees[phrase_tree, gap, 0]]
        self.end = np.r_[word + 1, trees[phrase_tree, gap, 1]]
        self._words = len(word)
        self._splits = phrase_tree * stride + gap + 1
        first, last = self.tree * stride + self.start, self.tree * stride + self.end
        # By gap: the edges of the phrase that splits there, and its two children.
        starts, ends, self._left, self._right = np.full((4, len(trees) * stride), -1)
        starts[self._splits], ends[self._splits] = first[len(word) :], last[len(word) :]
        is_left, self.is_right_child = starts[last] == first, ends[first] == last
        self._left[last[is_left]] = np.flatnonzero(is_left)
        self._right[first[self.is_right_child]] = np.flatnonzero(self.is_right_child)
        self._beneath = self._left[first]

    @property
    def roots(self) -> np.ndarray:
        """Each tree's top node."""
        nodes = np.flatnonzero(self.end - self.start == self._lengths[self.sentence])
        return nodes[np.argsort(self.tree[nodes])]

    def by_height(self) -> Levels:
        """Phrases from their children. The first rows are the sentences' words, end to end."""
        first_words = np.cumsum(self._lengths) - self._lengths
        rows = first_words[self.sentence] + self.start
        rows[self._words :] = -1
        waiting = np.arange(self._words, len(rows))
        children = np.stack([self._left[self._splits], self._right[self._splits]], 1)
        levels, made = [], self._lengths.sum()
        while len(waiting):
            parts = rows[children]
            ready = np.minimum(parts[:, 0], parts[:, 1]) >= 0
            pairs, which = _distinct(parts[ready, 0], parts[ready, 1])
            rows[waiting[ready]] = made + which
            levels.append(pairs)
            waiting, children, made = waiting[~ready], children[~ready], made + len(pairs)
        return Levels(levels, rows)

    def by_depth(self, subtrees: np.ndarray) -> Levels:
        """Each node's stack in a shift-reduce parse, from the stack beneath it and its subtree.

        The first rows are each sentence's empty stack. A pair is a row counted within the level
        before, and one of `subtrees`.
        """
        rows = np.empty_like(subtrees)
        nodes = np.flatnonzero(self.start == 0)
        beneath = self.sentence[nodes]
        levels, made = [], len(self._lengths)
        while len(nodes):
            pairs, which = _distinct(beneath, subtrees[nodes])
            rows[nodes] = made + which
            levels.append(pairs)
            in_level = np.full(len(rows) + 1, -1)
            in_level[nodes] = which
            nodes = np.flatnonzero(in_level[self._beneath] >= 0)
            beneath, made = in_level[self._beneath[nodes]], made + len(pairs)
        return Levels(levels, rows)


def _distinct(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct pairs, and which of them each given pair is."""
    base = second.max() + 1
    keys, which = np.unique(first * base + second, return_inverse=True)
    return np.stack(np.divmod(keys, base), 1), which
