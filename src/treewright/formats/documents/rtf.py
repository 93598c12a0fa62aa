"""RTF, through striprtf."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator
from typing import NamedTuple

from treewright import limits
from treewright.errors import require_extra
from treewright.formats.documents.forms import InputOptions
from treewright.formats.documents.lines import Lines
from treewright.formats.documents.pieces import Document, Piece
from treewright.formats.documents.prose import STYLES_WITHOUT_PROSE, Prose, with_surrogates_joined
from treewright.formats.sources.archives import blaming_the_file, too_much_markup

# striprtf keeps deleted text, drops footnotes, and gives a cell's end as "|". So the RTF is first
# marked with noncharacters, which come out with the text and say what the text after them is.
_BODY, _NOTE, _UNSEEN, _LINE_BREAK = "\ufdd0\ufdd1\ufdd2\ufdd3"
_MARK = re.compile(f"([{_BODY}-{_LINE_BREAK}\r\n])")
_CONTROL = re.compile(
    r"[{}]|\\[\\{}]|(?:\\\*\s*)?\\(footnote)\b ?|\\(deleted|v|strike|striked|listtext|plain|pard|s"
    r"|cell|nestcell|line|page|field|bin)(?![a-z])(-?\d{1,10})? ?"
)
_REPLACED = {
    "cell": r"\par ",
    "nestcell": r"\par ",
    "line": _LINE_BREAK,
    "page": _LINE_BREAK,
    "field": "",  # Or striprtf adds each link's address to its text.
    "footnote": "",
}
_HIDING = ("deleted", "v", "strike", "striked")
_STYLE = re.compile(r"\{\\s(\d+)(?:[^{};]{0,2000})\\[a-z]+-?\d* ([^\\{};]+);\}")


class _Group(NamedTuple):
    stream: str = _BODY
    hiding: frozenset[str] = frozenset()

    @property
    def mark(self) -> str:
        return _UNSEEN if self.hiding else self.stream


def read(whole: Document, lines: Lines, options: InputOptions) -> Iterator[Piece]:
    require_extra("documents", f"{lines.name}: reading RTF")
    from striprtf.striprtf import rtf_to_text

    with blaming_the_file(lines.name, "RTF"):
        source = lines.as_bytes().removeprefix(codecs.BOM_UTF8).decode("latin-1").lstrip()
        if not source.startswith("{\\rtf"):
            raise ValueError("it does not start with {\\rtf")
        if len(source) > limits.MARKUP_BYTES:
            raise too_much_markup(lines.name)
        # A byte above 127 is in the file's code page, like its usual spelling \'e9.
        marked = re.sub("[\x80-\xff]", lambda c: f"\\'{ord(c[0]):x}", "".join(_marked(source)))
        text = with_surrogates_joined(rtf_to_text(marked))
    return _prose(text).pieces(whole)


def _marked(source: str) -> Iterator[str]:
    styles = _STYLE.findall(source)
    code = {number for number, name in styles if name.strip().lower() in STYLES_WITHOUT_PROSE}
    groups, at = [_Group()], 0
    while found := _CONTROL.search(source, at):
        word, number, before = found[1] or found[2], found[3], groups[-1]
        yield source[at : found.start()]
        at = found.end()
        if word == "bin":
            at += abs(int(number or 0))
            continue
        if found[0] == "{":
            groups.append(before)
        elif found[0] == "}":
            groups.pop()
        elif word:
            groups[-1] = _changed(before, word, number, code)
        yield _REPLACED.get(word, found[0])
        if groups[-1].mark != before.mark:
            yield groups[-1].mark
        if len(groups) == 1:
            return
    raise ValueError("it is cut short")


def _changed(group: _Group, word: str, number: str | None, code: set[str]) -> _Group:
    if word == "footnote":
        return group._replace(stream=_NOTE)
    is_code = word == "s" and number in code
    if is_code or word == "listtext" or (word in _HIDING and number != "0"):
        return group._replace(hiding=group.hiding | {word})
    ended = {"plain": _HIDING, "pard": ["s"]}.get(word, [word])
    return group._replace(hiding=group.hiding.difference(ended))


def _prose(text: str) -> Prose:
    prose, mark = Prose(), _BODY
    for part in _MARK.split(text):
        if part in (_BODY, _NOTE, _UNSEEN):
            mark = part
            if mark == _BODY:
                prose.close(_NOTE)
            elif mark == _NOTE and not prose.open_names[_NOTE]:
                prose.open(_NOTE, "note")
        elif part in ("\r", "\n"):
            prose.end_paragraph()
        elif mark != _UNSEEN:
            prose.draft.add(part.replace(_LINE_BREAK, "\n").replace("\t", " "), None)
    return prose
