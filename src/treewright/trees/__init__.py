"""The tree type, the sentence that it stands on, and a treebank's conventions."""

from treewright.trees.sentence import Bracket, Sentence, Span
from treewright.trees.tree import MISSING, NO_TAG, ROOT, Tree

__all__ = ["MISSING", "NO_TAG", "ROOT", "Bracket", "Sentence", "Span", "Tree"]
