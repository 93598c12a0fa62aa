import treewright
from treewright.formats.documents import InputOptions
from treewright.workflows.raw_text import RawText


def test_stale_trees_go_and_the_finders_file_does_no_harm(tiny_model, toy_treebank, tmp_path):
    (tmp_path / "stale").mkdir()
    (tmp_path / ".DS_Store").touch()
    raw = RawText(toy_treebank / "raw.txt", InputOptions(input="lines"), 1, None)
    trees = raw.parse([tiny_model], lambda: treewright.load(tiny_model), tmp_path)
    assert trees.read_text().startswith("(ROOT")
    assert not (tmp_path / "stale").exists()
