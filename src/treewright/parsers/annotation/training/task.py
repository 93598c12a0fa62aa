"""Training the annotation network on a finished parser's word vectors, which are read once."""

from __future__ import annotations

import statistics
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from treewright.parsers.annotation.annotator import Annotator
from treewright.parsers.annotation.outline import Outline, Tokens, ranges
from treewright.parsers.annotation.pairs import PairInputs
from treewright.parsers.annotation.storage import ANNOTATION_FILE, Description
from treewright.parsers.annotation.training.annotated_trees import Example
from treewright.parsers.annotation.training.targets import UNKNOWN, Projection, Targets
from treewright.parsers.engine import Engine
from treewright.progress import progress_bar
from treewright.runtime.backends.torch_ops import TorchOps
from treewright.runtime.model import Request
from treewright.runtime.store.manifest import Weights
from treewright.runtime.word_reader import EncodedWords, length_batches, read_words
from treewright.tools.score.evaluation import evaluate
from treewright.training.config import TrainingConfig
from treewright.training.task import Step, Task
from treewright.trees import Sentence, Tree
from treewright.trees.annotation import Separated, separate

_SCORES = {"function_tags": "function_tags", "empty_elements": "traces", "antecedents": "traces"}
"""As `evaluate` names them, with the layer that each needs."""
_WORD_DROPOUT = 0.1
_READ_VECTORS = ("vectors.", "input.")


class _Batch(NamedTuple):
    vectors: np.ndarray
    tokens: Tokens
    targets: Targets


class AnnotationTask(Task):
    metric = "annotation F1"

    def __init__(
        self,
        parser: Engine,
        description: Description,
        training: TrainingConfig,
        device: torch.device,
    ):
        torch.manual_seed(training.seed)
        self._parser, self._description, self.training = parser, description, training
        self.ops = TorchOps({}, device)
        self._annotator = Annotator(description, parser.manifest.conventions, self.ops)
        self._scores: dict[float | None, dict[str, float]] = {None: {}}

    def prepare(
        self,
        train: Sequence[Example],
        dev: Sequence[Example],
        initial: Weights,
        parsed_share: float,
    ) -> None:
        """Run the parser on the trees, and make every weight."""
        self._parsed_share, size = parsed_share, self.training.batch_words
        # Trees with like numbers of brackets go together, since the LSTM pads to the longest.
        tokens = [2 * len(e.tree.nodes) - len(e.tree.words) for e in train]
        rows = size * sum(tokens) // sum(len(example.tree.words) for example in train)
        batches = [[train[index] for index in batch] for batch in length_batches(tokens, rows)]
        at_once = max(self._parser.model.chunk_words // size, 1)
        groups = [batches[start : start + at_once] for start in range(0, len(batches), at_once)]
        self._projection = Projection(self._annotator.inventory)
        pool = ThreadPoolExecutor(self._parser.model.workers)
        try:
            done = progress_bar(pool.map(self._batches_of, groups), total=len(groups), unit="chunk")
            self._batches = [batch for group in done for batch in group]
        finally:
            pool.shutdown(cancel_futures=True)
        self._dev, self.has_dev = dev, bool(dev)
        if dev:
            trees, self._dev_vectors = self._read(dev, np.ones(len(dev), bool))
            self._dev_parses = [(tree.sentence, tree.tags, tree.brackets()) for tree in trees]
            self._dev_gold = [example.tree.whole() for example in dev]

        width = self._batches[0].vectors.shape[1]
        if len(initial.get("vectors.weight", ())) != width:
            initial = {k: v for k, v in initial.items() if not k.startswith(_READ_VECTORS)}
        with self.ops.creating(initial), self.ops.inference():
            self.loss(self._batches[0], Step(0.0, np.random.default_rng(0)))
            # A few trees may have no trace to link, but what was inherited must stay.
            if can_link := "pairs.weight" in initial or any(b.targets.links for b in self._batches):
                no_states = np.zeros((0, self._description.sizes.hidden_size), np.float32)
                inputs = self.ops.tensors((no_states, no_states, PairInputs.none()))
                self._annotator.network.antecedents(self.ops, *inputs)
        if not can_link:
            for element in self._description.elements.values():
                element.antecedents = []
            self._annotator = Annotator(
                self._description, self._parser.manifest.conventions, self.ops
            )

    def _read(
        self, examples: Sequence[Example], is_parsed: np.ndarray
    ) -> tuple[list[Tree], EncodedWords]:
        """The parser's vectors, with its own trees for some examples and gold ones for the rest."""
        model = self._parser.model
        sentences = [Sentence.from_words(example.tree.words) for example in examples]
        encoded = read_words(model.readers, sentences)
        chosen = np.flatnonzero(is_parsed).tolist()
        own = [sentences[i] for i in chosen], [member.select(chosen) for member in encoded]
        parsed = iter(model.parse_encoded(*own, Request()) if chosen else ())
        tags = model.readers[0].tags(sentences, encoded[0])
        trees = [
            next(parsed) if is_own else example.tree.plain(own_tags)
            for example, is_own, own_tags in zip(examples, is_parsed, tags, strict=True)
        ]
        return trees, encoded[0]

    def _batches_of(self, batches: Sequence[Sequence[Example]]) -> list[_Batch]:
        examples = [example for batch in batches for example in batch]
        is_parsed = np.random.default_rng(0).random(len(examples)) < self._parsed_share
        trees, encoded = self._read(examples, is_parsed)
        vectors = self._parser.model.readers[0].program.to_numpy(encoded.vectors)
        made, own = [], slice(0)
        for batch in batches:
            own = slice(own.stop, own.stop + len(batch))
            rows = ranges(encoded.first_rows[own], np.array([len(e.tree.words) for e in batch]))
            outline = Outline(trees[own], self._annotator.inventory)
            targets = self._projection.targets(batch, outline)
            made.append(_Batch(vectors[rows].astype(np.float16), outline.tokens(), targets))
        return made

    def batches(self, random: np.random.Generator, done_passes: int) -> list[_Batch]:
        return [self._batches[index] for index in random.permutation(len(self._batches))]

    def loss(self, batch: _Batch, step: Step) -> tuple[torch.Tensor, int]:
        ops, network = self.ops, self._annotator.network
        words = batch.tokens.words * (step.random.random(len(batch.vectors)) >= _WORD_DROPOUT)
        vectors, tokens, targets = ops.tensors(
            (batch.vectors, batch.tokens._replace(words=words), batch.targets)
        )
        nodes, places = network.read(ops, vectors.float(), tokens)
        loss = _summed(network.functions(ops, nodes)[0], targets.functions)
        if self._description.empties:
            asked, is_filled = ops.gather(places, targets.places), targets.kinds > 0
            (odds,) = network.presence(ops, asked, targets.previous)
            loss += binary_cross_entropy_with_logits(odds[:, 0], is_filled.float(), reduction="sum")
            filled = ops.gather(places, targets.places[is_filled])
            (kinds,) = network.kinds(ops, filled, targets.previous[is_filled])
            loss += _summed(kinds, targets.kinds[is_filled] - 1)
        if links := targets.links:
            scores = torch.cat(network.antecedents(ops, nodes, places, links.inputs))[:, 0]
            options = scores[links.options].masked_fill(links.options == UNKNOWN, -torch.inf)
            loss += _summed(options, links.answers)
        return loss, len(vectors)

    def evaluate(self) -> float:
        """The mean of the scores that `eval` gives, on the parser's own trees."""
        trees = [Tree.from_brackets(*parse) for parse in self._dev_parses]
        request = Request(function_tags=True, traces=True)
        self._annotator.annotate(trees, self._parser.model.readers[0], self._dev_vectors, request)
        conventions = self._parser.manifest.conventions
        wanted = _layers(example.tree for example in self._dev)
        # The scorer would warn of a layer that the trees lack, which is usual early in a run.
        given = wanted & _layers(separate(tree, conventions) for tree in trees)
        found = evaluate(
            self._dev_gold,
            trees,
            preset=conventions.scoring,
            scheme=conventions.scheme,
            function_tags="function_tags" in given,
            traces="traces" in given,
        )
        scores = {
            name: round(score.f1, 2) if (score := getattr(found, name)) else 0.0
            for name, layer in _SCORES.items()
            if layer in wanted
        }
        mean = statistics.fmean(scores.values() or [0])
        self._scores[mean] = scores
        return mean

    def save(self, folder: Path, score: float | None) -> None:
        if score in self._scores:  # Otherwise the run that this one resumes has saved it.
            self._description.dev_scores = self._scores[score]
            ANNOTATION_FILE.write(folder, self._description, self.stored_weights())


def _layers(trees: Iterable[Separated]) -> set[str]:
    found: set[str] = set()
    for tree in trees:
        found.update(["function_tags"] if tree.annotation.functions else ())
        found.update(["traces"] if tree.annotation.insertions else ())
        if len(found) == 2:
            break
    return found


def _summed(scores: torch.Tensor, answers: torch.Tensor) -> torch.Tensor:
    return cross_entropy(scores, answers, ignore_index=UNKNOWN, reduction="sum")
