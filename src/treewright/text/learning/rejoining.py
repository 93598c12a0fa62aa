"""A treebank's sentences as people write them, and how well a language's rules split them again.

Treebanks keep no spacing, so this follows ordinary typography. It never consults what was learned.
"""

from __future__ import annotations

import html
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from treewright import limits
from treewright.text.learned_tokens import written
from treewright.text.normalize import restore_brackets
from treewright.text.scripts import WITHOUT_SPACES, main_scripts
from treewright.text.sentences import split_passage
from treewright.text.shapes import CharSpan
from treewright.trees.conventions import Language

_SPACE_BEFORE = {"fr": "?!:;%"}
_QUOTES = {"fr": ("«", "»"), "is": ("„", "“"), "de": ("„", "“"), "en": ("“", "”")}
_SPACED_QUOTES = ("fr",)
_TOUCHING_DASHES = ("es", "ca")
"""Languages whose dashes touch what they enclose, as brackets do: "vino —dijo— ayer"."""
_CLOSING = ",.;:!?%‰…。、，！？।॥،؛؟"
_STOPS = ".!?…。！？।؟"
_DASHES = ("-", "--", "–", "—")
_CONJUNCTIONS = {
    *(",", "/", "and", "or", "to", "und", "oder", "bzw.", "bis", "sowie", "en", "of", "tot", "als"),
    *("og", "eða", "sem", "och", "eller", "ja", "tai", "või", "és", "vagy", "et", "ou", "y", "i"),
}
_PARAGRAPH_SENTENCES = 5
_ENTITY = re.compile(r"\\?(&#?\w+;)")


class Tagged(NamedTuple):
    words: Sequence[str]
    tags: Sequence[str | None]


class Rejoined(NamedTuple):
    text: str
    tokens: list[CharSpan]
    sentences: list[CharSpan]


class SplittingScores(NamedTuple):
    token_f1: float
    sentence_f1: float


def is_conjunction(word: str) -> bool:
    """Next to one of these, a hyphen stands for a missing part: "import en -export"."""
    return word in _CONJUNCTIONS


def is_possessive(word: str) -> bool:
    """Such as "Jenkins'", which is no elision."""
    return len(word) > 3 and word.endswith(("s'", "s’"))


def is_spaced_in_unspaced_text(before: str, word: str) -> bool:
    """Only words of another script are: "New York"."""
    pair = before[-1:] + word[0]
    return len(pair) == 2 and pair.isascii() and pair.isalnum() and not pair[0].isdecimal()


def rejoin(sentences: Sequence[Tagged], language: Language) -> Iterator[Rejoined]:
    """Paragraphs of a few sentences. One without a stop ends its paragraph, as a heading does."""
    scripts = main_scripts(word for sentence in sentences for word in sentence.words)
    has_spaces = not (scripts and scripts[0] in WITHOUT_SPACES)
    text, tokens, spans = "", list[CharSpan](), list[CharSpan]()
    for number, sentence in enumerate(sentences, 1):
        words = [_as_written(word) for word in sentence.words]
        pieces = _spaced(words, sentence.tags, language) if has_spaces else _unspaced(words)
        text += " " * bool(text and has_spaces)
        first = len(tokens)
        for gap, word in pieces:
            text += gap + word
            tokens.append((len(text) - len(word), len(text)))
        spans.append((tokens[first][0], len(text)))
        last = next((word for word in reversed(words) if not _closes(word)), "")
        has_stop = last.endswith(tuple(_STOPS))
        if len(spans) == _PARAGRAPH_SENTENCES or not has_stop or number == len(sentences):
            yield Rejoined(text, tokens, spans)
            text, tokens, spans = "", [], []


def splitting_scores(sentences: Sequence[Tagged], language: Language) -> SplittingScores:
    """A token or a sentence is right when both of its ends are."""
    right, total = [0, 0], [0, 0]
    for text, *gold in rejoin(sentences, language):
        found = split_rejoined(text, language)
        for kind in range(2):
            right[kind] += len(set(gold[kind]) & set(found[kind]))
            total[kind] += len(gold[kind]) + len(found[kind])
    return SplittingScores(*(200 * r / max(t, 1) for r, t in zip(right, total, strict=True)))


def split_rejoined(text: str, language: Language) -> tuple[list[CharSpan], list[CharSpan]]:
    """The places of the tokens and of the sentences that a parser would get."""
    text = text[: limits.UNBROKEN_CHARACTERS]
    found = [s.char_spans for s in split_passage(text, 0, language, warn=lambda _: None)]
    return [span for spans in found for span in spans], [(s[0][0], s[-1][1]) for s in found]


def _as_written(word: str) -> str:
    word = _ENTITY.sub(lambda match: html.unescape(match[1]), restore_brackets(word)) or word
    return {"``": "“", "''": "”"}.get(word) or written(word.replace("\\/", "/"))


def _opens(word: str) -> bool:
    return len(word) == 1 and (word in "¿¡" or unicodedata.category(word) == "Ps")


def _closes(word: str) -> bool:
    return len(word) == 1 and (word in "\"'“" or unicodedata.category(word) in ("Pe", "Pf"))


def _unspaced(words: list[str]) -> list[tuple[str, str]]:
    pairs = zip(["", *words], words, strict=False)
    return [(" " * is_spaced_in_unspaced_text(before, word), word) for before, word in pairs]


def _spaced(
    words: list[str], tags: Sequence[str | None], language: Language
) -> list[tuple[str, str]]:
    """Each word with the space before it."""
    quotes = _QUOTES.get(language.code, '""')
    inside_quotes = "\xa0" * (language.code in _SPACED_QUOTES)
    opening = _opening_marks(words, language)
    pieces: list[tuple[str, str]] = []
    gap = ""
    for at, word in enumerate(words):
        before, after = words[at - 1] if at else "", "".join(words[at + 1 : at + 2])
        next_gap = " "
        if at in opening:
            space = inside_quotes if word in '"«»' else ""
            gap, next_gap = (gap, space) if opening[at] else (space if at else "", " ")
            gap = "" if word in _DASHES and before == word else gap
            word = quotes[not opening[at]] if word == '"' else word
        elif word[0] in _SPACE_BEFORE.get(language.code, "") and not word[-1].isalnum():
            gap = "\xa0" if at else ""
        elif _is_link(before, word, after, tags[at], language):
            gap = next_gap = ""
        elif not word.strip(_CLOSING) or _closes(word) or _is_clitic(before, word, language):
            gap = ""
        elif _opens(word) or _is_elided(word, after, language):
            next_gap = ""
        if word == "." and before.endswith(".") and before[0].isalnum():
            pieces[-1] = (pieces[-1][0], before[:-1])  # One stop serves "etc." and its sentence.
        pieces.append((gap, word))
        gap = next_gap
    return pieces


def _opening_marks(words: list[str], language: Language) -> dict[int, bool]:
    """For each quote, and each dash that encloses, whether it opens."""
    found = {at: word in "«„‘“" for at, word in enumerate(words) if word in set("«»„‘’“”")}
    paired = ['"', "'", "`", *(_DASHES if language.code in _TOUCHING_DASHES else ())]
    for mark in paired:
        is_open = mark == "'" and "`" in words
        for at in (at for at, word in enumerate(words) if word == mark):
            before, after = words[at - 1] if at else "", "".join(words[at + 1 : at + 2])
            if mark in _DASHES and before == mark:
                found[at] = found.get(at - 1, True)
            elif not (mark in _DASHES and before[-1:].isdecimal() and after[:1].isdecimal()):
                # A quotation may have begun in an earlier sentence.
                must_close = not after.strip(",.;:)") or (mark == "'" and before.endswith("s"))
                found[at] = is_open = mark == "`" or not (is_open or must_close)
    return found


def _is_link(before: str, word: str, after: str, tag: str | None, language: Language) -> bool:
    """A mark with no space on either side."""
    if not (before[-1:].isalnum() and after[:1].isalnum()):
        return False
    is_range = word in _DASHES and before[-1].isdecimal() and after[0].isdecimal()
    return is_range or word in ("/", *language.split_at) or tag == "HYPH"


def _is_clitic(before: str, word: str, language: Language) -> bool:
    if word.lower().replace("’", "'") in language.clitics:
        return bool(before)
    is_marked = word[0] == "-" and word[1:2].isalpha()
    return is_marked and before[-1:].isalpha() and not is_conjunction(before)


def _is_elided(word: str, after: str, language: Language) -> bool:
    """Whether the next word follows at once, as after "l'", "ex-" and an English "$"."""
    if word == "$" or word in language.currencies:
        return after[:1].isdecimal()
    if not word[-2:-1].isalpha():
        return False
    if word[-1] == "-":
        return after[:1].isalpha() and not is_conjunction(after)
    return word[-1] in "'’" and not is_possessive(word)
