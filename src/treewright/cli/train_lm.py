"""Train a language model: an RNNG on trees, or a URNNG, PCFG or LSTM on text alone.

example: treewright train-lm --train text.txt --model en --out rnng --minutes 10
         treewright train-lm --train text.txt --kind urnng --from rnng --out urnng
         treewright train-lm --train text.txt --kind compound-pcfg --out grammar
"""

from __future__ import annotations

import argparse

from treewright.cli.inputs import add_form
from treewright.cli.training_options import add_run, run_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--train",
        action="append",
        required=True,
        metavar="FILE",
        help="trees or text; may be repeated",
    )
    parser.add_argument("--dev", metavar="FILE", help="text to choose by (default: hold some out)")
    parser.add_argument(
        "--kind",
        choices=("rnng", "urnng", "lstm", "compound-pcfg", "neural-pcfg"),
        default="rnng",
        help="default: rnng",
    )
    parser.add_argument(
        "--model",
        metavar="NAME|DIR",
        help="the parser that teaches an rnng (default: the file's trees)",
    )
    parser.add_argument(
        "--from",
        dest="from_model",
        metavar="DIR",
        help="the model to start from; for a urnng, an rnng",
    )
    add_form(parser, "paragraphs")
    add_run(parser)


def run(arguments: argparse.Namespace) -> None:
    from treewright.downstream.language_models.train_lm import train_lm

    own = {
        name: getattr(arguments, name) for name in ("kind", "dev", "model", "from_model", "input")
    }
    train_lm(arguments.train, **own, **run_options(arguments))
