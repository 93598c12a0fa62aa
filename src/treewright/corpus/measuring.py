"""Measuring files: `measure()` and its results."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack, get_args

from treewright.corpus.metadata import join, leave_table_out
from treewright.corpus.runner import Done, Run, is_stream, running
from treewright.corpus.stored import Sources, TreeKeywords, TreesOrText
from treewright.corpus.work import Work
from treewright.errors import InputError, UsageError
from treewright.files import PathLike
from treewright.formats.tables.header import choices
from treewright.formats.tables.spreadsheet import Row, beside, check_table_name
from treewright.formats.treebank import OnError
from treewright.progress import log
from treewright.tools.measure import groups
from treewright.tools.measure.document import Measurer
from treewright.tools.measure.headings import Seen, Shape, are_headings, line_starts, shape_of
from treewright.tools.measure.indices import chosen_sets
from treewright.tools.measure.shape import Frazier
from treewright.tools.search.pattern import Pattern
from treewright.trees import Tree
from treewright.trees.conventions import Scheme
from treewright.trees.dependencies import DEPENDENCIES

if TYPE_CHECKING:
    from treewright.parsers.engine import Engine

LEFT_OUT = "left_out"
_CONTEXT = 200
"""How many later sentences a sentence waits for, at least, before it is judged a heading or not."""


def measure(
    sources: Sources,
    *,
    patterns: Mapping[str, str | Pattern] | None = None,
    indices: str | Sequence[str] = (),
    metadata: PathLike | None = None,
    by: str | Sequence[str] = (),
    per_sentence: bool = False,
    keep_headings: bool = False,
    frazier: Frazier = "standard",
    l2sca: bool = True,
    on_error: OnError = "stop",
    **keywords: Unpack[TreeKeywords],
) -> Measures:
    """Measure the syntactic complexity of each document.

    Each of `patterns` adds two columns: its count, under its name, and `NAME_per_1000_words`.
    `indices` adds the "clausal", "phrasal" or "distance" sets, which need dependencies.
    `metadata` is a table whose columns are joined by file name or id. `by` gives a row for each
    measure in each group of documents that agree in these columns, and `per_sentence` one for each
    sentence. `keep_headings` also counts headings and lines such as "Name: Li Wei".
    `frazier="roark"` picks the other variant of that score, and `l2sca=False` leaves out the
    counts that need the scheme's L2SCA units. The rest is as for `search`.
    """
    if frazier not in get_args(Frazier):
        raise UsageError(f'frazier must be "standard" or "roark", not {frazier!r}')
    if by and per_sentence:
        raise UsageError("--by sums up documents; leave out it or --per-sentence")
    compiled = {n: Pattern(p) if isinstance(p, str) else p for n, p in (patterns or {}).items()}
    work = _Measuring(
        Measurer(patterns=compiled, frazier=frazier, l2sca=l2sca, indices=chosen_sets(indices)),
        [by] if isinstance(by, str) else list(dict.fromkeys(by)),
        per_sentence,
        keep_headings,
        patterns=list(compiled.values()),
    )
    return Measures(TreesOrText(sources, keywords, on_error), work, metadata)


class _Sentence(NamedTuple):
    totals: dict[str, float]
    words: dict[str, str]
    """Those behind each count, for an audit."""
    text: str
    shape: Shape
    number: int = 0
    starts_line: bool | None = None


@dataclass(frozen=True)
class _Measuring(Work):
    measurer: Measurer
    by: Sequence[str]
    per_sentence: bool
    keep_headings: bool

    def prepared(self, engine: Engine | None, scheme: Scheme | None) -> Work:
        work = super().prepared(engine, scheme)
        if not (self.measurer.indices and engine and work.request):
            return work
        if DEPENDENCIES not in engine.abilities:
            raise InputError(
                f"--indices needs dependencies, which the model {engine.folders[0].name} has not "
                "learned; choose another --model, or teach it with `treewright train-annotation`"
            )
        return replace(work, request=replace(work.request, dependencies=True))

    def of_tree(self, tree: Tree) -> _Sentence:
        totals, words = self.measurer.count(tree, audit=self.per_sentence)
        # A treebank's trees are all counted, as L2SCA's patterns would count them.
        if self.keep_headings or tree.annotation is None:
            return _Sentence(totals, words, tree.text if self.per_sentence else "", "unfinished")
        return _Sentence(totals, words, tree.text, shape_of(tree))

    def columns(self) -> list[str]:
        """Those of a document's row, or of a sentence's."""
        measures, left_out = self.measurer.columns(), [] if self.keep_headings else [LEFT_OUT]
        if not self.per_sentence:
            return [*measures, *left_out]
        audited = ["W", *(c for name in self.measurer.audited() for c in (name, f"{name}_words"))]
        for name in ["W", *self.measurer.audited()]:
            measures.remove(name)
        return ["sentence", "text", *left_out, *audited, *measures]

    def kinds(self) -> dict[str, type]:
        """The type of each of `columns`. Of no words, a count is 0 and a ratio is None."""
        blank = self.measurer.measures(Counter()) | {"sentence": 0, LEFT_OUT: 0}
        numbers = {name: float if value is None else int for name, value in blank.items()}
        return {name: numbers.get(name, str) for name in self.columns()}


class Measures:
    """Made by `measure()`. Iterating gives a dict for each row; each use measures afresh."""

    def __init__(self, corpus: TreesOrText, work: _Measuring, metadata: PathLike | None) -> None:
        self._corpus, self._work, self._metadata = corpus, work, metadata
        self._columns = work.columns()
        for column, count in Counter(["doc", *self._columns]).items():
            if count > 1:
                raise UsageError(
                    f"there is a column {column} already; give the pattern another name"
                )
        if metadata is not None:
            leave_table_out(corpus, metadata)

    def __iter__(self) -> Iterator[Row]:
        yield from self._rows(Run(self._corpus, self._work))

    def write(self, output: PathLike | None = None, *, resume: bool = False) -> None:
        """Write a table to a .csv, .tsv, .xlsx or .parquet file, or to standard output.

        `resume` continues an unfinished file.
        """
        check_table_name(output)
        work = self._work
        columns = groups.COLUMNS if work.by else work.kinds()
        with running(self._corpus, work, output, resume=resume, columns=columns) as run:
            for row in self._rows(run):
                run.write_row(row)
        if not is_stream(output):
            rows = "rows" if work.by else "sentences" if work.per_sentence else "documents"
            log.info("%s written to %s: %d", rows, output, run.tally.written)

    def _rows(self, run: Run) -> Iterator[Row]:
        table = {} if self._metadata is None else join(self._corpus, self._metadata, self._work.by)
        results = self._sentences(run) if self._work.per_sentence else self._documents(run)
        if self._work.by:
            yield from self._groups(run, table, results)
        else:
            blank = dict.fromkeys(next(iter(table.values()), {}))
            for done, own, reasons in results:
                cells = table.get(str(done.document.name), blank)
                yield run.row(done, beside(cells, own), reasons)
        run.advise(matched=run.tally.matched > 0)

    def _judged(self, run: Run, done: Done) -> Iterator[tuple[_Sentence, bool]]:
        """The sentences whose turn has come, and whether each is left out."""
        held, texts = run.tally.held, [sentence.text for sentence in done.found]
        starts = [None] * len(texts) if done.text is None else line_starts(texts, done.text)
        for place, (sentence, starts_line) in enumerate(zip(done.found, starts, strict=True)):
            own = (count for name, count in sentence.totals.items() if name.startswith("="))
            run.tally.matched += sum(own)
            held.append(sentence._replace(number=done.number + place, starts_line=starts_line))
            if len(held) == 2 * _CONTEXT:
                yield from _with_verdicts(held)[:_CONTEXT]
                del held[:_CONTEXT]
        if done.last:
            yield from _with_verdicts(held)
            held.clear()

    def _documents(self, run: Run) -> Iterator[tuple[Done, Row, str]]:
        warned = False
        for done in run:
            for sentence, is_left_out in self._judged(run, done):
                run.add_up({LEFT_OUT: 1} if is_left_out else sentence.totals)
            if not done.last:
                continue
            totals = run.take_totals()
            results = self._work.measurer.measures(totals)
            if not self._work.keep_headings:
                results[LEFT_OUT] = totals[LEFT_OUT]
            if results.get("T") == 0 and results["S"] >= 10 and not warned:
                warned = True
                log.warning(
                    "%s has no T-units; if its labels are not the Penn Treebank's, give --scheme",
                    done.document.name,
                )
            if done.reasons and not results["W"]:
                results = dict.fromkeys(results)  # Zeros would lower an average.
            yield done, results, done.reasons

    def _sentences(self, run: Run) -> Iterator[tuple[Done, Row, str]]:
        for done in run:
            for sentence, is_left_out in self._judged(run, done):
                cells = {"sentence": sentence.number, "text": " ".join(sentence.text.split())}
                cells[LEFT_OUT] = int(is_left_out)
                if not is_left_out:
                    cells |= self._work.measurer.measures(Counter(sentence.totals))
                    cells |= {f"{name}_words": words for name, words in sentence.words.items()}
                yield done, {column: cells.get(column) for column in self._columns}, ""
            if done.reasons:
                yield done, dict.fromkeys(self._columns), done.reasons

    def _groups(
        self, run: Run, table: Mapping[str, Row], results: Iterable[tuple[Done, Row, str]]
    ) -> Iterator[Row]:
        by, moments = self._work.by, run.tally.groups
        for done, measures, _ in results:
            name, fields = str(done.document.name), done.document.fields or {}
            if measures["W"] is None or (table and name not in table):
                continue  # It was skipped, with a warning.
            if not measures["W"]:
                log.warning("%s has no words, so it is in no group", name)
                continue
            folder = Path(done.document.source if fields else name).absolute().parent.name
            cells = {"folder": folder} | fields | table.get(name, {})
            key = json.dumps([_cell(cells, column, name) for column in by])
            groups.add_document(moments.setdefault(key, {}), measures)
        keys = sorted(moments, key=lambda key: list(map(_in_order, json.loads(key))))
        for column in self._columns:
            for key in keys:
                group = dict(zip(by, json.loads(key), strict=True))
                yield beside(group, groups.summary(moments[key], column))


def _with_verdicts(held: Sequence[Sequence[Any]]) -> list[tuple[_Sentence, bool]]:
    sentences = list(map(_Sentence._make, held))  # A resumed run reads them back as lists.
    seen = [Seen(each.text, each.shape, each.starts_line) for each in sentences]
    verdicts = are_headings(seen, from_start=not sentences or sentences[0].number == 0)
    return list(zip(sentences, verdicts, strict=True))


def _cell(cells: Row, column: str, document: str) -> str:
    """Whatever the case of the column's name."""
    spellings = {name.strip().casefold(): name for name in cells}
    name = column if column in cells else spellings.get(column.strip().casefold())
    if name is None:
        remedy = f"give a table that has it with --metadata, or {choices('columns', cells)}"
        raise UsageError(f"--by: {document} has no column {column!r}; {remedy}")
    return "" if cells[name] is None else str(cells[name]).strip()


def _in_order(cell: str) -> str:
    """So that "Year 9" comes before "Year 10"."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), cell.casefold())
