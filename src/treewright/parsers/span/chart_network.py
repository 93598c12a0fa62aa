"""The chart parser's own network: a score for each chain of labels over each span."""

from __future__ import annotations

from typing import Literal

import msgspec

from treewright.runtime.backends.ops import Ops, Tensor
from treewright.runtime.network.config import WordNetworkConfig
from treewright.runtime.store.settings import Rate, Section, Size

_HEAD_START = 6.0
"""For the empty chain, which nearly every span has. Learning that would cost the first steps."""


class SpanConfig(Section):
    hidden_size: Size = 256
    dropout: Rate = 0.1
    loss: Literal["cross-entropy", "hinge"] = "cross-entropy"


class ChartConfig(WordNetworkConfig):
    system: Literal["chart"] = "chart"
    chart: SpanConfig = msgspec.field(default_factory=SpanConfig)


class ChartNetwork:
    def __init__(self, config: SpanConfig, chains: int):
        self._config, self._chains = config, chains

    def boundaries(self, ops: Ops, left: Tensor, right: Tensor) -> tuple[Tensor, Tensor]:
        """Each fencepost's part of the hidden layer, as a span's start and as its end.

        The paper projects the difference of two fenceposts, which is a special case of this.
        """
        x = ops.dropout(ops.concat([left, right]), self._config.dropout)
        size = self._config.hidden_size
        return ops.linear(x, "spans.start", size), ops.linear(x, "spans.end", size, bias=False)

    def span_scores(
        self, ops: Ops, as_start: Tensor, as_end: Tensor, starts: Tensor, ends: Tensor
    ) -> tuple[Tensor]:
        """A column for every chain but the empty one, whose score is 0."""
        hidden = ops.norm(ops.gather(as_start, starts) + ops.gather(as_end, ends), "spans.norm")
        scores = ops.linear(ops.relu(hidden), "spans.output", self._chains - 1)
        return (scores if self._config.loss == "hinge" else scores - _HEAD_START,)
