"""A trained PCFG, as a parser."""

from __future__ import annotations

import functools

from treewright.downstream.language_models.model import LanguageModel
from treewright.downstream.language_models.pcfg_network import PCFG

load = functools.partial(LanguageModel, PCFG)
