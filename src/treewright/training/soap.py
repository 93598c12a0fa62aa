"""SOAP (Vyas et al. 2024): Adam, in the eigenvectors of each matrix's gradient covariances.

A transformer's activations vary along a few directions far more than along the rest. Adam scales
each weight alone, and so cannot even that out; in the rotated basis it can.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_LONGEST_ROTATED_SIDE = 1024
"""A longer side, such as a vocabulary, would cost more to rotate than it gains."""
_STEPS_BETWEEN_STATISTICS, _STEPS_BETWEEN_BASES = 4, 40
_STATISTICS_DECAY = 0.95


def is_product(name: str, weight: Tensor) -> bool:
    return weight.dim() == 2 and "embeddings." not in name and not name.startswith("inputs.")


class Soap(torch.optim.Optimizer):
    """For matrices only. Its state is tensors alone, as checkpoints need."""

    def __init__(self, weights: Iterable[Any], betas: tuple[float, float]):
        super().__init__(weights, {"lr": 0.0, "betas": betas, "weight_decay": 0.0})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for weight in group["params"]:
                if weight.grad is not None:
                    update = _direction(self.state[weight], weight.grad, *group["betas"])
                    weight.mul_(1 - group["lr"] * group["weight_decay"])
                    weight.sub_(update, alpha=group["lr"])


def _direction(state: dict[str, Tensor], gradient: Tensor, beta1: float, beta2: float) -> Tensor:
    sides = [side for side in (0, 1) if gradient.shape[side] <= _LONGEST_ROTATED_SIDE]
    if not state:
        state["step"] = torch.zeros(())
        state["mean"], state["square"] = torch.zeros_like(gradient), torch.zeros_like(gradient)
        for side in sides:
            state[f"basis{side}"] = torch.eye(gradient.shape[side], device=gradient.device)
            state[f"covariance{side}"] = torch.zeros_like(state[f"basis{side}"])
    step = int(state["step"].add_(1))
    # Early on the covariances change quickly, so the bases follow at steps 1, 2, 4, 8 and 16.
    early = step < _STEPS_BETWEEN_BASES
    for side in sides:
        if early or step % _STEPS_BETWEEN_STATISTICS == 0:
            rows = gradient.T if side else gradient
            state[f"covariance{side}"].addmm_(rows, rows.T, beta=_STATISTICS_DECAY)
        if step % _STEPS_BETWEEN_BASES == 0 or (early and step.bit_count() == 1):
            _change_basis(state, side)
        gradient = _rotated(gradient, state[f"basis{side}"], side)
    state["mean"].lerp_(gradient, 1 - beta1)
    state["square"].mul_(beta2).addcmul_(gradient, gradient, value=1 - beta2)
    spread = (state["square"] / (1 - beta2**step)).sqrt_().add_(1e-8).mul_(1 - beta1**step)
    direction = state["mean"] / spread
    for side in sides:
        direction = _rotated(direction, state[f"basis{side}"].T, side)
    return direction


def _change_basis(state: dict[str, Tensor], side: int) -> None:
    """Take the current eigenvectors, and carry both running averages over to them."""
    covariance = state[f"covariance{side}"]
    scaled = covariance / covariance.trace().clamp_min(1e-30)
    # The solver can fail on the many exact zeros of a young covariance.
    scaled.diagonal().add_(1e-8)
    basis = torch.linalg.eigh(scaled).eigenvectors
    change = state[f"basis{side}"].T @ basis
    state["mean"] = _rotated(state["mean"], change, side)
    state["square"] = _rotated(state["square"], change.square(), side)
    state[f"basis{side}"] = basis.contiguous()


def _rotated(matrix: Tensor, basis: Tensor, side: int) -> Tensor:
    return matrix @ basis if side else basis.T @ matrix
