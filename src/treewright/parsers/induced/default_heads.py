"""The attention heads that `induce` uses without trees.

benchmarks/papers/induction.py chooses them, on MASC.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

import msgspec

from treewright.errors import UsageError
from treewright.parsers.induced.config import Method
from treewright.parsers.induced.selection import Head

FILE = Path(__file__).with_suffix(".json")


class ModelHeads(msgspec.Struct):
    f1: list[list[float]]
    """[layer, head]"""
    sets: dict[Method, list[tuple[int, int]]]


class DefaultAttentionHeads(msgspec.Struct, kw_only=True):
    format: int = 1
    data: str
    credits: str
    models: dict[str, ModelHeads]

    def of(self, name: str) -> ModelHeads:
        """A local copy is known by its folder's name."""
        for known, heads in self.models.items():
            if _plain(known) == _plain(name):
                return heads
        raise UsageError(
            f"no heads are shipped for {name}; give example trees with --trees, or use one of: "
            + ", ".join(self.models)
        )

    def chosen(self, names: Sequence[str], method: Method) -> list[Head]:
        """For a pool, every model's own set."""
        sets = [self.of(name).sets[method] for name in names]
        return [Head(model, *place) for model, places in enumerate(sets) for place in places]

    def scores(self, names: Sequence[str]) -> dict[Head, float]:
        return {
            Head(model, layer, place): score
            for model, name in enumerate(names)
            for layer, row in enumerate(self.of(name).f1)
            for place, score in enumerate(row)
        }


def read_default_attention_heads() -> DefaultAttentionHeads:
    return msgspec.json.decode(FILE.read_bytes(), type=DefaultAttentionHeads)


def _plain(name: str) -> str:
    return re.sub(r"\W", "_", name.rpartition("/")[2])
