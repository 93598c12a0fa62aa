"""CoNLL-U, the format of Universal Dependencies: reading its analyses, and writing a tree's."""

from __future__ import annotations

import itertools
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from treewright import limits
from treewright.errors import InputError
from treewright.files import PathLike
from treewright.formats.sources import display_name, extension, read_lines, read_start
from treewright.text.scripts import UNSPACED_LETTERS
from treewright.trees import Sentence, Tree
from treewright.trees.dependencies import Analysis, analyses_of, is_one_tree, spoken_leaves
from treewright.trees.empties import spoken
from treewright.trees.unbuilt import Unbuilt

WORD_ID = re.compile(r"([0-9]{1,9})(?:([-.])([0-9]{1,9}))?")
"""A word's, a multiword token's such as 1-2, or an empty node's such as 1.1."""
_COLUMNS = 10
_FIRST_WORD = re.compile(r"^1\t(?:[^\t\n]*\t){8}", re.MULTILINE)
_LETTER = rf"(?![{UNSPACED_LETTERS}])[^\W\d_]"
_SAME_TOKEN = rf"{_LETTER}\n{_LETTER}|[\w.]\n['’`´]{_LETTER}"  # Slow to compile.
"""Two words that touch, around a line break: "do n't" and "Ann 's", but not "5 km" or "l' eau"."""
_POSSESSIVE = "POS"
_SPACES = re.compile(r"\s+")


class Multiword(NamedTuple):
    """A token that is written as one, over the words from `start` up to `end`."""

    text: str
    start: int
    end: int


class ConlluSentence(NamedTuple):
    words: Sequence[str]
    tags: Sequence[str]
    analyses: Sequence[Analysis]
    """A lemma, part of speech or relation that the file leaves out is `_`."""
    multiwords: Sequence[Multiword] = ()
    line: int = 0


def is_conllu(source: PathLike) -> bool:
    return extension(source) == ".conllu" or bool(_FIRST_WORD.search(read_start(str(source))))


def read_conllu(source: PathLike, encoding: str = "utf-8") -> Iterator[ConlluSentence]:
    """Each sentence must be one tree. Empty nodes and enhanced dependencies are passed over."""
    lines = enumerate(read_lines(source, encoding), 1)
    for is_blank, block in itertools.groupby(lines, lambda numbered: numbered[1].isspace()):
        rows = [] if is_blank else [row for row in block if not row[1].startswith("#")]
        if rows:
            yield _sentence(rows, display_name(source))


def _sentence(rows: list[tuple[int, str]], source: str) -> ConlluSentence:
    words, tags, analyses, multiwords = list[str](), list[str](), list[Analysis](), []
    for number, line in rows:
        columns = [column.strip() for column in line.rstrip().split("\t")]
        found = WORD_ID.fullmatch(columns[0])
        cause = ""
        if len(columns) != _COLUMNS or not found or not columns[1]:
            cause = "not CoNLL-U, which has a word's number and nine more columns, between tabs"
        elif found[2] == ".":
            continue
        elif int(found[1]) != len(words) + 1:
            cause = f"word {len(words) + 1} should come next; a blank line must end each sentence"
        elif found[2]:
            multiwords.append(Multiword(columns[1], len(words), int(found[3])))
        elif not (columns[6].isdecimal() and len(columns[6]) < 10):
            cause = f"the head {columns[6]!r:.20} is no word's number; give a parsed file"
        elif len(words) == limits.SENTENCE_WORDS:
            cause = f"the sentence has over {limits.SENTENCE_WORDS:,} words; split it"
        else:
            _, word, lemma, upos, tag, features, head, relation, _, _ = columns
            place = int(head) - 1 if int(head) else None
            words.append(word)
            tags.append(tag)
            analyses.append(Analysis(lemma or "_", upos, features.strip("_"), place, relation))
        if cause:
            raise InputError.at(source, number, cause)
    starts = [token.start for token in multiwords[1:]] + [len(words)]
    if not all(own.start < own.end <= to for own, to in zip(multiwords, starts, strict=False)):
        raise InputError.at(source, rows[0][0], "a multiword token has the wrong range; mend it")
    if not (words and is_one_tree([analysis.head for analysis in analyses])):
        cause = "the sentence's heads form no tree; make one of them 0, and lead all others to it"
        raise InputError.at(source, rows[0][0], cause)
    return ConlluSentence(words, tags, analyses, multiwords, rows[0][0])


def to_conllu(tree: Tree) -> str:
    """A tree that has dependencies, without its `sent_id`. Nothing if it has no words."""
    if not tree:
        return ""
    if isinstance(tree, Unbuilt) and tree.parts:
        tags, analyses = tree.parts.tags, tree.analyses
    else:
        tags, analyses = [leaf.label for leaf in spoken_leaves(tree)], analyses_of(tree)
    if analyses is None:
        raise InputError("the tree has no dependencies; parse its text with --dependencies")
    sentence = spoken(tree.sentence)
    words, ends = sentence.words, _spaces_after(sentence)
    lines = [
        f"{number}\t{word}\t{lemma}\t{upos}\t{tag}\t{features or '_'}\t"
        f"{0 if head is None else head + 1}\t{relation}\t_\t{'_' if end else 'SpaceAfter=No'}"
        for number, word, tag, (lemma, upos, features, head, relation), end in zip(
            itertools.count(1), words, tags, analyses, ends
        )
    ]
    if _SPACES.search("".join(words)):
        lines = list(map(_tidy, lines, words, analyses))
    written = list(map(str.__add__, words, ends))
    for text, start, end in _multiwords(sentence, tags, ends):
        last = "_" if ends[end - 1] else "SpaceAfter=No"
        lines[start:end] = (line.rpartition("\t")[0] + "\t_" for line in lines[start:end])
        lines[start] = f"{start + 1}-{end}\t{text}" + "\t_" * 7 + f"\t{last}\n{lines[start]}"
        written[start:end] = [text + ends[end - 1]] + [""] * (end - start - 1)
    text = " ".join("".join(written).split())
    comments = f"# text = {text}\n# constituency = {tree}\n"
    return unicodedata.normalize("NFC", comments + "\n".join(lines))  # The format requires it.


def _spaces_after(sentence: Sentence) -> list[str]:
    spans = sentence.char_spans
    if type(sentence) is Sentence:  # Its offsets are those of its text, which saves time.
        return [
            " " if end < start else "" for (_, end), (start, _) in itertools.pairwise(spans)
        ] + [" "]
    return [" " if sentence.gap_before(place) else "" for place in range(1, len(spans))] + [" "]


def _tidy(line: str, word: str, analysis: Analysis) -> str:
    """A word may hold single spaces, but no tab or line break."""
    old = f"\t{word}\t{analysis.lemma}\t"
    word, lemma = (_SPACES.sub(" ", text).strip() or "_" for text in (word, analysis.lemma))
    return line.replace(old, f"\t{word}\t{lemma}\t", 1)


def _multiwords(sentence: Sentence, tags: Sequence[str], ends: Sequence[str]) -> list[Multiword]:
    words, spans, found = sentence.words, sentence.char_spans, list[list[int]]()
    for place in (place for place, end in enumerate(ends) if not end):
        is_joined = (
            spans[place][1] > spans[place + 1][0]  # Spelled out of a contraction.
            or tags[place + 1] == _POSSESSIVE
            or re.match(_SAME_TOKEN, f"{words[place][-1]}\n{words[place + 1]}")
        )
        if is_joined and found and found[-1][1] == place + 1:
            found[-1][1] += 1
        elif is_joined:
            found.append([place, place + 2])
    tokens = (Multiword(sentence.text_of(start, end), start, end) for start, end in found)
    return [token for token in tokens if len(token.text.split()) == 1]


def with_sent_id(lines: str, name: int | str) -> str:
    return f"# sent_id = {name}\n{lines}"
