"""Trees for LaTeX's forest package."""

from __future__ import annotations

import re
from collections.abc import Iterable

from treewright.drawing.layout import Box, boxes_of
from treewright.trees import Tree

_DEEPEST_INDENT = 30
# `fit=band` keeps the words in order, and is far quicker on deep trees than tight packing.
_STYLE = (
    "for tree={align=center, base=top, parent anchor=south, child anchor=north,\n"
    "  inner ysep=0pt, l sep=1.5em, l=0pt, fit=band}"
)
_PREAMBLE = r"""\documentclass[border=4pt, multi=forest]{standalone}
\usepackage{iftex}
\ifPDFTeX
  \usepackage[T1]{fontenc}
  \usepackage{lmodern}
\fi
\usepackage{forest}
\begin{document}
"""
_SPELLINGS = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_{}"}
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",  # \textquotedbl is an error in LaTeX's default font encoding.
    }
)
_LIGATURE = re.compile(r"(?<=-)(?=-)|(?<=,)(?=,)|(?<=[!?])(?=`)")

BEYOND_PDFLATEX = re.compile("[^\\x00-\u017f–—‘’‚“”„…€•™]")
"""Characters for which pdfLaTeX's own fonts are unlikely to have a shape."""


def to_forest(tree: Tree) -> str:
    """A `forest` environment, to go in a document that loads the package."""
    boxes = boxes_of(tree)
    lines = [r"\begin{forest}", _STYLE]
    next_depths = [box.depth for box in boxes[1:]] + [0]
    for box, next_depth in zip(boxes, next_depths, strict=True):
        indent = "  " * min(box.depth, _DEEPEST_INDENT)
        lines.append(f"{indent}[{_content(box)}{']' * (box.depth - next_depth + 1)}")
    return "\n".join([*lines, "\\end{forest}\n"])


def latex_document(trees: Iterable[Tree]) -> str:
    """A whole document, with each tree on a page of its own size."""
    return "".join([_PREAMBLE, *map(to_forest, trees), "\\end{document}\n"])


def _content(box: Box) -> str:
    if not box.label and not box.word:
        return ", coordinate"  # A point, so that the branches meet.
    lines = [_escape(box.label)] if box.label else []
    if box.word:
        lines.append(rf"\textit{{{_escape(box.word)}}}")
    content = r"\\".join(lines)
    # Braces hide brackets, commas and equals signs from forest's own reader.
    return content if content.isalnum() else f"{{{content}}}"


def _escape(text: str) -> str:
    return _LIGATURE.sub("{}", text.translate(_SPELLINGS))
