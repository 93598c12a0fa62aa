"""On a parser's trees, a pattern's matches do not depend on the annotation that they have."""

import json
import pickle
import random

import pytest

import treewright
from treewright import InputError, Pattern, Script, Tree
from treewright.formats.treebank.records import stored_fields, tree_from_record
from treewright.trees.cleaning import preprocess

BOTH = ("function_tags", "traces")
WHOLE = (
    "(ROOT (SBARQ (WHNP-1 (WP What)) (SQ (VBD did) (NP-SBJ-2 (DT the) (NN B-52)) (VP (VB try)"
    " (S (NP-SBJ (-NONE- *PRO*-2)) (VP (TO to) (VP (VB give) (NP (PRP us)) (NP (-NONE- *T*-1))"
    " (SBAR-ADV (WHADVP-3 (-NONE- 0)) (S (NP-SBJ (PRP we)) (VP (VBD said))))"
    " (PP-LOC-CLR (IN at) (NP (NN sea))) (NP-TMP (DT this) (NN week))))))) (. ?)))"
)


def parsed(text=WHOLE, annotation=BOTH):
    tree = Tree.from_string(text)
    tree.annotation = annotation
    return tree


def texts(tree, pattern):
    return [node.text for node in tree.search(pattern)]


def random_patterns(count):
    rng = random.Random(0)
    labels = "NP S VP SBAR PP __ !NP @NP /^NP$/ /S/ /ADV/ /^W/ B-52 B NP|PP !/P$/".split()  # noqa: SIM905
    relations = "< > << >> <, <- <: <2 <# <<# $ $+ $- $++ . , .. <<< <<, !< !$+ !<<".split()  # noqa: SIM905
    for _ in range(count):
        rest = (f"{rng.choice(relations)} {rng.choice(labels)}" for _ in range(rng.randint(0, 2)))
        yield " ".join([f"{rng.choice(labels)}=n", *rest])


def test_annotation_changes_no_match():
    whole, found = parsed(), 0
    plain = preprocess(whole)
    for pattern in [*random_patterns(600), "NP=n $ ~n", "{clause}", "{t-unit}"]:
        assert texts(whole, pattern) == texts(plain, pattern), pattern
        found += bool(plain.search(pattern))
    assert found > 200
    assert whole.find("SBAR")[0].head_word.text == "said"


@pytest.mark.parametrize("operation", ["relabel n Z", "prune n", "insert (Z z) $+ n"])
def test_annotation_changes_no_edit(operation):
    def edited(tree, pattern):
        try:
            return preprocess(tree.edit(pattern, operation))
        except InputError:
            return None

    whole = parsed()
    for pattern in random_patterns(150):
        if not pattern.startswith(("!", "__", "B")):
            guarded = f"{pattern} !$- Z"
            assert edited(whole, guarded) == edited(preprocess(whole), guarded), pattern


@pytest.mark.parametrize(
    ("pattern", "count"),
    [
        *[("NP", 5), ("NP-SBJ", 2), ("PP-CLR", 1), ("NP-SBJ-2", 1), ("S < NP-SBJ < VP", 1)],
        *[("NP < -NONE-", 2), ("NP-SBJ < -NONE-", 1), ("/^NP-/", 3), ("/-SBJ$/", 2)],
        *[(r"/-\d$/", 5), ("/^NP$/ $- PP-LOC", 1), ("/^([^-]+)-.*/ < __", 5), ("/-/", 1)],
    ],
)
def test_a_pattern_sees_what_it_speaks_of(pattern, count):
    assert len(parsed().search(pattern)) == count


def test_a_treebanks_labels_match_exactly():
    assert texts(Tree.from_string(WHOLE), "NP") == ["us", "", "sea"]


@pytest.mark.parametrize("pattern", ["{subject}", "S !< NP-SBJ", "/^NP-/"])
def test_what_the_parser_was_not_asked_for_is_an_error(pattern):
    plain = pickle.loads(pickle.dumps(preprocess(parsed())))
    with pytest.raises(InputError, match="function_tags=True"):
        plain.search(pattern)
    with pytest.raises(InputError, match="function_tags=True"):
        Script([("VP=v", "relabel v V"), (f"__=n == ({pattern})", "prune n")]).apply(plain)


def test_a_sentence_may_just_have_no_trace():
    assert parsed("(ROOT (NP (NN Rain)))").search("{control}") == []


def test_a_rule_takes_its_own_labels_literally_and_later_ones_may_use_them():
    plain = preprocess(parsed())
    marked = plain.edit("NP=n < DT", "relabel n NP-DEF")
    assert texts(marked, "NP-DEF") == ["the B-52", "this week"] and len(marked.search("NP")) == 5
    assert plain.edit("NP=n < the", "relabel n NP-DEF").search("NP-DEF") == []
    with pytest.raises(InputError, match="function tags"):
        plain.edit("NP=n < the", "relabel n NP-DEF").search("{subject}")
    assert parsed().edit("/^NP$/=n < DT", "relabel n /^NP$/DP/").find("DP")[0].label == "DP-SBJ-2"


def test_records_keep_the_scheme_and_the_annotation(tmp_path):
    (tmp_path / "penn.toml").write_text('extends = "penn"\n[patterns]\nclause = "PP"')
    tree = parsed(annotation=["traces"])
    for scheme in ("ancora", tmp_path / "penn.toml"):
        tree.scheme = scheme
        back = tree_from_record(json.loads(json.dumps(stored_fields(tree))))
        assert (back.scheme, back.annotation) == (tree.scheme, {"traces"})
    with pytest.raises(InputError, match="upgrade treewright"):
        tree_from_record(stored_fields(tree) | {"format": 3})
    assert len(tree_from_record({"tree": WHOLE}).search("NP")) == 5


def test_spanish_relatives_under_prepositions_and_passives_with_se():
    tree = Tree.from_string(
        "(sentence (morfema.verbal (p0 Se)) (grup.verb (vmi venden)) (sn (grup.nom (nc pisos)"
        " (S (sp (prep (sp en)) (sn (spec (da los)) (grup.nom (relatiu (pr que)))))"
        " (morfema.verbal (p0 se)) (grup.verb (vmi vive))))))"
    )
    tree.scheme = "ancora"
    assert texts(tree, "relative-clause") == ["en los que se vive"]
    assert texts(tree, "passive") == ["venden"]


@pytest.mark.parametrize(
    "work",
    [
        lambda tree: tree.search("/^(a|aa)+$/"),
        lambda tree: tree.edit("/^(a|aa)+$/=n", "relabel n X"),
        lambda tree: tree.edit("X < __=n", "relabel n /^(a|aa)+$/b/"),
        lambda tree: treewright.draw(tree, triangles="/^(a|aa)+$/"),
    ],
)
def test_every_pattern_has_a_time_limit(work, monkeypatch):
    monkeypatch.setattr("treewright.limits.PATTERN_SECONDS", 0.05)
    with pytest.raises(InputError, match="took too long"):
        work(Tree.from_string(f"(S (X {'a' * 60}!))"))


def test_only_the_patterns_own_work_counts_against_it(monkeypatch):
    now = [0.0]
    monkeypatch.setattr("time.monotonic", lambda: now[0])
    monkeypatch.setattr("time.process_time", lambda: now[0])
    for _ in Pattern("NP").matches(parsed()):
        now[0] += 60
    assert now == [300]
