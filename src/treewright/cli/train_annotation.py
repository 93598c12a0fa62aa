"""Teach a finished parser a treebank's function tags and traces. `train` does this by itself.

One file is added to the model's folder, and its phrases stay as they are.

example: treewright train-annotation --model my-model --train train.mrg --dev dev.mrg
"""

from __future__ import annotations

import argparse

from treewright.cli.options import add_keep_crossings
from treewright.cli.training_options import add_run_settings, add_trees, run_settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", required=True, metavar="DIR", help="the parser to teach")
    add_trees(parser)
    add_keep_crossings(parser)
    parser.add_argument(
        "--from", dest="from_model", metavar="MODEL", help="start from this model's annotation"
    )
    add_run_settings(parser)


def run(arguments: argparse.Namespace) -> None:
    from treewright.parsers.annotation.training.train_annotation import train_annotation

    train_annotation(
        arguments.train,
        model=arguments.model,
        dev=arguments.dev,
        from_model=arguments.from_model,
        keep_crossings=arguments.keep_crossings,
        **run_settings(arguments),
    )
