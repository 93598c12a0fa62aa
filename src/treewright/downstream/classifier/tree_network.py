"""A left-to-right LSTM over the words, a Tree-LSTM over their tree, and a layer on its root."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from treewright.downstream.classifier.vectors import Vectors
from treewright.downstream.forest import Forest, padded
from treewright.downstream.language_models.lexicon import Lexicon
from treewright.downstream.tree_lstm import tree_lstm
from treewright.runtime.backends.ops import Layout
from treewright.runtime.backends.torch_ops import TorchOps
from treewright.runtime.network.features import word_key
from treewright.runtime.store.manifest import Manifest
from treewright.runtime.store.settings import Amount, Rate, Section, Size
from treewright.runtime.word_reader import length_batches

_BATCH_WORDS = 4_000


class ClassifierConfig(Section):
    size: Size = 150
    hidden_size: Size = 300
    dropout: Rate = 0.5
    word_dropout: Rate = 0.1
    word_size: Size = 128
    """Without pretrained vectors."""
    tuning_scale: Amount = 1.0
    longest: Size = 1_000


class Text(NamedTuple):
    words: Sequence[str]
    tree: np.ndarray
    """[gap, 2], as in `span_crf.py`."""


class TreeClassifier:
    def __init__(
        self, config: ClassifierConfig, manifest: Manifest, vectors: Vectors | None, ops: TorchOps
    ):
        self._config, self.ops, self._vectors = config, ops, vectors
        self.labels = manifest.vocabularies["labels"]
        self._lexicon = Lexicon(manifest.vocabularies["words"])
        if vectors:
            # Sources differ in scale a hundredfold, and one learning rate has to suit them all.
            self._table = ops.tensors(vectors.table / (vectors.table.std() or 1))

    def _embed(self, words: list[str]) -> Tensor:
        """A pretrained vector plus what training adds to it, so that only the latter is stored."""
        ops, config, count = self.ops, self._config, self._lexicon.size
        ids = ops.tensors(self._lexicon.ids([word_key(word) for word in words]))
        if ops.training:  # Teaches it the id of unknown words, which is 0.
            ids = ids * (torch.rand(len(ids), device=ops.device) >= config.word_dropout)
        if self._vectors is None:
            return ops.embed(ids, "words", count, config.word_size, 0.3) * config.tuning_scale
        bags = [self._vectors.rows(word) for word in words]
        rows, firsts = np.concatenate(bags), np.cumsum([0, *map(len, bags[:-1])])
        fixed = functional.embedding_bag(ops.tensors(rows), self._table, ops.tensors(firsts))
        return fixed + ops.embed(ids, "words", count, fixed.shape[1], 0.0) * config.tuning_scale

    def scores(self, texts: Sequence[Text]) -> Tensor:
        ops, config = self.ops, self._config
        lengths = np.array([len(text.words) for text in texts])
        x = self._embed([word for text in texts for word in text.words])
        layout = ops.tensors(Layout.of(lengths))
        h = ops.lstm(ops.dropout(x, config.dropout), "lstm", config.size, layout)
        forest = Forest(padded([text.tree for text in texts])[:, None], lengths)
        levels = forest.by_height()
        # The fused LSTM does not give out its cells, so a word's cell starts as its state.
        states = tree_lstm(ops, h, h, levels.pairs)
        x = ops.gather(states, ops.tensors(levels.rows[forest.roots]))
        x = ops.dropout(ops.norm(x, "root.norm"), config.dropout)
        x = ops.relu(ops.linear(x, "hidden", config.hidden_size))
        x = ops.dropout(ops.norm(x, "hidden.norm"), config.dropout)
        return ops.linear(x, "labels", len(self.labels))

    def probabilities(self, texts: Sequence[Text]) -> np.ndarray:
        """[text, label]"""
        result = np.empty((len(texts), len(self.labels)))
        with self.ops.inference():
            for batch in length_batches([len(text.words) for text in texts], _BATCH_WORDS):
                result[batch] = self.ops.to_numpy(self.scores([texts[i] for i in batch]).softmax(1))
        return result
