"""Keeping a parser usable in a forked child.

A child gets its parent's locks but none of its other threads, so a lock that one of them holds,
in our code or in a runtime's, is never released. A fork therefore waits until no other thread
is inside a model, and holds the rest back until it is done.
"""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class _Gate:
    def __init__(self) -> None:
        self._inside: set[int] = set()
        self.reopen()

    def reopen(self) -> None:
        self._changed = threading.Condition()
        self._forks = 0

    @contextmanager
    def passing(self) -> Iterator[None]:
        try:
            with self._changed:
                self._changed.wait_for(lambda: not self._forks)
                self._inside.add(threading.get_ident())
            yield
        finally:
            with self._changed:
                self._inside.discard(threading.get_ident())
                self._changed.notify_all()

    def is_alone(self) -> bool:
        return self._inside == {threading.get_ident()}

    def before_fork(self) -> None:
        with self._changed:
            self._forks += 1
            self._changed.wait_for(lambda: self._inside <= {threading.get_ident()})

    def after_fork(self) -> None:
        with self._changed:
            self._forks -= 1
            self._changed.notify_all()


_GATE = _Gate()
no_forking = _GATE.passing
"""`with no_forking():` makes other threads' forks wait for the block. It must not be nested."""
is_alone = _GATE.is_alone
"""Whether this thread is inside a model, and no other is."""

if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_GATE.before_fork, after_in_parent=_GATE.after_fork, after_in_child=_GATE.reopen
    )
