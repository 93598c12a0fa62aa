import json

import pytest

from treewright import InputError, Tree, UsageError, evaluate, evaluate_unlabelled

HERONS = "(S (NP (NNS Herons)) (VP (VBP catch) (NP (NNS eels))))"
WRONG = "(S (NP (NNS Herons) (VBP catch)) (VP (NNS eels)))"
SNOW = "(S (NP (NN Snow)) (VP (VBD fell)))"
WIND = "(S (NP (NN Wind)) (VP (VBD rose)))"


def trees(*texts):
    return [Tree.from_string(text) for text in texts]


def counts(scores):
    return scores.matched_brackets, scores.gold_brackets, scores.predicted_brackets


@pytest.mark.parametrize("gold", ["(TOP {})", "(ROOT {})", "( {})", "{}"])
@pytest.mark.parametrize("predicted", ["(ROOT {})", "{}"])
def test_the_wrapper_never_counts(files, gold, predicted):
    scores = evaluate(*files(gold.format(HERONS), predicted.format(WRONG)))
    assert counts(scores) == (1, 4, 3)
    assert (scores.f1, scores.recall) == (pytest.approx(200 / 7), 25)


def test_punctuation_goes_by_the_gold_tags():
    gold = "(S (NP (NP (NNS Miners) (POS ')) (NNS lamps)) (VP (VBD shone)) (. .))"
    predicted = gold.replace("(POS ')", "('' ')").replace(") (. .)", " (NN .))")
    scores = evaluate(trees(gold), trees(predicted))
    assert (scores.f1, scores.tagging_accuracy, scores.mismatched) == (100, 75, ())


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, (3, 5, 4)),
        ({"preset": "nk"}, (4, 5, 4)),
        ({"preset": "spmrl"}, (2, 5, 4)),
        ({"punctuation_tags": ["!"]}, (4, 5, 4)),
        ({"ignore_labels": "NP VP"}, (2, 2, 2)),
        ({"ignore_labels": ["PRT"]}, (2, 4, 3)),
    ],
)
def test_presets_and_options(options, expected):
    gold = "(S (NP-SBJ (NP (N Dew)) (S (-NONE- *))) (VP (V dried) (PRT (RP up))) (! !))"
    predicted = "(S (NP (N Dew)) (VP (V dried) (ADVP (RB up)) (! !)))"
    assert counts(evaluate(trees(gold), trees(predicted), **options)) == expected


def test_a_long_unary_chain_scores_zero():
    chain = "(X " * 3000 + "(NN Snow) (VBD fell)" + ")" * 3000
    assert evaluate(trees(SNOW), trees(chain)).f1 == 0


@pytest.mark.parametrize("failure", ["", "(())", "(ROOT)"])
@pytest.mark.parametrize("position", range(3))
def test_a_missing_tree_costs_recall_and_shifts_nothing(files, caplog, failure, position):
    gold = [SNOW, WIND, SNOW.replace("Snow", "Hail")]
    predicted = [failure if i == position else tree for i, tree in enumerate(gold)]
    scores = evaluate(*files("\n\n".join(gold), "\n".join(predicted) + "\n"))
    assert (counts(scores), scores.missing) == ((6, 9, 6), (position + 1,))
    assert scores.complete_match == scores.tagging_accuracy == pytest.approx(200 / 3)
    assert f"line {position + 1}" in caplog.text


def test_blank_lines_may_separate_trees_or_stand_in_both_files(files):
    assert evaluate(*files(f"{SNOW}\n{WIND}", f"\n{SNOW}\n\n{WIND}\n\n")).f1 == 100
    assert evaluate(*files(f"{SNOW}\n\n{WIND}\n{SNOW}", f"{SNOW}\n\n\n{SNOW}")).missing == (2,)


@pytest.mark.parametrize("predicted", [f"{SNOW}\n{HERONS}", f"{SNOW}\n\n{WIND}\n", ""])
def test_files_that_cannot_be_lined_up_are_refused(files, predicted):
    with pytest.raises(InputError, match="3 gold trees but"):
        evaluate(*files(f"{SNOW}\n{WIND}\n{HERONS}", predicted))


def test_a_tree_over_other_words_counts_as_wrong_and_is_named(caplog):
    scores = evaluate(trees(SNOW, WIND), trees(SNOW, SNOW))
    assert (counts(scores), scores.mismatched) == ((3, 6, 6), (2,))
    assert "'Snow' for 'Wind'" in caplog.text


def test_other_spellings_of_quotes_and_brackets_are_the_same_words():
    gold, predicted = trees("(S (A ``) (B -LSB-) (C 1\\/2))", "(S (A “) (B [) (C 1/2))")
    assert evaluate(gold, predicted).f1 == 100


def test_empty_input_gives_zeros(files):
    assert evaluate(*files("", "")).f1 == evaluate_unlabelled([], []).sentence_f1 == 0


def test_wrong_arguments_are_named():
    with pytest.raises(UsageError, match="collins"):
        evaluate([], [], preset="penn")
    with pytest.raises(UsageError, match="one a sentence"):
        evaluate(trees(SNOW), [trees(SNOW)])


def test_the_command_prints_tables_or_json(cli, files):
    paths = files(HERONS, WRONG)
    rows = [
        line.split() for line in cli("eval", *paths, "--by-label", "--by-length").out.split("\n")
    ]
    assert ["F1", "28.57"] in rows
    assert ["NP", "0.00", "0.00", "0.00", "2", "1"] in rows
    assert ["1-10", "28.57", "33.33", "25.00", "4", "3"] in rows
    figures = json.loads(cli("eval", *paths, "--json", "--ignore-labels", "NP,VP").out)
    assert [figures[key] for key in ("f1", "precision", "recall", "tagging_accuracy")] == [100] * 4
    assert cli("eval", *paths, "--unlabelled", "--preset", "nk").status == 2


FOX = "(S (NP (D A) (N fox)) (VP (VP (V dug) (NP (D a) (N den)))) (. .))"


@pytest.mark.parametrize("predicted", ["[[[A fox] dug] [a den .]]", "[[[A fox] dug] [a den]]"])
def test_unlabelled_scores_with_or_without_punctuation(predicted):
    scores = evaluate_unlabelled(
        trees(FOX, SNOW, "(S (UH Oh) (. !))"), trees(predicted, "[Snow fell]", "[Oh !]")
    )
    assert scores.sentence_f1 == pytest.approx(100 * (2 / 3 + 1) / 2)
    assert scores.corpus_f1 == pytest.approx(200 / 3)
    assert scores.label_recall == {"S": 100, "NP": 100, "VP": 0}
    assert scores.left_branching.corpus_f1 == pytest.approx(100 / 3)
    assert scores.right_branching.corpus_f1 == pytest.approx(200 / 3)
    assert (scores.sentences, scores.too_short) == (3, 1)


def test_unlabelled_edge_cases():
    assert evaluate_unlabelled(trees("[a b c]"), trees("[a [b c]]")).sentence_f1 == 0
    assert evaluate_unlabelled(trees(SNOW), trees("(())")).sentence_f1 == 0
    assert evaluate_unlabelled(trees("[[a b] c .]"), trees("[[a b] [c .]]")).sentence_f1 == 100


def test_the_unlabelled_command(cli, files):
    paths = files(FOX, "[A [fox [dug [a [den .]]]]]")
    assert "Sentence F1 66.67 33.33 66.67" in " ".join(
        cli("eval", *paths, "--unlabelled").out.split()
    )
    figures = json.loads(cli("eval", *paths, "--unlabelled", "--json").out)
    assert figures["corpus_f1"] == figures["right_branching"]["corpus_f1"]


def test_a_treebank_of_no_known_scheme_shows_its_own_punctuation():
    gold = Tree.from_string("(S (NP (PPER Es)) (VP (VVFIN regnet)) ($. .))")
    predicted = Tree.from_string("(S (NP (PPER Es)) (VP (VVFIN regnet) ($. .)))")
    assert evaluate(gold, predicted).f1 == 100 > evaluate(gold, predicted, preset="spmrl").f1
