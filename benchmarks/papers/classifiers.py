"""The Tree-LSTM on SST-2, MR, SUBJ and TREC, over right-branching, extracted and supervised trees.

    python -m benchmarks.papers.classifiers DATA --work DIR --extracted MODEL [--supervised en]
    python -m benchmarks.papers.classifiers DATA --work DIR --report

A tenth of MR and of SUBJ is their test set. Where there is no dev set, a tenth of the training rows
is held out as one. Run it again to resume.
"""

from __future__ import annotations

import argparse
import functools

import numpy as np

import treewright
from benchmarks.common import print_table
from benchmarks.papers.comparisons import Job, Result, paired, run_jobs, some, teacher_option_parser
from treewright.downstream.classifier.classify import RIGHT_BRANCHING, analyse
from treewright.downstream.classifier.train_classifier import Row, read_rows
from treewright.runtime.network.features import word_key
from treewright.runtime.store.encoders import MINILM, resolve_encoder
from treewright.runtime.store.manifest import Manifest
from treewright.runtime.store.settings import configure
from treewright.training.older_runs import older_dev_rows
from treewright.training.run_folder import RunFolder
from treewright.training.vocabulary import storable_words
from treewright.trees.conventions import Conventions, find_language, penn

DATASETS = ("sst2", "mr", "subj", "trec")
TREES = (RIGHT_BRANCHING, "extracted", "supervised")

load_once = functools.cache(treewright.load)


def parts_of(options: argparse.Namespace, dataset: str) -> list[list[Row]]:
    """The training, dev and test rows."""

    def read(name: str) -> list[Row]:
        path = options.data / "classification" / f"{name}.tsv.gz"
        return read_rows(path, "text", "label", "utf-8") if path.exists() else []

    def take_tenth() -> list[Row]:
        return older_dev_rows(train, [row.label for row in train], len(train))[::-1]

    train = read(f"{dataset}-train") or read(dataset)
    test = read(f"{dataset}-test") or take_tenth()
    dev = read(f"{dataset}-dev") or take_tenth()
    most = options.sentences
    return [some(train, most), some(dev, most and most // 8), some(test, options.test_sentences)]


def learn(options: argparse.Namespace, dataset: str, trees: str) -> Result:
    """As `train_classifier` does, but each process loads a parser once, and none is copied."""
    from treewright.downstream.classifier.task import ClassifierTask, LabelledText, Recipe
    from treewright.downstream.classifier.tree_network import Vectors
    from treewright.runtime.backends.torch_ops import torch_device
    from treewright.training.loop import fit

    device, teacher = torch_device(options.device, 1), getattr(options, trees, None)
    parser = teacher and load_once(teacher, threads=1, device=options.device)
    training = {key: getattr(options, key) for key in ("passes", "batch_words", "seed")}
    recipe = configure(Recipe, {"training": training, "network.size": options.size})
    source, files = resolve_encoder(options.encoder)
    manifest = Manifest(
        kind="classifier",
        conventions=Conventions(language=find_language("en"), scheme=penn()),
        encoders=[source],
    )

    def examples(rows: list[Row]) -> list[LabelledText]:
        texts = analyse([row.text for row in rows], parser, manifest, recipe.network.longest)
        return [LabelledText(text, row.label) for text, row in zip(texts, rows, strict=True)]

    train, dev, test = map(examples, parts_of(options, dataset))
    words = storable_words(map(word_key, example.words) for example in train)
    manifest.vocabularies["words"] = words[: recipe.text.vocabulary]
    task = ClassifierTask(recipe, train, dev, manifest, Vectors.of_encoder(files), device)
    run = RunFolder(options.work / f"{dataset}-{trees}", resume=True)
    with run.claim(training):
        dev_accuracy = fit(task, run)
        correct = task.correct(test)
        run.finish()
    return {
        "rows": f"{len(train)} / {len(dev)} / {len(test)}",
        "dev_accuracy": round(dev_accuracy or 0, 2),
        "accuracy": round(100 * float(correct.mean()), 2),
        "correct": correct.astype(int).tolist(),
    }


def report(sizes: Result, results: Result) -> None:
    def accuracy(result: Result, rows: np.ndarray) -> float:
        return 100 * float(np.take(result["correct"], rows).mean())

    def figure(dataset: str, trees: str, key: str) -> str:
        return str(results.get(f"{dataset}-{trees}", {}).get(key, ""))

    def gain(dataset: str, trees: str) -> str:
        a, b = (results.get(f"{dataset}-{name}") for name in (trees, RIGHT_BRANCHING))
        return paired(accuracy, a, b, len(a["correct"])) if a and b else ""

    print(sizes, end="\n\n")
    rows = [
        ["train / dev / test", *(figure(d, RIGHT_BRANCHING, "rows") for d in DATASETS)],
        *([trees, *(figure(d, trees, "accuracy") for d in DATASETS)] for trees in TREES),
        *([f"{t} minus {RIGHT_BRANCHING}", *(gain(d, t) for d in DATASETS)] for t in TREES[1:]),
    ]
    print_table(["Test accuracy; differences with their 95% intervals", *DATASETS], rows)


def main() -> None:
    parser = teacher_option_parser(__doc__)
    parser.add_argument("--supervised", default="en", help="a parser trained on a treebank")
    parser.add_argument("--encoder", default=MINILM, help="whose embeddings are the word vectors")
    parser.add_argument("--size", type=int, default=150)
    options = parser.parse_args()
    jobs = [Job(f"{d}-{trees}", learn, (d, trees)) for d in DATASETS for trees in TREES]
    report(*run_jobs(jobs, options))


if __name__ == "__main__":
    main()
