"""TIGER-XML. Entities and references to other files are refused, never followed."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from xml.sax import SAXParseException
from xml.sax.handler import ContentHandler
from xml.sax.xmlreader import AttributesImpl

from defusedxml import DefusedXmlException
from defusedxml.expatreader import DefusedExpatParser

from treewright import limits
from treewright.errors import InputError
from treewright.formats.treebank.graphs import Graph, Untangler
from treewright.formats.treebank.nesting import BrokenTree, Entry, excerpt
from treewright.formats.treebank.notes import SECONDARY_EDGES, Notes

_TOP_ELEMENTS = ("corpus", "subcorpus", "body", "s")
_FEATURES = {
    "word": ("word", "form", "token", "orth"),
    "pos": ("pos", "postag", "tag", "xpos", "pt", "upos", "cat"),
    "cat": ("cat", "category", "label"),
}
"""A corpus names its own features. These are the usual names of ours, the likeliest first."""
_OTHER_FEATURES = {"id", "xml:id", "lemma", "morph", *_FEATURES["word"]}


class _Sentences(ContentHandler):
    def __init__(
        self, parser: DefusedExpatParser, source: str, keep_crossings: bool, notes: deque[Notes]
    ) -> None:
        super().__init__()
        self._notes, self._noted, self._node = notes, Notes(), ""
        self._secondary: list[tuple[str, str, str]] = []
        self._points_up: bool | None = None
        """Whether this corpus writes a secondary edge in its child. Only a word's can tell."""
        self.finished: list[Entry] = []
        self.untangler = Untangler(keep_crossings)
        self.input_since_element = 0
        self._parser, self._source = parser, source
        self._graph: Graph | None = None
        self._phrase: str | None = None
        self._start = self._depth = 0
        self._names: dict[str, str] = {}
        """This corpus's name for each of `_FEATURES`."""

    def error(self, message: str) -> InputError:
        return InputError.at(self._source, self._parser.getLineNumber(), message)

    def startElement(self, name: str, attrs: AttributesImpl) -> None:
        if not self._depth and name not in _TOP_ELEMENTS:
            raise self.error(f"XML that starts with {excerpt(name)} is not TIGER-XML; convert it")
        if name == "subcorpus" and "external" in attrs:
            raise self.error("this refers to another file; give that file instead")
        self._depth += 1
        self.input_since_element = 0
        if self._depth > limits.TREE_DEPTH:
            raise self.error(f"elements nest deeper than {limits.TREE_DEPTH:,}; close them")
        if name == "feature" and (ours := attrs.get("name", "")) in _FEATURES:
            if ours != "cat" or attrs.get("domain") != "T":
                self._names[ours] = ours
        elif name == "meta":
            self._noted.others.add("the corpus's header")
        elif name == "s":
            self._noted.id = " ".join((attrs.get("id") or attrs.get("xml:id", "")).split())
        elif name == "graph" and self._graph is None:
            self._graph, self._start = Graph(notes=self._noted), self._parser.getLineNumber() or 0
            self._noted, self._secondary = Notes(), []
        elif self._graph is not None:
            try:
                self._add(self._graph, name, attrs)
            except BrokenTree as fault:
                self.finished.append((self.error(str(fault)), self._start))
                self._graph = None

    def _add(self, graph: Graph, name: str, attrs: AttributesImpl) -> None:
        node = attrs.get("id") or attrs.get("xml:id", "")
        if name == "t":
            graph.add_node(node, self._feature("pos", attrs), self._feature("word", attrs))
        elif name == "nt":
            graph.add_node(node, self._feature("cat", attrs))
            self._phrase = node
        elif name == "edge" and self._phrase is not None:
            graph.add_edge(self._phrase, attrs.get("idref", ""), attrs.get("label", ""))
        elif name == "secedge":
            self._secondary.append((self._node, attrs.get("label", ""), attrs.get("idref", "")))
        if name in ("t", "nt"):
            self._node = node
            graph.describe(node, attrs.get("lemma"), attrs.get("morph", ""))
            graph.notes.nodes[node].comment = " ".join(attrs.get("comment", "").split())
            known = {"comment", *_OTHER_FEATURES, *self._names.values()}
            if any(key not in known and value.strip("-") for key, value in attrs.items()):
                graph.notes.others.add("other features of nodes")

    def _with_secondary_edges(self, graph: Graph) -> Notes:
        for owner, _, other in self._secondary:
            if (owner in graph.words) != (other in graph.words):
                self._points_up = owner in graph.words
        for owner, label, other in self._secondary:
            child, parent = (owner, other) if self._points_up else (other, owner)
            if self._points_up is None or child not in graph.categories:
                graph.notes.others.add(f"{SECONDARY_EDGES} of unclear direction")
            else:
                graph.notes.nodes[child].secondary_edges.append((label, parent))
        return graph.notes

    def _feature(self, ours: str, attrs: AttributesImpl) -> str:
        if ours not in self._names:
            given = {name.lower(): name for name in attrs.getNames()}
            others = sorted(given.keys() - _OTHER_FEATURES) if ours != "word" else []
            names = [name for name in _FEATURES[ours] if name in given] or others
            if names is others and len(others) > 1:
                raise self.error(
                    f"this node has no feature {ours}, but {', '.join(others):.200}; "
                    f"rename the right one to {ours}"
                )
            if not names:
                return ""
            self._names[ours] = given[names[0]]
        return attrs.get(self._names[ours], "")

    def endElement(self, name: str) -> None:
        self._depth -= 1
        if name == "nt":
            self._phrase = None
        elif name == "graph" and self._graph is not None:
            try:
                self.finished.append((self.untangler.to_tree(self._graph), self._start))
                self._notes.append(self._with_secondary_edges(self._graph))
            except BrokenTree as fault:
                error = InputError.at(self._source, self._start, str(fault))
                self.finished.append((error, self._start))
            self._graph = None


def read(
    parts: Iterable[str] | Iterable[bytes],
    source: str,
    keep_crossings: bool = False,
    notes: deque[Notes] | None = None,
) -> Iterator[Entry]:
    """Bytes are decoded as the XML declares; text is taken as it is. `notes` gets each tree's."""
    parser = DefusedExpatParser()
    notes = deque(maxlen=0) if notes is None else notes
    sentences = _Sentences(parser, source, keep_crossings, notes)
    parser.setContentHandler(sentences)
    try:
        for part in parts:
            sentences.input_since_element += len(part)
            if sentences.input_since_element > limits.LINE_CHARACTERS:
                limit = f"{limits.LINE_CHARACTERS:,} characters"
                raise sentences.error(
                    f"an element is over the limit of {limit}; is this TIGER-XML?"
                )
            try:
                parser.feed(part)
            except (LookupError, ValueError) as error:
                if isinstance(error, InputError | DefusedXmlException):
                    raise
                raise sentences.error("its encoding is unknown; give --encoding") from error
            yield from sentences.finished
            sentences.finished.clear()
        parser.close()
    except SAXParseException as error:
        message = f"broken XML ({error.getMessage()}); mend it, or name its --encoding"
        raise InputError.at(source, error.getLineNumber(), message) from error
    except DefusedXmlException as error:
        raise sentences.error("entities and DTDs are not read; remove the DOCTYPE") from error
    yield from sentences.finished
    sentences.untangler.warn(source)
