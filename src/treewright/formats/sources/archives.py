"""Files that are read whole, zip archives and XML, each within limits."""

from __future__ import annotations

import io
import xml.sax
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from xml.etree import ElementTree

from treewright import limits
from treewright.errors import InputError, TreewrightError
from treewright.formats.sources.paths import display_name
from treewright.formats.sources.streams import open_bytes

OLD_OFFICE = b"\xd0\xcf\x11\xe0"
"""How a .doc or .xls file starts, and also a .docx or .xlsx that has a password."""
LOCKED = "is locked; open it with its password, and save a copy without one"


def read_whole(source: str) -> bytes:
    with open_bytes(source) as stream:
        content = stream.read(limits.DOCUMENT_BYTES + 1)
    if len(content) > limits.DOCUMENT_BYTES:
        cause = f"is over the limit of {limits.DOCUMENT_BYTES:,} bytes for a document; split it"
        raise InputError.at(display_name(source), None, cause)
    return content


@contextmanager
def blaming_the_file(name: str, kind: str) -> Iterator[None]:
    """Around a library's reader, which may raise anything at a damaged file."""
    try:
        yield
    except (TreewrightError, ImportError):
        raise
    except Exception as error:
        detail = " ".join(str(error).split())[:100] or type(error).__name__
        remedy = "save it again, or name its real form with --input"
        cause = f"is damaged, or is not {kind} ({detail}); {remedy}"
        raise InputError.at(name, None, cause) from error


class Archive:
    """A zip archive. All that is unpacked from it counts towards one limit."""

    def __init__(self, content: bytes, name: str) -> None:
        self._name, self._room = name, limits.MARKUP_BYTES
        if content.startswith(OLD_OFFICE):
            old = "is in Office's old .doc or .xls format; open it, and save it as .docx or .xlsx"
            is_locked = "EncryptedPackage".encode("utf-16-le") in content
            raise InputError.at(name, None, LOCKED if is_locked else old)
        self._zip = zipfile.ZipFile(io.BytesIO(content))
        self.members = dict.fromkeys(self._zip.namelist())

    def read(self, member: str) -> bytes:
        entry = self._zip.getinfo(member)
        if entry.flag_bits & 1:
            raise InputError.at(self._name, None, LOCKED)
        self._room -= entry.file_size
        if self._room < 0:
            raise too_much_markup(self._name)
        with self._zip.open(entry) as stream:
            return stream.read(entry.file_size)

    def xml(self, member: str) -> ElementTree.Element:
        return parse_xml(self.read(member), self._name)

    def checked_parts(self) -> dict[str, bytes]:
        """An Office file's XML, which is all that a library needs to see of it."""
        parts = {m: self.read(m) for m in self.members if m.lower().endswith((".xml", ".rels"))}
        for content in filter(None, parts.values()):
            check_xml(content, self._name)
        return parts


def zipped(parts: dict[str, bytes]) -> io.BytesIO:
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for member, content in parts.items():
            archive.writestr(member, content)
    return stream


def too_much_markup(name: str) -> InputError:
    cause = f"its text and markup are over the limit of {limits.MARKUP_BYTES:,} bytes; split it"
    return InputError.at(name, None, cause)


def parse_xml(content: bytes, name: str) -> ElementTree.Element:
    check_xml(content, name)
    return ElementTree.fromstring(content)


def check_xml(content: bytes, name: str) -> None:
    """Raise if it is too large or too deep, or declares entities."""
    from defusedxml import EntitiesForbidden
    from defusedxml.sax import parseString

    if len(content) > limits.MARKUP_BYTES:
        raise too_much_markup(name)
    try:
        # This lets a DOCTYPE name a DTD, which the parser does not load.
        parseString(content, _DepthLimit(name), forbid_external=False)
    except EntitiesForbidden as error:
        remedy = "write out its text, and delete the declaration"
        cause = f"declares the XML entity {error.name!r:.40}, which is never expanded; {remedy}"
        raise InputError.at(name, None, cause) from None


class _DepthLimit(xml.sax.ContentHandler):
    def __init__(self, name: str) -> None:
        super().__init__()
        self._name, self._depth = name, 0

    def startElement(self, name: str, attrs: object) -> None:
        self._depth += 1
        if self._depth > limits.XML_DEPTH:
            cause = f"its XML is nested over the limit of {limits.XML_DEPTH} deep; save it as text"
            raise InputError.at(self._name, None, cause)

    def endElement(self, name: str) -> None:
        self._depth -= 1
