import json
from pathlib import Path

import pytest

from treewright import Tree, evaluate

ASKED = (
    "(SBARQ (WHNP-1 (WP What)) (SQ (VBD did) (NP-SBJ-2 (NNS owls)) (, ,) (VP (VB try)"
    " (S (NP-SBJ (-NONE- *PRO*-2)) (VP (TO to) (VP (VB catch) (NP (-NONE- *T*-1))))))) (. ?))"
)
GAPPED = "(S (VP (NP (N 0=Tea)) (V 3=drink)) (, 1=,) (M 2=must) (PP (P 4=at) (N 6=five)) (, 5=,))"


def scores(gold, predicted, **options):
    return evaluate([Tree.from_string(gold)], [Tree.from_string(predicted)], **options)


def counts(part):
    return part.matched_brackets, part.gold_brackets, part.predicted_brackets


def test_swapping_subject_and_object_costs_only_the_function_tags():
    shape = "(S (NP-{} (N Owls)) (VP (V eat) (NP-{} (N mice)) (PP-LOC-CLR (P in) (N barns))))"
    found = scores(shape.format("SBJ", "OBJ"), shape.format("OBJ", "SBJ"), function_tags=True)
    assert found.f1 == 100 and counts(found.function_tags) == (2, 4, 4)
    rows = {tag: row.f1 for tag, row in found.function_tags.by_type.items()}
    assert rows == {"CLR": 100, "LOC": 100, "OBJ": 0, "SBJ": 0}
    assert found.empty_elements is None and "empty_elements" not in found.to_dict()


def test_function_tags_count_only_on_phrases_that_both_trees_have():
    gold = "(S (NP-SBJ-1 (N Owls)) (VP (V left) (NP-TMP (N today)) (NP-LGS (-NONE- *))))"
    predicted = "(S (NP-SBJ=0.93 (N Owls)) (VP (V left) (ADVP-LOC (N today))))"
    assert counts(scores(gold, predicted, function_tags=True).function_tags) == (1, 1, 1)


@pytest.mark.parametrize(
    ("changes", "elements", "antecedents"),
    [
        ({"-1": "-7", "-2": "-1"}, 2, 2),
        ({"*T*-1": "*T*-2"}, 2, 1),
        ({"*T*-1": "*T*"}, 2, 1),
        ({"*PRO*": "*"}, 1, 1),
        ({"(NP (-NONE-": "(ADVP (-NONE-"}, 1, 1),
        ({"(VB catch) (NP (-NONE- *T*-1))": "(NP (-NONE- *T*-1)) (VB catch)"}, 1, 1),
        ({"owls)) (, ,)": "owls) (NN ,))"}, 2, 2),
    ],
)
def test_empty_elements_and_antecedents(changes, elements, antecedents):
    predicted = ASKED
    for old, new in changes.items():
        predicted = predicted.replace(old, new)
    found = scores(ASKED, predicted, traces=True)
    assert counts(found.empty_elements) == (elements, 2, 2)
    assert counts(found.antecedents) == (antecedents, 2, 2)


def test_a_missing_tree_and_other_words_match_nothing():
    assert counts(scores(ASKED, "(())", traces=True).antecedents) == (0, 2, 0)
    other = scores(ASKED, ASKED.replace("owls", "bats"), traces=True, discontinuous=True)
    assert counts(other.empty_elements) == (0, 2, 2) and other.discontinuous.f1 == 0


def test_discontinuous_phrases_are_sets_of_words(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("gold.dbr").write_text(GAPPED)
    Path("flat.mrg").write_text(cli("convert", "gold.dbr").out)
    same = evaluate("gold.dbr", "gold.dbr", discontinuous=True)
    assert counts(same.discontinuous) == (4, 4, 4)
    assert list(same.with_gap.by_type) == ["VP"]  # A comma makes no gap in the PP.
    outcome = cli("eval", "gold.dbr", "flat.mrg", "--discontinuous", "--json")
    figures = json.loads(outcome.out)
    assert (figures["f1"], figures["discontinuous"]["f1"], figures["with_gap"]["f1"]) == (
        100,
        50,
        0,
    )
    assert "the predicted trees have no phrases with a gap" in outcome.err
    assert cli("eval", "gold.dbr", "flat.mrg", "--traces", "--unlabelled").status == 2
