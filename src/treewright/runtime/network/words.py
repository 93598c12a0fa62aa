"""The word network: every input side by side, attention, a bi-LSTM, word vectors and tags."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from treewright.runtime.backends.ops import Layout, Ops, Tensor
from treewright.runtime.network.config import AttentionConfig, WordNetworkConfig
from treewright.runtime.network.features import EDGE_CHARACTERS, RESERVED, SHAPES, Features
from treewright.runtime.store.manifest import Manifest

DIRECTIONS = ("forwards", "backwards")
_CHARACTER_EMBEDDING = 24


class CharLM(NamedTuple):
    """Forward and backward character language models."""

    characters: int
    embedding_size: int
    size: int

    def states(self, ops: Ops, ids: Tensor, layout: Layout, direction: str) -> Tensor:
        name = f"charlm.{direction}"
        x = ops.embed(ids, f"{name}.characters", self.characters, self.embedding_size, 1.0)
        return ops.lstm(x, f"{name}.lstm", self.size, layout)


class WordNetwork:
    def __init__(self, config: WordNetworkConfig, manifest: Manifest):
        self._config, self._fitted = config, manifest.fitted
        self._counts = {name: len(items) for name, items in manifest.vocabularies.items()}

    def word_vectors(
        self, ops: Ops, features: Features, states: Sequence[Tensor]
    ) -> tuple[Tensor, Tensor]:
        """A vector and tag scores for each row of the features."""
        outputs, tag_scores = self.outputs(ops, features, states)
        return ops.relu(outputs), tag_scores

    def outputs(
        self, ops: Ops, features: Features, states: Sequence[Tensor]
    ) -> tuple[Tensor, Tensor]:
        """`word_vectors`, before the vectors' ReLU."""
        config, context = self._config, self._config.context
        inputs = x = ops.concat(self.mix_layers(ops, states) + self._embed(ops, features))
        if context.projection:
            x = ops.linear(ops.dropout(x, context.dropout), "context.input", context.projection)
        if config.attention.enabled:
            attended = [
                windowed_attention(ops, x, neighbours, f"attention.{direction}", config.attention)
                for direction, neighbours in zip(DIRECTIONS, features["neighbours"], strict=True)
            ]
            x = ops.concat([x, *attended])
        for layer in range(context.lstm_layers):
            x = ops.dropout(x, context.dropout)
            x = ops.concat(
                [
                    ops.lstm(x, f"context.{layer}.{d}", context.lstm_size, features[d])
                    for d in DIRECTIONS
                ]
            )
        x = ops.dropout(ops.concat([x, inputs]) if context.skip else x, context.dropout)
        tag_scores = ops.linear(x, "tags.output", self._counts["tags"])
        if config.inputs.tag_size:
            tags = ops.softmax(tag_scores + features["given_tags"], -1)
            embedded = ops.linear(tags, "tags.embedding", config.inputs.tag_size, bias=False)
            x = ops.concat([x, embedded])
        return ops.linear(x, "context.output", context.size), tag_scores

    def mix_layers(self, ops: Ops, states: Sequence[Tensor]) -> list[Tensor]:
        """A learned sum of layers, each standardised: a few channels would drown the rest."""
        terms = []
        for depth, state in enumerate(states):
            shape = (self._fitted["encoder_width"],)
            mean, scale = (ops.parameter(f"mix.{depth}.{p}", shape) for p in ("mean", "scale"))
            weight = ops.parameter(f"mix.{depth}.weight", (1,)) + 1 / len(states)
            terms.append((state - mean) * (scale * weight))
        return [sum(terms[1:], terms[0])] if terms else []

    def _embed(self, ops: Ops, features: Features) -> list[Tensor]:
        inputs = self._config.inputs

        def table(name: str, count: int, size: int, scale: float = 0.3) -> Tensor:
            return ops.embed(features[name], f"inputs.{name}", RESERVED + count, size, scale)

        parts = []
        if inputs.shape_size:
            parts.append(table("shapes", SHAPES, inputs.shape_size, 1.0))
        if inputs.word_size:
            parts.append(table("words", self._counts["words"], inputs.word_size))
        if inputs.affix_size:
            parts.append(ops.sum(table("affixes", inputs.affix_buckets, inputs.affix_size, 0.1), 1))
        if inputs.character_size:
            edges = table("characters", self._counts["characters"], _CHARACTER_EMBEDDING, 1.0)
            edges = ops.reshape(edges, -1, 2 * EDGE_CHARACTERS * _CHARACTER_EMBEDDING)
            parts.append(ops.relu(ops.linear(edges, "inputs.spelling", inputs.character_size)))
        if inputs.vectors:
            parts.append(table("vectors", self._counts["vectors"], self._fitted["vector_size"]))
        if inputs.charlm:
            model, stream = CharLM(*self._fitted["charlm"]), features["charlm"]
            for direction in DIRECTIONS:
                layout, breaks = stream[direction]
                parts.append(
                    ops.gather(model.states(ops, stream["ids"], layout, direction), breaks)
                )
        return parts


def windowed_attention(
    ops: Ops, x: Tensor, neighbours: Sequence[Tensor], name: str, config: AttentionConfig
) -> Tensor:
    """Bauer and Manning's: each channel has its own softmax over offsets."""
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
