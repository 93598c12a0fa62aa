"""`train_lm()`: an RNNG from trees, or a URNNG, PCFG or LSTM from text alone."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import msgspec

from treewright.downstream.forest import binary_tree
from treewright.downstream.language_models.lexicon import read_passages
from treewright.errors import InputError, ModelError, UsageError, require_extra
from treewright.files import PathLike
from treewright.formats.sources import Paths, display_name, expand
from treewright.formats.treebank import read_trees
from treewright.parsers.parser import load
from treewright.progress import log, progress_bar
from treewright.runtime.model import Runtime, thread_count
from treewright.runtime.store.cache import digest
from treewright.runtime.store.manifest import Manifest, read_manifest, read_weights
from treewright.runtime.store.settings import configure, flatten
from treewright.runtime.store.shipped import model_folder
from treewright.training.config import merged_settings
from treewright.training.conventions import text_conventions
from treewright.training.raw_sentences import hold_out, input_form, read_sentences
from treewright.training.reports import write_card
from treewright.training.run_folder import RunFolder
from treewright.trees import Bracket
from treewright.trees.cleaning import preprocess

if TYPE_CHECKING:
    from treewright.downstream.language_models.tasks import Origin, Recipe, TrainingSentence


_Bracketed = tuple[Sequence[str], Sequence[Bracket] | None]


def train_lm(
    train: Paths,
    *,
    out: PathLike,
    kind: str = "rnng",
    dev: PathLike | None = None,
    model: PathLike | None = None,
    from_model: PathLike | None = None,
    input: str | None = None,
    steps: int | None = None,
    minutes: float | None = None,
    seed: int | None = None,
    config: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    resume: bool = False,
    encoding: str = "utf-8",
    threads: int | None = None,
    device: str = "cpu",
) -> float:
    """Train a language model into the folder `out`, and return its dev perplexity.

    `kind` is "rnng", "urnng", "lstm", "compound-pcfg" or "neural-pcfg". An RNNG learns from the
    trees in `train`, or from those that the parser `model` gives its sentences. A URNNG
    fine-tunes the RNNG `from_model`; with any other kind, that is a model to go on training.
    """
    require_extra("train", "training")
    run = RunFolder(out, resume=resume)
    from treewright.downstream.language_models.tasks import TASKS
    from treewright.runtime.backends.torch_ops import torch_device
    from treewright.training.loop import fit

    if kind not in TASKS:
        raise UsageError(f"unknown kind {kind!r}; choose from {', '.join(TASKS)}")
    if model is not None and kind != "rnng":
        raise UsageError(f"only an rnng learns from a parser's trees; leave out --model for {kind}")
    if from_model is None and kind == "urnng":
        raise UsageError("a urnng fine-tunes an rnng; train one, and name its folder with --from")
    task_class, hardware = TASKS[kind], torch_device(device, thread_count(threads))
    origin = None if from_model is None else _origin(from_model, task_class.network_class.kind)
    given = merged_settings(config, settings, {}, steps, minutes, seed)
    recipe = configure(
        task_class.recipe_class,
        task_class.defaults,
        origin.manifest.config if origin else {},
        given,
    )
    conventions = origin.manifest.conventions if origin else text_conventions(given)
    if origin:
        _refuse_other_network(recipe, origin.manifest)
    if kind.endswith("pcfg") and bool(recipe.network.latent_size) != (kind == "compound-pcfg"):
        raise UsageError("network.latent_size is 0 in a neural-pcfg, and only there; change --kind")

    def words_of(paths: Paths) -> Iterator[Sequence[str]]:
        sentences = read_sentences(paths, input, encoding, conventions.language)
        return (sentence.words for sentence in sentences)

    sources = expand(train)
    dev_examples = [] if dev is None else _examples(((w, None) for w in words_of(dev)), recipe)
    found: Iterable[_Bracketed]
    if model is not None:
        sentences = list(words_of(sources))
        log.info("Parsing %d sentences with %s", len(sentences), model)
        trees = load(model, threads=threads, device=device).parse_tokens(sentences)
        found = ((t.words, t.brackets()) for t in progress_bar(trees, total=len(sentences)))
    elif kind == "rnng":
        found = _treebank(sources, input, encoding)
    else:
        found = ((words, None) for words in words_of(sources))
    examples = _short_enough(_examples(found, recipe), recipe.learning.longest, sources)
    dev_examples = dev_examples or hold_out(examples)
    data = {
        "training text": digest(*((w, t is None or t.tolist()) for w, t in examples)),
        "dev text": digest(*(example.words for example in dev_examples)),
        "model to start from": origin
        and digest(*(w.tobytes() for _, w in sorted(origin.weights.items()))),
    }
    with run.claim(msgspec.to_builtins(recipe) | data | {"kind": kind}):
        if not run.finished:
            task = task_class(recipe, examples, dev_examples, hardware, origin)
            task.manifest.conventions = conventions
            log.info(
                "%s; %d word types",
                task.manifest.data[-1],
                len(task.manifest.vocabularies["words"]),
            )
            fit(task, recipe.training, run)
            write_card(run.path, task.metric)
            run.finish()
    score = read_manifest(run.path).dev_score or 0.0
    log.info("Saved %s, with a dev perplexity of %.2f", run.path, score)
    return score


def _origin(model: PathLike, kind: str) -> Origin:
    from treewright.downstream.language_models.model import LanguageModel
    from treewright.downstream.language_models.tasks import Origin

    folder = model_folder(model)
    manifest = read_manifest(folder)
    LanguageModel(folder, manifest, Runtime())  # Loading it shows that it is whole.
    if manifest.kind != kind:
        raise ModelError(
            f"{folder}: is of the kind {manifest.kind!r}; name a model of the kind {kind!r}"
        )
    return Origin(manifest, read_weights(folder))


def _refuse_other_network(recipe: Recipe, manifest: Manifest) -> None:
    wanted = dict(flatten(msgspec.to_builtins(recipe)))
    for key, value in flatten(manifest.config):
        if wanted[key] != value and key not in ("network.dropout", "network.decoding"):
            raise UsageError(f"{key} is {value!r} in the model to start from; leave it as it is")


def _treebank(sources: list[str], input: str | None, encoding: str) -> Iterator[_Bracketed]:
    for source in sources:
        if input_form(source, input) not in ("trees", "jsonl"):
            raise UsageError(
                f"an rnng learns from trees, and {display_name(source)} is read as text; name a "
                "parser with --model, or add --input trees if the file is a treebank"
            )
    for tree in map(preprocess, read_trees(sources, encoding=encoding)):
        yield tree.words, tree.brackets()


def _examples(found: Iterable[_Bracketed], recipe: Recipe) -> list[TrainingSentence]:
    from treewright.downstream.language_models.tasks import TrainingSentence

    return [
        TrainingSentence(
            p.kept_words, None if spans is None else binary_tree(p.chains(spans), len(p.kept))
        )
        for words, spans in found
        for p in read_passages(words, recipe.text.keep_punctuation)
    ]


def _short_enough(
    examples: list[TrainingSentence], longest: int, sources: list[str]
) -> list[TrainingSentence]:
    kept = [example for example in examples if len(example.words) <= longest]
    if not kept:
        raise InputError(
            f"{', '.join(map(display_name, sources))}: has no sentences of 1 to {longest} words; "
            "give other text, or raise learning.longest"
        )
    if skipped := len(examples) - len(kept):
        log.warning("skipped %d sentences longer than learning.longest, %d words", skipped, longest)
    return kept
