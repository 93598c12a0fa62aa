"""The one warning for text that is mostly in another script than a model's."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from treewright.progress import log
from treewright.runtime.store.manifest import read_manifest
from treewright.runtime.store.shipped import SHIPPED, shipped_names
from treewright.text.scripts import script_counts, scripts_of
from treewright.trees import Sentence
from treewright.trees.conventions import Language

T = TypeVar("T")

_FEWEST_LETTERS = 8
_SAMPLE_CHARACTERS = 20_000
_MOST = 2 / 3
"""The share of the letters that is plainly most of them."""


class ScriptCheck:
    """It judges the start of each input, and then looks no further, so that it costs no time."""

    def __init__(self, language: Language) -> None:
        self.scripts = scripts_of(language)
        self.is_done = not self.scripts
        """Set once it has warned. A worker sets it too, as the process with the input checks."""

    def watch(self, items: Iterable[T], texts: Callable[[T], Iterable[str]]) -> Iterator[T]:
        """The same items, which are parts of one input."""
        remaining, sample = iter(items), ""
        if not self.is_done:
            for item in remaining:
                sample += " ".join(texts(item))[:_SAMPLE_CHARACTERS]
                if len(sample) >= _SAMPLE_CHARACTERS:
                    remaining = itertools.chain([item], remaining)
                    break
                yield item
            self.judge(sample)
        yield from remaining

    def judge(self, text: str) -> None:
        if self.is_done or (text.isascii() and "Latin" in self.scripts):
            return
        counts = script_counts([text])
        if counts.total() < _FEWEST_LETTERS:
            return
        ((script, letters),) = counts.most_common(1)
        # A heading or a name in Japanese may have no kana.
        fits = script in self.scripts or (script == "Chinese" and "Japanese" in self.scripts)
        if not fits and letters >= _MOST * counts.total():
            self.is_done = True
            log.warning(
                "most of this text is in %s script, but the model reads %s script, so its trees "
                "will be wrong; %s",
                *(script, self.scripts[0], _remedy(script)),
            )


def texts_of(sentences: Iterable[Sentence]) -> Iterator[str]:
    return (sentence.text for sentence in sentences)


def _remedy(script: str) -> str:
    fitting: dict[str, str] = {}
    for name in shipped_names():
        language = read_manifest(SHIPPED / name).conventions.language
        if script in scripts_of(language)[:1]:
            fitting.setdefault(language.name, name)
    if not fitting:
        return "no shipped model reads it, so make one from a treebank with `treewright train`"
    choices = ", ".join(f"{name} for {language}" for language, name in fitting.items())
    return f"choose another with --model: {choices}"
