"""Every form of input to the parser, read as documents that come in pieces of bounded size."""

from __future__ import annotations

import itertools
import json
import math
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from treewright import limits
from treewright.conventions import Language
from treewright.errors import InputError, UsageError
from treewright.formats.lines import Lines
from treewright.formats.sources import display_name, extension
from treewright.formats.tables.header import choices
from treewright.formats.tables.reading import parse_table
from treewright.progress import log
from treewright.text.passages import lines_of, passages
from treewright.text.sentences import (
    sentence_from_line,
    sentence_from_spaced,
    sentence_from_tokens,
    split_passage,
)
from treewright.trees import Sentence
from treewright.trees.cleaning import preprocess

FORMS = ("text", "paragraphs", "lines", "tokens", "trees", "conllu", "jsonl", "csv")
_EXTENSIONS = {
    "tokens": ".tok .tokens",
    "trees": ".mrg .penn .ptb .psd .tree .trees .export .xml",
    "conllu": ".conllu",
    "jsonl": ".jsonl .ndjson .json",
    "csv": ".csv .tsv",
}
_FORM_OF_EXTENSION = {end: form for form, ends in _EXTENSIONS.items() for end in ends.split()}
_LONGEST_WRAPPED_LINE = 200
_DEEPEST_RECORD = 100
_CONLLU_ID = re.compile(r"\d+([-.]\d+)?")


@dataclass(frozen=True, kw_only=True)
class Reading:
    """How to read the input. Without `input`, each file's extension decides."""

    input: str | None = None
    text_field: str = "text"
    id_field: str | None = None
    encoding: str = "utf-8"
    unwrapped: list[str] = field(default_factory=list, init=False, repr=False, compare=False)
    """The file that drew the hint about `paragraphs`, which one run gives only once."""

    def __post_init__(self) -> None:
        if self.input is not None and self.input not in FORMS:
            raise UsageError(f"unknown input form {self.input!r}; choose from {', '.join(FORMS)}")


def form_of(source: str, reading: Reading) -> str:
    return reading.input or _FORM_OF_EXTENSION.get(extension(source), "text")


class Document(NamedTuple):
    name: Any
    """Its id if it has one; otherwise its file, or "file:line"."""
    source: str
    form: str
    line: int | None = None
    fields: dict[str, Any] | None = None
    """All of a JSONL or CSV record."""

    def error(self, cause: object) -> InputError:
        return InputError.at(display_name(self.source), self.line, str(cause))


class Content(NamedTuple):
    """What a worker needs to make a piece's sentences."""

    kind: Literal["passage", "lines", "tokens", "words"] = "passage"
    text: str = ""
    offset: int = 0
    words: tuple[str, ...] = ()

    def sentences(self, language: Language, warn: Callable[[str], object]) -> list[Sentence]:
        if self.kind == "passage":
            return list(split_passage(self.text, self.offset, language, warn))
        if self.kind == "words":
            return [_aligned(sentence_from_tokens(self.words), self.text)]
        if self.kind == "lines":
            sentence = sentence_from_line(self.text, language)
        else:
            sentence = sentence_from_spaced(self.text)
        return [sentence] if sentence.words else []


def _aligned(sentence: Sentence, text: str) -> Sentence:
    """Place the words in the original text, if it is known and they are slices of it."""
    spans, end = [], 0
    for word in sentence.words:
        start = text.find(word, end)
        if start < 0 or text[end:start].strip():
            return sentence
        end = start + len(word)
        spans.append((start, end))
    return Sentence(sentence.words, spans, text[spans[0][0] : end]) if spans else sentence


class Piece(NamedTuple):
    """A document, or part of a long one. Every document has at least one."""

    document: Document
    content: Content = Content()
    last: bool = True
    error: InputError | None = None
    """Why it could not be read. Whoever reads the pieces decides whether to go on."""
    bytes_read: int = 0
    """About how far into its file it ends."""

    def sentences(self, language: Language, *, quiet: bool = False) -> list[Sentence]:
        """For readers that stop at a bad record. Errors and warnings name the place."""

        def warn(message: str) -> None:
            if not quiet:
                log.warning("%s", self.document.error(message))

        if self.error:
            raise self.error
        try:
            return self.content.sentences(language, warn)
        except InputError as error:
            raise self.document.error(error) from None


def read_pieces(
    source: str, reading: Reading, *, text: str | None = None, skipping: bool = False
) -> Iterator[Piece]:
    """The pieces of one file, or of `text` in its place. Bad input is a piece with an error.

    Only when `skipping` does reading go on past a line that is not text.
    """
    whole = Document(source, source, form_of(source, reading))
    lines = Lines(source, reading.encoding, text=text, skipping=skipping)
    if whole.form == "trees":
        pieces = _trees(whole, reading, text)
    else:
        pieces = _READERS[whole.form](whole, lines, reading)
    try:
        for document, content, last, error, _ in pieces:
            yield Piece(document, content, last, error, lines.bytes_read())
    except InputError as error:
        yield Piece(whole, error=error)


def _at(whole: Document, line: int, name: Any = None, fields: Any = None) -> Document:
    name = f"{whole.source}:{line}" if name in (None, "") else name
    return Document(name, whole.source, whole.form, line, fields)


def _passages(document: Document, lines: Iterable[str]) -> Iterator[Piece]:
    for offset, text in passages(lines, line_is_paragraph=document.form == "paragraphs"):
        yield Piece(document, Content("passage", text, offset), last=False)


def _running_text(whole: Document, lines: Lines, reading: Reading) -> Iterator[Piece]:
    lines.require_text()
    hinting = whole.form == "text" and not reading.unwrapped
    noticed = _noticing_unwrapped(iter(lines), whole.source, reading) if hinting else lines
    for piece in itertools.chain(_passages(whole, noticed), [Piece(whole)]):
        yield from (Piece(whole, last=False, error=error) for _, error in lines.take_bad())
        yield piece


def _single_lines(whole: Document, lines: Lines, reading: Reading) -> Iterator[Piece]:
    for number, line in enumerate(lines, 1):
        content = Content("lines" if whole.form == "lines" else "tokens", line)
        yield Piece(_at(whole, number), content, error=lines.bad.pop(number, None))


def _noticing_unwrapped(lines: Iterator[str], source: str, reading: Reading) -> Iterator[str]:
    longest = filled = 0
    for line in lines:
        yield line
        longest, filled = (max(longest, len(line)), filled + 1) if line.strip() else (0, 0)
        if filled > 1 and longest > _LONGEST_WRAPPED_LINE:
            log.warning(
                "%s looks unwrapped, yet its single line breaks count as spaces; "
                "if each ends a sentence, use --input paragraphs",
                display_name(source),
            )
            reading.unwrapped.append(source)
            break
    yield from lines


def _trees(whole: Document, reading: Reading, text: str | None) -> Iterator[Piece]:
    from treewright.formats import treebank
    from treewright.formats.treebank import brackets

    if text is None:
        entries = treebank.file_entries(whole.source, reading.encoding, None)
    else:
        entries = brackets.read(lines_of(text), whole.source)
    for found, line in entries:
        if isinstance(found, InputError):
            yield Piece(_at(whole, line), error=found)
        elif found is not None:
            yield Piece(_at(whole, line), Content("words", words=tuple(preprocess(found).words)))


def _conllu(whole: Document, lines: Lines, reading: Reading) -> Iterator[Piece]:
    def is_filled(numbered: tuple[int, str]) -> bool:
        return not numbered[1].isspace() or numbered[0] in lines.bad

    for filled, block in itertools.groupby(enumerate(lines, 1), key=is_filled):
        if filled and (piece := _conllu_sentence(whole, block, lines.bad)):
            yield piece


def _conllu_sentence(
    whole: Document, block: Iterable[tuple[int, str]], bad: dict[int, InputError]
) -> Piece | None:
    comments: dict[str, str] = {}
    words: list[str] = []
    first = None
    for number, line in block:
        first = first or number
        columns = line.rstrip("\r\n").split("\t")
        if line.startswith("#"):
            key, _, value = line[1:].partition("=")
            comments[key.strip()] = value.strip()
        elif len(columns) < 2 or not _CONLLU_ID.fullmatch(columns[0]):
            document = _at(whole, number, comments.get("sent_id"))
            cause = "not CoNLL-U, which has a number, a tab and a word; mend it or change --input"
            return Piece(document, error=bad.pop(number, None) or document.error(cause))
        elif columns[0].isdecimal() and len(words) <= limits.SENTENCE_WORDS:
            words.append(columns[1])  # Not the multiword tokens, nor the empty nodes.
    if not (words and first):
        return None
    content = Content("words", comments.get("text", ""), words=tuple(words))
    return Piece(_at(whole, first, comments.get("sent_id")), content)


def _csv(whole: Document, lines: Lines, reading: Reading) -> Iterator[Piece]:
    def unreadable(before: float) -> Iterator[Piece]:
        for number, error in lines.take_bad(before):
            yield Piece(_at(whole, number, fields={}), error=error)

    columns = [reading.text_field, *filter(None, [reading.id_field])]
    for row in parse_table(lines, display_name(whole.source), columns):
        yield from unreadable(row.line)
        if row.error:
            yield Piece(_at(whole, row.line, fields={}), error=row.error)
        else:
            yield from _record(whole, row.line, row.cells, reading)
    yield from unreadable(float("inf"))


def _jsonl(whole: Document, lines: Lines, reading: Reading) -> Iterator[Piece]:
    for number, line in enumerate(lines, 1):
        if number in lines.bad:
            yield Piece(_at(whole, number, fields={}), error=lines.bad.pop(number))
        if line.isspace():
            continue
        try:
            fields = _json_object(line)
        except (ValueError, RecursionError) as error:
            document = _at(whole, number, fields={})
            cause = f"not a JSON record ({getattr(error, 'msg', error)}); write one object a line"
            yield Piece(document, error=document.error(cause))
        else:
            yield from _record(whole, number, fields, reading)


def _float_or_digits(digits: str) -> float | str:
    return digits if math.isinf(number := float(digits)) else number


def _json_object(line: str) -> dict[str, Any]:
    # NaN, as pandas writes a missing value, is not JSON and must not reach the output.
    record = json.loads(line, parse_constant=lambda _: None, parse_float=_float_or_digits)
    if not isinstance(record, dict):
        raise ValueError("it is not an object")
    level: list[Any] = [record]
    for _ in range(_DEEPEST_RECORD):
        inner = (item.values() if isinstance(item, dict) else item for item in level)
        level = [value for values in inner for value in values if isinstance(value, dict | list)]
        if not level:
            return record
    raise ValueError(f"it is nested over {_DEEPEST_RECORD} deep")


def _record(
    whole: Document, line: int, fields: dict[str, Any], reading: Reading
) -> Iterator[Piece]:
    name = fields.get(reading.id_field) if reading.id_field else None
    document = _at(whole, line, name, fields)
    text = fields.get(reading.text_field)
    missing = [key for key in (reading.text_field, reading.id_field) if key and key not in fields]
    if missing:
        cause = f"no field is named {missing[0]!r}; {choices('fields', fields)}"
        yield Piece(document, error=document.error(cause))
    elif text is None or isinstance(text, str):
        *parts, final = list(_passages(document, lines_of(text or ""))) or [Piece(document)]
        yield from [*parts, final._replace(last=True)]
    else:
        cause = f"the field {reading.text_field!r} is not a string; mend it or change --text-field"
        yield Piece(document, error=document.error(cause))


_READERS = {
    "text": _running_text,
    "paragraphs": _running_text,
    "lines": _single_lines,
    "tokens": _single_lines,
    "conllu": _conllu,
    "jsonl": _jsonl,
    "csv": _csv,
}
