"""Noticing input that is plainly in another language than a model's."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple, TypeVar

from treewright.errors import InputError
from treewright.progress import log
from treewright.runtime.store.manifest import read_manifest
from treewright.runtime.store.shipped import SHIPPED, shipped_names
from treewright.text.scripts import script_counts, scripts_of
from treewright.trees import Sentence
from treewright.trees.conventions import Language
from treewright.trees.conventions.guessing import guess_language
from treewright.trees.conventions.loading import known_words

T = TypeVar("T")

SAMPLE_CHARACTERS = 20_000
_FEWEST_LETTERS = 8
_MOST = 2 / 3
"""The share of the letters, or of the longer words, that is plainly most of them."""
_FEW_COMMON_WORDS = 0.04
"""A language's common words are about a fifth of its text."""
_SHORT_WORD = 3
"""Words up to this length are in many languages at once."""
_FEWEST_STRANGE_WORDS, _FEWEST_WITHOUT_A_GUESS = 3, 7
_PUNCTUATION = ".,;:!?¿¡()\"'“”„‘’«»…"


class _Stranger(NamedTuple):
    description: str
    reads_it: Callable[[Language], bool]


class LanguageCheck:
    """It judges the start of each input, and then looks no further, so that it costs no time."""

    def __init__(self, language: Language, *, refuses: bool) -> None:
        """Unless it `refuses` such input, it warns once."""
        self._language, self._scripts, self.refuses = language, scripts_of(language), refuses
        self.is_done = not self._scripts
        """Set once it has warned. A worker sets it too, as the process with the input checks."""

    def watch(self, items: Iterable[T], texts: Callable[[T], Iterable[str]]) -> Iterator[T]:
        """The same items, which are parts of one input. Strange ones wait for the verdict."""
        remaining, sample, stranger = iter(items), "", None
        held: list[T] = []
        for item in () if self.is_done else remaining:
            held.append(item)
            sample += " ".join(("", *texts(item)))[:SAMPLE_CHARACTERS]
            stranger = self._stranger(sample)
            if len(sample) >= SAMPLE_CHARACTERS:
                break
            if not stranger:
                yield from held
                held.clear()
        if stranger:
            self._object(stranger)
        yield from held
        yield from remaining

    def refusal(self, text: str) -> str | None:
        """Why the model cannot read this text, if it plainly cannot."""
        stranger = self._stranger(text) if self._scripts else None
        return stranger and self._objection(stranger)

    def _stranger(self, text: str) -> _Stranger | None:
        return self._other_script(text) or self._other_words(text)

    def _other_script(self, text: str) -> _Stranger | None:
        if text.isascii() and "Latin" in self._scripts:
            return None
        counts = script_counts([text])
        if counts.total() < _FEWEST_LETTERS:
            return None
        ((script, letters),) = counts.most_common(1)
        # A heading or a name in Japanese may have no kana.
        fits = script in self._scripts or (script == "Chinese" and "Japanese" in self._scripts)
        if fits or letters < _MOST * counts.total():
            return None
        return _Stranger(f"in {script} script", lambda other: script in scripts_of(other)[:1])

    def _other_words(self, text: str) -> _Stranger | None:
        """Only for a language that has a list of its words."""
        tokens = [token.strip(_PUNCTUATION) for token in text.split()]
        common = Counter(token.lower() for token in tokens if token.isalpha())
        own = sum(common[word] for word in self._language.common_words)
        if own >= _FEW_COMMON_WORDS * common.total():
            return None
        # Names say nothing about a text's language.
        longer = {t for t in tokens if t.isalpha() and t.islower() and len(t) > _SHORT_WORD}
        if len(longer) < _FEWEST_STRANGE_WORDS or not (known := known_words(self._language.code)):
            return None
        guess, strange = guess_language(common), len(longer - known)
        fewest = _FEWEST_STRANGE_WORDS if guess else _FEWEST_WITHOUT_A_GUESS
        if strange < max(fewest, _MOST * len(longer)):
            return None
        if guess:
            return _Stranger(f"in {guess.name}", lambda other: other.code == guess.code)
        return _Stranger("in another language", lambda other: False)

    def _object(self, stranger: _Stranger) -> None:
        if self.refuses:
            raise InputError(self._objection(stranger))
        self.is_done = True
        log.warning("%s", self._objection(stranger))

    def _objection(self, stranger: _Stranger) -> str:
        fitting: dict[str, str] = {}
        for name, language in _shipped_languages().items():
            if stranger.reads_it(language):
                fitting.setdefault(language.name, f"--model {name} for {language.name}")
        remedy = ", ".join(fitting.values()) or (
            "one of `treewright models`, or make one from a treebank with `treewright train`"
        )
        reads = self._language.name or f"{self._scripts[0]} script"
        message = f"this text seems to be {stranger.description}, but the model reads {reads}"
        if self.refuses:
            return f"{message}; choose {remedy}, or name --model en to parse it anyway"
        return f"{message}, so its trees will be wrong; choose {remedy}"


@cache
def _shipped_languages() -> dict[str, Language]:
    return {name: read_manifest(SHIPPED / name).conventions.language for name in shipped_names()}


def texts_of(sentences: Iterable[Sentence]) -> Iterator[str]:
    return (sentence.text for sentence in sentences)
