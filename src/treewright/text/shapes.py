"""A stand-in for text, of the same length, in which look-alike characters are one character.

The token patterns run on it, so they stay short, treat curly and straight quotes alike, and
still give offsets into the original. The patterns that all sets of rules share are here too.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable

from treewright.text.normalize import DOUBLE_QUOTES, HYPHENS, SINGLE_QUOTES

CharSpan = tuple[int, int]

# Control characters become spaces, which frees their codes to name classes.
_INVISIBLE, _JOINER, _MODIFIER, _SYMBOL, _FLAG_HALF, _SYMBOL_REST = "\x01\x02\x03\x04\x05\x06"
SYMBOL = f"{_SYMBOL}{_SYMBOL_REST}*"
"""The pattern for a symbol or a whole emoji sequence."""
SYMBOL_CODES = _SYMBOL + _SYMBOL_REST
LETTER = r"[^\W\d_]"
EMOTICON = r"(?:[:;=]-?(?:\)++|[(DPp])|<3)(?!\w)"
CITED_NUMBERS = r"\d{1,3}(?:[-–,]\d{1,3}){0,20}+"
ADDRESS = rf"""
    (?i:(?:https?|ftp|file)://|www\.|mailto:)
        (?:[.,;:!?']{{0,3}}+(?:[^ <>()\[\]{{}}".,;:!?'…—。、，{SYMBOL_CODES}]|\(\w{{1,50}}\)))++
  | \w[\w.+'-]{{0,63}}+@\w[\w-]*+(?:\.(?![A-Z][a-z]+\ )\w[\w-]*+)*+
"""
NEVER = "(?!)"
_CASELESS_LETTER = "ª"
_SKIN_TONES = "\U0001f3fb-\U0001f3ff"
_LARGEST_TABLE = 20_000

_FIXED = (
    dict.fromkeys(SINGLE_QUOTES, "'")
    | dict.fromkeys(DOUBLE_QUOTES, '"')
    | dict.fromkeys(HYPHENS, "-")
    | dict.fromkeys("\u034f\u115f\u1160\u17b4\u17b5\u180b\u180c\u180d\u3164\uffa0", _INVISIBLE)
    | dict.fromkeys("\u200b\u2800", " ")
    | dict.fromkeys("\ufe0e\ufe0f\u20e3", _MODIFIER)
    | {"\u200d": _JOINER, "°": "°", "\ufffd": _CASELESS_LETTER}
)


def _shape_of(character: str) -> str:
    category = unicodedata.category(character)
    if character in _FIXED:
        return _FIXED[character]
    if character.isspace() or category == "Cc":
        return " "
    if "\U000e0020" <= character <= "\U000e007f":  # The tags that spell a region's flag.
        return _MODIFIER
    if category == "Cf" or "VARIATION SELECTOR" in unicodedata.name(character, ""):
        return _INVISIBLE
    if "\U0001f1e6" <= character <= "\U0001f1ff":
        return _FLAG_HALF
    if category == "So" or (category == "Cn" and "\U0001f000" <= character <= "\U0001faff"):
        return _SYMBOL
    if category == "Sc":
        return "$"
    return _CASELESS_LETTER if category.startswith("M") else character


class _Shapes(dict[int, str]):
    def __missing__(self, code: int) -> str:
        found = _shape_of(chr(code))
        if len(self) < _LARGEST_TABLE:
            self[code] = found
        return found


_SHAPES = _Shapes()
_SPECIAL = re.compile(f"[{_INVISIBLE}-{_FLAG_HALF}]")
_MODIFIERS = f"[{_MODIFIER}{_SKIN_TONES}]"
_EMOJI = re.compile(
    f"(?:{_FLAG_HALF}{{1,2}}|{_SYMBOL}|[^ {_INVISIBLE}-{_MODIFIER}a-zA-Z](?={_MODIFIER}))"
    f"{_MODIFIERS}*+(?:{_JOINER}[{_SYMBOL}↔↕]{_MODIFIERS}*+)*+"
)
_INSIDE_WORD = re.compile(rf"(?<=\w)[{_INVISIBLE}-{_MODIFIER}]++(?=\w)")
_LEFT_OVER = re.compile(f"[{_INVISIBLE}-{_MODIFIER}]")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]{0,40}m")
"""What text that was saved from a terminal has around its coloured parts."""


def shape(text: str) -> str:
    """All white space is a space, and so is an invisible character outside a word or emoji."""
    if "\x1b" in text:
        text = _COLOUR_CODE.sub(lambda match: " " * len(match[0]), text)
    shaped = text.translate(_SHAPES)
    if text.isascii() or not _SPECIAL.search(shaped):
        return shaped
    shaped = _EMOJI.sub(lambda match: _SYMBOL.ljust(len(match[0]), _SYMBOL_REST), shaped)
    shaped = _INSIDE_WORD.sub(lambda match: _CASELESS_LETTER * len(match[0]), shaped)
    return _LEFT_OVER.sub(" ", shaped)


def any_of(words: Iterable[str]) -> str:
    # The rules see text through `shape`, so the lists must be spelt that way too.
    return f"(?:{'|'.join(re.escape(shape(word)) for word in words) or NEVER})"
