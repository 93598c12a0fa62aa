"""spaCy's own annotations, filled from the trees where a pipeline has nothing else to set them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence

from spacy.tokens import Doc, Span, Token

from treewright.trees import Tree
from treewright.trees.annotation import without_empties
from treewright.trees.missing import known_tags

_Chunks = Iterator[tuple[int, int, int]]

# As in spaCy, a possessor stays in its chunk: "Ann's boat" is one.
_CHUNK = "@NP|WHNP !<+(!@NP|WHNP) (@NP|WHNP !< POS)"


def fill_tags(parsed: Iterable[tuple[Sequence[Token], Tree]]) -> None:
    """Give each token that has no tag its tree's."""
    for tokens, tree in parsed:
        for token, tag in zip(tokens, known_tags(without_empties(tree)), strict=True):
            if tag and not token.tag:
                token.tag_ = tag


class NounChunks:
    """What `doc.noun_chunks` calls: the language's own function if there are dependencies."""

    def __init__(self, own: Callable[[Doc | Span], _Chunks] | None) -> None:
        self._own = own

    def __call__(self, part: Doc | Span) -> _Chunks:
        doc, whole = part.doc, part[:]
        if self._own is not None and doc.has_annotation("DEP"):
            yield from self._own(part)
            return
        label, end = doc.vocab.strings.add("NP"), whole.start
        for tree in _trees(whole):
            for node in without_empties(tree).search(_CHUNK):
                chunk = doc.char_span(*node.char_span, alignment_mode="expand")
                if end <= chunk.start and chunk.end <= whole.end:
                    yield chunk.start, (end := chunk.end), label


def _trees(span: Span) -> Iterator[Tree]:
    end = 0
    for token in span:
        if token.idx >= end and not token.is_space:
            tree = token._.tree.root
            end = tree.char_span[1]
            yield tree
