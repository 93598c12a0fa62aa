"""The structures and ratios of Lu's (2010) L2 Syntactic Complexity Analyzer."""

from treewright.query.named import UNITS
from treewright.query.search import Pattern
from treewright.trees import Tree

STRUCTURES = {
    "VP": "verb-phrase",
    "C": "l2sca-clause",
    "T": "t-unit",
    "DC": "dependent-clause",
    "CT": "complex-t-unit",
    "CP": "coordinate-phrase",
    "CN": "complex-nominal",
}
"""Each count's named pattern."""
# From their text, since by name each would strip the tree again.
_COMPILED = {column: Pattern(UNITS[name]) for column, name in STRUCTURES.items()}

RATIOS = {
    "MLS": ("W", "S"),
    "MLT": ("W", "T"),
    "MLC": ("W", "C"),
    **{
        name: (name.split("/")[0], name.split("/")[1])
        for name in "C/S VP/T C/T DC/C DC/T T/S CT/T CP/T CP/C CN/T CN/C".split()  # noqa: SIM905
    },
}


def count_structures(tree: Tree) -> dict[str, int]:
    """For a tree under ROOT, without traces or function tags."""
    return {column: len(pattern.search(tree)) for column, pattern in _COMPILED.items()}
