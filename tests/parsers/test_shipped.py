"""The shipped models, some of which need their encoders from the hub."""

import re
import tomllib

import pytest
from huggingface_hub import try_to_load_from_cache

import treewright
from treewright.runtime.store.manifest import read_manifest
from treewright.runtime.store.settings import flatten
from treewright.runtime.store.shipped import SHIPPED, shipped_names
from treewright.training.vocabulary import is_address
from treewright.trees.cleaning import preprocess

SENTENCE = "The mayor opened the bridge."
TREE = "(ROOT (S (NP (DT The) (NN mayor)) (VP (VBD opened) (NP (DT the) (NN bridge))) (. .)))\n"


def if_downloaded(name):
    (encoder,) = read_manifest(SHIPPED / name).encoders
    if not try_to_load_from_cache(encoder.name, "model.safetensors", revision=encoder.revision):
        pytest.skip(f"needs a large encoder: treewright models --download {name}")
    return treewright.load(name)


def test_every_shipped_model_is_listed(cli):
    listed = [line.split()[0] for line in cli("models").out.splitlines()[1:]]
    assert sorted(listed) == shipped_names()


def test_a_models_language_and_licence_are_listed(cli):
    (row,) = (line.split() for line in cli("models").out.splitlines() if line.startswith("id "))
    assert row[:3] == ["id", "Indonesian", "CC-BY-SA-4.0"]


def test_the_licences_agree_everywhere():
    root, models = SHIPPED.parents[2], treewright.shipped_models()
    declared = tomllib.loads((root / "pyproject.toml").read_text("utf-8"))["project"]["license"]
    assert set(declared.split(" AND ")) == {"Apache-2.0", *(model.licence for model in models)}
    notice = (root / "README.md").read_text("utf-8").rstrip().rpartition("\n\n")[2]
    for model in models:
        if model.licence != "Apache-2.0":
            assert model.licence in (SHIPPED / model.name / "README.md").read_text("utf-8")
            assert f"`{model.name}`" in notice


def test_english_parses_from_raw_text(cli):
    assert cli("parse", "--text", SENTENCE).out == TREE


@pytest.mark.parametrize("name", ["en", "en-mini"])
def test_a_small_english_model_needs_no_download(cli, monkeypatch, name):
    monkeypatch.setattr("treewright.runtime.store.encoders.download", None)
    assert cli("parse", "--model", name, "--text", SENTENCE).out == TREE


@pytest.mark.parametrize("name", ["en", "en-mini"])
def test_english_marks_subjects_and_traces(name):
    parser = treewright.load(name)
    (tree,) = parser.parse("The boat that she sold sank.", function_tags=True, traces=True)
    assert [node.text for node in tree.search("{subject}")] == ["The boat that she sold", "she"]
    (trace,) = tree.find("-NONE-")
    assert trace.antecedent.text == "that"


@pytest.mark.parametrize("name", ["en", "en-mini"])
def test_english_tells_a_recipient_from_a_direction(name):
    text = "She handed the keys to him. They were flown to Moscow. He was elected to Congress."
    trees = treewright.load(name).parse(text, function_tags=True)
    assert [tree.find("PP")[0].label for tree in trees] == ["PP-DTV", "PP-DIR", "PP-CLR"]


def test_english_pairs_brackets_and_knows_instructions_and_prices():
    aside, order = treewright.load().parse("She sold a boat (a ketch) for $250. Season with salt.")
    opening, closing = (aside.find(tag)[0] for tag in ("-LRB-", "-RRB-"))
    assert opening.parent is closing.parent
    assert aside.find("QP") == []
    assert order.tags[0] == "VB"


def test_real_trees_do_not_depend_on_the_batch(shared_data):
    trees = treewright.read_trees(shared_data / "masc" / "dev.mrg.gz")
    sentences = [preprocess(tree).words for tree in list(trees)[::25]]
    parser = treewright.load(threads=2)
    together = list(parser.parse_tokens(sentences))
    assert [next(parser.parse_tokens([words])) for words in sentences] == together


@pytest.mark.parametrize("name", shipped_names())
def test_a_shipped_model_is_small_calibrated_and_made_by_its_recipe(name):
    folder = SHIPPED / name
    manifest = read_manifest(folder)
    limit = {"en": 14e6, "en-accurate": 15e6, "en-mini": 15e6, "ja": 5e6}.get(name, 3e6)
    assert sum(file.stat().st_size for file in folder.rglob("*")) <= limit
    assert manifest.credits
    assert "calibration" in manifest.fitted
    assert not list(filter(is_address, manifest.vocabularies.get("words", [])))
    used = dict(flatten(manifest.config | manifest.recipe))
    for key, value in flatten(tomllib.loads((folder / "recipe.toml").read_text("utf-8"))):
        assert used[key] == value, key


@pytest.mark.parametrize("model", treewright.shipped_models(), ids=lambda model: model.name)
def test_the_listed_scores_are_the_cards(model):
    card = (SHIPPED / model.name / "README.md").read_text("utf-8")
    for corpus, f1 in model.test_f1.items():
        on_card = re.search(rf"^\| {corpus} test \| ([\d.]+) ", card, re.MULTILINE)
        assert float(on_card[1]) == pytest.approx(f1, abs=0.051)


@pytest.mark.parametrize(
    ("name", "text", "phrases"),
    [
        ("en-accurate", "Did the mayor open the bridge?", ["the mayor", "the bridge"]),
        ("id", "Mereka membeli rumahnya.", ["Mereka", "rumahnya"]),
    ],
)
def test_a_model_with_a_large_encoder_parses_raw_text(name, text, phrases):
    (tree,) = if_downloaded(name).parse(text)
    assert [phrase.text for phrase in tree.find("NP")] == phrases


@pytest.mark.parametrize("name", ["en", "en-mini", "en-accurate"])
def test_english_follows_the_guidelines_for_gerunds_titles_and_measures(name):
    text = "After leaving, Senate leader Ann Lee said sales were up 5%."
    load = if_downloaded if name == "en-accurate" else treewright.load
    (tree,) = load(name).parse(text)
    found = {(phrase.label, phrase.text) for phrase in tree.phrases()}
    assert {("PP", "After leaving"), ("NML", "Senate leader"), ("ADVP", "up 5%")} <= found


@pytest.mark.parametrize(
    ("name", "text", "tokens", "subject"),
    [
        ("de", "Der Wirt kommt am 3. Mai.", "Der|Wirt|kommt|am|3.|Mai|.", "Der Wirt"),
        ("fr", "L'élève va-t-il au port ?", "L'|élève|va|-t-il|au|port|?", "L'élève"),
        ("es", "El juez escribe al Sr. Gil.", "El|juez|escribe|al|Sr.|Gil|.", "El juez"),
        ("is", "Báturinn kemur 3. maí.", "Báturinn|kemur|3.|maí|.", "Báturinn"),
        ("ja", "漁師が魚を売った。", "漁師|が|魚|を|売っ|た|。", "漁師"),
        ("nl", "De visser koopt een boot.", "De|visser|koopt|een|boot|.", "De visser"),
    ],
)
def test_other_languages_have_their_treebanks_tokens_and_functions(name, text, tokens, subject):
    (tree,) = if_downloaded(name).parse(text, function_tags=True)
    assert "|".join(tree.words) == tokens
    assert any(phrase.functions and phrase.text.startswith(subject) for phrase in tree.phrases())


def test_a_disliked_constraint_gives_a_clean_tree():
    words = ["I", "saw", "the", "man", "with", "the", "telescope", "."]
    (tree,) = treewright.load("en", threads=1).parse_tokens([words], constraints=[[(1, 4)]])
    asked = "(VP (VBD saw) (NP (DT the) (NN man)))"
    rest = "(PP (IN with) (NP (DT the) (NN telescope)))"
    assert str(tree) == f"(ROOT (S (NP (PRP I)) (VP {asked} {rest}) (. .)))"


@pytest.mark.parametrize(
    ("text", "verb_phrase"),
    [("I saw her duck.", (3, 4)), ("Flying planes can be dangerous.", (0, 2))],
)
def test_four_trees_hold_both_readings(text, verb_phrase):
    (best,) = treewright.load("en", threads=1).parse(text, k_best=4)
    found = {("VP", *verb_phrase) in tree.brackets() for tree in (best, *best.alternatives)}
    assert found == {True, False}
