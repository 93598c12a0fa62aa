"""Unlabelled scoring, by the convention of unsupervised parsing (Kim, Dyer and Rush 2019)."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from treewright.files import PathLike
from treewright.tools.score import pairs
from treewright.tools.score.evaluation import label_set, percent
from treewright.tools.score.pairs import NO_LABEL, FlatBracket, Trees
from treewright.trees.conventions import Scheme

PUNCTUATION_TAGS = frozenset({".", ",", ":", "-LRB-", "-RRB-", "``", "''", "#", "$"})

_Spans = set[tuple[int, int]]


@dataclass(frozen=True, kw_only=True)
class SpanScores:
    """Scores from 0 to 100 of one way of bracketing the sentences."""

    sentence_f1: float
    """The mean of each sentence's F1: the figure that papers report."""
    corpus_f1: float
    precision: float
    recall: float
    label_recall: dict[str, float]
    """Of each gold label's phrases of several words, the share that was found."""

    def to_dict(self) -> dict[str, Any]:
        """Everything, ready for JSON."""
        return asdict(self)


@dataclass(frozen=True, kw_only=True)
class UnlabelledScores(SpanScores):
    """The result of `evaluate_unlabelled`."""

    sentences: int
    too_short: int
    """How many of the sentences have under two words, and so are not scored."""
    missing: tuple[int, ...]
    mismatched: tuple[int, ...]
    left_branching: SpanScores
    right_branching: SpanScores


@dataclass(frozen=True)
class _Gold:
    length: int
    phrases: list[FlatBracket]
    spans: _Spans


def _inner_spans(brackets: Iterable[FlatBracket], length: int) -> _Spans:
    return {(start, end) for _, start, end in brackets if 1 < end - start < length}


def _score(golds: Sequence[_Gold], predictions: Iterable[_Spans | None]) -> SpanScores:
    """A prediction of None is a failure, which earns nothing."""
    f1_sum = 0.0
    matched = wanted = found = 0
    labels: Counter[str] = Counter()
    recalled: Counter[str] = Counter()
    for gold, spans in zip(golds, predictions, strict=True):
        wanted += len(gold.spans)
        labels.update(label for label, _, _ in gold.phrases if label != NO_LABEL)
        if spans is None:
            continue
        common, total = len(gold.spans & spans), len(gold.spans) + len(spans)
        f1_sum += 2 * common / total if total else 1
        matched += common
        found += len(spans)
        with_whole = spans | {(0, gold.length)}
        recalled.update(label for label, start, end in gold.phrases if (start, end) in with_whole)
    return SpanScores(
        sentence_f1=percent(f1_sum, len(golds)),
        corpus_f1=percent(2 * matched, wanted + found),
        precision=percent(matched, found),
        recall=percent(matched, wanted),
        label_recall={label: percent(recalled[label], n) for label, n in labels.most_common()},
    )


def evaluate_unlabelled(
    gold: Trees,
    predicted: Trees,
    *,
    punctuation_tags: Iterable[str] | None = None,
    scheme: PathLike | Scheme | None = None,
    encoding: str = "utf-8",
) -> UnlabelledScores:
    """Score sets of spans, without punctuation, single words and the whole sentence.

    Either side is a path, several paths, or trees. The predicted trees may hold the punctuation
    or lack it. `punctuation_tags` replaces the list of `scheme`, or of the trees' own.
    """
    sides = [pairs.load(trees, encoding, scheme) for trees in (gold, predicted)]
    deleted = pairs.own_punctuation(*sides) or PUNCTUATION_TAGS
    if punctuation_tags is not None:
        deleted = label_set(punctuation_tags)
    lined_up = []
    for wanted, found in pairs.line_up(*sides):
        kept = pairs.scored_words(wanted, deleted)
        if pairs.same_words(wanted, found):
            found = _keeping(found, kept)
        lined_up.append((_keeping(wanted, kept), found))
    missing, mismatched = pairs.failures(lined_up)
    failed = {*missing, *mismatched}
    golds: list[_Gold] = []
    predictions: list[_Spans | None] = []
    for number, (wanted, found) in enumerate(lined_up, 1):
        if (length := len(wanted.words)) < 2:
            continue
        phrases = [span for span in wanted.brackets if span[2] - span[1] > 1]
        golds.append(_Gold(length, phrases, _inner_spans(phrases, length)))
        predictions.append(None if number in failed else _inner_spans(found.brackets, length))
    return UnlabelledScores(
        **vars(_score(golds, predictions)),
        sentences=len(lined_up),
        too_short=len(lined_up) - len(golds),
        missing=tuple(missing),
        mismatched=tuple(mismatched),
        left_branching=_score(golds, ({(0, i) for i in range(2, g.length)} for g in golds)),
        right_branching=_score(
            golds, ({(i, g.length) for i in range(1, g.length - 1)} for g in golds)
        ),
    )


def _keeping(tree: pairs.FlatTree, kept: list[bool]) -> pairs.FlatTree:
    return tree._replace(
        words=[word for word, keep in zip(tree.words, kept, strict=True) if keep],
        tags=[tag for tag, keep in zip(tree.tags, kept, strict=True) if keep],
        brackets=pairs.without_words(tree.brackets, kept),
    )
