"""The trees that teach function tags and traces: a treebank's, or those that a model annotates."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import msgspec

from treewright.parsers.annotation.inventory import bare
from treewright.parsers.annotation.storage import Description, Element
from treewright.parsers.engine import Engine
from treewright.runtime.word_reader import read_words
from treewright.training.sampling import even_sample
from treewright.training.vocabulary import storable_words, without_addresses
from treewright.trees import Sentence, Tree
from treewright.trees.annotation import Empty, Separated, separate
from treewright.trees.conventions import Conventions
from treewright.trees.missing import known_tags

_MOST_KINDS = 1_000
_TREES_AT_ONCE = 300

T = TypeVar("T")


class Example(NamedTuple):
    """A treebank that lacks a layer altogether does not teach its absence."""

    tree: Separated
    has_functions: bool
    has_traces: bool
    has_indices: bool

    @property
    def words(self) -> Sequence[str]:
        return self.tree.words

    @property
    def teaches(self) -> bool:
        return self.has_functions or self.has_traces


def examples_of(trees: Iterable[Tree], conventions: Conventions, longest: int) -> list[Example]:
    """The distinct trees of one treebank."""
    distinct = {}
    for tree in (separate(tree, conventions) for tree in trees):
        if 0 < len(tree.words) <= longest:
            distinct[tuple(tree.words), tuple(tree.nodes)] = tree
    layers = [any(tree.annotation[layer] for tree in distinct.values()) for layer in range(3)]
    return [Example(tree, *layers) for tree in distinct.values()]


def sample(examples: Sequence[Example], words: int) -> list[Example]:
    """At most so many words of them, but always one."""
    chosen, _ = even_sample(examples, lambda e: e.words, lambda e: len(e.words), words)
    return chosen or list(examples[: words > 0])


def completed(examples: Sequence[Example], teacher: Engine) -> Iterator[Example]:
    """With the teacher's annotation in each layer that an example lacks."""
    request = teacher.all_annotation()

    def is_whole(example: Example) -> bool:
        return example.has_functions >= request.function_tags and (
            example.has_traces >= request.traces
        )

    yield from filter(is_whole, examples)
    lacking = [example for example in examples if not is_whole(example)]
    for start in range(0, len(lacking), _TREES_AT_ONCE):
        batch = _tagged(lacking[start : start + _TREES_AT_ONCE], teacher)
        trees = [example.tree.plain() for example in batch]
        teacher.annotate(trees, request)
        for example, tree in zip(batch, trees, strict=True):
            taught = separate(tree, teacher.manifest.conventions)
            if taught.nodes != example.tree.nodes:  # The teacher takes labels apart differently.
                continue
            functions, traces = (
                (example.tree if own else taught).annotation
                for own in (example.has_functions, example.has_traces)
            )
            yield Example(
                taught._replace(annotation=traces._replace(functions=functions.functions)),
                example.has_functions or request.function_tags,
                example.has_traces or request.traces,
                example.has_indices if example.has_traces else request.traces,
            )


def _tagged(examples: Sequence[Example], teacher: Engine) -> list[Example]:
    """With the teacher's tags where they have none, since it annotates by the tags."""
    if all(all(known_tags(example.tree.plain())) for example in examples):
        return list(examples)
    sentences = [Sentence.from_words(example.words) for example in examples]
    reader, made = teacher.model.readers[0], []
    guessed = reader.tags(sentences, *read_words([reader], sentences))
    for example, guesses in zip(examples, guessed, strict=True):
        own = known_tags(example.tree.plain())
        nodes = [
            node._replace(label=own[node.start] or guesses[node.start]) if node.is_word else node
            for node in example.tree.nodes
        ]
        made.append(example._replace(tree=example.tree._replace(nodes=nodes)))
    return made


def describe(
    examples: Sequence[Example], start: Description, conventions: Conventions, word_limit: int
) -> Description:
    """`start`, with what it lacks of the words, labels and empty subtrees of these trees."""
    description = _copy(start)
    trees = [example.tree for example in examples]
    words = storable_words(map(str.lower, tree.words) for tree in trees)
    description.words = _extended(without_addresses(start.words), words, word_limit)

    kinds = Counter(each.empty for tree in trees for each in tree.annotation.insertions)
    empties = _extended(map(tuple, start.empties), (k for k, _ in kinds.most_common()), _MOST_KINDS)
    description.empties = [list(empty) for empty in empties]
    for element in (element for empty in empties for _, element, _ in empty if element):
        description.elements.setdefault(element, Element())

    silent = {kind: _symbols(kind, conventions) for kind in kinds}
    spoken = {(node.label, node.is_word) for tree in trees for node in tree.nodes}
    description.symbols = _extended(start.symbols, sorted(spoken.union(*silent.values())))
    symbol_ids = {symbol: number for number, symbol in enumerate(description.symbols)}

    seen = {
        (symbol_ids[tree.nodes[number].label, tree.nodes[number].is_word], suffix)
        for tree in trees
        for number, suffix in tree.annotation.functions.items()
    }
    description.functions = _extended(start.functions, sorted(suffix for _, suffix in seen))
    function_ids = {suffix: number for number, suffix in enumerate(description.functions)}
    description.labels = sorted({*start.labels, *((s, function_ids[f]) for s, f in seen)})

    for example in examples:
        if insertions := example.tree.annotation.insertions:
            places = Counter((each.parent, each.place) for each in insertions)
            description.longest_run = max(description.longest_run, *places.values())
        if insertions and example.has_indices:
            symbols = [(node.label, node.is_word) for node in example.tree.nodes]
            symbols += (symbol for each in insertions for symbol in silent[each.empty])
            _note_antecedents(description, example.tree, [symbol_ids[s] for s in symbols])
    return _copy(description)


def _copy(description: Description) -> Description:
    """As it will be stored, where a missing tag or label is a plain X."""
    return msgspec.json.decode(msgspec.json.encode(description, enc_hook="".join), type=Description)


def _note_antecedents(description: Description, tree: Separated, symbols: Sequence[int]) -> None:
    parts = (part for each in tree.annotation.insertions for part in each.empty)
    taken = set()
    for number, part in enumerate(parts, len(tree.nodes)):
        if element := description.elements.get(part.element or ""):
            antecedent = tree.annotation.antecedents.get(number)
            if antecedent is None:
                element.may_lack = True
                continue
            if symbols[antecedent] not in element.antecedents:
                element.antecedents.append(symbols[antecedent])
            element.may_share |= (part.element, antecedent) in taken
            taken.add((part.element, antecedent))


def _symbols(empty: Empty, conventions: Conventions) -> list[tuple[str, bool]]:
    return [(part.label, part.element is not None) for part in bare(empty, conventions)]


def _extended(known: Iterable[T], new: Iterable[T], limit: int | None = None) -> list[T]:
    """A list that is already over the limit keeps all that it has."""
    kept = list(known)
    return list(dict.fromkeys([*kept, *new]))[: limit and max(limit, len(kept))]
