"""What counts as a word."""

from treewright.trees import Tree

_SPOKEN_SIGNS = {"%", "&"}
_BRACKETS = {"-LSB-", "-RSB-", "-LCB-", "-RCB-"}
_HYPHENS = {"-", "\N{HYPHEN}", "\N{NON-BREAKING HYPHEN}"}


def word_leaves(tree: Tree) -> list[Tree]:
    """A leaf for each word: no punctuation, and only the first part of `well-known`."""
    leaves = tree.leaves()
    sentence = tree.sentence
    spacing_is_known = sentence.text != " ".join(sentence.words)

    def joins(index: int) -> bool:
        if index < 1 or leaves[index].word not in _HYPHENS or not _is_word(leaves[index - 1]):
            return False
        if spacing_is_known:
            gap = sentence.gap_before(index + 1)
            # A compound may be broken at a line's end, but "pre- and post-war" is no compound.
            wraps = ("\n" in gap or "\r" in gap) and leaves[index + 1].word not in ("and", "or")
            return not sentence.gap_before(index) and (wraps or not gap)
        return leaves[index].label == "HYPH"

    return [leaf for index, leaf in enumerate(leaves) if _is_word(leaf) and not joins(index - 1)]


def _is_word(leaf: Tree) -> bool:
    word = leaf.word or ""
    return word in _SPOKEN_SIGNS or (word not in _BRACKETS and any(map(str.isalnum, word)))
