"""The binary Tree-LSTM, run on a level of phrases at a time. It needs PyTorch."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from treewright.runtime.backends.torch_ops import TorchOps


def tree_lstm(ops: TorchOps, h: Tensor, c: Tensor, levels: Sequence[np.ndarray]) -> Tensor:
    """The words' states `h`, and after them the states of the phrases of `Forest.by_height`."""
    size = h.shape[1]
    if not levels:
        return h
    # Each level posts its rows to the levels that need them. Reading from one growing table
    # would cost a copy of it at every level, and another for its gradient.
    sizes = [len(pairs) for pairs in levels]
    firsts = np.cumsum([0, len(h), *sizes])
    children = np.concatenate(levels).ravel()
    senders = np.searchsorted(firsts, children, "right") - 1
    receivers = np.repeat(np.arange(len(levels)), 2 * np.array(sizes))
    by_sender = np.argsort(senders, kind="stable")
    sent = np.split(by_sender, np.cumsum(np.bincount(senders))[:-1])
    inboxes: list[list[Tensor]] = [[] for _ in levels]
    places = np.argsort(np.lexsort((senders, receivers))) - 2 * (firsts[1:][receivers] - len(h))
    picks = ops.tensors((children - firsts[senders])[by_sender]).split([len(s) for s in sent])
    orders = ops.tensors(places).split([2 * count for count in sizes])
    states = [h]
    for inbox, posted, pick, order in zip(inboxes, sent, picks, orders, strict=True):
        targets, counts = np.unique(receivers[posted], return_counts=True)
        parcels = ops.gather(torch.cat([h, c], 1), pick).split(counts.tolist())
        for target, parcel in zip(targets.tolist(), parcels, strict=True):
            inboxes[target].append(parcel)
        child_h, child_c = ops.gather(torch.cat(inbox), order).view(-1, 2, 2, size).unbind(2)
        gates, new = ops.linear(child_h.flatten(1), "compose", 5 * size).split([4 * size, size], 1)
        keep, admit, show = gates.sigmoid().split([2 * size, size, size], 1)
        c = (keep.view(-1, 2, size) * child_c).sum(1) + admit * new.tanh()
        h = show * c.tanh()
        states.append(h)
    return torch.cat(states)
