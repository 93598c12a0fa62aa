"""Matrices as small integers with a step for each row, both on disk and in products."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

LARGEST_WEIGHT_CODE = 63
"""Weights get 7 bits: x86 processors without VNNI add pairs of byte products in 16 bits, which
8-bit weights overflow. With 7 bits the integer sums are exact on every processor."""
SMALLEST_INT8_MATRIX = 2**15
"""Below this many weights, quantising the input costs more than the product saves."""
_STEPS = ".steps"


def quantise(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Codes and steps. Quantising their product gives the same codes again."""
    steps = np.maximum(np.abs(matrix).max(axis=1), 1e-12) / LARGEST_WEIGHT_CODE
    return np.rint(matrix / steps[:, None]).astype(np.int8), steps


def packed(weights: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """For storing: each large matrix as codes, with `NAME.steps`; the rest in half precision."""
    stored = {}
    for name, weight in weights.items():
        if weight.ndim == 2 and weight.size >= SMALLEST_INT8_MATRIX // 4:
            stored[name], stored[name + _STEPS] = quantise(weight.astype(np.float32))
        else:
            stored[name] = weight.astype(np.float16)
    return stored


def unpacked(stored: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Weights from a file, packed or not, with every float in 32 bits."""
    weights = {}
    for name, array in stored.items():
        if name + _STEPS in stored:
            weights[name] = array * stored[name + _STEPS][:, None]
        elif not name.endswith(_STEPS):
            is_integer = array.dtype.kind in "iub"
            weights[name] = array if is_integer else array.astype(np.float32, copy=False)
    return weights
