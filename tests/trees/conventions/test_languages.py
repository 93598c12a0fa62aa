"""Languages as data: how each splits text, and how one is found or guessed."""

from collections import Counter

import pytest

from treewright import InputError
from treewright.text.sentences import split_sentences
from treewright.trees.conventions import find_language
from treewright.trees.conventions.guessing import guess_language


def split(text, language):
    return [" ".join(sentence.words) for sentence in split_sentences(text, language)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("M. Roy et Mme. Gay sont là. Il pleut.", ["M. Roy et Mme. Gay sont là .", "Il pleut ."]),
        ("Voir p. 3, cf. Roy. MM. Roy et Gay.", ["Voir p. 3 , cf. Roy .", "MM. Roy et Gay ."]),
        ("L’histoire qu'il lit aujourd'hui", ["L’ histoire qu' il lit aujourd'hui"]),
        ("A-t-il un rendez-vous ? Donne-le-moi.", ["A -t-il un rendez-vous ?", "Donne -le -moi ."]),
        ("Peut-être à Aix-en-Provence, dit-elle.", ["Peut-être à Aix-en-Provence , dit -elle ."]),
    ],
)
def test_french(text, expected):
    assert split(text, find_language("fr")) == expected


def test_a_language_is_one_file(tmp_path):
    file = tmp_path / "it.toml"
    file.write_text('titles = ["Egr"]\nelisions = ["dell\'"]\n', encoding="utf-8-sig")
    language = find_language(file)
    assert language.code == "it"
    assert split("Ecco Egr. Neri dell'isola.", language) == ["Ecco Egr. Neri dell' isola ."]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("title = []", "unknown field `title`"),
        ('titles = [""]', r"titles\[0\]"),
        ("titles = [", "save as UTF-8 TOML"),
        ("version = 2", "upgrade treewright"),
        ('version = "1"', "write version = 1"),
    ],
)
def test_a_bad_language_file_is_named(content, message, tmp_path):
    (tmp_path / "xx.toml").write_text(content)
    with pytest.raises(InputError, match=rf"xx\.toml.*{message}"):
        find_language(tmp_path / "xx.toml")


def test_an_unknown_language_gets_a_warning(caplog):
    assert {find_language(name).code for name in ("fr", "FR", "fr-CA", "French")} == {"fr"}
    assert not caplog.text
    assert find_language("klingon").code == "klingon"
    assert "no rules for the language 'klingon'" in caplog.text


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("the otter swam to its den", "en"),
        ("la loutre nage dans la rivière", "fr"),
        ("der otter schwimmt im fluss und taucht", "de"),
        ("rumah besar itu dijual", "id"),
        ("la nutria nada en el río que pasa", "es"),
        ("de otter zwemt in het water", "nl"),
        ("oturinn syndir ekki í ánni", "is"),
        ("川 で カワウソ が 泳ぐ", "ja"),
        ("la lontra nuota nel fiume che passa", None),
        ("", None),
    ],
)
def test_a_language_is_guessed_from_its_words(text, code):
    guess = guess_language(Counter(text.split()))
    assert (guess and guess.code) == code
