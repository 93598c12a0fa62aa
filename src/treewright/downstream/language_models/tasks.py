"""The training tasks of the RNNG, the URNNG, the PCFGs and the LSTM language model."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, NamedTuple

import msgspec
import numpy as np
import torch
from torch import Tensor

from treewright.downstream.forest import padded
from treewright.downstream.language_models.lexicon import Lexicon
from treewright.downstream.language_models.networks import (
    LSTM,
    Ids,
    LanguageNetwork,
    LSTMConfig,
    perplexity_of,
)
from treewright.downstream.language_models.pcfg_network import PCFG, PCFGConfig, context_vectors
from treewright.downstream.language_models.rnng_network import RNNG, RNNGConfig
from treewright.runtime.backends.torch_ops import TorchOps
from treewright.runtime.store.manifest import Manifest
from treewright.runtime.store.settings import Amount, Count, Rate, Section, Size
from treewright.training.config import TrainingConfig
from treewright.training.run_folder import Origin
from treewright.training.task import Group, Step, Task
from treewright.trees.conventions.types import Tokenizer

_BRANCHING_SHARE = 0.5
"""Of the budget, over which `learning.right_branching` falls to nothing."""


class TextConfig(Section):
    vocabulary: Size = 10_000
    least_count: Size = 2
    keep_punctuation: bool = False
    tokenizer: Tokenizer = "penn"
    language: str = "en"


class LearningConfig(Section):
    longest: Size = 60
    first_longest: Count = 0
    """If set, the longest sentence of the first pass. Each pass takes one word more."""
    init_range: Amount = 0.0
    dev_samples: Size = 10


class RNNGLearning(LearningConfig):
    parser_rate_scale: Amount = 1.0
    parser_clip: Amount = 1.0
    action_rate_scale: Amount = 1.0
    samples: Annotated[int, msgspec.Meta(ge=2)] = 8
    entropy_weight: Amount = 1.0


class PCFGLearning(LearningConfig):
    context_start: bool = False
    right_branching: float = 0.0
    latent_start: Rate = 0.0


class Recipe(Section):
    network: Any = None
    text: TextConfig = msgspec.field(default_factory=TextConfig)
    learning: LearningConfig = msgspec.field(default_factory=LearningConfig)
    training: TrainingConfig = msgspec.field(default_factory=TrainingConfig)


class LSTMRecipe(Recipe):
    network: LSTMConfig = msgspec.field(default_factory=LSTMConfig)


class RNNGRecipe(Recipe):
    network: RNNGConfig = msgspec.field(default_factory=RNNGConfig)
    learning: RNNGLearning = msgspec.field(default_factory=RNNGLearning)


class PCFGRecipe(Recipe):
    network: PCFGConfig = msgspec.field(default_factory=PCFGConfig)
    learning: PCFGLearning = msgspec.field(default_factory=PCFGLearning)


class TrainingSentence(NamedTuple):
    words: list[str]
    tree: np.ndarray | None = None


class LanguageTask(Task):
    metric = "perplexity"
    lower_is_better = True
    network_class: ClassVar[type[LanguageNetwork]] = LSTM
    recipe_class: ClassVar[type[Recipe]] = LSTMRecipe
    defaults: ClassVar[dict[str, Any]] = {"training.rate": 5e-3}
    """Where the kind's settings differ from the loop's own."""

    def __init__(
        self,
        recipe: Recipe,
        train: Sequence[TrainingSentence],
        dev: Sequence[TrainingSentence],
        device: torch.device,
        words: list[str],
        origin: Origin | None = None,
    ):
        self._recipe, self.training, self.has_dev = recipe, recipe.training, bool(dev)
        lexicon = Lexicon(words)
        self._train = [lexicon.ids(example.words) for example in train]
        self._trees = [example.tree for example in train]
        self._dev = [lexicon.ids(example.words) for example in dev]
        settings = msgspec.to_builtins(recipe)
        self.manifest = Manifest(
            kind=self.network_class.kind,
            config={section: settings.pop(section) for section in ("network", "text")},
            recipe=settings,
            vocabularies={"words": words},
            data=[*(origin.manifest.data if origin else ())],
        )
        self.manifest.data.append(f"{len(train):,} sentences, {sum(map(len, self._train)):,} words")
        torch.manual_seed(recipe.training.seed)
        self.ops = TorchOps({}, device)
        self.network = self.network_class(recipe.network, lexicon.size, self.ops)
        with self.ops.creating(origin.weights if origin else None):
            self.network.log_weights([np.zeros(2, np.int64)], 1, np.random.default_rng(0))
        if not origin:
            with torch.no_grad():
                self._initialise()

    def _initialise(self) -> None:
        if bound := self._recipe.learning.init_range:
            for weight in self.ops.weights.values():
                torch.nn.init.uniform_(weight, -bound, bound)

    def batches(self, random: np.random.Generator, done_passes: int) -> list[list[int]]:
        lengths = np.array([len(ids) for ids in self._train])
        first = self._recipe.learning.first_longest
        longest = max(first + done_passes, lengths.min()) if first else lengths.max()
        usable = np.flatnonzero(lengths <= longest).tolist()
        return self.shuffled_batches(usable, lengths.item, random)

    def _bound(self, sentences: Ids, batch: list[int], step: Step) -> Tensor:
        """What training maximises, for each sentence."""
        return self.network.log_weights(sentences, 1, step.random)

    def loss(self, batch: list[int], step: Step) -> tuple[Tensor, int]:
        sentences = [self._train[index] for index in batch]
        return -self._bound(sentences, batch, step).sum(), sum(map(len, sentences))

    def evaluate(self) -> float:
        samples, random = self._recipe.learning.dev_samples, np.random.default_rng(0)
        total = self.network.log_probabilities(self._dev, samples, random).sum()
        return perplexity_of(total, self._dev)


class RNNGTask(LanguageTask):
    network_class, recipe_class = RNNG, RNNGRecipe
    network: RNNG
    _recipe: RNNGRecipe

    def _bound(self, sentences: Ids, batch: list[int], step: Step) -> Tensor:
        trees = [tree for index in batch if (tree := self._trees[index]) is not None]
        return self.network.supervised_bound(sentences, padded(trees))

    def groups(self) -> list[Group]:
        learning, names = self._recipe.learning, list(self.trainable())
        parser = [name for name in names if name.startswith("parser.")]
        action = [name for name in names if name.startswith("action.")]
        return [
            Group([name for name in names if name not in parser + action]),
            Group(action, learning.action_rate_scale),
            Group(parser, learning.parser_rate_scale, optimiser="adamw", clip=learning.parser_clip),
        ]


class URNNGTask(RNNGTask):
    defaults: ClassVar[dict[str, Any]] = {"training.rate": 1e-3, "training.passes": 3.0}

    def _bound(self, sentences: Ids, batch: list[int], step: Step) -> Tensor:
        learning = self._recipe.learning
        return self.network.unsupervised_bound(
            sentences, learning.samples, step.random, learning.entropy_weight
        )


class PCFGTask(LanguageTask):
    network_class, recipe_class = PCFG, PCFGRecipe
    defaults: ClassVar[dict[str, Any]] = {
        "learning": {"first_longest": 30, "longest": 40, "dev_samples": 1},
        "training": {"rate": 2e-3, "betas": (0.75, 0.999), "batch_words": 120, "decay": 0.0},
    }
    network: PCFG
    _recipe: PCFGRecipe

    def _initialise(self) -> None:
        super()._initialise()
        learning, weights = self._recipe.learning, self.ops.weights
        if learning.context_start:
            vocabulary, size = weights["word.out.weight"].shape
            counts = np.bincount(np.concatenate(self._train), minlength=vocabulary)
            vectors = context_vectors(self._train, vocabulary, size)
            weights["word.out.weight"].copy_(self.ops.tensors(vectors))
            weights["word.out.bias"].copy_(self.ops.tensors(np.log(counts + 0.1)))
        if learning.latent_start:  # So that switching it on hardly disturbs what has been learned.
            for name in weights:
                if name.endswith(".latent.weight"):
                    weights[name] *= 0.1

    def _bound(self, sentences: Ids, batch: list[int], step: Step) -> Tensor:
        learning = self._recipe.learning
        branching = learning.right_branching * max(1 - step.progress / _BRANCHING_SHARE, 0)
        has_latent = step.progress >= learning.latent_start
        return self.network.bound(sentences, step.random, branching, has_latent=has_latent)


class NeuralPCFGTask(PCFGTask):
    defaults: ClassVar[dict[str, Any]] = PCFGTask.defaults | {"network.latent_size": 0}


TASKS: dict[str, type[LanguageTask]] = {
    "rnng": RNNGTask,
    "urnng": URNNGTask,
    "lstm": LanguageTask,
    "compound-pcfg": PCFGTask,
    "neural-pcfg": NeuralPCFGTask,
}
