"""This checkout's speed and memory against another's, taking turns.

    python -m benchmarks.speed.against DATA OTHER_SRC WORK [--model NAME[=FOLDER]]... [--threads N]

OTHER_SRC is the other checkout's `src` folder. FOLDER is a model to time here in place of NAME.
Needs Linux, and an otherwise idle machine. Every figure is this checkout's gain: over 1 is better.
"""

from __future__ import annotations

import json
import os
import statistics
import subprocess
import sys
from pathlib import Path

import treewright
from benchmarks.common import command_line, plain_trees, print_header, print_row, wall_seconds
from benchmarks.speed.parsers import TREEBANKS, untokenised
from treewright.runtime.model import thread_count

TURNS, LONE_SENTENCES, SLOW_STRIDE = 5, 30, 10
WORKER = """
import json, sys, treewright
parser = treewright.load(sys.argv[1], threads=int(sys.argv[2]))
for task in map(json.loads, sys.stdin):
    if isinstance(task, str):
        treewright.parse_files(parser, task, task + ".mrg", input="paragraphs")
    else:
        list(parser.parse_tokens([task]))
    print([line.split()[1] for line in open("/proc/self/status") if "VmHWM" in line][0], flush=True)
"""


class Side:
    """One checkout's model, loaded in a process of its own."""

    def __init__(self, source: Path, model: str, threads: int):
        # Both sides get bytecode, as an install has.
        self._environment = os.environ | {"PYTHONPATH": str(source), "PYTHONDONTWRITEBYTECODE": ""}
        self._command = [sys.executable, "-m", "treewright", "parse", "--model", model]
        self.first_tree()  # So that the graphs are cached.
        self._process = subprocess.Popen(
            [sys.executable, "-c", WORKER, model, str(threads)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=self._environment,
            text=True,
        )
        self.peak_memory = 0

    def first_tree(self) -> float:
        command = [*self._command, "--text", "The otter swam away."]
        return wall_seconds(
            lambda: subprocess.run(command, env=self._environment, capture_output=True, check=True)
        )

    def seconds(self, task: str | list[str]) -> float:
        """For a file of text, or one sentence's words."""

        def ask() -> None:
            assert self._process.stdin and self._process.stdout
            print(json.dumps(task), file=self._process.stdin, flush=True)
            self.peak_memory = int(self._process.stdout.readline())

        return wall_seconds(ask)

    def close(self) -> None:
        self._process.communicate()


def gains(ours: Side, theirs: Side, trees: list[treewright.Tree], text: Path) -> list[float]:
    text.write_text("".join(f"{untokenised(tree)}\n" for tree in trees), encoding="utf-8")
    lone = [tree.words for tree in trees if 15 <= len(tree.words) <= 25][:LONE_SENTENCES]
    corpus = [theirs.seconds(str(text)) / ours.seconds(str(text)) for _ in range(1 + TURNS)][1:]
    memory = theirs.peak_memory / ours.peak_memory
    alone = [theirs.seconds(words) / ours.seconds(words) for words in lone * 2]
    first = [theirs.first_tree() / ours.first_tree() for _ in range(TURNS)]
    return [*map(statistics.median, (corpus, alone, first)), memory]


def main() -> None:
    options = command_line(__doc__)
    options.add_argument("other", type=Path)
    options.add_argument("work", type=Path)
    options.add_argument("--model", action="append")
    options.add_argument("--threads", type=int, default=thread_count())
    arguments = options.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    print_header("Model", "Raw text to written trees", "One sentence", "The first tree", "Memory")
    for model in arguments.model or ("en", "en-mini", "en-accurate", "es"):
        name, _, folder = model.partition("=")
        trees = plain_trees(arguments.data, TREEBANKS.get(name, "masc"), "test")
        trees = trees if name in ("en", "en-mini") else trees[::SLOW_STRIDE]
        ours = Side(Path(treewright.__file__).parents[1], folder or name, arguments.threads)
        theirs = Side(arguments.other, name, arguments.threads)
        found = gains(ours, theirs, trees, arguments.work / "against.txt")
        print_row(model, *(f"{gain:.2f}" for gain in found))
        ours.close()
        theirs.close()


if __name__ == "__main__":
    main()
