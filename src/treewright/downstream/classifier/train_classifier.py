"""`train_classifier()`: a Tree-LSTM classifier, from a table of labelled texts."""

from __future__ import annotations

import os
from collections import defaultdict
from typing import NamedTuple, Unpack

import msgspec

from treewright.downstream.classifier.classify import OWN_PARSER, RIGHT_BRANCHING, analyse
from treewright.errors import InputError, UsageError
from treewright.files import PathLike, fingerprint
from treewright.formats.sources import Paths, display_name, expand
from treewright.formats.tables.categories import Categories
from treewright.formats.tables.reading import read_table
from treewright.parsers.export import copy_model
from treewright.parsers.parser import Parser, engine_of
from treewright.progress import log, progress_bar
from treewright.runtime.network.features import word_key
from treewright.runtime.store.encoders import MINILM, bundle_encoder, resolve_encoder
from treewright.runtime.store.manifest import Manifest
from treewright.runtime.store.settings import configure
from treewright.runtime.store.shipped import SHIPPED, model_folder, shipped_names
from treewright.text.sentences import split_sentences
from treewright.training.config import RunKeywords, TrainingOptions
from treewright.training.conventions import text_conventions, text_language, usual_encoder
from treewright.training.older_runs import older_dev_rows
from treewright.training.reports import report_saved
from treewright.training.sampling import hold_out, unseen
from treewright.training.vocabulary import read_vectors, storable_words
from treewright.trees.conventions import Language

_ROWS_FOR_A_GUESS = 200


class Row(NamedTuple):
    text: str
    label: str

    @property
    def words(self) -> list[str]:
        return self.text.split()


def read_rows(
    paths: Paths, text_field: str, label_field: str, encoding: str, labels: Categories | None = None
) -> list[Row]:
    """The labelled texts of some tables."""
    rows, sources = [], expand(paths)
    for source in sources:
        name, blank = display_name(source), []
        for row in read_table(source, [text_field, label_field], encoding=encoding):
            if row.error:
                raise row.error
            # A label is printed on one line, before a tab.
            text, label = row.cells[text_field].strip(), " ".join(row.cells[label_field].split())
            if not label:
                cause = f"the row has nothing under {label_field!r}; give it a label, or delete it"
                raise InputError.at(name, row.line, cause)
            if any(split_sentences(text, Language())):
                if labels:
                    labels.add(label, name, row.line)
                rows.append(Row(text, label))
            else:
                blank.append(row.line)
        if blank:
            log.warning(
                "%s: skipped %d rows without text, from line %d", name, len(blank), blank[0]
            )
    if not rows:
        raise InputError(
            f"{', '.join(map(display_name, sources))}: has no rows with text; give a table with a "
            f"header, and the columns {text_field!r} and {label_field!r}"
        )
    return rows


def held_out_rows(rows: list[Row]) -> list[Row]:
    """Take the same share of each label's rows out of the list."""
    by_label = defaultdict(list)
    for row in rows:
        by_label[row.label].append(row)
    held = hold_out(list(by_label.values()), "rows")
    rows[:] = [row for own in by_label.values() for row in own]
    return held


def train_classifier(
    train: Paths,
    *,
    out: PathLike,
    dev: PathLike | None = None,
    model: PathLike | None = None,
    encoder: PathLike | None = None,
    vectors: PathLike | None = None,
    text_field: str = "text",
    label_field: str = "label",
    **keywords: Unpack[RunKeywords],
) -> float | None:
    """Train a classifier on CSV or TSV files into the folder `out`; return its dev accuracy.

    `model` is the parser that gives the trees, or "right-branching". Word vectors come from the
    file `vectors`, or else from the embeddings of `encoder`, which may be "none". By default, the
    parser and the encoder go by the language of the texts.
    """
    run, options = TrainingOptions.of(keywords).open(out)
    encoding = options.encoding
    if encoder is not None and vectors is not None:
        raise UsageError("give either an encoder or a file of vectors, not both")
    if text_field.casefold() == label_field.casefold():
        raise UsageError(f"the text and the label are both {text_field!r}; name two columns")
    sources = expand(train)
    spellings = None if run.is_older else Categories()  # A stored run keeps its classes.
    rows = read_rows(sources, text_field, label_field, encoding, spellings)
    labels = {row.label for row in rows}
    if len(labels) < 2:
        raise InputError(
            f"{', '.join(map(display_name, sources))}: every row has the label "
            f"{rows[0].label!r}; give examples of at least two classes"
        )
    if dev is None:
        in_order = [row.label for row in rows]
        dev_rows = older_dev_rows(rows, in_order) if run.is_older else held_out_rows(rows)
    else:
        dev_rows = read_rows(dev, text_field, label_field, encoding, spellings)
        for label in sorted({row.label for row in dev_rows} - labels):
            log.warning("the dev label %r is in no training row, so its rows are misses", label)
    from treewright.downstream.classifier.task import ClassifierTask, LabelledText, Recipe
    from treewright.downstream.classifier.tree_network import Vectors
    from treewright.training.loop import make_model

    given = run.defaults | options.settings
    if model in (None, RIGHT_BRANCHING):
        spread = rows[:: 1 + len(rows) // _ROWS_FOR_A_GUESS]
        sample = (s.words for row in spread for s in split_sentences(row.text, Language()))
        given["text.language"] = text_language(given, sample)
    device, recipe = options.device(), configure(Recipe, given)
    manifest = Manifest(kind="classifier", fitted={"trees": RIGHT_BRANCHING})
    if "text.language" in given:
        manifest.conventions = text_conventions(given)
    if model is None:
        code = "en" if run.is_older else manifest.conventions.language.code
        model = code if code in shipped_names() else RIGHT_BRANCHING
    parser = parser_folder = None
    if model != RIGHT_BRANCHING:
        parser_folder = model_folder(model)
        parser = Parser([parser_folder], options.runtime)
        manifest.conventions = engine_of(parser).manifest.conventions
        is_shipped = parser_folder.parent == SHIPPED
        manifest.fitted["trees"] = parser_folder.name if is_shipped else OWN_PARSER
    start = files = None
    if vectors is None and encoder != "none":
        usual = MINILM if run.is_older else usual_encoder(manifest.conventions.language)
        source, files = resolve_encoder(os.fspath(encoder or usual))
        manifest.encoders, start = [source], Vectors.of_encoder(files)
    all_rows = rows + dev_rows
    log.info("Finding the trees of %d texts", len(all_rows))
    found = analyse((row.text for row in all_rows), parser, manifest, recipe.network.longest)
    examples = [
        LabelledText(parts[:1] if run.is_older else parts, row.label)
        for row, parts in zip(all_rows, progress_bar(found, total=len(all_rows)), strict=True)
    ]
    own, held = examples[: len(rows)], examples[len(rows) :]
    least, every = recipe.text.least_count, [part for example in examples for part in example.parts]
    if vectors is not None:
        seen = (word for example in examples for word in example.words)
        known = seen if run.is_older else storable_words((e.words for e in own), least)
        wanted = {form for word in known for form in (word, word.lower())}
        words, table = read_vectors(os.fspath(vectors), recipe.text.vector_limit, wanted)
        manifest.vocabularies, start = {"vectors": words}, Vectors.of_words(words, table)
    identity = {
        "rows": fingerprint(rows, dev_rows),
        "trees": fingerprint(*(part.tree.tobytes() for part in every)),
        "word vectors": start and fingerprint(start.table.tobytes()),
    }

    def make_task() -> ClassifierTask:
        if files:
            bundle_encoder(manifest.encoders[0], files, run.path)
        if parser_folder and manifest.fitted["trees"] == OWN_PARSER:
            copy_model(parser_folder, run.path / OWN_PARSER)
        keys = (map(word_key, example.words) for example in own)
        listed = storable_words(keys, least, is_older=run.is_older)
        manifest.vocabularies["words"] = listed[: recipe.text.vocabulary]
        return ClassifierTask(recipe, own, unseen(held, [own], "rows"), manifest, start, device)

    make_model(run, msgspec.to_builtins(recipe) | identity, make_task)
    return report_saved(run.path, "accuracy")
