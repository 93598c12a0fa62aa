"""Silver trees: which raw sentences suit training, and how far several parsers agree on them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from treewright.trees import Tree

FEWEST_WORDS, MOST_WORDS, LONGEST_WORD = 5, 100, 49
_MARKUP = re.compile(r"[<>{}|\\^]|://|==|\[\[")


def is_prose(words: Sequence[str]) -> bool:
    """Whether a sentence is of an ordinary length, and free of markup."""
    return (
        FEWEST_WORDS <= len(words) <= MOST_WORDS
        and max(map(len, words)) <= LONGEST_WORD
        and not _MARKUP.search("".join(words))
    )


def silver_settings(settings: dict[str, Any], gold: int, silver: int) -> dict[str, Any]:
    """A pass takes as many silver trees as gold ones, but by default none twice."""
    return {"data.silver_ratio": min(1.0, silver / gold)} | settings


def votes(first: Tree, second: Tree, alone: Sequence[Tree]) -> int | None:
    """How many members make the two ensembles' tree alone; None if the ensembles differ."""
    phrases = first.brackets()
    if phrases != second.brackets():
        return None
    return sum(tree.brackets() == phrases for tree in alone)
