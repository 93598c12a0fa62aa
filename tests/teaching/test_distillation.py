import json

import pytest

import treewright
from treewright import UsageError
from treewright.teaching import distillation


@pytest.fixture
def options(tiny_model, tiny_settings, tmp_path):
    own = {"model": tiny_model, "out": tmp_path / "student", "settings": tiny_settings}
    return own | {"encoder": "none", "steps": 2, "threads": 1, "input": "lines"}


def test_a_student_learns_its_teachers_trees(options, toy_treebank, tiny_model):
    raw, out = toy_treebank / "raw.txt", options["out"]
    small = options["settings"] | {"chart": {"hidden_size": 32}}
    assert (
        treewright.distill(raw, **options | {"steps": 60, "settings": small, "system": "chart"})
        > 85
    )
    words = [line.split() for line in raw.read_text().splitlines()]
    taught = list(treewright.load(tiny_model, threads=1).parse_tokens(words))
    assert list(treewright.read_trees(f"{out}.silver.mrg")) == taught
    assert treewright.evaluate(taught, treewright.load(out, threads=1).parse_tokens(words)).f1 > 85


@pytest.mark.parametrize("system", ["distance", "top-down"])
def test_any_student_reads_text_as_its_teacher_does(options, tmp_path, system):
    raw = tmp_path / "raw.txt"
    raw.write_bytes("The naïve café fell.\r\n\r\nWe saw the naïve café.\r\n".encode("cp1252"))
    treewright.distill(raw, system=system, encoding="cp1252", **options)
    manifest = json.loads((options["out"] / "manifest.json").read_text("utf-8"))
    assert (manifest["config"]["system"], manifest["conventions"]["language"]["code"]) == (
        system,
        "en",
    )
    assert {"café", "naïve"} <= set(manifest["vocabularies"]["words"])
    assert len((tmp_path / "student.silver.mrg").read_text("utf-8").splitlines()) == 2


def test_resuming_does_not_parse_again(options, toy_treebank, monkeypatch, tmp_path):
    raw = toy_treebank / "raw.txt"

    def interrupt(*arguments, **rest):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(distillation, "train_parser", interrupt)
        treewright.distill(raw, **options)
    monkeypatch.setattr(distillation, "Parser", None)
    (tmp_path / "other.txt").write_text("Other words.")
    with pytest.raises(UsageError, match="other text"):
        treewright.distill(tmp_path / "other.txt", resume=True, **options)
    treewright.distill(raw, resume=True, **options)
    assert treewright.load(options["out"], threads=1).parse("We fell.")[0].text == "We fell."


@pytest.mark.parametrize(
    ("text", "flags", "status", "message"),
    [
        (" \n\n", [], 1, "has no words"),
        ("We fell.", ["--set", "stack.hiden_size=8"], 2, "stack.hidden_size"),
        ("We fell.", ["--dev", "no-such.mrg"], 1, "no such file"),
        ("We fell.", ["--workers", 2, "--scheduler", "x"], 2, "either --workers"),
    ],
)
def test_mistakes_show_before_the_parsing(cli, tiny_model, tmp_path, text, flags, status, message):
    (tmp_path / "raw.txt").write_text(text)
    out = tmp_path / "out"
    done = cli("distill", tmp_path / "raw.txt", "--model", tiny_model, "--out", out, *flags)
    assert (done.status, message in done.err) == (status, True), done.err
    assert not out.exists()


def test_words_outside_the_texts_encoding_stay_as_they_are(options, tmp_path):
    (tmp_path / "raw").mkdir()
    (tmp_path / "raw" / "a.txt").write_bytes("The café fell.\n".encode("cp1252"))
    (tmp_path / "raw" / "b.jsonl").write_text(json.dumps({"text": "We saw λόγος. A λόγος fell."}))
    treewright.distill(tmp_path / "raw", encoding="cp1252", **options | {"input": None})
    manifest = json.loads((options["out"] / "manifest.json").read_text("utf-8"))
    assert "λόγος" in manifest["vocabularies"]["words"]
    silver = (tmp_path / "student.silver.mrg").read_text("utf-8")
    assert (silver.count("λόγος"), silver.count("café"), silver.count("?")) == (2, 1, 0)


def test_the_default_student_has_confidence_and_none_of_the_text(options, toy_treebank, tmp_path):
    raw = tmp_path / "raw.txt"
    raw.write_text((toy_treebank / "raw.txt").read_text() + "We saw zyzzyva .\n")
    treewright.distill(raw, **options)
    files = [path for path in options["out"].rglob("*") if path.is_file()]
    assert [path for path in files if b"zyzzyva" in path.read_bytes()] == []
    (tree,) = treewright.load(options["out"]).parse("We fell.", confidence=True)
    assert all(0 <= phrase.confidence <= 1 for phrase in tree.phrases())


def test_earlier_silver_trees_are_not_overwritten(options, toy_treebank, tmp_path):
    (tmp_path / "student.silver.mrg").write_text("mine")
    with pytest.raises(UsageError, match=r"student\.silver\.mrg would be overwritten"):
        treewright.distill(toy_treebank / "raw.txt", **options)
    assert (tmp_path / "student.silver.mrg").read_text() == "mine"
