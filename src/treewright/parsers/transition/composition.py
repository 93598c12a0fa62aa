"""How a phrase's children become one vector."""

from __future__ import annotations

from collections.abc import Callable

from treewright.errors import UsageError
from treewright.runtime.backends.ops import Ops, Tensor

Composition = Callable[[Ops, Tensor, Tensor], Tensor]

_COMPOSITIONS: dict[str, Composition] = {"max": lambda ops, children, _: ops.max(children, 1)}


def register_composition(name: str, function: Composition) -> None:
    """Offer `function(ops, children, present)` as the setting `stack.composition`.

    `children` is phrases by slots by width, in order, padded on the left with copies of the
    first child. `present` is phrases by slots by 1, and 0 in the padding. The result is a
    matrix with a row for each phrase.
    """
    _COMPOSITIONS[name] = function


def composition(name: str) -> Composition:
    if name not in _COMPOSITIONS:
        raise UsageError(
            f"the composition {name!r} is not known; use {' or '.join(_COMPOSITIONS)}, or call "
            "treewright.register_composition first"
        )
    return _COMPOSITIONS[name]
