"""Empty elements: leaves such as `(-NONE- *T*-1)`, which stand for no word of the text."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from treewright.trees.sentence import Sentence

TRACE_TAG = "-NONE-"
NULL = "∅"
"""The empty element of textbooks, which is drawn without its tag."""

_VLSP_TRACE = re.compile(r"\*[ETO]\*(-\d+)?")
_INDEXED = re.compile(r"(.+)-([0-9]{1,9})")


def is_trace(tag: str, word: str) -> bool:
    """Whether a tagged word is an empty element, in the Penn or the Vietnamese style."""
    return tag.startswith(TRACE_TAG) or (word[0] == "*" and bool(_VLSP_TRACE.fullmatch(word)))


def split_element(word: str) -> tuple[str, int | None]:
    """An empty element's type and its antecedent's index: `*T*` and 1 for `*T*-1`."""
    found = _INDEXED.fullmatch(word)
    return (found[1], int(found[2])) if found else (word, None)


@dataclass(frozen=True, slots=True, kw_only=True)
class SentenceWithEmpties(Sentence):
    """`words` and `char_spans` have an entry for every leaf. The text is that of `spoken`."""

    spoken: Sentence
    spoken_before: Sequence[int]
    """How many spoken words come before each leaf, and lastly how many there are."""

    def char_span_of(self, start: int, end: int) -> tuple[int, int]:
        first, last = spoken_span(self, start, end)
        if first == last and start < end:
            return self.char_spans[start]
        return self.spoken.char_span_of(first, last)

    def gap_before(self, place: int) -> str:
        first, last = spoken_span(self, place, place + 1)
        return self.spoken.gap_before(first) if 0 < first < last else ""

    def text_of(self, start: int, end: int) -> str:
        return self.spoken.text_of(*spoken_span(self, start, end))


def with_empties(spoken: Sentence, words: Sequence[str], empties: dict[int, bool]) -> Sentence:
    """`empties` has each one's place in `words`, and whether it leans on the word before it."""
    before = list(accumulate((place not in empties for place in range(len(words))), initial=0))
    spans = spoken.char_spans or [(0, 0)]
    char_spans = []
    for place, count in enumerate(before[:-1]):
        if place not in empties:
            char_spans.append(spans[count])
        else:
            offset = spans[count - 1][1] if empties[place] else spans[count][0]
            char_spans.append((offset, offset))
    return SentenceWithEmpties(words, char_spans, spoken.text, spoken=spoken, spoken_before=before)


def spoken(sentence: Sentence) -> Sentence:
    """The sentence without its empty elements."""
    return sentence.spoken if isinstance(sentence, SentenceWithEmpties) else sentence


def spoken_span(sentence: Sentence, start: int, end: int) -> tuple[int, int]:
    """A span of leaves, counted in spoken words."""
    if isinstance(sentence, SentenceWithEmpties):
        return sentence.spoken_before[start], sentence.spoken_before[end]
    return start, end
