"""The training task of the Tree-LSTM classifier."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import numpy as np
import torch
from torch.nn.functional import cross_entropy

from treewright.downstream.classifier.tree_network import (
    ClassifierConfig,
    Text,
    TreeClassifier,
    Vectors,
)
from treewright.downstream.forest import binary_tree
from treewright.runtime.backends.torch_ops import TorchOps
from treewright.runtime.network.features import word_key
from treewright.runtime.store.manifest import Manifest, Weights
from treewright.runtime.store.settings import Section, Size
from treewright.training.config import TrainingConfig
from treewright.training.task import Step, Task
from treewright.trees.conventions.types import Tokenizer


class TextConfig(Section):
    vocabulary: Size = 20_000
    least_count: Size = 2
    vector_limit: Size = 50_000
    tokenizer: Tokenizer = "penn"
    language: str = "en"


class Recipe(Section):
    network: ClassifierConfig = msgspec.field(default_factory=ClassifierConfig)
    text: TextConfig = msgspec.field(default_factory=TextConfig)
    training: TrainingConfig = msgspec.field(
        default_factory=lambda: TrainingConfig(rate=2e-3, average=0.995)
    )


class LabelledText(NamedTuple):
    text: Text
    label: str


class ClassifierTask(Task):
    metric = "accuracy"

    def __init__(
        self,
        recipe: Recipe,
        train: Sequence[LabelledText],
        dev: Sequence[LabelledText],
        manifest: Manifest,
        vectors: Vectors | None,
        device: torch.device,
    ):
        """`manifest` says where trees and vectors come from; the rest of it is filled in here."""
        self.training, self._train, self._dev, self.manifest = recipe.training, train, dev, manifest
        counts = Counter(word_key(word) for example in train for word in example.text.words)
        frequent = counts.most_common(recipe.text.vocabulary)
        manifest.vocabularies |= {
            "words": [word for word, count in frequent if count >= recipe.text.least_count],
            "labels": sorted({example.label for example in train}),
        }
        manifest.recipe = msgspec.to_builtins(recipe)
        manifest.config = {"network": manifest.recipe.pop("network")}
        manifest.data = [f"{len(train):,} texts, {counts.total():,} words"]
        self._stored = {"vectors": vectors.table} if vectors and not manifest.encoders else {}
        torch.manual_seed(recipe.training.seed)
        self.ops = TorchOps({}, device)
        self.network = TreeClassifier(recipe.network, manifest, vectors, self.ops)
        self._label_ids = {label: number for number, label in enumerate(self.network.labels)}
        with self.ops.creating():
            self.network.scores([Text(["a", "b"], binary_tree((), 2))])

    def batches(self, random: np.random.Generator, done_passes: int) -> list[list[LabelledText]]:
        return self.shuffled_batches(self._train, lambda example: len(example.text.words), random)

    def loss(self, batch: list[LabelledText], step: Step) -> tuple[torch.Tensor, int]:
        texts, labels = zip(*batch, strict=True)
        targets = self.ops.tensors(np.array([self._label_ids[label] for label in labels]))
        words = sum(len(text.words) for text in texts)
        # The loop divides by the words, and a long text should count no less than a short one.
        return cross_entropy(self.network.scores(texts), targets) * words, words

    def correct(self, examples: Sequence[LabelledText]) -> np.ndarray:
        best = self.network.probabilities([example.text for example in examples]).argmax(1)
        wanted = [self._label_ids.get(example.label, -1) for example in examples]
        return best == wanted

    def evaluate(self) -> float:
        return 100 * float(self.correct(self._dev).mean())

    def stored_weights(self) -> Weights:
        return super().stored_weights() | self._stored
