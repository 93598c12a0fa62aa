"""`train_charlm()`: forward and backward character language models, from raw text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, Unpack

import msgspec

from treewright.errors import InputError
from treewright.files import PathLike, fingerprint
from treewright.formats.sources import Paths, expand, read_lines
from treewright.runtime.store.settings import configure
from treewright.text.normalize import normalize_words
from treewright.text.sentences import split_sentences
from treewright.training.config import RunKeywords, TrainingOptions
from treewright.training.older_runs import older_dev_sentences
from treewright.training.reports import report_saved
from treewright.training.sampling import hold_out, unseen
from treewright.trees.conventions import with_tokenizer

_LONGEST_WORDS = 200


class _Stretch(NamedTuple):
    words: Sequence[str]


def train_charlm(text: Paths, *, out: PathLike, **keywords: Unpack[RunKeywords]) -> float | None:
    """Train on text with a paragraph a line. Returns bits a character, on held-out sentences.

    A parser uses the folder `out` through the setting `inputs.charlm`.
    """
    run, options = TrainingOptions.of(keywords).open(out)
    from treewright.training.charlm_task import CharLMConfig, CharLMTask
    from treewright.training.loop import make_model

    device, whole = options.device(), configure(CharLMConfig, options.settings)
    sources, language = expand(text), with_tokenizer("en", whole.tokenizer)
    sentences = [
        _Stretch(normalize_words(sentence.words[start : start + _LONGEST_WORDS]))
        for source in sources
        for line in read_lines(source, options.encoding)
        for sentence in split_sentences(line, language)
        for start in range(0, 1 if run.is_older else len(sentence.words), _LONGEST_WORDS)
    ]
    if len(sentences) < 2:
        raise InputError(f"{', '.join(sources)}: has fewer than two sentences; give more text")
    identity = msgspec.to_builtins(whole) | {"text": fingerprint(*(s.words for s in sentences))}
    if run.is_older:
        held = unseen(older_dev_sentences(sentences), [sentences], "sentences")
    else:
        held = hold_out([sentences], "sentences")
    train, dev = ([stretch.words for stretch in own] for own in (sentences, held))
    make_model(run, identity, lambda: CharLMTask(whole, train, dev, device))
    return report_saved(run.path, "cost in bits a character")
