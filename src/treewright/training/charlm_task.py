"""The training task of the character language models."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence

import msgspec
import numpy as np
import torch
from torch.nn.functional import cross_entropy

from treewright.runtime.backends.torch_ops import TorchOps
from treewright.runtime.network.features import RESERVED, character_stream, numbering
from treewright.runtime.network.pieces import Words
from treewright.runtime.network.words import DIRECTIONS, CharLM
from treewright.runtime.store.manifest import Manifest
from treewright.runtime.store.settings import Rate, Section, Size
from treewright.training.config import TrainingConfig
from treewright.training.task import Step, Task
from treewright.trees.conventions.types import Tokenizer


class CharLMConfig(Section):
    size: Size = 256
    embedding_size: Size = 64
    dropout: Rate = 0.05
    tokenizer: Tokenizer = "plain"
    training: TrainingConfig = msgspec.field(default_factory=TrainingConfig)


class CharLMTask(Task):
    metric = "bits a character"
    lower_is_better = True

    def __init__(
        self,
        config: CharLMConfig,
        train: Sequence[Words],
        dev: Sequence[Words],
        device: torch.device,
    ):
        self._config, self.training, self._train, self._dev = config, config.training, train, dev
        self.has_dev = bool(dev)
        counts = Counter("".join(" ".join(words) for words in train))
        characters = sorted({" ", *(character for character, n in counts.items() if n > 1)})
        self._ids = numbering(characters)
        self._model = CharLM(RESERVED + len(characters), config.embedding_size, config.size)
        self.manifest = Manifest(
            kind="charlm",
            config=msgspec.to_builtins(config),
            vocabularies={"charlm_characters": characters},
            fitted={"charlm": list(self._model)},
            data=[f"{len(train):,} sentences, {counts.total():,} characters"],
        )
        torch.manual_seed(config.training.seed)
        self.ops = TorchOps({}, device)
        with self.ops.creating():
            self._surprise(train[:1])

    def _surprise(self, sentences: Sequence[Words]) -> tuple[torch.Tensor, int]:
        """Both directions' summed loss, and how many predictions it covers."""
        ops, stream = self.ops, character_stream(sentences, self._ids)
        losses = []
        for direction, ahead in zip(DIRECTIONS, (1, -1), strict=True):
            layout = stream[direction][0]
            targets = np.roll(stream["ids"], -ahead)
            targets[layout.padded[np.arange(len(sentences)), layout.lengths - 1]] = -1
            states = self._model.states(
                ops, ops.tensors(stream["ids"]), ops.tensors(layout), direction
            )
            states = ops.dropout(states, self._config.dropout)
            scores = ops.linear(states, f"next.{direction}", self._model.characters)
            losses.append(
                cross_entropy(scores, ops.tensors(targets), ignore_index=-1, reduction="sum")
            )
        return losses[0] + losses[1], 2 * (len(stream["ids"]) - len(sentences))

    def batches(self, random: np.random.Generator, done_passes: int) -> list[list[Words]]:
        return self.shuffled_batches(self._train, len, random)

    def loss(self, batch: Sequence[Words], step: Step) -> tuple[torch.Tensor, int]:
        return self._surprise(batch)[0], sum(map(len, batch))

    def evaluate(self) -> float:
        batches = self.shuffled_batches(self._dev, len, np.random.default_rng(0))
        results = list(map(self._surprise, batches))
        return sum(float(loss) for loss, _ in results) / sum(n for _, n in results) / math.log(2)
