"""`perplexity()`: how probable a language model finds a corpus, and each of its sentences."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from treewright.errors import UsageError, require_extra
from treewright.files import PathLike
from treewright.formats.sources import Paths
from treewright.progress import log, progress_bar
from treewright.runtime.model import Runtime, thread_count
from treewright.runtime.network.features import UNKNOWN
from treewright.runtime.store.manifest import read_manifest
from treewright.runtime.store.shipped import model_folder
from treewright.training.raw_sentences import read_sentences


class SentenceScore(NamedTuple):
    text: str
    log_probability: float
    """In nats."""
    tokens: int
    """The words that the model read, and one for the sentence's end."""


@dataclass(frozen=True, kw_only=True)
class Perplexity:
    perplexity: float
    tokens: int
    unknown_words: int
    sentences: list[SentenceScore]

    def to_dict(self) -> dict[str, Any]:
        """Everything, ready for JSON."""
        return vars(self) | {"sentences": [sentence._asdict() for sentence in self.sentences]}


def perplexity(
    paths: Paths,
    *,
    model: PathLike,
    samples: int = 100,
    seed: int = 1,
    input: str | None = None,
    encoding: str = "utf-8",
    threads: int | None = None,
    device: str = "cpu",
) -> Perplexity:
    """Score the sentences of some files with a folder made by `train_lm`.

    An RNNG's or compound PCFG's probabilities are estimated from `samples` trees or latent
    vectors a sentence. The LSTM's and the neural PCFG's are exact.
    """
    if samples < 1 or seed < 0:
        raise UsageError("samples must be at least 1, and the seed at least 0")
    require_extra("train", "a language model")
    from treewright.downstream.language_models.model import LanguageModel
    from treewright.downstream.language_models.networks import lengths_of, perplexity_of

    folder, runtime = model_folder(model), Runtime(threads=thread_count(threads), device=device)
    loaded = LanguageModel(folder, read_manifest(folder), runtime)
    language = loaded.manifest.conventions.language
    texts: list[str] = []
    ids: list[np.ndarray] = []
    firsts = []
    for sentence in read_sentences(paths, input, encoding, language):
        passages = loaded.read(sentence.words)
        texts.append(sentence.text)
        firsts.append(len(ids))
        ids += [loaded.lexicon.ids(passage.kept_words) for passage in passages]
        if len(passages) > 1:
            log.warning("sentence %d is long, and is scored as %d", len(texts), len(passages))
    with progress_bar(total=len(ids), unit=" sentences") as bar:
        scores = loaded.network.log_probabilities(ids, samples, np.random.default_rng(seed), bar)
    totals, tokens = (np.add.reduceat(x, firsts).tolist() for x in (scores, lengths_of(ids) + 1))
    return Perplexity(
        perplexity=perplexity_of(scores.sum(), ids),
        tokens=sum(tokens),
        unknown_words=int((np.concatenate(ids) == UNKNOWN).sum()),
        sentences=list(map(SentenceScore, texts, totals, tokens)),
    )
