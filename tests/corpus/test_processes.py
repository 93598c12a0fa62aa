"""Real processes and a real, tiny model: workers, Dask on loopback, kills and closed pipes."""

import io
import itertools
import multiprocessing
import platform
import shutil
import signal
import socket
import subprocess
import sys
import time
from types import SimpleNamespace
from unittest.mock import Mock

import distributed
import psutil
import pytest

import treewright
from treewright.corpus import cluster, destinations, workers
from treewright.parsers.parser import engine_of
from treewright.runtime.store.encoders import _SMALL_FILES

SMALL_JOBS_MAIN = (
    "import signal, sys; from treewright.cli.main import main; "
    "signal.signal(signal.SIGINT, signal.default_int_handler); "  # Background jobs ignore it.
    "from treewright.corpus import destinations, jobs; "
    "jobs.JOB_CHARACTERS, destinations.CHECKPOINT_SECONDS = 400, 0; sys.exit(main())"
)


@pytest.fixture
def parser(tiny_model):
    return treewright.load(tiny_model, threads=1)


@pytest.fixture
def run(parser, prose, tmp_path, small_jobs):
    (tmp_path / "in.txt").write_text("\n\n".join(prose(120)), encoding="utf-8")

    def output(parser=parser, **options):
        treewright.parse_files(parser, tmp_path / "in.txt", tmp_path / "out.jsonl", **options)
        return (tmp_path / "out.jsonl").read_bytes()

    return output


def loopback_cluster(count, folder):
    return distributed.LocalCluster(
        n_workers=count,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        local_directory=folder / "dask",
    )


def after_third_job(monkeypatch, action):
    checkpoint, jobs = destinations.Resumable.checkpoint, itertools.count(1)

    def counting(self):
        checkpoint(self)
        if next(jobs) == 3:
            action()

    monkeypatch.setattr(destinations.Resumable, "checkpoint", counting)


def test_only_the_command_starts_processes_and_only_for_many_threads_and_jobs(
    run, tiny_model, cli, tmp_path, monkeypatch
):
    started = []

    def noting(engine, work, jobs, count):
        started.append(count)
        return workers.in_this_process(engine, work, jobs)

    monkeypatch.setattr("treewright.corpus.workers.in_processes", noting)
    expected = run(treewright.load(tiny_model, threads=4))
    command = ["parse", "--model", tiny_model, "-o", tmp_path / "out.jsonl", "--threads"]
    for flags in (3, tmp_path / "in.txt"), (4, "--text", "Rain fell."):
        assert cli(*command, *flags).status == 0
    assert cli(*command, 4, tmp_path / "in.txt", "--workers", 1).status == 0
    assert started == []
    assert cli(*command, 4, tmp_path / "in.txt").status == 0
    assert started == [2]
    assert (tmp_path / "out.jsonl").read_bytes() == expected


def test_workers_give_the_same_bytes_even_if_one_dies(run, monkeypatch, caplog):
    expected, others = run(), set(multiprocessing.active_children())
    after_third_job(
        monkeypatch, lambda: (set(multiprocessing.active_children()) - others).pop().kill()
    )
    assert run(workers=2) == expected
    assert "redone" in caplog.text


def test_windows_gets_no_more_workers_than_it_allows(monkeypatch, caplog):
    asked = []
    monkeypatch.setattr(workers, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(
        "concurrent.futures.ProcessPoolExecutor", lambda count, *_: asked.append(count) or Mock()
    )
    list(workers.in_processes(None, None, [], 64))
    assert asked == [61]
    assert "Windows allows 61" in caplog.text


def test_dask_workers_get_every_file_of_a_tokeniser(parser, tmp_path):
    (tmp_path / "encoder").mkdir()
    for name in _SMALL_FILES:
        (tmp_path / "encoder" / name).touch()
    engine_of(parser).folders = [tmp_path]
    (sent,) = cluster._ModelPlugin(engine_of(parser)).models
    assert set(sent) == {f"encoder/{name}" for name in _SMALL_FILES}


def test_dask_gives_the_same_bytes_without_the_folder_even_if_a_worker_dies(
    run, tiny_model, tmp_path, monkeypatch
):
    expected = run()
    private = shutil.copytree(tiny_model, tmp_path / "private")

    real = cluster.on_cluster

    def without_the_folder(engine, work, jobs, address):
        def jobs_once_it_is_gone():
            shutil.rmtree(private)
            yield from jobs

        return real(engine, work, jobs_once_it_is_gone(), address)

    monkeypatch.setattr(cluster, "on_cluster", without_the_folder)
    with loopback_cluster(2, tmp_path) as local:
        after_third_job(monkeypatch, lambda: psutil.Process(local.workers[0].pid).kill())
        found = run(treewright.load(private, threads=1), scheduler=local.scheduler_address)
        assert not [name for name in local.scheduler.worker_plugins if "treewright" in name]
    assert found == expected


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="Dask changes only glibc's allocator")
def test_a_dask_worker_reuses_the_memory_of_freed_arrays(run, tmp_path):
    def new_pages():
        import resource

        bytearray(4 << 20)
        before = resource.getrusage(resource.RUSAGE_THREAD).ru_minflt
        for _ in range(50):
            bytearray(4 << 20)
        return resource.getrusage(resource.RUSAGE_THREAD).ru_minflt - before

    with loopback_cluster(1, tmp_path) as local, local.get_client() as client:
        before = client.submit(new_pages, pure=False).result()
        run(scheduler=local.scheduler_address)
        assert client.submit(new_pages, pure=False).result() < before / 10


def test_a_scheduler_that_does_not_answer_is_named(run, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(treewright.TreewrightError, match="no Dask scheduler answers"):
            run(scheduler=f"tcp://127.0.0.1:{reserved.getsockname()[1]}")


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("stop", ["SIGKILL", "SIGINT"])
def test_a_killed_process_resumes(cli, tiny_model, prose, tmp_path, small_jobs, monkeypatch, stop):
    text = "\n\n".join(prose(150)).encode()
    output = tmp_path / "out.penn"
    # Judging the line breaks would wait for more text than this.
    options = ["parse", "--model", str(tiny_model), "--threads", "1", "--line-breaks", "space"]
    command = [sys.executable, "-c", SMALL_JOBS_MAIN, *options, "-o", output, "--workers", "2"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdin.write(text)
        process.stdin.flush()  # The input stays open, so the run cannot finish.
        while process.poll() is None and not (tmp_path / "out.penn.unfinished/state.json").exists():
            time.sleep(0.01)
        process.send_signal(getattr(signal, stop))
        # The workers hold this pipe too, so it closes only when none is left.
        assert b"Traceback" not in process.stderr.read()
    assert not output.exists()

    def fed(*words):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text)))
        return cli(*options, *words)

    assert "resuming" in fed("-o", output, "--resume").err
    assert output.read_text(encoding="utf-8") == fed().out


def test_a_closed_pipe_is_silent(tiny_model, prose, tmp_path):
    (tmp_path / "in.txt").write_text("\n\n".join(prose(50)), encoding="utf-8")
    command = [sys.executable, "-m", "treewright", "parse", "--model", tiny_model, "in.txt"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=tmp_path, **pipes) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_a_sentence_past_the_window_and_empty_documents_keep_their_places(parser):
    endless = "We packed " + ", ".join(f"{count} tin cups" for count in range(200)) + "."
    found = list(parser.parse_many(["Fog rose.", "", endless, " ", None, "🎈 Bells rang."]))
    assert [[len(tree.words) for tree in trees] for trees in found] == [[3], [], [802], [], [], [4]]
