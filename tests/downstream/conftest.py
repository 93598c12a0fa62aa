import functools

import numpy as np
import pytest


@functools.cache
def _trees_over(start, end):
    if end - start == 1:
        return [[]]
    return [
        [*left, (start, end), *right]
        for split in range(start + 1, end)
        for left in _trees_over(start, split)
        for right in _trees_over(split, end)
    ]


@pytest.fixture(scope="session")
def all_trees():
    """Every binary tree over so many words: [tree, gap, 2]."""

    def trees(length):
        found = _trees_over(0, length)
        return np.array(found, np.int64).reshape(len(found), length - 1, 2)

    return trees
