"""Where sentences end, once learned rules have given abbreviations and ordinals their stops."""

from __future__ import annotations

import functools
from collections.abc import Iterator

import regex

from treewright.text.boundaries import TRAILING, Passage, sentencex_stops
from treewright.text.learned_tokens import splitter_of
from treewright.trees.conventions import Language
from treewright.trees.conventions.types import UNKNOWN_LANGUAGE

_STOP = regex.compile(r"[\p{STerm}…]+")
# French sets its closing quote off by spaces; in Chinese, the next word touches it.
_CLOSER = regex.compile(r"[”’»]|\s++[»”](?!\w)|\s*+\p{Pe}")
_QUOTATION = regex.compile(
    r"(?:「[^「」]{1,300}+」|『[^『』]{1,300}+』|（[^（）]{1,300}+）)(?=[\p{Hiragana}、。])"
)
_PARTICLE = regex.compile(
    r"と(?!ころ|ても|にかく|もかく|き|うとう)|って|など|[をがのはにや]\P{Hiragana}"
)
_BULLET = regex.compile(r"[■-◿★☆]\w")
_GOES_ON = ",;:、，；："
_SHORT_WORD = 5


def learned_ends(text: str, passage: Passage, language: Language) -> Iterator[int]:
    """The index of each token that starts a sentence, but the first."""
    splitter, words, spans = splitter_of(language), passage.words, passage.spans
    learned = splitter.learned
    quoted = _in_quotations(text) if learned.segmenter else set()
    proposed = functools.cache(lambda: set(sentencex_stops(text, language.code)))
    start = 0
    for at, word in enumerate(words[:-1]):
        if word[-1].isalnum() or at < start or at in passage.markers or spans[at][0] in quoted:
            continue
        is_stop = word in learned.stops or _STOP.fullmatch(word)
        if not (is_stop or word[-1] == "."):
            continue
        after = _after_closers(text, passage, at)
        if after > passage.last_word or not _may_start(text, passage, at, after, language):
            continue
        following = words[at + 1 : at + 4]
        if not is_stop:
            if passage.goes_on(at):
                continue
            if not learned.keeps_last_stop or splitter.is_inner_stop(word[:-1], following):
                continue
        elif word == "." and at and spans[at - 1][1] == spans[at][0]:
            before = words[at - 1]
            if splitter.is_inner_stop(before, following):
                continue
            # A small treebank shows few abbreviations, and sentencex lists many languages'.
            may_be_listed = before.isalpha() and len(before) <= _SHORT_WORD and not language.titles
            is_plain = words[after][0].isalnum() and words[after] not in learned.openers
            is_spaced = spans[at][1] < spans[at + 1][0]
            # For an unknown language it has English ones, such as "no.", which may be words.
            may_be_listed &= language.code != UNKNOWN_LANGUAGE or before.istitle()
            if may_be_listed and is_plain and is_spaced and spans[at][1] not in proposed():
                continue
        yield (start := after)


def _in_quotations(text: str) -> set[int]:
    """The places inside Japanese quotations and brackets after which their sentence goes on."""
    quotations = filter(_is_part, _QUOTATION.finditer(text))
    return {at for quotation in quotations for at in range(*quotation.span())}


def _is_part(quotation: regex.Match[str]) -> bool:
    text, end = quotation.string, quotation.end()
    return text[end] in "、。" or not _STOP.match(text, end - 2) or bool(_PARTICLE.match(text, end))


def _after_closers(text: str, passage: Passage, stop: int) -> int:
    """The first token after the stop and the marks that it takes along."""
    spans = passage.spans
    position = spans[stop][1]
    while True:
        trailing = TRAILING.match(passage.shaped, position)
        assert trailing
        if not (closer := _CLOSER.match(text, trailing.end())):
            break
        position = closer.end()
    at = stop + 1
    while at < len(spans) and spans[at][1] <= trailing.end() and at not in passage.breaks:
        if _BULLET.match(text, spans[at][0]):
            break
        at += 1
    return at


def _may_start(text: str, passage: Passage, stop: int, at: int, language: Language) -> bool:
    words, spans = passage.words, passage.spans
    mark, first = words[stop], words[at]
    if first[0] in _GOES_ON or _STOP.match(first):
        return False
    following = next((word for word in words[at : at + 3] if word[0].isalnum()), first)
    touches = spans[at - 1][1] == spans[at][0]
    if not mark.strip(".…"):
        if mark != ".":
            return stop > 0 and not touches and (following[0].isupper() or first in "¿¡")
        is_attached = first != following and spans[at][1] == spans[at + 1][0]  # "Ven. —dijo"
        return not (following[0].islower() and (touches or at > stop + 1 or is_attached))
    if mark in "。｡．":
        return True
    if language.learned and language.learned.segmenter:
        return not _PARTICLE.match(text, spans[at][0])
    # "Quoi ? dit-il", "Why?" she asked, and an address's query.
    return not (following[0].islower() or (touches and first[0].isdecimal()))
