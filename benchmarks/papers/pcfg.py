"""A compound PCFG, induced from raw English, against right-branching trees on the WSJ sample.

    python -m benchmarks.papers.pcfg DATA --work DIR [--set KEY=JSON]

It trains `--config pcfg-english` with several seeds, on news and reports, and chooses the seed by
perplexity on the words of the sample's dev part. No tree is read until the scoring. Run it again
to resume.
"""

from __future__ import annotations

import json
import logging
from pathlib import Path

import treewright
from benchmarks.common import command_line, plain_trees, print_table, treebank_file

TEXTS = (
    "factbook", "news-business", "oanc-911report", "oanc-government", "oanc-news", "onestop",
    "state_union", "wikinews", "wikipedia",
)  # fmt: skip


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=JSON")
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    settings = {key: json.loads(value) for key, value in (s.split("=", 1) for s in options.set)}
    dev = treebank_file(options.data, "wsj-sample", "dev")
    hardware = {"threads": 1, "device": options.device}

    perplexities = {
        seed: treewright.train_lm(
            [options.data / "text" / f"en-{name}.txt.gz" for name in TEXTS],
            dev=dev,
            out=options.work / f"seed-{seed}",
            kind="compound-pcfg",
            config="pcfg-english",
            settings=settings,
            seed=seed,
            resume=True,
            **hardware,
        )
        for seed in range(1, options.seeds + 1)
    }
    gold, rows = plain_trees(options.data, "wsj-sample", "test"), []
    for seed, perplexity in perplexities.items():
        grammar = treewright.load(options.work / f"seed-{seed}", **hardware)
        parsed = list(grammar.parse_tokens([tree.words for tree in gold]))
        scores = treewright.evaluate_unlabelled(gold, parsed)
        chosen = ", chosen" if perplexity == min(perplexities.values()) else ""
        rows.append([f"Seed {seed}{chosen}", f"{perplexity:.2f}", f"{scores.sentence_f1:.1f}"])
    rows.append(["Right-branching", "", f"{scores.right_branching.sentence_f1:.1f}"])
    print_table(["", "Dev perplexity", "Test sentence F1"], rows)


if __name__ == "__main__":
    main()
