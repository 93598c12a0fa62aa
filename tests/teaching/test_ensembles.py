import json

import pytest

import treewright
from treewright import ModelError, UsageError
from treewright.teaching import ensembles
from treewright.teaching.ensembles import member_settings


def manifest(folder):
    return json.loads((folder / "manifest.json").read_text())


def sentences(path):
    return [tuple(tree.words) for tree in treewright.read_trees(path)]


def parsed(model, words):
    return list(treewright.load(model, threads=1).parse_tokens(words))


def test_a_model_ensembled_with_itself_gives_its_own_trees(train_tiny, toy_treebank):
    model = train_tiny(steps=12)  # Still unsure of itself.
    words = [(*own, *own[::-1]) for own in sentences(toy_treebank / "train.mrg")]
    assert parsed([model] * 3, words) == parsed(model, words)


def test_five_members_run_their_frozen_encoder_once(tiny_options, tiny_encoder, encoded, tmp_path):
    settings = tiny_options["settings"] | {"encoder": {"tuning": "frozen"}}
    options = tiny_options | {"encoder": tiny_encoder, "settings": settings}
    treewright.train_ensemble(out=tmp_path, vary="layers", **options)
    # Dev sentences are parsed again at the end, to score the saved ensemble.
    only_in_train = {*sentences(options["train"])} - {*sentences(options["dev"])}
    assert len(only_in_train) > 50
    assert {encoded[words] for words in only_in_train} == {1}

    members = [tmp_path / name for name in manifest(tmp_path)["members"]]
    assert [manifest(m)["config"]["encoder"]["mixed_layers"] for m in members] == [6, 5, 4, 3, 2]
    copies = [next(member.glob("encoder-*/model.safetensors")) for member in members]
    assert all(copy.samefile(copies[0]) for copy in copies)
    assert not (tmp_path / "features").exists()

    parser = treewright.load(tmp_path, threads=1)
    encoded.clear()
    trees = list(parser.parse_tokens(only_in_train))
    assert encoded == dict.fromkeys(only_in_train, 1)
    assert trees == parsed(members, only_in_train)


def test_an_interrupted_ensemble_resumes_to_the_same_model(tiny_options, tmp_path, monkeypatch):
    options = tiny_options | {"members": 2, "vary": "trees", "dev": None}
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    score = treewright.train_ensemble(out=whole, **options)
    train = ensembles.train_parser

    def stopping(files, out, options):
        if out.name == "member-2":
            raise KeyboardInterrupt
        return train(files, out, options)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(ensembles, "train_parser", stopping)
        treewright.train_ensemble(out=broken, **options)
    written = (broken / "member-1" / "weights.safetensors").stat().st_mtime_ns
    with pytest.raises(UsageError, match="--resume"):
        treewright.train_ensemble(out=broken, **options)
    with pytest.raises(UsageError, match="other members"):
        treewright.train_ensemble(out=broken, resume=True, **options | {"members": 3})
    assert treewright.train_ensemble(out=broken, resume=True, **options) == score
    assert (broken / "member-1" / "weights.safetensors").stat().st_mtime_ns == written
    for name in ("manifest.json", "member-2/weights.safetensors"):
        assert (broken / name).read_bytes() == (whole / name).read_bytes()


def test_the_command_writes_a_model_with_its_own_score(cli, toy_treebank, tmp_path):
    dev, out = tmp_path / "dev.mrg", tmp_path / "pair"
    # A dev tree that is also trained on would be left out of the run's score.
    seen, every = ((toy_treebank / f"{p}.mrg").read_text().splitlines() for p in ("train", "dev"))
    dev.write_text("\n".join(tree for tree in every if tree not in seen))
    sizes = ("context.lstm_size", "context.size", "stack.size", "inputs.affix_size")
    flags = [word for key in sizes for word in ("--set", f"{key}=8")]
    done = cli(
        "train-ensemble", "--train", toy_treebank / "train.mrg", "--dev", dev, "--out", out,
        "--members", 2, "--system", "top-down", "--encoder", "none", "--steps", 6, "--threads", 1,
        *flags,
    )  # fmt: skip
    assert (done.status, done.out) == (0, "")
    (tmp_path / "trees").write_text(cli("parse", dev, "--model", out, "--threads", 1).out)
    assert manifest(out)["dev_score"] == round(treewright.evaluate(dev, tmp_path / "trees").f1, 2)
    assert "ensemble" in (out / "README.md").read_text()


def test_members_differ_as_asked():
    def column(vary, key):
        return [plan.get(key) for plan in member_settings({"training.seed": 7}, 3, vary)]

    assert column("seed", "training.seed") == column("layers", "training.seed") == [7, 8, 9]
    assert column("layers", "encoder.mixed_layers") == [4, 3, 2]
    assert column("trees", "data.resample") == [None, 8, 9]
    assert column("seed", "data.resample") == column("seed", "encoder.mixed_layers") == [None] * 3


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"members": 1}, "at least 2 members"),
        ({"vary": "colour"}, "seed, layers, trees"),
        ({"vary": "layers"}, "no layers to mix"),
        ({"system": "chart", "settings": {}}, "chart parsers cannot be ensembled"),
        ({"settings": {"stack.sise": 3}}, "stack.size"),
        ({"train": "no-such.mrg"}, "no such file"),
    ],
)
def test_a_mistake_is_named_and_leaves_the_folder_free(tiny_options, tmp_path, change, message):
    with pytest.raises(treewright.TreewrightError, match=message):
        treewright.train_ensemble(out=tmp_path, **tiny_options | change)
    assert not list(tmp_path.iterdir())


def test_members_that_do_not_fit_are_told_apart(tiny_model, train_tiny, toy_treebank, tmp_path):
    with pytest.raises(ModelError, match=r"different systems \(in-order, top-down\)"):
        treewright.load([tiny_model, train_tiny(system="top-down", steps=1)])
    renamed = tmp_path / "renamed.mrg"
    renamed.write_text((toy_treebank / "train.mrg").read_text().replace("(PP ", "(PREP "))
    with pytest.raises(ModelError, match=r"different labels \(PP, PREP\)"):
        treewright.load([tiny_model, train_tiny(train=renamed, dev=None, steps=1)])
