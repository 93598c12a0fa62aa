"""Make a teacher's trees into silver ones, with the variants that the gold trees have.

usage: python recipes/english_silver.py SILVER PARSED...
"""

from __future__ import annotations

import random
import sys
from pathlib import Path

from english_trees import variants, write

from treewright import read_trees

LONGEST = 70
"""A guard against lists and missed sentence boundaries."""


def main(silver: Path, parsed: list[str]) -> None:
    rng = random.Random(0)
    trees = (tree for tree in read_trees(parsed) if len(tree.words) <= LONGEST)
    write(silver, (variants(tree, rng, 0.6) if rng.random() < 0.2 else tree for tree in trees))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
