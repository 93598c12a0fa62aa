"""A column of classes or groups, which people type in more than one way."""

from __future__ import annotations

import unicodedata

from treewright.errors import InputError


class Categories:
    """Refuses `Good` or `good.` after `good`: it may be a slip, or another category."""

    def __init__(self) -> None:
        self._spellings: dict[str, str] = {}

    def add(self, value: str, file: str, line: int) -> None:
        plain = " ".join(unicodedata.normalize("NFKC", value).casefold().split())
        first = self._spellings.setdefault(plain.removesuffix(".") or plain, value)
        if first != value:
            cause = f"{value!r} looks like another spelling of {first!r}"
            raise InputError.at(file, line, f"{cause}; spell them alike, or rename one of them")
