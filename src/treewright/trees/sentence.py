"""A tokenised sentence: what a model reads, and where a tree's words came from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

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
