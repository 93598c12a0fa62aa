"""Fitting a transition parser's confidence on dev trees."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
import numpy as np

from treewright.errors import InputError
from treewright.files import PathLike
from treewright.formats.treebank import read_trees
from treewright.parsers.transition.confidence import Observation, fit_calibration
from treewright.parsers.transition.evidence import phrase_features
from treewright.parsers.transition.model import TransitionModel, load_ensemble
from treewright.runtime.model import Runtime
from treewright.runtime.store.manifest import write_manifest
from treewright.runtime.word_reader import length_batches, read_words
from treewright.trees import Sentence, Tree
from treewright.trees.cleaning import as_learned
from treewright.trees.missing import known_brackets

_MOST_WORDS = 40_000


def calibrate_folder(folder: PathLike, dev: PathLike | Sequence[PathLike]) -> None:
    """Calibrate a saved transition model or ensemble on treebank files, in place."""
    model = load_ensemble([Path(folder)], Runtime(threads=1))
    trees = [as_learned(tree, model.manifest.conventions) for tree in read_trees(dev)]
    if not any(trees):
        raise InputError(f"{dev}: has no usable trees; give a bracketed treebank")
    calibrate(model, [tree for tree in trees if tree], Path(folder))


def calibrate(model: TransitionModel, dev: Sequence[Tree], folder: Path) -> None:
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
