"""Where a corpus shapes or labels a phrase otherwise than the Penn guidelines do.

Each rule changes one node of a tree in place, and keeps its function tags and traces.
"""

from __future__ import annotations

import re

from treewright import Tree
from treewright.trees.empties import TRACE_TAG
from treewright.trees.labels import basic_label

CLAUSES = ("S", "SQ", "SBARQ", "SINV")
MARKS = (",", ".", ":", "``", "''")
TITLES = ("President", "Chairman", "Director", "Secretary", "Minister", "Judge", "CEO")


def category(node: Tree) -> str:
    return basic_label(node.label)


def spoken_words(node: Tree) -> list[str]:
    return [(leaf.word or "").lower() for leaf in node.leaves() if leaf.label != TRACE_TAG]


def relabel(node: Tree, new: str) -> None:
    node.label = new + node.label.removeprefix(category(node))


def mend_phrases(tree: Tree) -> None:
    for leaf in tree.leaves():
        mend_tag(leaf)
    for phrase in reversed(tree.phrases()):
        for rule in RULES.get(category(phrase), ()):
            rule(phrase)


def mend_tag(leaf: Tree) -> None:
    """MASC has `which` as a pronoun, years as nouns, and the `such` of `such as` as IN."""
    word = (leaf.word or "").lower()
    if (word, leaf.label) == ("which", "WP"):
        leaf.label = "WDT"
    elif leaf.label in ("NN", "NNP") and re.fullmatch(r"(1\d|20)\d\d", word):
        leaf.label = "CD"
    elif (word, leaf.label) == ("such", "IN"):
        leaf.label = "JJ"


def flatten_head(phrase: Tree) -> None:
    """`(ADJP proud (PP of it))`. Only a comparison or a result stands beside an inner phrase."""
    head, *rest = phrase.children
    if not rest or category(head) != category(phrase) or re.search(r"\d", head.label):
        return
    if any(category(node) in (category(phrase), "CC", "CONJP", "-LRB-") for node in rest):
        return
    is_complex = any(category(node) in (category(phrase), "CC", "PP") for node in head.children)
    complement = rest[0]
    if category(complement) not in ("PP", "S", "SBAR", "NP") or is_complex:
        return
    degree, opening = spoken_words(head), spoken_words(complement)[:1]
    compares = opening == ["than"] or (opening == ["as"] and bool({"as", "so"} & set(degree)))
    is_result = opening == ["that"] and "so" in degree
    if not (compares or is_result):
        phrase.children = [*head.children, *rest]


def attach_complement(phrase: Tree) -> None:
    """`(NP a plan (S to leave))`: a noun's complement clause is its sister, unlike a relative."""
    head, *rest = phrase.children
    if not rest or head.label != "NP" or not is_complement_clause(rest[0]):
        return
    if not category(head.children[-1]).startswith("NN") or {"such", "so"} & {*spoken_words(head)}:
        return
    if all(node.label in MARKS for node in rest[1:]):
        phrase.children = [*head.children, *rest]
    else:
        phrase.children = [head, *rest[1:]]
        head.children = [*head.children, rest[0]]


def is_complement_clause(node: Tree) -> bool:
    words = spoken_words(node)
    if node.label == "S":
        return words[:1] == ["to"] or words[:2] == ["not", "to"]
    if node.label != "SBAR" or not words:
        return False
    first = node.children[0]
    return (first.label, (first.word or "").lower()) in (("IN", "that"), (TRACE_TAG, "0"))


def flatten_title(phrase: Tree) -> None:
    """`(NP (NML tight end) Eli Cole)`: without a determiner, a title is part of the name."""
    if [node.label for node in phrase.children] != ["NP", "NP"]:
        return
    title, name = phrase.children
    noun = title.children[-1]
    is_bare = all(re.match(r"NN|JJ|HYPH", tag) for tag in title.tags)
    is_name = all(node.label == "NNP" and node.word not in TITLES for node in name.children)
    is_noun = noun.label == "NN" and not (noun.word or "").endswith("thing")
    if is_bare and is_name and (is_noun or noun.word in TITLES):
        title.label = "NML"
        phrase.children = [title if len(title.children) > 1 else noun, *name.children]


def label_gerund(clause: Tree) -> None:
    """`after leaving` is a preposition and its object, unlike `while leaving`."""
    if len(clause.children) != 2 or category(clause.children[1]) != "S":
        return
    opener, inner = clause.children
    spoken = [node for node in inner.children if spoken_words(node)]
    is_gerund = spoken and category(spoken[0]) == "VP" and spoken[0].tags[0] == "VBG"
    if is_gerund and (opener.word or "").lower() in ("after", "before", "since", "upon", "by"):
        relabel(clause, "PP")
        if "-NOM" not in inner.label:
            relabel(inner, "S-NOM")


def label_wh_phrase(clause: Tree) -> None:
    """GUM has a relative or question word that is the subject as NP, for WHNP."""
    first = clause.children[0]
    if category(first) == "NP" and first.children[0].label in ("WDT", "WP", "WP$"):
        first.label = "WHNP"


def label_unlike_parts(phrase: Tree) -> None:
    """UCP joins unlike phrases within a sentence. A whole sentence is S, or else FRAG."""
    assert phrase.parent is not None
    parts = [category(node) for node in phrase.children if node.word is None]
    if phrase.parent.parent is None:
        relabel(phrase, "S" if {*CLAUSES, "VP"} & set(parts) else "FRAG")
    elif set(parts) == {"S"}:
        relabel(phrase, "S")


def label_quotative(clause: Tree) -> None:
    """`"We will win," said the coach` is SINV."""
    labels = [node.label for node in clause.children if node.label not in MARKS]
    if len(labels) > 2 and "-TPC" in labels[0] and labels[1] == "VP" and "-SBJ" in labels[2]:
        relabel(clause, "SINV")


def label_small_clause(clause: Tree) -> None:
    """MASC has SINV in `make sure that...`, where no verb is inverted."""
    assert clause.parent is not None
    has_verb = any(category(node).startswith(("V", "MD", "SINV")) for node in clause.children)
    if category(clause.parent) == "VP" and not has_verb:
        relabel(clause, "S")


def label_measure(phrase: Tree) -> None:
    """`(ADJP (NP four inches) shorter)`: NML stands only inside a noun phrase."""
    first, last = phrase.children[0], phrase.children[-1]
    if first.label == "NML" and category(first.children[-1]) == "NNS" and last.word:
        first.label = "NP"


RULES = {
    "ADJP": (flatten_head, label_measure),
    "ADVP": (flatten_head,),
    "NP": (attach_complement, flatten_title),
    "S": (label_quotative,),
    "SBAR": (label_wh_phrase, label_gerund),
    "SBARQ": (label_wh_phrase,),
    "SINV": (label_small_clause,),
    "UCP": (label_unlike_parts,),
}
