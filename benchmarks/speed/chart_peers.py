"""SuPar's CRF parser and benepar, for parsers.py to time.

Both are untrained, with their usual sizes and the treebank's labels: a chart parser does the same
work whatever its weights. Each function gives another, which parses one batch of trees' words.
"""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from unittest import mock

from benchmarks.speed.stanza_peer import brackets
from treewright import Tree
from treewright.trees.labels import escape

Parse = Callable[[Sequence[Tree]], object]


def supar(gold: Sequence[Tree], encoder: str | None) -> Parse:
    """On a transformer, or else on its own character and word LSTMs."""
    import torch
    from supar import CRFConstituencyParser

    reading = {"encoder": "bert", "bert": encoder} if encoder else {"encoder": "lstm"}
    with tempfile.TemporaryDirectory() as folder:
        train = Path(folder, "train.mrg")
        train.write_text(brackets(gold), encoding="utf-8")
        parser = CRFConstituencyParser.build(
            f"{folder}/model", train=str(train), build=True, embed=None, feat=["char"], **reading
        )

    def parse(batch: Sequence[Tree]) -> object:
        # Its sampler passes an argument that PyTorch has dropped. Marginals would slow it.
        with mock.patch.object(torch.utils.data.Sampler, "__init__", lambda *_: None):
            # It reads words as brackets, where a last backslash would escape the closing one.
            words = [[escape(word).replace("\\", "/") for word in tree.words] for tree in batch]
            return parser.predict(words, buckets=1, mbr=False, verbose=False).trees

    return parse


def benepar(gold: Sequence[Tree], encoder: str) -> Parse:
    """With the two layers of attention over the encoder that its published models have."""
    import nltk
    import transformers
    from benepar import InputSentence, decode_chart, nkutil, parse_chart

    settings = nkutil.HParams(
        use_chars_lstm=False, use_pretrained=True, pretrained_model=encoder, use_encoder=True,
        d_model=1024, num_layers=2, num_heads=8, d_kv=64, d_ff=2048, encoder_max_len=512,
        morpho_emb_dropout=0.2, attention_dropout=0.2, relu_dropout=0.1, residual_dropout=0.2,
        force_root_constituent=True, predict_tags=True, d_label_hidden=256, d_tag_hidden=256,
        tag_loss_scale=5.0,
    )  # fmt: skip
    trees = map(nltk.Tree.fromstring, brackets(gold).splitlines())
    labels = decode_chart.ChartDecoder.build_vocab(trees)
    tags = {tag: n for n, tag in enumerate(sorted({tag for tree in gold for tag in tree.tags}))}

    def framed(tokenizer: transformers.PreTrainedTokenizerBase, ids: list[int]) -> list[int]:
        return [tokenizer.cls_token_id, *ids, tokenizer.sep_token_id]

    # It asks for a method that transformers 5 has dropped.
    base, method = transformers.PreTrainedTokenizerBase, "build_inputs_with_special_tokens"
    with mock.patch.object(base, method, framed, create=True):
        parser = parse_chart.ChartParser(tags, labels, None, settings)

    def parse(batch: Sequence[Tree]) -> object:
        inputs = [
            InputSentence(words, [True] * len(words), escaped_words=words)
            for words in (tree.words for tree in batch)
        ]
        return parser.parse(inputs)

    return parse
