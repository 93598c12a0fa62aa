"""EPUB books: their HTML pages, in reading order."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from urllib.parse import unquote

from treewright.formats.documents.forms import InputOptions
from treewright.formats.documents.html import HtmlReader
from treewright.formats.documents.lines import Lines
from treewright.formats.documents.pieces import Document, Piece
from treewright.formats.documents.prose import Prose
from treewright.formats.sources.archives import Archive, blaming_the_file
from treewright.formats.sources.streams import marked_encoding

_ENCRYPTION = "META-INF/encryption.xml"


def read(whole: Document, lines: Lines, options: InputOptions) -> Iterator[Piece]:
    prose = Prose()
    with blaming_the_file(lines.name, "an EPUB book"):
        archive = Archive(lines.as_bytes(), lines.name)
        pages = _pages(archive)
        if not _encrypted(archive).isdisjoint(pages):
            raise whole.error("is locked by its publisher (DRM); get a copy that is not")
        for page in map(archive.read, pages):
            prose.open("Page", "block")
            HtmlReader(prose).read(page.decode(marked_encoding(page) or "utf-8"))
            prose.close("Page")
    return prose.pieces(whole)


def _pages(archive: Archive) -> list[str]:
    roots = archive.xml("META-INF/container.xml").findall(".//{*}rootfile")
    path = roots[0].attrib["full-path"]
    package = archive.xml(path)
    items = {item.get("id"): item for item in package.iterfind("{*}manifest/{*}item")}
    spine = (items[entry.get("idref")] for entry in package.iterfind("{*}spine/{*}itemref"))
    return [
        posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(item.attrib["href"])))
        for item in dict.fromkeys(spine)
        if "html" in item.get("media-type", "html") and "nav" not in item.get("properties", "")
    ]


def _encrypted(archive: Archive) -> set[str]:
    """A book that is not locked may still list its fonts here."""
    if _ENCRYPTION not in archive.members:
        return set()
    found = archive.xml(_ENCRYPTION).iterfind(".//{*}CipherReference")
    return {unquote(reference.get("URI", "")) for reference in found}
