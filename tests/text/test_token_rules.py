"""A treebank's words teach how to split raw text. The treebanks here are a few lines of tokens."""

import functools

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from treewright import InputError
from treewright.text.learned_tokens import splitter_of
from treewright.text.learning.rejoining import Tagged, rejoin, splitting_scores
from treewright.text.learning.token_rules import learn_tokens
from treewright.text.sentences import sentence_from_line, split_sentences
from treewright.text.shapes import shape
from treewright.trees.conventions import Language, find_language

JAPANESE = """猫 が 魚 を 食べ た 。
犬 は 水 を 飲み ます 。
鳥 が 川 で 魚 を 見 た 。
私 は 東京 で 本 を 読み ます 。
「 猫 は 水 を 見 た 。 」 と 私 は 言っ た 。
犬 が 3 匹 、 川 で 本 を 食べ ます 。"""
FRENCH = """L' eau monte au_moins de 50_000 mètres , dit -il .
Il part afin_de voir l' île aujourd'_hui .
Elle rit afin_d' oublier , près_de la mer .
Nous dormons près_d' ici , loin_de tout , en place de rien .
Il est en place , elle est en place , je suis en_place ."""


def tagged(lines):
    return [Tagged(line.split(), [None] * len(line.split())) for line in lines.splitlines()]


@functools.cache
def learned(lines, code=None):
    return learn_tokens(tagged(lines), find_language(code) if code else Language())


def split(text, language):
    return " ¶ ".join("|".join(found.words) for found in split_sentences(text, language))


@pytest.mark.parametrize(
    ("treebank", "text", "expected"),
    [
        (
            "Vedo l' isola .\nParlo dell' oro e dell' uva .",
            "L’oro dell'Est, po'lo",
            "L’|oro|dell'|Est|,|po'lo",
        ),
        ("Viu -lo ontem .\nComeu -lo hoje .", "Tirou-lo, guarda-sol", "Tirou|-lo|,|guarda-sol"),
        (
            "Kom 3. mai ca. klokka to .\nHan kom 5. juni .\nDa kom han .\nSå kom han da .",
            "Vi ses 17. mai ca. åtte. Han er 25. Da går vi.",
            "Vi|ses|17.|mai|ca.|åtte|. ¶ Han|er|25|. ¶ Da|går|vi|.",
        ),
        (
            "\n".join(f"Am {day}. Mai kam er .\nEr kam ." for day in range(1, 7)),
            "Am 9. Oktober war er 30. Er kam.",
            "Am|9.|Oktober|war|er|30|. ¶ Er|kam|.",
        ),
        ("Sube 5% y 7% .", "Baja 2,5%.", "Baja|2,5%|."),
        ("Sube 5 % y 7 % .", "Baja 2,5%.", "Baja|2,5|%|."),
        ("5 mg / kg , 2 m / s , 3 km / h .", "9 g/l", "9|g|/|l"),
        (
            "\n".join(f"lihat kanak{'a' * n} - kanak ." for n in range(20)),
            "buku-buku",
            "buku|-|buku",
        ),
        ("Rumah - begitu katanya - besar .", "buku-buku", "buku-buku"),
        (
            "De in- en uitvoer .\nHet land- en tuinwerk .",
            "voor- en nadelen, voor-oorlogs",
            "voor-|en|nadelen|,|voor-oorlogs",
        ),
        (
            "\n".join(f"Pan Dr . N{letter}k spí ." for letter in "aeiouy"),
            "Pan Dr. Malý spí. Já ne.",
            "Pan|Dr|.|Malý|spí|. ¶ Já|ne|.",
        ),
        ("\n".join(f"Τι {'α' * n} ;" for n in range(1, 7)), "Πού; Εδώ.", "Πού|; ¶ Εδώ|."),
        ("", "ta'a ne'u mo. Ver www.a.org/b 👍🏽", "ta'a|ne'u|mo|. ¶ Ver|www.a.org/b|👍🏽"),
        ("", "I like tea.My aunt likes example.org.", "I|like|tea|. ¶ My|aunt|likes|example.org|."),
        ("", "वह आया। मैं गया।", "वह|आया|। ¶ मैं|गया|।"),
    ],
)
def test_the_words_decide(treebank, text, expected):
    assert split(text, learned(treebank)) == expected


@pytest.mark.parametrize(
    ("code", "text", "expected"),
    [
        ("is", "Hún kemur 3. maí kl. 14. „Já.“", "Hún|kemur|3.|maí|kl.|14|. ¶ „|Já|.|“"),
        ("is", "Sjá t.d. Jón H. Oddsson, mbl.is.", "Sjá|t.d.|Jón|H.|Oddsson|,|mbl.is|."),
        ("es", "—¿Qué? —dijo el Sr. Gil. ¡Ya!", "—|¿|Qué|?|—|dijo|el|Sr.|Gil|. ¶ ¡|Ya|!"),
        ("es", "El 3.º trae pan, etc. Ana no.", "El|3.º|trae|pan|,|etc|. ¶ Ana|no|."),
        ("nl", "’s Avonds zag dhr. Vos z’n auto’s.", "’s|Avonds|zag|dhr.|Vos|z’n|auto’s|."),
        ("fr", "« Où ? » dit-il. « Ici. » Il rit.", "«|Où|?|»|dit|-il|. ¶ «|Ici|.|» ¶ Il|rit|."),
        ("ja", "東京タワーへ。行く", "東京|タワー|へ|。 ¶ 行|く"),
    ],
)
def test_a_languages_file_serves_without_any_trees(code, text, expected):
    assert split(text, learned("", code)) == expected


def test_the_treebank_overrules_the_file():
    kept = learned("Il lit l'eau , l'île et l'or .", "fr")
    assert split("l'air d'été", kept) == "l'air|d'|été"


def test_fixed_phrases_are_one_token_with_the_texts_own_spelling():
    french = learned(FRENCH, "fr")
    text = "Aujourd’hui, loin d’ici, au\nmoins 12 000 sont en place, bien que las."
    (sentence,) = split_sentences(text, french)
    assert "|".join(sentence.words) == (
        "Aujourd’hui|,|loin d’|ici|,|au moins|12 000|sont|en|place|,|bien que|las|."
    )
    assert text[slice(*sentence.char_spans[5])] == "au\nmoins"
    seen = splitter_of(french).respelt(["Aujourd'hui", "loin d'", "l'", "12 000"])
    assert seen == ["Aujourd'_hui", "loin_d'", "l'", "12_000"]
    assert split("bien que 12 000", learned("Il dort .", "fr")) == "bien|que|12|000"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("鳥は本を食べます。猫が水を飲みた！", "鳥|は|本|を|食べ|ます|。 ¶ 猫|が|水|を|飲み|た|！"),
        ("「猫。犬。」と私は言った。", "「|猫|。|犬|。|」|と|私|は|言っ|た|。"),
        ("「猫。」私は見た。○犬", "「|猫|。|」 ¶ 私|は|見|た|。 ¶ ○|犬"),
        ("私はhttps://a.jp/x?y=1を見た👨‍👩‍👧。", "私|は|https://a.jp/x?y=1|を|見|た|👨‍👩‍👧|。"),
        ("犬が３．５匹、New Yorkで見た。", "犬|が|３．５|匹|、|New|York|で|見|た|。"),
    ],
)
def test_a_script_without_spaces_gets_a_segmenter(text, expected):
    assert split(text, learned(JAPANESE)) == expected


def test_a_long_text_is_segmented_as_its_parts_are():
    japanese = learned(JAPANESE)
    found = list(split_sentences("猫が魚を食べた。" * 1_100, japanese))
    assert [sentence.words for sentence in found] == [JAPANESE.split()[:7]] * 1_100
    with pytest.raises(InputError, match="over the limit"):
        sentence_from_line("猫が魚を食べた。" * 200_000, learned(FRENCH, "fr"))


_ODD = [*"aAl3３ .,'’\"«»-_/%?!。、「」猫がー\n\u3099\u200d\ufe0f\x00😀", "au moins", "kl", "www."]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(_ODD), max_size=25).map("".join))
def test_every_visible_character_is_in_one_token_at_its_place(text):
    for language in (learned(JAPANESE), learned(FRENCH, "fr"), learned("", "is")):
        spans = [span for found in split_sentences(text, language) for span in found.char_spans]
        places = [at for start, end in spans for at in range(start, end)]
        assert places == sorted(set(places))
        assert all(start < end for start, end in spans)
        visible = {at for at, seen in enumerate(shape(text)) if seen != " "}
        assert {text[at] for at in visible - set(places)} <= {"-"}  # At a line's end.


@settings(max_examples=40)
@given(st.lists(st.lists(st.text("aA3.'-_猫\"()", min_size=1, max_size=4), min_size=1), max_size=5))
def test_any_words_can_be_learned_from_and_scored(treebank):
    sentences = [Tagged(words, [None] * len(words)) for words in treebank]
    language = learn_tokens(sentences, Language())
    gold, found = set(), set()
    for number, paragraph in enumerate(rejoin(sentences, language)):
        gold |= {(number, span) for span in paragraph.tokens}
        split = split_sentences(paragraph.text, language)
        found |= {(number, span) for sentence in split for span in sentence.char_spans}
    assert len(gold) == sum(map(len, treebank))
    expected = 200 * len(gold & found) / max(len(gold) + len(found), 1)
    assert splitting_scores(sentences, language).token_f1 == pytest.approx(expected)
    assert msgspec.json.decode(msgspec.json.encode(language), type=Language) == language


def test_a_token_or_sentence_is_right_only_when_both_of_its_ends_are():
    # English rules split "cannot" in two, and end no sentence after "Dr.".
    scores = splitting_scores(tagged("Go .\nWe cannot see Dr.\nBo left ."), find_language("en"))
    assert scores == pytest.approx((200 * 8 / (9 + 10), 200 * 1 / (3 + 2)))


@pytest.mark.parametrize(
    ("code", "tokens", "text"),
    [
        ("fr", '" L\' eau , dit -il , d\'_abord ? "', "«\xa0L'eau, dit-il, d'abord\xa0?\xa0»"),
        ("es", '¿ Qué ? - dijo él - , " ya " ( 5 % ) .', '¿Qué? -dijo él-, "ya" (5%).'),
        ("nl", "In- en uit - 's nachts - en / of enz. .", "In- en uit - 's nachts - en/of enz."),
        ("is", "Staðan var 3 – 0 þann 3. maí .", "Staðan var 3–0 þann 3. maí."),
        ("en", "`` I do n't owe $ 5 . ''", "“I don't owe $5.”"),
        ("ja", "私 は New York で 3 匹 の 猫 を 見 た 。", "私はNew Yorkで3匹の猫を見た。"),
    ],
)  # fmt: skip
def test_sentences_are_rejoined_as_people_write_them(code, tokens, text):
    (paragraph,) = rejoin(tagged(tokens), find_language(code))
    assert paragraph.text == text
    assert len(paragraph.tokens) == len(tokens.split())


def test_rules_of_a_later_version_are_refused():
    with pytest.raises(msgspec.ValidationError, match="upgrade treewright"):
        msgspec.convert({"learned": {"version": 2}}, Language)
