"""Every stored JSON format has a version, which is read before the rest."""

from __future__ import annotations

import msgspec


class Versioned(msgspec.Struct):
    format: int


def format_of(content: bytes | str) -> int:
    return msgspec.json.decode(content, type=Versioned).format
