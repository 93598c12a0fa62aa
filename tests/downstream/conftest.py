import functools

import numpy as np
import pytest
import torch


@pytest.fixture(scope="module", autouse=True)
def frugal():
    torch.set_num_threads(1)
    with pytest.MonkeyPatch.context() as patch:  # Drawing a curve takes longer than these runs.
        patch.setattr("treewright.training.loop.draw_curve", lambda *_: None)
        yield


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
