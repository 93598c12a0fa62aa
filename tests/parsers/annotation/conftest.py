import random
import shutil
from functools import partial

import pytest

import treewright
from treewright.parsers.parser import engine_of
from treewright.trees.cleaning import preprocess

SIZES = {"word_size": 8, "token_size": 24, "lstm_size": 16, "hidden_size": 32, "pair_size": 16}


def annotated_tree(rng):
    """Control, passives, relative clauses, case on nouns, and words moved across the subject."""

    def noun(case):
        return f"(DT the) (NN-{case} {rng.choice(['otter', 'baker', 'lamp', 'river'])})"

    def thing():
        if rng.random() < 0.6:
            return f"(NP {noun('A')})"
        pronoun = rng.choice(["(WDT which)", "(-NONE- 0)"])
        clause = f"(S (NP-SBJ {noun('N')}) (VP (VBD found) (NP (-NONE- *T*-7))))"
        return f"(NP (NP {noun('A')}) (SBAR (WHNP-7 {pronoun}) {clause}))"

    bound = f"(NP-SBJ-4 {noun('N')})"
    control = f"(S (NP-SBJ (-NONE- *PRO*-4)) (VP (TO to) (VP (VB lift) {thing()})))"
    moved = "(RB (-NONE- *ICH*-1)) (RB (-NONE- *ICH*-2))"
    clause = rng.choice(
        [
            f"(NP-SBJ {noun('N')}) (VP (VBD saw) {thing()} (ADVP-TMP (RB twice)))",
            f"(NP-SBJ (-NONE- *pro*)) (VP (VB lift) {thing()})",
            f"{bound} (VP (VBD tried) {control})",
            f"{bound} (VP (VBD was) (VP (VBN seen) (NP (-NONE- *-4))))",
            f"(RB-1 then) (RB-2 here) (NP-SBJ {noun('N')}) (VP {moved} (VBD fell))",
        ]
    )
    return f"(ROOT (S {clause} (. .)))"


def write_treebank(out):
    rng = random.Random(0)
    (out / "plain").mkdir()
    for name, count in ("train.mrg", 120), ("dev.mrg", 25):
        (out / name).write_text("".join(f"{annotated_tree(rng)}\n" for _ in range(count)))
        plain = map(preprocess, treewright.read_trees(out / name))
        (out / "plain" / name).write_text("".join(f"{tree}\n" for tree in plain))
    texts = (tree.text for tree in treewright.read_trees(out / "train.mrg"))
    (out / "raw.txt").write_text("\n\n".join(texts) + "\n")


@pytest.fixture(scope="session")
def treebank(made_once):
    """A folder with train.mrg and dev.mrg, the same two stripped under plain/, and raw.txt."""
    return made_once("annotated-trees", write_treebank)


@pytest.fixture(scope="session")
def small():
    """Settings for an annotation network that learns the treebank in a moment."""
    return {"annotation": SIZES | {"batch_words": 100, "rate": 0.02, "steps": 80, "dropout": 0}}


@pytest.fixture(scope="session")
def annotated_model(made_once, train_tiny, treebank, small):
    files = {"train": treebank / "train.mrg", "dev": treebank / "dev.mrg"}
    settings = small | {"context.tag_weight": 2.0, "context.dropout": 0, "training.batch_words": 60}
    options = files | {"steps": 250, "language": "en", "scheme": "penn"}
    return made_once("annotated-model", partial(train_tiny, settings, **options))


@pytest.fixture(scope="session")
def parser(annotated_model):
    return treewright.load(annotated_model, threads=1)


@pytest.fixture
def copied_model(annotated_model, tmp_path):
    return shutil.copytree(annotated_model, tmp_path / "copy")


@pytest.fixture(scope="session")
def scores(treebank):
    """F1 of function tags, empty elements and antecedents, given the dev trees' own phrases."""
    gold = list(treewright.read_trees(treebank / "dev.mrg"))

    def of(model):
        engine, trees = engine_of(treewright.load(model, threads=1)), list(map(preprocess, gold))
        engine.annotate(trees, engine.all_annotation())
        found = treewright.evaluate(gold, trees, function_tags=True, traces=True)
        return found.function_tags.f1, found.empty_elements.f1, found.antecedents.f1

    return of
