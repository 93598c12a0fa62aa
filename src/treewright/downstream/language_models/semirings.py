"""Ways of adding up a chart's alternatives. The recurrences are written once, for all of them.

A value is a tensor whose first axis holds its components. Everything is in log space, so the
product of two values is `+` in every semiring.
"""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor

_TINY = 1e-30


class Semiring:
    def lift(self, scores: Tensor) -> Tensor:
        return scores[None]

    def total(self, values: Tensor) -> Tensor:
        """The sum over the last axis."""
        raise NotImplementedError

    def matmul(self, left: Tensor, right: Tensor) -> Tensor:
        return self.total(left[..., :, None, :] + right.mT[..., None, :, :])


class Partition(Semiring):
    """The log of the summed weight of all trees."""

    def total(self, values: Tensor) -> Tensor:
        return values.logsumexp(-1)

    def matmul(self, left: Tensor, right: Tensor) -> Tensor:
        # Each inner index is rescaled first: a long left child goes with a short right one, and
        # their own largest values lie too far apart for a float.
        inner = right.detach().amax(-1, keepdim=True)
        left = left + inner.mT
        outer = left.detach().amax(-1, keepdim=True)
        return ((left - outer).exp() @ (right - inner).exp()).clamp_min(_TINY).log() + outer


class Entropy(Semiring):
    """Two components: the log partition, and the entropy of the distribution over trees."""

    def lift(self, scores: Tensor) -> Tensor:
        return torch.stack([scores, torch.zeros_like(scores)])

    def total(self, values: Tensor) -> Tensor:
        weights, entropies = values
        partition = weights.logsumexp(-1)
        shares = weights - partition[..., None]
        return torch.stack([partition, (shares.exp() * (entropies - shares)).sum(-1)])


class Best(Semiring):
    """The best tree's score. `choose` then finds that tree, from the root down."""

    def total(self, values: Tensor) -> Tensor:
        return values.amax(-1)

    def matmul(self, left: Tensor, right: Tensor) -> Tensor:
        if left.is_cuda:
            return super().matmul(left, right)
        # On a CPU, writing out every sum before taking their maximum is most of a parse's time.
        from treewright.parsers.charts.kernels import max_plus

        outer = left.shape[:-2]
        which = torch.arange(right.shape[:-2].numel()).view(right.shape[:-2]).expand(outer)
        arrays = (left.flatten(0, -3), right.flatten(0, -3), which.flatten())
        best = max_plus(*(x.detach().contiguous().numpy() for x in arrays))
        return torch.from_numpy(best).unflatten(0, outer)

    def choose(self, scores: np.ndarray) -> np.ndarray:
        return scores.argmax(-1)


class Sampling(Partition):
    """`choose` draws each alternative in proportion to its weight, so trees are exact samples."""

    def __init__(self, random: np.random.Generator):
        self._random = random

    def choose(self, scores: np.ndarray) -> np.ndarray:
        running = np.exp(scores - scores.max(-1, keepdims=True)).cumsum(-1, dtype=np.float64)
        return (running > running[..., -1:] * self._random.random((len(scores), 1))).argmax(-1)
