"""Where a passage's sentences end: sentencex proposes, and the tokens have the last word."""

from __future__ import annotations

import bisect
import re
from collections.abc import Sequence

from treewright.conventions import Language
from treewright.text.normalize import DOUBLE_QUOTES, SINGLE_QUOTES
from treewright.text.tokens import Span

_CLOSERS = ")]}」』）】》〉"
# sentencex never splits inside quotes or brackets, is quadratic on unmatched ones, and panics on
# some white space, so it sees all of these as spaces.
_MASKED = re.compile(
    rf"[^\S ]|[\x00-\x1f\x7f-\x9f\ud800-\udfff\u200b-\u200f\u2060\ufeff"
    rf"'\"{SINGLE_QUOTES}{DOUBLE_QUOTES}(\[{{「『（【《〈<>{re.escape(_CLOSERS)}]"
)
# sentencex takes "art." or the "t." of "can't." for an abbreviation, and needs a space after.
_PLAIN_ENGLISH_END = re.compile(
    r"""[.?!](?<=[a-z'][a-z].)[?!]*+(?=[A-Z][a-z]|[AI] |["')]* ++["'(]*[A-Z])"""
)


def sentence_ends(text: str, shaped: str, spans: Sequence[Span], language: Language) -> list[int]:
    """For each sentence, the index of the token after its last."""
    import sentencex

    masked = _MASKED.sub(" ", text)
    stops = {
        found["start_index"] + len(found["text"].rstrip())
        for found in sentencex.get_sentence_boundaries(language.code, masked)
    }
    if language.rules == "penn":
        for match in _PLAIN_ENGLISH_END.finditer(shaped):
            index = bisect.bisect_left(spans, match.span())
            if match.span() in spans[index : index + 1] and _can_end(shaped, spans[index - 1]):
                stops.add(match.end())
    last_word = next((at for at in reversed(range(len(text))) if shaped[at].isalnum()), -1)
    ends = set()
    for stop in stops:
        end = bisect.bisect_left(spans, (stop, 0))
        if not end or spans[end - 1][1] != stop:
            continue  # Inside a token, such as an address.
        if shaped[stop - 1] == "." and shaped[spans[end - 1][0] : stop - 1] in language.titles:
            continue
        closed = _after_closers(shaped, spans, end)
        if closed >= len(spans) or spans[closed][0] > last_word:
            continue  # A stray quote or an emoji after the last sentence is part of it.
        following = shaped[spans[closed][0]]
        runs_on = closed > end or spans[closed][0] == stop
        if following in ",;" or (runs_on and following.islower()):
            continue  # "Why?" she asked.
        ends.add(closed)
    return sorted(ends | {len(spans)})


def _can_end(shaped: str, word: Span) -> bool:
    start, end = word
    # With a space after the stop, a capitalised word may be an abbreviation that is not listed.
    return shaped[start:end].islower() or " " not in shaped[end : end + 2]


def _after_closers(shaped: str, spans: Sequence[Span], end: int) -> int:
    """A closing quote or bracket belongs to the sentence before it, an opening one to the next."""
    while end < len(spans):
        start, stop = spans[end]
        touches_last, touches_next = spans[end - 1][1] == start, shaped[stop : stop + 1].isalnum()
        quote = shaped[start:stop] in ("'", '"', "''")
        if not (shaped[start] in _CLOSERS or (quote and touches_last and not touches_next)):
            break
        end += 1
    return end
