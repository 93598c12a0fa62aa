"""`train_charlm()`: forward and backward character language models, from raw text."""

from __future__ import annotations

from typing import Unpack

import msgspec

from treewright.errors import InputError
from treewright.files import PathLike, fingerprint
from treewright.formats.sources import Paths, expand, read_lines
from treewright.runtime.store.settings import configure
from treewright.text.normalize import normalize_words
from treewright.text.sentences import split_sentences
from treewright.training.config import RunKeywords, TrainingOptions
from treewright.training.raw_sentences import hold_out
from treewright.training.reports import report_saved
from treewright.training.run_folder import RunFolder
from treewright.trees.conventions import with_tokenizer

_LONGEST_WORDS = 200


def train_charlm(text: Paths, *, out: PathLike, **keywords: Unpack[RunKeywords]) -> float:
    """Train on text with a paragraph a line. Returns bits a character, on held-out sentences.

    A parser uses the folder `out` through the setting `inputs.charlm`.
    """
    options = TrainingOptions.of(keywords)
    run = RunFolder(out, resume=options.resume)
    from treewright.training.charlm_task import CharLMConfig, CharLMTask
    from treewright.training.loop import make_model

    device, whole = options.device(), configure(CharLMConfig, options.settings)
    sources, language = expand(text), with_tokenizer("en", whole.tokenizer)
    sentences = [
        normalize_words(sentence.words[:_LONGEST_WORDS])
        for source in sources
        for line in read_lines(source, options.encoding)
        for sentence in split_sentences(line, language)
    ]
    if len(sentences) < 2:
        raise InputError(f"{', '.join(sources)}: has fewer than two sentences; give more text")
    identity = msgspec.to_builtins(whole) | {"text": fingerprint(*sentences)}
    dev = hold_out(sentences)
    make_model(run, identity, lambda: CharLMTask(whole, sentences, dev, device))
    return report_saved(run.path, "cost in bits a character")
