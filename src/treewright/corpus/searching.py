"""Searching files: `search()` and its results."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Literal

from treewright.corpus.analysed import REASON, Analysed, Corpus, Sources
from treewright.errors import UsageError
from treewright.files import PathLike, open_output
from treewright.formats.documents import InputOptions
from treewright.formats.names import check_name, output_extension
from treewright.formats.tables import spreadsheet
from treewright.formats.tables.spreadsheet import Row
from treewright.formats.treebank import OnError
from treewright.progress import log
from treewright.tools.measure.document import count_words, per_1000_words
from treewright.tools.search.pattern import Match, Pattern
from treewright.tools.search.suggestions import Suggestions
from treewright.trees.conventions import Scheme
from treewright.trees.empties import spoken, spoken_span

if TYPE_CHECKING:
    from treewright.parsers.parser import Parser

FORMATS = ("penn", "text", "csv")
_PLACE_COLUMNS = ("context", "start", "end", "start_char", "end_char")
_DOCUMENT_COLUMNS = ("words", "count", "per_1000_words")


def search(
    pattern: str | Pattern,
    sources: Sources,
    *,
    all_matches: bool = False,
    per_document: bool = False,
    concordance: bool = False,
    scheme: PathLike | Scheme | None = None,
    parser: Parser | Callable[[], Parser] | None = None,
    input: str | None = None,
    text_field: str = "text",
    id_field: str | None = None,
    encoding: str = "utf-8",
    on_error: OnError = "stop",
    keep_crossings: bool = False,
) -> Matches:
    """Search treebanks, our JSONL, raw text, or documents that are lists of trees.

    Text is parsed by `parser`, or by what it returns if it is a function; by default, by "en". It
    adds function tags and traces if the pattern speaks of them.
    `per_document` gives a row of counts for each document, in place of a row for each match, and
    `concordance` adds the text `left` and `right` of a match. `scheme`, a name or a TOML file,
    replaces the trees' own: their parser's, or Penn's for files. With `on_error="skip"`, what
    cannot be read gets a row with the reason in `skipped_or_cut`. `keep_crossings` is as for
    `read_trees`. Nothing is read until the result is used.
    """
    if per_document and concordance:
        raise UsageError("a concordance has a row for each match; leave out it or --per-document")
    compiled = Pattern(pattern) if isinstance(pattern, str) else pattern
    input_options = InputOptions(
        input=input, text_field=text_field, id_field=id_field, encoding=encoding
    )
    return Matches(
        compiled,
        Corpus(
            sources,
            input_options,
            parser,
            scheme,
            on_error,
            keep_crossings=keep_crossings,
            patterns=[compiled],
        ),
        all_matches,
        per_document,
        concordance,
    )


class Matches:
    """Made by `search()`. Iterating gives a dict for each row; each use searches afresh."""

    def __init__(
        self,
        pattern: Pattern,
        corpus: Corpus,
        all_matches: bool,
        per_document: bool,
        concordance: bool,
    ) -> None:
        self._pattern, self._corpus, self._all_matches = pattern, corpus, all_matches
        self._per_document, self._concordance = per_document, concordance
        text = ("left", "match", "right") if concordance else ("match",)
        named = (f"node_{name}" for name in pattern.names)
        of_match = ("sentence", "label", *text, *_PLACE_COLUMNS, *named, "tree")
        self._columns = _DOCUMENT_COLUMNS if per_document else of_match

    def __iter__(self) -> Iterator[Row]:
        for document, cells in self._counts() if self._per_document else self._descriptions():
            results = dict(zip(self._columns, cells or [None] * len(self._columns), strict=True))
            if self._per_document or not cells:
                results |= self._corpus.reason_cell(document)
            elif self._corpus.skipping:
                results[REASON] = None  # The reason has a row of its own, after the matches.
            yield spreadsheet.document_row(document.name, document.fields, results)

    def _descriptions(self) -> Iterator[tuple[Analysed, tuple[object, ...]]]:
        for document, number, match in self._found():
            if match is None:
                yield document, ()
                continue
            node, names = match
            sentence, (start, end) = spoken(node.sentence), spoken_span(node.sentence, *node.span)
            last = len(sentence.words)
            parts = [(0, start), (start, end), (end, last)] if self._concordance else [(start, end)]
            texts = (_one_line(sentence.text_of(*part)) for part in parts)
            place = (_one_line(node.root.text), start, end, *node.char_span)
            named = (_one_line(names[n].text) if n in names else None for n in self._pattern.names)
            yield document, (number, node.label, *texts, *place, *named, str(node))

    def _counts(self) -> Iterator[tuple[Analysed, tuple[object, ...]]]:
        suggestions, total = Suggestions(self._pattern._literals, [self._pattern.text]), 0
        for document in self._corpus:
            words = count = 0
            for _, tree in suggestions.watch(document.trees):
                words += count_words(tree)
                count += sum(1 for _ in self._pattern.matches(tree, all_matches=self._all_matches))
            total += count
            is_unread = document.reasons and not words
            yield document, () if is_unread else (words, count, per_1000_words(count, words))
        suggestions.warn(matched=total > 0)

    def count(self) -> int:
        return sum(1 for _ in self._matches())

    def write(
        self,
        output: PathLike | None = None,
        *,
        format: Literal["penn", "text", "csv"] | None = None,
    ) -> None:
        """Write to a file or standard output.

        Counts, a concordance, and a .csv, .tsv or .xlsx file are tables; the rest are subtrees.
        """
        if self._per_document or self._concordance:
            if format not in (None, "csv"):
                raise UsageError("counts and concordances are tables; leave out --format")
            format = "csv"
        if format is None:
            is_table = output_extension(output) in spreadsheet.EXTENSIONS
            format = "csv" if is_table else "penn"
        if format not in FORMATS:
            raise UsageError(f"unknown format {format!r}; choose from {', '.join(FORMATS)}")
        if format == "csv":
            count = spreadsheet.write_table(self, self._columns, output, self._corpus.paths)
        else:
            check_name(output, "brackets" if format == "penn" else "plain text")
            count = 0
            with open_output(output, self._corpus.paths) as stream:
                for node, _ in self._matches():
                    stream.write(f"{node if format == 'penn' else _one_line(node.text)}\n")
                    count += 1
        if output not in (None, "-"):
            rows = "documents" if self._per_document else "matches"
            log.info(
                "%s written to %s: %d", "rows" if self._corpus.skipping else rows, output, count
            )

    def _matches(self) -> Iterator[Match]:
        return (match for _, _, match in self._found() if match is not None)

    def _found(self) -> Iterator[tuple[Analysed, int, Match | None]]:
        """None follows the matches of a document that was skipped, in whole or in part."""
        suggestions, match = Suggestions(self._pattern._literals, [self._pattern.text]), None
        for document in self._corpus:
            for number, tree in suggestions.watch(document.trees):
                for match in self._pattern.matches(tree, all_matches=self._all_matches):
                    yield document, number, match
            if document.reasons and self._corpus.skipping:
                yield document, 0, None
        suggestions.warn(matched=match is not None)


def _one_line(text: str) -> str:
    return " ".join(text.split())
