"""Measuring files: `measure()` and its results."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, get_args

from treewright.corpus.analysed import Corpus, Sources
from treewright.errors import UsageError
from treewright.files import PathLike
from treewright.formats.documents import InputOptions
from treewright.formats.tables import spreadsheet
from treewright.formats.tables.spreadsheet import Row
from treewright.formats.treebank import OnError
from treewright.progress import log
from treewright.tools.measure.document import (
    COLUMNS,
    COLUMNS_WITHOUT_L2SCA,
    measure_document,
    pattern_columns,
)
from treewright.tools.measure.shape import Frazier
from treewright.tools.search.pattern import Pattern
from treewright.tools.search.suggestions import Suggestions
from treewright.trees.conventions import Scheme

if TYPE_CHECKING:
    from treewright.parsers.parser import Parser


def measure(
    sources: Sources,
    *,
    patterns: Mapping[str, str | Pattern] | None = None,
    frazier: Frazier = "standard",
    l2sca: bool = True,
    scheme: PathLike | Scheme | None = None,
    parser: Parser | Callable[[], Parser] | None = None,
    input: str | None = None,
    text_field: str = "text",
    id_field: str | None = None,
    encoding: str = "utf-8",
    on_error: OnError = "stop",
    keep_crossings: bool = False,
) -> Measures:
    """Measure the syntactic complexity of each document.

    Each of `patterns` adds two columns: its count, under its name, and `NAME_per_1000_words`.
    `frazier="roark"` picks the other variant of that score, and `l2sca=False` leaves out the
    counts that need the scheme's L2SCA units. The rest is as for `search`.
    """
    if frazier not in get_args(Frazier):
        raise UsageError(f'frazier must be "standard" or "roark", not {frazier!r}')
    compiled = {n: Pattern(p) if isinstance(p, str) else p for n, p in (patterns or {}).items()}
    input_options = InputOptions(
        input=input, text_field=text_field, id_field=id_field, encoding=encoding
    )
    return Measures(
        Corpus(
            sources,
            input_options,
            parser,
            scheme,
            on_error,
            keep_crossings=keep_crossings,
            patterns=compiled.values(),
        ),
        compiled,
        frazier,
        l2sca,
    )


class Measures:
    """Made by `measure()`. Iterating gives a dict for each document; each use measures afresh."""

    def __init__(
        self, corpus: Corpus, patterns: dict[str, Pattern], frazier: Frazier, l2sca: bool
    ) -> None:
        self._corpus, self._patterns, self._frazier = corpus, patterns, frazier
        self._l2sca = l2sca
        self._columns = list(COLUMNS if l2sca else COLUMNS_WITHOUT_L2SCA)
        for column in (column for name in patterns for column in pattern_columns(name)):
            if column in ("doc", *self._columns):
                raise UsageError(
                    f"there is a column {column} already; give the pattern another name"
                )
            self._columns.append(column)

    def __iter__(self) -> Iterator[Row]:
        warned = matched = False
        patterns = self._patterns.values()
        suggestions = Suggestions(
            [each for p in patterns for each in p._literals], [p.text for p in patterns]
        )
        for document in self._corpus:
            trees = (tree for _, tree in suggestions.watch(document.trees))
            results = measure_document(
                trees,
                self._patterns,
                self._frazier,
                with_l2sca=self._l2sca,
                asked_for=document.asked_for,
            )
            matched |= any(results[name] for name in self._patterns)
            if results.get("T") == 0 and results["S"] >= 10 and not warned:
                warned = True
                log.warning(
                    "%s has no T-units; if its labels are not the Penn Treebank's, give --scheme",
                    document.name,
                )
            if document.reasons and not results["W"]:
                results = dict.fromkeys(results)  # Zeros would lower an average.
            cells = results | self._corpus.reason_cell(document)
            yield spreadsheet.document_row(document.name, document.fields, cells)
        suggestions.warn(matched=matched)

    def write(self, output: PathLike | None = None) -> None:
        """Write a table to a .csv, .tsv or .xlsx file, or to standard output."""
        count = spreadsheet.write_table(self, self._columns, output, self._corpus.paths)
        if output not in (None, "-"):
            log.info("documents written to %s: %d", output, count)
