"""What a small beam search says about each phrase: the numbers that confidence is fitted on."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from treewright.transitions.beam import Beam, SearchResult, visible_phrases
from treewright.transitions.state import CLOSE, HIDDEN_LABEL, SHIFT, LabelledSpan, State

BEAM = Beam(width=4, margin=4.0)
"""Changing this or a feature needs a new version of the calibration."""
# Features from the whole beam, and from the actions of the greedy parse. Their names are stored.
_OF_BEAM = ("constant", "share", "span_share", "length")
_OF_PATH = ("opening", "closing", "inside", "before", "after", "sentence", "words", "unary")
FEATURES = _OF_BEAM + _OF_PATH
_EPSILON = 1e-3
"""Keeps logarithms finite."""


class Evidence:
    """About one sentence, whatever else was asked: a phrase has one confidence in every tree."""

    def __init__(self, state: State, scores: np.ndarray, greedy: int):
        self.greedy = visible_phrases(state, greedy)
        self.shares = defaultdict[LabelledSpan, float](float)
        """The probability of the parses that built a phrase, out of all that reached its end.

        Unlike a vote of finished trees, that stays informative in a long sentence.
        """
        self._path = dict(zip(self.greedy, _path_features(state, scores, greedy), strict=True))

    def features(self, phrases: Sequence[LabelledSpan]) -> np.ndarray:
        """A row for each phrase, and a column for each of FEATURES."""
        by_span = defaultdict[tuple[int, int], float](float)
        for span, share in self.shares.items():
            by_span[span[1:]] += share
        off_path = [0.0] * len(_OF_PATH)
        rows = [
            (1, self.shares.get(p, 0), by_span[p[1:]], p[2] - p[1], *self._path.get(p, off_path))
            for p in phrases
        ]
        features = np.array(rows, float).reshape(-1, len(FEATURES))
        shares = np.minimum(features[:, 1:3], 1)
        features[:, 1:3] = np.log((shares + _EPSILON) / (1 - shares + _EPSILON))
        features[:, 3] = np.log(features[:, 3])
        return np.nan_to_num(features)


def _path_features(state: State, scores: np.ndarray, last: int) -> list[list[float]]:
    """For each visible phrase on the way to `last`, how unsure the actions around it were."""
    pool, path = state.pool, np.array(state.history(last))
    places = np.flatnonzero((pool.action[path] == CLOSE) & (pool.label[path] > HIDDEN_LABEL))
    closes, words = path[places], pool.position[last]
    last_child, before = pool.previous[closes], pool.below[closes]

    def cost(nodes: np.ndarray) -> np.ndarray:
        """The negative log-probability of the actions that pushed these nodes."""
        return scores[pool.previous[nodes]] - scores[nodes]

    costs = (
        cost(pool.marker[last_child]),
        cost(closes),
        scores[before] - scores[closes],
        cost(before),
        cost(path[places - 1]),
        np.full(len(closes), -scores[last] / words),
        np.full(len(closes), words),
    )
    return np.vstack(
        [np.log(np.array(costs) + _EPSILON), pool.child_count[last_child] == 1]
    ).T.tolist()


def gather_evidence(state: State, found: SearchResult) -> list[Evidence]:
    nodes = state.at(np.arange(state.size))
    lengths = nodes.remaining[: state.sentences]
    last_words = (np.cumsum(lengths) - lengths)[nodes.sentence] + nodes.position - 1
    # For each word, the total log-probability of the parses that shifted it.
    reached, shifts = np.full(lengths.sum(), -np.inf), nodes.action == SHIFT
    np.logaddexp.at(reached, last_words[shifts], found.scores[shifts])

    evidence = [Evidence(state, found.scores, node) for node in found.greedy]
    closes = np.flatnonzero((nodes.action == CLOSE) & (nodes.label > HIDDEN_LABEL))
    shares = np.exp(found.scores[closes] - reached[last_words[closes]])
    built = state.at(closes)
    columns = (built.sentence, built.label, built.start, built.position, shares)
    for sentence, label, start, end, share in zip(*(c.tolist() for c in columns), strict=True):
        evidence[sentence].shares[label, start, end] += share
    return evidence
