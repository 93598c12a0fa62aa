import bz2
import gzip
import io
import lzma
import os
import zipfile

import fsspec
import pytest

from treewright import InputError, UsageError, limits
from treewright.formats.sources import expand, extension, read_lines

SAVED = "\ufeffcafé\r\n\rone\u2028line".encode()
LINES = ["café\n", "\n", "one\u2028line"]


def zipped(content):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("inner.txt", content)
    return packed.getvalue()


PACKERS = {".gz": gzip.compress, ".BZ2": bz2.compress, ".xz": lzma.compress, ".zip": zipped}


@pytest.mark.parametrize(("suffix", "pack"), [("", bytes), *PACKERS.items()])
def test_compression_mark_and_line_ends_make_no_difference(tmp_path, suffix, pack):
    path = tmp_path / f"a.TXT{suffix}"
    path.write_bytes(pack(SAVED))
    assert list(read_lines(path)) == LINES
    assert extension(path) == ".txt"


@pytest.mark.parametrize(("suffix", "pack"), PACKERS.items())
def test_a_cut_archive_is_named(tmp_path, suffix, pack):
    (tmp_path / f"a{suffix}").write_bytes(pack(SAVED)[:-12])
    with pytest.raises(InputError, match=f"a{suffix}: cannot be read"):
        list(read_lines(tmp_path / f"a{suffix}"))


def test_standard_input_stays_open(monkeypatch):
    stdin = io.TextIOWrapper(io.BytesIO(SAVED))
    monkeypatch.setattr("sys.stdin", stdin)
    assert list(read_lines("-")) == LINES
    assert not stdin.closed


def test_encodings(tmp_path):
    (tmp_path / "a").write_bytes("tea\ncafé\n".encode("cp1252"))
    assert list(read_lines(tmp_path / "a", "cp1252")) == ["tea\n", "café\n"]
    with pytest.raises(InputError, match=r"line 2: does not decode as utf-8.*--encoding"):
        list(read_lines(tmp_path / "a"))
    with pytest.raises(InputError, match="does not decode as utf-16"):
        list(read_lines(tmp_path / "a", "utf-16"))
    with pytest.raises(UsageError, match="unknown encoding"):
        list(read_lines(tmp_path / "a", "klingon"))


def test_a_bad_line_is_refused_or_set_aside(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "LINE_CHARACTERS", 5)
    (tmp_path / "a").write_bytes(b"12345\n" + b"x" * 23 + b"\n\0\n\xff\nend")
    with pytest.raises(InputError, match=r"line 2: .*limit"):
        list(read_lines(tmp_path / "a"))
    errors = []
    lines = list(read_lines(tmp_path / "a", on_bad_line=errors.append))
    assert lines == ["12345\n", "\n", "\n", "\n", "end"]
    assert [f"line {n}:" in str(error) for n, error in enumerate(errors, 2)] == [True] * 3


def test_folders_and_globs(tmp_path):
    for name in ("b.mrg", "a/c.mrg", "[1].txt", ".hidden", ".git/config"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    odd, inner, outer = (str(tmp_path / name) for name in ("[1].txt", "a/c.mrg", "b.mrg"))
    assert expand(tmp_path) == [odd, inner, outer]
    assert expand([tmp_path / "**" / "*.mrg", odd, "-"]) == [inner, outer, odd, "-"]
    with pytest.raises(InputError, match="no such file"):
        expand(tmp_path / "*.psd")


def make(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


@pytest.mark.skipif(os.name == "nt", reason="links need special rights")
@pytest.mark.parametrize("named", ["{}", "{}/**/*.txt", "file://{}"])
def test_linked_folders_are_read_once(tmp_path, named):
    make(tmp_path, "in/real/a.txt", "far/b.txt")
    for link, folder in {"more": "far", "same": "far", "twin": "in/real", "z": "in"}.items():
        (tmp_path / "in" / link).symlink_to(tmp_path / folder)
    found = expand(named.format(tmp_path / "in"))
    assert [name.rpartition("/in/")[2] for name in found] == ["more/b.txt", "real/a.txt"]


@pytest.mark.skipif(os.name == "nt", reason="links need special rights")
def test_links_neither_rename_a_folder_nor_lead_above_it(tmp_path, caplog):
    make(tmp_path, "in/real/a.txt", "private.txt")
    (tmp_path / "in" / "alias").symlink_to("real")
    (tmp_path / "in" / "up").symlink_to("..")
    assert expand(tmp_path / "in") == [str(tmp_path / "in/real/a.txt")]
    assert "in/up, a link" in caplog.text


@pytest.mark.parametrize("protocol", ["", "memory://"])
def test_hidden_files_are_mentioned_unless_they_are_litter(tmp_path, caplog, protocol):
    def put(*names):
        for name in names:
            with fsspec.open(f"{protocol}{tmp_path.as_posix()}/{name}", "wb"):
                pass

    put("a.txt", "sub/b.txt", ".DS_Store", "._a.txt", "Thumbs.db", ".git/config")
    assert len(expand(f"{protocol}{tmp_path.as_posix()}")) == 2
    assert not caplog.text
    put(".draft.txt", "sub/.old/c.txt")
    assert len(expand(f"{protocol}{tmp_path.as_posix()}")) == 2
    assert "/.draft.txt and 1 more" in caplog.text


def test_a_zip_as_the_finder_or_windows_makes_it(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for name in ("__MACOSX/d/._a.csv", "d/", "d/.DS_Store", "d/a.csv"):
            archive.writestr(name, name)
    assert list(read_lines(tmp_path / "a.zip")) == ["d/a.csv"]
    assert extension(tmp_path / "a.zip") == ".csv"
    with zipfile.ZipFile(tmp_path / "a.zip", "a") as archive:
        archive.writestr("d/.b.csv", "")
    with pytest.raises(InputError, match="only a zip of one file"):
        list(read_lines(tmp_path / "a.zip"))


def test_http_names_the_package_that_it_needs(monkeypatch):
    def absent(url):
        raise ImportError("no aiohttp")

    monkeypatch.setattr(fsspec.core, "url_to_fs", absent)
    with pytest.raises(InputError, match="pip install aiohttp"):
        expand("http://127.0.0.1/a.txt")


def test_urls(tmp_path):
    folder = f"memory://{tmp_path.name}"
    fsspec.filesystem("memory").pipe(f"{folder}/a.gz", gzip.compress(SAVED))
    (found,) = expand(folder)
    assert expand(f"{folder}/*.gz") == [found]
    assert list(read_lines(found)) == LINES
    with pytest.raises(InputError, match="no such file"):
        expand(f"{folder}/b")
    with pytest.raises(InputError, match="kind of address"):
        expand("unheardof://a")
