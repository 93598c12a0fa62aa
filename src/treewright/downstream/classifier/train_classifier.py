"""`train_classifier()`: a Tree-LSTM classifier, from a table of labelled texts."""

from __future__ import annotations

import os
import shutil
from pathlib import Path
from typing import Unpack

import msgspec

from treewright.downstream.classifier.classify import OWN_PARSER, RIGHT_BRANCHING, analyse
from treewright.downstream.classifier.labelled_rows import read_rows, split_off_dev
from treewright.errors import InputError, UsageError
from treewright.files import PathLike, fingerprint
from treewright.formats.sources import Paths, display_name, expand
from treewright.parsers.parser import Parser, engine_of
from treewright.progress import log, progress_bar
from treewright.runtime.store.encoders import MINILM, bundle_encoder, resolve_encoder
from treewright.runtime.store.manifest import Manifest
from treewright.runtime.store.settings import configure
from treewright.runtime.store.shipped import SHIPPED, model_folder
from treewright.training.config import RunKeywords, TrainingOptions
from treewright.training.conventions import text_conventions
from treewright.training.reports import report_saved
from treewright.training.run_folder import RunFolder
from treewright.training.vocabulary import read_vectors


def _copy_parser(parser: Path, out: Path) -> None:
    def itself(folder: str, names: list[str]) -> list[str]:
        return [name for name in names if Path(folder, name).resolve() == out.resolve()]

    shutil.copytree(parser, out / OWN_PARSER, ignore=itself, dirs_exist_ok=True)


def train_classifier(
    train: Paths,
    *,
    out: PathLike,
    dev: PathLike | None = None,
    model: PathLike = "en",
    encoder: PathLike | None = None,
    vectors: PathLike | None = None,
    text_field: str = "text",
    label_field: str = "label",
    **keywords: Unpack[RunKeywords],
) -> float:
    """Train a classifier on CSV or TSV files into the folder `out`; return its dev accuracy.

    `model` is the parser that gives the trees, or "right-branching". Word vectors come from the
    file `vectors`, or else from the embeddings of `encoder`: MiniLM by default, or "none".
    """
    options = TrainingOptions.of(keywords)
    run, encoding = RunFolder(out, resume=options.resume), options.encoding
    if encoder is not None and vectors is not None:
        raise UsageError("give either an encoder or a file of vectors, not both")
    if text_field.casefold() == label_field.casefold():
        raise UsageError(f"the text and the label are both {text_field!r}; name two columns")
    sources = expand(train)
    rows = read_rows(sources, text_field, label_field, encoding)
    labels = {row.label for row in rows}
    if len(labels) < 2:
        raise InputError(
            f"{', '.join(map(display_name, sources))}: every row has the label "
            f"{rows[0].label!r}; give examples of at least two classes"
        )
    if dev is None:
        rows, dev_rows = split_off_dev(rows)
    else:
        dev_rows = read_rows(dev, text_field, label_field, encoding)
        for label in sorted({row.label for row in dev_rows} - labels):
            log.warning("the dev label %r is in no training row, so its rows are misses", label)
    from treewright.downstream.classifier.task import ClassifierTask, LabelledText, Recipe
    from treewright.downstream.classifier.tree_network import Vectors
    from treewright.training.loop import make_model

    device, recipe = options.device(), configure(Recipe, options.settings)
    manifest = Manifest(kind="classifier", fitted={"trees": RIGHT_BRANCHING})
    manifest.conventions = text_conventions(options.settings)
    parser = parser_folder = None
    if model != RIGHT_BRANCHING:
        parser_folder = model_folder(model)
        parser = Parser([parser_folder], options.runtime)
        manifest.conventions = engine_of(parser).manifest.conventions
        is_shipped = parser_folder.parent == SHIPPED
        manifest.fitted["trees"] = parser_folder.name if is_shipped else OWN_PARSER
    start = files = None
    if vectors is None and encoder != "none":
        source, files = resolve_encoder(os.fspath(encoder or MINILM))
        manifest.encoders, start = [source], Vectors.of_encoder(files)
    log.info("Finding the trees of %d texts", len(rows) + len(dev_rows))
    found = analyse((row.text for row in rows + dev_rows), parser, manifest, recipe.network.longest)
    texts = list(progress_bar(found, total=len(rows) + len(dev_rows)))
    if vectors is not None:
        wanted = {form for text in texts for word in text.words for form in (word, word.lower())}
        words, table = read_vectors(os.fspath(vectors), recipe.text.vector_limit, wanted)
        manifest.vocabularies, start = {"vectors": words}, Vectors.of_words(words, table)
    identity = {
        "rows": fingerprint(rows, dev_rows),
        "trees": fingerprint(*(text.tree.tobytes() for text in texts)),
        "word vectors": start and fingerprint(start.table.tobytes()),
    }

    def make_task() -> ClassifierTask:
        if files:
            bundle_encoder(manifest.encoders[0], files, run.path)
        if parser_folder and manifest.fitted["trees"] == OWN_PARSER:
            _copy_parser(parser_folder, run.path)
        examples = list(map(LabelledText, texts, (row.label for row in rows + dev_rows)))
        own, held = examples[: len(rows)], examples[len(rows) :]
        return ClassifierTask(recipe, own, held, manifest, start, device)

    make_model(run, msgspec.to_builtins(recipe) | identity, make_task)
    return report_saved(run.path, "accuracy")
