"""Flags that several commands share, so that they mean the same everywhere."""

from __future__ import annotations

import argparse
import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from treewright.parsers.parser import Parser


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number of at least 1, not {text!r}")
    return int(text)


def add_encoding(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--encoding", default="utf-8", help="of the input (default: utf-8)")


def add_keep_crossings(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--keep-crossings",
        action="store_true",
        help="read the crossing branches of discbracket, NEGRA and TIGER as traces",
    )


def add_scheme(
    parser: argparse.ArgumentParser,
    default: str = "the model's, or for a treebank a guess",
) -> None:
    parser.add_argument(
        "--scheme",
        metavar="NAME|FILE",
        help=f"what the labels mean, such as penn, icon or ftb (default: {default})",
    )


def allow_dashed_labels(parser: argparse.ArgumentParser) -> None:
    """Let a pattern start with -NONE- or -LRB-, which argparse would take for a flag."""
    parser._negative_number_matcher = re.compile(r"-[0-9]|-[A-Z]+-")


def add_head_rules(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--head-rules",
        metavar="NAME|FILE",
        help="for <# and its kin: collins (default), content or a file",
    )


def add_out(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--out", required=True, metavar="DIR", help="the folder to write")


def add_hardware(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--threads",
        type=positive,
        metavar="N",
        help="default: OMP_NUM_THREADS, or else every processor",
    )
    parser.add_argument("--device", default="cpu", metavar="D", help="cpu (default) or cuda")


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        action="append",
        metavar="NAME|DIR",
        help="a shipped model (default: en), folder or hub repository; several are an ensemble",
    )
    parser.add_argument(
        "--precision",
        choices=("int8", "float"),
        default="int8",
        help="float is slower (default: int8)",
    )
    add_hardware(parser)


def load_parser(arguments: argparse.Namespace) -> Parser:
    from treewright.parsers.parser import load

    return load(
        arguments.model,
        threads=arguments.threads,
        device=arguments.device,
        precision=arguments.precision,
    )
