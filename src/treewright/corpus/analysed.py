"""Documents with their trees, whether a file holds trees already or text to parse first."""

from __future__ import annotations

import copy
import itertools
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, ValuesView
from functools import cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple

from treewright.conventions import Scheme, find_scheme
from treewright.errors import InputError, UsageError, require_several
from treewright.files import PathLike
from treewright.formats.documents import InputOptions
from treewright.formats.documents.detection import content_of
from treewright.formats.sources import Paths, display_name, expand, read_lines
from treewright.formats.treebank import read_trees
from treewright.formats.treebank.records import read_record
from treewright.progress import progress_bar
from treewright.query.search import check_patterns
from treewright.trees import Tree

if TYPE_CHECKING:
    from treewright.api import Parser

Sources = Paths | Iterable[Iterable[Tree]]
"""Files, folders and globs; or documents, each a list of trees."""

_FOR_TEXTS = "In Python, strings name files; for texts, give parser.parse_many(texts)"


class Analysed(NamedTuple):
    name: Any
    fields: Mapping[str, Any]
    """The other columns or fields of its CSV or JSONL record."""
    trees: Iterable[tuple[int, Tree]]
    """Each with its sentence's number. Use them before taking the next document."""


class Corpus:
    """The inputs of a search or a measurement. The parser is loaded only if some are text."""

    def __init__(
        self,
        sources: Sources,
        reading: InputOptions,
        parser: Parser | Callable[[], Parser] | None,
        scheme: PathLike | Scheme | None = None,
    ) -> None:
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
        self._reading = reading
        self._parser = cache(partial(_loaded, parser))

    def __iter__(self) -> Iterator[Analysed]:
        with progress_bar(self._documents(), unit=" documents", delay=1) as documents:
            for document in documents:
                if self._scheme is not None:
                    document = document._replace(
                        trees=self._in_scheme(document.trees, self._scheme)
                    )
                yield document

    def _in_scheme(
        self, trees: Iterable[tuple[int, Tree]], scheme: Scheme
    ) -> Iterator[tuple[int, Tree]]:
        for number, tree in trees:
            own = tree if self.paths else copy.copy(tree)  # The caller's trees stay as they are.
            own.scheme = scheme
            yield number, own

    def _documents(self) -> Iterator[Analysed]:
        if self._used_up:
            raise UsageError(
                "these documents came from an iterator, which is used up; "
                "to use the result twice, give lists, as in list(parser.parse_many(texts))"
            )
        for number, trees in enumerate(self._given):
            if isinstance(trees, Tree):
                raise UsageError("a document is a list of trees; for one document, give [trees]")
            self._used_up |= not (_can_be_reread(self._given) and _can_be_reread(trees))
            yield Analysed(number, {}, enumerate(_only_trees(trees, number)))
        reading = self._reading
        for kind, files in itertools.groupby(self._files, lambda file: content_of(file, reading)):
            if kind == "text":
                yield from self._parsed(list(files))
                continue
            for file in files:
                if kind == "records":
                    yield from _stored(file, reading)
                else:
                    yield Analysed(file, {}, enumerate(read_trees(file, encoding=reading.encoding)))

    def _parsed(self, files: list[str]) -> Iterator[Analysed]:
        from treewright.corpus.parsing import parse_documents

        reading = self._reading
        documents = parse_documents(
            self._parser(),
            files,
            input=reading.input,
            text_field=reading.text_field,
            id_field=reading.id_field,
            encoding=reading.encoding,
        )
        for document, trees in documents:
            fields = _without(document.fields or {}, reading.text_field)
            yield Analysed(document.name, fields, enumerate(trees))


def _can_be_reread(items: object) -> bool:
    """Lists, arrays and columns can. Whatever else is iterable may wrap an iterator."""
    return isinstance(items, Sequence | ValuesView) or hasattr(items, "ndim")


def _only_trees(document: Any, number: int) -> Iterator[Tree]:
    for tree in document if isinstance(document, Iterable) else [document]:
        if not isinstance(tree, Tree):
            raise InputError(f"document {number} is not a list of trees. {_FOR_TEXTS}")
        yield tree


def _loaded(parser: Parser | Callable[[], Parser] | None) -> Parser:
    from treewright.api import load

    return parser() if callable(parser) else parser or load()


def _without(fields: Mapping[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if name not in names}


def _stored(source: str, reading: InputOptions) -> Iterator[Analysed]:
    """The documents in the JSONL that `parse` writes: nested, or a record for each sentence."""
    sentences = _stored_records(source, reading)
    for (_, name, fields), group in itertools.groupby(sentences, lambda found: found[0]):
        yield Analysed(name, fields, (pair for _, trees in group for pair in trees))


def _stored_records(
    source: str, reading: InputOptions
) -> Iterator[tuple[tuple[int, Any, dict[str, Any]], list[tuple[int, Tree]]]]:
    """Each record's trees, under a key that is the same throughout a document."""
    started = previous = 0
    for line, text in enumerate(read_lines(source, reading.encoding), 1):
        if text.isspace():
            continue
        try:
            record, trees, nested = read_record(text)
        except InputError as error:
            message = f"{error}; for records of raw text, give --input jsonl"
            raise InputError.at(display_name(source), line, message) from None
        if nested:
            name = record.get(reading.id_field) if reading.id_field else None
            name = f"{source}:{line}" if name in (None, "") else name
            fields = _without(record, "sentences", reading.text_field)
            yield (line, name, fields), list(enumerate(trees))
            continue
        number = record["sentence"] if isinstance(record.get("sentence"), int) else line - 1
        started, previous = (line if number <= previous else started), number
        yield (started, record.get("doc", source), {}), [(number, trees[0])]
