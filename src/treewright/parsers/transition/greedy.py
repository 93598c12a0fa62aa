"""Greedy decoding: of many sentences in lock-step, or of one on plain integers.

Lock-step spends most of a lone sentence's time in NumPy calls on arrays of one row. `decode_alone`
reads the same rule tables and runs the same graphs without those calls, so it gives the same tree.
"""

from __future__ import annotations

import numpy as np

from treewright.parsers.transition.scorer import prepare
from treewright.parsers.transition.stack_network import StackNetwork
from treewright.parsers.transition.state import (
    CLOSE,
    ROOT_LABEL,
    SHIFT,
    LabelledSpan,
    Scorer,
    State,
)
from treewright.parsers.transition.systems import TransitionSystem
from treewright.runtime.backends.ops import Program, Tensor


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


def decode_alone(
    system: TransitionSystem, program: Program, network: StackNetwork, words: Tensor
) -> list[LabelledSpan]:
    """The phrases, outer before inner. `words` has rows for the sentence's start and end too."""
    items, gates, lookahead = prepare(program, network, words)
    actions = np.arange(network.actions + 1)[:, None]
    nodes = [State(np.array([len(words) - 2])).node(0)]
    stack, history = (program.zeros(1, size) for size in network.memory_sizes)
    # For each node: the stack LSTM's memory, and its vector.
    stacks: list[Tensor] = []
    vectors: list[Tensor] = []
    phrases = []
    while True:
        node = nodes[-1]
        action, position = actions[node.action + 1], node.position
        if node.action == CLOSE:
            phrases.append((node.label, node.start, position))
            if node.label == ROOT_LABEL:
                return phrases[::-1]
            children = program.zeros(nodes[-2].child_count, network.item_size)
            child = nodes[-2].item
            for slot in reversed(range(len(children))):
                children[slot] = vectors[child]
                child = nodes[nodes[child].below].item
            present = np.ones((1, len(children), 1), np.float32)
            (vector,), pushed = program.run(network.close, children[None], present, action)
        else:
            row = position if node.action == SHIFT else len(words) + node.action + 1
            vector, pushed = items[row], gates[row : row + 1]
        below = stacks[node.below] if stacks else stack
        logits, stack, history = program.run(
            network.step, pushed, action, below, history, lookahead[position + 1 : position + 2]
        )
        stacks.append(stack)
        vectors.append(vector)
        best = max(system.legal_actions(node), key=logits.tolist()[0].__getitem__)
        nodes.append(system.successor(nodes, best))
