"""Fitting a transition parser's confidence on dev trees."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from treewright.errors import InputError, UsageError, require_extra
from treewright.files import PathLike
from treewright.formats.treebank import read_trees
from treewright.parsers.transition.confidence import (
    FEATURES,
    UNFITTED,
    VERSION,
    Calibration,
    Regression,
    phrase_features,
)
from treewright.parsers.transition.model import TransitionModel, load_ensemble
from treewright.runtime.model import Runtime, thread_count
from treewright.runtime.store.manifest import read_manifest, write_manifest
from treewright.runtime.store.shipped import shipped_names
from treewright.runtime.word_reader import length_batches, read_words
from treewright.trees import Sentence, Tree
from treewright.trees.cleaning import as_learned
from treewright.trees.missing import known_brackets

_MOST_WORDS, _MOST_LABELS = 40_000, 40
_L2, _LABEL_L2 = 2.0, 8.0


class Observation(NamedTuple):
    """A phrase that the model proposed for a dev sentence."""

    features: np.ndarray
    label: str
    in_greedy: bool
    right: bool


def calibrate(
    model: PathLike,
    dev: PathLike | Sequence[PathLike],
    *,
    encoding: str = "utf-8",
    threads: int | None = None,
) -> None:
    """Fit the confidences of a transition model's folder to `dev` trees, in place."""
    require_extra("train", "calibrating")
    if isinstance(model, str) and model in shipped_names():
        raise UsageError(
            f"{model} is a shipped model, which stays as it is; export it and calibrate the copy, "
            f"or write ./{model} for a folder of that name"
        )
    if (kind := read_manifest(Path(model)).kind) not in ("transition", "ensemble"):
        raise UsageError(f"{model}: a {kind} model gives no confidence; name a transition parser")
    loaded = load_ensemble([Path(model)], Runtime(threads=thread_count(threads)))
    conventions = loaded.manifest.conventions
    trees = [as_learned(tree, conventions) for tree in read_trees(dev, encoding=encoding)]
    if not any(trees):
        raise InputError(f"{dev}: has no usable trees; give a bracketed treebank")
    calibrate_model(loaded, [tree for tree in trees if tree], Path(model))


def calibrate_model(model: TransitionModel, dev: Sequence[Tree], folder: Path) -> None:
    """Fit on preprocessed trees, and write the model's manifest, with the result, to `folder`."""
    order = np.random.default_rng(0).permutation(len(dev))
    lengths = np.array([len(tree.words) for tree in dev])[order]
    sample = [dev[index] for index in order[np.cumsum(lengths) - lengths < _MOST_WORDS]]
    observations = [
        observation
        for batch in length_batches(lengths[: len(sample)].tolist(), model.chunk_words)
        for observation in _observe(model, [sample[index] for index in batch])
    ]
    model.manifest.fitted["calibration"] = msgspec.to_builtins(fit_calibration(observations))
    write_manifest(folder, model.manifest)


def _observe(model: TransitionModel, trees: Sequence[Tree]) -> Iterator[Observation]:
    """Every phrase that the beam built, of which the greedy parse's are some."""
    sentences = [Sentence.from_words(tree.words) for tree in trees]
    found = model.evidence(sentences, read_words(model.readers, sentences))
    for tree, evidence in zip(trees, found, strict=True):
        gold, greedy = set(known_brackets(tree)), set(evidence.greedy)
        phrases = list(evidence.shares)
        for phrase, features in zip(phrases, phrase_features([evidence], [phrases]), strict=True):
            label = model.labels[phrase[0]]
            # A gold phrase without a label cannot say whether this label is right.
            if (None, *phrase[1:]) not in gold:
                yield Observation(features, label, phrase in greedy, (label, *phrase[1:]) in gold)


def fit_calibration(observations: Sequence[Observation]) -> Calibration:
    plain, other = (
        _fit([o for o in observations if o.in_greedy == kind]) for kind in (True, False)
    )
    return Calibration(version=VERSION, plain=plain, other=other, phrases=len(observations))


def _fit(observations: Sequence[Observation]) -> Regression:
    """An L2 penalty towards the unfitted weights keeps them finite."""
    from scipy.optimize import minimize
    from scipy.special import expit

    if not observations:
        return Regression(UNFITTED)
    features, labels, _, right = map(np.array, zip(*observations, strict=True))
    names = np.sort([name for name, _ in Counter(labels.tolist()).most_common(_MOST_LABELS)])
    inputs = np.hstack([features, labels[:, None] == names])
    prior = np.array([UNFITTED.get(name, 0.0) for name in FEATURES] + [0.0] * len(names))
    l2 = np.repeat([_L2, _LABEL_L2], [len(FEATURES), len(names)])

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds, pull = inputs @ weights, l2 * (weights - prior)
        log_loss = np.logaddexp(0, np.where(right, -log_odds, log_odds)).sum()
        return log_loss + pull @ (weights - prior) / 2, inputs.T @ (expit(log_odds) - right) + pull

    fitted = minimize(loss_and_gradient, prior, jac=True, method="BFGS").x.round(5).tolist()
    return Regression(
        dict(zip(FEATURES, fitted, strict=False)),
        dict(zip(names.tolist(), fitted[len(FEATURES) :], strict=True)),
    )
