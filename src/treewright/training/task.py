"""All that the training loop sees of what it trains, and what tasks share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from treewright.runtime.backends.torch_ops import TorchOps
from treewright.runtime.store.int8 import packed
from treewright.runtime.store.manifest import Manifest, Weights, write_model
from treewright.runtime.word_reader import length_batches
from treewright.training.config import Optimiser, TrainingConfig

IGNORED, ANY_LABEL = -1, -2
"""Targets: nothing to learn, and a phrase whose label is missing."""

T = TypeVar("T")


class Step(NamedTuple):
    progress: float
    """The share of the budget that is spent."""
    random: np.random.Generator
    """Seeded by the step, as PyTorch is, so that a resumed run draws the same numbers."""


@dataclass(frozen=True)
class Group:
    """Weights that are optimised alike."""

    names: Sequence[str]
    rate_scale: float = 1.0
    decay_scale: float = 1.0
    optimiser: Optimiser | None = None
    """If not the run's."""
    clip: float | None = None
    """If its gradients are clipped on their own."""


class Task:
    """Before the loop starts, `ops` holds every weight; those that need gradients are trained."""

    ops: TorchOps
    manifest: Manifest
    training: TrainingConfig
    metric = "F1"
    lower_is_better = False
    has_dev: bool
    """Without dev data there is no score, and the last weights are kept."""

    def batches(self, random: np.random.Generator, done_passes: int) -> Sequence[Any]:
        """One pass over the data, in the order to train on."""
        raise NotImplementedError

    def loss(self, batch: Any, step: Step) -> tuple[Tensor, int]:
        """The batch's summed loss, and its number of words."""
        raise NotImplementedError

    def evaluate(self) -> float:
        """The score on dev data. Called without gradients or dropout."""
        raise NotImplementedError

    def save(self, folder: Path, score: float | None) -> None:
        """Write the current weights as a model folder."""
        self.manifest.dev_score = score and round(score, 2)
        weights = self.stored_weights()
        # A run's settings are its recipe, which the manifest holds for every kind of task.
        if self.manifest.recipe.get("training", {}).get("storage") == "int8":
            weights = packed(weights)
        else:
            weights = {name: weight.astype(np.float16) for name, weight in weights.items()}
        write_model(folder, self.manifest, weights)

    def finish(self, folder: Path) -> None:
        """Fit whatever needs the best weights, which are now loaded, and save again."""

    def stored_weights(self) -> Weights:
        return {name: self.ops.to_numpy(weight) for name, weight in self.ops.weights.items()}

    def groups(self) -> list[Group]:
        return [Group(list(self.trainable()))]

    def trainable(self) -> dict[str, Tensor]:
        return {name: w for name, w in self.ops.weights.items() if w.requires_grad}

    def shuffled_batches(
        self, examples: Sequence[T], length: Callable[[T], int], random: np.random.Generator
    ) -> list[list[T]]:
        """Batches of like length, which differ from pass to pass."""
        shuffled = [examples[index] for index in random.permutation(len(examples))]
        if size := self.training.batch_sentences:
            shuffled.sort(key=length)
            batches = [shuffled[start : start + size] for start in range(0, len(shuffled), size)]
        else:
            found = length_batches(list(map(length, shuffled)), self.training.batch_words)
            batches = [[shuffled[index] for index in batch] for batch in found]
        return [batches[index] for index in random.permutation(len(batches))]


def label_loss(scores: torch.Tensor, targets: np.ndarray, first_label: int) -> torch.Tensor:
    """Summed cross-entropy. For ANY_LABEL, every column from `first_label` on is right.

    So an unlabelled bracket teaches that there is a phrase, and nothing about its label.
    """
    unlabelled = np.flatnonzero(targets == ANY_LABEL)
    known = torch.as_tensor(np.maximum(targets, IGNORED), device=scores.device)
    loss = cross_entropy(scores, known, ignore_index=IGNORED, reduction="sum")
    if len(unlabelled):
        rows = scores[torch.as_tensor(unlabelled, device=scores.device)]
        loss = loss + (rows.logsumexp(1) - rows[:, first_label:].logsumexp(1)).sum()
    return loss
