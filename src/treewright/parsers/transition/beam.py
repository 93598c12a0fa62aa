"""Beam search, in lock-step: each sentence's parses are rows of one State."""

from __future__ import annotations

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from treewright.parsers.transition.constraints import Constraints
from treewright.parsers.transition.state import LabelledSpan, Phrases, Scorer, State
from treewright.parsers.transition.systems import TransitionSystem

_CREDIT, _MOST_CREDITS = 2.0, 3


class Beam(NamedTuple):
    width: int
    trees: int = 0
    """How many distinct trees to collect."""
    margin: float = np.inf
    """Drop a parse once its log-probability is this far under the greedy one's."""
    temperature: float = 1.0
    """Divides the scorer's logits."""


class SearchResult(NamedTuple):
    greedy: list[int]
    """Each sentence's last node when the best action is always taken."""
    ranked: list[dict[Phrases, float]]
    """Each sentence's trees and their log-probabilities, best first."""
    scores: np.ndarray
    """For each node of the pool, the log-probability of the actions that led to it."""


def search(
    system: TransitionSystem,
    state: State,
    scorer: Scorer,
    beam: Beam,
    constraints: Constraints | None = None,
) -> SearchResult:
    """Search from a fresh state.

    The greedy parse is never dropped, so the best tree scores at least as well as it does.
    """
    greedy = state.top.copy()
    ranked: list[dict[Phrases, float]] = [{} for _ in greedy]
    greedy_scores, to_beat = np.zeros(len(greedy)), np.full(len(greedy), -np.inf)
    scores, is_greedy = np.zeros(len(greedy)), np.ones(len(greedy), bool)
    node_scores = [scores]
    while len(state.top):
        logits, sentences = scorer(state), state.now.sentence
        allowed, progress = constraints.moves(state) if constraints else (system.legal(state), None)
        totals = scores[:, None] + _log_softmax(logits.astype(np.float64) / beam.temperature)
        greedy_rows = np.flatnonzero(is_greedy)
        greedy_actions = np.where(allowed[greedy_rows], logits[greedy_rows], -np.inf).argmax(axis=1)
        greedy_scores[sentences[greedy_rows]] = totals[greedy_rows, greedy_actions]
        is_greedy_move = np.zeros_like(allowed)
        is_greedy_move[greedy_rows, greedy_actions] = True

        # Scores only fall, so a parse that is under the last wanted tree can never pass it.
        threshold = np.maximum(to_beat, greedy_scores - beam.margin)[sentences, None]
        rows, actions = np.nonzero(is_greedy_move | (allowed & (totals > threshold)))
        progress = None if progress is None else progress[rows, actions]
        kept = _beam_ranks(sentences[rows], totals[rows, actions], progress) < beam.width
        kept |= is_greedy_move[rows, actions]
        rows, actions = rows[kept], actions[kept]
        scores, is_greedy = totals[rows, actions], is_greedy_move[rows, actions]
        state.select(rows)
        system.apply(state, actions)
        node_scores.append(scores)

        finished = state.finished()
        if not finished.any():
            continue
        greedy[state.now.sentence[finished & is_greedy]] = state.top[finished & is_greedy]
        for row in np.flatnonzero(finished).tolist() if beam.trees else ():
            sentence = state.now.sentence[row]
            trees, spans = ranked[sentence], state.phrases(int(state.top[row]))
            phrases = constraints.shown(sentence, spans) if constraints else system.shown(spans)
            # Hidden phrases let several action sequences print alike. The likeliest counts.
            trees[phrases] = max(float(scores[row]), trees.get(phrases, -np.inf))
            if len(trees) >= beam.trees:
                to_beat[sentence] = sorted(trees.values())[-beam.trees]
        state.select(~finished)
        scores, is_greedy = scores[~finished], is_greedy[~finished]
    ranked = [dict(sorted(t.items(), key=lambda tree: -tree[1])[: beam.trees]) for t in ranked]
    return SearchResult(greedy.tolist(), ranked, np.concatenate(node_scores))


def best_supported(ranked: dict[Phrases, float]) -> Phrases:
    """The tree that can expect the fewest wrong and missing phrases, if one of these is right.

    Several trees that agree on a phrase can outvote the likeliest one, which wins a tie.
    """
    if len(ranked) < 3:
        return next(iter(ranked))
    highest, total, votes = max(ranked.values()), 0.0, defaultdict[LabelledSpan, float](float)
    for tree, score in ranked.items():
        weight = math.exp(score - highest)
        total += weight
        for phrase in set(tree):
            votes[phrase] += weight
    return max(ranked, key=lambda tree: math.fsum(votes[p] - total / 2 for p in set(tree)))


def readings(ranked: dict[Phrases, float], count: int) -> dict[Phrases, float]:
    """The best tree, and the others that are most worth showing beside it, by falling score.

    A sure parser gives any stray bracket about the odds that it gives a whole other reading. So a
    tree has credit for each span in which it differs from the best, up to a few.
    """
    best, *others = ranked

    def worth(tree: Phrases) -> float:
        changed = {span[1:] for span in set(tree).symmetric_difference(best)}
        return ranked[tree] + _CREDIT * min(len(changed), _MOST_CREDITS)

    chosen = {best, *sorted(others, key=worth, reverse=True)[: count - 1]}
    return {tree: score for tree, score in ranked.items() if tree in chosen}


def _log_softmax(logits: np.ndarray) -> np.ndarray:
    shifted = logits - logits.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))


def _beam_ranks(
    sentences: np.ndarray, scores: np.ndarray, progress: np.ndarray | None
) -> np.ndarray:
    """Each candidate's rank in its sentence's beam.

    Under constraints, the best candidate at each level of progress comes before any second best.
    Otherwise parses that put off a constraint's cost, with needless phrases, would push out
    those that have paid it.
    """
    keys = [-scores]
    if progress is not None:
        keys.append(_ranks(sentences * (progress.max(initial=0) + 1) + progress, keys))
    return _ranks(sentences, keys)


def _ranks(groups: np.ndarray, keys: list[np.ndarray]) -> np.ndarray:
    """Each item's rank in its group, chiefly by the last key. Ties go to the first item."""
    order = np.lexsort((*keys, groups))
    ranks, ordered = np.empty_like(order), groups[order]
    ranks[order] = np.arange(len(order)) - np.searchsorted(ordered, ordered)
    return ranks
