"""Choosing among examples: those that a dev score comes from, and those that there is room for.

Examples go by a fingerprint of their words, never by a seed or their place. So all the stages of a
run hold out the same sentences, and a later run on more data holds out mostly the same again.
"""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterable, Sequence
from typing import Protocol, TypeVar

from treewright.files import fingerprint
from treewright.progress import log
from treewright.text.normalize import normalize_words

_HELD_OUT_SHARE, _FEWEST_HELD_OUT, _MOST_HELD_OUT = 0.1, 5, 1_000


class Worded(Protocol):
    @property
    def words(self) -> Sequence[str]: ...


E = TypeVar("E", bound=Worded)
T = TypeVar("T")


def spelling(example: Worded) -> tuple[str, ...]:
    """Examples that a model cannot tell apart have the same one."""
    return tuple(normalize_words(example.words))


def hold_out(parts: Sequence[list[E]], what: str) -> list[E]:
    """The same share of each part's sentences. They leave every part, with all their copies."""
    spelt = [list(map(spelling, part)) for part in parts]
    total = len(set().union(*spelt))
    share = min(_HELD_OUT_SHARE, _MOST_HELD_OUT / max(total, 1))
    held: dict[tuple[str, ...], E] = {}
    for part, keys in zip(parts, spelt, strict=True):
        distinct = dict(zip(keys, part, strict=True))
        for key in heapq.nsmallest(int(share * len(distinct)), distinct, fingerprint):
            held.setdefault(key, distinct[key])
    if len(held) < _FEWEST_HELD_OUT:
        log.info("There are too few %s to hold any out, so there will be no dev score", what)
        return []
    for part, keys in zip(parts, spelt, strict=True):
        part[:] = [example for example, key in zip(part, keys, strict=True) if key not in held]
    log.info("No dev data was given, so %d of the %d %s are held out", len(held), total, what)
    return list(held.values())


def unseen(dev: Sequence[E], parts: Iterable[Iterable[Worded]], what: str) -> list[E]:
    """The dev examples whose sentences are in no part of the training data."""
    seen = {spelling(example) for part in parts for example in part}
    kept = [example for example in dev if spelling(example) not in seen]
    if len(kept) < len(dev):
        outcome = "are left out of the dev score" if kept else "there will be no dev score"
        log.warning(
            "%d of the %d dev %s are also trained on, and so %s",
            *(len(dev) - len(kept), len(dev), what, outcome),
        )
    return kept


def even_sample(
    items: Iterable[T], words: Callable[[T], Sequence[str]], cost: Callable[[T], int], room: float
) -> tuple[list[T], int]:
    """As many as fit in the room, from all over and in their order; and how many did not fit."""
    chosen: list[tuple[str, int, T]] = []
    floor, left_out = "", 0
    for place, item in enumerate(items):
        rank = fingerprint("sample", *words(item))
        if rank < floor:  # Or short items would fill the gaps that longer ones leave.
            left_out += 1
            continue
        heapq.heappush(chosen, (rank, place, item))
        room -= cost(item)
        while room < 0 and chosen:
            floor, _, dropped = heapq.heappop(chosen)
            room, left_out = room + cost(dropped), left_out + 1
    return [item for _, _, item in sorted(chosen, key=lambda entry: entry[1])], left_out
