"""Where sentences end. In each case, `|` stands at the end of every sentence but the last."""

import textwrap

import pytest

from treewright.text.sentences import sentence_from_line, split_sentences
from treewright.trees.conventions import Language, find_language

ENGLISH = find_language("en")

LISTS = [
    "Here are the steps:|\n1. Open the file.|\n2. Close the app.",
    "Here are the steps:|\r\n  9. open the file|\r\n  10. close the app",
    "I. Scope|\nII. Methods of work|\nIII. Results",
    "Terms|\ni. the buyer pays|\nii. the seller ships",
    "2.1. Tools are cleaned.|\n2.2. Doors are locked.",
    "2.1 Scope of work|\n2.2 Cost of work",
    "The whole office was moved on to version\n2.5 Beta in the last week of May.",
    "Choose one:|\na) tea|\nb) warm milk",
    "You agree:|\n(a) to pay; and|\n(b) to leave.",
    "A. Wash it|\nB. Dry it",
    "Bring these things:|\n- A warm coat|\n- Two candles",
    "* eggs|\n* flour|\n  + white|\n  + brown",
    "Bring|\n• a coat|\n•boots| • a hat",
    "IV. The Second Voyage",
    "3. Nobody came.| We left.",
    "Do this:| 1. Open the file.| 2. Close the app.| 3. Leave.",
    "We claim: 1. that it floats, and 2. that it sinks.",
    "1. Call Tom.|\n2. Take the No. 5 bus to the far side of\nLeeds.",
    "Pack these for the long walk over the hills:|\n- a coat|\n- a map|\nRain is likely.",
    "Our shopping list|\n1. Bread from the bakery on the corner of the square",
    "The number of ferries in the bay rose to\n12.| Then it fell again, and stayed low.",
    "The result of the long and bitter vote\n- a surprise to all - was a tie.",
    "The survey was written long ago by\nJ. Smith and his cousin from Leeds,\nK. Jones.",
    "The whole route is drawn to scale in Fig.\n3.| It is steep.",
    "How many came?| 12.| That was all.",
]
TRAILING_MARKS = [
    "The mill closed in 1931.[2]| It reopened as a school.[3][4]| Nobody objected.",
    "It closed. [2, 5–7]| It burned.[citation needed]| It fell.[a]| It rose.[^1]| We left.",
    'He called it "a folly."[12]| It stood.[note 3]',
    "It is old.| [4] showed why.",
    "The drug lowered the fever.12| It did not stop the cough.3,4| Rest did.5–7",
    "It bound the DNA.¹²| It held (mostly).8| Nothing else did.†| We stopped.",
    'It fell in 1931.12| He said "no."3| Cars left the U.S.[4]| Trains said "go."²| Ships stayed.',
    'It was late.| "3 boats came," he said.',
    "The rate was 3.12 Mbps in version 2.5 Beta.",
    "**The gate was shut.**| We climbed it.| _It hurt!_| *Why?*| Nobody knew.",
    "It was late.| *Very* late.",
    "We won! 🏆| Then we slept. :)| Good night.",
]
SPEECH = [
    '"Is the ferry late?" Marta asked.| Nobody knew.',
    "“Stop!” Mr. Ames shouted from the pier.",
    "'Who is it?' I whispered.",
    '"Is it late?" Marta\'s brother quietly asked.',
    '"Run!" cried Tom.| "Where?" the boy asked.',
    '"Is it late?" Dr. Lee wanted to know.',
    "Is it late? she wondered.",
    '"Is it late?"| Marta turned away.',
    '"Go!"| He said it twice.',
    '"Well?"| Marta said nothing.',
    "They sued Yahoo! last year.",
    "He won (really!) Monday's race.",
]
ABBREVIATIONS = [
    "Better maps appear in vol. 7 of the atlas.",
    "Put Eq. (3) into Eqs. 4 and 5, as in Figs. 2 and S1 or Fig. S3.",
    "See Doe v. Roe, 12 F.3d 45 (9th Cir. 1999).| It settles this.",
    "See 429 F. 2d 17, 381 U. S. 479, and 61 Fed. Reg. 453.",
    "Compare Hab. 2:4, which is older.",
    "Bake at 350 degrees F. for an hour, or at 400°F. until brown.",
    "Bake at 350 degrees F. 20 minutes.",
    "Heat the oven to 350 degrees F.| Mix the flour at 20 C.| Stir it at 70°F.| Serve.",
    "Take vitamin C.| Oranges have it.",
    "Is he home?| No.| Tom left.",
    "She said no.| We ate a fig.| Birds sat.| They like art.| So do I.| Tom does not.",
    "We met Tom.| 20 people came on Sat. and left on Sun.| Nobody stayed.",
    "The U.S. Army left the U.K.| It sailed at 5 p.m. Monday.",
    "In the U.S. I ate figs, pears, etc.| Tom left at 5 p.m.| Marta stayed.",
    "At 5 p.m. Mr. Ames met J. A. Smith and I. M. Pei on St. Anne St.| They talked.",
    "The mtg. ran 90 min. over in Mass. last week.",
    "Ruth I. Ames, LL.D., sued M.I.A, after World War I.| Peace came.| E. g., Roe won.",
    "GEN. AMES SPOKE.",
    "it rained.| we stayed in.| did you?| no",
    "Well... maybe not...| Tom knows.",
]
NAMES = [
    "VISIT WWW.EXAMPLE.ORG.UK BEFORE YOU LEAVE.",
    "We use ASP.NET, .NET and Node.JS.| Read README.TXT at Example.Com.",
    "Call System.Console.WriteLine or java.util.List or pandas.DataFrame.",
    "MAIL KIM.LEE@EXAMPLE.ORG OR SEE HTTP://EXAMPLE.ORG/A.HTML.",
    "I like tea.|Coffee is worse.|Ask Tom.|He knows.",
]
WITHOUT_STOPS = [
    "Lovely old inn| The rooms are small.",
    "Dear Kim,| Please send the keys.| Best regards,| Ada Ames",
    "Ada Ames <ada@example.org>| 03/04/2021 09:15 AM| Keys are here",
    "--------| Sent from a train",
    "http://example.org/a| http://example.org/b",
    "We saw Gone With the Wind in The Hague on 03/04/2021 09:15 AM EST.",
    "We grant to You any rights You may need.",
]


def marked(text, language=ENGLISH):
    text = text.replace("|", "")
    ends = [sentence.char_spans[-1][1] for sentence in split_sentences(text, language)]
    return "|".join(text[start:end] for start, end in zip([0, *ends], ends, strict=False))


def tokens(text, language=ENGLISH):
    return " ".join(word for found in split_sentences(text, language) for word in found.words)


@pytest.mark.parametrize(
    "text", LISTS + TRAILING_MARKS + SPEECH + ABBREVIATIONS + NAMES + WITHOUT_STOPS
)
def test_english(text):
    assert marked(text) == text


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("de", "Er kam am 3. Mai nach Ulm, z. B. mit Dr. Roth.| Dann ging er.[2]| Es regnete."),
        ("de", "So geht es:|\n1. Datei öffnen.|\n2. Fenster schließen."),
        ("de", "Die Fähre fuhr zum ersten Mal am\n3. Mai und dann noch einmal am\n4. Mai."),
        ("de", "Das steht bei Roth auf S. 12.| Niemand las es."),
        ("es", "**Bajó la fiebre.**| Siguió la tos.12| ¿Por qué?| Nadie sabe."),
        ("ru", "Он ушёл.¹| Мы остались:|\n- Анна|\n- Иван"),
        ("ja", "雨が降った。|「寒い。」|風も吹いた。"),
    ],
)
def test_languages_without_a_file(code, text):
    assert marked(text, Language(code=code)) == text


def test_wrapping_lines_changes_nothing():
    text = " ".join(SPEECH + ABBREVIATIONS[:12]).replace("|", "")
    expected = [sentence.words for sentence in split_sentences(text, ENGLISH)]
    for width in range(30, 80, 3):
        wrapped = textwrap.fill(text, width, break_on_hyphens=False)
        assert [sentence.words for sentence in split_sentences(wrapped, ENGLISH)] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "The member (R., Ohio) and Ames (D.) spoke.",
            "The member ( R. , Ohio ) and Ames ( D. ) spoke .",
        ),
        (
            "Roe, J., and Doe (D.-Iowa) of Mass., agreed",
            "Roe , J. , and Doe ( D. - Iowa ) of Mass. , agreed",
        ),
        ("II. Aims\n2.1. Scope\n2.2. Cost", "II. Aims 2.1. Scope 2.2. Cost"),
        ("It fell.12 It rose.[3]", "It fell . 12 It rose . [ 3 ]"),
        ("It held (mostly).8 It rose .5 m", "It held ( mostly ) . 8 It rose .5 m"),
        ("Use ASP.NET or .NET.", "Use ASP.NET or .NET ."),
    ],
)
def test_stops_that_belong_to_a_token(text, expected):
    assert tokens(text) == expected


def test_a_line_that_is_one_sentence_keeps_its_marker_whole():
    assert sentence_from_line("2.1. Open it.", ENGLISH).words == ["2.1.", "Open", "it", "."]


@pytest.mark.parametrize(
    ("broken", "whole"),
    [
        ("They dis-\ncussed regu\xad\nlations", "They discussed regulations"),
        ("Some- \r\n  thing in-\nside a thous-\nand", "Something inside a thousand"),
        ("IN-\nFORMATION on zygo‐\nmorphy", "INFORMATION on zygomorphy"),
        (
            "a well-\nknown, long-\nterm, self-\nmade ex-\nhusband",
            "a well-known, long-term, self-made ex-husband",
        ),
        ("twenty-\nfive state-of-\nthe-art e-\nmails", "twenty-five state-of-the-art e-mails"),
        ("Anglo-\nSaxon DNA-\nbinding in 1990-\n1995", "Anglo-Saxon DNA-binding in 1990-1995"),
        ("fine-\ngrained", "fine-grained"),
        ("pre-\nand post-war", "pre- and post-war"),
        ("a zorb-\nquax or zorb-quax", "a zorb-quax or zorb-quax"),
        ("the coun-\ncil's in-\nter-\nest", "the council's interest"),
    ],
)
def test_a_word_broken_at_a_line_end(broken, whole):
    assert tokens(broken) == tokens(whole)


def test_broken_words_in_other_languages():
    assert tokens("Anak-\nanak ber-\nmain", find_language("id")) == "Anak - anak bermain"
    assert tokens("Il par-\ntira, dit-\nelle", find_language("fr")) == "Il partira , dit -elle"


def test_offsets_of_a_broken_word_cover_its_source():
    text = "Hi.\n\nWe dis-\ncussed well-\nknown maps."
    _, sentence = split_sentences(text, ENGLISH)
    assert sentence.words == ["We", "discussed", "well", "-", "known", "maps", "."]
    slices = [text[start:end] for start, end in sentence.char_spans]
    assert slices == ["We", "dis-\ncussed", "well", "-", "known", "maps", "."]
    assert sentence.text == text[5:]
