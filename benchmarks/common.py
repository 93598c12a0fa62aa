"""The one way in which benchmarks read their options, find data, time work and print."""

from __future__ import annotations

import argparse
import gc
import os
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

import treewright
from treewright.trees.cleaning import preprocess

T = TypeVar("T")

PRIVATE_LABELS = ("REF", "EQUA", "TITLE", "HEADING", "CAPTION", "CIT")
"""Only MASC has these."""
REVISED_LABELS = ("NML", "NX", "NAC")
"""The WSJ sample follows the original Penn guidelines, which differ on these."""
IPCHG_YEARS = {"dev": (1893, 1906), "test": (1918, 1919, 1946)}


def command_line(description: str | None, *, data: bool = True) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    if data:
        parser.add_argument("data", type=Path, metavar="DATA", help="the folder of public corpora")
    return parser


def treebank_file(data: Path, corpus: str, split: str) -> Path:
    return data / corpus / f"{split}.mrg.gz"


def published_trees(data: Path, corpus: str, split: str) -> list[treewright.Tree]:
    if corpus == "ipchg":
        files = [str(data / corpus / f"{year}_*") for year in IPCHG_YEARS[split]]
        return list(treewright.read_trees(files))
    return list(treewright.read_trees(treebank_file(data, corpus, split)))


def plain_trees(data: Path, corpus: str, split: str) -> list[treewright.Tree]:
    """Without traces and function tags, and without the trees that then have no words."""
    return [tree for tree in map(preprocess, published_trees(data, corpus, split)) if tree]


def timed(work: Callable[[], T], clock: Callable[[], float] = time.process_time) -> tuple[T, float]:
    """The result and its seconds: by default of CPU time, summed over threads."""
    start = clock()
    result = work()
    return result, clock() - start


def cpu_seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The least of so many runs."""
    gc.collect()  # Or this work would pay for other work's garbage.
    return min(timed(work)[1] for _ in range(repeats))


def wall_seconds(work: Callable[[], object]) -> float:
    return timed(work, time.perf_counter)[1]


def children_time() -> float:
    """A clock for `timed`: the CPU time of the processes that this one has waited for."""
    return os.times().children_user + os.times().children_system


def print_row(*cells: object) -> None:
    """A row of a Markdown table, as the docs have them. Floats get one decimal."""
    texts = (f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("|", " | ".join(texts), "|", flush=True)


def print_header(*titles: str) -> None:
    print_row(*titles)
    print("|---" * len(titles) + "|")


def print_table(titles: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print_header(*titles)
    for row in rows:
        print_row(*row)
    print()
