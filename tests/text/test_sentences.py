import logging
import re
import unicodedata
from typing import get_args

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from treewright import InputError, limits
from treewright.text import passages
from treewright.text.normalize import normalize_words
from treewright.text.sentences import (
    sentence_from_line,
    sentence_from_spaced,
    sentence_from_tokens,
    split_sentences,
)
from treewright.trees.conventions import find_language, with_tokenizer
from treewright.trees.conventions.types import Tokenizer


def split(text, style="penn"):
    return [
        " ".join(sentence.words) for sentence in split_sentences(text, with_tokenizer("en", style))
    ]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("The vet's van won't start.", "The vet 's van wo n't start ."),
        ("The geese’s pond isn’t the boys’ own", "The geese ’s pond is n’t the boys ’ own"),
        ("I CAN'T, and you cannot", "I CA N'T , and you can not"),
        ("We'd've gone at six o'clock", "We 'd 've gone at six o'clock"),
        ("A well-known co-author re-read it", "A well - known co-author re-read it"),
        ("Dr. Ng paid $1,250.50 (12%) at 9:30am", "Dr. Ng paid $ 1,250.50 ( 12 % ) at 9:30 am"),
        ("See https://example.org/a?b=1, or not", "See https://example.org/a?b=1 , or not"),
        ("Mail kim.o@example.org.", "Mail kim.o@example.org ."),
        ("J. Doe of AT&T left the U.K. early", "J. Doe of AT&T left the U.K. early"),
        ("Wait...what--now?!", "Wait ... what -- now ?!"),
        ("Tell the owner(s) about g(y", "Tell the owner(s) about g ( y"),
        ("Songs of the '80s :-) #retro", "Songs of the '80s :-) #retro"),
        ("``Tea,'' he said", "`` Tea , '' he said"),
        ("cafe\u0301 and sof\xadten", "cafe\u0301 and sof\xadten"),
        ("\u200b one \ufeff\u2060 two\u200e \x00", "one two"),
        ("go🚀🚀now 👩🏽‍🚀 🇳🇿🇫🇮 1️⃣ ❤️", "go 🚀 🚀 now 👩🏽‍🚀 🇳🇿 🇫🇮 1️⃣ ❤️"),
    ],
)
def test_revised_penn_tokens(text, tokens):
    assert " ".join(sentence_from_line(text, find_language("en")).words) == tokens


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("fa'a le'o ia.", "fa'a le'o ia ."),
        ('"Anak-anak (3,5%) pergi!"', '" Anak-anak ( 3,5 % ) pergi ! "'),
        ("किताबें अच्छी हैं।", "किताबें अच्छी हैं ।"),
        ("می\u200cروم، ¿sí?", "می\u200cروم ، ¿ sí ?"),
        ("uno—dos...tres", "uno — dos ... tres"),
    ],
)
def test_plain_tokens_lose_only_edge_punctuation(text, tokens):
    assert split(text, "plain") == [tokens]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ('"Anak-anaknya pergi," katanya.', '" Anak - anak nya pergi , " kata nya .'),
        ("Akhirnya dia hanya bertanya soal Kenya.", "Akhirnya dia hanya bertanya soal Kenya ."),
        ("Harganya Rp2.500,50 atau US$3 (5%).", "Harga nya Rp 2.500,50 atau US$ 3 ( 5 % ) ."),
        ("Dr. R.A. Sari datang Jum'at ke-2.", "Dr. R.A. Sari datang Jum'at ke - 2 ."),
        ("RUMAHNYA dan/atau KTP-nya", "RUMAH NYA dan / atau KTP - nya"),
        ("Lihat www.contoh.id/apa-kabarnya.", "Lihat www.contoh.id/apa-kabarnya ."),
    ],
)
def test_indonesian_tokens_part_clitics_and_repeated_words(text, tokens):
    assert [" ".join(s.words) for s in split_sentences(text, find_language("id"))] == [tokens]


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        (
            "We ate figs.Our host likes example.net.",
            ["We ate figs .", "Our host likes example.net ."],
        ),
        ('"Go home. Now." She went.', ['" Go home .', 'Now . "', "She went ."]),
        ('It froze. "Why?" he asked.', ["It froze .", '" Why ? " he asked .']),
        ("It broke. (Ask Mr. Li.) We paid.", ["It broke .", "( Ask Mr. Li . )", "We paid ."]),
        ("I didn't. They like art. So do I", ["I did n't .", "They like art .", "So do I"]),
        ("One line\nruns on\n \nThis does not", ["One line runs on", "This does not"]),
        ("Old Mac\r\rWindows\r\n\r\nEnd\n\u200b\nMore", ["Old Mac", "Windows", "End", "More"]),
        ("\x1b[1;32mIt ran.\x1b[0m It \x1b[31mfailed\x1b[m.", ["It ran .", "It failed ."]),
        ("We won! 🏆 :)", ["We won ! 🏆 :)"]),
        ("Bells rang.\xa0\u202fDogs barked.", ["Bells rang .", "Dogs barked ."]),
    ],
)
def test_sentence_boundaries(text, sentences):
    assert split(text) == sentences


def test_runs_of_white_space_change_nothing():
    text = "See No. 5 by A. Smith. It is short. Nobody read it."
    for space in ("  ", " \t ", "\r\n", "\xa0"):
        assert split(text.replace(" ", space) + "  ") == split(text)


def test_offsets_count_code_points():
    text = "🎈 Hi.\r\n\r\n𝒜 cat sat."
    assert [s.char_spans for s in split_sentences(text, find_language("en"))] == [
        [(0, 1), (2, 4), (4, 5)],
        [(9, 10), (11, 14), (15, 18), (18, 19)],
    ]


fragments = st.sampled_from(
    [
        *" \n.,'\"()-@/:!aI1\u200d\ufe0f\xa0😀。\u0301\ud83d",
        "n't",
        "'s",
        "Mr",
        "www.",
        "re-",
        "in-\n",
        "\n1. ",
        "[2]",
        "The ",
    ]
)
texts = st.text() | st.lists(fragments | st.characters(), max_size=30).map("".join)


def unbroken(word):
    return re.sub(r"[-‐\xad]\s*", "", word)


@given(texts, st.sampled_from(get_args(Tokenizer)))
def test_tokens_are_slices_that_cover_all_that_is_visible(text, style):
    position, between = 0, ""
    for sentence in split_sentences(text, with_tokenizer("en", style)):
        assert sentence.text == text[sentence.char_spans[0][0] : sentence.char_spans[-1][1]]
        for word, (start, end) in zip(sentence.words, sentence.char_spans, strict=True):
            assert position <= start < end
            assert word == word.strip()
            assert word == text[start:end] or unbroken(word) == unbroken(text[start:end]) != ""
            between += text[position:start]
            position = end
    left_out = set(between + text[position:]) - set("\u115f\u1160\u3164\uffa0\u2800")
    assert not [c for c in left_out if unicodedata.category(c)[0] in "LNPS"]


@given(st.lists(fragments, max_size=30).map("".join))
def test_curly_and_straight_quotes_reach_the_model_alike(text):
    def seen(text):
        return [normalize_words(s.words) for s in split_sentences(text, find_language("en"))]

    assert seen(text.replace("'", "’").replace('"', "“")) == seen(text)


@pytest.mark.parametrize("missing", [None, float("nan"), np.float32("nan"), "", " \n\t"])
def test_missing_text_has_no_sentences(missing):
    assert split(missing) == []


def test_other_values_are_refused():
    with pytest.raises(InputError, match="not bytes"):
        split(b"Rain fell.")


def test_an_endless_sentence_is_cut_at_punctuation_with_a_warning(caplog):
    text = "red nuts and bolts, " * 1_300
    with caplog.at_level(logging.WARNING):
        sentences = list(split_sentences(text, find_language("en")))
    assert [(len(s.words), s.words[-1]) for s in sentences] == [(5_000, ","), (1_500, ",")]
    assert "5,000 words" in caplog.text


def test_an_endless_token_is_cut_with_a_warning(caplog):
    (sentence,) = split_sentences("z" * 25_000, find_language("en"))
    assert list(map(len, sentence.words)) == [10_000, 10_000, 5_000]
    assert "10,000 characters" in caplog.text


def test_a_million_brackets_are_refused_but_a_script_without_spaces_is_not():
    with pytest.raises(InputError, match="without a space"):
        split("(" * 1_000_000)
    assert split("雨が降った。" * 9_000, "plain") == ["雨が降った 。"] * 9_000


def test_an_endless_line_is_refused():
    with pytest.raises(InputError, match="10,000,000 characters"):
        split("z" * (limits.LINE_CHARACTERS + 1))


def test_a_huge_paragraph_streams_and_is_cut_between_sentences():
    line = "Mr. Ames walked to the harbour. It was\nshut. "
    text = line * 3_000
    parts = list(passages.passages(passages.lines_of(text)))
    assert len(parts) > 1
    assert "".join(part for _, part in parts) == text
    assert all(text.startswith(part, offset) for offset, part in parts)
    assert split(text) == split(line) * 3_000


def test_spaced_tokens_name_brackets_and_keep_no_break_spaces():
    sentence = sentence_from_spaced(" -LSB- 3\xa01/4  :-RRB-\t\xa0 \n")
    assert sentence.words == ["[", "3\xa01/4", ":)"]
    assert sentence.char_spans == [(1, 6), (7, 12), (14, 20)]


@pytest.mark.parametrize(
    ("words", "tags", "message"),
    [
        (["Tea", " ", "cools"], None, "sentence 7, token 1"),
        (["Tea", 5], None, "sentence 7, token 1"),
        ("Tea cools", None, "list of tokens"),
        (["Tea", "cools"], ["NN"], "2 tokens but 1 tags"),
        (["a"] * 5_001, None, "5,000 words"),
        (["a" * 10_001], None, "10,000 characters"),
    ],
)
def test_bad_tokens_are_named(words, tags, message):
    with pytest.raises(InputError, match=message):
        sentence_from_tokens(words, tags, 7)
