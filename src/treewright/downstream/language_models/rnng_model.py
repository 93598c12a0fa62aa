"""A trained RNNG, as a parser."""

from __future__ import annotations

import functools

from treewright.downstream.language_models.model import LanguageModel
from treewright.downstream.language_models.rnng_network import RNNG

load = functools.partial(LanguageModel, RNNG)
