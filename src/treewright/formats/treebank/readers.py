"""The table of treebank formats. A format's module is imported when a file needs it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pkgutil import resolve_name
from typing import Any, NamedTuple

from treewright.formats.treebank.nesting import Entry

Reader = Callable[[Iterable[Any], str], Iterator[Entry]]
"""Takes a file's lines, and its name for messages."""


class TreebankFormat(NamedTuple):
    reader: str
    """As "module:function", in this package."""
    signature: str | None = None
    """A pattern that only this format's first lines hold. The dialects of brackets have none:
    `detection` weighs them against each other."""
    may_cross: bool = False
    """Whether branches may cross. If so, the reader takes `keep_crossings`."""


FORMATS = {
    "penn": TreebankFormat("brackets:read"),
    "escaped": TreebankFormat("brackets:read_escaped"),
    "typed": TreebankFormat("typed:read"),
    "corpussearch": TreebankFormat("dialects:read_corpussearch"),
    "icepahc": TreebankFormat("dialects:read_icepahc"),
    "greynir": TreebankFormat("dialects:read_greynir"),
    "bracketed-words": TreebankFormat("dialects:read_bracketed_words"),
    "lemmas": TreebankFormat("dialects:read_lemmas"),
    "discbracket": TreebankFormat("discbracket:read", may_cross=True),
    "negra": TreebankFormat("negra:read", r"(?m)^#(?:BOS|BOT|FORMAT)\b", may_cross=True),
    "tiger": TreebankFormat(
        "tiger:read", r"\A\s*<(?:\?xml|!DOCTYPE|corpus|subcorpus)", may_cross=True
    ),
    "jsonl": TreebankFormat("records:read", r"\A\s*\{"),
}


def reader_of(format: str, keep_crossings: bool = False) -> Reader:
    reader = resolve_name(f"{__package__}.{FORMATS[format].reader}")
    return partial(reader, keep_crossings=keep_crossings) if FORMATS[format].may_cross else reader
