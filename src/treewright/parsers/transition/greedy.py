"""Greedy decoding, in lock-step."""

from __future__ import annotations

import numpy as np

from treewright.parsers.transition.state import Scorer, State
from treewright.parsers.transition.systems import TransitionSystem


def decode(system: TransitionSystem, state: State, scorer: Scorer) -> list[int]:
    """Take the best legal action until every row ends. Returns each sentence's last node."""
    last = state.top.copy()
    while len(state.top):
        scores = np.where(system.legal(state), scorer(state), -np.inf)
        system.apply(state, scores.argmax(axis=1))
        finished = state.finished()
        if np.count_nonzero(finished):
            last[state.now.sentence[finished]] = state.top[finished]
            state.select(~finished)
    return last.tolist()
