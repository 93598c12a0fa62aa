"""Bauer and Manning's windowed attention: each channel has its own softmax over offsets."""

from __future__ import annotations

from collections.abc import Sequence

from treewright.runtime.backends.ops import Ops, Tensor
from treewright.runtime.network.config import AttentionConfig


def windowed_attention(
    ops: Ops, x: Tensor, neighbours: Sequence[Tensor], name: str, config: AttentionConfig
) -> Tensor:
    rows, real, mask = neighbours
    heads, channels, slots = config.heads, config.channels, config.window + config.sinks

    def windows(part: str) -> Tensor:
        projected = ops.linear(x, f"{name}.{part}", heads * channels, bias=False)
        # A sink reads the zero vector.
        return ops.reshape(ops.gather(projected, rows), -1, slots, heads, channels) * real

    keys = windows("key") + ops.parameter(f"{name}.offsets", (slots, 1, channels), 1.0)
    queries = ops.reshape(ops.linear(x, f"{name}.query", heads * channels), -1, 1, heads, channels)
    weights = ops.softmax(keys * queries + mask, 1)
    return ops.reshape(ops.sum(weights * windows("value"), 1), -1, heads * channels)
