"""A treebank's conventions, as data: how its language is split, and what its labels mean.

`languages/` and `schemes/` hold a TOML file for each, whose keys are the fields in `types.py`.
"""

from treewright.trees.conventions.loading import (
    built_in_scheme,
    find_language,
    find_scheme,
    penn,
    with_tokenizer,
)
from treewright.trees.conventions.types import Conventions, Heads, Language, Scheme

__all__ = [
    "Conventions",
    "Heads",
    "Language",
    "Scheme",
    "built_in_scheme",
    "find_language",
    "find_scheme",
    "penn",
    "with_tokenizer",
]
