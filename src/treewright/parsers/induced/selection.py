"""Choosing the heads whose averaged distances give the best trees (Kim 2022)."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from treewright.errors import UsageError
from treewright.parsers.charts.kernels import summed_f1
from treewright.parsers.induced.config import Choice, Method
from treewright.trees import Span

_SEARCHED_K = (1, 2, 3, 5, 10, 15, 20, 30, 40, 60)
_SEARCHED_WIDTHS = (1, 2, 5, 10, 20, 30)
DEFAULT_HEADS = Path(__file__).with_name("default_heads.json")


class Head(NamedTuple):
    model: int
    layer: int
    place: int


class HeadPool:
    """Every head's distances on some sentences of three words or more, and their gold spans.

    Sets of heads are lists of indices into `heads`.
    """

    def __init__(
        self, heads: Sequence[Head], distances: Sequence[np.ndarray], gold: Sequence[set[Span]]
    ):
        """A sentence has [head, gap] distances, and spans as `inner_spans` leaves them."""
        self.heads = heads
        self._sentences = list(zip(distances, gold, strict=True))
        self.distances = np.ascontiguousarray(np.concatenate(distances, axis=1), np.float32)
        lengths = [gaps.shape[1] + 1 for gaps in distances]
        tables = [np.zeros((length, length), np.uint8) for length in lengths]
        for table, spans in zip(tables, gold, strict=True):
            for start, end in spans:
                table[start, end - 1] = 1
        flat = np.concatenate([table.ravel() for table in tables])
        self._gold = np.array(lengths), flat, np.array([len(spans) for spans in gold])
        self.nothing = np.zeros_like(self.distances[0])

    def __len__(self) -> int:
        return len(self._sentences)

    def subset(self, sentences: Sequence[int]) -> HeadPool:
        distances, gold = zip(*(self._sentences[index] for index in sentences), strict=True)
        return HeadPool(self.heads, distances, gold)

    def f1_with(self, total: np.ndarray, head: int) -> float:
        """Sentence F1, from 0 to 100, once this head joins those that sum to `total`."""
        return 100 * summed_f1(total, self.distances[head], *self._gold)

    def f1(self, heads: Sequence[int]) -> float:
        return self.f1_with(sum((self.distances[h] for h in heads[:-1]), self.nothing), heads[-1])

    @cached_property
    def head_f1(self) -> list[float]:
        return [self.f1([head]) for head in range(len(self.heads))]

    @cached_property
    def ranking(self) -> list[int]:
        """Best first, and of equals the earlier."""
        return sorted(range(len(self.heads)), key=lambda head: -self.head_f1[head])


def choose_heads(pool: HeadPool, method: Method, choice: Choice) -> list[int]:
    several = pool.heads[0].model != pool.heads[-1].model
    if method == "single":
        return pool.ranking[:1]
    if method == "greedy":
        return _greedy(pool)
    if method == "layer":
        layers: dict[tuple[int, int], list[int]] = {}
        for index, head in enumerate(pool.heads):
            layers.setdefault((head.model, head.layer), []).append(index)
        return max(layers.values(), key=pool.f1)
    if method == "top-k":
        sizes = _SEARCHED_K if choice.search else [choice.k or (30 if several else 20)]
        return max((pool.ranking[:size] for size in sizes), key=pool.f1)
    widths = _SEARCHED_WIDTHS if choice.search else [choice.width or (30 if several else 5)]
    return max((_beam(pool, width) for width in widths), key=pool.f1)


def _greedy(pool: HeadPool) -> list[int]:
    chosen, total, best = [], pool.nothing, -1.0
    for head in pool.ranking:
        if (score := pool.f1_with(total, head)) > best:
            chosen.append(head)
            total, best = total + pool.distances[head], score
    return chosen


def _beam(pool: HeadPool, width: int) -> list[int]:
    """The best set ever scored, and of equals the smallest. Sets are tuples of ranks."""
    ranking = pool.ranking
    beam: dict[tuple[int, ...], np.ndarray] = {(): pool.nothing}
    best: tuple[int, ...] = ()
    best_score = -1.0
    while beam:
        children = sorted(
            (-pool.f1_with(total, ranking[rank]), (*ranks, rank))
            for ranks, total in beam.items()
            for rank in range(ranks[-1] + 1 if ranks else 0, len(ranking))[:width]
        )[:width]
        if children and -children[0][0] > best_score:
            best_score, best = -children[0][0], children[0][1]
        beam = {
            ranks: beam[ranks[:-1]] + pool.distances[ranking[ranks[-1]]] for _, ranks in children
        }
    return [ranking[rank] for rank in best]


class ModelHeads(msgspec.Struct):
    f1: list[list[float]]
    """[layer, head]"""
    sets: dict[Method, list[tuple[int, int]]]


class DefaultAttentionHeads(msgspec.Struct, kw_only=True):
    """Those that `induce` uses without trees. A benchmark chooses them, on MASC."""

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
    return msgspec.json.decode(DEFAULT_HEADS.read_bytes(), type=DefaultAttentionHeads)


def _plain(name: str) -> str:
    return re.sub(r"\W", "_", name.rpartition("/")[2])
