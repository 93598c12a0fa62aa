"""Sentences from running text, from a line, or from the caller's own tokens."""

from __future__ import annotations

import itertools
import numbers
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from treewright import limits
from treewright.errors import InputError
from treewright.progress import log
from treewright.text.boundaries import Passage, sentencex_ends
from treewright.text.english import english_ends
from treewright.text.hyphenation import joined_tokens
from treewright.text.line_breaks import LineBreaks
from treewright.text.lists import find_lists
from treewright.text.normalize import restore_brackets
from treewright.text.passages import lines_of, passages
from treewright.text.shapes import CharSpan, shape
from treewright.text.tokens import token_spans
from treewright.trees import Sentence
from treewright.trees.conventions import Language

_BREAK = re.compile("[ 。！？，、།]")  # Some scripts have stops but no spaces.
_LINE_END = re.compile(r"[\r\n]")
_SPACED_TOKEN = re.compile(r"[^ \t\r\n\f\v]+")


def split_sentences(
    text: object, language: Language, line_breaks: LineBreaks = "auto"
) -> Iterator[Sentence]:
    """The sentences of one document. A missing value, such as None or NaN, has none."""
    if isinstance(text, str):
        for offset, passage in passages(map(_within_limit, lines_of(text)), line_breaks):
            yield from split_passage(passage, offset, language)
    elif not _is_missing(text):
        raise InputError(f"a document must be a string, not {type(text).__name__}; convert it")


def _is_missing(value: object) -> bool:
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return True
    return isinstance(value, numbers.Real) and value != value


def _within_limit(line: str) -> str:
    if len(line.rstrip("\r\n")) > limits.LINE_CHARACTERS:
        raise InputError(
            f"a line is over the limit of {limits.LINE_CHARACTERS:,} characters; add line breaks"
        )
    return line


def split_passage(
    text: str, offset: int, language: Language, warn: Callable[[str], object] = log.warning
) -> Iterator[Sentence]:
    """The sentences of a passage that starts at `offset` in its document."""
    shaped = shape(text)
    if (
        len(text) > limits.UNBROKEN_CHARACTERS
        and _longest_unbroken(shaped) > limits.UNBROKEN_CHARACTERS
    ):
        raise InputError(
            f"the text after character {offset:,} runs for over "
            f"{limits.UNBROKEN_CHARACTERS:,} characters without a space, so it is not running "
            "text; remove that part, or change --input"
        )
    spans, spellings = joined_tokens(text, shaped, language)
    if len(text) > limits.TOKEN_CHARACTERS:
        spans = _cut_long_tokens(spans, offset, warn)
    if not spans:
        return
    if language.learned:
        spellings = _on_one_line(text, spans) | spellings
    lists = find_lists(text, spans)
    spans, start = lists.spans, 0
    for end in _sentence_ends(text, Passage(shaped, lists), language):
        if end - start > limits.SENTENCE_WORDS:
            warn(
                f"the sentence at character {offset + spans[start][0]:,} is over the limit of "
                f"{limits.SENTENCE_WORDS:,} words, so it was cut, at punctuation where possible"
            )
        while end - start > limits.SENTENCE_WORDS:
            cut = _last_punctuation(shaped, spans, start + limits.SENTENCE_WORDS)
            yield _sentence(text, spans[start:cut], offset, spellings)
            start = cut
        yield _sentence(text, spans[start:end], offset, spellings)
        start = end


def _sentence_ends(text: str, passage: Passage, language: Language) -> list[int]:
    """For each sentence, the index of the token after its last. A list's items are sentences."""
    if language.learned:
        from treewright.text.learned_ends import learned_ends  # Only these need `regex`.

        ends = learned_ends(text, passage, language)
    elif language.rules == "penn" and (language.code == "en" or language.openers):
        ends = english_ends(passage, language)
    else:
        ends = sentencex_ends(text, passage, language)
    return sorted({*ends, *passage.breaks, len(passage.spans)})


def _on_one_line(text: str, spans: list[CharSpan]) -> dict[CharSpan, str]:
    """The spelling of each token, such as "au moins", in which a line ends."""
    if "\n" not in text and "\r" not in text:
        return {}
    broken = (span for span in spans if _LINE_END.search(text, *span))
    return {span: " ".join(text[slice(*span)].split()) for span in broken}


def _longest_unbroken(shaped: str) -> int:
    return max(map(len, _BREAK.split(shaped)))


def _cut_long_tokens(
    spans: list[CharSpan], offset: int, warn: Callable[[str], object]
) -> list[CharSpan]:
    most = limits.TOKEN_CHARACTERS
    overlong = next((start for start, end in spans if end - start > most), None)
    if overlong is None:
        return spans
    warn(
        f"the token at character {offset + overlong:,} is over the limit of {most:,} "
        "characters, so it was cut"
    )
    return [(at, min(at + most, end)) for start, end in spans for at in range(start, end, most)]


def _last_punctuation(shaped: str, spans: Sequence[CharSpan], limit: int) -> int:
    for marks in (".?!;:", ",、，—"):
        for end in range(limit, limit - limits.SENTENCE_WORDS // 2, -1):
            if shaped[spans[end - 1][0]] in marks:
                return end
    return limit


def _sentence(
    text: str, spans: list[CharSpan], offset: int = 0, spellings: dict[CharSpan, str] | None = None
) -> Sentence:
    if not spans:
        return Sentence.from_words([])
    words = [text[start:end] for start, end in spans]
    if spellings:
        words = list(map(spellings.get, spans, words))
    own_text = text[spans[0][0] : spans[-1][1]]
    if offset:
        spans = [(start + offset, end + offset) for start, end in spans]
    return Sentence(words, spans, own_text)


def sentence_from_line(line: str, language: Language) -> Sentence:
    """A line as one sentence, tokenised."""
    spans = token_spans(line, shape(line), language, most=limits.SENTENCE_WORDS + 1)
    if len(spans) <= limits.SENTENCE_WORDS:
        spans = find_lists(line, spans).spans
    return _within_limits(_sentence(line, spans), "the sentence")


def sentence_from_spaced(line: str) -> Sentence:
    """A line of tokens with spaces between them, in which `-LRB-` and its kin are brackets."""
    # One or two no-break spaces may be inside a token, such as a number.
    if (inside := line.strip()).count("\xa0") > 2 and " " not in inside and "\t" not in inside:
        raise InputError(
            "the sentence has only no-break spaces, so it would be one token; put plain spaces "
            "between its tokens, or read it as raw text"
        )
    found = itertools.islice(_SPACED_TOKEN.finditer(line), limits.SENTENCE_WORDS + 1)
    sentence = _sentence(line, [match.span() for match in found if not match[0].isspace()])
    if "B-" in line:
        words = list(map(restore_brackets, sentence.words))
        sentence = Sentence(words, sentence.char_spans, sentence.text)
    return _within_limits(sentence, "the sentence")


def sentence_from_tokens(
    words: Iterable[str] | None, tags: Iterable[str] | None = None, number: int | None = None
) -> Sentence:
    """The caller's own tokens, checked. `number` names the sentence in errors."""
    name = "the sentence" if number is None else f"sentence {number}"
    if _is_missing(words):
        return Sentence.from_words([])
    tokens = _strings(words, "token", name)
    own_tags = None if tags is None else _strings(tags, "tag", name)
    if own_tags is not None and len(own_tags) != len(tokens):
        raise InputError(f"{name} has {len(tokens)} tokens but {len(own_tags)} tags; give one each")
    return _within_limits(Sentence.from_words(tokens, own_tags), name)


def _strings(items: object, kind: str, name: str) -> list[str]:
    if isinstance(items, str | bytes) or not isinstance(items, Iterable):
        raise InputError(
            f"{name} must be a list of {kind}s, not {type(items).__name__}; "
            "split it first, or use parse for raw text"
        )
    strings = list(itertools.islice(items, limits.SENTENCE_WORDS + 1))
    for index, item in enumerate(strings):
        if not isinstance(item, str) or not item or item.isspace():
            raise InputError(
                f"{name}, {kind} {index}: {item!r:.40} is blank or not a string; remove it"
            )
    return strings


def _within_limits(sentence: Sentence, name: str) -> Sentence:
    if len(sentence.words) > limits.SENTENCE_WORDS:
        raise InputError(
            f"{name} is over the limit of {limits.SENTENCE_WORDS:,} words; "
            "split it, or parse it as running text"
        )
    most = limits.TOKEN_CHARACTERS
    if len(sentence.text) > most and max(map(len, sentence.words)) > most:
        raise InputError(f"{name} has a token over the limit of {most:,} characters; shorten it")
    return sentence
