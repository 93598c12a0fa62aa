"""Searching files: `search()` and its results."""

from __future__ import annotations

import difflib
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Literal

from treewright.corpus.analysed import Analysed, Corpus, Sources
from treewright.errors import UsageError
from treewright.files import PathLike, open_output
from treewright.formats import spreadsheet
from treewright.formats.documents import Reading
from treewright.formats.names import WORKBOOKS, check_name, output_extension
from treewright.formats.spreadsheet import Row
from treewright.progress import log
from treewright.query.named import NAMED_PATTERNS
from treewright.query.search import Match, Pattern
from treewright.trees import Tree

if TYPE_CHECKING:
    from treewright.api import Parser

FORMATS = ("penn", "text", "csv")
_COLUMNS = ("sentence", "label", "match", "context", "start", "end", "start_char", "end_char")


def search(
    pattern: str | Pattern,
    sources: Sources,
    *,
    all_matches: bool = False,
    parser: Parser | Callable[[], Parser] | None = None,
    input: str | None = None,
    text_field: str = "text",
    id_field: str | None = None,
    encoding: str = "utf-8",
) -> Matches:
    """Search treebanks, our JSONL, raw text, or documents that are lists of trees.

    Text is parsed by `parser`, or by what it returns if it is a function; by default, by "en".
    Nothing is read until the result is used.
    """
    compiled = Pattern(pattern) if isinstance(pattern, str) else pattern
    reading = Reading(input=input, text_field=text_field, id_field=id_field, encoding=encoding)
    return Matches(compiled, Corpus(sources, reading, parser), all_matches)


class Matches:
    """Made by `search()`. Iterating gives a dict for each match; each use searches afresh."""

    def __init__(self, pattern: Pattern, corpus: Corpus, all_matches: bool) -> None:
        self._pattern, self._corpus, self._all_matches = pattern, corpus, all_matches
        self._named_columns = {name: f"node_{name}" for name in pattern.names}
        self._columns = (*_COLUMNS, *self._named_columns.values(), "tree")

    def __iter__(self) -> Iterator[Row]:
        for document, number, (node, names) in self._found():
            values = (number, node.label, _one_line(node), _one_line(node.root))
            named = (_one_line(names[n]) if n in names else None for n in self._named_columns)
            cells = (*values, *node.span, *node.char_span, *named, str(node))
            results = dict(zip(self._columns, cells, strict=True))
            yield spreadsheet.document_row(document.name, document.fields, results)

    def count(self) -> int:
        return sum(1 for _ in self._found())

    def write(
        self,
        output: PathLike | None = None,
        *,
        format: Literal["penn", "text", "csv"] | None = None,
    ) -> None:
        """Write to a file or standard output: a table for .csv and .tsv, or else subtrees."""
        if format is None:
            is_table = output_extension(output) in (*spreadsheet.EXTENSIONS, *WORKBOOKS)
            format = "csv" if is_table else "penn"
        if format not in FORMATS:
            raise UsageError(f"unknown format {format!r}; choose from {', '.join(FORMATS)}")
        if format == "csv":
            count = spreadsheet.write_table(self, self._columns, output, self._corpus.paths)
        else:
            check_name(output, "brackets" if format == "penn" else "plain text")
            count, shown = 0, str if format == "penn" else _one_line
            with open_output(output, self._corpus.paths) as stream:
                for _, _, match in self._found():
                    stream.write(f"{shown(match.node)}\n")
                    count += 1
        if output not in (None, "-"):
            log.info("matches written to %s: %d", output, count)

    def _found(self) -> Iterator[tuple[Analysed, int, Match]]:
        match = None
        for document in self._corpus:
            for number, tree in document.trees:
                for match in self._pattern.matches(tree, all_matches=self._all_matches):
                    yield document, number, match
        if match is None:
            _suggest_name(self._pattern.text)


def _suggest_name(text: str) -> None:
    """A misspelt name is a valid pattern, for a word that never occurs."""
    nearest = difflib.get_close_matches(text.lower(), NAMED_PATTERNS, n=1)
    if nearest and text not in NAMED_PATTERNS:
        log.warning("nothing matches %r; did you mean the named pattern %s?", text, nearest[0])


def _one_line(node: Tree) -> str:
    return " ".join(node.text.split())
