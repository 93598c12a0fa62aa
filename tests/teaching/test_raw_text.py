import os
from pathlib import Path

import treewright
from treewright.formats.documents import InputOptions
from treewright.teaching.raw_text import RawText


def test_stale_trees_go_and_the_finders_file_does_no_harm(tiny_model, toy_treebank, tmp_path):
    (tmp_path / "stale").mkdir()
    (tmp_path / ".DS_Store").touch()
    raw = RawText(toy_treebank / "raw.txt", InputOptions(input="lines"), 1, None)
    trees = list(raw.labelled([tiny_model], lambda: treewright.load(tiny_model), tmp_path))
    assert [found.tree[:5] for found in trees] == ["(ROOT"] * 60
    assert list(raw.labelled([tiny_model], None, tmp_path)) == trees  # From the journal.
    assert not (tmp_path / "stale").exists()


def test_a_text_keeps_the_identity_that_unfinished_runs_have_stored(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("raw.txt").write_bytes(b"Rain fell.")
    os.utime("raw.txt", (0, 0))
    assert (
        RawText("raw.txt", InputOptions(), 1, None).identity() == "d57aaa06d61ca0555450803db3327d3c"
    )
