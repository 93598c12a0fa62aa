"""Show the prose that is read from a Word file, PDF, web page or other formatted document.

  treewright extract essay.docx
  treewright extract paper.pdf -o paper.txt

Offsets from `parse` and `search` point into this text; for HTML and Markdown, into the source.
"""

from __future__ import annotations

import argparse

from treewright.cli.options import add_encoding
from treewright.files import open_output
from treewright.formats.documents.extraction import PROSE_FORMS, extract
from treewright.formats.names import check_name


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a file or URL; - is standard input")
    parser.add_argument("-o", "--output", metavar="OUT", help="a .txt file")
    parser.add_argument(
        "--input",
        choices=PROSE_FORMS,
        metavar="FORM",
        help=f"{', '.join(PROSE_FORMS)} (default: by the file's extension)",
    )
    add_encoding(parser)


def run(arguments: argparse.Namespace) -> None:
    text = extract(arguments.file, input=arguments.input, encoding=arguments.encoding)
    check_name(arguments.output, "plain text")
    with open_output(arguments.output, [arguments.file]) as stream:
        stream.write(text)
