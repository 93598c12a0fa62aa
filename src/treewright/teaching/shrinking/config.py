"""Settings of `distill --shrink`. docs/configuration.md explains each."""

from __future__ import annotations

from typing import Annotated

import msgspec

from treewright.runtime.store.settings import Amount, Probability, Section, Size

_ForEachLayer = Annotated[tuple[Size, ...], msgspec.Meta(min_length=1)]


class ShrinkConfig(Section):
    layers: Size = 4
    heads: _ForEachLayer = (8,)
    units: _ForEachLayer = (512,)
    pieces: Annotated[int, msgspec.Meta(ge=1000)] = 32_000
    cache_gb: Annotated[float, msgspec.Meta(gt=0)] = 4.0
    vector_weight: Amount = 10.0
    decoder_share: Probability = 0.25
    whole_start: Probability = 0.7
    careless: Probability = 0.1
