"""Training on trees that leave tags or labels out, or that carry more than a parser learns."""

import logging

import pytest

import treewright
from treewright.runtime.store.manifest import read_manifest

UNTAGGED = [
    "[S: [NP: we] [VP: saw [NP: a lamp]] .]",
    "[S: [NP: the otter] [VP: fell [PP: near [NP: a river]]] .]",
    "[S: [NP: they] [VP: left] .]",
]
PARTLY_LABELLED = [
    "[S: [NP: we] [VP: saw [NP: a lamp]] .]",
    "[S: [the otter] [VP: fell [near [NP: a river]]] .]",
]
MEMORISE = {"inputs.word_dropout": 0, "data.least_count": 1}
ANNOTATED = "(S (NP-SBJ-1 (PRP##case=nom## We)) (VP (VBD left) (NP (-NONE- *-1))) (. .))"


def write(path, *trees):
    path.write_text("\n".join(trees) + "\n")
    return path


def test_corrections_without_tags_leave_the_tagger_alone(tiny_model, tmp_path):
    trees, out = write(tmp_path / "fixed.txt", *UNTAGGED), tmp_path / "model"
    treewright.train(trees, out=out, from_model=tiny_model, steps=30, threads=1)
    before, after = read_manifest(tiny_model), read_manifest(out)
    assert after.vocabularies["tags"] == before.vocabularies["tags"]
    assert after.conventions == before.conventions
    assert "." in after.conventions.scheme.punctuation
    assert after.fitted["calibration"] == before.fitted["calibration"]
    (tree,) = treewright.load(out).parse("We saw a lamp.")
    assert tree.tags == ["PRP", "VBD", "DT", "NN", "."]


def test_a_shipped_model_adapts_to_typed_trees_and_keeps_its_tags_and_annotation(tmp_path):
    trees = write(tmp_path / "typed.txt", *UNTAGGED, *PARTLY_LABELLED, "[[the tide] [turned]]")
    treewright.train(trees, from_model="en-mini", out=tmp_path / "model", steps=10, threads=1)
    (tree,) = treewright.load(tmp_path / "model").parse("We saw the tide.", function_tags=True)
    assert str(tree) == "(ROOT (S (NP-SBJ (PRP We)) (VP (VBD saw) (NP (DT the) (NN tide))) (. .)))"
    assert "None is an address" in (tmp_path / "model" / "README.md").read_text("utf-8")


@pytest.mark.parametrize(
    "lesson",
    [
        "(S (NP-NEW (NN Rain)) (VP (VBD fell) (ADVP (-NONE- *NEW*))) (. .))",
        "(S (NP (NN Rain)) (VP (VBD fell)) (. .))",
    ],
    ids=["a new element and function tag", "no trace to link"],
)
def test_an_adapted_model_keeps_the_traces_that_it_knew(lesson, tmp_path):
    trees = write(tmp_path / "trees.mrg", lesson)
    treewright.train(trees, from_model="en-mini", out=tmp_path / "model", steps=2, threads=1)
    parser = treewright.load(tmp_path / "model")
    (tree,) = parser.parse("We want to leave.", function_tags=True, traces=True)
    clause = "(S (NP-SBJ (-NONE- *PRO*-1)) (VP (TO to) (VP (VB leave))))"
    assert str(tree) == f"(ROOT (S (NP-SBJ-1 (PRP We)) (VP (VBP want) {clause}) (. .)))"


@pytest.mark.parametrize(
    "settings",
    [
        {"system": "in-order", "stack.size": 24, "oracle.enabled": True},
        {"system": "top-down", "stack.size": 24},
        {"system": "chart", "chart.loss": "hinge"},
        {"system": "chart", "chart.loss": "cross-entropy"},
        {"system": "distance"},
    ],
    ids=str,
)
def test_an_unlabelled_bracket_teaches_a_phrase_and_no_label(settings, tiny_settings, tmp_path):
    trees, out = write(tmp_path / "trees.txt", *PARTLY_LABELLED), tmp_path / "model"
    options = {"encoder": "none", "steps": 50, "threads": 1}
    treewright.train(trees, out=out, settings=tiny_settings | settings | MEMORISE, **options)
    gold = list(treewright.read_trees(trees))[1]
    (tree,) = treewright.load(out).parse_tokens([gold.words])
    assert {phrase.span for phrase in tree.phrases()} == {p.span for p in gold.phrases()}
    assert "X" not in read_manifest(out).vocabularies["labels"]
    assert "X" not in {phrase.label for phrase in tree.phrases()}


def test_trees_without_any_label_give_an_unlabelled_parser(train_tiny, tmp_path):
    trees = write(tmp_path / "trees.txt", "[[the otter] [saw [a lamp]]]")
    parser = treewright.load(train_tiny(MEMORISE, train=trees, dev=trees, steps=90))
    assert parser.parse("the otter saw a lamp") == list(treewright.read_trees(trees))


def test_a_real_x_is_learned(train_tiny, tmp_path):
    trees = write(tmp_path / "trees.mrg", "(S (X (X etc)) (NP (PRP we)) (VP (VBD left)))")
    found = read_manifest(train_tiny(train=trees, dev=trees, steps=1)).vocabularies
    assert "X" in found["tags"]
    assert "X" in found["labels"]


def test_induction_learns_no_missing_label(tiny_encoder, tmp_path):
    trees = write(tmp_path / "trees.txt", *PARTLY_LABELLED)
    treewright.induce(trees, lm=tiny_encoder, out=tmp_path / "model", threads=1)
    found = read_manifest(tmp_path / "model").vocabularies
    assert found["phrases"] == ["NP", "S", "VP"]
    assert "tags" not in found


def test_what_is_removed_is_reported_with_the_way_to_keep_it(train_tiny, tmp_path, caplog):
    caplog.set_level(logging.INFO, "treewright")
    trees = write(tmp_path / "trees.mrg", ANNOTATED)
    train_tiny(train=trees, dev=trees, steps=1)
    assert "PRP##case=nom##; to keep them, add --set data.features=true" in caplog.text
    assert "Learning function tags and traces" in caplog.text
    caplog.clear()
    keep = {"data.function_tags": True, "data.features": True}
    found = read_manifest(train_tiny(keep, train=trees, dev=trees, steps=1)).vocabularies
    assert "to keep them" not in caplog.text
    assert "NP-SBJ" in found["labels"]
    assert "PRP##case=nom##" in found["tags"]


def test_induction_keeps_function_tags_on_request(tiny_encoder, tmp_path, caplog):
    caplog.set_level(logging.INFO, "treewright")
    trees = write(tmp_path / "trees.txt", "[S: [NP-SBJ: the otter] [VP: saw [NP: a lamp]]]")
    treewright.induce(trees, lm=tiny_encoder, out=tmp_path / "plain", threads=1)
    assert "--set data.function_tags=true" in caplog.text
    keep = {"data.function_tags": True}
    treewright.induce(trees, lm=tiny_encoder, out=tmp_path / "kept", settings=keep, threads=1)
    assert "NP-SBJ" in read_manifest(tmp_path / "kept").vocabularies["phrases"]
