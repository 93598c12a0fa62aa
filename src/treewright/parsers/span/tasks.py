"""Training the chart and distance parsers, which share an inventory of unary chains."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Generic, TypeVar

import numpy as np
import torch
from torch.nn.functional import pad

from treewright.parsers.charts.decoding import (
    best_spans_batch,
    distances_to_spans,
    spans_to_distances,
)
from treewright.parsers.span.chains import (
    NO_PHRASE,
    Chain,
    SpanModel,
    fenceposts,
    span_chains,
    stored_chains,
)
from treewright.parsers.span.chart import ChartConfig, ChartModel, all_spans
from treewright.parsers.span.distance import DistanceConfig, DistanceModel, fencepost_layouts
from treewright.training.examples import TrainingTree
from treewright.training.task import ANY_LABEL, IGNORED, Step, label_loss
from treewright.training.word_task import WordTask
from treewright.trees import NO_TAG, Span

M = TypeVar("M", bound=SpanModel)


class SpanTask(WordTask, Generic[M]):
    model_class: type[M]

    def build_model(self) -> None:
        fitted = self.manifest.fitted
        # New chains go after those of the model that is being adapted.
        known = stored_chains(self.manifest) if "chains" in fitted else [()]
        found = {c for e in self.treebank.examples() for c in _chains(e).values() if all(c)}
        chains = list(dict.fromkeys([*known, *sorted(found)]))
        if chains == [()]:
            chains.append((NO_TAG,))
        self._chain_ids = {chain: number for number, chain in enumerate(chains)}
        fitted["chains"] = [list(chain) for chain in chains]
        self._model = self.model_class(self.manifest, self.reader)

    def model(self) -> M:
        return self._model

    def gold_chains(self, example: TrainingTree) -> dict[Span, int]:
        """Each phrase's chain, or ANY_LABEL if a label of it is missing."""
        return {span: self._chain_ids.get(c, ANY_LABEL) for span, c in _chains(example).items()}


def _chains(example: TrainingTree) -> dict[Span, Chain]:
    """A missing label is an empty string here."""
    return span_chains((label or "", start, end) for label, start, end in example.brackets)


class ChartTask(SpanTask[ChartModel]):
    kind = "chart"
    config_class, model_class = ChartConfig, ChartModel
    config: ChartConfig

    def structure_loss(
        self,
        examples: Sequence[TrainingTree],
        vectors: torch.Tensor,
        first_rows: np.ndarray,
        step: Step,
    ) -> torch.Tensor:
        ops, network = self.ops, self.model().network
        lengths = [len(example.words) for example in examples]
        left, firsts = fenceposts(first_rows, lengths)
        sides = (ops.gather(vectors, rows) for rows in ops.tensors((left, left + 1)))
        tables = network.boundaries(ops, *sides)

        def scores(rows: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> torch.Tensor:
            places = ops.tensors((firsts[rows] + starts, firsts[rows] + ends))
            return pad(network.span_scores(ops, *tables, *places)[0], (1, 0))

        cells = all_spans(lengths)
        gold = np.full((len(examples), max(lengths) + 1, max(lengths) + 1), NO_PHRASE)
        for table, example in zip(gold, examples, strict=True):
            for span, chain in self.gold_chains(example).items():
                table[span] = chain
        if self.config.chart.loss == "cross-entropy":
            return label_loss(scores(*cells), gold[cells], NO_PHRASE + 1)

        with torch.no_grad():
            current = ops.to_numpy(scores(*cells))
        # Where the label is missing, the model's own best one is as good as gold.
        own = NO_PHRASE + 1 + current[:, NO_PHRASE + 1 :].argmax(axis=1)
        gold[cells] = np.where(gold[cells] == ANY_LABEL, own, gold[cells])
        rival = _rival_tree(current, gold, cells, lengths)
        # Only the spans on which the two trees differ have a gradient.
        differing = np.nonzero(rival != gold)
        chains = ops.tensors(np.stack([rival[differing], gold[differing]], axis=1))
        theirs, ours = scores(*differing).gather(1, chains).unbind(1)
        return (theirs - ours + 1).sum()


def _rival_tree(
    scores: np.ndarray, gold: np.ndarray, cells: tuple[np.ndarray, ...], lengths: list[int]
) -> np.ndarray:
    """Each span's chain in the tree whose score plus its number of wrong spans is highest."""
    costs = np.arange(scores.shape[1]) != gold[cells][:, None]
    # A span that is left out of the tree has the empty chain, so count from that.
    gains = scores + costs - costs[:, [NO_PHRASE]]
    best, chart, rival = np.zeros_like(gold), np.zeros(gold.shape), np.full_like(gold, NO_PHRASE)
    best[cells], chart[cells] = gains.argmax(axis=1), gains.max(axis=1)
    for row, spans in enumerate(best_spans_batch(chart, lengths)):
        starts, ends = zip(*spans, strict=True)
        rival[row, starts, ends] = best[row, starts, ends]
    return rival


class DistanceTask(SpanTask[DistanceModel]):
    kind = "distance"
    config_class, model_class = DistanceConfig, DistanceModel

    def structure_loss(
        self,
        examples: Sequence[TrainingTree],
        vectors: torch.Tensor,
        first_rows: np.ndarray,
        step: Step,
    ) -> torch.Tensor:
        ops, lengths = self.ops, [len(example.words) for example in examples]
        left, firsts = fenceposts(first_rows, lengths)
        before, after = (ops.gather(vectors, rows) for rows in ops.tensors((left, left + 1)))
        layouts = ops.tensors(fencepost_layouts(lengths))
        distances, *chain_scores = self.model().network.gap_scores(ops, before, after, layouts)

        targets = splits, words = np.full((2, len(left)), IGNORED)
        pairs, weights = [], []
        for example, first, length in zip(examples, firsts + 1, lengths, strict=True):
            chains = self.gold_chains(example)
            # A flat phrase branches to the right, through nodes that have the empty chain.
            spans = distances_to_spans(spans_to_distances(chains, length))
            splits[first : first + length - 1] = [chains.get(span, NO_PHRASE) for span in spans]
            words[first : first + length] = [
                chains.get((i, i + 1), NO_PHRASE) for i in range(length)
            ]
            heights = spans_to_distances(spans, length)
            ranked = np.argwhere(heights[:, None] > heights)
            pairs.append(first + ranked)
            weights.append(np.full(len(ranked), length / max(len(ranked), 1), np.float32))
        higher, lower = ops.gather(distances[:, 0], ops.tensors(np.concatenate(pairs))).unbind(1)
        loss = (1 - higher + lower).relu() @ ops.tensors(np.concatenate(weights))
        for scores, wanted in zip(chain_scores, targets, strict=True):
            loss = loss + label_loss(scores, wanted, NO_PHRASE + 1)
        return loss
