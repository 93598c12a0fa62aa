"""Training the span-chart parser."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
from torch.nn.functional import pad

from treewright.parsers.charts.cky import best_spans_batch
from treewright.parsers.span.chain_task import SpanTask
from treewright.parsers.span.chains import NO_PHRASE, fenceposts
from treewright.parsers.span.chart_model import ChartModel, all_spans
from treewright.parsers.span.chart_network import ChartConfig
from treewright.training.missing_labels import ANY_LABEL, label_loss
from treewright.training.task import Step
from treewright.training.treebank import TrainingTree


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
