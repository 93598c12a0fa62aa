"""From evidence to calibrated probabilities, by logistic regression."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from treewright.parsers.transition.evidence import FEATURES, Evidence, phrase_features
from treewright.parsers.transition.state import LabelledSpan
from treewright.runtime.store.manifest import Fitted

VERSION = 2
_UNFITTED = {"share": 1.0}
"""Takes the model at its word. A fit starts here, and stays near when there is little data."""
_L2, _LABEL_L2 = 2.0, 8.0
_MOST_LABELS, _MOST_STEPS = 40, 50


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


UNCALIBRATED = Calibration(
    version=VERSION, plain=Regression(_UNFITTED), other=Regression(_UNFITTED)
)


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
    return _sigmoid(total / len(calibrations)).tolist()


class Observation(NamedTuple):
    """A phrase that the model proposed for a dev sentence."""

    features: np.ndarray
    label: str
    in_greedy: bool
    right: bool


def fit_calibration(observations: Sequence[Observation]) -> Calibration:
    plain, other = (
        _fit([o for o in observations if o.in_greedy == kind]) for kind in (True, False)
    )
    return Calibration(version=VERSION, plain=plain, other=other, phrases=len(observations))


def _fit(observations: Sequence[Observation]) -> Regression:
    """Newton's method, with an L2 penalty towards the unfitted weights to keep them finite."""
    if not observations:
        return Regression(_UNFITTED)
    features, labels, _, right = map(np.array, zip(*observations, strict=True))
    names = np.sort([name for name, _ in Counter(labels.tolist()).most_common(_MOST_LABELS)])
    inputs = np.hstack([features, labels[:, None] == names])
    prior = np.array([_UNFITTED.get(name, 0.0) for name in FEATURES] + [0.0] * len(names))
    l2 = np.repeat([_L2, _LABEL_L2], [len(FEATURES), len(names)])

    def loss(weights: np.ndarray) -> float:
        log_odds = inputs @ weights
        log_loss = np.logaddexp(0, np.where(right, -log_odds, log_odds)).sum()
        return log_loss + l2 @ (weights - prior) ** 2 / 2

    weights = prior
    for _ in range(_MOST_STEPS):
        probabilities = _sigmoid(inputs @ weights)
        gradient = inputs.T @ (probabilities - right) + l2 * (weights - prior)
        hessian = (inputs.T * (probabilities * (1 - probabilities))) @ inputs + np.diag(l2)
        step = np.linalg.solve(hessian, gradient)
        while loss(weights - step) > loss(weights):
            step /= 2
        weights = weights - step
        if np.abs(step).max() < 1e-6:
            break
    fitted = weights.round(5).tolist()
    return Regression(
        dict(zip(FEATURES, fitted, strict=False)),
        dict(zip(names.tolist(), fitted[len(FEATURES) :], strict=True)),
    )


def _sigmoid(log_odds: np.ndarray) -> np.ndarray:
    return np.exp(-np.logaddexp(0, -log_odds))
