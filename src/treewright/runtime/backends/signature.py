"""What a function asks of Ops, as a key for its cached graph.

The function runs on stand-ins that only note each operation and its arguments. So the key changes
with any setting or code that would change the graph, wherever that code lives.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from treewright.runtime.backends.ops import map_arrays
from treewright.runtime.store.cache import digest


def signature(function: Callable[..., Sequence[Any]], inputs: Sequence[Any]) -> str:
    """Of the inputs, only types and ranks matter."""
    ops = _NotingOps()
    outputs = function(ops, *map_arrays(lambda x: ops.note("input", x.dtype.str, x.ndim), inputs))
    return digest(ops.notes, list(outputs))


class _NotingOps:
    def __init__(self) -> None:
        self.notes: list[str] = []

    def note(self, operation: str, *arguments: Any, **keywords: Any) -> _Result:
        # An array's repr leaves out its middle.
        whole = [x.tolist() if isinstance(x, np.ndarray) else x for x in arguments]
        self.notes.append(f"{operation}{whole}{keywords}")
        return _Result(self, len(self.notes))

    def __getattr__(self, operation: str) -> Callable[..., _Result]:
        return functools.partial(self.note, operation)

    def split(self, x: _Result, sizes: Sequence[int]) -> list[_Result]:
        return [self.note("split", x, sizes, part) for part in range(len(sizes))]

    def lstm_cell(self, *arguments: Any) -> list[_Result]:
        return [self.note("lstm_cell", *arguments, part) for part in "hc"]


def _operator(name: str) -> Callable[[_Result, Any], _Result]:
    return lambda self, other: self.ops.note(name, self, other)


class _Result:
    def __init__(self, ops: _NotingOps, number: int):
        self.ops, self.number = ops, number

    def __repr__(self) -> str:
        return f"#{self.number}"

    __add__ = __radd__ = _operator("add")
    __mul__ = __rmul__ = _operator("multiply")
    __sub__, __rsub__ = _operator("subtract"), _operator("subtract from")
