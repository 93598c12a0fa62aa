"""Every record and table has the documented fields and types, whatever the options."""

import csv
import itertools
import json
from pathlib import Path
from typing import Annotated, Any

import msgspec
import openpyxl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import treewright

Index = Annotated[int, msgspec.Meta(ge=0)]  # To msgspec, a bool is no int.
Chance = Annotated[float, msgspec.Meta(ge=0, le=1)]


class Closed(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    pass


class Token(Closed):
    text: str
    tag: str
    start_char: Index
    end_char: Index


class Phrase(Closed):
    label: str
    start: Index
    end: Index
    start_char: Index
    end_char: Index
    confidence: Chance | msgspec.UnsetType = msgspec.UNSET


class Alternative(Closed):
    tree: str
    score: float


class Record(Closed):
    doc: str
    sentence: Index
    text: str
    tree: str
    tokens: list[Token]
    phrases: list[Phrase]
    score: float | msgspec.UnsetType = msgspec.UNSET
    alternatives: list[Alternative] = []
    format: int = 1
    scheme: Any = None
    annotation: list[str] = []


class Nested(Closed):
    own: str
    text: str
    sentences: list[Record]


WHOLE = "sentence start end start_char end_char words count W S VP C T DC CT CP CN n"
TEXT = "doc own label left match right context node_n tree text input_text skipped_or_cut"
TYPES = dict.fromkeys(WHOLE.split(), int) | dict.fromkeys(TEXT.split(), str)
"""Any other column is a ratio."""

FLAGS = ("confidence", "k_best", "function_tags", "traces")
PARSE_OPTIONS = [
    {name: 2 if name == "k_best" else True for name in chosen}
    for count in range(len(FLAGS) + 1)
    for chosen in itertools.combinations(FLAGS, count)
]
WORDS = ["I", "want", "to", "go", "what", "was", "seen", "(", "🎈", "café", ".", "?", "\n\n"]
texts = st.lists(st.sampled_from(WORDS), max_size=9).map(" ".join)


@pytest.fixture(scope="module")
def parser():
    return treewright.load("en-mini", threads=1)


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def inputs(text):
    Path("a.txt").write_text(text, encoding="utf-8")
    Path("b.jsonl").write_text(json.dumps({"own": "x", "text": text}))
    return ["a.txt", "b.jsonl"]


@settings(max_examples=3)
@given(texts)
@example("I want to go. Go!")
def test_records(parser, text):
    for options in PARSE_OPTIONS:
        treewright.parse_files(parser, inputs(text), "out.jsonl", **options)
        *lines, last = Path("out.jsonl").read_bytes().splitlines()
        records = [msgspec.json.decode(line, type=Record) for line in lines]
        nested = msgspec.json.decode(last, type=Nested)
        assert (nested.text, len(nested.sentences)) == (text, len(records))
        for record in records + nested.sentences:
            assert (record.score is not msgspec.UNSET) == ("k_best" in options)
            assert all(text[t.start_char : t.end_char] == t.text for t in record.tokens)
            for phrase in record.phrases:
                first, *_ = covered = record.tokens[phrase.start : phrase.end]
                assert (phrase.start_char, phrase.end_char) == (
                    first.start_char,
                    covered[-1].end_char,
                )


def check_table(name):
    """Its rows, each cell of which is empty or of its column's type."""
    if name.endswith(".xlsx"):
        header, *rows = openpyxl.load_workbook(name).active.values
    else:
        with Path(name).open(encoding="utf-8-sig", newline="") as stream:
            header, *rows = csv.reader(stream, delimiter="," if name.endswith(".csv") else "\t")
    assert len(set(header)) == len(header)
    for row in rows:
        for column, cell in zip(header, row, strict=True):
            kind = TYPES.get(column, float)
            if name.endswith(".xlsx"):
                msgspec.convert(cell, kind | None)
            elif cell and kind is not str:
                msgspec.json.decode(cell, type=kind)
    return rows


@settings(max_examples=1)
@given(texts)
@example("I want to go. Go!")
@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.xlsx"])
def test_tables(parser, name, text):
    summary = treewright.parse_files(parser, inputs(text), name, traces=True)
    assert len(check_table(name)) == summary.sentences
    treewright.parse_files(parser, inputs(text), "stored.jsonl", traces=True)
    for source, on_error in itertools.product(["b.jsonl", "stored.jsonl"], ["stop", "skip"]):
        shared = {"parser": parser, "on_error": on_error}
        pattern = "__=n ?<< -NONE-"
        for results in (
            treewright.search(pattern, source, **shared),
            treewright.search(pattern, source, concordance=True, all_matches=True, **shared),
            treewright.search(pattern, source, per_document=True, **shared),
            treewright.measure(source, patterns={"n": pattern}, **shared),
            treewright.measure(source, l2sca=False, frazier="roark", **shared),
        ):
            rows = list(results)
            for column, value in (cell for row in rows for cell in row.items()):
                msgspec.convert(value, TYPES.get(column, float) | None)
            results.write(name)
            assert len(check_table(name)) == len(rows)
