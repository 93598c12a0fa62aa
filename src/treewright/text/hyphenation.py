"""Words that are broken at a line's end: `dis-/cussed` is one word, `well-/known` a compound."""

from __future__ import annotations

import bisect
import re
from collections.abc import Container

from treewright.text.shapes import CharSpan, shape
from treewright.text.tokens import token_spans
from treewright.trees.conventions import Language
from treewright.trees.conventions.loading import known_words

_BREAK = re.compile(r"[-‐\xad](?<=\w.)[ \t]*+(?:\r\n?|[\n\u2028])[ \t\f]*+(?=(\w{1,40}+))")
_LAST_PART = re.compile(r"\w+\Z")
_COMPOUND = re.compile(r"(?<!\w)(\w++)[-‐](?=(\w++))")
_LONGEST_PART = 40
_SOFT_HYPHEN = "\xad"
# In "pre- and post-war", the hyphen stands for a part that comes later.
_CONJUNCTIONS = {"and", "or", "to", "und", "oder", "et", "ou", "dan", "atau"}


def joined_tokens(
    text: str, shaped: str, language: Language
) -> tuple[list[CharSpan], dict[CharSpan, str]]:
    """The tokens' places in `text`, and the spelling of those that run over a line's end."""
    cuts = _cuts(text, language)
    if not cuts:
        return token_spans(text, shaped, language), {}
    parts, positions, removed, done = [], [], [0], 0
    for start, end in cuts:
        parts.append(text[done:start])
        positions.append(start - removed[-1])
        removed.append(removed[-1] + end - start)
        done = end
    joined = "".join(parts) + text[done:]
    spans, spellings = [], {}
    for start, end in token_spans(joined, shape(joined), language):
        # A cut that only touches a token is outside it.
        before, through = bisect.bisect_right(positions, start), bisect.bisect_left(positions, end)
        spans.append((start + removed[before], end + removed[through]))
        if through > before:
            spellings[spans[-1]] = joined[start:end]
    return spans, spellings


def _cuts(text: str, language: Language) -> list[CharSpan]:
    """What to take out: each break, with its hyphen unless that is part of the spelling."""
    breaks = list(_BREAK.finditer(text))
    if not breaks:
        return []
    words = known_words(language.code)
    compounds = set(_COMPOUND.findall(text.lower()))
    cuts = []
    for match in breaks:
        start, end = match.span()
        last_part = _LAST_PART.search(text, max(0, start - _LONGEST_PART), start)
        assert last_part
        left, right = last_part[0], match[1]
        if text[start] == _SOFT_HYPHEN:
            cuts.append((start, end))
        elif right not in _CONJUNCTIONS or (left + right).lower() in words:
            keeps = (left.lower(), right.lower()) in compounds or _is_compound(
                left, right, words, language
            )
            cuts.append((start + keeps, end))
    return cuts


def _is_compound(left: str, right: str, words: Container[str], language: Language) -> bool:
    # No typesetter breaks a number, or leaves one letter behind.
    if not (left + right).isalpha() or min(len(left), len(right)) == 1:
        return True
    if left.isupper() != right.isupper() or (right[0].isupper() and not right.isupper()):
        return left not in ("Mc", "Mac")  # "DNA-binding", "Anglo-Saxon"
    left, right = left.lower(), right.lower()
    if left + right in words:
        return False
    if left == right or f"-{right}" in language.clitics:
        return True
    if f"{left}-" in words or f"-{right}" in words:
        return True
    return right in words and (left in words or (left in language.prefixes and len(right) > 3))
