"""What `treewright self-train` gains on 5,000 MASC trees, and whether unanimous trees help.

    python benchmarks/self_training.py DATA --work DIR

The command runs once and keeps every agreed tree. Two more parsers then learn from equally many of
those trees: one from all that are not unanimous, and one from a random sample. Every parser has the
same steps, and its last checkpoint is the one scored. Run it again to resume.
"""

from __future__ import annotations

import argparse
import gzip
import json
import subprocess
import sys
from itertools import accumulate
from pathlib import Path

from comparisons import print_table, some, write_once

import treewright
from treewright import Tree
from treewright.trees.cleaning import preprocess
from treewright.workflows.silver import silver_settings

GOLD_ALONE = "Gold alone"
WITHOUT = "Silver, without the unanimous trees"


def raw_lines(data: Path, words: int) -> list[str]:
    """Random paragraphs. MASC was drawn from the OANC, so that corpus is left out."""
    files = [path for path in sorted(data.glob("text/en-*.gz")) if "oanc" not in path.name]
    lines = [line for path in files for line in gzip.decompress(path.read_bytes()).split(b"\n")]
    shuffled = some(lines, None)
    totals = accumulate(len(line.split()) for line in shuffled)
    return [line.decode() for line, total in zip(shuffled, totals, strict=True) if total <= words]


def train_all(options: argparse.Namespace) -> dict[str, Path]:
    work, masc = options.work, options.data / "masc"
    trees = some(list(treewright.read_trees(masc / "train.mrg.gz")), options.trees + 50)
    gold = write_once(work / "gold.mrg", trees[: options.trees])
    # No checkpoint is chosen, so a few trees are enough for the runs' own dev score.
    dev = write_once(work / "few.mrg", trees[options.trees :])
    text = write_once(work / "text.txt", raw_lines(options.data, options.words))
    settings = {
        "encoder.name": options.encoder,
        "encoder.tuning": "frozen",
        "training.steps": options.steps,
        "training.evaluations": 1,
        "annotation.enabled": False,
    }
    out, jurors = work / "all-agreed", 2 * options.members
    command = [sys.executable, "-m", "treewright", "self-train", text, "--input", "paragraphs"]
    command += ["--train", gold, "--dev", dev, "--out", out, "--threads", "1", "--resume"]
    command += ["--members", str(options.members), "--agreement", f"0-{jurors}"]
    command += [f"--set={key}={json.dumps(value)}" for key, value in settings.items()]
    subprocess.run(command, check=True)

    agreed = list(treewright.read_trees(out / "silver.mrg"))
    counts = map(int, (out / "silver-counts.txt").read_text().split())
    divided = [tree for tree, count in zip(agreed, counts, strict=True) if count < jurors]

    def student(name: str, silver: list[Tree]) -> Path:
        print(f"{name}: {len(silver):,} trees, {sum(len(t.words) for t in silver):,} words")
        treewright.train(
            gold,
            dev=dev,
            silver=write_once(work / f"{name}.mrg", silver),
            out=work / name,
            settings=silver_settings(settings, options.trees, len(silver)),
            resume=True,
            threads=1,
        )
        return work / name

    print((out / "agreement.json").read_text())
    ensemble = out / "stages" / "in-order"
    return {
        GOLD_ALONE: ensemble / "member-1",
        **{f"… seed {n}": ensemble / f"member-{n}" for n in range(2, options.members + 1)},
        "… their ensemble": ensemble,
        WITHOUT: student("without-unanimous", divided),
        "Silver, with them, as many trees": student("with-unanimous", some(agreed, len(divided))),
        "Silver, every agreed tree": out,
    }


def report(path: Path, models: dict[str, Path]) -> None:
    gold = list(map(preprocess, treewright.read_trees(path)))
    parses = {
        title: list(treewright.load(model, threads=1).parse_tokens(tree.words for tree in gold))
        for title, model in models.items()
    }

    def against(baseline: str, title: str) -> str:
        if title == baseline:
            return ""
        result = treewright.compare(gold, parses[baseline], parses[title])
        return f"{result.difference:+.2f} (p = {result.p_value:.4f})"

    rows = [
        [
            title,
            f"{treewright.evaluate(gold, trees).f1:.2f}",
            against(GOLD_ALONE, title),
            against(WITHOUT, title) if title.startswith("Silver") else "",
        ]
        for title, trees in parses.items()
    ]
    print_table([path.name, "F1", "Against gold alone", "Against no unanimous trees"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="the folder with masc/ and text/")
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--encoder", default="none")
    parser.add_argument("--trees", type=int, default=5_000)
    parser.add_argument("--words", type=int, default=1_200_000, help="of raw text")
    parser.add_argument("--members", type=int, default=3)
    parser.add_argument("--steps", type=int, default=2_000)
    options = parser.parse_args()
    models = train_all(options)
    for part in ("dev", "test"):
        report(options.data / "masc" / f"{part}.mrg.gz", models)


if __name__ == "__main__":
    main()
