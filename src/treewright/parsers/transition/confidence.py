"""Confidence: a logistic regression on what a small beam search says about each phrase."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice

import msgspec
import numpy as np

from treewright.parsers.transition.beam import Beam, SearchResult
from treewright.parsers.transition.state import (
    CLOSE,
    HIDDEN_LABEL,
    SHIFT,
    LabelledSpan,
    Nodes,
    Phrases,
    State,
)
from treewright.runtime.store.manifest import Fitted

BEAM = Beam(width=4, margin=4.0)
"""Changing this or a feature needs a new version of the calibration."""
# Features from the whole beam, and from the actions of the greedy parse. Their names are stored.
_OF_BEAM = ("constant", "share", "span_share", "length")
_OF_PATH = ("opening", "closing", "inside", "before", "after", "sentence", "words", "unary")
FEATURES = _OF_BEAM + _OF_PATH
_EPSILON = 1e-3
"""Keeps logarithms finite."""
VERSION = 2
UNFITTED = {"share": 1.0}
"""Takes the model at its word. A fit starts here, and stays near when there is little data."""


class Evidence:
    """About one sentence, whatever else was asked: a phrase has one confidence in every tree."""

    def __init__(self, greedy: Phrases, path_features: Iterable[list[float]]):
        self.greedy = greedy
        self.shares = defaultdict[LabelledSpan, float](float)
        """The probability of the parses that built a phrase, out of all that reached its end.

        Unlike a vote of finished trees, that stays informative in a long sentence.
        """
        self.path = dict(zip(greedy, path_features, strict=True))
        """The features of `_OF_PATH`, for each phrase of the greedy parse."""


def phrase_features(
    evidence: Sequence[Evidence], phrases: Sequence[Iterable[LabelledSpan]]
) -> np.ndarray:
    """A row for each phrase of each sentence, and a column for each of FEATURES."""
    rows, off_path = [], [0.0] * len(_OF_PATH)
    for found, own in zip(evidence, phrases, strict=True):
        by_span = defaultdict[tuple[int, int], float](float)
        for span, share in found.shares.items():
            by_span[span[1:]] += share
        rows += [
            (1, found.shares.get(p, 0), by_span[p[1:]], p[2] - p[1], *found.path.get(p, off_path))
            for p in own
        ]
    features = np.array(rows, float).reshape(-1, len(FEATURES))
    shares = np.minimum(features[:, 1:3], 1)
    features[:, 1:3] = np.log((shares + _EPSILON) / (1 - shares + _EPSILON))
    features[:, 3] = np.log(features[:, 3])
    return np.nan_to_num(features)


def _greedy_evidence(state: State, scores: np.ndarray, lasts: Sequence[int]) -> list[Evidence]:
    """For each visible phrase on the way to each node, how unsure the actions around it were."""
    pool, path = state.pool, np.array([node for last in lasts for node in state.history(last)])
    places = np.flatnonzero((pool.action[path] == CLOSE) & (pool.label[path] > HIDDEN_LABEL))
    closes = path[places]
    built, last = state.at(closes), np.array(lasts)[pool.sentence[closes]]
    last_child, before, words = built.previous, built.below, pool.position[last]

    def cost(nodes: np.ndarray) -> np.ndarray:
        """The negative log-probability of the actions that pushed these nodes."""
        return scores[pool.previous[nodes]] - scores[nodes]

    costs = (
        cost(pool.marker[last_child]),
        cost(closes),
        scores[before] - scores[closes],
        cost(before),
        cost(path[places - 1]),
        -scores[last] / words,
        words,
    )
    features = np.vstack([np.log(np.array(costs) + _EPSILON), pool.child_count[last_child] == 1])
    rows = iter(features.T.tolist())
    spans = zip(built.label.tolist(), built.start.tolist(), built.position.tolist(), strict=True)
    return [
        Evidence(tuple(islice(spans, count)), islice(rows, count))
        for count in np.bincount(built.sentence, minlength=len(lasts)).tolist()
    ]


def gather_evidence(state: State, found: SearchResult) -> list[Evidence]:
    nodes = Nodes._make(state.table[:, : state.size])
    lengths = nodes.remaining[: state.sentences]
    last_words = (np.cumsum(lengths) - lengths)[nodes.sentence] + nodes.position - 1
    # For each word, the total log-probability of the parses that shifted it.
    reached, shifts = np.full(lengths.sum(), -np.inf), nodes.action == SHIFT
    np.logaddexp.at(reached, last_words[shifts], found.scores[shifts])

    evidence = _greedy_evidence(state, found.scores, found.greedy)
    closes = np.flatnonzero((nodes.action == CLOSE) & (nodes.label > HIDDEN_LABEL))
    shares = np.exp(found.scores[closes] - reached[last_words[closes]])
    built = state.at(closes)
    columns = (built.sentence, built.label, built.start, built.position, shares)
    for sentence, label, start, end, share in zip(*(c.tolist() for c in columns), strict=True):
        evidence[sentence].shares[label, start, end] += share
    return evidence


class Regression(msgspec.Struct, frozen=True):
    weights: dict[str, float]
    labels: dict[str, float] = {}
    """Added to the log-odds of phrases with that label."""

    def log_odds(self, features: np.ndarray, labels: Sequence[str]) -> np.ndarray:
        weights = np.array([self.weights.get(name, 0.0) for name in FEATURES])
        # Not a matrix product, whose last bits would depend on the number of rows.
        return (features * weights).sum(axis=1) + [self.labels.get(name, 0.0) for name in labels]


class Calibration(msgspec.Struct, frozen=True, kw_only=True):
    version: int
    plain: Regression
    """For the phrases of the greedy parse."""
    other: Regression
    """For phrases that only alternatives or constraints bring."""
    phrases: int = 0
    """How many it was fitted on."""


UNCALIBRATED = Calibration(version=VERSION, plain=Regression(UNFITTED), other=Regression(UNFITTED))


def stored_calibration(fitted: Fitted) -> Calibration | None:
    """A manifest's calibration, unless it has none that this release's evidence suits."""
    stored = fitted.get("calibration")
    if stored is None or stored["version"] != VERSION:
        return None
    return msgspec.convert(stored, Calibration)


def confidences(
    calibrations: Sequence[Calibration],
    evidence: Sequence[Evidence],
    phrases: Sequence[Sequence[LabelledSpan]],
    names: Sequence[str],
) -> list[float]:
    """The probability that each phrase of each sentence is right, by the mean log-odds."""
    features = phrase_features(evidence, phrases)
    labels = [names[phrase[0]] for own in phrases for phrase in own]
    pairs = zip(evidence, phrases, strict=True)
    in_greedy = np.array([phrase in found.path for found, own in pairs for phrase in own], bool)
    total = np.zeros(len(labels))
    for calibration in calibrations:
        log_odds = calibration.plain.log_odds(features, labels)
        if not in_greedy.all():
            log_odds = np.where(in_greedy, log_odds, calibration.other.log_odds(features, labels))
        total += log_odds
    return np.exp(-np.logaddexp(0, -total / len(calibrations))).tolist()
