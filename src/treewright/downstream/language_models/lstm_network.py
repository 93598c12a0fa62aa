"""The LSTM language model: an RNNG's word model without the trees."""

from __future__ import annotations

from typing import ClassVar

import numpy as np
from torch import Tensor
from torch.nn import functional

from treewright.downstream.language_models.base_network import Ids, LanguageNetwork, lengths_of
from treewright.runtime.backends.ops import Layout
from treewright.runtime.network.features import END, START
from treewright.runtime.store.settings import Rate, Section, Size


class LSTMConfig(Section):
    size: Size = 256
    layers: Size = 1
    dropout: Rate = 0.3


class LSTM(LanguageNetwork):
    kind = "lstm"
    Config: ClassVar[type[Section]] = LSTMConfig
    config: LSTMConfig

    @property
    def is_exact(self) -> bool:
        return True

    def _embed(self, ids: np.ndarray) -> Tensor:
        ops, config = self.ops, self.config
        vectors = ops.embed(ops.tensors(ids), "words", self.vocabulary, config.size)
        return ops.dropout(vectors, config.dropout)

    def _word_scores(self, states: Tensor, words: np.ndarray) -> Tensor:
        """Each word's log-probability. The softmax is tied to the embeddings."""
        ops = self.ops
        bias = ops.parameter("words.bias", (self.vocabulary,))
        scores = functional.linear(states, ops.weights["words.weight"], bias)
        return -functional.cross_entropy(scores, ops.tensors(words), reduction="none")

    def _sums(self, values: Tensor, groups: np.ndarray, count: int) -> Tensor:
        return values.new_zeros(count).index_add(0, self.ops.tensors(groups), values)

    def log_weights(self, sentences: Ids, samples: int, random: np.random.Generator) -> Tensor:
        ops, config, steps = self.ops, self.config, lengths_of(sentences) + 1
        layout = ops.tensors(Layout.of(steps))
        x = self._embed(np.concatenate([part for ids in sentences for part in ([START], ids)]))
        for layer in range(config.layers):
            x = ops.dropout(ops.lstm(x, f"lstm.{layer}", config.size, layout), config.dropout)
        following = np.concatenate([part for ids in sentences for part in (ids, [END])])
        owners = np.arange(len(steps)).repeat(steps)
        return self._sums(self._word_scores(x, following), owners, len(steps))[:, None]
