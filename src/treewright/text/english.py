"""Where English sentences end, judged by the tokens on each side and the language's lists."""

from __future__ import annotations

import functools
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from treewright.text.boundaries import Passage
from treewright.text.shapes import EMOTICON
from treewright.text.tokens import titles
from treewright.trees.conventions import Language

_STOPS = ".?!…。！？‼⁇⁈⁉"
_RULE = re.compile(r"[-=_*~#]{4,}")
_ADDRESS = re.compile(r"\w+://|www\.")
_DATE = re.compile(r"\d\d?/\d\d?/\d{2,4}|\d{4}-\d\d-\d\d")
_TIME = re.compile(r"\d\d?:\d\d")
_EMOTICON = re.compile(EMOTICON)
_PART_OF_A_TIME = re.compile(r"[AP]M|[A-Z]{2,3}T|UTC|\w+days?|Eastern|Central|Mountain|Pacific")
_SHORT_OPENING = 5
"""The most tokens in a greeting, or in a phrase such as "In the U.S."."""
_LONGEST_SPEAKER = 6
_WANTED_TO_KNOW = ["wanted", "to", "know"]


class _Lists(NamedTuple):
    titles: set[str]
    openers: set[str]
    never_last: set[str]
    speech_verbs: set[str]
    sign_offs: set[str]


@functools.lru_cache(maxsize=32)
def _lists(language: Language) -> _Lists:
    others = (set(getattr(language, name)) for name in _Lists._fields[1:])
    return _Lists({f"{title}." for title in titles(language)}, *others)


def english_ends(passage: Passage, language: Language) -> Iterator[int]:
    words, spans = passage.words, passage.spans
    rules = _English(words, language)
    start = 0
    for at, last in enumerate(words[:-1], 1):
        if at in passage.breaks:
            start = max(start, at)
        if at <= start or at - 1 in passage.markers:
            continue
        if last[-1] in _STOPS:
            after = passage.after_stop(at - 1)
            if after and rules.ends_at_stop(start, at - 1, after):
                yield (start := after)
        elif last.isalpha() and words[at].islower():
            continue  # Most places are like this, and need no more thought.
        elif spans[at - 1][1] < spans[at][0] and rules.ends_without_stop(start, at):
            yield (start := at)


class _English:
    """The rules, for one passage's tokens as `shape` spells them.

    `start` is the sentence's first token, and `at` the one that would start the next.
    """

    def __init__(self, words: Sequence[str], language: Language) -> None:
        self._words = words
        self._lists = _lists(language)

    def ends_at_stop(self, start: int, stop: int, at: int) -> bool:
        """Whether the sentence ends with the token `stop` and the closing marks after it."""
        words, openers = self._words, self._lists.openers
        mark = words[stop]
        if mark == ".":
            return True
        # The first word may stand behind a quote or a bracket.
        first = next((i for i in range(at, min(at + 3, len(words))) if words[i][0].isalnum()), at)
        following = words[first]
        if mark[0] not in _STOPS:
            return self._ends_at_abbreviation(start, stop, first)
        if not mark.strip(".… "):
            return stop > start and following[0].isupper() and following != "I"
        if self._is_speech_tag(at, quoted=words[at - 1] in ('"', "'", "''")):
            return False
        if words[at - 1] == ")" and words[start] != "(":
            return following in openers
        # "They sued Yahoo! last year."
        in_name = mark == "!" and stop > start + 1 and words[stop - 1].istitle()
        return not (in_name and following.islower() and following.title() not in openers - {"And"})

    def _ends_at_abbreviation(self, start: int, stop: int, at: int) -> bool:
        words, lists = self._words, self._lists
        abbreviation, following = words[stop], words[at]
        if abbreviation in lists.titles:
            return False
        if stop - start < _SHORT_OPENING and words[start].lower() in lists.never_last:
            return following in lists.openers and following != "I"
        if following in lists.openers or (words[at - 1] == "]" and following.istitle()):
            return True
        if not following.istitle() or _PART_OF_A_TIME.fullmatch(following):
            return False
        if abbreviation in ("etc.", "a.m.", "p.m."):
            return following in lists.titles or following[-1] != "."
        return at + 1 < len(words) and words[at + 1] in ("the", "your", "it")  # "2 oz. Add the"

    def _is_speech_tag(self, at: int, *, quoted: bool) -> bool:
        """Such as "Marta asked". "She asked", with its capital, is a new sentence."""
        words = self._words
        first = words[at]
        if not (quoted or first in ("he", "she")) or (
            first in self._lists.openers and first != "I"
        ):
            return False
        for index in range(at + 1, min(at + _LONGEST_SPEAKER + 1, len(words))):
            word = words[index]
            if word in self._lists.speech_verbs or words[index : index + 3] == _WANTED_TO_KNOW:
                return not {"nothing", "that", "no"}.intersection(words[index + 1 : index + 2])
            names_speaker = word[0].isupper() or "'s" in (word, words[index - 1])
            if not (names_speaker or word.endswith("ly") or word in ("and", "-", "had", "would")):
                break
        return False

    def ends_without_stop(self, start: int, at: int) -> bool:
        """In mail and on the web, headings, greetings and links often have no stop."""
        words = self._words
        last, following = words[at - 1], words[at]
        if not following[0].isupper():
            if self._is_time_stamp(at):
                return last == ">" or last[0].isupper() or "@" in last
            return bool(_ADDRESS.match(last) and _ADDRESS.match(following))
        date = at - 3 if last in ("AM", "PM") else at - 2
        if date >= start and self._is_time_stamp(date):
            return not _PART_OF_A_TIME.fullmatch(following)
        if _RULE.fullmatch(last) or _EMOTICON.fullmatch(last):
            return at - start > 1 or len(last) > 3
        if last == ">":
            return at - start > 2 and "@" in words[at - 2]
        if last == ",":
            return 1 < at - start <= _SHORT_OPENING and self._ends_greeting(start, at)
        if last.lower() in self._lists.never_last or not (last[-1].isalnum() or last in ")]"):
            return False
        return self._opens(at, 2)

    def _is_time_stamp(self, at: int) -> bool:
        words = self._words
        return bool(
            _DATE.fullmatch(words[at]) and words[at + 1 : at + 2] and _TIME.match(words[at + 1])
        )

    def _ends_greeting(self, start: int, at: int) -> bool:
        *greeting, _ = self._words[start:at]
        if greeting[-1].lower() in self._lists.sign_offs and greeting[0][0].isupper():
            return self._words[at] != "I"
        return all(word[0].isupper() for word in greeting) and self._opens(at, 1)

    def _opens(self, at: int, plain_words: int) -> bool:
        """Whether only a sentence's start explains the capital here.

        Lowercase words must follow, or this could be a title: "Gone With the Wind".
        """
        word = self._words[at]
        if word not in self._lists.openers or len(word) == 1 or word in self._always_capitalised:
            return False
        after = self._words[at + 1 : at + 1 + plain_words]
        if after[:1] == [","]:
            return word.lower() not in self._lists.never_last
        return len(after) == plain_words and all(w.islower() or w in ("I", ",") for w in after)

    @functools.cached_property
    def _always_capitalised(self) -> set[str]:
        """The passage's words that have a capital where no sentence starts, as "to You" has."""
        pairs = itertools.pairwise(self._words)
        return {word for last, word in pairs if last in self._lists.never_last}
