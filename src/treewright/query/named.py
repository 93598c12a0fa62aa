"""Patterns with everyday names, for English trees with Penn Treebank labels.

They need no traces or function tags, which a parser's trees lack, and tolerate both. A pattern
uses one by its name in braces, as in `{passive} < PP`.
"""

import difflib
import re

_SPOKEN = "<< (!-NONE- <: (__ !< __))"
_PUNCTUATION = r"/^(\W+|-[LR]RB-|HYPH|NFP)$/"

_FINITE_CLAUSE = "@S|SINV|SQ <+(@VP) MD|VBZ|VBP|VBD"
_IMPERATIVE = (
    "@S < (@VP <+(@VP) VB !<+(@VP) TO)"
    f" !< (@NP {_SPOKEN} [$+ @VP | $+ (@ADVP|RB $+ @VP)])"
    # After a verb, as in "help pay", it is an infinitive unless it is quoted.
    f" [!> @VP|SBAR|PP|ADJP | , {_PUNCTUATION}]"
)

_AFTER_NOUN = "> @NP|NML|NX|WHNP $-- @NP|NML|NX|WHNP !$- CC"
_RELATIVE_CLAUSE = (
    f"@SBAR < @S [{_AFTER_NOUN} | > (@SBAR {_AFTER_NOUN} !< @S)]"
    " [< (/^WH/ !<< /^(?i:what|whatever|whoever|how)$/)"
    " | <, @S !, (case , /^[Ii]n$/) | < (IN < for) < (@S < (@VP < TO))]"
    # Away from its noun, a relative clause still shows in its pronoun.
    " | @SBAR < @S <, (@WHNP <<: that)"
    " | @SBAR < @S <, (@WHNP|WHPP <<- which|who|whom) [, /^[,:]$/ | $-- @PP|ADJP|ADVP] !> @PP"
)

_HAVE = "(/^VB/ < /^(?i:have|has|had|having|hath|hast|['’]?ve|['’]d)$/)"
_PASSIVE = (
    "@VP < (VBN !< /^(?i:been|got|gotten|gone|come|become|had|happened|seemed|died)$/) !< @VP"
    f" !$-- {_HAVE} !> (@VP !< /^VB/ $-- {_HAVE})"
    # 's is "has" when the participle keeps its object.
    f" ![$-- (VBZ < /^['’]s$/) < (VBN !< called|named $+ (@NP|SBAR {_SPOKEN}))]"
)

_CONJUNCT = f"!@CC|CONJP|INTJ|{_PUNCTUATION}"

NAMED_PATTERNS = {
    "clause": f"({_FINITE_CLAUSE}) | ({_IMPERATIVE})",
    "relative-clause": _RELATIVE_CLAUSE,
    "base-noun-phrase": f"@NP {_SPOKEN} !<< (@NP {_SPOKEN})",
    "passive": _PASSIVE,
    "coordination": f"!@CONJP < (@CC|CONJP $-- {_CONJUNCT} $++ {_CONJUNCT})",
}

BARE_NAMES = ("clause", "relative-clause", "base-noun-phrase", "passive", "coordination")
"""These also work without braces, as a whole pattern. Any other bare name finds that word."""

_L2SCA_CLAUSE = (
    "S|SINV|SQ [> ROOT <, (VP <# VB) | <# MD|VBZ|VBP|VBD"
    " | < (VP [<# MD|VBP|VBZ|VBD | < CC < (VP <# MD|VBP|VBZ|VBD)])]"
)
_T_UNIT = "S|SBARQ|SINV|SQ [> ROOT | [$-- S|SBARQ|SINV|SQ !>> SBAR|VP]]"
_DEPENDENT_CLAUSE = f"SBAR < ({_L2SCA_CLAUSE})"
# A line of asterisks is parsed as a fragment, but has no word, and so is no sentence.
_WORD = r"(/^(?!-[LR][RSC]B-$).*[\p{L}\p{N}]|^[%&]$/ !< __)"

UNITS = {
    "verb-phrase": "(VP > S|SINV|SQ) | (MD|VBZ|VBP|VBD > (SQ !< VP))",
    "l2sca-clause": f"({_L2SCA_CLAUSE}) | (FRAG > ROOT << {_WORD} !<< ({_L2SCA_CLAUSE}))",
    "t-unit": f"(({_T_UNIT}) | (FRAG > ROOT !<< ({_T_UNIT}))) : {_WORD}",
    "dependent-clause": _DEPENDENT_CLAUSE,
    "complex-t-unit": f"{_T_UNIT} << ({_DEPENDENT_CLAUSE})",
    "coordinate-phrase": "ADJP|ADVP|NP|VP < CC",
    "complex-nominal": (
        "(NP !> NP [<< JJ|POS|PP|S|VBG | << (NP $++ NP !$+ CC)])"
        " | (SBAR [<# WHNP | <# (IN < That|that|For|for) | <, S] & [$+ VP | > VP])"
        " | (S < (VP <# VBG|TO) $+ VP)"
    ),
}
"""The units of Lu's (2010) L2SCA. They are matched as `measure` counts them: on the sentence
under ROOT, without its traces and function tags."""

LABELS = frozenset(
    """ROOT S SBAR SBARQ SINV SQ NP VP PP ADJP ADVP QP CONJP UCP WHNP WHPP WHADJP WHADVP PRN INTJ
    FRAG PRT LST RRC NML NX NAC EDITED X NN NNS NNP NNPS PRP PRP$ POS DT PDT CD EX VB VBP VBZ VBD
    VBN VBG MD TO RP JJ JJR JJS RB RBR RBS IN CC WDT WP WP$ WRB UH FW LS SYM -LRB- -RRB- HYPH AFX
    ADD GW NFP XX -NONE-""".split()  # noqa: SIM905
)
"""The scheme's labels and tags that have letters."""


def hyphenated(name: str) -> str:
    """A name may be written with spaces or underscores."""
    return re.sub(r"[ _]", "-", name.strip())


def nearest_name(text: str, cutoff: float = 0.85) -> str | None:
    """The named pattern that this looks like, in braces."""
    names = [*NAMED_PATTERNS, *UNITS]
    nearest = difflib.get_close_matches(hyphenated(text).lower(), names, n=1, cutoff=cutoff)
    return f"{{{nearest[0]}}}" if nearest else None
