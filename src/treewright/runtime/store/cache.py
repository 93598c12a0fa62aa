"""The cache of things that can be rebuilt: graphs, and per-head results."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable
from pathlib import Path

import platformdirs

from treewright.files import replacing
from treewright.progress import log
from treewright.runtime.store.checksums import is_intact, record_checksum


def cache_folder() -> Path:
    return Path(os.environ.get("TREEWRIGHT_CACHE") or platformdirs.user_cache_dir("treewright"))


def cached_file(name: str, build: Callable[[], bytes]) -> Path | bytes:
    """A file that is built once, and again if it is damaged.

    Where the cache cannot be written, its content instead. Processes that race each write the
    same bytes, and swap them in whole.
    """
    path = cache_folder() / "graphs" / name
    if is_intact(path):
        return path
    content = build()
    try:
        with replacing(path, keep=False) as scratch:
            scratch.write_bytes(content)
        record_checksum(path)
    except OSError:
        _note_unwritable(cache_folder())
        return content
    return path


@functools.cache
def _note_unwritable(folder: Path) -> None:
    log.info("Cannot write to %s; to start faster, point TREEWRIGHT_CACHE elsewhere", folder)
