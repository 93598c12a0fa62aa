import pytest

from treewright.formats.documents import InputOptions
from treewright.formats.documents.detection import content_of


@pytest.mark.parametrize(
    ("text", "content"),
    [
        ("<DOC>\n<DATE>2001</DATE>\n<S ID=1>\n( (IP (NN 雨)) )\n", "trees"),
        ("\\Tree [.S [.NP Ann ] [.VP left ] ]\n", "trees"),
        ("(\n (S\n  (sn (ncms000 sol sol))))\n", "trees"),
        ("[Draft] (1) Rain fell.\n", "text"),
        ("<title>Rain</title>\n(It fell.)\n", "text"),
    ],
)
def test_trees_are_told_from_text_whatever_the_name(tmp_path, text, content):
    (tmp_path / "a.txt").write_text(text, encoding="utf-8")
    assert content_of(str(tmp_path / "a.txt"), InputOptions()) == content
