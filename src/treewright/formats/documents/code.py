"""Telling code from prose that only has code's style, as pasted or indented text often does."""

from __future__ import annotations

import re
from collections.abc import Sequence

_LETTERS = r"[^\x00-@\[-`{-\x7f]"  # And all that is not ASCII, such as marks and curly quotes.
_WORD = re.compile(
    rf"""[("'\[*_]*+
    (?: {_LETTERS}++ (?: (?:['/&-]|--|\.\.\.|,) {_LETTERS}++ )*+
      | (?: {_LETTERS}{{1,2}}\. ){{2,}}+
      | \$? \d++ (?: [.,:/-]\d++ )*+ %? (?: -?{_LETTERS}++ )*+
    )? [)"'\]*_.,;:!?]*+ | --? | &""",
    re.VERBOSE,
)
_CAMEL_CASE = re.compile(r"\b[a-z]{2,}[A-Z]")
_SIGN = re.compile(r"[={}\\]|\w\(|\)\)|\([A-Z]+ \(|^\s*(?:#|//|/\*|[$>%] )", re.MULTILINE)
_STOP = re.compile(r"(?:[^\W_]|[\"'”’)*_])[.?!…][\"'”’)*_]*(?:\s|$)|[。！？।؟]")
_OPENING = re.compile(r"\W*(\w)(\w?)")


def are_prose(blocks: Sequence[str]) -> list[bool]:
    """For neighbouring blocks. One that is too short to tell goes with the others."""
    verdicts = list(map(_verdict, blocks))
    if None not in verdicts:
        return [verdict is True for verdict in verdicts]
    together = "\n".join(blocks)
    joint = _verdict(together)
    if joint is None:  # A title or a verse starts with a capital, and a command does not.
        opening = _OPENING.match(together)
        joint = bool(opening and opening[1].isupper() and not opening[2].isupper())
    return [joint if verdict is None else verdict for verdict in verdicts]


def reads_as_prose(text: str) -> bool:
    return are_prose([text])[0]


def _verdict(text: str) -> bool | None:
    tokens = text.split()
    size = sum(map(len, tokens))
    if 2 * sum(len(token) for token in tokens if not token.isascii()) > size:
        return len(_SIGN.findall(text)) * 40 <= size  # Code is written in ASCII.
    odd = sum(1 for token in tokens if not _WORD.fullmatch(token) or _CAMEL_CASE.search(token))
    odd += len(_SIGN.findall(text))
    has_a_stop = bool(_STOP.search(text))
    if odd > len(tokens) * (0.25 if has_a_stop else 0.1):
        return False
    words = sum(token[0].isalpha() for token in tokens)
    if (has_a_stop and words > 1) or words >= min(15, 7 * len(text.strip().splitlines()) or 1):
        return True
    return None
