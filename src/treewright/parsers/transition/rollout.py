"""Walking sentences to the end for training, along the gold actions or the model's own."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

import numpy as np

from treewright.parsers.transition.oracle import DynamicOracle, EndChooser
from treewright.parsers.transition.state import (
    CLOSE,
    FIRST_OPEN,
    HIDDEN_LABEL,
    LabelledSpan,
    Scorer,
    State,
)
from treewright.parsers.transition.systems import TransitionSystem
from treewright.runtime.store.settings import Probability, Section

FIRST_VISIBLE_OPEN = FIRST_OPEN + HIDDEN_LABEL + 1
"""This action and the later ones open phrases with the treebank's own labels."""


class OracleConfig(Section):
    enabled: bool = True
    ambiguous: Literal["skip", "first", "last", "random", "model"] = "model"
    follow: Probability = 0.8
    explore: Probability = 0.001
    start: Probability = 0.75


def roll_out(
    system: TransitionSystem,
    golds: Sequence[Sequence[LabelledSpan]],
    exploration: Exploration | None = None,
    labeller: Scorer | None = None,
) -> tuple[State, np.ndarray]:
    """The pool of all nodes visited, and the action to learn at each: -1 where a parse ends.

    With a `labeller` and no `exploration`, a gold span may have the label number one past the
    last, for a missing label. That stays the target, and the phrase opens with the labeller's
    best label.
    """
    state = State(np.array([gold[0][2] for gold in golds]))
    plans = [system.actions(gold)[::-1] for gold in golds]
    visited, all_targets = [], []
    while len(state.top):
        targets = np.array([plans[sentence].pop() for sentence in state.now.sentence.tolist()])
        actions = (
            exploration.choose_actions(system, state, golds, plans, targets)
            if exploration
            else targets
        )
        if labeller:
            best = FIRST_VISIBLE_OPEN + labeller(state)[:, FIRST_VISIBLE_OPEN:].argmax(axis=1)
            actions = np.where(actions == system.action_count, best, actions)
        visited.append(state.top)
        all_targets.append(targets)
        system.apply(state, actions)
        finished = state.finished()
        if finished.any():
            state.select(~finished)
    by_node = np.full(state.size, -1)
    by_node[np.concatenate(visited)] = np.concatenate(all_targets)
    return state, by_node


class Exploration:
    """Follows some of the model's errors, and replans from where they lead."""

    def __init__(self, config: OracleConfig, scorer: Scorer, random: np.random.Generator):
        self._config, self._scorer, self._random = config, scorer, random
        # Under "model", plans close late, and the model may close at any earlier tie.
        choosers: dict[str, EndChooser] = {"first": min, "random": self._any_end}
        self._choose_end = choosers.get(config.ambiguous, max)

    def _any_end(self, ends: list[int]) -> int:
        return ends[self._random.integers(len(ends))]

    def choose_actions(
        self,
        system: TransitionSystem,
        state: State,
        golds: Sequence[Sequence[LabelledSpan]],
        plans: list[list[int]],
        targets: np.ndarray,
    ) -> np.ndarray:
        """The actions to take: the `targets`, except in rows that follow the model instead.

        Those rows get new `plans`. Where the model breaks a tie, its choice becomes the target.
        """
        config = self._config
        proposed = self._scorer(state).argmax(axis=1)
        draws = self._random.random(len(targets))
        # Now and then a right prediction is swapped for a random action, to reach rare states.
        forced_error = (proposed == targets) & (draws < config.explore)
        proposed[forced_error] = self._random.integers(system.action_count, size=forced_error.sum())
        maybe_tie = (proposed == CLOSE) & (config.ambiguous == "model")
        may_follow = (draws < config.follow) | forced_error
        rows = np.flatnonzero((proposed != targets) & (may_follow | maybe_tie))
        if not len(rows):
            return targets
        rows = rows[system.legal(state)[rows, proposed[rows]]]
        # Take each proposal on trial, without pushing it, and ask the oracle where it leads.
        top = state.top[rows]
        trials = state.write(system.successors(state, top, proposed[rows]))
        actions = targets.copy()
        for row, before, after in zip(rows.tolist(), top.tolist(), trials.tolist(), strict=True):
            sentence = state.now.sentence[row]
            gold = golds[sentence]
            oracle = DynamicOracle(system, state, after, gold)
            if oracle.cost == np.inf:
                continue
            if maybe_tie[row] and oracle.cost == DynamicOracle(system, state, before, gold).cost:
                targets[row] = CLOSE
            elif not may_follow[row] or (config.ambiguous == "skip" and oracle.ambiguous()):
                continue
            actions[row] = proposed[row]
            plans[sentence] = oracle.plan(self._choose_end)[::-1]
        return actions
