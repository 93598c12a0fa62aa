"""Print a label, a tab and its probability for each line of text. A blank line stays blank.

example: echo "A quiet, lovely film." | treewright classify --model sentiment
"""

from __future__ import annotations

import argparse

from treewright.cli.options import add_encoding, add_hardware


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", help="default: standard input")
    parser.add_argument("--model", required=True, metavar="DIR", help="made by train-classifier")
    add_encoding(parser)
    add_hardware(parser)


def run(arguments: argparse.Namespace) -> None:
    from treewright.downstream.classifier.classify import load_classifier
    from treewright.formats.sources import expand, read_lines

    sources = expand(arguments.files or "-")
    classifier = load_classifier(
        arguments.model, threads=arguments.threads, device=arguments.device
    )
    lines = (line for source in sources for line in read_lines(source, arguments.encoding))
    for found in classifier.classify_many(lines):
        print(f"{found.label}\t{found.probability:.4f}" if found else "")
