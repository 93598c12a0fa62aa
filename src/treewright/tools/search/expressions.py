"""Java's regular expressions, as Tregex and Tsurgeon take them, on the `regex` package."""

from __future__ import annotations

import math
import re

import regex

# Compiling writes out a repeat once more than its minimum, and no timeout covers that.
MAX_UNROLLED_CHARACTERS = 100_000
_LIKE_JAVA = "(?V1)(?-f)"  # Nested sets and &&, and only simple case folding.

_SETS = {
    # POSIX's classes hold only ASCII in Java, and its Punct has $, + and ` too.
    "Punct": r"\x21-\x2f\x3a-\x40\x5b-\x60\x7b-\x7e",
    "Lower": "a-z",
    "Upper": "A-Z",
    "Alpha": "a-zA-Z",
    "Digit": "0-9",
    "XDigit": "0-9a-fA-F",
    "Alnum": "a-zA-Z0-9",
    "Graph": r"\x21-\x7e",
    "Print": r"\x20-\x7e",
    "Blank": r"\x20\t",
    "Cntrl": r"\x00-\x1f\x7f",
    "Space": r"\x20\t-\r",
    "javaLowerCase": r"\p{Lowercase}",
    "javaUpperCase": r"\p{Uppercase}",
    "javaLetter": r"\p{L}",
    "javaDigit": r"\p{Nd}",
    "javaLetterOrDigit": r"\p{L}\p{Nd}",
    "javaWhitespace": r"\s",
}
_ESCAPE = re.compile(
    r"\\(?:Q(?P<quoted>.*?)(?:\\E|\Z)|(?P<p>[pP])\{(?P<set>\w+)\}|k<(?P<group>\w+)>"
    r"|x\{(?P<code>[0-9a-fA-F]{1,6})\}|.)",
    re.DOTALL,
)
_UNSUPPORTED = {
    re.compile(r"(?<!\\)(?:\\\\)*\(\?(?:[R&]|P[>&]|[+-]?\d)"): "recursion",
    re.compile(r"(?<!\\)(?:\\\\)*\(\?[a-zA-Z01]*[xfV]"): "a flag such as (?x), (?f) or (?V0)",
}


class BadExpression(Exception):
    def __init__(self, message: str, offset: int = -1) -> None:
        super().__init__(message)
        self.offset = offset
        """Where in the expression the fault lies; -1, its opening slash, if that is unknown."""


def unrolled_length(source: str) -> int:
    """A bound on the characters that compiling the expression writes out."""
    minimums = [int(count[:9]) for count in re.findall(r"(?<!\\x)\{0*([0-9]+)", source)]
    minimums += [1] * source.count(")+")
    return len(source) * math.prod(minimum + 1 for minimum in minimums)


def compile_expression(source: str, *, room: int = MAX_UNROLLED_CHARACTERS) -> regex.Pattern[str]:
    respelled = _ESCAPE.sub(_respell, source)
    for construct, name in _UNSUPPORTED.items():
        if construct.search(respelled):
            raise BadExpression(f"{name} is not supported in a regular expression")
    if max(unrolled_length(source), unrolled_length(respelled)) > room:
        raise BadExpression("the repeats are too large or too many; use * for some of them")
    try:
        return regex.compile(_LIKE_JAVA + respelled, cache_pattern=False)
    except regex.error as error:
        cause, place = vars(error)["msg"], vars(error)["pos"] or 0
        offset = max(place - len(_LIKE_JAVA), 0) if respelled == source else -1
        raise BadExpression(f"bad regular expression: {cause}", offset) from None
    except Exception:  # Odd flags and deep nesting surface as KeyError, RecursionError...
        raise BadExpression("bad regular expression; simplify it") from None


def _respell(escape: re.Match[str]) -> str:
    if escape["quoted"] is not None:
        return regex.escape(escape["quoted"])
    if escape["set"] in _SETS:
        return f"[{'^' * (escape['p'] == 'P')}{_SETS[escape['set']]}]"
    if escape["group"]:
        return f"(?P={escape['group']})"
    if escape["code"]:
        return rf"\U{escape['code']:0>8}"
    return escape[0]
