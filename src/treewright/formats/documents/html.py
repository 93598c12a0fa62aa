"""HTML, through Python's own parser, which says where each piece of text stands."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator
from html.parser import HTMLParser

from treewright.formats.documents.forms import InputOptions
from treewright.formats.documents.lines import Lines
from treewright.formats.documents.pieces import Document, Piece
from treewright.formats.documents.prose import Draft, Prose, Role

_BLOCKS = frozenset(
    """address article aside blockquote body caption center dd details dialog div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol p
    pre section summary table tbody td tfoot th thead tr ul""".split()  # noqa: SIM905
)
_HIDDEN = frozenset(
    """audio button canvas datalist del iframe math nav noscript pre rp rt s script select strike
    style svg template textarea title video xml""".split()  # noqa: SIM905
)
_EMPTY = frozenset(
    "area base br col embed hr img input link meta param source track wbr".split()  # noqa: SIM905
)
_ENDED_BY = {
    "p": _BLOCKS,
    "li": {"li"},
    **{name: {"dt", "dd"} for name in ("dt", "dd")},
    **{name: {"td", "th", "tr"} for name in ("td", "th")},
    "tr": {"tr"},
    **{name: {"rt", "rp"} for name in ("rt", "rp")},
}
"""Elements whose end tag may be left out, and the start tags that stand for it."""
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|line-through", re.I)
_HIDDEN_KINDS = {
    "banner",
    "contentinfo",
    "navigation",
    "pagebreak",
    "doc-pagebreak",
    "noteref",
    "backlink",
}
_NOTE_KINDS = {"footnote", "doc-footnote"}
_NOTE_LINK = re.compile(r"note|fn|ftn|edn", re.I)
_REFERENCE = re.compile(r"(&#?\w+;?)")


def read(whole: Document, lines: Lines, options: InputOptions) -> Iterator[Piece]:
    prose = Prose()
    HtmlReader(prose).read(lines.joined(), start=0)
    return prose.pieces(whole)


class HtmlReader(HTMLParser):
    def __init__(self, prose: Prose) -> None:
        super().__init__()
        self._prose = prose
        self._link: tuple[Draft, int] | None = None
        """Where the text of an open link to an anchor began."""
        self._link_is_to_a_note = False

    def read(self, text: str, start: int | None = None) -> None:
        """Add a page or a fragment. `start` is its place in the source, if offsets point there."""
        self.reset()
        self._text, self._start = text, start
        self._line_starts = [0, *(found.end() for found in re.finditer("\n", text))]
        self.feed(f"{text}</>")  # The parser holds back the last text until a tag follows.
        # Not `close`, which in some releases of Python takes quadratic time over such a rest.
        if self.rawdata.startswith("<") and not self.cdata_elem:
            self._prose.warning = (
                "a tag or comment is never closed, "
                f"so the HTML was cut at {self.rawdata[:30]!r}; close it"
            )

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        return self.parse_bogus_comment(i)  # As browsers do with Word's <![if ...]>.

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        prose, attributes = self._prose, {name: value or "" for name, value in attrs}
        role, at = _role(tag, attributes), self._position()
        while role != "note" and tag in _ENDED_BY.get(prose.innermost, ()):
            prose.close(prose.innermost)
        if role == "hidden" and tag in _BLOCKS:  # Such as a block of code.
            prose.end_paragraph()
        prose.open(tag, role, self._span(at, at + 1))
        if tag in _EMPTY:
            prose.close(tag)
        elif tag == "a" and "#" in attributes.get("href", ""):
            self._link = prose.draft, len(prose.draft.parts)
            named = _NOTE_LINK.search(attributes["href"].partition("#")[2])
            self._link_is_to_a_note = bool(named or prose.open_names["sup"])
        elif tag == "sup":
            self._link_is_to_a_note = True

    def handle_endtag(self, tag: str) -> None:
        if tag == "a" and self._link:
            (draft, before), self._link = self._link, None
            if _is_mark("".join(draft.parts[before:]), self._link_is_to_a_note):
                draft.cut_back(before)
        if tag == "p" and not self._prose.open_names["p"]:  # Browsers take it for an empty one.
            self._prose.end_paragraph()
        self._prose.close(tag)

    def handle_data(self, data: str) -> None:
        at = self._position()
        end = self._text.find("<", at)
        raw = self._text[at:end] if end >= 0 else self._text[at:]
        # The parser has replaced references such as "&amp;", each of which has its own span.
        for part in _REFERENCE.split(raw) if "&" in raw else [data]:
            self._prose.add(html.unescape(part), self._span(at, at + len(part)))
            at += len(part)

    def _position(self) -> int:
        line, column = self.getpos()
        return self._line_starts[line - 1] + column

    def _span(self, start: int, end: int) -> tuple[int, int] | None:
        return None if self._start is None else (self._start + start, self._start + end)


def _role(tag: str, attributes: dict[str, str]) -> Role:
    kinds = f"{attributes.get('role', '')} {attributes.get('epub:type', '')}".split()
    is_hidden = (
        tag in _HIDDEN
        or "hidden" in attributes
        or _HIDING_STYLE.search(attributes.get("style", ""))
        or not _HIDDEN_KINDS.isdisjoint(kinds)
        or (tag == "div" and attributes.get("title") in ("header", "footer"))  # LibreOffice's.
    )
    if is_hidden and tag not in ("html", "body"):  # A script will show those.
        return "hidden"
    if not _NOTE_KINDS.isdisjoint(kinds):
        return "note"
    return "line break" if tag == "br" else "block" if tag in _BLOCKS else "inline"


def _is_mark(text: str, is_to_a_note: bool) -> bool:
    """Whether a link's text is a note's number, the arrow back from one, or a heading's ¶."""
    mark = r"[\W\d\ufe0e\ufe0f]+|\[?[ivx]+\]?|\[\w\]" if is_to_a_note else r"[¶#^↑↩\ufe0e\ufe0f]+"
    return re.fullmatch(mark, text.strip()) is not None
