"""Markdown, through pulldown-cmark (pyromark), which says where each piece of text stands."""

from __future__ import annotations

import itertools
from array import array
from collections.abc import Iterator
from typing import Any

import pyromark
from pyromark import Options

from treewright.formats.documents.forms import InputOptions
from treewright.formats.documents.html import HtmlReader
from treewright.formats.documents.lines import Lines
from treewright.formats.documents.pieces import Document, Piece
from treewright.formats.documents.prose import Prose, Role

_EXTENSIONS = (
    Options.ENABLE_TABLES
    | Options.ENABLE_OLD_FOOTNOTES
    | Options.ENABLE_STRIKETHROUGH
    | Options.ENABLE_TASKLISTS
    | Options.ENABLE_MATH
    | Options.ENABLE_GFM
)
_FRONT_MATTER = {
    "---": Options.ENABLE_YAML_STYLE_METADATA_BLOCKS,
    "+++": Options.ENABLE_PLUSES_DELIMITED_METADATA_BLOCKS,
}


def read(whole: Document, lines: Lines, options: InputOptions) -> Iterator[Piece]:
    source, prose = lines.joined(), Prose()
    html = HtmlReader(prose)
    block, block_start, reached = list[str](), 0, 0
    for kind, value, start, end in _events(source):
        if kind == "Start" and value == "HtmlBlock":
            prose.end_paragraph()
            block, block_start, reached = [], start, start
        elif kind == "Html":  # A line of the block. Spaces stand for a quotation's ">".
            block.append(source[start:end].rjust(end - reached))
            reached = end
        elif kind == "End" and value == "HtmlBlock":
            html.read("".join(block), block_start)
            prose.end_paragraph()
        elif kind == "InlineHtml":
            html.read(source[start:end], start)
        elif kind == "Start":
            if value == "CodeBlock":
                prose.end_paragraph()
            prose.open(value, _role(value, source, start))
        elif kind == "End":
            prose.close(value)
        elif kind == "Code" and (inner := source.find(value, start, end)) >= 0:
            prose.add(value, (inner, inner + len(value)))
        elif kind in ("Text", "Code"):
            prose.add(value, (start, end))
        elif kind == "InlineMath":  # Or two prices, as in "$5-$10".
            prose.add(source[start:end], (start, end))
        elif kind in ("SoftBreak", "DisplayMath", "HardBreak"):
            prose.open(kind, "line break" if kind == "HardBreak" else "space", (start, end))
            prose.close(kind)
    return prose.pieces(whole)


def _events(source: str) -> Iterator[tuple[str, Any, int, int]]:
    """Each event's kind and value, and its span in characters rather than bytes."""
    encoded = source.encode(errors="replace")
    first_bytes = (byte & 0xC0 != 0x80 for byte in encoded)
    place = array("q", itertools.accumulate(first_bytes, initial=0))
    options = _EXTENSIONS | _FRONT_MATTER.get(source[:3], _EXTENSIONS)
    for event, span in pyromark.events_with_range(encoded.decode(), options=options):
        kind = _name(event)
        value: Any = None if isinstance(event, str) else dict(event)[kind]
        value = _name(value) if kind in ("Start", "End") else value
        yield kind, value, place[span["start"]], place[span["end"]]


def _name(variant: Any) -> str:
    """pyromark gives a bare name, or a dict from the name to the details."""
    return variant if isinstance(variant, str) else next(iter(variant))


def _role(tag: str, source: str, start: int) -> Role:
    if tag == "Strikethrough":  # Between single tildes stands a subscript.
        return "hidden" if source.startswith("~~", start) else "inline"
    if tag in ("CodeBlock", "Image") or (tag == "MetadataBlock" and start == 0):
        return "hidden"
    return "inline" if tag in ("Emphasis", "Strong", "Link") else "block"
