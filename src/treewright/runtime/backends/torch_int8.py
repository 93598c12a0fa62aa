"""Products with a frozen matrix in int8, forwards and backwards, for training on x86 processors.

Rows and weights are scaled as in the ONNX graphs, so an adapter learns under much the same
rounding that it will parse with.
"""

from __future__ import annotations

import functools
from typing import Any

import torch
from torch import Tensor

from treewright.progress import log
from treewright.runtime.store.int8 import LARGEST_WEIGHT_CODE


def has_int8_kernels() -> bool:
    capable = torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
    return capable and torch.backends.mkldnn.is_available() and _kernels_work()


@functools.cache
def _kernels_work() -> bool:
    """`torch.ops.onednn` is no public interface, so try a product whose answer is known."""
    weight = torch.arange(-31.0, 33.0).reshape(8, 8)
    try:
        torch.testing.assert_close(
            Int8Matrix(weight).product(torch.eye(8)), weight.T, rtol=0, atol=0.5
        )
    except Exception as error:  # A later PyTorch may object in any way.
        log.warning(
            "the int8 kernels of PyTorch %s do not work as expected (%s), so the encoder runs in "
            "float, which is slower; install torch==2.13.0, or set encoder.int8 to false",
            torch.__version__,
            type(error).__name__,
        )
        return False
    return True


class Int8Matrix:
    def __init__(self, weight: Tensor):
        self._weight = weight
        self._steps = weight.abs().amax(1).clamp_min(1e-12) / LARGEST_WEIGHT_CODE
        codes = (weight / self._steps[:, None]).round().to(torch.int8).contiguous()
        self._packed = torch.ops.onednn.qlinear_prepack(codes, None)
        self._zeros = torch.zeros(len(weight), dtype=torch.int64)

    @functools.cached_property
    def transposed(self) -> Int8Matrix:
        return Int8Matrix(self._weight.T)

    def linear(self, x: Tensor, bias: Tensor | None) -> Tensor:
        """As `functional.linear`, with a gradient for `x` alone."""
        return _Linear.apply(x, self, bias)

    def product(self, x: Tensor, bias: Tensor | None = None) -> Tensor:
        largest = torch.maximum(x.amax(1, keepdim=True), -x.amin(1, keepdim=True))
        row_steps = largest.clamp_min_(1e-30).div_(127)
        # The half rounds, since casts truncate. Two casts are quicker than one from float to byte.
        shifted = torch.addcmul(x.new_full(x.shape[1:], 128.5), x, row_steps.reciprocal())
        codes = shifted.to(torch.int16).to(torch.uint8)
        y = torch.ops.onednn.qlinear_pointwise(
            codes, 1.0, 128, self._packed, self._steps, self._zeros,
            None, 1.0, 0, torch.float32, "none", [], "",
        )  # fmt: skip
        return y.mul_(row_steps) if bias is None else torch.addcmul(bias, y, row_steps, out=y)


class _Linear(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, matrix: Int8Matrix, bias: Tensor | None) -> Tensor:
        context.matrix = matrix
        return matrix.product(x, bias)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return context.matrix.transposed.product(gradient), None, None
