from treewright import Tree, evaluate, evaluate_unlabelled

PARSED = Tree.from_string("(S (NP (DT An) (NN elk)) (VP (VBD ran) (RP off) (. .)))")


def test_missing_tags_are_not_scored(cli, tmp_path):
    typed = Tree.from_string("[S: [NP: An elk] [VP: ran off] .]")
    for sides in ((typed, PARSED), (PARSED, typed), (typed, typed)):
        scores = evaluate(*sides)
        assert (scores.f1, scores.tagged_words) == (100, 0)
    (tmp_path / "a").write_text(str(typed))
    assert "no tags" in cli("eval", tmp_path / "a", tmp_path / "a").out
    partly = evaluate(Tree.from_string("[S [NP An elk] [VP [VBD ran] [RB off]] .]"), PARSED)
    assert (partly.tagging_accuracy, partly.tagged_words) == (50, 2)


def test_a_gold_bracket_without_a_label_matches_by_span(caplog):
    gold = Tree.from_string("[[VP: An elk] [ran off] .]")
    scores = evaluate(gold, PARSED)
    assert (scores.matched_brackets, scores.gold_brackets, scores.predicted_brackets) == (2, 3, 3)
    assert list(scores.by_label) == ["(none)", "VP", "NP"]
    assert "2 gold brackets have no label" in caplog.text
    assert list(evaluate_unlabelled(gold, PARSED).label_recall) == ["VP"]


def test_leaving_labels_off_a_prediction_earns_nothing(caplog):
    assert evaluate(PARSED, Tree.from_string("[[An elk] [ran off] .]")).f1 == 0
    assert "--unlabelled" in caplog.text


def test_a_real_x_is_scored():
    gold = Tree.from_string("(S (X (X um)) (VP (VERB go)))")
    scores = evaluate(gold, Tree.from_string("(S (NP (NOUN um)) (VP (VERB go)))"))
    assert (scores.by_label["X"].recall, scores.tagging_accuracy) == (0, 50)
