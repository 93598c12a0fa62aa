"""Trees for LaTeX's forest package."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from treewright.drawing.layout import Box, Figure, Style, boxes_of

_DEEPEST_INDENT = 30
# `fit=band` keeps the words in order, and is far quicker on deep trees than tight packing.
_STYLE = (
    "for tree={align=center, base=top, parent anchor=south, child anchor=north,\n"
    "  inner ysep=0pt, l sep=1.5em, l=0pt, fit=band}"
)
# Spelled out, since forest's own `roof` needs a library that the document may not load.
_TRIANGLE = (
    "triangle/.style={edge path={\\noexpand\\path[\\forestoption{edge}]\n"
    "  (!u.parent anchor)--(.north west)--(.north east)--cycle;}},"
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


def to_forest(row: Sequence[Figure], style: Style) -> str:
    """A `forest` environment, to go in a document that loads the package."""
    trees = [boxes_of(figure.tree, style) for figure in row]
    has_triangle = any(box.triangle for boxes in trees for box in boxes)
    lines = [r"\begin{forest}", *[_TRIANGLE] * has_triangle, _STYLE]
    if row[0].caption:
        lines.append("[, phantom, s sep=3em")
        for number, (figure, boxes) in enumerate(zip(row, trees, strict=True)):
            caption = f"[{{{_escape(figure.caption)}}}, l sep=0.5em, for children={{no edge}}"
            lines += [caption, *_nodes(boxes, style, f"words{number}"), "]"]
        lines.append("]")
    else:
        lines += _nodes(trees[0], style, "words")
    return "\n".join([*lines, "\\end{forest}\n"])


def latex_document(environments: Iterable[str]) -> str:
    """A whole document, with each environment on a page of its own size."""
    return "".join([_PREAMBLE, *environments, "\\end{document}\n"])


def _nodes(boxes: list[Box], style: Style, tier: str) -> Iterator[str]:
    next_depths = [box.depth for box in boxes[1:]] + [0]
    for box, next_depth in zip(boxes, next_depths, strict=True):
        content = _content(box.label, box.word)
        if box.triangle or (box.word and style.align_words):
            options = ", triangle" * box.triangle + f", tier={tier}" * style.align_words
            content = f"{_content(box.label, '')} [{_content('', box.word)}{options}]"
        indent = "  " * min(box.depth, _DEEPEST_INDENT)
        yield f"{indent}[{content}{']' * (box.depth - next_depth + 1)}"


def _content(label: str, word: str) -> str:
    if not label and not word:
        return ", coordinate"  # A point, so that the branches meet.
    lines = [_escape(label)] if label else []
    if word:
        lines.append(rf"\textit{{{_escape(word)}}}")
    content = r"\\".join(lines)
    # Braces hide brackets, commas and equals signs from forest's own reader.
    return content if content.isalnum() else f"{{{content}}}"


def _escape(text: str) -> str:
    return _LIGATURE.sub("{}", text.translate(_SPELLINGS))
