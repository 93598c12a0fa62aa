"""OpenDocument text, zipped or flat: which of its XML elements hold prose."""

from __future__ import annotations

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from treewright.formats.documents.forms import InputOptions
from treewright.formats.documents.lines import Lines
from treewright.formats.documents.pieces import Document, Piece
from treewright.formats.documents.prose import STYLES_WITHOUT_PROSE, Prose, Role, local_name
from treewright.formats.sources.archives import LOCKED, Archive, blaming_the_file, parse_xml

_STYLE = "{urn:oasis:names:tc:opendocument:xmlns:style:1.0}"
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_MANIFEST = "META-INF/manifest.xml"
_NAMES: dict[Role, str] = {
    "block": "p h",
    "space": "s tab",
    "line break": "line-break",
    "note": "note text-box custom-shape",
    "hidden": "annotation tracked-changes note-citation table-of-content ruby-text number "
    "hidden-text script desc binary-data object forms",
}
_ROLES = {name: role for role, names in _NAMES.items() for name in names.split()}


def read(whole: Document, lines: Lines, options: InputOptions) -> Iterator[Piece]:
    with blaming_the_file(lines.name, "an OpenDocument text"):
        parts = _parts(lines.as_bytes(), whole, lines.name)
        body = parts[-1].find("{*}body/{*}text")
        if body is None:
            raise ValueError("it has no body of text")
    unseen = _unseen_styles(parts)

    def role_of(element: Element) -> Role:
        is_alternative_text = local_name(element) == "title" and "svg" in element.tag
        if is_alternative_text or element.get(f"{_TEXT}style-name") in unseen:
            return "hidden"
        return _ROLES.get(local_name(element), "inline")

    prose = Prose()
    prose.add_xml(body, role_of)
    return prose.pieces(whole)


def _parts(content: bytes, whole: Document, name: str) -> list[Element]:
    """The shared styles, if they are apart, and the content."""
    if not content.startswith(b"PK"):
        return [parse_xml(content, name)]
    archive = Archive(content, name)
    if _MANIFEST in archive.members and b"encryption-data" in archive.read(_MANIFEST):
        raise whole.error(LOCKED)
    shared = [archive.xml("styles.xml")] if "styles.xml" in archive.members else []
    # That part's automatic styles are the page headers', and reuse the names of the content's.
    named = [styles for part in shared for styles in part.iterfind("{*}styles")]
    return [*named, archive.xml("content.xml")]


def _unseen_styles(parts: list[Element]) -> set[str]:
    """The styles of code, and of hidden or struck text. A parent comes before its children."""
    unseen = {"Preformatted_20_Text"}
    for style in (style for part in parts for style in part.iter(f"{_STYLE}style")):
        name = style.get(f"{_STYLE}name", "")
        font = next((own.attrib for own in style.iter(f"{_STYLE}text-properties")), {})
        if (
            style.get(f"{_STYLE}display-name", name).lower() in STYLES_WITHOUT_PROSE
            or style.get(f"{_STYLE}parent-style-name") in unseen
            or font.get(f"{_TEXT}display") == "none"
            or font.get(f"{_STYLE}text-line-through-style", "none") != "none"
        ):
            unseen.add(name)
    return unseen
