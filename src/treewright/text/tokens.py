"""Where tokens start and end, by Penn's rules or the general ones, with a language's lists."""

from __future__ import annotations

import functools
import itertools
import re
from collections.abc import Iterable, Sequence

from treewright.conventions import Language
from treewright.text.shapes import SYMBOL, SYMBOL_CODES, shape

Span = tuple[int, int]

_NEVER = "(?!)"


def _any_of(words: Iterable[str]) -> str:
    # The rules see text through `shape`, so the lists must be spelt that way too.
    return f"(?:{'|'.join(re.escape(shape(word)) for word in words) or _NEVER})"


_DOMAINS = ("com", "org", "net", "edu", "gov", "mil", "info", "io", "co", "uk")
_LETTER = r"[^\W\d_]"
_ADDRESS = rf"""
    (?:(?:https?|ftp|file)://|www\.|mailto:)
        (?:[.,;:!?']{{0,3}}+(?:[^ <>()\[\]{{}}".,;:!?'…—。、，{SYMBOL_CODES}]|\(\w{{1,50}}\)))++
  | \w[\w.+'-]{{0,63}}+@\w[\w-]*+(?:\.(?![A-Z][a-z]+\ )\w[\w-]*+)*+
"""
_NOT_A_WORD = rf"""
    {SYMBOL} | \.(?:\ \.){{2,}}+(?![\w.]) | [.?!]++ | -++ | '' | (?P<run>[*=_~+\#<>/$])(?P=run)*+
  | [^ ]
"""
# Dashes, ellipses and East Asian punctuation part words even where no space is written.
_INNER = rf"(?!--|\.\.)[^\w —…。、，！？「」『』（）{SYMBOL_CODES}]"


# In both sets of rules the first alternative that matches wins. Every repeat is possessive or
# bounded, so that the time is linear in the length of the text.


def _penn_rules(language: Language) -> str:
    abbreviations = (*language.titles, *language.abbreviations)
    clitic = rf"(?i:{_any_of(language.clitics)})(?!\w)"
    # The shortcut for long words before a stop must leave "approx." to the later rules.
    long_ending = (
        "|".join(re.escape(word[-4:]) for word in abbreviations if _is_long(word)) or _NEVER
    )
    return rf"""
    # Nine tokens in ten need none of the rules below.
    [A-Za-z]++(?=[ ,]|\Z)(?<!nnot|onna|anna|otta) | [,"()] | \.(?=\ ++[^.]|\Z)
  | [a-z]{{5,}}+(?=[.;:?!)"]\ )(?<!nnot|onna|anna|otta)(?<!{long_ending})
    # Addresses.
  | {_ADDRESS}
  | (?:\w[\w-]{{0,62}}+\.){{1,5}}{_any_of(_DOMAINS)}\b(?:\.[a-z]{{2}}\b)?
        (?:/(?:[./?=&%~\#-]*+\w)*+)?
    # Contractions.
  | (?i:can(?=not\b)|gon(?=na\b)|wan(?=na\b)|got(?=ta\b))
  | (?:(?<=\w)|(?<=\w[.)])|(?<=\ )(?='s\ |'s\Z|n't)){clitic}
  | (?<!\w)'(?:\d\ds?|em|til|cause|n')(?![\w'])
    # Abbreviations.
  | (?:{_any_of(abbreviations)}|(?:[A-Za-z]\.){{1,9}}[A-Za-z])\.(?![a-z]|\.\.)
  | [A-Z]\.(?=\ *+[A-Z]|\ ++[a-z]{{3}})
  | {_any_of(language.before_numbers)}\.(?=\ *+\d)
  | (?i:b/c|w/o|c/o|n/a|w/(?=\ ))(?!\w) | °[CF]\b | (?:US|[ACS]|HK|NZ)\$ | C\+\+ | [CF]\#(?!\w)
    # Telephone numbers, postal codes and dates; then numbers, without their units.
  | (?:\d{{3}}[-/])?\d{{3}}-\d{{4}}\b | \d{{5}}-\d{{4}}\b | \d{{4}}-\d\d-\d\d\b
  | (?:\d++|(?<![\w.])(?=\.\d))(?:[.,:/]\d++){{0,30}}+
        (?:(?={_any_of(language.units)}\b)|'?s\b|-fold\b|(?!\w))
    # Words, with what may stand inside them.
  | (?:(?<!\w)[@\#](?={_LETTER}))?
        (?i:{_any_of(language.prefixes)}-(?=\w))*+
        \w(?:(?!{clitic})\w)*+
        (?:
            (?: (?!{clitic})'(?={_LETTER}) | (?<=[A-Z])&(?=[A-Z]) | \.(?=[a-z\d])
              | -(?={_any_of(language.suffixes)}\b) )
            (?:(?!{clitic})\w)++
        )*+
        (?:\(s\))?
    # Emoticons.
  | (?<![^ .!?])(?:[:;=]-?(?:\)++|[(DPp])|<3)(?!\w)
  | {_NOT_A_WORD}
"""


def _is_long(word: str) -> bool:
    return re.fullmatch("[a-z]{5,}", word) is not None


def _general_rules(language: Language) -> str:
    """White space and edge punctuation, and a rule for each list that the language has."""
    joined = [clitic for clitic in language.clitics if clitic[0].isalnum()]
    marked = [clitic for clitic in language.clitics if not clitic[0].isalnum()]
    ending = rf"(?:{_any_of(marked)}){{1,3}}(?![\w-])"
    inner = rf"(?![{re.escape(language.split_at)}]){_INNER}" if language.split_at else _INNER
    if marked:
        inner = rf"(?!(?i:{ending})){inner}"
    rules = [
        # Most words need none of the other rules, unless those can cut letters from letters.
        not (joined or language.currencies) and r"\w++(?=\ |\Z)",
        _ADDRESS,
        language.titles and rf"{_any_of(language.titles)}\.(?!\.)",
        language.initials and r"(?:[A-Z]\.){2,9} | [A-Z]\.(?=\ *+[A-Z])",
        language.abbreviations and rf"{_any_of(language.abbreviations)}\.(?=\ *+\w)",
        language.before_numbers and rf"{_any_of(language.before_numbers)}\.(?=\ *+\d)",
        language.currencies and rf"{_any_of(language.currencies)}(?=\ ?\d)",
        language.whole_words and _whole_words(language.whole_words),
        language.elisions and rf"(?i:{_any_of(language.elisions)})(?=[^ '])",
        # A stem has three letters or more, so that "punya" and "hanya" stay whole.
        joined and rf"(?i:{_LETTER}{{3,40}}?(?={_any_of(joined)}\b))",
        marked and rf"(?<=\w)(?i:(?={ending}){_any_of(marked)}\b)",
        rf"\w++(?:(?:{inner}){{1,3}}+\w++)*+",
        _NOT_A_WORD,
    ]
    return " | ".join(rule for rule in rules if isinstance(rule, str) and rule)


def _whole_words(words: Sequence[str]) -> str:
    """In any case, up to a word's end; one that ends in a sign, as US$ does, just as written."""
    signed = [word for word in words if not word[-1].isalnum()]
    return rf"{_any_of(signed)} | (?i:{_any_of(w for w in words if w not in signed)}\b)"


@functools.lru_cache(maxsize=32)
def _pattern(language: Language) -> re.Pattern[str]:
    rules = _penn_rules(language) if language.rules == "penn" else _general_rules(language)
    return re.compile(f"[ ]*+({rules})", re.VERBOSE)


def token_spans(shaped: str, language: Language, most: int | None = None) -> list[Span]:
    """The tokens of text that has been through `shape`. Every visible character is in one."""
    matches = _pattern(language).finditer(shaped.rstrip(" "))
    return [match.span(1) for match in itertools.islice(matches, most)]
