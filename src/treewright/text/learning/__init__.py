"""Learning from a treebank's words how to split raw text."""
