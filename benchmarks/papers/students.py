"""Students beside their teacher, on the WSJ sample: unlabelled sentence F1, and speed.

    python -m benchmarks.papers.students DATA --teacher MODEL --silver TREES --work DIR

TREES are the teacher's trees for some raw text, such as the file that `distill` keeps. Each
student keeps its last checkpoint, so no gold tree has a say. Speed is in words a second of CPU
time on one thread, after loading. Run it again to resume.
"""

from __future__ import annotations

from pathlib import Path
from typing import Any

import treewright
from benchmarks.common import (
    command_line,
    plain_trees,
    print_header,
    print_row,
    timed,
    treebank_file,
)

ROBERTA = {"encoder.name": "roberta-base", "encoder.tuning": "frozen", "encoder.layers": 9}
STUDENTS: dict[str, dict[str, Any]] = {
    "chart-roberta": ROBERTA | {"system": "chart"},
    "distance-roberta": ROBERTA | {"system": "distance"},
    "in-order-roberta": ROBERTA | {"system": "in-order"},
    "chart-minilm": {"system": "chart"},
    "chart-none": {"system": "chart", "encoder.name": "none"},
}


def report(name: str, model: Path, gold: list[treewright.Tree]) -> None:
    parser, sentences = treewright.load(model, threads=1), [tree.words for tree in gold]
    trees, seconds = timed(lambda: list(parser.parse_tokens(sentences)))
    f1 = treewright.evaluate_unlabelled(gold, trees).sentence_f1
    print_row(name, f1, f"{sum(map(len, sentences)) / seconds:,.0f}")


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("--teacher", type=Path, help="leave it out to score only the students")
    parser.add_argument("--silver", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--part", choices=("dev", "test"), default="test")
    parser.add_argument("--students", nargs="*", choices=STUDENTS, default=list(STUDENTS))
    parser.add_argument("--steps", type=int, default=500)
    options = parser.parse_args()
    gold = plain_trees(options.data, "wsj-sample", options.part)
    common = {"training.evaluations": 1, "encoder.cache": options.work / "features"}
    print_header("Parser", "Sentence F1", "Words a second")
    if options.teacher:
        report("teacher", options.teacher, gold)
    for name in options.students:
        treewright.train(
            options.silver,
            dev=treebank_file(options.data, "wsj-sample", "dev"),
            out=options.work / name,
            steps=options.steps,
            settings=common | STUDENTS[name],
            resume=True,
            threads=1,
        )
        report(name, options.work / name, gold)


if __name__ == "__main__":
    main()
