"""Forward and backward character language models."""

from __future__ import annotations

from typing import NamedTuple

from treewright.runtime.backends.ops import Layout, Ops, Tensor

DIRECTIONS = ("forwards", "backwards")


class CharLM(NamedTuple):
    characters: int
    embedding_size: int
    size: int

    def states(self, ops: Ops, ids: Tensor, layout: Layout, direction: str) -> Tensor:
        name = f"charlm.{direction}"
        x = ops.embed(ids, f"{name}.characters", self.characters, self.embedding_size, 1.0)
        return ops.lstm(x, f"{name}.lstm", self.size, layout)
