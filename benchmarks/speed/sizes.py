"""Dev F1 against speed, for several sizes of the parser's own network.

    python -m benchmarks.speed.sizes DATA WORK [--threads N] [--train-only]

Each size trains for the same steps on a sixth of MASC, over one frozen encoder, so the scores
are low but comparable. Models that are already in WORK are only measured.
"""

from __future__ import annotations

import time
from functools import partial
from pathlib import Path
from typing import Any

import treewright
from benchmarks.common import (
    command_line,
    plain_trees,
    print_header,
    print_row,
    published_trees,
    timed,
)

STEPS = 400


def size(lstm: int, vector: int, hidden: int) -> dict[str, Any]:
    return {
        "context": {"lstm_size": lstm, "size": vector},
        "stack": {"size": vector, "hidden_size": hidden},
    }


SIZES = {
    "small": size(64, 96, 96),
    "default": size(128, 192, 192),
    "large": size(192, 256, 384),
}


def trained(name: str, data: Path, work: Path, threads: int | None) -> Path:
    """The folder of the model of that size, which is trained if it is not there."""
    work.mkdir(parents=True, exist_ok=True)
    if not (work / name / "README.md").exists():
        for split, stride in (("train", 6), ("dev", 15)):
            lines = (f"{tree}\n" for tree in published_trees(data, "masc", split)[::stride])
            (work / f"{split}.mrg").write_text("".join(lines), encoding="utf-8")
        shared = {"encoder.tuning": "frozen", "encoder.cache": work / "features"}
        settings = SIZES[name] | shared | {"training.evaluations": 1}
        options = {"dev": work / "dev.mrg", "steps": STEPS, "threads": threads, "resume": True}
        treewright.train(work / "train.mrg", out=work / name, settings=settings, **options)
    return work / name


def main() -> None:
    options = command_line(__doc__)
    options.add_argument("work", type=Path)
    options.add_argument("--threads", type=int)
    options.add_argument("--train-only", action="store_true")
    arguments = options.parse_args()
    folders = [trained(n, arguments.data, arguments.work, arguments.threads) for n in SIZES]
    gold = plain_trees(arguments.data, "masc", "dev")
    sentences = [tree.words for tree in gold]
    print_header("Size", "Dev F1", "Words a second")
    for folder in () if arguments.train_only else folders:
        parser = treewright.load(folder, threads=arguments.threads)
        trees, seconds = timed(partial(list, parser.parse_tokens(sentences)), time.perf_counter)
        rate = sum(map(len, sentences)) / seconds
        print_row(folder.name, treewright.evaluate(gold, trees).f1, f"{rate:,.0f}")


if __name__ == "__main__":
    main()
