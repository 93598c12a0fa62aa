"""The distance parser's own network: at each fencepost, a distance and two chains of labels."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

import msgspec

from treewright.runtime.backends.ops import Layout, Ops, Tensor
from treewright.runtime.network.charlm import DIRECTIONS
from treewright.runtime.network.config import WordNetworkConfig
from treewright.runtime.store.settings import Count, Rate, Section, Size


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
