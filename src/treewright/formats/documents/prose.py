"""The prose among a document's markup: what every reader of a formatted document collects."""

from __future__ import annotations

import re
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple
from xml.etree.ElementTree import Element

from treewright.formats.documents.pieces import NO_PROSE, Content, Document, Origins, Piece
from treewright.text.passages import lines_of, passages

Role = Literal["inline", "block", "hidden", "note", "space", "line break"]
"""What an element is to the prose. A note is a block that waits until the document's end."""

STYLES_WITHOUT_PROSE = frozenset(
    ["preformatted text", "html preformatted", "source code", "code", "code block"]
    + [f"{name} {level}" for name in ("toc", "contents") for level in range(1, 10)]
)
"""What word processors call the paragraph styles of code and of a table of contents."""

_AS_SPACES = str.maketrans("\t\n\r\f\v", "     ")
_UP_TO_A_BLANK_LINE = re.compile(r"\S++(?:[^\S\n]*+\n?[^\S\n]*+\S++)*+")
_UNSEEN = re.compile(r"(?<=[ \n]) +| +(?=\n)|[\xad\u2060\ufeff]")


class Paragraph(NamedTuple):
    text: str
    origins: Origins | None = None


class Draft:
    """A paragraph in the making, with each character's place in the source if that is known."""

    def __init__(self) -> None:
        self.parts: list[str] = []
        self._origins = Origins(array("q"), array("q"))

    def add(self, text: str, span: tuple[int, int] | None) -> None:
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

    def cut_back(self, parts: int) -> None:
        removed = sum(map(len, self.parts[parts:]))
        del self.parts[parts:]
        for places in self._origins:
            del places[len(places) - removed :]

    def paragraphs(self) -> Iterator[Paragraph]:
        """As a reader sees it: single spaces, and no soft hyphens."""
        text = "".join(self.parts)
        for block in _UP_TO_A_BLANK_LINE.finditer(text):
            gaps = (at for gap in _UNSEEN.finditer(text, *block.span()) for at in gap.span())
            edges = [block.start(), *gaps, block.end()]
            kept = list(map(slice, edges[::2], edges[1::2]))
            origins = self._origins.only(kept) if self._origins.starts else None
            yield Paragraph("".join(text[part] for part in kept), origins)


class Prose:
    """Takes a document's elements and text in order. End tags may be missing or stray."""

    def __init__(self) -> None:
        self.warning = ""
        self.open_names: Counter[str] = Counter()
        self._open: list[tuple[str, Role]] = []
        self._hidden = 0
        self._drafts = [Draft()]
        """The body's, and then one for each note that is open."""
        self._body: list[Paragraph] = []
        self._notes: list[Paragraph] = []

    @property
    def draft(self) -> Draft:
        return self._drafts[-1]

    @property
    def innermost(self) -> str:
        return self._open[-1][0] if self._open else ""

    def add(self, text: str, span: tuple[int, int] | None = None) -> None:
        """Text in which a line break is only a space."""
        if text and not self._hidden:
            self.draft.add(text.translate(_AS_SPACES), span)

    def open(self, name: str, role: Role, span: tuple[int, int] | None = None) -> None:
        role = "hidden" if self._hidden else role
        self._open.append((name, role))
        self.open_names[name] += 1
        if role == "hidden":
            self._hidden += 1
        elif role == "note":
            self._drafts.append(Draft())
        elif role == "block":
            self.end_paragraph()
        elif role != "inline":
            self.draft.add(" " if role == "space" else "\n", span)

    def close(self, name: str) -> None:
        """Close the innermost element of this name, and all that are open inside it."""
        remaining = self.open_names[name] - 1
        while 0 <= remaining < self.open_names[name]:
            inner, role = self._open.pop()
            self.open_names[inner] -= 1
            self._hidden -= role == "hidden"
            if role in ("block", "note"):
                self.end_paragraph()
            if role == "note":
                self._drafts.pop()

    def end_paragraph(self) -> None:
        if self.draft.parts and not self._hidden:
            (self._notes if self._drafts[1:] else self._body).extend(self.draft.paragraphs())
            self._drafts[-1] = Draft()

    def add_xml(self, element: Element, role_of: Callable[[Element], Role]) -> None:
        self.open(element.tag, role_of(element))
        self.add(element.text or "")
        for child in element:
            self.add_xml(child, role_of)
            self.add(child.tail or "")
        self.close(element.tag)

    def pieces(self, whole: Document) -> Iterator[Piece]:
        while self._open:
            self.close(self.innermost)
        self.end_paragraph()
        return paragraph_pieces(whole, [*self._body, *self._notes], self.warning)


def paragraph_pieces(
    whole: Document, paragraphs: Iterable[Paragraph], warning: str = ""
) -> Iterator[Piece]:
    """Offsets count in the extracted text, which has a blank line after each paragraph."""
    start = 0
    for text, origins in paragraphs:
        for offset, part in passages(lines_of(text)):
            own = origins and origins.only([slice(offset, offset + len(part))])
            yield Piece(whole, Content("passage", part, start + offset, origins=own), last=False)
        start += len(text) + 2
    yield Piece(whole, Content(warning=warning or ("" if start else NO_PROSE)))


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def with_surrogates_joined(text: str) -> str:
    """For a library that gives an emoji as its two UTF-16 halves."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
