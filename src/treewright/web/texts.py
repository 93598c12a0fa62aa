"""What the page's text box holds, and the files that fill it."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

from treewright import limits
from treewright.errors import InputError
from treewright.formats.documents import InputOptions, read_pieces
from treewright.formats.documents.detection import content_of
from treewright.formats.sources import open_bytes
from treewright.formats.treebank import file_entries, read_trees
from treewright.formats.treebank.detection import is_surely_treebank
from treewright.text.passages import lines_of
from treewright.text.sentences import sentence_from_line, sentence_from_spaced, split_sentences
from treewright.trees import Sentence, Tree
from treewright.trees.cleaning import under_root
from treewright.trees.conventions import Language

Form = Literal["text", "lines", "tokens", "trees"]

TREEBANK_BYTES = 1_500_000
_UNPACKED_BYTES = 25_000_000
_EXTENSIONS = re.compile(r"(\.[A-Za-z0-9]{1,12}){1,2}\Z")


class Unreadable(NamedTuple):
    """Stands where a sentence would, so that the others are still shown."""

    text: str
    cause: str


class Opened(NamedTuple):
    text: str
    form: Form
    is_whole: bool


def read_text(
    text: str, form: Form, language: Language
) -> tuple[Form, list[Sentence | Tree | Unreadable]]:
    """The form that the text proved to have, and its sentences or its trees."""
    form = "trees" if is_surely_treebank(text) else form
    if len(text.encode()) > _most_bytes(form):
        raise InputError(f"the text is over the limit of {_most_bytes(form):,} bytes; shorten it")
    if form == "text":
        return form, [*split_sentences(text, language)]
    return form, [*(_trees(text) if form == "trees" else _lines(text, form, language))]


def _most_bytes(form: Form) -> int:
    return TREEBANK_BYTES if form == "trees" else limits.REQUEST_BYTES


def _lines(text: str, form: Form, language: Language) -> Iterator[Sentence | Unreadable]:
    for line in lines_of(text):
        try:
            found = (
                sentence_from_line(line, language)
                if form == "lines"
                else sentence_from_spaced(line)
            )
        except InputError as error:
            yield Unreadable(line.strip(), str(error))
        else:
            if found.words:
                yield found


def _trees(text: str) -> Iterator[Tree | Unreadable]:
    with _as_file(text.encode(), "the text") as path:
        for found, _ in file_entries(path, "utf-8", None):
            if isinstance(found, InputError):
                yield Unreadable("", str(found).replace(path, "the text"))
            elif found is not None and found.words:
                yield under_root(found)


def open_file(content: bytes, name: str, language: Language) -> Opened:
    """As much of a document or a treebank as the text box holds."""
    options = InputOptions()
    with _as_file(content, name) as path:
        with open_bytes(path) as unpacked:
            if len(unpacked.read(_UNPACKED_BYTES + 1)) > _UNPACKED_BYTES:
                raise InputError(
                    f"{name} unpacks to over {_UNPACKED_BYTES:,} bytes; use `treewright parse`"
                )
        if content_of(path, options) != "text":
            return _fitting(((str(tree), "trees") for tree in read_trees(path) if tree), name)
        return _fitting(_document_parts(path, options, language), name)


def _document_parts(
    path: str, options: InputOptions, language: Language
) -> Iterator[tuple[str, Form]]:
    """Each sentence with the space before it, or each line, and the form that reads it back."""
    for piece in read_pieces(path, options):
        for number, sentence in enumerate(piece.sentences(language, quiet=True)):
            text = " ".join(sentence.text.split())
            if piece.content.kind == "passage":
                yield (" " if number else "\n\n") + text, "text"
            elif piece.content.kind == "lines":
                yield text, "lines"
            else:
                yield " ".join(sentence.words), "tokens"


def _fitting(parts: Iterable[tuple[str, Form]], name: str) -> Opened:
    kept: list[str] = []
    size = 0
    form: Form = "text"
    for part, form in parts:
        kept.append(part if form == "text" else f"\n{part}")
        size += len(kept[-1].encode(errors="replace"))
        if size > _most_bytes(form):
            return Opened("".join(kept[:-1]).strip(), form, False)
    if not kept:
        raise InputError(f"{name} holds no words; open another file")
    return Opened("".join(kept).strip(), form, True)


@contextmanager
def _as_file(content: bytes, name: str) -> Iterator[str]:
    """Readers take paths. The file lasts for the block, and takes only the name's extensions."""
    extensions = _EXTENSIONS.search(name)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"upload{extensions[0] if extensions else ''}")
        path.write_bytes(content)
        try:
            yield str(path)
        except InputError as error:
            raise InputError(str(error).replace(str(path), name)) from None
