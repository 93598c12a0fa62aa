"""Training the syntactic-distance parser."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch

from treewright.parsers.charts.distances import distances_to_spans, spans_to_distances
from treewright.parsers.span.chain_task import SpanTask
from treewright.parsers.span.chains import NO_PHRASE, fenceposts
from treewright.parsers.span.distance_model import DistanceModel
from treewright.parsers.span.distance_network import DistanceConfig, fencepost_layouts
from treewright.training.missing_labels import IGNORED, label_loss
from treewright.training.task import Step
from treewright.training.treebank import TrainingTree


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
