"""`Corpus`: the files that a run reads, in parts, and the parser for their text."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypedDict

from treewright.errors import InputError, UsageError, refuse_unknown_keywords
from treewright.files import PathLike, listed
from treewright.formats.documents import Content, Document, InputOptions, read_pieces
from treewright.formats.sources import Paths, expand
from treewright.formats.treebank import OnError
from treewright.text.line_breaks import LineBreaks
from treewright.trees import Tree
from treewright.trees.conventions import Scheme

if TYPE_CHECKING:
    from treewright.parsers.engine import Engine
    from treewright.parsers.parser import Parser

Workers = int | Literal["auto"]


class CorpusKeywords(TypedDict, total=False):
    """The keyword arguments of every function that runs over a corpus, as its command's flags."""

    input: str | None
    text_field: str
    id_field: str | None
    encoding: str
    line_breaks: LineBreaks
    workers: Workers
    scheduler: str | None


@dataclass(frozen=True)
class RunOptions:
    """How to read a corpus, and who shares the work."""

    input: InputOptions
    on_error: OnError = "stop"
    workers: Workers = 1
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.on_error not in ("stop", "skip"):
            raise UsageError(f'on_error must be "stop" or "skip", not {self.on_error!r}')
        if self.workers != "auto" and (isinstance(self.workers, str) or self.workers < 1):
            raise UsageError("workers must be at least 1, or 'auto'")
        if self.workers not in (1, "auto") and self.scheduler:
            raise UsageError("give either --workers or --scheduler, not both")

    @classmethod
    def of(
        cls, keywords: Mapping[str, Any], on_error: OnError, allowed: type = CorpusKeywords
    ) -> RunOptions:
        refuse_unknown_keywords(keywords, allowed)
        reading = {f.name: keywords[f.name] for f in fields(InputOptions) if f.name in keywords}
        workers, scheduler = keywords.get("workers", 1), keywords.get("scheduler")
        return cls(InputOptions(**reading), on_error, workers, scheduler)


class Part(NamedTuple):
    """A document, or some of a long one. Every document has at least one."""

    document: Document
    content: Content | list[Tree]
    """Text to parse, or trees that were stored."""
    last: bool = True
    error: InputError | None = None
    bytes_read: int = 0
    number: int | None = None
    """Its first tree's number in the document, if that does not follow from the trees before."""
    passed_over: int = 0
    """How many sentences before it were ruled out without being built."""


class Corpus:
    """Files of text, or `text` in their place. A treebank's trees count as their words."""

    scheme: Scheme | None = None
    """What replaces the trees' own."""
    keep_crossings = False
    option_files: Sequence[PathLike] = ()
    """What else is read to make sense of it, or a name that may be such a file."""

    def __init__(
        self,
        paths: Paths,
        options: RunOptions,
        parser: Parser | Callable[[], Parser] | None,
        text: str | None = None,
    ) -> None:
        self.names = [os.fspath(name) for name in listed(paths)]
        if text is not None and self.names:
            raise UsageError("give either files or --text, not both")
        self.sources = expand(self.names) if text is None else ["text"]
        self.options, self.text, self._parser = options, text, parser
        self.skipping = options.on_error == "skip"

    @property
    def files(self) -> list[str]:
        """The sources, unless one only stands for what was given in Python or as `--text`."""
        return self.sources if self.names else []

    def has_text(self, source: str) -> bool:
        return True

    @cached_property
    def engine(self) -> Engine | None:
        """Loaded only if there is text."""
        if not any(map(self.has_text, self.sources)):
            return None
        from treewright.parsers.parser import engine_of, load

        return engine_of(self._parser() if callable(self._parser) else self._parser or load())

    def parts(self, source: str) -> Iterator[Part]:
        pieces = read_pieces(source, self.options.input, text=self.text, skipping=self.skipping)
        if len(self.sources) > 1 and self.engine and self.engine.language_check.refuses:
            from treewright.corpus.foreign_files import unless_foreign

            pieces = unless_foreign(pieces, self.engine.language_check)
        return (Part(p.document, p.content, p.last, p.error, p.bytes_read) for p in pieces)
