"""The inside algorithm, for a dense grammar of binary rules, under any semiring."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from treewright.downstream.language_models.scaled_inside import prefix_scores
from treewright.downstream.language_models.semirings import Best, Entropy, Sampling, Semiring
from treewright.downstream.language_models.span_crf import SpanCRF, square_chart, whole_spans


class Derivations(NamedTuple):
    trees: np.ndarray
    """[derivation, gap, 2], as in `span_crf`."""
    nonterminals: np.ndarray
    """[derivation, gap]"""
    preterminals: np.ndarray
    """[derivation, word]"""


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

    def _chart(self, semiring: Semiring) -> Tensor:
        """[component, sentence, span of two words or more, nonterminal]"""
        phrasal, length = self._phrasal, self._words.shape[1]
        words = semiring.lift(self._words)
        if length == 1:
            return words.new_zeros(*words.shape[:2], 0, phrasal)

        def with_word(rules: Tensor) -> Tensor:
            """Sum out a word's preterminal once, not once for each span that it borders."""
            return semiring.matmul(words, semiring.lift(rules.flatten(2))).unflatten(
                -1, (phrasal, -1)
            )

        word_first = with_word(self._rules[:, :, phrasal:].permute(0, 2, 1, 3))
        word_last = with_word(self._rules[:, :, :phrasal, phrasal:].permute(0, 3, 1, 2))
        both_phrases = semiring.lift(self._rules[:, :, :phrasal, :phrasal].flatten(2).mT)
        rows = [semiring.total(word_first[:, :, :-1, :, phrasal:] + words[:, :, 1:, None])]
        word_first = word_first[..., :phrasal]
        left = right = words.new_zeros(*words.shape[:2], length - 2, 0, phrasal)
        for width in range(3, length + 1):
            shorter = rows[-1][..., None, :]
            ways = [
                word_first[:, :, : 1 - width] + shorter[:, :, 1:],
                word_last[:, :, width - 1 :] + shorter[:, :, :-1],
            ]
            if width > 3:
                child = rows[-2][..., None, :]
                left = torch.cat([left[:, :, :-1], child[:, :, :-2]], -2)
                right = torch.cat([child[:, :, 2:], right[:, :, 1:]], -2)
                pairs = semiring.matmul(left.mT, right).flatten(-2)
                ways.append(semiring.matmul(pairs, both_phrases)[..., None])
            rows.append(semiring.total(torch.cat(ways, -1)))
        return torch.cat(rows, 2)

    def _total(self, semiring: Semiring) -> Tensor:
        phrasal, (count, length, _) = self._phrasal, self._words.shape
        roots, first_word = semiring.lift(self._roots), semiring.lift(self._words[:, 0])
        single = semiring.total(roots[..., phrasal:] + first_word)
        if length == 1:
            return single
        places = torch.as_tensor(whole_spans(self._lengths, length) - length).to(roots.device)
        sentences = torch.arange(count, device=roots.device)
        whole = self._chart(semiring)[:, sentences, places.clamp_min(0)]
        return torch.where(places < 0, single, semiring.total(roots[..., :phrasal] + whole))

    def _descend(self, semiring: Best | Sampling, count: int) -> Derivations:
        phrasal, (sentences, length, _) = self._phrasal, self._words.shape
        with torch.no_grad():
            phrases = square_chart(self._chart(semiring)[0], length, 2)
        roots, rules, words = (
            x.detach().cpu().expand(sentences, *x.shape[1:]).numpy()
            for x in (self._roots, self._rules, self._words)
        )
        chart = np.pad(phrases, [(0, 0)] * 3 + [(0, words.shape[2])], constant_values=-np.inf)
        chart[:, np.arange(length), np.arange(length) + 1, phrasal:] = words
        shapes = ((length - 1, 2), (length - 1,), (length,))
        found = Derivations(*(np.zeros((sentences * count, *s), np.int64) for s in shapes))
        tree, end = np.arange(sentences * count), self._lengths.repeat(count)
        start = np.zeros_like(end)
        symbol = semiring.choose(roots[tree // count] + chart[tree // count, start, end])
        while True:
            word = symbol >= phrasal
            found.preterminals[tree[word], start[word]] = symbol[word] - phrasal
            tree, start, end, symbol = tree[~word], start[~word], end[~word], symbol[~word]
            if not len(tree):
                return found
            own, first = (tree // count)[:, None], start[:, None]
            splits = np.minimum(first + np.arange(1, (end - start).max()), length)
            ways = chart[own, first, splits][..., None] + rules[own, symbol[:, None]]
            ways += chart[own, splits, end[:, None]][..., None, :]
            chosen = semiring.choose(ways.reshape(len(ways), -1))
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

    def entropy(self) -> Tensor:
        """Of each sentence's distribution over derivations."""
        return self._total(Entropy())[1]

    def best(self) -> Derivations:
        return self._descend(Best(), 1)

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

    def sample(self, count: int, random: np.random.Generator) -> Derivations:
        """`count` derivations of the first sentence, then of the second, and so on."""
        return self._descend(Sampling(random), count)
