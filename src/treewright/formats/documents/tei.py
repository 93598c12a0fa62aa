"""TEI: which of its XML elements hold the prose of the text as its editor would have it read."""

from __future__ import annotations

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from treewright.formats.documents.forms import InputOptions
from treewright.formats.documents.lines import Lines
from treewright.formats.documents.pieces import Document, Piece
from treewright.formats.documents.prose import Prose, Role, local_name
from treewright.formats.sources.archives import blaming_the_file, parse_xml

_NAMES: dict[Role, str] = {
    "block": "text front body back div p ab head list item label table row cell lg sp speaker u s "
    "titlePart docAuthor docImprint byline dateline salute signed opener closer trailer epigraph",
    "space": "l lb pb cb space gap",
    "note": "note stage figure",
    "hidden": "teiHeader facsimile sourceDoc standOff del surplus fw eg egXML formula figDesc "
    "desc index metamark binaryObject fs",
}
_ROLES = {name: role for role, names in _NAMES.items() for name in names.split()}
_PREFERRED = ("corr", "reg", "expan", "lem")


def read(whole: Document, lines: Lines, options: InputOptions) -> Iterator[Piece]:
    with blaming_the_file(lines.name, "TEI"):
        root = parse_xml(lines.as_bytes(), lines.name)
        if root.find(".//{*}text") is None:
            raise ValueError("it has no <text>")
    for element in list(root.iter()):
        _keep_one_reading(element)
        _join_broken_words(element)
    prose = Prose()
    prose.add_xml(root, _role)
    return prose.pieces(whole)


def _role(element: Element) -> Role:
    role = _ROLES.get(local_name(element), "inline")
    return "inline" if role == "space" and element.get("break") == "no" else role


def _keep_one_reading(element: Element) -> None:
    """These elements hold alternatives. White space between them is only layout."""
    if local_name(element) in ("choice", "app", "rdgGrp", "subst") and len(element):
        if local_name(element) != "subst":
            element[:] = [max(element, key=lambda child: local_name(child) in _PREFERRED)]
        element.text = None
        for child in element:
            child.tail = None


def _join_broken_words(element: Element) -> None:
    """`break="no"` says that a word goes on, whatever white space stands around it."""
    for index, child in enumerate(element):
        if child.get("break") == "no":
            child.tail = (child.tail or "").lstrip()
            if index:
                element[index - 1].tail = _without_hyphen(element[index - 1].tail)
            else:
                element.text = _without_hyphen(element.text)


def _without_hyphen(text: str | None) -> str:
    return (text or "").rstrip().removesuffix("-").removesuffix("¬")
