"""What `train` reports of how a model will split raw text."""

from __future__ import annotations

from typing import TYPE_CHECKING

from treewright.progress import log
from treewright.text.learning.rejoining import Tagged, splitting_scores
from treewright.text.normalize import normalize_words
from treewright.text.scripts import WITHOUT_SPACES

if TYPE_CHECKING:
    from treewright.training.treebank import Treebank

_MOST_SENTENCES = 2_000
_FEWEST_WORDS = 500
"""Fewer dev words say too little about other text."""
_LOW_F1, _LOW_F1_WITHOUT_SPACES = 97.0, 90.0


def dev_token_f1(treebank: Treebank) -> float | None:
    """Log and return the token F1 on the rejoined dev sentences, unless it would mislead."""
    if treebank.config.conventions is not None:
        return None  # An earlier stage has said it, and the dev trees may be a teacher's.
    language = treebank.conventions.language
    scripts = language.learned.scripts if language.learned else ()
    has_spaces = not WITHOUT_SPACES.intersection(scripts[:1])
    dev = [Tagged(tree.words, tree.tags) for tree in treebank.dev[:_MOST_SENTENCES] if tree]
    words = sum(len(sentence.words) for sentence in dev)
    if not treebank.dev_is_unseen or words < _FEWEST_WORDS or _is_training_data(treebank):
        if language.learned:
            say = log.info if has_spaces else log.warning
            say(
                "there are too few unseen dev trees to measure how raw text is split; "
                "look at the tokens of a few parses"
            )
        return None
    scores = splitting_scores(dev, language)
    log.info(
        "Raw text: token F1 %.2f and sentence F1 %.2f, on %s dev sentences rejoined as people "
        "write them",
        *(*scores, f"{len(dev):,}"),
    )
    if scores.token_f1 < (_LOW_F1 if has_spaces else _LOW_F1_WITHOUT_SPACES):
        log.warning(
            "raw text will often be split unlike these trees; train on more of them, give "
            "--language a file of rules (see docs/conventions.md), or parse with --input tokens"
        )
    return round(scores.token_f1, 2)


def _is_training_data(treebank: Treebank) -> bool:
    """Whether most dev sentences are also among those that the rules were learned from."""
    seen = {example.words for example in treebank.examples()}
    repeats = sum(tuple(normalize_words(tree.words)) in seen for tree in treebank.dev)
    return 2 * repeats > len(treebank.dev)
