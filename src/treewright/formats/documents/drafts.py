"""A paragraph in the making, with each character's place in the source if that is known."""

from __future__ import annotations

import re
from array import array
from collections.abc import Iterator
from typing import NamedTuple

from treewright.formats.documents.pieces import Origins

UNSPACED = (
    "\u2e80-\u312f\u3190-\u31ff\u3200-\u9fff\uf900-\ufaff\ufe10-\ufe1f\ufe30-\ufe4f\uff00-\uff9f"
    "\U00020000-\U0003ffff"
)
"""The characters of Chinese and Japanese, which have no spaces between words, for a pattern."""

_UP_TO_A_BLANK_LINE = re.compile(r"\S++(?:[^\S\n]*+\n?[^\S\n]*+\S++)*+")
_UNSEEN = re.compile(r"(?<=[ \n]) +| +(?=\n)|[\xad\u2060\ufeff]")
_TOUCHING = re.compile(rf"(?![{UNSPACED}])[\w.,;:!?)”][^\W{UNSPACED}]")


class Paragraph(NamedTuple):
    text: str
    origins: Origins | None
    block: int
    """The number of the preformatted block that it is in, or 0."""
    page: int | None


class Draft:
    def __init__(self) -> None:
        self.parts: list[str] = []
        self.has_gap = False
        """Whether something that takes room, such as a picture, follows the last part."""
        self._origins = Origins(array("q"), array("q"))

    def add(self, text: str, span: tuple[int, int] | None) -> None:
        if self.has_gap:
            self.has_gap = False
            if self.parts and _TOUCHING.match(self.parts[-1][-1] + text[0]):
                self.add(" ", span and (span[0], span[0] + 1))
        self.parts.append(text)
        if span is None:
            return
        (start, end), (starts, ends) = span, self._origins
        if end - start == len(text):
            starts.extend(range(start, end))
            ends.extend(range(start + 1, end + 1))
        else:  # Such as "&eacute;".
            starts.extend([start] * len(text))
            ends.extend([end] * len(text))

    def cut_back(self, parts: int) -> str:
        """Keep this many parts, and give the text of the others."""
        removed = "".join(self.parts[parts:])
        del self.parts[parts:]
        for places in self._origins:
            del places[len(places) - len(removed) :]
        return removed

    def paragraphs(self, block: int, page: int | None) -> Iterator[Paragraph]:
        """As a reader sees it: single spaces, and no soft hyphens."""
        text = "".join(self.parts)
        for found in _UP_TO_A_BLANK_LINE.finditer(text):
            gaps = (at for gap in _UNSEEN.finditer(text, *found.span()) for at in gap.span())
            edges = [found.start(), *gaps, found.end()]
            kept = list(map(slice, edges[::2], edges[1::2]))
            origins = self._origins.only(kept) if self._origins.starts else None
            if seen := "".join(text[part] for part in kept):
                yield Paragraph(seen, origins, block, page)
