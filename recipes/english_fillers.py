"""Words and short phrases from a treebank, by the slot of a template that they can fill."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from english_phrases import MARKS, category, spoken_words

from treewright import Tree
from treewright.trees.empties import TRACE_TAG

Fillers = dict[str, list[str]]
"""For each slot, bracketed nodes."""

GAP = "(NP (-NONE- *T*-91))"
"""Templates number their traces from 91, above those of any clause that fills a slot."""
LONGEST_FILLER, LONGEST_QUOTE = 6, 18
_OF_PEOPLE = re.compile(r"sa(id|ys?)|t(old|ells?|hought|hinks?)|(ask|want|smil|look|nodd?)(s|e?d)?")
AUXILIARY = re.compile(r"be(en)?|is|am|are|w(as|ere)|ha(s|ve|d)|d(o|oes|id)|let|'.*")


def collect_fillers(trees: Sequence[Tree]) -> Fillers:
    tagged = Counter((leaf.word or "", leaf.label) for tree in trees for leaf in tree.leaves())
    found: dict[str, dict[str, None]] = defaultdict(dict)
    for tree in trees:
        for phrase in tree.phrases():
            if category(phrase) == "VP":
                slots = [*verb_phrases(phrase, tagged), *reduced_relatives(phrase)]
            elif category(phrase) == "S":
                slots = [*clauses(phrase), *subjects(phrase, tagged)]
            else:
                slots = list(noun_compounds(phrase))
            for slot, filler in slots:
                found[slot][filler] = None
    return {slot: list(fillers) for slot, fillers in found.items()}


def joined(nodes: Sequence[Tree]) -> str:
    """The nodes as they would stand inside a sentence, without its opening capital."""
    text = " ".join(map(str, nodes))
    opening = r"^((?:\(\S+ )*?\((?!NNP)\S+ )([A-Z](?=[a-z])|A(?=\)))"
    return re.sub(opening, lambda match: match[1] + match[2].lower(), text)


def is_plain(nodes: Sequence[Tree], longest: int = LONGEST_FILLER) -> bool:
    """Whether the nodes are a few ordinary words, with no trace or index."""
    inner = [each for node in nodes for each in node.nodes()]
    words = [each.word for each in inner if each.word]
    unusual = any(re.search(r"\d|NONE|UNF|EDITED|INTJ|\bX", each.label) for each in inner)
    return len(words) <= longest and not unusual and all(word.isalpha() for word in words)


def is_intransitive(phrase: Tree) -> bool:
    verb, *rest = phrase.children
    is_word = (verb.word or "").isalpha() and not AUXILIARY.fullmatch((verb.word or "").lower())
    adjuncts = all(re.fullmatch(r"(PP|ADVP|NP)-(TMP|MNR|DIR)", node.label) for node in rest)
    return category(verb).startswith("VB") and is_word and adjuncts


def with_s(stem: str) -> str:
    if re.search(r"[^aeiou]y$", stem):
        return stem[:-1] + "ies"
    return stem + ("es" if re.search(r"(s|x|z|ch|sh|o)$", stem) else "s")


def verb_stem(verb: Tree, tagged: Counter[tuple[str, str]]) -> str | None:
    """The base form, if the verb is regular and the treebank has that form."""
    word = (verb.word or "").lower()
    cut = word if verb.label in ("VB", "VBP") else re.sub(r"(ing|ed|s)$", "", word)
    doubled = [cut[:-1]] if cut[-1:] == cut[-2:-1] else []
    stems = [cut] if cut == word else [cut + "e", cut, *doubled]
    if cut == word and verb.label not in ("VB", "VBP"):
        return None
    return next((s for s in stems if len(s) > 2 and (tagged[s, "VB"] or tagged[s, "NN"])), None)


def verb_phrases(phrase: Tree, tagged: Counter[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    verb, *rest = phrase.children
    word, form = (verb.word or "").lower(), verb.label
    assert phrase.parent is not None
    if not form.startswith("VB") or not word.isalpha() or AUXILIARY.fullmatch(word):
        return
    is_perfect = spoken_words(phrase.parent)[0] in ("has", "have", "had", "'ve")
    if (form == "VBN" and not is_perfect) or any(category(node) == "VP" for node in rest):
        return
    head = f"({form} {word})"
    if is_intransitive(phrase):
        yield f"{form}_alone", f"(VP {head})"
        if stem := verb_stem(verb, tagged):
            yield "VBZ_alone", f"(VP (VBZ {with_s(stem)}))"
            yield "VBP_alone", f"(VP (VBP {stem}))"
    if not rest or not is_plain([phrase]):
        return
    yield form, f"(VP {head} {' '.join(map(str, rest))})"
    first, others = rest[0], " ".join(map(str, rest[1:]))
    if first.label == "NP":
        yield f"{form}_gap", f"(VP {head} {GAP} {others})"
        if form == "VB" and others:
            yield "VB_terse", f"(VP {head} {others})"
        noun = first.children[-1]
        if form == "VB" and noun.label in ("NN", "NNS") and tagged[word, "NN"]:
            yield "VB_terse", f"(VP {head} (NP {noun}))"
    *before, last = rest
    if re.fullmatch(r"PP-(CLR|DTV|DIR)", last.label) and len(last.children) == 2:
        stranded = f"({last.label} {last.children[0]} {GAP})"
        yield f"{form}_stranded", f"(VP {head} {' '.join(map(str, before))} {stranded})"


def reduced_relatives(phrase: Tree) -> Iterator[tuple[str, str]]:
    """`the horse raced past the barn`, from `the horse was raced past the barn`."""
    verb, *rest = phrase.children
    if verb.label != "VBN" or len(rest) < 2 or not re.fullmatch(r"\*(-\d+)?", rest[0].words[0]):
        return
    above = phrase
    while category(above) == "VP" and above.parent is not None:
        above = above.parent
    noun = next((node for node in above.children if category(node) == "NP"), None)
    if noun is None or noun.children[-1].label not in ("NN", "NNS"):
        return
    if is_plain(noun.children, 3) and is_plain(rest[1:]):
        modifier = f"(VP {verb} (NP (-NONE- *)) {' '.join(map(str, rest[1:]))})"
        yield "reduced", f"(NP {joined(noun.children)}) {modifier}"


def subject_and_predicate(clause: Tree) -> tuple[Tree, Tree] | None:
    """Of a finite clause that has nothing else."""
    parts = [node for node in clause.children if node.label not in MARKS]
    if [re.sub(r"-\d+$", "", node.label) for node in parts] != ["NP-SBJ", "VP"]:
        return None
    is_finite = parts[1].children[0].label in ("VBD", "VBZ", "VBP", "MD")
    return (parts[0], parts[1]) if is_finite and spoken_words(parts[0]) else None


def clauses(clause: Tree) -> Iterator[tuple[str, str]]:
    parts = subject_and_predicate(clause)
    if parts is None:
        return
    if is_plain(parts, 4):
        yield "short_clause", joined(parts)
    leaves = [leaf for part in parts for leaf in part.leaves()]
    text = " ".join(map(str, parts))
    indices, references = re.findall(r"[-=](\d+) ", text), re.findall(r"\*-(\d+)\)", text)
    stands_alone = set(indices) == set(references) and "UNF" not in text
    unquoted = not any(leaf.label in (".", "``", "''", ":") for leaf in leaves)
    spoken = sum(leaf.label != TRACE_TAG for leaf in leaves)
    if stands_alone and unquoted and spoken <= LONGEST_QUOTE:
        yield "clause", joined(parts)


def subjects(clause: Tree, tagged: Counter[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    parts = subject_and_predicate(clause)
    if parts is None:
        return
    subject, predicate = parts
    noun, verb = subject.children[-1], predicate.children[0]
    word = (noun.word or "").lower()
    if noun.label == "NN" and tagged[with_s(word), "NNS"] and word.isalpha():
        yield "noun", f"(NN {word})"
        yield "nouns", f"(NNS {with_s(word)})"
    if not _OF_PEOPLE.fullmatch((verb.word or "").lower()):
        return
    if noun.label == "NNP" and is_plain(subject.children, 2):
        yield "name", joined(subject.children)
    elif noun.word is None and is_plain([n for n in subject.children if n.label != ","], 12):
        yield "described_person", joined(subject.children)


def noun_compounds(phrase: Tree) -> Iterator[tuple[str, str]]:
    """Noun phrases that look like the shortest sentences, so that the parser still knows those."""
    tags = [node.label for node in phrase.children]
    if category(phrase) == "NP" and tags[-2:] == ["NN", "NNS"] and is_plain(phrase.children, 3):
        yield "compound", joined(phrase.children)
