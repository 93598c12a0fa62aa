"""The cache of things that can be rebuilt: graphs, and per-head results."""

from __future__ import annotations

import functools
import os
import re
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import platformdirs

from treewright.files import replacing
from treewright.progress import log
from treewright.runtime.store.checksums import is_intact, record_checksum

MOST_BYTES, MOST_IDLE_DAYS = 5e9, 90
_ENTRY = re.compile(r"[0-9a-f]{32}(?=\.(?:onnx|safetensors))")
"""In the name of a file that we cached, of its checksum, and of what a kill left of either."""


def cache_folder() -> Path:
    return Path(os.environ.get("TREEWRIGHT_CACHE") or platformdirs.user_cache_dir("treewright"))


def cached_file(name: str, build: Callable[[], bytes]) -> Path | bytes:
    """A file that is built once, and again if it is damaged.

    Where the cache cannot be written, its content instead. Processes that race each write the
    same bytes, and swap them in whole.
    """
    path = cache_folder() / "graphs" / name
    if is_intact(path):
        with suppress(OSError):
            os.utime(path)  # Its date tells `_prune` when it was last used.
        return path
    content = build()
    try:
        with replacing(path, keep=False) as scratch:
            scratch.write_bytes(content)
        record_checksum(path)
    except OSError:
        _note_unwritable(cache_folder())
        return content
    _prune(path)
    return path


def _prune(newest: Path) -> None:
    """Delete what has long been unused, and then the least recently used, down to the bound."""
    entries: dict[str, list[tuple[float, int, Path]]] = defaultdict(list)
    for file in newest.parent.iterdir():
        with suppress(OSError):  # Another process may be pruning too.
            if found := _ENTRY.search(file.name):
                status = file.stat()
                entries[found[0]].append((status.st_mtime, status.st_size, file))
    total, stale = 0, time.time() - MOST_IDLE_DAYS * 86_400
    for key, files in sorted(entries.items(), key=lambda entry: max(entry[1]), reverse=True):
        total += sum(size for _, size, _ in files)
        if key not in newest.name and (total > MOST_BYTES or max(files)[0] < stale):
            for _, _, file in files:
                with suppress(OSError):
                    file.unlink()


@functools.cache
def _note_unwritable(folder: Path) -> None:
    log.info("Cannot write to %s; to start faster, point TREEWRIGHT_CACHE elsewhere", folder)
