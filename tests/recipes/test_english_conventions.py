"""The conventions on `en-accurate`'s card, which every English model learns from its trees."""

import pytest
from english_conventions import reconcile

from treewright import Tree

REWRITTEN = {
    "an adjective is the sister of its complement": (
        "(ADJP-PRD (ADJP (JJ fond)) (PP (IN of) (NP (NNS moths))))",
        "(ADJP-PRD (JJ fond) (PP (IN of) (NP (NNS moths))))",
    ),
    "a noun is the sister of its complement clause": (
        "(NP (NP (DT a) (NN wish)) (S (NP-SBJ (-NONE- *)) (VP (TO to) (VP (VB fly)))))",
        "(NP (DT a) (NN wish) (S (NP-SBJ (-NONE- *)) (VP (TO to) (VP (VB fly)))))",
    ),
    "a preposition with a gerund is PP": (
        "(SBAR-TMP (IN after) (S (NP-SBJ (-NONE- *)) (VP (VBG eating))))",
        "(PP-TMP (IN after) (S-NOM (NP-SBJ (-NONE- *)) (VP (VBG eating))))",
    ),
    "a bare title is part of the name": (
        "(NP (NP (JJ bright) (NN star)) (NP (NNP Sirius)))",
        "(NP (NML (JJ bright) (NN star)) (NNP Sirius))",
    ),
    "a whole sentence is not UCP": (
        "(UCP (NP (NN Rain)) (CC and) (ADJP (JJ cold)))",
        "(FRAG (NP (NN Rain)) (CC and) (ADJP (JJ cold)))",
    ),
    "a quotation before its verb and subject is SINV": (
        "(S (S-TPC (VP (VB Hop))) (, ,) (VP (VBD said)) (NP-SBJ (DT the) (NN frog)))",
        "(SINV (S-TPC (VP (VB Hop))) (, ,) (VP (VBD said)) (NP-SBJ (DT the) (NN frog)))",
    ),
    "both marks of a pair have one parent": (
        "(NP (NP (NNS owls)) (-LRB- -LRB-) (ADJP (JJ grey) (-RRB- -RRB-)))",
        "(NP (NP (NNS owls)) (-LRB- -LRB-) (ADJP (JJ grey)) (-RRB- -RRB-))",
    ),
    "brackets do not stand under PRN": (
        "(NP (NNS owls) (PRN (-LRB- -LRB-) (ADJP (JJ grey)) (-RRB- -RRB-)))",
        "(NP (NP (NNS owls)) (-LRB- -LRB-) (ADJP (JJ grey)) (-RRB- -RRB-))",
    ),
    "a hedged number is QP": (
        "(NP (RB about) (CD 40) (NNS owls))",
        "(NP (QP (RB about) (CD 40)) (NNS owls))",
    ),
    "a plain price is not QP": ("(NP (QP ($ $) (CD 250)))", "(NP ($ $) (CD 250))"),
    "a partitive is not QP": (
        "(NP (QP (CD one) (IN of)) (DT the) (NNS owls))",
        "(NP (NP (CD one)) (PP (IN of) (NP (DT the) (NNS owls))))",
    ),
    "a year is CD": ("(PP (IN in) (NP (NN 1987)))", "(PP (IN in) (NP (CD 1987)))"),
    "private labels go": ("(TITLE (NP (NNS Owls)))", "(NP (NNS Owls))"),
}
KEPT = [
    "(ADJP (ADJP (JJR taller)) (PP (IN than) (NP (PRP me))))",
    "(NP (NP (NNS owls)) (SBAR (WHNP-1 (WDT that)) (S (NP-SBJ (-NONE- *T*-1)) (VP (VBP hunt)))))",
    "(SBAR-TMP (IN while) (S (NP-SBJ (-NONE- *)) (VP (VBG eating))))",
    "(NP (NP (DT the) (NN star)) (NP (NNP Sirius)))",
    "(VP (VBD was) (UCP-PRD (NP (NN rain)) (CC and) (ADJP (JJ cold))))",
    "(NP (QP ($ $) (CD 2) (CD million)))",
]


def tree(text):
    return Tree.from_string(f"(ROOT {text})")


@pytest.mark.parametrize("rule", REWRITTEN)
def test_a_tree_is_rewritten(rule):
    before, after = REWRITTEN[rule]
    assert str(reconcile(tree(before))) == str(tree(after))


@pytest.mark.parametrize("text", [*KEPT, *(after for _, after in REWRITTEN.values())])
def test_a_tree_in_our_conventions_is_kept(text):
    assert str(reconcile(tree(text))) == str(tree(text))
