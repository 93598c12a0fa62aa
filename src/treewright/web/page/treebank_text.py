"""A treebank's text as entries, which together spell it exactly."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import accumulate

from treewright.errors import InputError
from treewright.formats.treebank import nesting
from treewright.text.passages import lines_of
from treewright.trees import Tree
from treewright.trees.cleaning import under_root
from treewright.web.page.dialects import NAME, NOTATIONS, read_source
from treewright.web.page.entries import Analysis, Entry, excess
from treewright.web.page.parts import Leaf

_REST_OF_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)?")


def entry_of(source: str, found: Tree | InputError) -> Entry:
    cause = str(found) if isinstance(found, InputError) else excess(found)
    if isinstance(found, InputError) or cause:
        return Entry(words=[], gaps=[], source=source, problem=cause)
    leaves = (Leaf(leaf.label, leaf.word or "") for leaf in found.leaves())
    words = [leaf.word for leaf in leaves if not leaf.is_empty]
    analysis = Analysis(tree=str(under_root(found)))
    return Entry(words=words, gaps=[" "] * (len(words) - 1), source=source, analysis=analysis)


def read_treebank(text: str, dialect: str) -> Iterator[Entry | str]:
    """Each entry, and lastly the text that follows them."""
    last, end = None, 0
    for start, entry in _located(text, dialect):
        if last is not None:
            last.trail = _rest_of_line(text, end, start)
            end += len(last.trail)
            yield last
        entry.lead = text[end:start]
        last, end = entry, start + len(entry.source or "")
    if last is not None:
        last.trail = _rest_of_line(text, end, len(text))
        end += len(last.trail)
        yield last
    yield text[end:]


def _rest_of_line(text: str, start: int, end: int) -> str:
    found = _REST_OF_LINE.match(text, start, end)
    return found[0] if found else ""


def _located(text: str, dialect: str) -> Iterator[tuple[int, Entry]]:
    notation, lines = NOTATIONS[dialect], list(lines_of(text))
    starts = [0, *accumulate(map(len, lines))]
    for run, line in nesting.tree_texts(lines, notation, NAME):
        source = run.strip()
        if not source:
            continue
        start = text.find(source, starts[line - 1], starts[line] + len(run))
        if start < 0:
            raise InputError.at(NAME, line, "markup runs into this tree; give it a line of its own")
        found = read_source(source, dialect, line)
        if len(found) < 2:
            yield from ((start, entry_of(source, each)) for each in found)
            continue
        depth = opened = 0
        for token in notation.token.finditer(source):  # Several trees share a line.
            opened = opened if depth else token.start()
            depth += (token[0] == notation.opening) - (token[0] == notation.closing)
            if not depth:
                one = source[opened : token.end()]
                for each in read_source(one, dialect, line):
                    yield start + opened, entry_of(one, each)
