"""Where tokens start and end, by Penn's rules or the general ones, with a language's lists."""

from __future__ import annotations

import functools
import itertools
import re
from collections.abc import Sequence

from treewright.text.marks import with_own_marks
from treewright.text.shapes import (
    ADDRESS,
    CITED_NUMBERS,
    EMOTICON,
    LETTER,
    NEVER,
    SYMBOL,
    SYMBOL_CODES,
    CharSpan,
    any_of,
)
from treewright.trees.conventions import Language

_DOMAINS = ("com", "org", "net", "edu", "gov", "mil", "info", "io", "co", "uk")
# The stop in "fever.12 It", which is no part of a word.
_CITING_STOP = rf"(?<={LETTER}{{2}})\.{CITED_NUMBERS}(?:\ ++[^a-z\d]|\ *+\Z)"
# What follows an abbreviation that is not listed: "Hab. 2:4," or "Dist. Ct. 1995".
_REFERENCE = r"""
    (?:\ [A-Z][a-z]{0,4}\.){1,3}\ \d++(?!\.\ )
  | \ ++\d++(?:[.:–-]\d++){0,5}+[a-z]?(?:[,;]\ |\)|\.\Z|\ (?:in|and|for|is|shows|gives|lists)\b)
"""
_WORD_ENDS = r"(?![\w'@/-]|\.\w)"
# The first part of "dont" and "hes". Real words, such as "its" and "were", stay whole.
_UNMARKED_CONTRACTION = rf"""
    (?=[A-Za-z]{{1,6}}?(?:nt|NT|s|m|ve|re|ll|d)\b)(?<![\w'-])(?:
        (?i:(?:do|does|did|is|are|was|were|has|have|had|[cw]ould|should|must|need|ai)
            (?=nt{_WORD_ENDS}))
      | (?i:(?<!\bthe\ )(?<!\bhis\ )(?<!\bher\ )(?<!\btheir\ )(?:ca|wo)(?=nt{_WORD_ENDS}(?!\ to\b)))
      | (?i:s?he|that|what|t?here|where|who|how)(?=s{_WORD_ENDS})
      | (?i:i|you|we|they|[cw]ould|should)(?=ve{_WORD_ENDS}) | [Ii](?=m{_WORD_ENDS})
      | (?i:you|they)(?=(?:re|ll|d){_WORD_ENDS}) | (?i:it|that)(?=ll{_WORD_ENDS})
    )
"""
_AFTER_A_NAME = "|".join(rf"(?<=[A-Z][a-z]{{{letters}}}\ )" for letters in range(2, 9))
_NOT_A_WORD = rf"""
    {SYMBOL} | \.(?:\ \.){{2,}}+(?![\w.]) | [.?!]++ | -++ | '' | (?P<run>[*=_~+\#<>/$])(?P=run)*+
  | [^ ]
"""
# Dashes, ellipses and East Asian punctuation part words even where no space is written.
_INNER = rf"""
    (?!--|\.\.|{_CITING_STOP}|[.?!]['")]?[\[⁰¹²³⁴-⁹])[^\w —…。、，！？「」『』（）{SYMBOL_CODES}]
"""


# In both sets of rules the first alternative that matches wins. Every repeat is possessive or
# bounded, so that the time is linear in the length of the text.


def titles(language: Language) -> list[str]:
    """With their spellings in capitals, unless those are likely to be acronyms."""
    return [*language.titles, *(t.upper() for t in language.titles if len(t) > 2 and t.istitle())]


def _penn_rules(language: Language) -> str:
    abbreviations = (*titles(language), *language.abbreviations)
    clitic = rf"(?i:{any_of(language.clitics)})(?!\w)"
    # The shortcut for long words before a stop must leave "approx." to the later rules.
    long_ending = (
        "|".join(re.escape(word[-4:]) for word in abbreviations if _is_long(word)) or NEVER
    )
    opener = rf"{any_of(language.openers)}(?:n't|(?![\w.-]))"
    lowercase = [word.lower() for word in language.openers]
    lowercase_opener = rf"{any_of(w for w in lowercase if w not in language.never_last)}\b"
    not_a_label = "".join(rf"(?<!\b(?i:{any_of([w])})\ )" for w in language.before_letters)
    not_a_label += r"(?!(?<=[\d°]\ )[CF])"
    return rf"""
    {_UNMARKED_CONTRACTION}
    # Nine tokens in ten need none of the rules below.
  | [A-Za-z]++(?=[ ,]|\Z)(?<!nnot|onna|anna|otta) | [,"()] | \.(?=\ ++[^.]|\Z)
  | [a-z]{{5,}}+(?=[.;:?!)"]\ )(?<!nnot|onna|anna|otta)(?<!{long_ending})
    # Addresses.
  | {ADDRESS}
  | (?:\w[\w-]{{0,62}}+\.){{1,5}}(?i:{any_of(_DOMAINS)})\b(?:\.[a-z]{{2}}\b)?
        (?:/(?:[./?=&%~\#-]*+\w)*+)?
    # Contractions.
  | (?i:can(?=not\b)|gon(?=na\b)|wan(?=na\b)|got(?=ta\b))
  | (?:(?<=\w)|(?<=\w[.)])|(?<=\ )(?='s\ |'s\Z|n't)){clitic}
  | (?<!\w)'(?:\d\ds?|em|til|cause|n')(?![\w'])
    # Abbreviations.
  | (?:[A-Z]\.){{1,9}}+[A-Z](?![\w.])
  | (?:{any_of(abbreviations)}|(?:[A-Za-z]\.){{1,9}}[A-Za-z]|[A-Z][A-Za-z]\.[A-Z])\.(?![a-z]|\.\.)
  | {any_of(language.before_numbers)}\.(?=\ *+(?:[(\#§]|[A-Z]\.?)?\d|\ ++[IVX]{{2,}}\b)
    # Initials, and short words whose stop is unlikely to be a sentence's.
  | (?=[A-Z]\.){not_a_label}(?:(?!I)|{_AFTER_A_NAME})[A-Z]\.(?=\ *+(?!{opener})[A-Z])
  | [A-Z]\.(?=-|\ ++(?:[a-z]{{2}}|\(?\d|[&§]|[A-Z][a-z]{{0,3}}\.)) | [A-Za-z]\.(?=\ [a-z]\.)
  | (?:(?<=[(,])|(?<=,\ ))[A-Z]\.(?=\)) | [A-Za-z]{{1,6}}\.(?=[,;:])
  | (?<=\()[A-Za-z]{{1,3}}\.(?=\ ++(?!{opener}))
  | (?:[A-Z][a-z]{{1,3}}|[b-df-hj-np-tv-xz]{{2,5}})\.(?=\ ++(?!{lowercase_opener})[a-z])
  | (?:(?<=\d\ )[a-z]{{1,3}}|(?:°|\d{{1,4}})[CF])\.(?=\ ++[a-z])
  | (?:[A-Z][a-z]{{1,4}}|[b-df-hj-np-tv-xz]{{2,5}})\.(?={_REFERENCE})
    # Names with stops inside, unless a space was left out after a sentence: "tea.My aunt".
  | (?![a-z]++\.[A-Z][a-z]*+(?![\w(]|\.\w))
        \w{{1,40}}+(?:\.[a-z]\w{{0,40}}+){{0,9}}+(?<!\d)(?:\.(?!{opener})[A-Z]\w{{1,40}}+)
        (?:\.(?!{opener})\w{{1,40}}+){{0,9}}+
  | (?<![^ (])\.(?:[A-Z]{{2,9}}|[a-z]{{2,9}})\b
  | (?i:b/c|w/o|c/o|n/a|w/(?=\ ))(?!\w) | °[CF]\b | (?:US|[ACS]|HK|NZ)\$ | C\+\+ | [CF]\#(?!\w)
    # Telephone numbers, postal codes, dates, a year before a citation; numbers without their units.
  | (?:\d{{3}}[-/])?\d{{3}}-\d{{4}}\b | \d{{5}}-\d{{4}}\b | \d{{4}}-\d\d-\d\d\b
  | (?:1[5-9]|20)\d\d(?=\.{CITED_NUMBERS}\ ++{opener})
  | (?:\d++|(?<![\w.)\]%])(?<!\w")(?=\.\d))(?:[.,:/]\d++){{0,30}}+
        (?:(?={any_of(language.units)}\b)|'?s\b|-fold\b|(?!\w))
    # Words, with what may stand inside them.
  | (?:(?<!\w)[@\#](?={LETTER}))?
        (?i:{any_of(language.prefixes)}-(?=\w))*+
        \w(?:(?!{clitic})\w)*+
        (?:
            (?: (?!{clitic})'(?={LETTER}) | (?<=[A-Z])&(?=[A-Z]) | (?!{_CITING_STOP})\.(?=[a-z\d])
              | -(?={any_of(language.suffixes)}\b) )
            (?:(?!{clitic})\w)++
        )*+
        (?:\(s\))?
    # Emoticons.
  | (?<![^ .!?]){EMOTICON}
  | {_NOT_A_WORD}
"""


def _is_long(word: str) -> bool:
    return re.fullmatch("[a-z]{5,}", word) is not None


def _general_rules(language: Language) -> str:
    """White space and edge punctuation, and a rule for each list that the language has."""
    joined = [clitic for clitic in language.clitics if clitic[0].isalnum()]
    marked = [clitic for clitic in language.clitics if not clitic[0].isalnum()]
    ending = rf"(?:{any_of(marked)}){{1,3}}(?![\w-])"
    inner = rf"(?![{re.escape(language.split_at)}]){_INNER}" if language.split_at else _INNER
    if marked:
        inner = rf"(?!(?i:{ending})){inner}"
    rules = [
        # Most words need none of the other rules, unless those can cut letters from letters.
        not (joined or language.currencies) and r"\w++(?=\ |\Z)",
        ADDRESS,
        language.titles and rf"{any_of(language.titles)}\.(?!\.)",
        language.initials and r"(?:[A-Z]\.){2,9} | [A-Z]\.(?=\ *+[A-Z])",
        language.abbreviations and rf"{any_of(language.abbreviations)}\.(?=\ *+\w)",
        language.before_numbers and rf"{any_of(language.before_numbers)}\.(?=\ *+\d)",
        language.currencies and rf"{any_of(language.currencies)}(?=\ ?\d)",
        language.whole_words and _whole_words(language.whole_words),
        language.elisions and rf"(?i:{any_of(language.elisions)})(?=[^ '])",
        # A stem has three letters or more, so that "punya" and "hanya" stay whole.
        joined and rf"(?i:{LETTER}{{3,40}}?(?={any_of(joined)}\b))",
        marked and rf"(?<=\w)(?i:(?={ending}){any_of(marked)}\b)",
        rf"\w++(?:(?:{inner}){{1,3}}+\w++)*+",
        _NOT_A_WORD,
    ]
    return " | ".join(rule for rule in rules if isinstance(rule, str) and rule)


def _whole_words(words: Sequence[str]) -> str:
    """In any case, up to a word's end; one that ends in a sign, as US$ does, just as written."""
    signed = [word for word in words if not word[-1].isalnum()]
    return rf"{any_of(signed)} | (?i:{any_of(w for w in words if w not in signed)}\b)"


@functools.lru_cache(maxsize=32)
def _pattern(language: Language) -> re.Pattern[str]:
    rules = _penn_rules(language) if language.rules == "penn" else _general_rules(language)
    return re.compile(f"[ ]*+({rules})", re.VERBOSE)


def token_spans(
    text: str, shaped: str, language: Language, most: int | None = None
) -> list[CharSpan]:
    """The tokens of a text, which `shape` made `shaped`. Every visible character is in one."""
    if language.learned:
        from treewright.text.learned_tokens import splitter_of  # Only these need `regex`.

        spans = splitter_of(language).spans(text, shaped, most)
    else:
        matches = _pattern(language).finditer(shaped.rstrip(" "))
        spans = [match.span(1) for match in itertools.islice(matches, most)]
    # Joining would hide that the tokens were cut short.
    return spans if len(spans) == most else with_own_marks(shaped, spans, language)
