"""Training a small transition parser on a teacher's word vectors, and on trees.

Each word's vector teaches hundreds of numbers, where a tree teaches two or three choices, and
needs no stack to be walked. So for most of the run the encoder learns from vectors alone, and
the decoder, on some of the batches, from trees. At the end the trees train the whole.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated, Self

import msgspec
import numpy as np
import torch
from torch.nn.functional import cross_entropy

from treewright.files import fingerprint, open_output, replacing
from treewright.parsers.transition.model import TransitionModel
from treewright.parsers.transition.state import State
from treewright.parsers.transition.task import TransitionTask, trajectory_logits
from treewright.progress import progress_bar
from treewright.runtime.backends.torch_ops import TorchOps, has_bfloat16
from treewright.runtime.model import Request
from treewright.runtime.store.manifest import joined_credits
from treewright.runtime.store.settings import Amount, Probability, Section, Size
from treewright.runtime.word_reader import read_words
from treewright.training.examples import TrainingTree
from treewright.training.task import Group, Step
from treewright.trees import Sentence

_ForEachLayer = Annotated[tuple[Size, ...], msgspec.Meta(min_length=1)]
_SHARD_SENTENCES = 400

Words = tuple[str, ...]
DECODER = ("stack.", "history.", "head.")
_SAMPLE_SENTENCES = 100


class ShrinkConfig(Section):
    """docs/distillation.md explains each."""

    layers: Size = 4
    heads: _ForEachLayer = (8,)
    units: _ForEachLayer = (512,)
    pieces: Annotated[int, msgspec.Meta(ge=1000)] = 32_000
    cache_gb: Annotated[float, msgspec.Meta(gt=0)] = 4.0
    vector_weight: Amount = 10.0
    decoder_share: Probability = 0.25
    whole_start: Probability = 0.7
    careless: Probability = 0.1


def cached_bytes(words: Words, vector_size: int) -> int:
    return 2 * vector_size * (len(words) + 2)


class TeacherCache:
    """What a teacher makes of some sentences, kept on disk: its word vectors and its trees.

    Shards that are already in the folder are kept, so that labelling resumes.
    """

    def __init__(self, folder: Path, sentences: Sequence[Words]):
        self._folder = folder
        starts = range(0, len(sentences), _SHARD_SENTENCES)
        self._shards = [sentences[start : start + _SHARD_SENTENCES] for start in starts]
        # Named by content, so that a run on other sentences cannot take them for its own.
        self._names = [fingerprint(shard) for shard in self._shards]
        self._places: dict[Words, tuple[int, int]] = {}
        """Each sentence's shard, and its first row there."""
        for number, shard in enumerate(self._shards):
            row = 0
            for words in shard:
                self._places[words] = number, row
                row += len(words) + 2

    def _path(self, shard: int, suffix: str) -> Path:
        return self._folder / f"{self._names[shard]}.{suffix}"

    def fill(self, teacher: TransitionModel) -> None:
        def label(shard: int) -> None:
            sentences = [Sentence.from_words(words) for words in self._shards[shard]]
            (encoded,) = read_words(teacher.readers, sentences)
            trees = teacher.parse_encoded(sentences, [encoded], Request())
            with open_output(self._path(shard, "mrg")) as stream:
                stream.writelines(f"{tree}\n" for tree in trees)
            rows = [
                np.arange(first - 1, first + len(sentence.words) + 1)
                for sentence, first in zip(sentences, encoded.first_rows, strict=True)
            ]
            vectors = teacher.readers[0].program.to_numpy(encoded.vectors)[np.concatenate(rows)]
            with replacing(self._path(shard, "npy")) as scratch, scratch.open("wb") as file:
                np.save(file, vectors.astype(np.float16))

        missing = [n for n in range(len(self._shards)) if not self._path(n, "npy").is_file()]
        pool = ThreadPoolExecutor(teacher.workers)
        try:
            for _ in progress_bar(pool.map(label, missing), total=len(missing), unit="shard"):
                pass
        finally:
            pool.shutdown(cancel_futures=True)

    def trees(self) -> Iterable[tuple[Words, str]]:
        """Each sentence, with the teacher's tree in brackets."""
        for number, shard in enumerate(self._shards):
            lines = self._path(number, "mrg").read_bytes().decode().split("\n")[:-1]
            yield from zip(shard, lines, strict=True)

    def vectors(self, words: Words) -> np.ndarray:
        """A row for the sentence's start, for each word, and for its end."""
        shard, row = self._places[words]
        # Mapped anew each time: there may be more shards than a process can keep open.
        return np.array(
            np.load(self._path(shard, "npy"), mmap_mode="r")[row : row + len(words) + 2]
        )


class StudentTask(TransitionTask):
    def learn_from(
        self, teacher: TransitionModel, ops: TorchOps, cache: TeacherCache, config: ShrinkConfig
    ) -> None:
        """Name the teacher, before `prepare`. `ops` holds its weights, and `cache` its vectors."""
        self._teacher_ops, self._teacher_network = ops, teacher.networks[0]
        self._cache, self._shrink = cache, config
        # Nothing is frozen, so int8 is no help; but some processors are twice as fast in bfloat16.
        self.ops.half = ops.half = has_bfloat16(ops.device)
        manifest = self.manifest
        # In the teacher's order, so that the two can be ensembled; but known rows stay in place.
        known = self._origin.manifest.vocabularies["labels"] if self._origin else []
        labels = dict.fromkeys([*known, *teacher.labels, *manifest.vocabularies["labels"]])
        self._has_teachers_labels = list(labels) == list(teacher.labels)
        manifest.vocabularies["labels"] = list(labels)
        manifest.recipe["shrink"] = msgspec.to_builtins(config)
        manifest.credits = joined_credits(teacher.manifest.credits, manifest.credits)
        sample = itertools.islice(self.treebank.examples(), _SAMPLE_SENTENCES)
        rows = np.concatenate([cache.vectors(example.words) for example in sample])
        self._squared_norm = float(np.square(rows, dtype=np.float32).sum(1).mean()) + 1e-9

    def prepare(self, folder: Path) -> Self:
        super().prepare(folder)
        known = self._origin.weights if self._origin else {}
        # The teacher's decoder already reads these vectors, so whatever fits of it is a start.
        with torch.no_grad():
            for name, weight in self.ops.weights.items():
                taught = self._teacher_ops.weights.get(name)
                is_new = name.startswith(DECODER) and name not in known
                if is_new and taught is not None and taught.shape == weight.shape:
                    weight.copy_(taught)
        return self

    def groups(self) -> list[Group]:
        own, encoder = super().groups()
        return [
            Group([name for name in own.names if not name.startswith(DECODER)]),
            Group(
                [name for name in own.names if name.startswith(DECODER)], clip=self.training.clip
            ),
            encoder,
        ]

    def loss(self, batch: Sequence[TrainingTree], step: Step) -> tuple[torch.Tensor, int]:
        examples, targets = [], []
        for example, draw in zip(batch, step.random.random(len(batch)), strict=True):
            vectors = self._cache.vectors(example.words)
            if draw < self._shrink.careless:
                example, vectors = self._careless(example, vectors, step.random)
            examples.append(example)
            targets.append(vectors)
        self._targets = self.ops.tensors(np.concatenate(targets)).float()
        with self.ops.mixed_precision():
            return super().loss(examples, step)

    def _careless(
        self, example: TrainingTree, vectors: np.ndarray, random: np.random.Generator
    ) -> tuple[TrainingTree, np.ndarray]:
        """The sentence in another case, or without its stop, and still the clean one's vectors."""
        words, tags, brackets = example
        if len(words) > 1 and words[-1] in ".?!。" and random.random() < 0.7:
            words, tags, vectors = words[:-1], tags[:-1], np.delete(vectors, -2, axis=0)
            end = len(words)
            brackets = tuple((label, a, min(b, end)) for label, a, b in brackets if a < end)
        cases = (str.lower, str, str.upper, str.capitalize)
        recase = cases[random.choice(len(cases), p=(0.6, 0.3, 0.04, 0.06))]
        return TrainingTree(tuple(map(recase, words)), tags, brackets), vectors

    def output_loss(
        self, batch: Sequence[TrainingTree], outputs: torch.Tensor, step: Step
    ) -> torch.Tensor:
        config, targets, outputs = self._shrink, self._targets, outputs.float()
        # The teacher's vectors follow a ReLU, so where one is 0 any negative output is right.
        errors = torch.where(targets > 0, outputs - targets, outputs.relu())
        loss = errors.square().sum() * (config.vector_weight / self._squared_norm)
        if step.progress < config.whole_start:
            if self.ops.training and step.random.random() >= config.decoder_share:
                return loss
            outputs = outputs.detach()
        with self.ops.mixed_precision(enabled=False):  # The decoder's products are too small.
            return loss + super().output_loss(batch, outputs, step)

    def action_loss(
        self, logits: torch.Tensor, targets: np.ndarray, state: State, first_rows: np.ndarray
    ) -> torch.Tensor:
        """Half on the tree's actions, and half on the teacher's odds in the same states."""
        hard = super().action_loss(logits, targets, state, first_rows)
        if not self._has_teachers_labels:
            return hard  # The gold trees have labels that the teacher lacks.
        ops, network = self._teacher_ops, self._teacher_network
        with torch.no_grad(), ops.mixed_precision():
            taught = trajectory_logits(ops, network, state, self._targets, first_rows)
        live = self.ops.tensors(targets != -1)
        odds = taught[live].float().softmax(1)
        return (hard + cross_entropy(logits[live], odds, reduction="sum")) / 2
