"""The inside algorithm in matrix products, which is what training a PCFG spends its time on.

In log space, every sum over rules needs an exponential and a logarithm for each pair of symbols.
Here a span is instead a vector of plain weights, whose largest is 1, and one log scale. The scales
are constants to autograd: whatever is divided out of the weights is added back at the end.
"""

from __future__ import annotations

from typing import NamedTuple

import torch
from torch import Tensor

_TINY = 1e-30


class _Spans(NamedTuple):
    weights: Tensor
    """[sentence, start, ..., nonterminal]"""
    scales: Tensor
    """[sentence, start, ...]"""


def prefix_scores(rules: Tensor, words: Tensor, factors: Tensor | None = None) -> Tensor:
    """[sentence, prefix of two words or more, nonterminal]: the log inside scores.

    The arguments are those of `Inside`, and the sentences are padded to two words at least.
    `factors` is [sentence, span of two words or more, nonterminal], and multiplies each phrase.
    """
    phrasal, (count, length, lexical) = rules.shape[1], words.shape
    by_width = () if factors is None else factors.split(list(range(length - 1, 0, -1)), 1)
    rows: list[_Spans] = []

    def add_row(weights: Tensor, scales: Tensor) -> None:
        weights = weights * by_width[len(rows)] if by_width else weights
        largest = weights.detach().amax(-1).clamp_min(_TINY)
        rows.append(_Spans(weights / largest[..., None], scales + largest.log()))

    # Every tree of a span has each of its words once, so their scales stay out of the chart.
    word_scales = words.detach().amax(-1)
    words = (words - word_scales[..., None]).exp()
    phrase_first, word_first = rules.exp().split([phrasal, lexical], 2)
    both_phrases, word_last = phrase_first.split([phrasal, lexical], 3)
    both_phrases = both_phrases.flatten(2).mT

    # Sum out a word's preterminal once, not once for each span that it borders. That leaves, for
    # each word, a matrix from its sister's symbol to its parent's.
    word_first = (words @ word_first.permute(0, 2, 3, 1).flatten(2)).unflatten(2, (-1, phrasal))
    word_last = (words @ word_last.permute(0, 3, 2, 1).flatten(2)).unflatten(2, (-1, phrasal))
    word_first, both_words = word_first.split([phrasal, lexical], 2)
    word_first = word_first.contiguous()

    pairs = (words[:, 1:, None] @ both_words[:, :-1])[:, :, 0]
    add_row(pairs, pairs.new_zeros(count, length - 1))
    # For each span of the next width: its left children of two words or more, and the right ones.
    left = right = _Spans(*(x[:, 1:, None][:, :, :0] for x in rows[0]))
    for width in range(3, length + 1):
        if width > 3:
            child = [x[:, :, None] for x in rows[-2]]
            both = zip(left, child, strict=True)
            left = _Spans(*(torch.cat([old[:, :-1], new[:, :-2]], 2) for old, new in both))
            both = zip(right, child, strict=True)
            right = _Spans(*(torch.cat([new[:, 2:], old[:, 1:]], 2) for old, new in both))
        shorter, scales = (x[:, :, None] for x in rows[-1])
        # The ways to split: after the first word, before the last, and then between two phrases.
        ways = torch.cat([scales[:, 1:], scales[:, :-1], left.scales + right.scales], 2)
        largest = ways.amax(2)
        shares = (ways - largest[..., None]).exp()[..., None]
        weights = (shorter[:, 1:] * shares[:, :, :1]) @ word_first[:, : 1 - width]
        weights = weights + (shorter[:, :-1] * shares[:, :, 1:2]) @ word_last[:, width - 1 :]
        weights = weights[:, :, 0]
        if width > 3:
            children = (left.weights * shares[:, :, 2:]).mT @ right.weights
            weights = weights + children.flatten(2) @ both_phrases
        add_row(weights, largest)
    weights, scales = (torch.stack([x[:, 0] for x in part], 1) for part in zip(*rows, strict=True))
    return weights.clamp_min(_TINY).log() + (scales + word_scales.cumsum(1)[:, 1:])[..., None]
