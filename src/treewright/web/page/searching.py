"""Searching the page's document, with the function that `treewright search` calls."""

from __future__ import annotations

import itertools
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from anyio import from_thread
from pydantic import Field

from treewright import limits
from treewright.corpus.searching import search
from treewright.errors import InputError
from treewright.formats.tables.spreadsheet import document_row, write_table
from treewright.tools.search.needs import FUNCTION_TAGS, TRACES, without_annotation
from treewright.trees import ROOT, Tree
from treewright.trees.conventions import Scheme
from treewright.trees.empties import spoken
from treewright.trees.tree import set_text
from treewright.web.page.entries import Spelling, Strict
from treewright.web.page.notices import collected_warnings
from treewright.web.page.parts import Place, places
from treewright.web.service import LISTED_MATCHES, TimedPattern

_CSV_MATCHES = 100_000
_CSV_COLUMNS = ("sentence", "label", "start", "end", "text", "tree")


class Search(Strict):
    trees: list[tuple[str | None, Spelling | None]]
    """Each sentence's tree, with all its annotation; and its text, unless that is its words."""
    pattern: str = Field(max_length=limits.PATTERN_CHARACTERS)
    is_parsed: bool = False
    """Whether the trees were made from a text, rather than read from a treebank."""


class Found(NamedTuple):
    matches: list[tuple[int, Tree]]
    """Each with the number of its sentence."""
    warnings: list[str]


def read(asked: Search, scheme: Scheme) -> list[Tree]:
    unspelt = Spelling(words=[], gaps=[])
    trees = []
    for brackets, spelling in asked.trees:
        from_thread.check_cancelled()
        trees.append((spelling or unspelt).tree_of(brackets, scheme) if brackets else Tree(ROOT))
        trees[-1].scheme = scheme
    return trees


def find(asked: Search, trees: list[Tree], scheme: Scheme, seconds: float) -> Found:
    pattern = TimedPattern(asked.pattern, seconds)
    if asked.is_parsed:
        unwanted = frozenset({FUNCTION_TAGS, TRACES}) - pattern._needs(scheme)
        trees = [set_text(without_annotation(t, unwanted), spoken(t.sentence)) if unwanted and t else t for t in trees]
    with collected_warnings() as warnings:
        found = search(pattern, [trees])._found()
        return Found([(number, match.node) for _, number, match in found if match], warnings)


def _placed(found: Found) -> Iterator[tuple[int, Tree, Place]]:
    for number, group in itertools.groupby(found.matches, lambda match: match[0]):
        nodes = [node for _, node in group]
        root = nodes[0].root
        place_of = dict(zip(map(id, root.nodes()), places(root), strict=True))
        yield from ((number, node, place_of[id(node)]) for node in nodes)


def summary(found: Found) -> dict[str, Any]:
    """`places` has every match, by sentence, and `listed` the first of them with their text."""
    by_sentence: dict[int, list[Place]] = {}
    listed: list[dict[str, Any]] = []
    for number, node, place in _placed(found):
        by_sentence.setdefault(number, []).append(place)
        if len(listed) < LISTED_MATCHES:
            text = " ".join(node.text.split())
            listed.append({"sentence": number, "place": place, "label": node.label, "text": text})
    count = len(found.matches)
    return {"count": count, "listed": listed, "places": by_sentence, "warnings": found.warnings}


def table(found: Found) -> bytes:
    if len(found.matches) > _CSV_MATCHES:
        raise InputError(f"there are over {_CSV_MATCHES:,} matches; use `treewright search`")
    cells = (
        (number + 1, node.label, place.start, place.end, " ".join(node.text.split()), str(node))
        for number, node, place in _placed(found)
    )
    rows = (document_row("page", {}, dict(zip(_CSV_COLUMNS, each, strict=True))) for each in cells)
    with tempfile.TemporaryDirectory() as folder:
        write_table(rows, _CSV_COLUMNS, path := Path(folder, "matches.csv"))
        return path.read_bytes()
