"""A trained PCFG, as a parser."""

from __future__ import annotations

import functools

from treewright.models.language_model.model import LanguageModel
from treewright.models.pcfg.network import PCFG

load = functools.partial(LanguageModel, PCFG)
