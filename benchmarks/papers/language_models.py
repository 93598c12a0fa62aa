"""RNNGs and URNNGs taught by extracted trees and by a compound PCFG's, beside an LSTM.

    python -m benchmarks.papers.language_models DATA --work DIR --extracted MODEL --pcfg PCFG
    python -m benchmarks.papers.language_models DATA --work DIR --report

All learn from the words of MASC's short training sentences, and none sees their trees. Checkpoints
are chosen by dev perplexity; perplexity and unlabelled sentence F1 are of the short test sentences.
Run it again to resume.
"""

from __future__ import annotations

import argparse
from typing import Any

import numpy as np

import treewright
from benchmarks.common import plain_trees, print_table
from benchmarks.papers.comparisons import (
    Job,
    Result,
    paired,
    run_jobs,
    some,
    teacher_option_parser,
    write_once,
)
from treewright import Tree
from treewright.downstream.forest import binary_tree
from treewright.downstream.language_models.lexicon import read_passages

DEV_SENTENCES = 400
DIFFERENCES = [
    ("rnng-extracted", "rnng-pcfg"),
    ("urnng-extracted", "urnng-pcfg"),
    ("urnng-extracted", "rnng-extracted"),
    ("urnng-pcfg", "rnng-pcfg"),
    ("longer", "rnng-extracted"),
    ("urnng-extracted", "longer"),
    ("rnng-extracted", "lstm"),
    ("urnng-extracted", "lstm"),
    ("urnng-pcfg", "lstm"),
]


def prepare(options: argparse.Namespace) -> Result:
    def length(tree: Tree) -> int:
        return sum(len(passage.kept) for passage in read_passages(tree.words, False))

    counts = {"train": options.sentences, "dev": DEV_SENTENCES, "test": options.test_sentences}
    result = {}
    for part, count in counts.items():
        trees = plain_trees(options.data, "masc", part)
        short = {
            " ".join(t.words): (str(t), n)
            for t in trees
            if 3 <= (n := length(t)) <= options.longest
        }
        chosen, lengths = zip(*some(list(short.values()), count), strict=True)
        write_once(options.work / f"{part}.mrg", chosen)
        result[part] = f"{len(chosen):,} sentences, {sum(lengths):,} words"
    test = options.work / "test.mrg"
    right = treewright.evaluate_unlabelled(test, test).right_branching
    return result | {"right-branching F1": round(right.sentence_f1, 1)}


def binary_parses(options: argparse.Namespace, model: Any, *parts: str) -> list[list[Tree]]:
    """The model's trees as an RNNG learns them: binary, whatever the model leaves flat."""

    def binary(tree: Tree) -> Tree:
        brackets = [
            ("X", *passage.in_sentence(span))
            for passage in read_passages(tree.words, False)
            for span in binary_tree(passage.chains(tree.brackets()), len(passage.kept))
        ]
        return Tree.from_brackets(tree.sentence, tree.tags, brackets)

    parser = treewright.load(model, threads=1, device=options.device)
    files = (treewright.read_trees(options.work / f"{part}.mrg") for part in parts)
    return [list(map(binary, parser.parse_tokens([t.words for t in gold]))) for gold in files]


def f1_of(options: argparse.Namespace, predicted: list[Tree]) -> Result:
    pairs = zip(treewright.read_trees(options.work / "test.mrg"), predicted, strict=True)
    scores = (treewright.evaluate_unlabelled([gold], [tree]) for gold, tree in pairs)
    each = [round(score.sentence_f1, 2) for score in scores if not score.too_short]
    return {"f1": round(float(np.mean(each)), 2), "each_f1": each}


def teach(options: argparse.Namespace, name: str, model: Any) -> Result:
    train, test = binary_parses(options, model, "train", "test")
    write_once(options.work / f"{name}.mrg", train)
    return f1_of(options, test)


def learn(
    options: argparse.Namespace, name: str, kind: str, teacher: str = "train", goes_on: bool = False
) -> Result:
    """Only the kind "rnng" reads the trees of its file, which are then a teacher's.

    One that `goes_on` starts from the teacher's RNNG, on the URNNG's schedule.
    """
    settings = {
        "text.vocabulary": options.vocabulary,
        "training.evaluations": 3,
        "training.batch_words": options.batch_words,
        "network.size": options.size,
        "network.dropout": options.dropout,
    }
    settings |= {} if goes_on else {"training.passes": options.passes}
    work, hardware = options.work, {"threads": 1, "device": options.device}
    dev = treewright.train_lm(
        work / f"{teacher}.mrg",
        dev=work / "dev.mrg",
        out=work / name,
        kind=kind,
        from_model=work / f"rnng-{teacher}" if goes_on else None,
        config="urnng-small" if goes_on else None,
        settings=settings,
        seed=options.seed,
        resume=True,
        **hardware,
    )
    test = treewright.perplexity(
        work / "test.mrg", model=work / name, samples=options.samples, **hardware
    )
    result = {
        "dev_perplexity": dev,
        "perplexity": round(test.perplexity, 2),
        "unknown_words": test.unknown_words,
        "log_probabilities": [round(s.log_probability, 3) for s in test.sentences],
        "tokens": [s.tokens for s in test.sentences],
        "curve": (work / name / "metrics.jsonl").read_text().splitlines(),
    }
    if kind == "lstm":
        return result
    return result | f1_of(options, *binary_parses(options, work / name, "test"))


def jobs(options: argparse.Namespace) -> list[Job]:
    teachers = ("extracted", "pcfg")
    return [
        Job("data", prepare),
        Job("extracted", teach, ("extracted", options.extracted), ["data"]),
        Job("pcfg", teach, ("pcfg", options.pcfg), ["data"]),
        *(Job(f"rnng-{t}", learn, (f"rnng-{t}", "rnng", t), [t]) for t in teachers),
        Job("lstm", learn, ("lstm", "lstm"), ["data"]),
        *(
            Job(f"urnng-{t}", learn, (f"urnng-{t}", "urnng", t, True), [f"rnng-{t}"])
            for t in teachers
        ),
        Job("longer", learn, ("longer", "rnng", "extracted", True), ["rnng-extracted"]),
    ]


def report(sizes: Result, results: Result) -> None:
    def perplexity(result: Result, rows: np.ndarray) -> float:
        log_probability, tokens = (
            np.take(result[k], rows).sum() for k in ("log_probabilities", "tokens")
        )
        return float(np.exp(-log_probability / tokens))

    def f1(result: Result, rows: np.ndarray) -> float:
        return float(np.take(result["each_f1"], rows).mean())

    def difference(a: Result, b: Result, statistic: Any, key: str) -> str:
        return paired(statistic, a, b, len(a[key])) if key in a and key in b else ""

    print(sizes, results.get("data"), "", sep="\n")
    rows = [
        [name, *(f"{result[key]:.1f}" if key in result else "" for key in ("perplexity", "f1"))]
        for name, result in sorted(results.items())
        if name != "data"
    ]
    print_table(["Model", "Perplexity", "F1"], rows)
    measures = [(perplexity, "tokens"), (f1, "each_f1")]
    rows = [
        [f"{a} minus {b}", *(difference(results[a], results[b], *m) for m in measures)]
        for a, b in DIFFERENCES
        if a in results and b in results
    ]
    print_table(["Difference, with its 95% interval", "Perplexity", "F1"], rows)


def main() -> None:
    parser = teacher_option_parser(__doc__)
    parser.add_argument("--longest", type=int, default=20, help="words, without punctuation")
    parser.add_argument("--vocabulary", type=int, default=3_000)
    parser.add_argument("--size", type=int, default=128)
    parser.add_argument("--dropout", type=float, default=0.3)
    parser.add_argument("--pcfg", help="a PCFG's folder, such as pcfg.py makes")
    parser.add_argument("--samples", type=int, default=100)
    parser.set_defaults(sentences=8_000, passes=8)
    options = parser.parse_args()
    if not (options.pcfg or options.report):
        parser.error("name the other teacher with --pcfg")
    report(*run_jobs(jobs(options), options))


if __name__ == "__main__":
    main()
