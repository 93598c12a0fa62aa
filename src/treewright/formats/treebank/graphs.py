"""From the graphs of NEGRA and TIGER, whose branches may cross, to trees."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from treewright.formats.treebank import nesting
from treewright.formats.treebank.nesting import BrokenTree
from treewright.formats.treebank.notes import Notes
from treewright.progress import log
from treewright.trees import MISSING, Sentence, Tree
from treewright.trees.cleaning import WRAPPERS
from treewright.trees.crossings import is_punctuation, with_traces
from treewright.trees.labels import escape, split_label, unescape
from treewright.trees.tree import set_text

_UNSET = ("", "-", "--")
_ROOT = ""
_HEAD = re.compile(r"-HD$", re.IGNORECASE)


@dataclass
class Graph:
    """One sentence. A node that has no parent hangs from the root."""

    words: dict[str, str] = field(default_factory=dict)
    """By node, in reading order."""
    categories: dict[str, str] = field(default_factory=dict)
    parents: dict[str, str] = field(default_factory=dict)
    functions: dict[str, str] = field(default_factory=dict)
    notes: Notes = field(default_factory=Notes)

    def __post_init__(self) -> None:
        self.notes.words, self.notes.parents = self.words, self.parents

    def describe(self, node: str, lemma: str | None, morphology: str) -> None:
        """`lemma` is None where the file has no place for one."""
        self.notes.has_lemmas |= lemma is not None
        self.notes.nodes[node].lemma = "" if lemma in (None, "--") else lemma or ""
        self.notes.nodes[node].morphology = "" if morphology in _UNSET else morphology

    def add_node(self, node: str, category: str, word: str | None = None) -> None:
        if not node or node in self.categories:
            raise BrokenTree(f"the node ID {nesting.excerpt(node)} is empty or used twice; mend it")
        self.categories[node] = MISSING if category in _UNSET else nesting.check_token(category)
        if word is not None:
            if not word.strip():
                raise BrokenTree(f"node {nesting.excerpt(node)} has no word; give it one")
            self.words[node] = unescape(nesting.check_token(word))
        self._check_size()

    def add_edge(self, parent: str | None, child: str, function: str) -> None:
        if child in self.functions:
            raise BrokenTree(f"node {nesting.excerpt(child)} has two parents; keep one")
        self.functions[child] = nesting.check_token(function)
        if parent is not None:
            self.parents[child] = parent
        self._check_size()

    def _check_size(self) -> None:
        nesting.check_length(len(self.words))
        if max(len(self.categories), len(self.functions)) > nesting.MOST_NODES:
            raise BrokenTree("this sentence has more nodes than the limit allows; split it")

    def label(self, node: str) -> str:
        category, function = self.categories[node], self.functions.get(node, "")
        return escape(category if function in _UNSET else f"{category}-{function}")


class _Block(NamedTuple):
    """A node's unbroken stretch of words, `first` to `last` inclusive."""

    first: int
    last: int
    node: str


class Untangler:
    """Turns one file's graphs into trees, and counts the branches that it has to move."""

    def __init__(self, keep_crossings: bool = False) -> None:
        self._keep_crossings = keep_crossings
        self.branches = self.punctuation = self.trees = 0

    def to_tree(self, graph: Graph) -> Tree:
        """Of a broken phrase, the part with the head stays, and the others move up.

        Punctuation that hangs from the root breaks nothing: it moves down instead, into the
        smallest phrase around it. With `keep_crossings`, the tree records both kinds of move.
        """
        children = _children(graph)
        loose = {
            node
            for node in children[_ROOT]
            if node in graph.words and is_punctuation(graph.categories[node], graph.words[node])
        }
        attached = [(i, node) for i, node in enumerate(graph.words) if node not in loose]
        blocks = {node: [_Block(rank, rank, node)] for rank, (_, node) in enumerate(attached)}
        spans: dict[str, tuple[int, int]] = {}
        moved: set[str] = set()
        for node in _phrases_bottom_up(graph, children):
            runs = _runs(sorted(b for child in children[node] for b in blocks.pop(child, ())))
            if not runs:
                continue
            kept = max(runs, key=lambda run: _claim(graph, node, run))
            raised = [block for run in runs if run is not kept for block in run]
            moved.update(block.node for block in raised)
            blocks[node] = [_Block(kept[0].first, kept[-1].last, node), *raised]
            spans[node] = attached[kept[0].first][0], attached[kept[-1].last][0] + 1
        outer_first = list(reversed(spans))  # This order holds among phrases over the same words.
        outer_first.sort(key=lambda node: (spans[node][0], -spans[node][1]))
        tree = Tree.from_brackets(
            Sentence.from_words(list(graph.words.values())),
            [graph.label(node) for node in graph.words],
            [(graph.label(node), *spans[node]) for node in outer_first],
        )
        set_text(tree, None)  # Some of its words may be empty elements, which have no text.
        nodes = dict(zip([*graph.words, *outer_first], tree.leaves() + tree.phrases(), strict=True))
        lowered = [nodes[node] for node in loose if nodes[node].parent is not tree]
        if self._keep_crossings:
            homes = [(nodes[node], nodes[graph.parents[node]]) for node in moved]
            return with_traces(tree, homes, lowered) if homes or lowered else tree
        self.branches += len(moved) + len(lowered)
        self.punctuation += len(lowered)
        self.trees += bool(moved or lowered)
        return tree

    def warn(self, source: str) -> None:
        if self.branches:
            log.warning(
                "%s: re-attached %d crossing branch(es) in %d tree(s); %d were punctuation; "
                "--keep-crossings records them as traces",
                *(source, self.branches, self.trees, self.punctuation),
            )


def _children(graph: Graph) -> dict[str, list[str]]:
    for node in (*graph.parents, *graph.parents.values()):
        if node not in graph.categories:
            raise BrokenTree(f"an edge names {nesting.excerpt(node)}, which is no node; mend it")
    wrappers = {
        node
        for node, category in graph.categories.items()
        if category in WRAPPERS and node not in graph.parents and node not in graph.words
    }
    children: dict[str, list[str]] = defaultdict(list)
    for node in graph.categories:
        parent = graph.parents.get(node, _ROOT)
        if parent in graph.words:
            raise BrokenTree(f"the parent of {nesting.excerpt(node)} is a word; mend that edge")
        if node not in wrappers:
            children[_ROOT if parent in wrappers else parent].append(node)
    return children


def _phrases_bottom_up(graph: Graph, children: dict[str, list[str]]) -> list[str]:
    reached = list(children[_ROOT])
    for node in reached:
        reached.extend(children[node])
    if not set(reached) >= set(graph.parents):
        raise BrokenTree("the edges of this sentence form a circle; mend them")
    return [node for node in reversed(reached) if node not in graph.words]


def _runs(blocks: list[_Block]) -> list[list[_Block]]:
    runs: list[list[_Block]] = []
    for block in blocks:
        if runs and runs[-1][-1].last + 1 == block.first:
            runs[-1].append(block)
        else:
            runs.append([block])
    return runs


def _claim(graph: Graph, phrase: str, run: list[_Block]) -> tuple[bool, int, bool, int]:
    """How good a run's claim is to be the phrase: by its head, its own children, its length.

    Where words have no edge labels, as in discbracket, the phrase's last own word is taken for its
    head, which suits the verbs of Dutch and German.
    """
    own = [block for block in run if graph.parents.get(block.node) == phrase]
    has_head = any(_HEAD.search(graph.label(block.node)) for block in own)
    unlabelled = [
        block.last
        for block in own
        if any(map(str.isalnum, graph.words.get(block.node, "")))
        and not split_label(graph.label(block.node)).functions
    ]
    return has_head, max(unlabelled, default=-1), bool(own), run[-1].last - run[0].first
