"""Text in another language is an error, unless the user named the model."""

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


def test_only_a_model_that_nobody_named_refuses(cli, caplog):
    refused = cli("parse", "--text", SPANISH)
    assert (refused.status, refused.out) == (1, "")
    assert "--model es" in refused.err
    assert treewright.load("en", threads=1).parse(SPANISH)
    with pytest.raises(InputError, match="Spanish"):
        treewright.load(threads=1).parse(SPANISH)
