"""The flags that say how to read text, shared by every command that parses files."""

from __future__ import annotations

import argparse
from typing import Any

from treewright.cli.options import add_encoding
from treewright.formats.documents import FORMS


def add_form(parser: argparse._ActionsContainer, default: str = "text") -> None:
    parser.add_argument(
        "--input",
        choices=FORMS,
        metavar="FORM",
        help=f"{', '.join(FORMS)} (default: by each file's extension, or else {default})",
    )


def add_inputs(parser: argparse.ArgumentParser) -> None:
    add_form(parser)
    parser.add_argument(
        "--text-field",
        default="text",
        metavar="NAME",
        help="the JSONL field or table's column to parse (default: text)",
    )
    parser.add_argument("--id-field", metavar="NAME", help="the field that names each document")
    add_encoding(parser)


def add_on_error(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--on-error",
        choices=("stop", "skip"),
        default="stop",
        help="what to do at a bad file or record (default: stop)",
    )


def input_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """The keyword arguments that `add_inputs` stands for."""
    names = ("input", "text_field", "id_field", "encoding")
    return {name: getattr(arguments, name) for name in names}
