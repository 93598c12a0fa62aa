"""The work behind the API, cut into short turns so that no request holds up the others."""

from __future__ import annotations

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from anyio import CapacityLimiter, to_thread

from treewright.drawing.svg import to_svg
from treewright.errors import InputError
from treewright.formats.treebank.records import tree_fields
from treewright.models.base import Request
from treewright.models.engine import Engine
from treewright.query.search import Pattern
from treewright.text.sentences import split_sentences
from treewright.trees import Sentence, Tree

SENTENCE_WORDS = 500
PATTERN_SECONDS = 2.0
LISTED_MATCHES = 1_000
_FIRST_TRY_SECONDS = 0.1
_WORDS_A_TURN = 250
_SURROGATE = re.compile("[\ud800-\udfff]")


class Service:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        # A limiter serves in order of arrival: after its turn, a long text queues again.
        self._parsing = CapacityLimiter(engine.model.workers)
        # A search that outlasts its first try starts again in a lane where only its like wait.
        self._quick_searches, self._slow_searches = CapacityLimiter(2), CapacityLimiter(1)

    async def parse(self, text: str, request: Request, *, svg: bool) -> list[dict[str, Any]]:
        trees = await self._trees(text, request)
        return await to_thread.run_sync(_records, trees, svg)

    async def search(self, text: str, pattern: str) -> dict[str, Any]:
        compiled = await to_thread.run_sync(Pattern, pattern, limiter=self._quick_searches)
        find = partial(_matches, compiled, await self._trees(text, Request()))
        with suppress(InputError):
            return await to_thread.run_sync(find, _FIRST_TRY_SECONDS, limiter=self._quick_searches)
        return await to_thread.run_sync(find, PATTERN_SECONDS, limiter=self._slow_searches)

    async def _trees(self, text: str, request: Request) -> list[Tree]:
        self._engine.check(request)
        trees = []
        for turn in await to_thread.run_sync(lambda: list(self._turns(text, request))):
            trees += await to_thread.run_sync(self._parse, turn, request, limiter=self._parsing)
        return trees

    def _turns(self, text: str, request: Request) -> Iterator[list[Sentence]]:
        if half := _SURROGATE.search(text):  # JSON can spell one, but UTF-8 cannot.
            raise InputError(f"character {half.start():,} is half a surrogate pair; remove it")
        turn: list[Sentence] = []
        words = 0
        for sentence in split_sentences(text, self._engine.language):
            if len(sentence.words) > SENTENCE_WORDS:
                raise InputError(
                    f"the sentence at character {sentence.char_spans[0][0]:,} is over the "
                    f"server's limit of {SENTENCE_WORDS} words; split it, or use `treewright parse`"
                )
            turn.append(sentence)
            words += len(sentence.words) * request.k_best
            if words >= _WORDS_A_TURN:
                yield turn
                turn, words = [], 0
        if turn:
            yield turn

    def _parse(self, sentences: list[Sentence], request: Request) -> list[Tree]:
        return self._engine.parse_chunk(sentences, request)


def _records(trees: list[Tree], svg: bool) -> list[dict[str, Any]]:
    return [
        {"sentence": number, **tree_fields(tree), "svg": to_svg(tree) if svg else None}
        for number, tree in enumerate(trees)
    ]


def _matches(pattern: Pattern, trees: list[Tree], seconds: float) -> dict[str, Any]:
    deadline = time.monotonic() + seconds
    count = 0
    listed: list[dict[str, Any]] = []
    for sentence, tree in enumerate(trees):
        found = pattern.search(tree, timeout=deadline - time.monotonic())
        count += len(found)
        numbers = {id(node): number for number, node in enumerate(tree.nodes())} if found else {}
        for node in found[: LISTED_MATCHES - len(listed)]:
            (start, end), (start_char, end_char) = node.span, node.char_span
            listed.append(
                {
                    "sentence": sentence,
                    "node": numbers[id(node)],
                    "label": node.label,
                    "start": start,
                    "end": end,
                    "start_char": start_char,
                    "end_char": end_char,
                    "text": node.text,
                    "tree": str(node),
                }
            )
    return {"count": count, "matches": listed}
