"""Train a parser on a treebank.

example: treewright train --train train.mrg --dev dev.mrg --out my-model --minutes 10
"""

from __future__ import annotations

import argparse

from treewright.cli.options import add_keep_crossings
from treewright.cli.training_options import (
    add_network,
    add_run,
    add_silver,
    add_treebank,
    run_options,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_treebank(parser)
    add_silver(parser)
    add_keep_crossings(parser)
    parser.add_argument(
        "--from", dest="from_model", metavar="MODEL", help="adapt this model to the trees"
    )
    add_network(parser)
    add_run(parser)


def run(arguments: argparse.Namespace) -> None:
    from treewright.parsers.train import train

    train(
        arguments.train,
        dev=arguments.dev,
        silver=arguments.silver,
        encoder=arguments.encoder,
        system=arguments.system,
        from_model=arguments.from_model,
        language=arguments.language,
        scheme=arguments.scheme,
        keep_crossings=arguments.keep_crossings,
        **run_options(arguments),
    )
