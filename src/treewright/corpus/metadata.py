"""Joining a table of the user's to a corpus's documents, by file name or id."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from treewright.corpus.inputs import Corpus
from treewright.errors import InputError, UsageError
from treewright.files import PathLike, is_device
from treewright.formats.documents.forms import FORMS, form_of
from treewright.formats.sources import STDIN, display_name, uncompressed_name
from treewright.formats.tables.categories import Categories
from treewright.formats.tables.reading import Row, read_table
from treewright.progress import counted, log

_MOST_LISTED = 50
_EXTENSION = re.compile(r"\.[a-z]\w{0,7}\Z")
_WHOLE_NUMBER = re.compile(r"0*(\d+?)(?:[.,]0+)?")
_KEY_HEADER = re.compile(r"(?i)file|doc|(?<![a-z])id\b|name")


class _Name(NamedTuple):
    """A file's name or an id, without what differs from one way of typing it to another."""

    folders: tuple[str, ...]
    last: str

    @classmethod
    def of(cls, name: object) -> _Name:
        text = unicodedata.normalize("NFC", str(name)).strip().casefold()
        *folders, last = re.split(r"[/\\]+", text)
        return cls(tuple(folder for folder in folders if folder.strip(".")), last)

    def endings(self) -> list[str]:
        """What a table may call this document, without its folder."""
        unpacked = uncompressed_name(self.last)
        return [self.last, unpacked, _EXTENSION.sub("", unpacked)]

    def shared_folders(self, other: _Name) -> int | None:
        """None if they are in different ones. Either may name fewer than the other."""
        pairs = list(zip(reversed(self.folders), reversed(other.folders), strict=False))
        return len(pairs) if all(own == others for own, others in pairs) else None


def _as_number(name: str) -> str:
    """A spreadsheet saves 007 as 7, and pandas may save it as 7.0."""
    return number[1] if (number := _WHOLE_NUMBER.fullmatch(name)) else name


class _Join(NamedTuple):
    column: str
    rows: list[Row]
    """All that have the column, which another sheet's may not."""
    fitting: dict[str, list[Row]]
    """For each document that some row names, the rows that name it most exactly."""

    def matched(self) -> set[int]:
        return {id(row) for rows in self.fitting.values() for row in rows}

    def merit(self) -> int:
        """How many documents it tells apart."""
        return len({id(rows[0]) for rows in self.fitting.values()})


def leave_table_out(corpus: Corpus, table: PathLike) -> None:
    """It is often kept in the folder that it describes."""
    place = Path(table).resolve()
    others = [source for source in corpus.sources if Path(source).resolve() != place]
    corpus.sources = others or corpus.sources
    corpus.option_files = [*corpus.option_files, table]


def join(corpus: Corpus, table: PathLike, groups: Sequence[str]) -> dict[str, dict[str, Any]]:
    """Each document's cells by its name as a string. Nothing is parsed."""
    rows, file = list(_rows(table, corpus.options.input.encoding)), display_name(table)
    names = list(dict.fromkeys(map(str, _document_names(corpus))))
    columns = list(dict.fromkeys(column for row in rows for column in row.cells))
    joins = [_joined(column, rows, names) for column in columns]
    if not any(each.fitting for each in joins):
        raise InputError.at(file, None, _nothing_fits(names, columns))
    best = _best(joins, corpus.options.input.id_field, file)
    _refuse_ambiguity(best, file)
    if faults := _unmatched(best, names):
        if not corpus.skipping:
            remedy = "correct the names, or give --on-error skip to go on without these"
            raise InputError.at(file, None, f"{faults}; {remedy}")
        log.warning("%s: %s", file, faults)
    _refuse_respelled(best, groups, file)
    repeated = best.column if best.column == corpus.options.input.id_field else None
    return {
        name: {
            column: row.values[column] if row.values else cell.strip()
            for column, cell in row.cells.items()
            if column != repeated
        }
        for name, (row,) in best.fitting.items()
    }


def _rows(table: PathLike, encoding: str) -> Iterator[Row]:
    for row in read_table(table, [], encoding=encoding):
        if row.error:
            raise row.error
        yield row


def _document_names(corpus: Corpus) -> Iterator[Any]:
    for source in corpus.sources:
        if source == STDIN or is_device(source):
            raise UsageError("--metadata needs the documents' names first; give files, not a pipe")
        form = form_of(source, corpus.options.input)
        is_whole = FORMS[form].is_formatted or form in ("text", "paragraphs")
        if is_whole and corpus.has_text(source):
            yield source
            continue
        for part in corpus.parts(source):
            if part.error and not corpus.skipping:
                raise part.error
            if part.last:
                yield part.document.name


def _joined(column: str, rows: Iterable[Row], names: Iterable[str]) -> _Join:
    own = [row for row in rows if column in row.cells]
    index = defaultdict(list)
    for row in own:
        if (listed := _Name.of(row.cells[column])).last:
            index[_as_number(listed.last)].append((listed, row))
    fitting = {}
    for name in names:
        document = _Name.of(name)
        ranked = defaultdict(list)
        for shortened, ending in enumerate(document.endings()):
            for listed, row in index.get(_as_number(ending), ()):
                if (shared := document.shared_folders(listed)) is not None:
                    is_same = row.cells[column].strip() == name
                    ranked[is_same, shared, -shortened, listed.last == ending].append(row)
        if ranked:
            fitting[name] = ranked[max(ranked)]
    return _Join(column, own, fitting)


def _best(joins: Sequence[_Join], id_field: str | None, file: str) -> _Join:
    """The column that names the most documents. Row numbers or ranks may look just like ids."""
    most = max(each.merit() for each in joins)
    best = [each for each in joins if each.merit() == most]
    best = [each for each in best if each.column.casefold() == (id_field or "/").casefold()] or best
    best = [each for each in best if _KEY_HEADER.search(each.column)] or best
    if rival := next((each for each in best if each.fitting != best[0].fitting), None):
        cause = f"both {best[0].column!r} and {rival.column!r} could name the documents"
        raise InputError.at(file, None, f"{cause}; call only the right column 'file' or 'id'")
    return best[0]


def _refuse_ambiguity(join: _Join, file: str) -> None:
    owners: dict[int, str] = {}
    for name, (row, *others) in join.fitting.items():
        if others:
            cause = f"this row and line {row.line} both name {name}; delete one, or add its folder"
            raise InputError.at(file, others[0].line, cause)
        if (owner := owners.setdefault(id(row), name)) != name:
            cause = f"{row.cells[join.column]!r} could be {owner} or {name}"
            remedy = "give each a row, with its folder and extension"
            raise InputError.at(file, row.line, f"{cause}; {remedy}")


def _refuse_respelled(join: _Join, groups: Sequence[str], file: str) -> None:
    categories = {column.strip().casefold(): Categories() for column in groups}
    matched = join.matched()
    for row in (row for row in join.rows if id(row) in matched):
        for column, cell in row.cells.items():
            if seen := categories.get(column.strip().casefold()):
                seen.add(cell.strip(), file, row.line)


def _unmatched(join: _Join, names: Sequence[str]) -> str:
    matched, faults = join.matched(), []
    if spare := [row for row in join.rows if id(row) not in matched]:
        listed = _listed([f"{row.cells[join.column]!r} on line {row.line}" for row in spare])
        faults.append(f"no document for {counted(len(spare), 'row')} ({listed})")
    if missing := [name for name in names if name not in join.fitting]:
        faults.append(f"no row for {counted(len(missing), 'document')} ({_listed(missing)})")
        if _Name.of(join.column).last in _Name.of(missing[0]).endings():
            faults.append("its first row must name the columns")
    return ", and ".join(faults)


def _nothing_fits(names: Sequence[str], columns: Sequence[str]) -> str:
    if not columns:
        return "has no rows; it needs a header, and a row for each document"
    cause = f"none of its columns ({_listed(columns)}) names a document ({_listed(names)})"
    by_line = any(re.search(r":\d+\Z", name) for name in names)
    return f"{cause}; {'name the ids with --id-field' if by_line else 'add one of file names'}"


def _listed(items: Sequence[str]) -> str:
    more = f" and {len(items) - _MOST_LISTED:,} more" if len(items) > _MOST_LISTED else ""
    return ", ".join(items[:_MOST_LISTED]) + more
