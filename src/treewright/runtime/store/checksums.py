"""Telling whether a stored file can be read: by its format's version, and by its checksum.

Checksums reveal damage that leaves a file's size as it was. XXH3 runs as fast as memory can be
read, so every start can afford it. It is no proof against tampering.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec
import xxhash

from treewright.files import replacing

_BLOCK = 1 << 18


def checksum(parts: Iterable[bytes]) -> str:
    hasher = xxhash.xxh3_64()
    for part in parts:
        hasher.update(part)
    return hasher.hexdigest()


def file_checksum(*paths: Path) -> str:
    def blocks() -> Iterator[bytes]:
        for path in paths:
            with path.open("rb", buffering=0) as stream:
                while block := stream.read(_BLOCK):
                    yield block

    return checksum(blocks())


def record_checksum(path: Path) -> None:
    """Keep a file's checksum beside it, for `is_intact`."""
    with replacing(_record(path)) as scratch:
        scratch.write_bytes(file_checksum(path).encode())


def is_intact(path: Path) -> bool:
    """Whether the file exists, and is as it was when its checksum was recorded."""
    try:
        return _record(path).read_bytes() == file_checksum(path).encode()
    except OSError:
        return False


def _record(path: Path) -> Path:
    return path.with_name(f"{path.name}.xxh3")


class Versioned(msgspec.Struct):
    """Every stored JSON format has a version, which is read before the rest."""

    format: int


def format_of(content: bytes | str) -> int:
    return msgspec.json.decode(content, type=Versioned).format
