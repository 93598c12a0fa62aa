"""Stops, apostrophes and contractions. In each case, `|` parts tokens and `¦` sentences."""

import pytest

from treewright.runtime.store.manifest import read_manifest
from treewright.runtime.store.shipped import SHIPPED
from treewright.text.learning.rejoining import Tagged
from treewright.text.learning.token_rules import learn_tokens
from treewright.text.sentences import split_sentences
from treewright.trees.conventions import find_language


def split(text, language):
    if isinstance(language, str):
        language = read_manifest(SHIPPED / language).conventions.language
    return " ¦ ".join(" ".join(found.words) for found in split_sentences(text, language))


CASES = {
    "en": [
        "Send the form to Purch. & Acctg. before the month ends|.",
        "The Purch. office is closed|.",
        "Ask the purch. and accts. staff|.",
        "Great food|. ¦ great service|.",
        "I met Zofia|. ¦ she was kind|.",
        "'Cause the dog kept barkin' all night|, nobody slept|.",
        "Tell ’em we were goin’ home ’bout noon|.",
        "A cup o' tea|, darlin'|.",
        "He said '|it is thin|' and '|come in|'|.",
        "She read '|Cause and Effect|' in '|Berlin|'|.",
        "She said|, '|we were singin' and so on|'|.",
        "The girls|' coats|.",
        "lol i do|nt think he|s coming",
        "I|m sure that|s why they ca|nt|, wo|nt and DID|NT|.",
        "You|re right|, i|ve heard there|s more and it|ll do|.",
        "Well|, its id is ill|, and we were wed in a shed in hell|.",
        "She lets him|, as was his wont|, send an IM to Ives at dont@example.com|.",
    ],
    "id": [
        "Gudang PT. Sinar dan CV. Maju dibuka tgl. 3 Juni pk. 08.15 oleh lurah|.",
        "Kantor kelur. setempat tutup|. ¦ Kami pulang|.",
        "saya pergi|. ¦ dia datang|.",
    ],
    "is": [
        "Safnið tók á móti 10.000. gestinum í gær|.",
        "Safnið tók á móti 1000. gestinum|. ¦ Hann kom|.",
        "Hún er framkv. stjóri hér|.",
    ],
    "nl": [
        "Hij leent Hans’ pomp en Max' fiets|.",
        "Hij zei ‘|dat is Hans|’ en ging|.",
        "De afdel. verkoop is dicht|. ¦ Wij niet|.",
    ],
    "es": ["El depart. de ventas cerró|. ¦ Nadie vino|.", "no vino nadie|. ¦ todos duermen|."],
}


@pytest.mark.parametrize(("model", "case"), [(m, c) for m, own in CASES.items() for c in own])
def test_a_shipped_model_splits_as_its_treebank_does(model, case):
    text = case.replace("|", "").replace(" ¦", "")
    assert split(text, model) == case.replace("|", " ")


def test_a_possessive_keeps_its_apostrophe_only_if_the_treebank_has_such_tokens():
    def learned(text):
        words = text.split()
        return learn_tokens([Tagged(words, [None] * len(words))], find_language("nl"))

    assert split("Hans' pomp", learned("Els' en Jos' en Kees' boek")) == "Hans' pomp"
    assert split("Hans' pomp", learned("Els en Jos en Kees")) == "Hans ' pomp"
