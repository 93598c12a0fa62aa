"""The loss on phrases whose label the treebank leaves out."""

from __future__ import annotations

import numpy as np
import torch
from torch.nn.functional import cross_entropy

IGNORED, ANY_LABEL = -1, -2
"""Targets: nothing to learn, and a phrase whose label is missing."""


def label_loss(scores: torch.Tensor, targets: np.ndarray, first_label: int) -> torch.Tensor:
    """Summed cross-entropy. For ANY_LABEL, every column from `first_label` on is right.

    So an unlabelled bracket teaches that there is a phrase, and nothing about its label.
    """
    unlabelled = np.flatnonzero(targets == ANY_LABEL)
    known = torch.as_tensor(np.maximum(targets, IGNORED), device=scores.device)
    loss = cross_entropy(scores, known, ignore_index=IGNORED, reduction="sum")
    if len(unlabelled):
        rows = scores[torch.as_tensor(unlabelled, device=scores.device)]
        loss = loss + (rows.logsumexp(1) - rows[:, first_label:].logsumexp(1)).sum()
    return loss
