"""`serve FILE`: which file is read and written, and by whom."""

import gzip
import re
import zipfile

import pytest

import treewright

served_file = pytest.importorskip("treewright.web.page.served_file")

TREES = "( (S (NP (NN Café)) (VP (VBD fell))) )\r\n"


@pytest.fixture
def path(tmp_path):
    (tmp_path / "a.mrg").write_bytes(TREES.encode())
    return tmp_path / "a.mrg"


def test_only_the_token_reads_and_writes_and_only_the_version_that_was_read(
    http, url, serving, make_parser, path
):
    assert http.get(f"{url}/api/page/file").json() is None
    assert http.put(f"{url}/api/page/file/content", content=b"").status_code == 404
    file = served_file.ServedFile(path, None, "utf-8")
    with serving(make_parser(), file=file) as at:
        route, token = f"{at}/api/page/file/content", {"Treewright-Token": file.token}
        for headers in {}, {"Treewright-Token": file.token[:-1]}:
            replies = http.get(route, headers=headers), http.put(route, headers=headers)
            assert [reply.status_code for reply in replies] == [403, 403]
        read = http.get(route, headers=token).json()
        assert read["text"] == TREES

        def put(text, **query):
            return http.put(route, headers=token, params=query, content=text.encode()).status_code

        assert put("(A b)", version=read["version"], id="another file's") == 404
        assert put("(A b)", version=read["version"]) == 200
        assert put("(A c)", version=read["version"]) == 409
    assert path.read_text() == "(A b)"
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    ("name", "encoding", "packed"),
    [
        ("b.mrg", "utf-8", lambda text: text.encode("utf-8-sig")),
        ("b.mrg", "utf-8", lambda text: f"\ufeff{text}".encode("utf-16-be")),
        ("b.mrg", "cp1252", lambda text: text.encode("cp1252")),
        ("b.mrg.gz", "utf-8", lambda text: gzip.compress(text.encode())),
    ],
)
def test_a_file_keeps_its_encoding_compression_and_mode(tmp_path, name, encoding, packed):
    (path := tmp_path / name).write_bytes(packed(TREES))
    path.chmod(0o640)
    mode, file = path.stat().st_mode, served_file.ServedFile(path, None, encoding)
    read = file.content()
    assert file.write(read["text"].replace("NP", "NX"), read["version"]) == file.version()
    unpacked = gzip.decompress if name.endswith(".gz") else bytes
    assert unpacked(path.read_bytes()) == unpacked(packed(TREES.replace("NP", "NX")))
    assert path.stat().st_mode == mode


def test_an_output_that_exists_is_gone_on_with(path):
    (story := path.with_name("story.txt")).write_text("Rain fell.")
    assert served_file.ServedFile(story, path, "utf-8").content()["text"] == TREES
    start = served_file.ServedFile(story, path.with_name("new.mrg"), "utf-8").content()["start"]
    assert start["text"] == "Rain fell."


@pytest.mark.parametrize(
    ("file", "output", "cause"),
    [
        ("story.txt", None, "name a treebank to write, with -o"),
        ("story.txt", "story.txt", "is also an input"),
        ("a.mrg", "story.txt", "exists, and is not a treebank"),
        ("long.txt", "new.mrg", "treewright parse -o"),
        ("none.mrg", None, "is not a file here"),
        ("a.zip", None, "cannot be written back"),
        (None, "a.mrg", "name the text or treebank too"),
    ],
)
def test_what_cannot_be_saved_is_refused_at_the_start(
    make_parser, path, monkeypatch, file, output, cause
):
    monkeypatch.chdir(path.parent)
    path.with_name("story.txt").write_text("Rain fell.")
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.write(path.name)
    path.with_name("long.txt").write_text("Rain fell. " * 10_000)
    with pytest.raises(treewright.TreewrightError, match=re.escape(cause)):
        treewright.serve(make_parser(), file=file, output=output, port=0)
