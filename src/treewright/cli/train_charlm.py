"""Train forward and backward character language models on text with a paragraph a line.

example: treewright train-charlm --train text.txt --out characters --minutes 30
         treewright train --train train.mrg --out my-model --set inputs.charlm=characters
"""

from __future__ import annotations

import argparse

from treewright.cli.training_options import add_run, run_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--train", action="append", required=True, metavar="FILE", help="raw text; may be repeated"
    )
    add_run(parser)


def run(arguments: argparse.Namespace) -> None:
    from treewright.training.train_charlm import train_charlm

    train_charlm(arguments.train, **run_options(arguments))
