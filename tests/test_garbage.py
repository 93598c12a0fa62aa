import gc

import pytest

from treewright.garbage import rare_collections


def test_the_settings_come_back_after_blocks_that_overlap_or_fail():
    before = gc.get_threshold()
    first, second = rare_collections(), rare_collections(all_are_kept=True)
    first.__enter__()
    second.__enter__()
    assert gc.get_threshold() != before
    first.__exit__(None, None, None)
    second.__exit__(None, None, None)
    with pytest.raises(KeyError), rare_collections():
        raise KeyError
    assert gc.get_threshold() == before


def test_a_collector_that_was_turned_off_stays_off():
    before = gc.get_threshold()
    gc.set_threshold(0)
    try:
        with rare_collections():
            assert gc.get_threshold()[0] == 0
    finally:
        gc.set_threshold(*before)
