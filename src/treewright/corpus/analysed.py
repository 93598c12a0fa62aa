"""Documents with their trees, whether a file holds trees already or text to parse first."""

from __future__ import annotations

import copy
import itertools
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, ValuesView
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple

from treewright.errors import InputError, UsageError, require_several
from treewright.files import PathLike, is_device
from treewright.formats.documents import InputOptions
from treewright.formats.documents.detection import content_of
from treewright.formats.sources import Paths, display_name, expand, read_lines
from treewright.formats.treebank import OnError, file_entries, read_trees
from treewright.formats.treebank.records import read_record
from treewright.progress import log, progress_bar
from treewright.tools.search.needs import FUNCTION_TAGS, TRACES, annotation_of
from treewright.tools.search.pattern import Pattern, check_patterns
from treewright.trees import Tree
from treewright.trees.cleaning import under_root
from treewright.trees.conventions import Scheme, find_scheme

if TYPE_CHECKING:
    from treewright.parsers.parser import Parser

Sources = Paths | Iterable[Iterable[Tree]]
"""Files, folders and globs; or documents, each a list of trees."""

REASON = "skipped_or_cut"
"""The column that says why a document is not all there."""
_MOST_REASONS = 3
_FOR_TEXTS = "In Python, strings name files; for texts, give parser.parse_many(texts)"


class Analysed(NamedTuple):
    name: Any
    fields: Mapping[str, Any]
    """The other columns or fields of its CSV or JSONL record."""
    trees: Iterable[tuple[int, Tree]]
    """Each with its sentence's number. Use them before taking the next document."""
    reasons: Sequence[str] = ()
    """Why any of it was skipped or cut. They are known once the trees have been used."""
    asked_for: frozenset[str] = frozenset()
    """The annotation that the parser added for the patterns' sake."""


class Corpus:
    """The inputs of a search or a measurement. The parser is loaded only if some are text."""

    def __init__(
        self,
        sources: Sources,
        input_options: InputOptions,
        parser: Parser | Callable[[], Parser] | None,
        scheme: PathLike | Scheme | None = None,
        on_error: OnError = "stop",
        *,
        keep_crossings: bool = False,
        patterns: Iterable[Pattern] = (),
    ) -> None:
        if on_error not in ("stop", "skip"):
            raise UsageError(f'on_error must be "stop" or "skip", not {on_error!r}')
        self.skipping = on_error == "skip"
        self._keep_crossings, self._patterns = keep_crossings, list(patterns)
        self._scheme = None if scheme is None else find_scheme(scheme)
        if self._scheme:
            check_patterns(self._scheme)
        several: Iterable[Any] = [sources] if isinstance(sources, str | os.PathLike) else sources
        require_several(several, "files or documents are needed", "for one tree, give [[tree]]")
        items = iter(several)
        first = list(itertools.islice(items, 1))
        are_paths = all(isinstance(item, str | os.PathLike) for item in first)
        self.paths = [*first, *items] if are_paths else []
        whole = several if _can_be_reread(several) else itertools.chain(first, items)
        self._given = () if are_paths else whole
        self._used_up = False
        try:
            self._files = expand(self.paths)
        except InputError as error:
            if isinstance(several, list) and all(len(str(p).split()) == 1 for p in self.paths):
                raise
            raise InputError(f"{error}. {_FOR_TEXTS}") from None
        if self.paths and not self._files:
            raise InputError.at(self.paths[0], None, "holds no files; check the name")
        self.paths += self._files  # No output may replace what a glob or a link leads to.
        self._input_options = input_options
        self._parser = cache(partial(_loaded, parser))

    def __iter__(self) -> Iterator[Analysed]:
        needed: set[str] = set()
        seen: set[str] = set()

        def watched(trees: Iterable[tuple[int, Tree]]) -> Iterator[tuple[int, Tree]]:
            for number, tree in trees:
                needed.update(self._needs(tree.scheme))
                if not needed <= seen:
                    seen.update(annotation_of(tree))
                yield number, tree

        with progress_bar(self._documents(), unit=" documents", delay=1) as documents:
            for document, is_parsed in documents:
                trees = document.trees
                if self._scheme is not None:
                    trees = self._in_scheme(trees, self._scheme)
                yield document._replace(trees=trees if is_parsed else watched(trees))
        for need in sorted(needed - seen):
            log.warning(
                "the pattern needs %s, but these trees have none; give their text, or parse it "
                "with --%s",
                *(need.replace("_", " "), need.replace("_", "-")),
            )

    def _needs(self, scheme: Scheme) -> set[str]:
        return {need for pattern in self._patterns for need in pattern._needs(scheme)}

    def reason_cell(self, document: Analysed) -> dict[str, str | None]:
        """A run that skips always has this column, and another only if a document was cut."""
        text = " | ".join(document.reasons[:_MOST_REASONS])
        if len(document.reasons) > _MOST_REASONS:
            text += f" | and {len(document.reasons) - _MOST_REASONS} more"
        return {REASON: text or None} if text or self.skipping else {}

    def _in_scheme(
        self, trees: Iterable[tuple[int, Tree]], scheme: Scheme
    ) -> Iterator[tuple[int, Tree]]:
        for number, tree in trees:
            own = tree if self.paths else copy.copy(tree)  # The caller's trees stay as they are.
            own.scheme = scheme
            yield number, own

    def _documents(self) -> Iterator[tuple[Analysed, bool]]:
        """Each with whether it is parsed here."""
        if self._used_up:
            raise UsageError(
                "these documents came from an iterator, which is used up; "
                "to use the result twice, give lists, as in list(parser.parse_many(texts))"
            )
        for number, trees in enumerate(self._given):
            if isinstance(trees, Tree):
                raise UsageError("a document is a list of trees; for one document, give [trees]")
            self._used_up |= not (_can_be_reread(self._given) and _can_be_reread(trees))
            yield Analysed(number, {}, enumerate(_only_trees(trees, number))), False
        for kind, files in itertools.groupby(self._files, self._content_of):
            if kind == "text":
                yield from ((document, True) for document in self._parsed(list(files)))
            else:
                yield from ((each, False) for file in files for each in self._read(file, kind))

    def _read(self, file: str, kind: str) -> Iterator[Analysed]:
        encoding, keep_crossings = self._input_options.encoding, self._keep_crossings
        if kind == "records":
            yield from _stored(file, self._input_options, self.skipping)
        elif self.skipping:
            reasons: list[str] = []
            readable = _readable_trees(file, encoding, keep_crossings, reasons)
            yield Analysed(file, {}, readable, reasons)
        else:
            found = read_trees(file, encoding=encoding, keep_crossings=keep_crossings)
            yield Analysed(file, {}, enumerate(found))

    def _content_of(self, file: str) -> str:
        try:
            return content_of(file, self._input_options)
        except InputError:
            if not self.skipping or is_device(file):
                raise
            return "text"  # Its reader will meet the same fault, and give it a row.

    def _parsed(self, files: list[str]) -> Iterator[Analysed]:
        from treewright.corpus.parsing import parse_documents
        from treewright.runtime.model import Request

        asked = self._to_ask_for
        request = Request(function_tags=FUNCTION_TAGS in asked, traces=TRACES in asked)
        documents = parse_documents(
            self._parser(), files, self._input_options, request, skipping=self.skipping
        )
        for document, trees, reasons in documents:
            fields = _without(document.fields or {}, self._input_options.text_field)
            yield Analysed(document.name, fields, enumerate(trees), reasons, asked)

    @cached_property
    def _to_ask_for(self) -> frozenset[str]:
        """What the patterns need and the parser can add. Warns of the rest."""
        from treewright.parsers.parser import engine_of

        engine = engine_of(self._parser())
        conventions = engine.manifest.conventions
        needed = self._needs(self._scheme or conventions.scheme)
        if conventions.function_tags:  # Its labels always have them.
            needed.discard(FUNCTION_TAGS)
        able = {need for need in needed if need in engine.abilities}
        for need in sorted(needed - able):
            log.warning(
                "the pattern needs %s, which the model %s has not learned; choose another --model",
                *(need.replace("_", " "), engine.folders[0].name),
            )
        return frozenset(able)


def _skipped(error: InputError) -> str:
    log.warning("skipped %s", error)
    return str(error)


def _readable_trees(
    file: str, encoding: str, keep_crossings: bool, reasons: list[str]
) -> Iterator[tuple[int, Tree]]:
    """A broken tree keeps its number."""
    try:
        entries = file_entries(file, encoding, None, keep_crossings)
        for number, found in enumerate(each for each, _ in entries if each is not None):
            if isinstance(found, InputError):
                reasons.append(_skipped(found))
            else:
                yield number, under_root(found)
    except InputError as error:
        reasons.append(_skipped(error))


def _can_be_reread(items: object) -> bool:
    """Lists, arrays and columns can. Whatever else is iterable may wrap an iterator."""
    return isinstance(items, Sequence | ValuesView) or hasattr(items, "ndim")


def _only_trees(document: Any, number: int) -> Iterator[Tree]:
    for tree in document if isinstance(document, Iterable) else [document]:
        if not isinstance(tree, Tree):
            raise InputError(f"document {number} is not a list of trees. {_FOR_TEXTS}")
        yield tree


def _loaded(parser: Parser | Callable[[], Parser] | None) -> Parser:
    from treewright.parsers.parser import load

    return parser() if callable(parser) else parser or load()


def _without(fields: Mapping[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if name not in names}


def _stored(source: str, input_options: InputOptions, skipping: bool) -> Iterator[Analysed]:
    """The documents in the JSONL that `parse` writes: nested, or a record for each sentence.

    What is skipped may belong to any of them, so it is reported in a last row, the file's own.
    """
    reasons: list[str] = []

    def on_error(error: InputError) -> None:
        if not skipping:
            raise error from None
        reasons.append(_skipped(error))

    sentences = _stored_records(source, input_options, on_error)
    for (_, name, fields), group in itertools.groupby(sentences, lambda found: found[0]):
        yield Analysed(name, fields, (pair for _, trees in group for pair in trees))
    if reasons:
        yield Analysed(source, {}, (), reasons)


def _lines(source: str, encoding: str, on_error: Callable[[InputError], None]) -> Iterator[str]:
    try:
        yield from read_lines(source, encoding, on_bad_line=on_error)
    except InputError as error:
        on_error(error)


def _stored_records(
    source: str, input_options: InputOptions, on_error: Callable[[InputError], None]
) -> Iterator[tuple[tuple[int, Any, dict[str, Any]], list[tuple[int, Tree]]]]:
    """Each record's trees, under a key that is the same throughout a document."""
    started = previous = 0
    for line, text in enumerate(_lines(source, input_options.encoding, on_error), 1):
        if text.isspace():
            continue
        try:
            record, trees, nested = read_record(text)
        except InputError as error:
            message = f"{error}; for records of raw text, give --input jsonl"
            on_error(InputError.at(display_name(source), line, message))
            continue
        if nested:
            name = record.get(input_options.id_field) if input_options.id_field else None
            name = f"{source}:{line}" if name in (None, "") else name
            fields = _without(record, "sentences", input_options.text_field)
            yield (line, name, fields), list(enumerate(trees))
            continue
        number = record["sentence"] if isinstance(record.get("sentence"), int) else line - 1
        started, previous = (line if number <= previous else started), number
        yield (started, record.get("doc", source), {}), [(number, trees[0])]
