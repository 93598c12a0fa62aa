"""An equation of MathML or of Word as one line of text: x^2, (a+b)/c, √x."""

from __future__ import annotations

import re
from typing import NamedTuple

from treewright import limits

_SCRIPTS = {
    **dict.fromkeys(("mfrac", "f"), "/"),
    **dict.fromkeys(("msup", "sSup", "limUpp"), "^"),
    **dict.fromkeys(("msub", "munder", "sSub", "limLow"), "_"),
    **dict.fromkeys(("msubsup", "munderover", "sSubSup"), "_^"),
}
"""The signs that stand between an element's parts."""
_SEPARATORS = {
    **dict.fromkeys(("mtable", "m", "eqArr"), "; "),
    **dict.fromkeys(("mtr", "mr"), ", "),
    **dict.fromkeys(("func", "sPre", "mmultiscripts", "oMathPara"), " "),
}
_OPERATORS = frozenset([*"∑∏∫∬∮⋃⋂", "lim", "max", "min", "log"])
_SOURCES = ("annotation", "annotation-xml", "mphantom", "del")
_INVISIBLE = {0x2061: " ", 0x2062: "", 0x2063: ",", 0x2064: "+"}
_SIMPLE = re.compile(r"[\w.]*|.|\([^()]*\)|\[[^][]*\]")


class _Element(NamedTuple):
    name: str
    settings: dict[str, str]
    parts: list[str]


class Equation:
    """Takes the elements inside an equation, and their text, in order."""

    def __init__(self) -> None:
        self._open = [_Element("", {}, [])]
        self._too_deep = 0

    @property
    def depth(self) -> int:
        return len(self._open) - 1 + self._too_deep

    def start(self, name: str, attributes: dict[str, str]) -> None:
        if self.depth >= limits.XML_DEPTH:
            self._too_deep += 1
        else:
            own = {key.rpartition("}")[2]: value for key, value in attributes.items()}
            self._open.append(_Element(name, own, []))

    def add(self, text: str) -> None:
        name, _, parts = self._open[-1]
        if name in ("t", "mtext") or text.strip():
            parts.append(text if name in ("t", "mtext") else text.strip())

    def end(self) -> None:
        if self._too_deep:
            self._too_deep -= 1
        elif self.depth:
            name, settings, parts = self._open.pop()
            parent = self._open[-1]
            if name.endswith("Pr"):  # Word's properties, which hold the signs of their parent.
                parent.settings.update(settings)
            elif parent.name.endswith("Pr"):
                parent.settings[name] = settings.get("val", "".join(parts))
            elif name not in _SOURCES:
                parent.parts.append(_written(name, settings, parts))

    def text(self) -> str:
        while self.depth:
            self.end()
        return "".join(self._open[0].parts).translate(_INVISIBLE)


def _written(name: str, settings: dict[str, str], parts: list[str]) -> str:
    if name in _SCRIPTS and parts:
        space = " " * (parts[0] in _OPERATORS)
        return _grouped(parts[0]) + _scripts(_SCRIPTS[name], parts[1:]) + space
    if name == "nary" and parts:
        return f"{settings.get('chr', '∫')}{_scripts('_^', parts[:-1])} {parts[-1]}"
    if name in ("d", "mfenced"):
        opening = settings.get("begChr", settings.get("open", "("))
        closing = settings.get("endChr", settings.get("close", ")"))
        return opening + settings.get("sepChr", "|" if name == "d" else ",").join(parts) + closing
    if name in ("rad", "mroot") and len(parts) == 2:
        degree, base = parts if name == "rad" else reversed(parts)
        return f"√({degree}&{base})" if degree else f"√{_grouped(base)}"
    if name in ("rad", "msqrt"):
        return f"√{_grouped(''.join(parts))}"
    return " " if name == "mspace" else _SEPARATORS.get(name, "").join(parts)


def _scripts(signs: str, parts: list[str]) -> str:
    signed = (sign + _grouped(part) for sign, part in zip(signs, parts, strict=False) if part)
    return "".join([*signed, *parts[len(signs) :]])


def _grouped(part: str) -> str:
    return part if _SIMPLE.fullmatch(part) else f"({part})"
