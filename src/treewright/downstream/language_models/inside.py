"""The inside algorithm, and the best derivation, for a dense grammar of binary rules."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from treewright.downstream.language_models.span_crf import SpanCRF, square_chart

_TINY = 1e-30


class Derivations(NamedTuple):
    trees: np.ndarray
    """[sentence, gap, 2], as in `span_crf`."""
    nonterminals: np.ndarray
    """[sentence, gap]"""
    preterminals: np.ndarray
    """[sentence, word]"""


class Inside:
    """Symbols are numbered nonterminals first, then preterminals. All scores are finite logs.

    `roots` is [sentence, symbol] and `rules` is [sentence, nonterminal, left, right]; if all
    sentences share them, their first axis may be 1. `words` is [sentence, word, preterminal].
    """

    def __init__(
        self, roots: Tensor, rules: Tensor, words: Tensor, lengths: Sequence[int] | np.ndarray
    ):
        self._roots, self._rules, self._words = roots, rules, words
        self._lengths = np.asarray(lengths)
        self._phrasal = rules.shape[1]

    def _best_scores(self) -> Tensor:
        """[sentence, span of two words or more, nonterminal]"""
        phrasal, words, length = self._phrasal, self._words, self._words.shape[1]
        if length == 1:
            return words.new_zeros(len(words), 0, phrasal)

        def with_word(rules: Tensor) -> Tensor:
            """Choose a word's preterminal once, not once for each span that it borders."""
            return _max_plus(words, rules.flatten(2)).unflatten(-1, (phrasal, -1))

        word_first = with_word(self._rules[:, :, phrasal:].permute(0, 2, 1, 3))
        word_last = with_word(self._rules[:, :, :phrasal, phrasal:].permute(0, 3, 1, 2))
        both_phrases = self._rules[:, :, :phrasal, :phrasal].flatten(2).mT
        rows = [(word_first[:, :-1, :, phrasal:] + words[:, 1:, None]).amax(-1)]
        word_first = word_first[..., :phrasal]
        left = right = words.new_zeros(len(words), length - 2, 0, phrasal)
        for width in range(3, length + 1):
            shorter = rows[-1][..., None, :]
            ways = [
                word_first[:, : 1 - width] + shorter[:, 1:],
                word_last[:, width - 1 :] + shorter[:, :-1],
            ]
            if width > 3:
                child = rows[-2][..., None, :]
                left = torch.cat([left[:, :-1], child[:, :-2]], -2)
                right = torch.cat([child[:, 2:], right[:, 1:]], -2)
                pairs = _max_plus(left.mT, right).flatten(-2)
                ways.append(_max_plus(pairs, both_phrases)[..., None])
            rows.append(torch.cat(ways, -1).amax(-1))
        return torch.cat(rows, 1)

    def best(self) -> Derivations:
        phrasal, (count, length, _) = self._phrasal, self._words.shape
        with torch.no_grad():
            phrases = square_chart(self._best_scores(), length, 2)
        roots, rules, words = (
            x.detach().cpu().expand(count, *x.shape[1:]).numpy()
            for x in (self._roots, self._rules, self._words)
        )
        chart = np.pad(phrases, [(0, 0)] * 3 + [(0, words.shape[2])], constant_values=-np.inf)
        chart[:, np.arange(length), np.arange(length) + 1, phrasal:] = words
        shapes = ((length - 1, 2), (length - 1,), (length,))
        found = Derivations(*(np.zeros((count, *shape), np.int64) for shape in shapes))
        tree, start, end = np.arange(count), np.zeros_like(self._lengths), self._lengths
        symbol = (roots + chart[tree, start, end]).argmax(-1)
        while True:
            word = symbol >= phrasal
            found.preterminals[tree[word], start[word]] = symbol[word] - phrasal
            tree, start, end, symbol = tree[~word], start[~word], end[~word], symbol[~word]
            if not len(tree):
                return found
            own, first = tree[:, None], start[:, None]
            splits = np.minimum(first + np.arange(1, (end - start).max()), length)
            ways = chart[own, first, splits][..., None] + rules[own, symbol[:, None]]
            ways += chart[own, splits, end[:, None]][..., None, :]
            chosen = ways.reshape(len(ways), -1).argmax(-1)
            gaps, left, right = np.unravel_index(chosen, ways.shape[1:])
            split = start + gaps + 1
            found.trees[tree, split - 1] = np.stack([start, end], -1)
            found.nonterminals[tree, split - 1] = symbol
            tree, symbol = np.r_[tree, tree], np.r_[left, right]
            start, end = np.r_[start, split], np.r_[split, end]

    def _log_partition(self, words: Tensor, factors: Tensor | None = None) -> Tensor:
        phrasal, (count, length, _) = self._phrasal, words.shape
        single = (self._roots[:, phrasal:] + words[:, 0]).logsumexp(1)
        if length == 1:
            return single
        places = torch.as_tensor(self._lengths - 2).to(single.device)
        sentences = torch.arange(count, device=single.device)
        whole = prefix_scores(self._rules, words, factors)[sentences, places.clamp_min(0)]
        return torch.where(places < 0, single, (self._roots[:, :phrasal] + whole).logsumexp(1))

    def log_partition(self) -> Tensor:
        return self._log_partition(self._words)

    def likeliest_spans(self) -> Derivations:
        """The tree whose spans' probabilities have the largest sum, each with its likeliest symbol.

        The derivative of the log partition by a factor of 1 is the probability of what it scales.
        """
        count, length, _ = self._words.shape
        if length == 1:
            return self.best()
        words = self._words.detach().requires_grad_()
        factors = words.new_ones(count, length * (length - 1) // 2, self._phrasal).requires_grad_()
        with torch.enable_grad():
            total = self._log_partition(words, factors).sum()
            tags, flat = torch.autograd.grad(total, [words, factors])
        phrases = square_chart(flat, length, 2).clip(0)
        trees = SpanCRF(torch.from_numpy(phrases.sum(3)), self._lengths).best()
        labels = phrases[np.arange(count)[:, None], trees[..., 0], trees[..., 1]].argmax(2)
        return Derivations(trees, labels, tags.argmax(2).cpu().numpy())


def _max_plus(left: Tensor, right: Tensor) -> Tensor:
    """The product of matrices, with the maximum for the sum and the sum for the product."""
    if left.is_cuda:
        return (left[..., :, None, :] + right.mT[..., None, :, :]).amax(-1)
    # On a CPU, writing out every sum before taking their maximum is most of a parse's time.
    from treewright.parsers.charts.kernels import max_plus

    outer = left.shape[:-2]
    which = torch.arange(right.shape[:-2].numel()).view(right.shape[:-2]).expand(outer)
    arrays = (left.flatten(0, -3), right.flatten(0, -3), which.flatten())
    best = max_plus(*(x.detach().contiguous().numpy() for x in arrays))
    return torch.from_numpy(best).unflatten(0, outer)


class _Spans(NamedTuple):
    weights: Tensor
    """[sentence, start, ..., nonterminal]"""
    scales: Tensor
    """[sentence, start, ...]"""


def prefix_scores(rules: Tensor, words: Tensor, factors: Tensor | None = None) -> Tensor:
    """[sentence, prefix of two words or more, nonterminal]: the log inside scores.

    Training a PCFG spends its time here. In log space, every sum over rules needs an exponential
    and a logarithm for each pair of symbols. So a span is instead a vector of plain weights, whose
    largest is 1, and one log scale. The scales are constants to autograd: whatever is divided out
    of the weights is added back at the end.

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
