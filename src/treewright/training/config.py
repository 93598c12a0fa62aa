"""Settings of the training loop. docs/configuration.md explains each."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal

from treewright.errors import UsageError
from treewright.files import PathLike
from treewright.runtime.store.settings import (
    Amount,
    Count,
    Probability,
    Rate,
    Section,
    Size,
    flatten,
    read_settings,
)

Optimiser = Literal["adamw", "adadelta", "sgd"]


class TrainingConfig(Section):
    steps: Count = 0
    minutes: Amount = 0.0
    passes: Amount = 0.0
    seed: Count = 1
    batch_words: Size = 500
    batch_sentences: Count = 0
    schedule: Literal["linear", "plateau", "two-stage"] = "linear"
    optimiser: Optimiser = "adamw"
    rate: Amount = 3e-3
    warmup: Rate = 0.04
    betas: tuple[Rate, Rate] = (0.9, 0.98)
    decay: Amount = 0.01
    clip: Amount = 2.0
    sum_loss: bool = False
    average: Rate = 0.0
    evaluations: Size = 8
    evaluate_every: Count = 0
    patience: Count = 5
    cooldown: Count = 10
    plateau_factor: Probability = 0.6
    floor: Probability = 0.02
    first_stage_share: Rate = 0.5
    first_stage_rate: Amount = 1.0
    first_stage_decay: Amount = 0.02
    storage: Literal["half", "int8"] = "half"


def budget_settings(
    steps: int | None, minutes: float | None, seed: int | None = None
) -> dict[str, Any]:
    """A caller's budget and seed, as settings. The budget replaces a configuration's own."""
    if steps is not None and minutes is not None:
        raise UsageError("give either steps or minutes, not both")
    budget = minutes if steps is None else steps
    if budget is not None and not budget > 0:
        raise UsageError(f"the budget must be more than 0, not {budget}")
    training: dict[str, Any] = {} if seed is None else {"seed": seed}
    if budget is not None:
        training |= {"steps": steps or 0, "minutes": minutes or 0.0, "passes": 0.0}
    return {"training": training}


def merged_settings(
    config: PathLike | None,
    settings: Mapping[str, Any] | None,
    named: Mapping[str, Any],
    steps: int | None,
    minutes: float | None,
    seed: int | None,
) -> dict[str, Any]:
    """A caller's settings as dotted keys, with the later arguments overriding the earlier."""
    given = {key: value for key, value in named.items() if value is not None}
    layers = (read_settings(config), settings or {}, given, budget_settings(steps, minutes, seed))
    return {key: value for layer in layers for key, value in flatten(layer)}
