"""Progress bars and notices, on standard error."""

from __future__ import annotations

import logging
import sys
from collections.abc import Iterable
from typing import Any

log = logging.getLogger("treewright")


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


def progress_bar(items: Iterable[Any] | None = None, **options: Any) -> Any:
    """A tqdm bar, drawn only on a terminal and when `log` lets notices through."""
    from tqdm import tqdm

    shown = log.isEnabledFor(logging.INFO) and sys.stderr.isatty()
    return tqdm(items, disable=not shown, dynamic_ncols=True, leave=False, **options)
