"""The tree type and the sentence that it stands on."""

from treewright.trees.sentence import Bracket, Sentence
from treewright.trees.tree import MISSING, NO_TAG, ROOT, Tree

__all__ = ["MISSING", "NO_TAG", "ROOT", "Bracket", "Sentence", "Tree"]
