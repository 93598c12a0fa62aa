"""Flags that every training command shares."""

from __future__ import annotations

import argparse
import tomllib
from typing import Any

from treewright.cli.options import add_encoding, add_hardware, add_out, add_scheme, positive

TRANSITION_SYSTEMS = ("in-order", "top-down")


def setting(text: str) -> tuple[str, Any]:
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"write KEY=VALUE, not {text!r}")
    try:
        return key.strip(), tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return key.strip(), value  # A string needs no quotes.


def add_run(parser: argparse.ArgumentParser) -> None:
    add_out(parser)
    add_run_settings(parser)


def add_run_settings(parser: argparse.ArgumentParser) -> None:
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument("--steps", type=positive, metavar="N", help="train for N batches")
    budget.add_argument("--minutes", type=float, metavar="N", help="train for N minutes")
    parser.add_argument("--seed", type=int, metavar="N", help="default: 1")
    parser.add_argument("--config", metavar="NAME|FILE.toml", help="a set of settings")
    parser.add_argument(
        "--set", action="append", type=setting, default=[], metavar="KEY=VALUE", help="one setting"
    )
    parser.add_argument("--resume", action="store_true", help="continue a run that was stopped")
    add_encoding(parser)
    add_hardware(parser)


def run_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """The flags of `add_run`, as the keyword arguments that every training function takes."""
    return {"out": arguments.out} | run_settings(arguments)


def run_settings(arguments: argparse.Namespace) -> dict[str, Any]:
    names = ("steps", "minutes", "seed", "config", "resume", "encoding", "threads", "device")
    return {name: getattr(arguments, name) for name in names} | {"settings": dict(arguments.set)}


def add_treebank(parser: argparse.ArgumentParser) -> None:
    add_trees(parser)
    add_conventions(parser)


def add_trees(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--train", action="append", required=True, metavar="FILE", help="trees; may be repeated"
    )
    parser.add_argument("--dev", metavar="FILE", help="trees to choose by (default: hold some out)")


def add_conventions(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--language",
        metavar="CODE|FILE",
        help="such as en, fr or id: how raw text is split (default: a guess)",
    )
    add_scheme(parser, "a guess")


def add_silver(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--silver",
        action="append",
        default=[],
        metavar="FILE",
        help="model-labelled trees, of which each pass takes as many as it has gold ones",
    )


def add_network(
    parser: argparse.ArgumentParser,
    systems: tuple[str, ...] = (*TRANSITION_SYSTEMS, "chart", "distance"),
    default_system: str = "in-order",
) -> None:
    parser.add_argument(
        "--encoder", metavar="NAME[@REVISION]|DIR|none", help="default: all-MiniLM-L6-v2 (English)"
    )
    parser.add_argument("--system", choices=systems, help=f"default: {default_system}")
