"""Ops on PyTorch: for training, GPUs and encoders that the plain install cannot run."""

from __future__ import annotations

import math
import os
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from treewright.errors import ModelError, UsageError
from treewright.runtime.backends.ops import Layout, Rows, map_arrays
from treewright.runtime.backends.torch_int8 import Int8Matrix, has_int8_kernels
from treewright.runtime.store.int8 import SMALLEST_INT8_MATRIX

# Weights are kept by name, not in the one block that cuDNN would like; the copy is small.
warnings.filterwarnings("ignore", "RNN module weights are not part of single contiguous chunk")

_ROW_BLOCK = 32


class _Process:
    """What PyTorch keeps for the whole process, and so no one model may decide alone."""

    needs_float = False
    has_threads = False
    lost_threads = False


def _after_fork() -> None:
    """OpenMP would wait for ever for the parent's threads, so a child does without."""
    if _Process.has_threads:
        _Process.lost_threads = True
        torch.set_num_threads(1)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


def torch_device(name: str, threads: int | None = None, precision: str = "int8") -> torch.device:
    """The device of that name, or a clear error."""
    kind, _, number = name.partition(":")
    if name != "cpu" and (kind != "cuda" or not (number or "0").isdecimal()):
        raise UsageError(f"unknown device {name!r}; use cpu, cuda or cuda:N")
    if kind == "cuda":
        if int(number or 0) >= torch.cuda.device_count():
            raise ModelError(
                f"PyTorch finds no GPU for the device {name!r}; use --device cpu, or install "
                "a CUDA build of PyTorch on a machine with one"
            )
        _Process.needs_float |= precision == "float"
        torch.set_float32_matmul_precision("highest" if _Process.needs_float else "high")
        torch.backends.cudnn.allow_tf32 = not _Process.needs_float
        # cuDNN's attention compiles a plan for every new sentence length.
        torch.backends.cuda.enable_cudnn_sdp(False)
    if threads and not _Process.lost_threads:
        torch.set_num_threads(threads)
    _Process.has_threads |= torch.get_num_threads() > 1
    return torch.device(name)


def has_bfloat16(device: torch.device) -> bool:
    """In hardware. PyTorch's own test counts emulation, which is slower than float."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device) >= (8, 0)
    # PyTorch has no public name for this test.
    return bool(getattr(torch.cpu, "_is_avx512_bf16_supported", bool)())


class TorchOps:
    """Both Ops and Program. `weights` holds every tensor; those that need gradients are trained."""

    def __init__(
        self, weights: Mapping[str, np.ndarray], device: torch.device, *, half: bool = True
    ):
        self.device = device
        self.half = half and device.type != "cpu" and has_bfloat16(device)
        """Whether `mixed_precision` multiplies in bfloat16."""
        self.weights: dict[str, Tensor] = {}
        self.training = False
        self.adapter_dropout = 0.0
        self.adapter_scale = 1.0
        self.products: dict[str, tuple[int, int]] = {}
        """The outputs and inputs of each layer seen so far that could take an adapter."""
        self.tables: set[str] = set()
        """The weights seen so far whose rows are looked up, not multiplied by."""
        self._initial: Mapping[str, np.ndarray] | None = None
        self._int8: dict[str, Int8Matrix] = {}
        self.add(weights)

    def add(self, weights: Mapping[str, np.ndarray], *, trainable: bool = False) -> None:
        for name, array in weights.items():
            tensor = torch.tensor(array, device=self.device, dtype=torch.float32)
            self.weights[name] = tensor.requires_grad_(trainable)

    def quantise_frozen(self) -> None:
        """From now on multiply by the large frozen matrices seen so far in int8, if that pays."""
        if self.device.type == "cpu" and has_int8_kernels():
            for name in self.products:
                weight = self.weights[f"{name}.weight"]
                if not weight.requires_grad and weight.numel() >= SMALLEST_INT8_MATRIX:
                    self._int8[name] = Int8Matrix(weight)

    @contextmanager
    def creating(self, initial: Mapping[str, np.ndarray] | None = None) -> Iterator[None]:
        """Make missing weights when they are used, starting from those of `initial` that fit."""
        self._initial = initial or {}
        try:
            yield
        finally:
            self._initial = None

    @contextmanager
    def inference(self) -> Iterator[None]:
        training, self.training = self.training, False
        try:
            with torch.no_grad():
                yield
        finally:
            self.training = training

    def mixed_precision(self, enabled: bool = True) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=enabled and self.half)

    def _weight(
        self, name: str, shape: tuple[int, ...], draw: Callable[[Tensor], Any], level: bool = False
    ) -> Tensor:
        """With `level`, rows that `initial` lacks are drawn around the mean of those it has."""
        if name not in self.weights:
            if self._initial is None:
                raise KeyError(name)
            weight = torch.zeros(shape)
            draw(weight)
            known = self._initial.get(name)
            if known is not None and np.less_equal(known.shape, shape).all():
                rows, *columns = map(slice, known.shape)
                if level:
                    weight[:, *columns] += torch.tensor(known).mean(0)
                weight[rows, *columns] = torch.tensor(known)
            self.weights[name] = weight.to(self.device).requires_grad_()
        return self.weights[name]

    def _matrix(self, name: str, rows: int, columns: int, level: bool = False) -> Tensor:
        bound = math.sqrt(3 / (rows + columns))
        return self._weight(name, (rows, columns), lambda w: w.uniform_(-bound, bound), level)

    def parameter(
        self, name: str, shape: tuple[int, ...], scale: float = 0.0, level: bool = False
    ) -> Tensor:
        return self._weight(name, shape, lambda w: w.normal_().mul_(scale), level)

    def linear(self, x: Tensor, name: str, size: int, *, bias: bool = True) -> Tensor:
        # Training can sink all of a layer's scores alike. A new label at 0 would then always win.
        weight = self._matrix(f"{name}.weight", size, x.shape[-1], level=True)
        shift = self.parameter(f"{name}.bias", (size,), level=True) if bias else None
        if int8 := self._int8.get(name):
            y = int8.linear(x, shift)
        elif x.dim() == 2 and torch.is_autocast_enabled("cpu"):
            # A bfloat16 kernel is compiled for each number of rows, which takes as long as its use.
            padded = functional.pad(x.bfloat16(), (0, 0, 0, -len(x) % _ROW_BLOCK))
            y = functional.linear(padded, weight, shift)[: len(x)]
        else:
            y = functional.linear(x, weight, shift)
        return self.adapt(x, y, name)

    def adapt(self, x: Tensor, y: Tensor, name: str) -> Tensor:
        """Add the low-rank adapter of that name, if there is one, to a layer's output."""
        self.products[name] = (y.shape[-1], x.shape[-1])
        if f"{name}.down" not in self.weights:
            return y
        down, up = self.weights[f"{name}.down"], self.weights[f"{name}.up"]
        low = functional.linear(self.dropout(x, self.adapter_dropout), down)
        y.flatten(0, -2).addmm_(low.flatten(0, -2), up.T.to(y.dtype), alpha=self.adapter_scale)
        return y

    def embed(self, ids: Tensor, name: str, count: int, size: int, scale: float = 0.1) -> Tensor:
        self.tables.add(f"{name}.weight")
        return functional.embedding(ids, self.parameter(f"{name}.weight", (count, size), scale))

    def norm(self, x: Tensor, name: str, epsilon: float = 1e-5) -> Tensor:
        shape = (x.shape[-1],)
        gain = self._weight(f"{name}.weight", shape, lambda w: w.fill_(1))
        return functional.layer_norm(x, shape, gain, self.parameter(f"{name}.bias", shape), epsilon)

    def _lstm_weights(self, name: str, inputs: int, size: int) -> list[Tensor]:
        # The forget gate starts open.
        bias = self._weight(f"{name}.bias", (4 * size,), lambda w: w[size : 2 * size].fill_(1))
        return [
            self._matrix(f"{name}.input", 4 * size, inputs),
            self._matrix(f"{name}.recurrent", 4 * size, size),
            bias,
            torch.zeros_like(bias),
        ]

    def lstm(self, x: Tensor, name: str, size: int, layout: Layout) -> Tensor:
        start = x.new_zeros(1, len(layout.padded), size)
        weights = self._lstm_weights(name, x.shape[-1], size)
        padded, needs_gradients = self.gather(x, layout.padded), torch.is_grad_enabled()
        y = torch.lstm(padded, (start, start), weights, True, 1, 0.0, needs_gradients, False, True)
        return self.gather(y[0].flatten(0, 1), layout.unpadded)

    def lstm_gates(self, x: Tensor, name: str, size: int, *, bias: bool = True) -> Tensor:
        weight, _, shift, _ = self._lstm_weights(name, x.shape[-1], size)
        return functional.linear(x, weight, shift if bias else None)

    def lstm_cell(
        self, gates: Tensor, h: Tensor, c: Tensor, name: str, size: int
    ) -> tuple[Tensor, Tensor]:
        i, f, g, o = torch.addmm(gates, h, self.weights[f"{name}.recurrent"].T).chunk(4, 1)
        c = torch.addcmul(f.sigmoid() * c, i.sigmoid(), g.tanh())
        return o.sigmoid() * c.tanh(), c

    def attention(
        self, query: Tensor, key: Tensor, value: Tensor, heads: int, layout: Layout
    ) -> Tensor:
        query, key, value = (
            self.gather(x, layout.padded).unflatten(2, (heads, -1)).transpose(1, 2)
            for x in (query, key, value)
        )
        real = torch.arange(key.shape[2], device=self.device) < layout.lengths[:, None, None, None]
        if not query.is_cuda:  # There the bfloat16 kernel is five times slower than the float one.
            query, key, value = query.float(), key.float(), value.float()
        with self.mixed_precision(enabled=query.is_cuda):
            y = functional.scaled_dot_product_attention(query, key, value, real)
        return self.gather(y.transpose(1, 2).flatten(2).flatten(0, 1), layout.unpadded)

    def dropout(self, x: Tensor, rate: float) -> Tensor:
        if not (self.training and rate):
            return x
        if x.is_cuda:
            return functional.dropout(x, rate)
        # Several times faster than PyTorch's own on a CPU.
        return x * torch.rand_like(x).ge_(rate).div_(1 - rate)

    def clip(self, x: Tensor, limit: float) -> Tensor:
        return functional.hardtanh(x, -limit, limit)

    def assume_positive(self, x: Tensor) -> Tensor:
        return x

    relu = staticmethod(torch.relu)
    gelu = staticmethod(functional.gelu)
    tanh = staticmethod(torch.tanh)
    sigmoid = staticmethod(torch.sigmoid)

    def softmax(self, x: Tensor, axis: int) -> Tensor:
        return x.softmax(axis)

    def max(self, x: Tensor, axis: int) -> Tensor:
        return x.amax(axis)

    def sum(self, x: Tensor, axis: int) -> Tensor:
        return x.sum(axis)

    def gather(self, x: Tensor, rows: Tensor) -> Tensor:
        return x.index_select(0, rows.flatten()).view(*rows.shape, *x.shape[1:])

    def concat(self, parts: Sequence[Tensor]) -> Tensor:
        return parts[0] if len(parts) == 1 else torch.cat(list(parts), -1)

    def split(self, x: Tensor, sizes: Sequence[int]) -> Sequence[Tensor]:
        return x.split(list(sizes), -1)

    def unsqueeze(self, x: Tensor, axis: int) -> Tensor:
        return x.unsqueeze(axis)

    def reshape(self, x: Tensor, *shape: int) -> Tensor:
        return x.reshape(shape)

    def tensors(self, inputs: Any) -> Any:
        """Move every array among the inputs to the device."""
        return map_arrays(lambda x: torch.as_tensor(x).to(self.device, non_blocking=True), inputs)

    def run(self, function: Callable[..., Sequence[Tensor]], *inputs: Any) -> Sequence[Tensor]:
        with self.inference():
            return function(self, *self.tensors(inputs))

    def empty(self, rows: int, columns: int) -> Tensor:
        return torch.empty(rows, columns, device=self.device)

    def take(self, x: Tensor, rows: Rows) -> Tensor:
        return x[rows]

    def to_numpy(self, x: Tensor) -> np.ndarray:
        return x.detach().cpu().numpy()
