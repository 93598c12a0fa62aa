"""Model-labelled trees that tell a recipient from other uses of `to` after a verb's object.

The treebanks have few of each, and a network taught by them alone marks `flown to Moscow` as DTV.
The slots that are not listed here are those of english_constructions.py.
"""

from __future__ import annotations

import random
from collections.abc import Iterator

from english_constructions import UNDERSTOOD, constructions, words
from english_fillers import Fillers

from treewright import Tree

# Each verb is its base form, and its past and participle where they are not regular.
GIVING = """give/gave/given send/sent/sent sell/sold/sold lend/lent/lent show/showed/shown hand
    offer pay/paid/paid award grant mail pass promise owe teach/taught/taught assign forward"""
CARRYING = """take/took/taken bring/brought/brought send/sent/sent fly/flew/flown drive/drove/driven
    carry/carried/carried ship/shipped/shipped drag/dragged/dragged move rush tow haul transport
    escort return deport divert deploy export evacuate transfer/transferred/transferred"""
APPOINTING = "elect appoint promote name recruit admit/admitted/admitted nominate invite"
JOINING = "add attach link connect compare attribute limit restrict expose convert adapt subject"

CHOICES: Fillers = {
    "thing": ["(DT the) {noun}"] * 3 + ["(DT the) {nouns}", "{determiner} {noun}", "{nouns}"],
    "load": ["{thing}", "{object}"],
    "recipient": ["{object}", "{object}", "{body}", "{plural}"],
    "place": ["(DT the) {building}", "{city}", "{city}", *words("NN", "town school shore court")],
    "building": words("NN", "airport station coast border clinic museum factory island north camp"),
    "city": words("NNP", "Paris Tokyo Cairo Chicago Lima Sydney Canada India Spain Kenya Texas"),
    "body": ["(DT the) {group}", "(DT the) {group}", "(DT the) (NNP Senate)"],
    "group": words("NN", "board council committee team academy assembly faculty post cabinet"),
}
# The verbs, their object, its subject in a passive, the phrase of `to`, and their share.
FRAMES = (
    (GIVING, "{thing}", "{singular}", "(PP-DTV (IN to) (NP {recipient}))", 2),
    (CARRYING, "{load}", "{singular}", "(PP-DIR (IN to) (NP {place}))", 3),
    (APPOINTING, "{object}", "{person}", "(PP-CLR (IN to) (NP {body}))", 1),
    (JOINING, "{thing}", "{singular}", "(PP-CLR (IN to) (NP {thing}))", 1),
)


def forms(verb: str) -> list[str]:
    past = verb.removesuffix("e") + "ed"
    return verb.split("/") if "/" in verb else [verb, past, past]


def clauses(verb: str, active: str, passive: str, goal: str) -> Iterator[str]:
    base, past, participle = forms(verb)
    rest = f"(NP {active}) {goal}"
    done = f"(VP (VBN {participle}) (NP (-NONE- *-91)) {goal}"
    yield f"(S (NP-SBJ {{subject}}) (VP (VBD {past}) {rest} {{when}}) (. .))"
    yield f"(S (NP-SBJ {{subject}}) (VP {{would}} (VP (VB {base}) {rest})) (. .))"
    yield f"(S-IMP {UNDERSTOOD} (VP (VB {base}) {rest}) (. .))"
    yield f"(S (NP-SBJ-91 {passive}) (VP (VBD was) {done} {{when}})) (. .))"
    yield f"(S (NP-SBJ-91 {passive}) (VP (MD will) (VP (VB be) {done}))) (. .))"


def goals(fillers: Fillers, count: int, rng: random.Random) -> Iterator[Tree]:
    templates: dict[str, float] = {}
    for listed, active, passive, goal, share in FRAMES:
        verbs = listed.split()
        for verb in verbs:
            templates |= dict.fromkeys(clauses(verb, active, passive, goal), share / len(verbs))
    return constructions(fillers | CHOICES, templates, count, rng)
