"""Which script text is written in."""

from __future__ import annotations

import functools
import unicodedata
from collections import Counter
from collections.abc import Iterable

from treewright.trees.conventions import Language

WITHOUT_SPACES = frozenset({"Chinese", "Japanese", "Thai", "Lao", "Khmer", "Myanmar", "Tibetan"})
UNSPACED_LETTERS = (
    "\u0e00-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u31f0-\u31ff\u3400-\u4dbf\u4e00-\u9fff"
    "\uf900-\ufaff\uff66-\uff9f\U00020000-\U000323af"
)
"""Those scripts' blocks, as the inside of a character class."""

_KANA = ("HIRAGANA", "KATAKANA", "KATAKANA-HIRAGANA")
_LEAST_KANA = 0.1
"""The share of kana that makes Chinese characters Japanese."""
_WEIGHTS = {"Chinese": 2, "Japanese": 2, "Hangul": 2}
"""A character of these says as much as a few letters do."""


@functools.lru_cache(maxsize=1 << 14)
def _script_of(character: str) -> str:
    if unicodedata.category(character) not in ("Lu", "Ll", "Lo"):
        return ""
    # A letter's name starts with its script, once full-width and styled forms are undone.
    name = unicodedata.name(unicodedata.normalize("NFKC", character)[0], "").partition(" ")[0]
    return "Japanese" if name in _KANA else "Chinese" if name == "CJK" else name.title()


def script_counts(texts: Iterable[str]) -> Counter[str]:
    """How much of the texts' letters each script has."""
    found: Counter[str] = Counter()
    for character, count in Counter("".join(texts)).items():
        if script := _script_of(character):
            found[script] += count * _WEIGHTS.get(script, 1)
    if found["Japanese"] > _LEAST_KANA * found["Chinese"]:
        found["Japanese"] += found.pop("Chinese", 0)
    return found


def main_scripts(texts: Iterable[str]) -> tuple[str, ...]:
    """Those with a tenth of the letters or more, the commonest first."""
    counts = script_counts(texts)
    return tuple(script for script, n in counts.most_common() if 10 * n >= counts.total())


def scripts_of(language: Language) -> tuple[str, ...]:
    """Those of its treebank, or else of its common words. Empty if neither is known."""
    return language.learned.scripts if language.learned else main_scripts(language.common_words)
