"""The names of patterns. The patterns themselves are a scheme's data."""

import difflib
import re

from treewright.conventions import Scheme

BARE_NAMES = ("clause", "relative-clause", "base-noun-phrase", "passive", "coordination")
"""These also work without braces, as a whole pattern. Any other bare name finds that word."""


def hyphenated(name: str) -> str:
    """A name may be written with spaces or underscores."""
    return re.sub(r"[ _]", "-", name.strip())


def nearest_name(text: str, scheme: Scheme, cutoff: float = 0.85) -> str | None:
    """The scheme's named pattern that this looks like, in braces."""
    names = [*scheme.patterns, *scheme.units]
    nearest = difflib.get_close_matches(hyphenated(text).lower(), names, n=1, cutoff=cutoff)
    return f"{{{nearest[0]}}}" if nearest else None


def lacking(name: str, scheme: Scheme) -> str:
    """The cause and the remedy, for a name that the scheme does not have."""
    if nearest := nearest_name(name, scheme, cutoff=0.75):
        advice = f"did you mean {nearest}?"
    elif names := ", ".join([*scheme.patterns, *scheme.units]):
        advice = f"the names are {names}"
    else:
        advice = "write it in Tregex, or define it in a file for --scheme"
    return f"no pattern is named {name} in the scheme {scheme.name}; {advice}"
