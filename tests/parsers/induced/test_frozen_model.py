import json
import shutil

import numpy as np
import pytest

from treewright import ModelError
from treewright.parsers.induced.frozen_model import ActivationReader
from treewright.runtime.model import Runtime

FAMILIES = {
    "bert": {},
    "roberta": {},
    "xlm-roberta": {},
    "electra": {"embedding_size": 16},
    "gpt2": {},
    "ctrl": {"dff": 16},
    "xlm": {"pad_index": 1},
    "bart": {
        "decoder_layers": 1,
        "decoder_attention_heads": 2,
        "encoder_ffn_dim": 16,
        "decoder_ffn_dim": 16,
    },
    "t5": {"d_ff": 16, "d_kv": 8, "num_decoder_layers": 1},
}
SENTENCES = [["the", "xyz", "otter", "fell"], ["we"], ["a", "lamp"] * 5]


def read(folder, sentences, layers=2):
    found = dict(ActivationReader(folder, Runtime(threads=1)).read(sentences, layers))
    return [found[index] for index in range(len(sentences))]


def check_family(folder):
    """Neither a sentence's neighbours nor the layers above change its attention."""
    whole = read(folder, SENTENCES)[0]
    assert whole.attention.shape == (2, 2, 4, 4)
    assert whole.states.shape == (2, 4, 32)
    assert 0 < whole.attention.sum(axis=3).min() <= whole.attention.sum(axis=3).max() < 1.001
    (alone,) = read(folder, SENTENCES[:1], layers=1)
    np.testing.assert_allclose(alone.attention, whole.attention[:1], atol=1e-5)


@pytest.mark.parametrize("family", FAMILIES)
def test_every_family_is_read(make_encoder, family):
    check_family(make_encoder(family, **FAMILIES[family]))


def test_xlnet_which_has_no_window_is_read(tiny_encoder, tmp_path):
    from transformers import XLNetConfig, XLNetModel

    for file in tiny_encoder.glob("tokenizer*"):
        shutil.copy(file, tmp_path)
    config = XLNetConfig(vocab_size=200, d_model=32, n_layer=2, n_head=2, d_inner=16)
    XLNetModel(config).save_pretrained(tmp_path)
    check_family(tmp_path)


def test_a_tokeniser_without_offsets_or_special_tokens_is_read(make_encoder):
    folder = make_encoder("ctrl", **FAMILIES["ctrl"])
    for file in folder.glob("tokenizer*"):
        file.unlink()
    pieces = ["<unk>", *(letter + more for letter in "aefhlmoprtwxyz" for more in ("", "@@"))]
    (folder / "vocab.json").write_text(json.dumps({piece: i for i, piece in enumerate(pieces)}))
    (folder / "merges.txt").write_text("#version\n")
    check_family(folder)


def test_a_word_sums_its_columns_and_averages_its_rows(tiny_encoder):
    from transformers import AutoModel, AutoTokenizer

    network = AutoModel.from_pretrained(tiny_encoder, attn_implementation="eager")
    inputs = AutoTokenizer.from_pretrained(tiny_encoder)("the xyz otter", return_tensors="pt")
    pieces = network(**inputs, output_attentions=True).attentions[1][0, 1].detach().numpy()
    words = [slice(1, 2), slice(2, 5), slice(5, 6)]
    expected = [[pieces[row, column].sum(axis=1).mean() for column in words] for row in words]
    (activations,) = read(tiny_encoder, [["the", "xyz", "otter"]])
    np.testing.assert_allclose(activations.attention[1, 1], expected, atol=1e-5)


def test_a_sentence_past_the_window_is_read_in_parts(tiny_encoder):
    long, start = read(tiny_encoder, [["otter"] * 70 + ["z" * 90], ["otter"] * 62])
    assert long.attention.shape == (2, 2, 71, 71)
    np.testing.assert_allclose(long.attention[..., :62, :62], start.attention, atol=1e-5)
    assert not long.attention[..., :62, 62:].any()


def test_unknown_words_are_told_and_special_tokens_stay_text(tiny_encoder):
    words = ["otter", "xyz", "川", "\u200b", "[UNK]"]
    reader = ActivationReader(tiny_encoder, Runtime(threads=1))
    assert reader.unknown(words) == [False, False, True, True, False]
    assert read(tiny_encoder, [words])[0].attention.min() > 0


def test_a_model_without_attention_is_refused(make_encoder):
    folder = make_encoder("mamba", state_size=2)
    with pytest.raises(ModelError, match="does not return attention"):
        read(folder, SENTENCES[:1])
