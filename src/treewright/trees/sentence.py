"""A tokenised sentence: what a model reads, and where a tree's words came from."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

_OPENING = "([{“‘«¿¡"
_CLOSING = ".,;:!?)]}”’»"

Span = tuple[int, int]
"""The first word, and one past the last."""


class Bracket(NamedTuple):
    """A label over the words from `start` up to, but not including, `end`."""

    label: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Sentence:
    words: Sequence[str]
    char_spans: Sequence[tuple[int, int]]
    """Each word's place in its document, in code points."""
    text: str
    """The document from the first word's start to the last word's end."""
    tags: Sequence[str] | None = None
    """The caller's own tags, which the tree keeps."""
    constraints: Sequence[Bracket] = ()
    """Spans that must be phrases. An empty label accepts any."""

    @classmethod
    def from_words(cls, words: Sequence[str], tags: Sequence[str] | None = None) -> Sentence:
        """A sentence whose text is its words joined by spaces."""
        char_spans = []
        start = 0
        for word in words:
            char_spans.append((start, start + len(word)))
            start += len(word) + 1
        return cls(words, char_spans, " ".join(words), tags)

    def char_span_of(self, start: int, end: int) -> tuple[int, int]:
        """Where the words from `start` up to `end` are in the document."""
        return (self.char_spans[start][0], self.char_spans[end - 1][1]) if start < end else (0, 0)

    def gap_before(self, place: int) -> str:
        """The spacing between a word and the one before it."""
        origin = self.char_spans[0][0]
        return self.text[
            self.char_spans[place - 1][1] - origin : self.char_spans[place][0] - origin
        ]

    def text_of(self, start: int, end: int) -> str:
        """The words from `start` up to `end`, with the spacing between them."""
        if start >= end:
            return ""
        origin = self.char_spans[0][0]
        return self.text[self.char_spans[start][0] - origin : self.char_spans[end - 1][1] - origin]


def spans_in(text: str, words: Sequence[str]) -> list[tuple[int, int]]:
    """Each word's place, or nothing unless the text starts with these words and white space."""
    spans, end = [], 0
    for word in words:
        start = text.find(word, end)
        if start < 0 or text[end:start].strip():
            return []
        end = start + len(word)
        spans.append((start, end))
    return spans


@dataclass(frozen=True, slots=True)
class EditedSentence(Sentence):
    """New text, over words that keep their old offsets: edited, or rid of markup.

    `char_spans` point into the original document, where a new word has an empty span.
    """

    text_spans: Sequence[tuple[int, int]] = ()
    """Each word's place in `text`."""

    def char_span_of(self, start: int, end: int) -> tuple[int, int]:
        spans = self.char_spans[start:end]
        old = [span for span in spans if span[0] < span[1]] or spans[:1] or [(0, 0)]
        return min(span[0] for span in old), max(span[1] for span in old)

    def text_of(self, start: int, end: int) -> str:
        if start >= end:
            return ""
        return self.text[self.text_spans[start][0] : self.text_spans[end - 1][1]]

    def gap_before(self, place: int) -> str:
        return self.text[self.text_spans[place - 1][1] : self.text_spans[place][0]]


def edited_sentence(old: Sentence, words: Sequence[str], sources: Sequence[int | None]) -> Sentence:
    """`sources` has each word's place in the old sentence, or None for a new word."""
    parts: list[str] = []
    char_spans: list[tuple[int, int]] = []
    text_spans: list[tuple[int, int]] = []
    first = next((source for source in sources if source is not None), None)
    offset, length = 0 if first is None else old.char_spans[first][0], 0
    # Text that is already cut into tokens stays so.
    is_tokenised = len(old.words) > 1 and old.text == " ".join(old.words)
    for place, (word, source) in enumerate(zip(words, sources, strict=True)):
        gap = ""
        if place and source is not None and sources[place - 1] == source - 1:
            gap = old.gap_before(source)
        elif place:
            pair = (words[place - 1], sources[place - 1]), (word, source)
            gap = " " if is_tokenised or not _join(old, *pair) else ""
        is_same = source is not None and old.words[source] == word
        spelling = old.text_of(source, source + 1) if source is not None and is_same else word
        parts += [gap, spelling]
        text_spans.append((length + len(gap), length := length + len(gap) + len(spelling)))
        char_spans.append((offset, offset) if source is None else old.char_spans[source])
        offset = char_spans[-1][1]
    return EditedSentence(words, char_spans, "".join(parts), text_spans=text_spans)


def _join(old: Sentence, left: tuple[str, int | None], right: tuple[str, int | None]) -> bool:
    """Whether two words that have become neighbours are written without a space."""

    def touches(place: int) -> bool:
        return 0 < place < len(old.words) and not old.gap_before(place)

    (before, before_place), (after, after_place) = left, right
    if all(unicodedata.east_asian_width(letter) in "WF" for letter in (before[-1], after[0])):
        return " " not in old.text  # Korean has spaces; Chinese and Japanese have none.
    if before_place is None:
        opens = before in _OPENING
    else:  # A quotation mark or a dollar sign leans on what follows it, and on nothing before.
        opens = not before[-1].isalnum() and touches(before_place + 1) and not touches(before_place)
    if after_place is None:
        closes = after[0] in _CLOSING or after in ("'s", "n't")
    else:
        is_word = after[0].isalnum() and after.lower() not in ("n't", "n’t")
        closes = touches(after_place) and not is_word and after not in _OPENING
    return opens or closes
