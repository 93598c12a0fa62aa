"""Encoders as people have them: folders with parts missing, older tokenisers, and the hub."""

import http.server
import io
import shutil
import threading

import huggingface_hub
import pytest

import treewright
from treewright.parsers.parser import engine_of
from treewright.runtime.store.encoders import resolve_encoder


def without_tokenizer(encoder, folder):
    return shutil.copytree(encoder, folder, ignore=shutil.ignore_patterns("tokenizer*"))


@pytest.mark.parametrize("family", ["bert", "roberta", "xlm-roberta", "gpt2", "t5"])
def test_an_encoder_without_a_tokenizer_is_refused(
    family, make_encoder, cli, toy_treebank, tmp_path
):
    encoder = without_tokenizer(make_encoder(family), tmp_path / "encoder")
    trees = toy_treebank / "dev.mrg"
    for command in (["train", "--train", trees, "--encoder"], ["induce", "--trees", trees, "--lm"]):
        outcome = cli(*command, encoder, "--out", tmp_path / "model")
        assert outcome.status == 1
        assert "tokenizer files" in outcome.err.splitlines()[-1]
        assert not (tmp_path / "model").exists()


def test_an_encoder_that_lacks_weights_is_refused(make_encoder, train_tiny, tmp_path):
    encoder = shutil.copytree(make_encoder("distilbert"), tmp_path / "encoder")
    shutil.copy(make_encoder("distilbert", num_hidden_layers=1) / "model.safetensors", encoder)
    with pytest.raises(treewright.ModelError, match=r"lacks \d+ of the weights"):
        train_tiny(encoder=encoder)


@pytest.mark.parametrize(
    ("family", "saved_as", "file"),
    [
        ("t5", "T5EncoderModel", "spiece.model"),
        ("xlm-roberta", "XLMRobertaModel", "sentencepiece.bpe.model"),
    ],
)
def test_an_encoder_with_only_a_sentencepiece_file_trains(
    family, saved_as, file, train_tiny, toy_treebank, tmp_path
):
    import sentencepiece
    import transformers

    encoder, pieces = tmp_path / "encoder", io.BytesIO()
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "d_ff": 16}
    config = transformers.AutoConfig.for_model(family, vocab_size=200, **sizes)
    getattr(transformers, saved_as)(config).save_pretrained(encoder)
    sentencepiece.SentencePieceTrainer.train(
        input=toy_treebank / "raw.txt", model_writer=pieces, vocab_size=45, minloglevel=2
    )
    (encoder / file).write_bytes(pieces.getvalue())
    parser = treewright.load(train_tiny({"encoder.rank": 2}, encoder=encoder))
    assert parser.parse("We left.")[0].words == ["We", "left", "."]
    one, other = (
        engine_of(parser).model.readers[0].encoder.states([[w]])[-1][1] for w in ("the", "a")
    )
    assert (one != other).any()
    found = treewright.induce(toy_treebank / "dev.mrg", lm=encoder, out=tmp_path / "induced")
    assert found.unknown_words["encoder"] < 5


class Hub(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        status, code = {
            "gated": (401, "GatedRepo"),
            "absent": (401, "RepoNotFound"),
            "model": (404, "RevisionNotFound"),
            "forbidden": (403, ""),
        }[self.path.split("/owner/")[1].split("/")[0]]
        self.send_response(status)
        self.send_header("X-Error-Code", code)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("owner/gated", "it is gated; accept its terms on its page at the hub, then log in"),
        ("owner/absent", "no such model, or it is private; check the name, or log in"),
        ("owner/model@v9", "it has no revision 'v9'"),
        ("owner/forbidden", "access was refused (HTTP 403); log in"),
    ],
)
def test_the_hubs_errors_keep_their_cause(name, message, cli, tmp_path, monkeypatch):
    with http.server.HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        constants = huggingface_hub.constants
        monkeypatch.setattr(constants, "ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        outcome = cli("parse", "--model", name, "--text", "We left.")
        server.shutdown()
    assert outcome.status == 1
    assert message in outcome.err


def test_a_download_that_broke_off_is_finished_by_the_next_load(
    tiny_encoder, tmp_path, monkeypatch
):
    snapshot, calls = tmp_path / "models--owner--model" / "snapshots" / "abc", []

    def snapshot_download(name, revision, allow_patterns):
        calls.append(name)
        lacking = shutil.ignore_patterns(*["tokenizer_config.json"] * (len(calls) == 1))
        shutil.copytree(tiny_encoder, snapshot, ignore=lacking, dirs_exist_ok=True)
        if len(calls) == 1:
            raise OSError("connection reset")
        return snapshot

    def offline(*arguments, **rest):
        raise OSError("no route")

    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub, "snapshot_download", snapshot_download)
    monkeypatch.setattr(huggingface_hub, "model_info", offline)
    for _ in range(2):  # The part is never passed off as the whole.
        with pytest.raises(treewright.ModelError, match="cannot get owner/model"):
            resolve_encoder("owner/model@abc")
    monkeypatch.setattr(huggingface_hub, "model_info", lambda *arguments, **rest: None)
    for _ in range(2):
        assert (resolve_encoder("owner/model@abc")[1] / "tokenizer_config.json").is_file()
    assert len(calls) == 2
