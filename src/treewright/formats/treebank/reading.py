"""Reading the trees of files, whatever their format."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import Literal, NamedTuple

from treewright.errors import InputError, UsageError
from treewright.formats.sources import (
    Paths,
    display_name,
    expand,
    extension,
    read_blocks,
    read_lines,
)
from treewright.formats.treebank import detection, typed, verbatim
from treewright.formats.treebank.detection import FORMATS, reader_of
from treewright.formats.treebank.nesting import Entry
from treewright.progress import log
from treewright.trees import ROOT, Tree
from treewright.trees.cleaning import under_root

OnError = Literal["stop", "skip"]


class LocatedTree(NamedTuple):
    tree: Tree
    source: str
    line: int
    """Where the tree starts, counted from 1."""


def file_entries(
    source: str,
    encoding: str,
    format: str | None,
    keep_crossings: bool = False,
    *,
    as_written: bool = False,
) -> Iterator[Entry]:
    """One file's trees, blank lines and errors, for a caller that reports errors itself.

    With `as_written`, round brackets of any dialect give `Verbatim` trees.
    """
    name = display_name(source)
    if format in (None, "tiger") and extension(source) == ".xml" and encoding == "utf-8":
        # XML may declare another encoding.
        return _some_tree(reader_of("tiger", keep_crossings)(read_blocks(source), name), name)
    rest = read_lines(source, encoding)
    head = detection.take_head(rest)
    if not format and (foreign := detection.foreign_format(head)):
        remedy = "rewrite it as Penn brackets, or name its format with `treewright convert --from`"
        raise InputError.at(name, None, f"holds no tree that can be read, but {foreign}; {remedy}")
    chosen = format or detection.detect(head, extension(source))
    lines = chain(head, rest)
    notation = detection.brackets_of(head) if chosen == "typed" else FORMATS[chosen].notation
    if as_written and notation and notation.opening == "(" and any(map(str.strip, head)):
        return _some_tree(verbatim.read(lines, name, notation), name)
    if chosen in ("icepahc", "lemmas") and not format:
        log.info("%s: reading each word-lemma pair as its word", name)
    if chosen == "jsonl" or not any(map(str.strip, head)):
        return reader_of(chosen)(lines, name)  # A record of an empty document has no tree.
    if chosen != "typed" or notation is None:
        return _some_tree(reader_of(chosen, keep_crossings)(lines, name), name)
    if notation.opening == "(" and not format:
        log.warning(
            "%s: its brackets open with words, not labels; reading them as hand-typed", name
        )
    return _some_tree(typed.read(lines, name, notation), name)


def _some_tree(entries: Iterator[Entry], name: str) -> Iterator[Entry]:
    """The entries of a file that is not empty, which must not be all comments."""
    found = False
    for entry in entries:
        found = found or entry[0] is not None
        yield entry
    if not found:
        cause = "is not empty but holds no tree, only what look like comments or notes"
        raise InputError.at(name, None, f"{cause}; give a treebank, or leave this file out")


def read_with_blanks(
    paths: Paths,
    *,
    encoding: str = "utf-8",
    format: str | None = None,
    on_error: OnError = "stop",
    keep_crossings: bool = False,
) -> Iterator[tuple[Tree | None, str, int]]:
    """As `read_located`, with None for each blank line between trees, to keep files aligned."""
    if format is not None and format not in FORMATS:
        raise UsageError(f"unknown treebank format {format!r}; choose from {', '.join(FORMATS)}")
    if on_error not in ("stop", "skip"):
        raise UsageError(f'on_error must be "stop" or "skip", not {on_error!r}')
    for source in expand(paths):
        for found, line in file_entries(source, encoding, format, keep_crossings):
            if isinstance(found, InputError):
                if on_error == "stop":
                    raise found
                log.warning("left an empty tree for %s", found)
                found = Tree(ROOT)
            yield None if found is None else under_root(found), source, line


def read_located(
    paths: Paths,
    *,
    encoding: str = "utf-8",
    format: str | None = None,
    on_error: OnError = "stop",
    keep_crossings: bool = False,
) -> Iterator[LocatedTree]:
    """As `read_trees`, with each tree's file and line."""
    count = empty = 0
    first_empty = ""
    found = read_with_blanks(
        paths, encoding=encoding, format=format, on_error=on_error, keep_crossings=keep_crossings
    )
    for tree, source, line in found:
        if tree is None:
            continue
        count += 1
        if not tree.children:
            empty += 1
            first_empty = first_empty or f"tree {count} ({display_name(source)}, line {line})"
        yield LocatedTree(tree, source, line)
    if empty:
        log.warning("%d of %d trees are empty; the first is %s", empty, count, first_empty)


def read_trees(
    paths: Paths,
    *,
    encoding: str = "utf-8",
    format: str | None = None,
    on_error: OnError = "stop",
    keep_crossings: bool = False,
) -> Iterator[Tree]:
    """Stream the trees of files, folders or globs, each under ROOT and otherwise as written.

    Each file's format is recognised unless `format` names it. A failed parse, `(())`, is an
    empty tree, which is false. With `on_error="skip"` so is a broken tree, after a warning.
    Crossing branches are re-attached; with `keep_crossings`, a trace marks where each belongs.
    """
    located = read_located(
        paths, encoding=encoding, format=format, on_error=on_error, keep_crossings=keep_crossings
    )
    return (tree for tree, _, _ in located)
