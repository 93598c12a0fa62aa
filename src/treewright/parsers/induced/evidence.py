"""What weighted votes know of a passage: how every head treats each span, and word vectors."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from treewright.parsers.induced.extraction import distributions
from treewright.parsers.induced.frozen_model import Activations
from treewright.parsers.induced.passages import Passage

VOTES_A_HEAD = 6
SHAPE_FEATURES = 10


class Evidence(NamedTuple):
    votes: np.ndarray
    """[candidate span, head and kind of vote]"""
    vectors: np.ndarray
    """[word, size], punctuation included."""


@lru_cache(maxsize=256)
def candidates(length: int) -> tuple[np.ndarray, np.ndarray]:
    """The starts and ends of the spans that are neither a single word nor everything."""
    starts, ends = np.triu_indices(length + 1, 2)
    inner = ends - starts < length
    return starts[inner], ends[inner]


def gather(passage: Passage, activations: Activations) -> Evidence:
    """One model's evidence, from its activations for all the passage's words."""
    kept = np.array(passage.kept)
    attention = distributions(activations.attention[:, :, kept[:, None], kept])
    votes = _votes(attention.reshape(-1, len(kept), len(kept)).transpose(1, 2, 0))
    return Evidence(votes, activations.states[len(activations.states) * 5 // 9 :].mean(axis=0))


def combine(passage: Passage, models: Sequence[Evidence]) -> Evidence:
    """Several models' evidence side by side, with the spans' shapes as the last votes."""
    votes = np.concatenate([*(model.votes for model in models), _shapes(passage)], axis=1)
    return Evidence(votes, np.concatenate([model.vectors for model in models], axis=1))


def _votes(attention: np.ndarray) -> np.ndarray:
    """From [word, word, head]: how much attention each span gets, and from whom."""
    length = len(attention)
    starts, ends = candidates(length)
    widths = (ends - starts).astype(np.float32)[:, None]
    # Row r + 1 is word r's running sum; the rows of zeros stand for words beyond the edges.
    rows = np.pad(attention, ((1, 1), (1, 0), (0, 0))).cumsum(axis=1)
    blocks = rows.cumsum(axis=0)

    def paid(sums: np.ndarray, row: np.ndarray | int) -> np.ndarray:
        return sums[row, ends] - sums[row, starts]

    inside = paid(blocks, ends) - paid(blocks, starts)
    outside = paid(blocks, length) - inside
    # The word before the span, its first, its last, and the word after it.
    edges = [paid(rows, row) for row in (starts, starts + 1, ends, ends + 1)]
    votes = np.stack([inside / widths, outside / (length - widths), *edges], axis=2)
    return votes.reshape(len(starts), attention.shape[2] * VOTES_A_HEAD)


def _shapes(passage: Passage) -> np.ndarray:
    """The language's branching habit, and what punctuation says."""
    length = len(passage.kept)
    starts, ends = candidates(length)
    widths = ends - starts
    marks = np.pad(np.diff(passage.kept) > 1, 1)
    opens, closes = starts == 0, ends == length
    fenced = (opens | marks[starts]) & (closes | marks[ends])
    broken = marks.cumsum()[ends - 1] > marks.cumsum()[starts]
    size = [1 / widths, np.log(widths), widths == 2]
    punctuation = [marks[starts], marks[ends], fenced, broken, broken & ~fenced]
    return np.stack([opens, closes, *size, *punctuation], axis=1).astype(np.float32)
