"""A language model's folder, loaded. Those that have trees are parsers."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np

from treewright.downstream.language_models.lexicon import Lexicon, read_passages
from treewright.downstream.language_models.networks import LSTM, BinaryParse
from treewright.downstream.language_models.pcfg_network import PCFG
from treewright.downstream.language_models.rnng_network import RNNG
from treewright.errors import ModelError
from treewright.parsers.induced.passages import Passage
from treewright.runtime.backends.torch_ops import TorchOps, torch_device
from treewright.runtime.loading import loading
from treewright.runtime.model import Model, Request, Runtime
from treewright.runtime.store.manifest import Manifest, read_weights
from treewright.trees import MISSING, NO_TAG, Sentence, Tree

_NETWORKS = {network.kind: network for network in (LSTM, RNNG, PCFG)}


class _Text(msgspec.Struct):
    keep_punctuation: bool


class LanguageModel(Model):
    def __init__(self, folder: Path, manifest: Manifest, runtime: Runtime):
        if manifest.kind not in _NETWORKS:
            raise ModelError(
                f"{folder}: a model of the kind {manifest.kind!r} is not a language model; "
                "name a folder made by `treewright train-lm`"
            )
        self.manifest, network = manifest, _NETWORKS[manifest.kind]
        device = torch_device(runtime.device, runtime.threads, runtime.precision)
        ops = TorchOps(read_weights(folder), device)
        with loading(folder):
            self._keep_punctuation = manifest.settings(_Text, "text").keep_punctuation
            self.lexicon = Lexicon(manifest.vocabularies["words"])
            config = manifest.settings(network.Config, "network")
            self.network = network(config, self.lexicon.size, ops)
            last_words = np.full(2, self.lexicon.size - 1)
            self.network.log_probabilities([last_words], 1, np.random.default_rng(0))

    def read(self, tokens: Sequence[str]) -> list[Passage]:
        return read_passages(tokens, self._keep_punctuation)

    def parse(self, sentences: Sequence[Sentence], request: Request) -> list[Tree]:
        cut = [self.read(sentence.words) for sentence in sentences]
        ids = [self.lexicon.ids(passage.kept_words) for own in cut for passage in own]
        found: dict[int, BinaryParse] = {}
        with self.network.ops.inference():
            for batch in self.network.batches(ids):
                found.update(zip(batch, self.network.analyse([ids[i] for i in batch]), strict=True))
        analyses = (found[index] for index in range(len(ids)))
        return [
            _tree(sentence, [(passage, next(analyses)) for passage in own])
            for sentence, own in zip(sentences, cut, strict=True)
        ]


def _tree(sentence: Sentence, parts: list[tuple[Passage, BinaryParse]]) -> Tree:
    """Punctuation that was not read goes under the lowest phrase that surrounds it."""
    tags, whole = [NO_TAG] * len(sentence.words), (0, len(sentence.words))
    labels = {whole: MISSING}
    for passage, analysis in parts:
        for gap, (start, end) in enumerate(analysis.tree.tolist()):
            is_whole = len(parts) == 1 and end - start == len(passage.kept)
            span = whole if is_whole else passage.in_sentence((start, end))
            labels[span] = analysis.labels[gap] if analysis.labels else MISSING
        for place, tag in zip(passage.kept, analysis.tags or (), strict=False):
            tags[passage.start + place] = tag
    brackets = [(label, *span) for span, label in labels.items()]
    return Tree.from_brackets(sentence, sentence.tags or tags, brackets)


load = LanguageModel
