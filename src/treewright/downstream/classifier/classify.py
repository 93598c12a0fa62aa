"""`load_classifier()`: labelling texts with a trained Tree-LSTM."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from treewright.downstream.forest import binary_tree
from treewright.errors import ModelError, require_extra, require_several
from treewright.files import PathLike
from treewright.parsers.parser import Parser, engine_of, load
from treewright.runtime.loading import loading
from treewright.runtime.model import Request, thread_count
from treewright.runtime.store.encoders import encoder_files
from treewright.runtime.store.manifest import Manifest, read_manifest, read_weights
from treewright.runtime.store.shipped import SHIPPED, model_folder
from treewright.text.normalize import normalize_words
from treewright.text.sentences import split_sentences
from treewright.trees import Sentence

if TYPE_CHECKING:
    from treewright.downstream.classifier.tree_network import Text

RIGHT_BRANCHING = "right-branching"
OWN_PARSER = "parser"
"""The subfolder with a copy of a parser that is not shipped."""
_TEXTS_AT_ONCE = 512


class Prediction(NamedTuple):
    label: str
    probability: float


class Classifier:
    """Made by `load_classifier()`."""

    def __init__(self, folder: Path, threads: int, device: str):
        from treewright.downstream.classifier.tree_network import (
            ClassifierConfig,
            TreeClassifier,
            Vectors,
        )
        from treewright.runtime.backends.torch_ops import TorchOps, torch_device

        self._manifest = manifest = read_manifest(folder)
        if manifest.kind != "classifier":
            raise ModelError(
                f"{folder}: a model of the kind {manifest.kind!r} is not a classifier; "
                "name a folder made by `treewright train-classifier`"
            )
        with loading(folder):
            weights, vectors = read_weights(folder), None
            if manifest.encoders:
                vectors = Vectors.of_encoder(encoder_files(manifest.encoders[0], folder))
            elif "vectors" in manifest.vocabularies:
                vectors = Vectors.of_words(manifest.vocabularies["vectors"], weights.pop("vectors"))
            self._config = msgspec.convert(manifest.config["network"], ClassifierConfig)
            ops = TorchOps(weights, torch_device(device, threads))
            self._network = TreeClassifier(self._config, manifest, vectors, ops)
            self._parser = None
            self.classify("a b")
            if (trees := manifest.fitted["trees"]) != RIGHT_BRANCHING:
                parser = folder / OWN_PARSER if trees == OWN_PARSER else SHIPPED / Path(trees).name
                self._parser = load(parser, threads=threads, device=device)

    @property
    def labels(self) -> list[str]:
        return list(self._network.labels)

    def classify(self, text: str | None) -> Prediction | None:
        """The likeliest label and its probability; None if the text has no words."""
        return next(self.classify_many([text]))

    def classify_many(self, texts: Iterable[str | None]) -> Iterator[Prediction | None]:
        """As `classify`, for each text: streamed, and batched."""
        require_several(texts, "classify_many takes several texts", "for one string, use classify")
        return self._predictions(texts)

    def _predictions(self, texts: Iterable[str | None]) -> Iterator[Prediction | None]:
        analysed = analyse(texts, self._parser, self._manifest, self._config.longest)
        while chunk := list(itertools.islice(analysed, _TEXTS_AT_ONCE)):
            rows = iter(self._network.probabilities([parts for parts in chunk if parts]))
            for row in (next(rows) if parts else None for parts in chunk):
                labels = self._network.labels
                yield None if row is None else Prediction(labels[row.argmax()], float(row.max()))


def load_classifier(
    model: PathLike, *, threads: int | None = None, device: str = "cpu"
) -> Classifier:
    """Load a folder made by `train_classifier`."""
    require_extra("train", "a classifier")
    return Classifier(model_folder(model), thread_count(threads), device)


def analyse(
    texts: Iterable[str | None], parser: Parser | None, manifest: Manifest, longest: int
) -> Iterator[list[Text]]:
    """Each text in parts of `longest` words. A part's sentences branch right, under one tree."""
    from treewright.downstream.classifier.tree_network import Text

    def sentences_of(text: str | None) -> Iterator[Sentence]:
        for sentence in split_sentences(text, manifest.conventions.language):
            for start in range(0, len(sentence.words), longest):
                yield Sentence.from_words(sentence.words[start : start + longest])

    documents = map(sentences_of, texts)
    bracketed: Iterator[list[tuple[Sequence[str], list[tuple[int, int]]]]]
    if parser is None:
        bracketed = ([(sentence.words, []) for sentence in own] for own in documents)
    else:
        parsed = engine_of(parser).parse_documents(documents, Request())
        bracketed = (
            [(t.words, [(0, len(t.words)), *(p.span for p in t.phrases())]) for t in own]
            for own in parsed
        )
    for sentences in bracketed:
        words: list[str] = []
        spans = []
        for own_words, own_spans in sentences:
            spans += [(len(words) + start, len(words) + end) for start, end in own_spans]
            words += normalize_words(own_words)
        parts = []
        for first in range(0, len(words), longest):
            own = words[first : first + longest]
            cut = ((max(start - first, 0), min(end - first, len(own))) for start, end in spans)
            parts.append(Text(own, binary_tree(((a, b) for a, b in cut if a < b), len(own))))
        yield parts
