"""What the page sends to its own routes. The browser holds all the work, so each says it all."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from treewright import limits
from treewright.errors import InputError
from treewright.trees import Bracket, Sentence, Tree
from treewright.trees.cleaning import under_root
from treewright.trees.conventions import Scheme
from treewright.web.correction import Draft, NodeAction
from treewright.web.service import SENTENCE_WORDS, check_encodable
from treewright.web.texts import Form

_MOST_NODES = 10 * SENTENCE_WORDS
_Gaps = list[Literal["", " "]]
_Brackets = Annotated[list[tuple[str, int, int]], Field(max_length=_MOST_NODES)]


def excess(tree: Tree) -> str | None:
    """Why a tree is too large for the page, if it is."""
    if len(tree.words) > SENTENCE_WORDS or sum(1 for _ in tree.nodes()) > _MOST_NODES:
        return (
            f"this tree is over the limit of {SENTENCE_WORDS} words or {_MOST_NODES:,} nodes; "
            "use `treewright draw`"
        )
    return None


def read_tree(brackets: str, scheme: Scheme, gaps: Sequence[str] = ()) -> Tree:
    """`gaps` are what stood between the words in the text, which brackets do not tell."""
    check_encodable(brackets)
    tree = under_root(Tree.from_string(brackets))
    if cause := excess(tree) if tree.words else "the tree has no words; send another":
        raise InputError(cause)
    if "" in gaps and len(gaps) == len(tree.words) - 1:
        tree = Tree.from_brackets(_spaced(tree.words, gaps), tree.tags, tree.brackets())
    tree.scheme = scheme
    return tree


def _spaced(words: Sequence[str], gaps: Sequence[str]) -> Sentence:
    text, spans = "", []
    for gap, word in zip(["", *gaps], words, strict=True):
        text += gap + word
        spans.append((len(text) - len(word), len(text)))
    return Sentence(words, spans, text)


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Analysis(_Strict):
    """A `Draft` as JSON. Browsers store these, so the fields must keep their meaning."""

    tree: str
    confidences: list[float | None] = []
    """One for each phrase, outer before inner."""
    required: _Brackets = []
    closed: list[tuple[int, int]] = Field([], max_length=_MOST_NODES)

    @classmethod
    def of(cls, draft: Draft) -> Analysis:
        confidences = [phrase.confidence for phrase in draft.tree.phrases()]
        return cls(
            tree=str(draft.tree),
            confidences=[None if each is None else round(float(each), 3) for each in confidences],
            required=list(draft.required),
            closed=sorted(draft.closed),
        )

    def draft(self, scheme: Scheme, gaps: Sequence[str] = ()) -> Draft:
        tree = read_tree(self.tree, scheme, gaps)
        for phrase, confidence in zip(tree.phrases(), self.confidences, strict=False):
            phrase.confidence = confidence
        return Draft(tree, tuple(Bracket(*each) for each in self.required), frozenset(self.closed))


class ReadRequest(_Strict):
    text: str
    form: Form = "text"


class DrawRequest(_Strict):
    analysis: Analysis
    gaps: _Gaps = []
    annotations: bool = True
    predicts: bool = False
    """Whether the parser is to add them."""
    triangles: _Brackets = []


class CorrectRequest(_Strict):
    analysis: Analysis
    action: Literal["phrase"] | NodeAction
    label: str = Field("", max_length=100)
    start: int = 0
    end: int = 0
    node: int = 0
    reparse: bool = False


class MatchRequest(_Strict):
    trees: list[tuple[str | None, _Gaps]]
    """Each sentence's tree, if it has one, and its gaps."""
    pattern: str = Field(max_length=limits.PATTERN_CHARACTERS)
    annotations: bool = True
    predicts: bool = False
    """Whether the parser is to add them."""
