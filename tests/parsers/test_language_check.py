"""Text in another language is an error, unless the user named the model."""

import csv

import pytest

import treewright
from treewright.errors import InputError
from treewright.parsers.language_check import LanguageCheck
from treewright.trees.conventions import find_language

SPANISH = "El gato duerme en la casa de mi abuela y no quiere salir porque hace mucho frío."
ENGLISH = "The cat sleeps in the house, and it does not want to go out."


def watched(texts):
    check = LanguageCheck(find_language("en"), refuses=True)
    return check.watch(texts, lambda text: [text])


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        (SPANISH, "--model es for Spanish"),
        ("De kat slaapt in het huis van mijn oma en wil niet naar buiten.", "--model nl"),
        ("Kucing itu tidur di rumah nenek saya dan tidak mau keluar.", "--model id"),
        ("Kötturinn sefur í húsinu og vill ekki fara út því það er kalt.", "--model is"),
        ("猫は祖母の家で寝ていて、外に出たがりません。", "--model ja"),
        ("Le chat dort dans la maison et il ne veut pas sortir pour manger.", "--model fr"),
        ("Die Katze schläft in dem Haus und will nicht nach draußen gehen.", "--model de"),
        ("Kot śpi w domu mojej babci i nie chce wyjść, ponieważ jest bardzo zimno.", "train"),
        ("Выдра плывёт по реке. Она ест рыбу.", "Cyrillic.*train"),
    ],
)
def test_another_language_is_refused_before_anything_is_parsed(text, remedy):
    with pytest.raises(InputError, match=remedy):
        next(watched([text, text]))


@pytest.mark.parametrize(
    "text",
    [
        ENGLISH,
        "Los Angeles y El Paso",
        "Order chili con carne y tacos al pastor.",
        "Acetylated cohesin colocalizes with kinetochores.",
        "lol omg gr8 thx",
        f"She wrote “{SPANISH}” on the wall, and that was all.",
        "3 + 4 = 7 😀",
        "",
    ],
)
def test_odd_english_is_not_refused(text):
    assert list(watched([text])) == [text]


@pytest.mark.parametrize("first", [0, 3])
def test_a_few_foreign_rows_do_not_stop_a_corpus(first):
    rows = [ENGLISH] * first + [SPANISH] * 5 + [ENGLISH] * 500 + [SPANISH]
    assert list(watched(rows)) == rows


def test_a_foreign_document_among_others_is_a_bad_file(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts = {"a": [ENGLISH] * 100, "b": [SPANISH] * 15, "c": [SPANISH]}
    for name, paragraphs in texts.items():
        (tmp_path / f"{name}.txt").write_text("\n\n".join(paragraphs), "utf-8")

    def sentences(*options):
        rows = csv.DictReader(cli("measure", ".", "--threads", 1, *options).out.splitlines())
        return [(row["S"], "Spanish" in row.get("skipped_or_cut", "")) for row in rows]

    assert "b.txt: this text seems to be in Spanish" in cli("measure", ".", "--threads", 1).err
    assert sentences("--on-error", "skip") == [("100", False), ("", True), ("1", False)]
    assert sentences("--model", "en") == [("100", False), ("15", False), ("1", False)]


def test_only_a_model_that_nobody_named_refuses(cli, caplog):
    refused = cli("parse", "--text", SPANISH)
    assert (refused.status, refused.out) == (1, "")
    assert "--model es" in refused.err
    assert treewright.load("en", threads=1).parse(SPANISH)
    with pytest.raises(InputError, match="Spanish"):
        treewright.load(threads=1).parse(SPANISH)
