"""Keeping Python's cycle collector from walking the same live objects again and again."""

from __future__ import annotations

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_ONE_AT_A_TIME = threading.Lock()


@contextmanager
def rare_collections(*, all_are_kept: bool = False) -> Iterator[None]:
    """For a block that makes millions of objects. Unless all are kept, the old are checked too."""
    if not _ONE_AT_A_TIME.acquire(blocking=False):  # Another block will put the settings back.
        yield
        return
    thresholds = gc.get_threshold()
    if thresholds[0]:  # At 0, the caller has turned collection off.
        gc.set_threshold(*((100_000, 50, 1000) if all_are_kept else (50_000, 1, 1)))
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
        _ONE_AT_A_TIME.release()
