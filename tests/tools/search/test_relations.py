"""Every relation against its definition, stated over paths and spans on random trees."""

from itertools import count
from typing import NamedTuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from treewright import Pattern, Tree
from treewright.tools.search.relations import RELATIONS

LABELS = ["NP", "VP", "S", "NN"]
shapes = st.recursive(
    st.sampled_from(LABELS),
    lambda inner: st.tuples(st.sampled_from(LABELS), st.lists(inner, min_size=1, max_size=3)),
    max_leaves=8,
)


class Point(NamedTuple):
    path: tuple[int, ...]
    label: str
    tree: Tree
    start: int
    end: int
    width: int
    head: int | None


def build(shape, numbers):
    if isinstance(shape, str):
        return Tree(shape, word=f"w{next(numbers)}")
    return Tree(shape[0], [build(child, numbers) for child in shape[1]])


def points(tree, path=()):
    if tree.word:
        yield Point(path, tree.label, tree, *tree.span, 1, 0)
        yield Point((*path, 0), tree.word, tree, *tree.span, 0, None)
        return
    head = [child is tree.head_child for child in tree.children].index(True)
    yield Point(path, tree.label, tree, *tree.span, len(tree.children), head)
    for index, child in enumerate(tree.children):
        yield from points(child, (*path, index))


def dominates(a, b):
    return len(a.path) < len(b.path) and b.path[: len(a.path)] == a.path


def mother(a, b):
    return dominates(a, b) and len(b.path) == len(a.path) + 1


def sisters(a, b):
    return a.path != b.path and len(a.path) == len(b.path) and a.path[:-1] == b.path[:-1]


def on_the_way(a, b, world):
    return [c for c in world if (c is a or dominates(a, c)) and dominates(c, b)]


def heads(a, b, world):
    return dominates(a, b) and all(b.path[len(c.path)] == c.head for c in on_the_way(a, b, world))


def precedes_through_np(a, b, world):
    return a.end == b.start or any(
        a.end == c.start and c.label == "NP" and precedes_through_np(c, b, world) for c in world
    )


DOWNWARDS = {
    ("<", ">"): lambda a, b, w: mother(a, b),
    ("<<", ">>"): lambda a, b, w: dominates(a, b),
    ("<,", ">,"): lambda a, b, w: mother(a, b) and a.start == b.start,
    ("<<,", ">>,"): lambda a, b, w: dominates(a, b) and a.start == b.start,
    ("<-", ">-"): lambda a, b, w: mother(a, b) and a.end == b.end,
    ("<`", ">`"): lambda a, b, w: mother(a, b) and a.end == b.end,
    ("<<-", ">>-"): lambda a, b, w: dominates(a, b) and a.end == b.end,
    ("<<`", ">>`"): lambda a, b, w: dominates(a, b) and a.end == b.end,
    ("<1", ">1"): lambda a, b, w: b.path == (*a.path, 0),
    ("<3", ">3"): lambda a, b, w: b.path == (*a.path, 2),
    ("<-2", ">-2"): lambda a, b, w: b.path == (*a.path, a.width - 2),
    ("<:", ">:"): lambda a, b, w: mother(a, b) and a.width == 1,
    ("<<:", ">>:"): lambda a, b, w: dominates(a, b) and (a.start, a.end) == (b.start, b.end),
    ("<#", ">#"): lambda a, b, w: b.path == (*a.path, a.head),
    ("<<#", ">>#"): heads,
    ("$++", "$--"): lambda a, b, w: sisters(a, b) and a.end <= b.start,
    ("$..", "$,,"): lambda a, b, w: sisters(a, b) and a.end <= b.start,
    ("$+", "$-"): lambda a, b, w: sisters(a, b) and a.end == b.start,
    ("$.", "$,"): lambda a, b, w: sisters(a, b) and a.end == b.start,
    ("..", ",,"): lambda a, b, w: a.end <= b.start,
    (".", ","): lambda a, b, w: a.end == b.start,
    (".+(NP)", ",+(NP)"): precedes_through_np,
    ("<+(NP|VP)", ">+(NP|VP)"): lambda a, b, w: (
        dominates(a, b) and all(c.label in ("NP", "VP") for c in on_the_way(a, b, w)[1:])
    ),
    ("<+(!S)", ">+(!S)"): lambda a, b, w: (
        dominates(a, b) and all(c.label != "S" for c in on_the_way(a, b, w)[1:])
    ),
}
DEFINITIONS = {
    **{down: holds for (down, _), holds in DOWNWARDS.items()},
    **{up: lambda a, b, w, holds=holds: holds(b, a, w) for (_, up), holds in DOWNWARDS.items()},
    "$": lambda a, b, w: sisters(a, b),
    "==": lambda a, b, w: a is b,
    "<=": lambda a, b, w: a is b or mother(a, b),
    ":": lambda a, b, w: True,
    "<<<": lambda a, b, w: dominates(a, b) and not b.width,
    "<<<2": lambda a, b, w: dominates(a, b) and not b.width and b.start == a.start + 1,
    "<<<-1": lambda a, b, w: dominates(a, b) and not b.width and b.end == a.end,
}


def identities(trees):
    return list(dict.fromkeys(map(id, trees)))


def test_every_relation_has_a_definition():
    assert set(RELATIONS) <= set(DEFINITIONS)


@settings(max_examples=40)
@given(shapes)
def test_each_relation_agrees_with_its_definition(shape):
    tree = Tree("ROOT", [build(shape, count())])
    world = list(points(tree))
    for symbol, holds in DEFINITIONS.items():
        pairs = [(a, b) for a in world for b in world if holds(a, b, world)]
        found = Pattern(f"__ {symbol} __=b").matches(tree, all_matches=True)
        assert sorted((id(m.node), id(m.names["b"])) for m in found) == sorted(
            (id(a.tree), id(b.tree)) for a, b in pairs
        ), symbol
        # A word is reported as its tag, so only labels can tell the two apart.
        for label in ("NP", "w1"):
            related = [a for a, b in pairs if b.label == label]
            for mark, wanted in (("", True), ("!", False)):
                expected = [a.tree for a in world if (a in related) == wanted]
                found = tree.search(f"__ {mark}{symbol} {label}")
                assert [id(node) for node in found] == identities(expected), (mark, symbol)


@st.composite
def clauses(draw, depth=2):
    """Some relations as text, and a function that counts the ways in which they hold."""
    kind = draw(st.sampled_from("rr!?&|" if depth else "r"))
    text, ways = draw(clauses(depth - 1)) if depth else ("", lambda a, w: 1)
    if kind == "r":
        symbol = draw(st.sampled_from(["<", ">", "<<", "$", "..", "<#", "<-"]))
        label = draw(st.sampled_from(LABELS))
        return f"{symbol} (!{label} {text})", lambda a, w: sum(
            ways(b, w) for b in w if b.label != label and DEFINITIONS[symbol](a, b, w)
        )
    if kind == "!":
        return f"![{text}]", lambda a, w: int(not ways(a, w))
    if kind == "?":
        return f"?[{text}]", lambda a, w: 1
    other_text, other = draw(clauses(depth - 1))
    if kind == "&":
        return f"[{text} & {other_text}]", lambda a, w: ways(a, w) * other(a, w)
    return f"[{text} | {other_text}]", lambda a, w: ways(a, w) + other(a, w)


@pytest.mark.parametrize("start", ["NP|VP", "NP|VP=named"])
@settings(max_examples=80)
@given(shapes, clauses())
def test_combined_relations_agree_with_counting(start, shape, clause):
    tree, (text, ways) = build(shape, count()), clause
    world = list(points(tree))
    expected = [a.tree for a in world if a.label in ("NP", "VP") for _ in range(ways(a, world))]
    pattern = Pattern(f"{start} {text}")
    assert [id(m.node) for m in pattern.matches(tree, all_matches=True)] == list(map(id, expected))
    assert list(map(id, pattern.search(tree))) == identities(expected)
