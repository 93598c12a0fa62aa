"""The distance parser: every span is split at the fencepost with the largest predicted distance."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from typing import Literal, cast

import msgspec

from treewright.parsers.charts.decoding import distances_to_spans
from treewright.parsers.span.chains import SpanModel, fenceposts
from treewright.runtime.backends.ops import Layout, Ops, Tensor
from treewright.runtime.network.config import WordNetworkConfig
from treewright.runtime.network.words import DIRECTIONS
from treewright.runtime.store.settings import Count, Rate, Section, Size
from treewright.runtime.word_reader import EncodedWords, length_batches
from treewright.trees import Sentence, Span


class GapConfig(Section):
    size: Size = 192
    lstm_size: Size = 128
    lstm_layers: Count = 1
    dropout: Rate = 0.1


class DistanceConfig(WordNetworkConfig):
    system: Literal["distance"] = "distance"
    distance: GapConfig = msgspec.field(default_factory=GapConfig)


def fencepost_layouts(lengths: Sequence[int]) -> list[Layout]:
    counts = [length + 1 for length in lengths]
    return [Layout.of(counts), Layout.of(counts, backwards=True)]


class DistanceNetwork:
    def __init__(self, config: GapConfig, chains: int):
        self._config, self._chains = config, chains

    def gap_scores(
        self, ops: Ops, left: Tensor, right: Tensor, layouts: Sequence[Layout]
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The distance, and chain scores for the span that is split here and for the left word."""
        config = self._config
        pairs = ops.dropout(ops.concat([left, right]), config.dropout)
        x = gaps = ops.relu(ops.linear(pairs, "gaps.convolution", config.size))
        for layer in range(config.lstm_layers):
            x = ops.dropout(x, config.dropout)
            x = ops.concat(
                [
                    ops.lstm(x, f"gaps.{layer}.{direction}", config.lstm_size, layout)
                    for direction, layout in zip(DIRECTIONS, layouts, strict=True)
                ]
            )
        x = ops.dropout(ops.concat([x, gaps]), config.dropout)

        def head(name: str, size: int) -> Tensor:
            hidden = ops.relu(ops.linear(x, f"gaps.{name}.hidden", config.size))
            return ops.linear(hidden, f"gaps.{name}.output", size)

        return head("distance", 1), head("split", self._chains), head("word", self._chains)


class DistanceModel(SpanModel):
    config_class = DistanceConfig

    @functools.cached_property
    def network(self) -> DistanceNetwork:
        return DistanceNetwork(cast(DistanceConfig, self.reader.config).distance, len(self.chains))

    def decode(
        self, sentences: Sequence[Sentence], encoded: EncodedWords
    ) -> list[Mapping[Span, int]]:
        program, vectors = self.reader.program, encoded.vectors
        trees: list[Mapping[Span, int]] = [{} for _ in sentences]
        for batch in length_batches([len(s.words) + 1 for s in sentences], self.reader.batch_rows):
            lengths = [len(sentences[index].words) for index in batch]
            left, firsts = fenceposts(encoded.first_rows[batch], lengths)
            inputs = vectors[left], vectors[left + 1], fencepost_layouts(lengths)
            outputs = program.run(self.network.gap_scores, *inputs)
            distances = program.to_numpy(outputs[0])[:, 0]
            splits, words = (program.to_numpy(x.argmax(1)).tolist() for x in outputs[1:])
            for index, first, length in zip(batch, firsts.tolist(), lengths, strict=True):
                gaps = slice(first + 1, first + length)
                tree = dict(zip(distances_to_spans(distances[gaps]), splits[gaps], strict=True))
                trees[index] = tree | {(i, i + 1): words[first + 1 + i] for i in range(length)}
        return trees


load = DistanceModel.load
