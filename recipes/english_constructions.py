"""Model-labelled trees of the constructions that the treebanks are short of.

A template is a tree with slots such as `{VBD_gap}`. A slot is filled from `CHOICES`, or else with
a treebank's own words (see english_fillers.py). Each construction comes with the one that it is
easily taken for, so that the parser learns the difference rather than a new habit.
"""

from __future__ import annotations

import random
import re
from collections.abc import Iterator

from english_fillers import GAP, Fillers

from treewright import Tree
from treewright.trees.empties import TRACE_TAG


def words(tag: str, listed: str) -> list[str]:
    return [f"({tag} {word})" for word in listed.split()]


def infinitive(subject: str, predicate: str) -> str:
    return f"(S (NP-SBJ (-NONE- {subject})) (VP (TO to) {predicate}))"


def question(predicate: str, word: str = "{wh}") -> str:
    return f"(SBARQ (WHNP-91 {word}) (SQ {{did_someone}} {predicate}) (. ?))"


def quotative(label: str, speech: str, *, quoted: bool = True) -> str:
    topic = "(S-TPC-91 {clause}) (, ,)"
    opening = f"(`` \") {topic} ('' \")" if quoted else topic
    return f"({label} {opening} {speech} (. .))"


UNDERSTOOD = "(NP-SBJ (-NONE- *PRO*))"
SUBJECT_GAP = "(NP-SBJ (-NONE- *T*-91))"
SAID = "(VP {said} (S (-NONE- *T*-91)))"

CHOICES: Fillers = {
    "person": ["{name}", "{name}", "{name}", "(DT the) {role}", "{determiner} {role}"],
    "role": words("NN", "woman man girl boy child student teacher doctor friend lawyer officer")
    + words("NN", "driver farmer writer judge nurse neighbor manager player guard soldier dog cat"),
    "subject": ["{person}"] * 6 + words("PRP", "I you he she we they"),
    "object": ["{person}"] * 8 + words("PRP", "me you him her us them"),
    "speaker": ["{person}", "{person}", "{described_person}"],
    "singular": ["(DT the) {noun}"] * 7
    + ["(DT the) {role}", "{name}", "{determiner} {noun}"] * 2
    + ["{noun}"],
    "plural": ["{nouns}", "{nouns}", "(DT the) {nouns}"],
    "determiner": words("DT", "this that every") + words("PRP$", "my your his her our"),
    "wh": [*words("WP", "who what who what"), "(WDT which) {noun}", "(WDT which) {nouns}"],
    "who": [*words("WP", "who who who"), "(WDT which) {role}"],
    "did_someone": [
        "(VBD did) (NP-SBJ-92 {subject})",
        "(VBD did) (NP-SBJ-92 {subject})",
        "(VBP do) (NP-SBJ-92 (PRP you))",
        "(VBZ does) (NP-SBJ-92 {name})",
        "(MD would) (NP-SBJ-92 {subject})",
    ],
    "think": words("VB", "think think say say believe claim suppose hope expect imagine know"),
    "thought": words("VBD", "thought said said believed claimed hoped knew heard"),
    "that": ["(IN that)", "(-NONE- 0)"],
    "try": words("VB", "try want hope plan decide refuse manage promise need"),
    "persuade": words("VB", "persuade tell ask convince force urge order advise invite"),
    "persuade_gap": [
        f"(VP {{persuade}} (NP-93 (-NONE- *T*-91)) {infinitive('*PRO*-93', '{base}')})"
    ],
    "persuaded": words("VBD", "persuaded told asked convinced forced urged ordered advised begged"),
    "said": words("VBD", "said said said said added explained replied wrote noted whispered")
    + words("VBZ", "says says says adds explains"),
    "past": ["{VBD}", "{VBD_alone}"],
    "finite": ["{past}", "{past}", "{VBZ_alone}", "(VP (MD will) {base})"],
    "base": ["{VB}", "{VB}", "{VB_alone}"],
    "done": ["{VBN}", "{VBN_alone}"],
    "past_gap": ["{VBD_gap}", "{VBD_gap}", "{past_stranded}"],
    "past_stranded": ["{VBD_stranded}"] * 3
    + [f"(VP {{gave}} (NP (DT the) {{noun}}) (PP-DTV (IN to) {GAP}))"],
    "gave": words("VBD", "gave sent showed sold lent handed offered"),
    "base_gap": ["{VB_gap}", "{VB_gap}", "{VB_stranded}"],
    "order": ["{VB}", "{VB}", "{VB}", "{VB_terse}", "{VB_terse}", "{keep_so}"],
    "keep_so": [f"(VP {{keep}} (S {UNDERSTOOD} (ADJP-PRD {{state}})))"],
    "keep": words("VB", "keep leave store serve"),
    "state": words("JJ", "dry cold warm open empty upright wet unlocked uncovered unsupervised"),
    "and": words("CC", "and and and or"),
    "not": words("RB", "not not n't"),
    "relative": ["(-NONE- 0)"] * 3 + ["(WDT that)", "(WDT which)"],
    "personal_relative": ["(-NONE- 0)"] * 3 + ["(WDT that)", "(WP who)"],
    "head_and_relative": [
        "(NP (DT the) {noun}) (SBAR (WHNP-91 {relative}) {gapped_clause})",
        "(NP (DT the) {role}) (SBAR (WHNP-91 {personal_relative}) {gapped_clause})",
    ],
    "gapped_clause": [
        *["(S (NP-SBJ {subject}) {VBD_gap})", "(S (NP-SBJ {subject}) {past_stranded})"] * 2,
        "(S (NP-SBJ {subject}) (VP {thought} (SBAR {that} (S (NP-SBJ {subject}) {past_gap}))))",
    ],
    "had": ["(SBAR-ADV (SINV (VBD had) (NP-SBJ {subject}) {done}))"] * 3
    + ["(SBAR-ADV (SINV (VBD had) (NP-SBJ {subject}) (RB not) {done}))"],
    "should": ["(SBAR-ADV (SINV (MD should) (NP-SBJ {subject}) {base}))"],
    "were": [
        f"(SBAR-ADV (SINV (VBD were) (NP-SBJ-91 {{subject}}) {infinitive('*-91', '{base}')}))"
    ],
    "would": words("MD", "would would might could"),
    "rose": words("VBD", "rose fell grew dropped climbed declined increased jumped slipped sank")
    + words("VBD", "rose fell soared shrank decreased doubled widened narrowed gained tumbled"),
    "rise": words("VB", "rise fall grow drop climb decline increase shrink"),
    "raised": words("VBD", "raised cut lowered increased reduced boosted"),
    "number": words("CD", "2 3 5 8 12 15 20 36 47 64 90 120 275 840 0.4 1.5 2.8 6.3 14.2 73.9"),
    "percentage": ["{number} (NN %)", "{number} (NN percent)"],
    "whole": words("CD", "1 2 3 5 9 14 26 51"),
    "fraction": words("CD", "1/2 1/3 2/3 1/4 3/4 1/8 5/8"),
    "amount": ["{percentage}", "{number}", "{number} {nouns}", "($ $) {number} (-NONE- *U*)"]
    + ["(QP {whole} {fraction})"]
    + [f"(QP ($ $) {{number}} (CD {size})) (-NONE- *U*)" for size in ("million", "billion")],
    "extent": [
        "",
        "",
        "(NP-EXT {percentage})",
        "(NP-EXT {amount})",
        "(PP-EXT (IN by) (NP {amount}))",
    ],
    "to_amount": ["(PP-DIR (IN to) (NP {amount}))"],
    "from_amount": ["(PP-DIR (IN from) (NP {amount}))"],
    "change": [
        "(NP-EXT {percentage})",
        "{extent} {to_amount}",
        "{extent} {to_amount}",
        "{extent} {to_amount} {from_amount}",
        "{extent} {from_amount} {to_amount}",
    ],
    "up": words("RB", "up down"),
    "since": ["", "", "(PP (IN from) (NP {amount}))", "(PP (IN from) (NP (JJ last) (NN year)))"],
    "difference": ["{up} (NP {percentage}) {since}", "{up} (NP {amount}) {since}"],
    "when": ["", "", "", "(NP-TMP (JJ last) (NN year))", "(PP-TMP (IN in) (NP (NNP March)))"],
}

TEMPLATES: dict[str, float] = {
    # Two to five words, and the noun phrases that look like them.
    "(S (NP-SBJ {singular}) {VBZ_alone} (. .))": 5,
    "(S (NP-SBJ {plural}) {VBP_alone} (. .))": 4,
    "(S (NP-SBJ {singular}) {VBD_alone} (. .))": 2,
    "(S (NP-SBJ {singular}) (VP {VBZ_alone} (CC and) {VBZ_alone}) (. .))": 2,
    "(S (NP-SBJ {plural}) (VP {VBP_alone} (CC and) {VBP_alone}) (. .))": 1,
    "(S (NP-SBJ {singular}) {VBZ} (. .))": 2,
    "(S (NP-SBJ {plural}) {VBP} (. .))": 2,
    "(S {short_clause} (. .))": 4,
    "(NP {compound})": 4,
    # Questions with long gaps.
    question("{base_gap}"): 1,
    question("(VP {think} (SBAR {that} (S (NP-SBJ {subject}) {past_gap})))"): 2.5,
    question(f"(VP {{think}} (SBAR (-NONE- 0) (S {SUBJECT_GAP} {{finite}})))", "{who}"): 2.5,
    question(
        "(VP {think} (SBAR {that} (S (NP-SBJ {subject}) "
        "(VP {thought} (SBAR {that} (S (NP-SBJ {subject}) {past_gap}))))))"
    ): 0.5,
    question(f"(VP {{try}} {infinitive('*PRO*-92', '{base_gap}')})"): 1,
    question(f"(VP {{persuade}} (NP-93 {{object}}) {infinitive('*PRO*-93', '{base_gap}')})"): 1,
    question("{persuade_gap}", "{who}"): 1,
    question(f"(VP {{try}} {infinitive('*PRO*-92', '{persuade_gap}')})", "{who}"): 1,
    # Subject control, and object control.
    f"(S (NP-SBJ-91 {{subject}}) (VP (VBD promised) (NP {{object}}) "
    f"{infinitive('*PRO*-91', '{base}')}) (. .))": 2,
    f"(S (NP-SBJ {{subject}}) (VP {{persuaded}} (NP-91 {{object}}) "
    f"{infinitive('*PRO*-91', '{base}')}) (. .))": 1.5,
    # Relatives that end just before the main verb.
    "(S (NP-SBJ {head_and_relative}) {past} (. .))": 5,
    "(S (NP-SBJ {reduced}) {past} (. .))": 3,
    # Inverted conditionals, and the questions that start alike.
    "(S {had} (, ,) (NP-SBJ {subject}) (VP {would} (VP (VB have) {done})) (. .))": 1.2,
    "(S (NP-SBJ {subject}) (VP {would} (VP (VB have) (VP {VBN_parts} {had}))) (. .))": 0.4,
    f"(S-IMP {{should}} (, ,) {UNDERSTOOD} {{VB}} (. .))": 1,
    "(S {should} (, ,) (NP-SBJ {subject}) (VP (MD will) {base}) (. .))": 0.6,
    "(S {were} (, ,) (NP-SBJ {subject}) (VP {would} {base}) (. .))": 0.5,
    "(SQ (VBD had) (NP-SBJ {subject}) {done} (. ?))": 0.3,
    "(SQ (MD should) (NP-SBJ {subject}) {base} (. ?))": 0.3,
    # Coordinated imperatives.
    f"(S-IMP {UNDERSTOOD} (VP {{VB}} {{and}} {{order}}) (. .))": 3,
    f"(S-IMP {UNDERSTOOD} (VP {{order}} (, ,) {{order}} {{and}} {{order}}) (. .))": 0.7,
    f"(S-IMP {UNDERSTOOD} (VP (VB do) {{not}} (VP {{order}} (CC or) {{order}})) (. .))": 2,
    f"(S-IMP {UNDERSTOOD} (ADVP-TMP (RB never)) (VP {{order}} (CC or) {{order}}) (. .))": 0.4,
    # Quotative inversion, and the plain order.
    quotative("SINV", f"{SAID} (NP-SBJ {{speaker}})"): 2.5,
    quotative("SINV", f"{SAID} (NP-SBJ {{speaker}})", quoted=False): 0.7,
    quotative("S", f"(NP-SBJ {{person}}) {SAID}"): 1,
    # Changes of amount, whose starts and ends the guidelines mark as directions.
    "(S (NP-SBJ {plural}) (VP {rose} {change} {when}) (. .))": 1,
    "(S (NP-SBJ {singular}) (VP {rose} {change} {when}) (. .))": 0.7,
    "(S (NP-SBJ {plural}) (VP {would} (VP {rise} {change})) (. .))": 0.3,
    "(S (NP-SBJ {subject}) (VP {raised} (NP {singular}) {change} {when}) (. .))": 0.5,
    # A measure stands inside the phrase of `up` or `down`.
    "(S (NP-SBJ {plural}) (VP (VBD were) (ADVP-PRD {difference}) {when}) (. .))": 0.4,
    "(S (NP-SBJ {singular}) (VP (VBD was) (NP-PRD {amount}) (, ,) (ADVP {difference})) (. .))": 0.4,
    "(S (NP-SBJ {plural}) (VP {rose} {to_amount} (, ,) (ADVP {difference})) (. .))": 0.2,
}


def constructions(
    fillers: Fillers, templates: dict[str, float], count: int, rng: random.Random
) -> Iterator[Tree]:
    slots = fillers | CHOICES
    slots["VBN_parts"] = [phrase[len("(VP ") : -1] for phrase in fillers["VBN"]]

    def filled(template: str) -> str:
        return re.sub(r"\{(\w+)\}", lambda slot: filled(rng.choice(slots[slot[1]])), template)

    for template in rng.choices(list(templates), list(templates.values()), k=count):
        text = filled(template)
        if "*PRO*-92" not in text:
            text = text.replace("NP-SBJ-92", "NP-SBJ")
        yield finished(Tree.from_string(f"(ROOT {text})"))


def finished(tree: Tree) -> Tree:
    """With a capital first letter, and with coordinated lone verbs flat, as the guidelines ask."""
    for phrase in tree.find("VP"):
        parts = phrase.children
        if len(parts) == 3 and parts[1].label == "CC" and len(phrase.words) == 3:
            phrase.children = phrase.leaves()
    first = next(leaf for leaf in tree.leaves() if leaf.label not in (TRACE_TAG, "``"))
    assert first.word
    first.word = first.word[0].upper() + first.word[1:]
    return tree
