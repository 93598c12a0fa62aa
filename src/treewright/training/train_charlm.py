"""`train_charlm()`: forward and backward character language models, from raw text."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import msgspec

from treewright.errors import InputError, require_extra
from treewright.files import PathLike
from treewright.formats.sources import Paths, expand, read_lines
from treewright.progress import log
from treewright.runtime.model import thread_count
from treewright.runtime.store.cache import digest
from treewright.runtime.store.manifest import read_manifest
from treewright.runtime.store.settings import configure
from treewright.text.normalize import normalize_words
from treewright.text.sentences import split_sentences
from treewright.training.config import merged_settings
from treewright.training.raw_sentences import hold_out
from treewright.training.reports import write_card
from treewright.training.run_folder import RunFolder
from treewright.trees.conventions import with_tokenizer

_LONGEST_WORDS = 200


def train_charlm(
    text: Paths,
    *,
    out: PathLike,
    steps: int | None = None,
    minutes: float | None = None,
    seed: int | None = None,
    config: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    resume: bool = False,
    encoding: str = "utf-8",
    threads: int | None = None,
    device: str = "cpu",
) -> float:
    """Train on text with a paragraph a line. Returns bits a character, on held-out sentences.

    A parser uses the folder `out` through the setting `inputs.charlm`.
    """
    require_extra("train", "training")
    run = RunFolder(out, resume=resume)
    from treewright.runtime.backends.torch_ops import torch_device
    from treewright.training.charlm_task import CharLMConfig, CharLMTask
    from treewright.training.loop import fit

    hardware = torch_device(device, thread_count(threads))
    whole = configure(CharLMConfig, merged_settings(config, settings, {}, steps, minutes, seed))
    sources, language = expand(text), with_tokenizer("en", whole.tokenizer)
    sentences = [
        normalize_words(sentence.words[:_LONGEST_WORDS])
        for source in sources
        for line in read_lines(source, encoding)
        for sentence in split_sentences(line, language)
    ]
    if len(sentences) < 2:
        raise InputError(f"{', '.join(sources)}: has fewer than two sentences; give more text")
    with run.claim(msgspec.to_builtins(whole) | {"text": digest(*sentences)}):
        if not run.finished:
            dev = hold_out(sentences)
            task = CharLMTask(whole, sentences, dev, hardware)
            fit(task, whole.training, run)
            write_card(run.path, task.metric)
            run.finish()
    score = read_manifest(run.path).dev_score or 0.0
    log.info("Saved %s, with %.2f bits a character on dev", run.path, score)
    return score
