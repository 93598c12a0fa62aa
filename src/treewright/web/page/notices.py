"""The library's warnings and errors, as the page shows them."""

from __future__ import annotations

import logging
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from treewright.progress import log

_MOST_WARNINGS = 10
_FLAG = r"(?<![\w'\"-])--[a-z]"
_MODEL = re.compile(r"(another )?--model\b")
_OTHER_WAY = re.compile(rf",? or (?:(?! or )[^;])*{_FLAG}[^;]*")


def without_flags(message: str) -> str:
    """The message without the remedies that need a flag, since the page has none."""
    cause, *remedies = _MODEL.sub(lambda found: f"{found[1] or 'the '}model", message).split("; ")
    remedies = [_OTHER_WAY.sub("", remedy) for remedy in remedies]
    return "; ".join([cause, *(remedy for remedy in remedies if not re.search(_FLAG, remedy))])


class _Collector(logging.Filter):
    def __init__(self) -> None:
        self.by_thread: dict[int, list[str]] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        found = self.by_thread.get(threading.get_ident())
        if found is None:
            return True
        message = without_flags(record.getMessage())
        if len(found) >= _MOST_WARNINGS:
            message = "there are more warnings than these"
        if record.levelno >= logging.WARNING and message not in found:
            found.append(message)
        return False  # It may quote a visitor's text, which is not for the server's log.


_COLLECTOR = _Collector()
log.addFilter(_COLLECTOR)


@contextmanager
def collected_warnings() -> Iterator[list[str]]:
    """What this thread warns of during the block."""
    found = _COLLECTOR.by_thread[threading.get_ident()] = []
    try:
        yield found
    finally:
        del _COLLECTOR.by_thread[threading.get_ident()]
