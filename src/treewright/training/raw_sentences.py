"""Reading the sentences that a language model is trained on or scores."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeVar

from treewright.errors import InputError
from treewright.formats.documents import InputOptions, form_of, read_pieces
from treewright.formats.sources import Paths, display_name, expand
from treewright.progress import log
from treewright.trees import Sentence
from treewright.trees.conventions import Language

_HELD_OUT_EVERY, _MOST_HELD_OUT = 20, 500

T = TypeVar("T")


def input_form(source: str, input: str | None) -> str:
    """A line break ends a sentence by default, as corpora for language models have one a line."""
    form = form_of(source, InputOptions(input=input))
    return "paragraphs" if form == "text" and input is None else form


def read_sentences(
    paths: Paths, input: str | None, encoding: str, language: Language
) -> Iterator[Sentence]:
    """The sentences that have words. It is an error if there are none."""
    sources, found = expand(paths), False
    for source in sources:
        input_options = InputOptions(input=input_form(source, input), encoding=encoding)
        for piece in read_pieces(source, input_options):
            for sentence in piece.sentences(language):
                if sentence.words:
                    found = True
                    yield sentence
    if not found:
        names = ", ".join(map(display_name, sources)) or "the corpus"
        raise InputError(f"{names}: has no sentences; give a file with some text in it")


def hold_out(examples: list[T]) -> list[T]:
    """Take dev sentences out of the list."""
    if len(examples) < _HELD_OUT_EVERY:
        log.warning("too few sentences to hold any out; the dev score is on the training text")
        return list(examples)
    chosen = slice(None, None, max(_HELD_OUT_EVERY, len(examples) // _MOST_HELD_OUT))
    held = examples[chosen]
    del examples[chosen]
    log.info("No dev text was given, so %d sentences are held out", len(held))
    return held
