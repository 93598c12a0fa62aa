"""What is kept on disk for later does not pile up."""

import os
import time
from pathlib import Path

from treewright.runtime.store import cache


def test_the_least_recently_used_go_and_nothing_else(tmp_path, monkeypatch):
    monkeypatch.setenv("TREEWRIGHT_CACHE", str(tmp_path))
    monkeypatch.setattr(cache, "MOST_BYTES", 3_500)
    folder = tmp_path / "graphs"

    def use(letter, days_ago=0):
        cache.cached_file(f"{letter * 32}.onnx", lambda: bytes(1_000))
        for file in folder.glob(f"{letter * 32}*") if days_ago else ():
            os.utime(file, (time.time() - days_ago * 86_400,) * 2)

    def kept():
        return "".join(sorted(file.name[0] for file in folder.glob("*.onnx")))

    for letter, days_ago in ("a", 3), ("b", 2), ("c", 1):
        use(letter, days_ago)
    (folder / "mine.onnx").write_bytes(bytes(9_000))
    use("a")
    use("d")
    assert kept() == "acdm"
    assert not list(folder.glob("b*"))
    monkeypatch.setattr(cache, "MOST_BYTES", 1e9)
    use("d", 91)
    use("e")
    assert kept() == "acem"


def test_a_file_that_another_process_removes_is_passed_over(tmp_path, monkeypatch):
    monkeypatch.setenv("TREEWRIGHT_CACHE", str(tmp_path))
    gone = tmp_path / "graphs" / f"{'a' * 32}.onnx"
    listed = Path.iterdir
    monkeypatch.setattr(Path, "iterdir", lambda folder: [*listed(folder), gone])
    assert cache.cached_file(f"{'b' * 32}.onnx", lambda: b"graph").read_bytes() == b"graph"
