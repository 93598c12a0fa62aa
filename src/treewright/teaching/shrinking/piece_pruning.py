"""Cutting a tokenizer's vocabulary down to what one language needs."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from treewright.runtime.network.encoder import Words


def prune_pieces(path: Path, most: int, sentences: Sequence[Words]) -> tuple[str, list[int]]:
    """A new `tokenizer.json`, and the old number of each piece in it.

    A word whose piece is gone is split into smaller ones, so the single characters stay too.
    """
    tokenizer = Tokenizer.from_file(str(path))
    text = tokenizer.to_str()  # In today's layout, which the file may be older than.
    tokenizer.no_padding()
    size = tokenizer.get_vocab_size()
    if size <= most:
        return text, list(range(size))
    words = Counter(word for sentence in sentences for word in sentence)
    uses: Counter[int] = Counter()
    for word, count in words.items():
        ids = tokenizer.encode(f" {word}", add_special_tokens=False).ids
        uses.update(dict.fromkeys(ids, count))
    stored = json.loads(text)
    model = stored["model"]
    # The pieces that frame a sentence are named by number elsewhere, so none up to them moves.
    unknown = model.get("unk_id") or tokenizer.token_to_id(model.get("unk_token") or "") or 0
    fixed = range(max([unknown, *tokenizer.encode("").ids]) + 1)
    seen = {character for word in words for character in word + word.lower()}
    single = sorted(
        number
        for piece, number in tokenizer.get_vocab().items()
        # BPE drops a character that it does not know, and its characters may stand for bytes.
        if piece.removeprefix("##") in seen or (model["type"] == "BPE" and len(piece) == 1)
    )
    # Vocabularies list common pieces first, so those fill the room that is left.
    used = _with_parts((number for number, _ in uses.most_common()), model)
    ranked = dict.fromkeys([*fixed, *single, *used, *range(size)])
    kept = sorted(list(ranked)[:most])
    _renumber(stored, {old: new for new, old in enumerate(kept)})
    return json.dumps(stored, ensure_ascii=False), kept


def _merges(model: dict[str, Any]) -> list[list[str]]:
    return [m.split(" ") if isinstance(m, str) else m for m in model.get("merges", ())]


def _with_parts(pieces: Iterable[int], model: dict[str, Any]) -> Iterator[int]:
    """Each piece, and for BPE the smaller ones that are merged on the way to it."""
    numbers, parts = model["vocab"], defaultdict[int, list[int]](list)
    for left, right in _merges(model):
        parts[numbers[left + right]] += numbers[left], numbers[right]
    for piece in pieces:
        waiting = [piece]
        while waiting:
            yield (number := waiting.pop())
            waiting += parts.pop(number, ())


def _renumber(stored: dict[str, Any], numbers: dict[int, int]) -> None:
    model = stored["model"]
    stored["added_tokens"] = [
        token | {"id": numbers[token["id"]]}
        for token in stored["added_tokens"]
        if token["id"] in numbers
    ]
    if model["type"] == "Unigram":
        model["vocab"] = [entry for old, entry in enumerate(model["vocab"]) if old in numbers]
        return
    pieces = {piece: numbers[old] for piece, old in model["vocab"].items() if old in numbers}
    model["vocab"] = pieces
    if "merges" in model:
        model["merges"] = [[a, b] for a, b in _merges(model) if {a, b, a + b} <= pieces.keys()]
