"""Train a Tree-LSTM text classifier on a CSV or TSV file with the columns text and label.

example: treewright train-classifier --train reviews.csv --out sentiment --minutes 3
"""

from __future__ import annotations

import argparse

from treewright.cli.training_options import add_run, run_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--train", action="append", required=True, metavar="FILE", help="a table; may be repeated"
    )
    parser.add_argument("--dev", metavar="FILE", help="rows to choose by (default: hold some out)")
    parser.add_argument("--text-field", default="text", metavar="NAME", help="default: text")
    parser.add_argument("--label-field", default="label", metavar="NAME", help="default: label")
    parser.add_argument(
        "--model",
        default="en",
        metavar="NAME|DIR|right-branching",
        help="the parser that gives the trees (default: en)",
    )
    vectors = parser.add_mutually_exclusive_group()
    vectors.add_argument(
        "--encoder",
        metavar="NAME[@REVISION]|DIR|none",
        help="whose embeddings are the word vectors (default: all-MiniLM-L6-v2, English)",
    )
    vectors.add_argument("--vectors", metavar="FILE", help="word2vec, GloVe or fastText, as text")
    add_run(parser)


def run(arguments: argparse.Namespace) -> None:
    from treewright.downstream.classifier.train_classifier import train_classifier

    names = ("dev", "model", "encoder", "vectors", "text_field", "label_field")
    own = {name: getattr(arguments, name) for name in names}
    train_classifier(arguments.train, **own, **run_options(arguments))
