import errno
import io
import json
import os
import random
from pathlib import Path

import pytest

from treewright.corpus import destinations
from treewright.files import sole_writer

pytestmark = pytest.mark.usefixtures("small_jobs")


@pytest.fixture
def corpus(parse, prose):
    Path("in").mkdir()
    Path("in/a.txt").write_text("\n\n".join(prose(40)), encoding="utf-8")
    Path("in/b.tok").write_text("")
    lines = [json.dumps({"text": "\n\n".join(prose(6, seed))}) for seed in range(8)]
    Path("in/c.jsonl").write_text("\n".join([*lines[:4], "{broken", *lines[4:]]))
    Path("in/d.tok").write_text("\n".join(prose(30, 1)), encoding="utf-8")


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in Path(folder).rglob("*") if p.is_file()}


@pytest.fixture
def interrupted(parse, flat_model):
    def run(*words, after=600):
        flat_model.interrupt_after = flat_model.words_parsed + after
        outcome = parse(*words)
        flat_model.interrupt_after = float("inf")
        return outcome

    return run


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("out.penn", []),
        ("out.jsonl.gz", []),
        ("out/", ["--format", "jsonl"]),
        ("out.txt", ["--least-confident", 5]),
    ],
)
def test_resuming_gives_the_bytes_of_an_unbroken_run(corpus, parse, interrupted, name, options):
    command = ["in", "--on-error", "skip", *options, "--resume", "-o"]
    whole = parse(*command, f"whole/{name}")
    chance, stops = random.Random(0), 0
    while (last := interrupted(*command, f"cut/{name}", after=chance.randint(160, 500))).status:
        stops += 1
        assert (last.status, "--resume" in last.err) == (130, True)
        assert {path.suffix for path in contents("cut")} <= {".partial", ".json", ""}
        (state,) = Path("cut").rglob("state.json")
        with (state.parent / f"{json.loads(state.read_text())['part']}.partial").open("ab") as part:
            part.write(b"(ROOT (written after the last checkpoint")
    assert stops > 2
    assert contents("cut") == contents("whole")
    counts = [run.err.partition("parsed ")[2].partition(" in ")[0] for run in (whole, last)]
    assert counts[0] == counts[1] != ""


def test_resuming_does_not_parse_again_what_was_saved(corpus, parse, interrupted, flat_model):
    parse("in/d.tok", "in/a.txt", "-o", "whole.penn")
    total = flat_model.words_parsed
    interrupted("in/d.tok", "in/a.txt", "-o", "out.penn")
    flat_model.words_parsed = 0
    parse("in/d.tok", "in/a.txt", "-o", "out.penn", "--resume")
    assert 0 < flat_model.words_parsed < total - 400


@pytest.mark.parametrize("change", ["input", "model", "options"])
def test_resuming_refuses_a_change(corpus, parse, interrupted, change):
    command = ["in/a.txt", "in/d.tok", "-o", "out.penn"]
    interrupted(*command)
    saved = contents("out.penn.unfinished")
    if change == "input":
        Path("in/d.tok").write_text("Other words")
    elif change == "model":
        (parse.model_folder / "weights.safetensors").write_text("other weights")
    outcome = parse(*command, "--resume", *["--confidence"] * (change == "options"))
    assert outcome.status == 1
    assert f"the {change} changed" in outcome.err
    assert contents("out.penn.unfinished") == saved


def test_what_training_left_in_the_models_folder_is_no_part_of_it(corpus, parse, interrupted):
    (left := parse.model_folder / "stages" / "weights.safetensors").parent.mkdir()
    left.write_text("an earlier stage")
    interrupted("in/a.txt", "in/d.tok", "-o", "out.penn")
    left.unlink()
    assert parse("in/a.txt", "in/d.tok", "-o", "out.penn", "--resume").status == 0


def test_a_pipe_resumes_only_on_the_same_text(parse, interrupted, prose, monkeypatch):
    def feed(seed):
        text = "\n\n".join(prose(90, seed)).encode()
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text)))

    feed(0)
    expected = parse().out
    feed(0)
    assert interrupted("-o", "out.penn").status == 130
    feed(1)
    assert "standard input: has changed" in parse("-o", "out.penn", "--resume").err
    feed(0)
    parse("-o", "out.penn", "--resume")
    assert Path("out.penn").read_text(encoding="utf-8") == expected


def test_a_run_that_stopped_at_a_bad_record_can_go_on_by_skipping(corpus, parse):
    parse("in", "--on-error", "skip", "-o", "whole/out.jsonl.gz")
    assert "c.jsonl, line 5" in parse("in", "-o", "cut/out.jsonl.gz").err
    assert "resuming" in parse("in", "--on-error", "skip", "--resume", "-o", "cut/out.jsonl.gz").err
    assert contents("cut") == contents("whole")


@pytest.mark.parametrize("calls", [5, 12])
def test_a_full_disk_is_named_and_the_run_resumes(corpus, parse, monkeypatch, calls):
    remaining = iter(range(calls))

    def fsync(descriptor):
        if next(remaining, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        outcome = parse("in/a.txt", "in/d.tok", "-o", "out.penn")
    assert (outcome.status, outcome.err.count("\n")) == (1, 1)
    assert "No space left" in outcome.err
    assert "resuming" in parse("in/a.txt", "in/d.tok", "-o", "out.penn", "--resume").err
    assert Path("out.penn").read_text(encoding="utf-8") == parse("in/a.txt", "in/d.tok").out


def test_a_run_that_died_while_moving_its_files_resumes(corpus, parse, monkeypatch):
    command = ["in", "--on-error", "skip", "--resume", "-o"]
    replace = Path.replace

    def dying(part, file):
        if file.name == "c.penn":
            raise KeyboardInterrupt
        return replace(part, file)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", dying)
        assert parse(*command, "cut/").status == 130
    assert Path("cut/UNFINISHED").exists()
    parse(*command, "cut/")
    parse(*command, "whole/")
    assert contents("cut") == contents("whole")


def test_unfinished_output_inside_the_input_folder_is_not_input(corpus, parse, interrupted):
    expected = parse("in", "--on-error", "skip").out
    interrupted("in", "--on-error", "skip", "-o", "in/out.penn")
    assert "resuming" in parse("in", "--on-error", "skip", "-o", "in/out.penn", "--resume").err
    assert Path("in/out.penn").read_text(encoding="utf-8") == expected


def test_forgetting_resume_does_not_discard_long_work(corpus, parse, interrupted, monkeypatch):
    interrupted("in/a.txt", "in/d.tok", "-o", "out.penn")
    monkeypatch.setattr(destinations, "_WORTH_KEEPING_SECONDS", -1)
    assert "add --resume" in parse("in/a.txt", "-o", "out.penn").err
    assert Path("out.penn.unfinished/state.json").exists()


@pytest.mark.parametrize("damaged", ["state.json", "0.partial"])
def test_damaged_work_is_refused(corpus, parse, interrupted, damaged):
    interrupted("in/a.txt", "in/d.tok", "-o", "out.penn")
    Path("out.penn.unfinished", damaged).write_text("(")
    assert damaged in parse("in/a.txt", "in/d.tok", "-o", "out.penn", "--resume").err
    assert not Path("out.penn").exists()


def test_two_runs_cannot_share_an_output(parse):
    with sole_writer(Path("out.penn.unfinished")):
        assert "another run" in parse("--text", "Hi", "-o", "out.penn").err
