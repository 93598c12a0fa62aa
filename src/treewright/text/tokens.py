"""Where tokens start and end: revised Penn style, ICON's Indonesian, or edge punctuation."""

from __future__ import annotations

import functools
import itertools
import re
from typing import Literal

from treewright.text.shapes import SYMBOL, SYMBOL_CODES

Style = Literal["penn", "plain", "indonesian"]
Span = tuple[int, int]

TITLES = (
    "Mr Mrs Ms Messrs Mme Mlle Dr Drs Prof Rev Hon Fr Gen Gov Sen Rep Pres Lt Col Maj Capt Sgt "
    "Cpl Adm Cmdr Mt Ft vs v cf e.g i.e viz"
)
"""Abbreviations that never end an English sentence."""
_ABBREVIATIONS = (
    f"{TITLES} Jr Sr Esq St Ave Blvd Rd Inc Corp Co Ltd Bros Dept Univ Assn Jan Feb Apr Aug Sep "
    "Sept Oct Nov Dec Tue Tues Thu Thur Thurs Fri Calif Fla Conn Mich Colo Ariz Tenn Ph.D Tel "
    "etc al approx ca dept eds esp ext incl ft lb lbs oz pp MR MRS MS DR INC"
)
_BEFORE_NUMBERS = "No Nos no Fig Figs fig Vol vol Ch ch Sec Art Eq Mar Jun Jul p c"
# The revised guidelines split at hyphens, except after these prefixes and before these suffixes.
_PREFIXES = (
    "e a u x anti ante arch bi bio co counter cross cyber de eco ex extra inter intra macro mega "
    "micro mid mini multi neo non over pan para peri post pre pro pseudo quasi re semi sub super "
    "tri ultra un uni vice"
)
_SUFFIXES = "esque fest fold gate itis less most rama wise"
_UNITS = "am pm a.m p.m AM PM k K m mm km cm kg mg ml lb lbs oz ft mph KB MB GB hr hrs min bn"
_DOMAINS = "com org net edu gov mil info io co uk"


def _any_of(words: str) -> str:
    return f"(?:{'|'.join(map(re.escape, words.split()))})"


_LETTER = r"[^\W\d_]"
_CLITIC = r"(?i:n't|'(?:s|m|d|re|ve|ll))(?!\w)"
_ADDRESS = rf"""
    (?:(?:https?|ftp|file)://|www\.|mailto:)
        (?:[.,;:!?']{{0,3}}+(?:[^ <>()\[\]{{}}".,;:!?'…—。、，{SYMBOL_CODES}]|\(\w{{1,50}}\)))++
  | \w[\w.+'-]{{0,63}}+@\w[\w-]*+(?:\.(?![A-Z][a-z]+\ )\w[\w-]*+)*+
"""
_NOT_A_WORD = rf"""
    {SYMBOL} | \.(?:\ \.){{2,}}+(?![\w.]) | [.?!]++ | -++ | '' | (?P<run>[*=_~+\#<>/$])(?P=run)*+
  | [^ ]
"""
# The first alternative that matches wins. Every repeat is possessive or bounded, so that the
# time is linear in the length of the text.
_PENN = rf"""
    # Nine tokens in ten need none of the rules below.
    [A-Za-z]++(?=[ ,]|\Z)(?<!nnot|onna|anna|otta) | [,"()] | \.(?=\ ++[^.]|\Z)
  | [a-z]{{5,}}+(?=[.;:?!)"]\ )(?<!nnot|onna|anna|otta|prox)
    # Addresses.
  | {_ADDRESS}
  | (?:\w[\w-]{{0,62}}+\.){{1,5}}{_any_of(_DOMAINS)}\b(?:\.[a-z]{{2}}\b)?
        (?:/(?:[./?=&%~\#-]*+\w)*+)?
    # Contractions.
  | (?i:can(?=not\b)|gon(?=na\b)|wan(?=na\b)|got(?=ta\b))
  | (?:(?<=\w)|(?<=\w[.)])|(?<=\ )(?='s\ |'s\Z|n't)){_CLITIC}
  | (?<!\w)'(?:\d\ds?|em|til|cause|n')(?![\w'])
    # Abbreviations.
  | (?:{_any_of(_ABBREVIATIONS)}|(?:[A-Za-z]\.){{1,9}}[A-Za-z])\.(?![a-z]|\.\.)
  | [A-Z]\.(?=\ *+[A-Z]|\ ++[a-z]{{3}})
  | {_any_of(_BEFORE_NUMBERS)}\.(?=\ *+\d)
  | (?i:b/c|w/o|c/o|n/a|w/(?=\ ))(?!\w) | °[CF]\b | (?:US|[ACS]|HK|NZ)\$ | C\+\+ | [CF]\#(?!\w)
    # Telephone numbers, postal codes and dates; then numbers, without their units.
  | (?:\d{{3}}[-/])?\d{{3}}-\d{{4}}\b | \d{{5}}-\d{{4}}\b | \d{{4}}-\d\d-\d\d\b
  | (?:\d++|(?<![\w.])(?=\.\d))(?:[.,:/]\d++){{0,30}}+
        (?:(?={_any_of(_UNITS)}\b)|'?s\b|-fold\b|(?!\w))
    # Words, with what may stand inside them.
  | (?:(?<!\w)[@\#](?={_LETTER}))?
        (?i:{_any_of(_PREFIXES)}-(?=\w))*+
        \w(?:(?!{_CLITIC})\w)*+
        (?:
            (?: (?!{_CLITIC})'(?={_LETTER}) | (?<=[A-Z])&(?=[A-Z]) | \.(?=[a-z\d])
              | -(?={_any_of(_SUFFIXES)}\b) )
            (?:(?!{_CLITIC})\w)++
        )*+
        (?:\(s\))?
    # Emoticons.
  | (?<![^ .!?])(?:[:;=]-?(?:\)++|[(DPp])|<3)(?!\w)
  | {_NOT_A_WORD}
"""
# Dashes, ellipses and East Asian punctuation part words even where no space is written.
_INNER = rf"(?!--|\.\.)[^\w —…。、，！？「」『』（）{SYMBOL_CODES}]"
_PLAIN = rf"\w++(?=\ |\Z) | {_ADDRESS} | \w++(?:(?:{_INNER}){{1,3}}+\w++)*+ | {_NOT_A_WORD}"

# In these adverbs, conjunctions and names, the ending is not the clitic -nya.
_WHOLE_WITH_NYA = (
    "adanya agaknya akhirnya akibatnya anehnya antaranya awalnya banyaknya berikutnya bertanya "
    "biasanya bukannya chechnya ditanya dulunya kabarnya kelihatannya khususnya lainnya layaknya "
    "makanya mestinya misalnya mulanya nantinya pasalnya rupanya sayangnya seandainya sebabnya "
    "sebagainya sebaiknya sebaliknya sebelumnya sebenarnya sebetulnya secepatnya sedikitnya "
    "seharusnya sejatinya selanjutnya selebihnya semestinya sepenuhnya sepertinya sesungguhnya "
    "seterusnya setidaknya soalnya tampaknya tentunya tepatnya umpamanya umumnya"
)
_INDONESIAN_ABBREVIATIONS = "Dr Drs Ir Prof Moh No Jl Tbk Inc Ltd Corp dkk"
_INDONESIAN = rf"""
    {_ADDRESS}
  | (?:[A-Z]\.){{2,9}} | [A-Z]\.(?=\ *+[A-Z])
  | {_any_of(_INDONESIAN_ABBREVIATIONS)}\.(?=\ *+\w)
  | (?:US|A)\$ | Rp\.?(?=\ ?\d)
  | (?i:{_any_of(_WHOLE_WITH_NYA)}\b|{_LETTER}{{3,40}}?(?=nya\b))
  | \w++(?:(?:(?![-/]){_INNER}){{1,3}}+\w++)*+
  | {_NOT_A_WORD}
"""
_RULES = {"penn": _PENN, "plain": _PLAIN, "indonesian": _INDONESIAN}


@functools.cache
def _pattern(style: Style) -> re.Pattern[str]:
    return re.compile(f"[ ]*+({_RULES[style]})", re.VERBOSE)


def token_spans(shaped: str, style: Style, most: int | None = None) -> list[Span]:
    """The tokens of text that has been through `shape`. Every visible character is in one."""
    matches = _pattern(style).finditer(shaped.rstrip(" "))
    return [match.span(1) for match in itertools.islice(matches, most)]
