"""What a release stored still opens, with the same results. Never regenerate these files."""

import shutil
from pathlib import Path

import pytest

import treewright
from treewright.runtime.store.manifest import read_manifest, read_weights
from treewright.teaching.shrinking import teacher_cache

STORED = Path(__file__).with_name("stored")


@pytest.mark.parametrize("name", sorted(p.parent.name for p in STORED.glob("*/expected.mrg")))
def test_a_saved_model_parses_as_it_did(name):
    parser = treewright.load(STORED / name)
    trees = parser.parse((STORED / "text.txt").read_text("utf-8"))
    assert trees == list(treewright.read_trees(STORED / name / "expected.mrg"))


def test_saved_jsonl_reads_back_with_its_offsets():
    trees = list(treewright.read_trees(STORED / "output-1.jsonl"))
    assert trees == list(treewright.read_trees(STORED / "transition-1" / "expected.mrg"))
    text = (STORED / "text.txt").read_text("utf-8")
    assert all(text[slice(*tree.char_span)] == tree.text for tree in trees)


@pytest.mark.parametrize(("name", "has_dev"), [("run-1", True), ("run-2", False)])
def test_a_saved_checkpoint_resumes(name, has_dev, cli, tmp_path):
    run = shutil.copytree(STORED / name, tmp_path / "run")
    trees, config = STORED / "trees.mrg", STORED / "tiny.toml"
    dev = ["--dev", trees] * has_dev
    outcome = cli("train", "--train", trees, *dev, "--config", config, "--out", run, "--resume")
    assert "Resuming at step 100" in outcome.err
    gold = list(treewright.read_trees(trees))
    assert list(treewright.load(run).parse_tokens(tree.words for tree in gold)) == gold


@pytest.mark.parametrize(
    ("name", "expected", "sampling_error"),
    [("lstm-1", 1.7347, 1e-3), ("rnng-1", 2.9, 0.2), ("pcfg-1", 2.50, 0.05)],
)
def test_a_saved_language_model_keeps_its_perplexity(name, expected, sampling_error):
    found = treewright.perplexity(STORED / "text.txt", model=STORED / name, samples=2_000)
    assert found.perplexity == pytest.approx(expected, abs=sampling_error)


def test_a_saved_classifier_labels_as_it_did():
    classifier = treewright.load_classifier(STORED / "classifier-1")
    found = classifier.classify_many(["The tide turned.", "We rowed the boat."])
    assert [(label, round(p, 3)) for label, p in found] == [("sea", 0.994), ("people", 0.997)]


def test_a_saved_character_model_is_still_an_input(tmp_path):
    trees, settings = STORED / "trees.mrg", {"inputs.charlm": STORED / "charlm-1"}
    options = {"config": STORED / "tiny.toml", "settings": settings, "steps": 1}
    treewright.train(trees, dev=trees, out=tmp_path, **options)
    saved, copied = read_weights(STORED / "charlm-1"), read_weights(tmp_path)
    names = [name for name in saved if name.startswith("charlm.")]
    assert names
    assert all((copied[name] == saved[name]).all() for name in names)


def test_a_saved_cache_spares_the_teacher_its_work(tmp_path, monkeypatch):
    cache = shutil.copytree(STORED / "labelled-1", tmp_path / "labelled")
    monkeypatch.setattr(teacher_cache, "read_words", None)
    options = {"encoder": "none", "settings": {"shrink.cache": str(cache)}, "steps": 1}
    teacher, student = STORED / "transition-1", tmp_path / "student"
    treewright.distill(STORED / "text.txt", shrink=True, model=teacher, out=student, **options)
    assert read_manifest(student).recipe["shrink"]["sentences"] == 2


def test_saved_head_rules_find_the_same_head():
    tree = next(treewright.read_trees(STORED / "trees.mrg"))
    assert treewright.HeadRules(STORED / "heads-1.toml").head_word(tree).word == "tide"


def test_saved_spacy_documents_keep_their_trees():
    import spacy

    from treewright.integrations.spacy import register_attributes

    register_attributes()
    saved = spacy.tokens.DocBin().from_disk(STORED / "docs-1.spacy")
    (doc,) = saved.get_docs(spacy.blank("en").vocab)
    assert [s._.tree for s in doc.sents] == list(treewright.read_trees(STORED / "trees.mrg"))


def test_saved_conventions_still_split_text_and_name_patterns():
    from treewright.trees.conventions import find_language, find_scheme

    (tree,) = treewright.load(STORED / "conventions-2").parse("Capt. Roe rowed o'er")
    assert tree.words == ["Capt.", "Roe", "rowed", "o'", "er"]
    assert tree.scheme.patterns == {"determined": "NP < DT"}
    saved = read_manifest(STORED / "conventions-2").conventions
    assert saved.language == find_language(STORED / "language-1.toml")
    assert saved.scheme == find_scheme(STORED / "scheme-1.toml")


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (
            "tokens-3",
            "L’air coûte env. 9% au moins le 7. août, voit-il. Il a 12 000 ans.",
            ["L’|air|coûte|env.|9%|au moins|le|7.|août|,|voit|-il|.", "Il|a|12 000|ans|."],
        ),
        (
            "segmenter-3",
            "鳥は本を食べます。私が東京タワーで海を見た。",
            ["鳥|は|本|を|食べ|ます|。", "私|が|東京|タワー|で|海|を|見|た|。"],
        ),
    ],
)
def test_saved_rules_for_tokens_split_as_they_did(name, text, expected):
    trees = treewright.load(STORED / name).parse(text)
    assert ["|".join(tree.words) for tree in trees] == expected


def test_saved_annotation_is_added_as_it_was():
    saved = (STORED / "annotation-1" / "annotated.mrg").read_text("utf-8")
    # Two saved traces lack the antecedent that they need, and a parse leaves such a trace out.
    lines = saved.replace(" (NP (-NONE- *T*))", "").splitlines()
    gold = list(map(treewright.Tree.from_string, lines))
    parser = treewright.load(STORED / "annotation-1")
    words = (tree.text.split() for tree in gold)
    assert list(parser.parse_tokens(words, function_tags=True, traces=True)) == gold


def test_saved_spacy_documents_keep_their_empty_elements():
    import spacy

    from treewright.integrations.spacy import register_attributes

    register_attributes()
    saved = spacy.tokens.DocBin().from_disk(STORED / "docs-2.spacy")
    found = [doc[:]._.tree for doc in saved.get_docs(spacy.blank("en").vocab)]
    assert found == list(treewright.read_trees(STORED / "annotation-1" / "annotated.mrg"))


def test_saved_jsonl_keeps_its_scheme_and_annotation():
    (tree,) = treewright.read_trees(STORED / "output-2.jsonl")
    assert (tree.scheme.name, tree.annotation) == ("ancora", {"function_tags"})
    assert [node.text for node in tree.search("sn-SUJ")] == ["El gobierno"]


def test_saved_parquet_reads_back_with_its_offsets_scores_and_columns():
    trees = list(treewright.read_trees(STORED / "output-1.parquet"))
    assert [(tree.text, tree.char_span) for tree in trees] == [
        ("The tide turned.", (0, 16)),
        ("We rowed.", (17, 26)),
    ]
    assert all(t.alternatives and t.children[0].confidence for t in trees)
    row = next(iter(treewright.search("NP-SBJ", STORED / "output-1.parquet", id_field="id")))
    assert (row["doc"], row["day"], row["match"]) == (7, "2026-01-02", "The tide")


def test_saved_unary_chains_still_bound_the_trees():
    (best,) = treewright.load(STORED / "chains-4").parse_tokens([["Row"]], k_best=20)
    chains = {tuple(b.label for b in tree.brackets()) for tree in (best, *best.alternatives)}
    assert {chain for chain in chains if len(chain) > 1} == {("S", "VP")}


def test_saved_tag_places_are_read():
    counts = read_manifest(STORED / "chains-4").fitted["tag_places"]
    assert counts["VP only"] == {"VB": 1, "VBD": 1}


def test_saved_dependencies_are_added_as_they_were(tmp_path):
    model = shutil.copytree(STORED / "transition-1", tmp_path / "model")
    shutil.copy(STORED / "dependencies-1" / "dependencies.safetensors", model)
    text, found = (STORED / "text.txt").read_text("utf-8"), tmp_path / "found.conllu"
    treewright.parse_files(treewright.load(model), text=text, output=found)
    expected = STORED / "dependencies-1" / "expected.conllu"
    assert found.read_text("utf-8") == expected.read_text("utf-8")
