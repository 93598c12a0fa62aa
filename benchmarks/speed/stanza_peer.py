"""Stanza's constituency parser, for parsers.py to time. Needs `pip install stanza peft`.

It runs without its tagger, character models and word vectors, which flatters it.
"""

from __future__ import annotations

import contextlib
import logging
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any
from unittest import mock

from treewright import Tree

BATCH = 50


class _OutOfTimeError(Exception):
    pass


def brackets(trees: Sequence[Tree]) -> str:
    """Every peer wants exactly one phrase under the root."""
    usual = (len(tree.children) == 1 and tree.phrases() for tree in trees)
    tops = (
        t.children[0] if u else Tree("S", t.children) for t, u in zip(trees, usual, strict=True)
    )
    return "".join(f"(ROOT {top})\n" for top in tops)


def _flags(trees: Sequence[Tree], encoder: str, folder: Path) -> list[str]:
    import torch
    from stanza.models.common.pretrain import Pretrain, PretrainedWordVocab

    (folder / "train.mrg").write_text(brackets(trees), encoding="utf-8")
    (folder / "dev.mrg").write_text(brackets(trees[:1]), encoding="utf-8")
    words = PretrainedWordVocab(["the"])
    Pretrain(vocab=words, emb=torch.zeros(len(words), 2)).save(str(folder / "vectors.pt"))
    return [
        *("--mode", "train", "--shorthand", "en_masc", "--cpu", "--save_dir", str(folder)),
        *("--no_retag", "--tag_embedding_dim", "0", "--bert_model", encoder),
        *("--bert_finetune", "--stage1_bert_finetune", "--use_peft"),
        *("--train_file", str(folder / "train.mrg"), "--eval_file", str(folder / "dev.mrg")),
        *("--wordvec_pretrain_file", str(folder / "vectors.pt")),
    ]


def train(trees: Sequence[Tree], encoder: str, seconds: float) -> tuple[Any, float]:
    """Train with LoRA. Returns the model, and the words trained on in a second."""
    from stanza.models import constituency_parser
    from stanza.models.constituency import parser_training

    one_batch = parser_training.train_model_one_batch
    trained, words, started, elapsed = None, 0, 0.0, 0.0

    def batch(epoch: int, index: int, model: Any, items: Any, *rest: Any) -> Any:
        nonlocal trained, words, started, elapsed
        started = started or time.perf_counter()
        trained, elapsed = model, time.perf_counter() - started
        if elapsed >= seconds:
            raise _OutOfTimeError
        words += sum(len(item.preterminals) for item in items)
        return one_batch(epoch, index, model, items, *rest)

    for name in ("stanza", "stanza.constituency.trainer"):
        logging.getLogger(name).setLevel(logging.ERROR)
    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.multiple(
            parser_training,
            EvaluateParser=lambda **_: contextlib.nullcontext(),  # Its scorer needs Java.
            run_dev_set=lambda *_: (0.0, None, None),
            train_model_one_batch=batch,
        ),
        contextlib.suppress(_OutOfTimeError),
    ):
        constituency_parser.main(_flags(trees, encoder, Path(folder)))
    return trained, words / elapsed if words else 0.0


def parsing(gold: Sequence[Tree], encoder: str) -> Callable[[Sequence[Tree]], object]:
    """A function that parses the words of one batch of these trees.

    Every action is scored, and the gold one is taken. So the parser needs no training to take
    as many steps as an accurate one, and is spared its search for a legal action.
    """
    from stanza.models.constituency.tree_reader import read_trees

    model = train(gold, encoder, 0)[0].eval()
    trees = dict(zip(map(id, gold), read_trees(brackets(gold)), strict=True))
    build = model.build_batch_from_trees_with_gold_sequence

    def parse(batch: Sequence[Tree]) -> object:
        own = (trees[id(tree)] for tree in batch)
        return model.parse_sentences_no_grad(own, build, BATCH, model.predict_gold)

    return parse
