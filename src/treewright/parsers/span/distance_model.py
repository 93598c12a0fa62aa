"""Parsing by splitting every span at its largest predicted distance."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from typing import cast

from treewright.parsers.charts.distances import distances_to_spans
from treewright.parsers.span.chains import SpanModel, fenceposts
from treewright.parsers.span.distance_network import (
    DistanceConfig,
    DistanceNetwork,
    fencepost_layouts,
)
from treewright.runtime.word_reader import EncodedWords, length_batches
from treewright.trees import Sentence, Span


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
