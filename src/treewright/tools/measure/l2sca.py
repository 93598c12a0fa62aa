"""The structures and ratios of Lu's (2010) L2 Syntactic Complexity Analyzer."""

import functools

from treewright.errors import UsageError
from treewright.tools.search.pattern import Pattern
from treewright.trees import Tree
from treewright.trees.conventions import Scheme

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
    return {column: len(pattern.search(tree)) for column, pattern in _patterns(tree.scheme).items()}


@functools.lru_cache(maxsize=8)
def _patterns(scheme: Scheme) -> dict[str, Pattern]:
    if lacking := [name for name in STRUCTURES.values() if name not in scheme.units]:
        raise UsageError(
            f"the scheme {scheme.name} does not define L2SCA's {', '.join(lacking)}; add "
            "--no-l2sca for the other measures, or define them in a file for --scheme"
        )
    # From their text, since by name each would strip the tree again.
    return {column: Pattern(scheme.units[name]) for column, name in STRUCTURES.items()}
