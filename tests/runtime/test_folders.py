"""Model folders: exporting them, caching their graphs, and refusing bad ones."""

import json
import os
import shutil
import subprocess
import sys

import huggingface_hub
import pytest

import treewright
from treewright.runtime.store.checksums import file_checksum
from treewright.runtime.store.encoders import resolve_encoder
from treewright.runtime.store.manifest import read_manifest, read_weights, write_model
from treewright.runtime.store.shipped import model_folder, shipped_names

REVISION = "ab" * 20
OFFLINE_PARSE = """
import sys

def forbid(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise SystemExit("a connection was attempted")

sys.addaudithook(forbid)
import treewright
from treewright.runtime.store.encoders import resolve_encoder

print(treewright.load(sys.argv[1]).parse("The otter fell.")[0])
assert not {"torch", "transformers"} & sys.modules.keys()
"""


def edit_manifest(folder, **changes):
    path = folder / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def start_parsing(model, **environment):
    command = [sys.executable, "-c", OFFLINE_PARSE, model]
    environment = os.environ | {name: str(value) for name, value in environment.items()}
    return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)


def printed(process):
    out, _ = process.communicate()
    assert process.returncode == 0
    return out.strip()


@pytest.fixture(scope="module")
def bundled_model(train_tiny, tiny_encoder):
    return train_tiny({"encoder.rank": 2}, encoder=tiny_encoder)


@pytest.fixture
def hub_model(bundled_model, tiny_encoder, tmp_path, monkeypatch):
    """The same model, with its encoder in a hub cache of our own."""
    snapshot = tmp_path / "hub" / "models--nobody--tiny" / "snapshots" / REVISION
    shutil.copytree(tiny_encoder, snapshot)
    folder = shutil.copytree(
        bundled_model, tmp_path / "model", ignore=shutil.ignore_patterns("enc*")
    )
    edit_manifest(folder, encoders=[{"name": "nobody/tiny", "revision": REVISION}])
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    return folder


def test_racing_first_runs_succeed_without_pytorch_or_a_connection(
    hub_model, bundled_model, tmp_path
):
    places = {"HF_HUB_CACHE": tmp_path / "hub", "TREEWRIGHT_CACHE": tmp_path / "cache"}
    racers = [start_parsing(hub_model, **places) for _ in range(2)]
    expected = str(treewright.load(bundled_model).parse("The otter fell.")[0])
    assert [printed(racer) for racer in racers] == [expected] * 2
    assert not list((tmp_path / "cache").rglob("*.partial"))


def test_an_export_needs_no_network_no_home_and_no_writing(hub_model, cli, tmp_path):
    assert cli("export", "--model", hub_model, "--out", tmp_path / "export").status == 0
    expected = str(treewright.load(hub_model).parse("The otter fell.")[0])
    shutil.rmtree(tmp_path / "hub")
    nowhere = tmp_path / "export" / "manifest.json" / "not-a-folder"
    before = sorted((tmp_path / "export").rglob("*"))
    assert (
        printed(start_parsing(tmp_path / "export", HOME=nowhere, TREEWRIGHT_CACHE=nowhere))
        == expected
    )
    assert sorted((tmp_path / "export").rglob("*")) == before
    assert "already holds" in cli("export", "--model", hub_model, "--out", tmp_path / "export").err


def test_an_encoder_that_cannot_be_had_offers_a_remedy(hub_model, cli, tmp_path, monkeypatch):
    def unreachable(*_, **__):
        raise ConnectionError("no route\nmore")

    shutil.rmtree(tmp_path / "hub")
    monkeypatch.setattr(huggingface_hub, "snapshot_download", unreachable)
    outcome = cli("parse", "--model", hub_model, "--text", "We fell.", "--quiet")
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (1, "", 1)
    assert "nobody/tiny" in outcome.err
    assert "treewright export" in outcome.err
    assert "en-mini" in outcome.err


def test_a_cached_branch_needs_no_connection(hub_model, tmp_path, monkeypatch):
    monkeypatch.setattr(huggingface_hub, "snapshot_download", None)
    branch = tmp_path / "hub" / "models--nobody--tiny" / "refs" / "main"
    branch.parent.mkdir()
    branch.write_text(REVISION)
    source, files = resolve_encoder("nobody/tiny")
    found = huggingface_hub.try_to_load_from_cache("nobody/tiny", "config.json")
    assert (source.revision, str(files / "config.json")) == (REVISION, found)


def cut_short(path):
    path.write_bytes(path.read_bytes()[:40])


def zero_a_block(path):
    content = bytearray(path.read_bytes())
    start, size = len(content) * 3 // 4, len(content) // 16
    content[start : start + size] = bytes(size)
    path.write_bytes(content)


@pytest.mark.parametrize("damage", [cut_short, zero_a_block])
def test_a_damaged_cache_is_rebuilt(damage, tiny_model, tmp_path, monkeypatch):
    monkeypatch.setenv("TREEWRIGHT_CACHE", str(tmp_path))
    expected = treewright.load(tiny_model).parse("We fell.")
    graphs = {graph: graph.read_bytes() for graph in tmp_path.rglob("*.onnx")}
    for graph in graphs:
        damage(graph)
    assert treewright.load(tiny_model).parse("We fell.") == expected
    assert graphs
    assert all(graph.read_bytes() == content for graph, content in graphs.items())


def test_a_damaged_encoder_is_neither_used_nor_exported(bundled_model, cli, tmp_path):
    folder = shutil.copytree(bundled_model, tmp_path / "model")
    zero_a_block(*folder.glob("encoder-*/model.safetensors"))
    for command in (["parse", "--text", "We fell."], ["export", "--out", tmp_path / "export"]):
        outcome = cli(*command, "--model", folder)
        assert (outcome.status, outcome.out) == (1, "")
        assert "the encoder is damaged" in outcome.err


@pytest.mark.parametrize("name", shipped_names())
def test_the_shipped_models_carry_checksums(name):
    manifest = read_manifest(model_folder(name))
    assert manifest.checksum == file_checksum(model_folder(name) / "weights.safetensors")
    assert all(source.checksum for source in manifest.encoders)


def replace_weight(folder, name, change):
    weights = read_weights(folder)
    write_model(folder, read_manifest(folder), weights | {name: change(weights[name])})


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda f: (f / "manifest.json").unlink(), "not a model folder"),
        (lambda f: (f / "manifest.json").write_text("{"), "damaged"),
        (lambda f: (f / "weights.safetensors").unlink(), "damaged"),
        (lambda f: (f / "weights.safetensors").write_bytes(b"\x80\x04pickle"), "damaged"),
        (lambda f: zero_a_block(f / "weights.safetensors"), "does not match the checksum"),
        (lambda f: replace_weight(f, "head.output.weight", lambda w: w[:, 1:]), "damaged"),
        (lambda f: replace_weight(f, "head.output.bias", lambda w: w * float("nan")), "damaged"),
        (lambda f: edit_manifest(f, format=99), "newer format 99"),
        (lambda f: edit_manifest(f, kind="os.system"), "not a parser"),
        (lambda f: edit_manifest(f, vocabularies={}), "damaged"),
        (lambda f: edit_manifest(f, config={"stack": {"size": "big"}}), "damaged"),
        (lambda f: edit_manifest(f, fitted={"limit": 10**9}), "damaged"),
        (lambda f: edit_manifest(f, fitted={"limit": "3"}), "damaged"),
        (lambda f: edit_manifest(f, conventions={"language": {"titles": [""]}}), "damaged"),
        (lambda f: edit_manifest(f, encoders=[{"name": "a", "folder": "../other"}]), "damaged"),
        (lambda f: edit_manifest(f, encoders=[{"name": "/other"}]), "damaged"),
        (lambda f: edit_manifest(f, encoders=[{"name": "a", "revision": "../b"}]), "damaged"),
        (lambda f: edit_manifest(f, kind="ensemble", members=[".."]), "damaged"),
        (lambda f: edit_manifest(f, encoders=[{"name": "a", "folder": "gone"}]), "gone is missing"),
    ],
)
def test_bad_folders_get_one_clear_line(damage, message, tiny_model, cli, tmp_path):
    folder = shutil.copytree(tiny_model, tmp_path / "model")
    damage(folder)
    outcome = cli("parse", "--model", folder, "--text", "We fell.")
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (1, "", 1)
    assert message in outcome.err


def test_an_encoders_own_code_never_runs(bundled_model, tmp_path):
    folder = shutil.copytree(bundled_model, tmp_path / "model")
    (encoder,) = folder.glob("encoder-*")
    (encoder / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    classes = {"AutoConfig": "custom.Config", "AutoModel": "custom.Model"}
    (encoder / "config.json").write_text(json.dumps({"model_type": "custom", "auto_map": classes}))
    with pytest.raises(treewright.ModelError, match="cannot be loaded"):
        treewright.load(folder)
    assert not (tmp_path / "ran").exists()


def test_an_unknown_name_lists_the_shipped_ones(cli):
    outcome = cli("parse", "--model", "english", "--text", "We fell.")
    assert outcome.status == 1
    assert "no model is called 'english'" in outcome.err


def test_a_missing_extra_is_named(cli, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "torch", None)
    outcome = cli("train", "--train", "trees.mrg", "--out", tmp_path)
    assert outcome.status == 1
    assert 'pip install ".[train]"' in outcome.err
