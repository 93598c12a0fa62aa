"""EVALB's parameter files."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from treewright.errors import InputError, UsageError
from treewright.files import PathLike
from treewright.formats.sources import display_name, read_lines
from treewright.progress import log

Parameters = PathLike | Mapping[str, int]

_NUMBERS = {"LABELED": 1, "CUTOFF_LEN": 40, "MAX_ERROR": 10, "DEBUG": 0}
_LISTS = ("DELETE_LABEL", "DELETE_LABEL_FOR_LENGTH", "QUOTE_LABEL")
_PAIRS = ("EQ_LABEL", "EQ_WORD")


def _standard(deleted: str, *others: str, quotes: str = "") -> list[str]:
    return [
        "DELETE_LABEL_FOR_LENGTH -NONE-",
        *(f"DELETE_LABEL {label}" for label in f"TOP -NONE- {deleted}".split()),
        *(f"QUOTE_LABEL {label}" for label in quotes.split()),
        *others,
    ]


_STANDARD_FILES = {
    "collins": _standard(", : `` '' .", "EQ_LABEL ADVP PRT"),
    "nk": _standard(
        "S1 , : `` '' . ? !", "EQ_LABEL ADVP PRT", "MAX_ERROR 10000", quotes="`` '' POS NN CD VBZ :"
    ),
    "spmrl": _standard("ROOT S1 VROOT", "MAX_ERROR 10000", "CUTOFF_LEN 70"),
}


def read_bytewise(source: PathLike) -> Iterator[str]:
    """Lines with a character for each byte: EVALB compares bytes, whatever they encode."""
    for number, line in enumerate(read_lines(source, "latin-1", heed_mark=False)):
        yield line if number else line.removeprefix("\xef\xbb\xbf")


def readable(bytewise: str) -> str:
    return bytewise.encode("latin-1").decode("utf-8", "replace")


@dataclass
class Settings:
    numbers: dict[str, int] = field(default_factory=_NUMBERS.copy)
    lists: dict[str, set[str]] = field(default_factory=lambda: {key: set() for key in _LISTS})
    _pairs: dict[tuple[str, str], set[str]] = field(default_factory=lambda: defaultdict(set))

    @classmethod
    def of(cls, parameters: Parameters | Iterable[Parameters]) -> Settings:
        """Later parameters override earlier ones, as on EVALB's command line."""
        settings = cls()
        single = isinstance(parameters, str | os.PathLike | Mapping)
        for source in [parameters] if single else list(parameters):  # type: ignore[arg-type]
            if isinstance(source, Mapping):
                if unknown := source.keys() - _NUMBERS.keys():
                    raise UsageError(f"{min(unknown)} is not one of {', '.join(_NUMBERS)}")
                settings.numbers.update(source)
            elif isinstance(source, str | os.PathLike):
                standard = None if Path(source).is_file() else _STANDARD_FILES.get(str(source))
                settings._read(standard or read_bytewise(source), display_name(source))
        return settings

    def equivalents(self, key: str, name: str) -> set[str]:
        """The name, and those paired with it under EQ_LABEL or EQ_WORD."""
        return {name, *self._pairs.get((key, name), ())}

    def _read(self, lines: Iterable[str], source: str) -> None:
        for number, line in enumerate(lines, 1):
            key, *values = re.findall(r"\S+", line, re.ASCII) or ["#"]
            if key.startswith("#") or len(line.rstrip()) < 3:
                continue
            if key in _NUMBERS:
                if not values or not re.fullmatch(r"[-+]?[0-9]{1,18}", values[0]):
                    raise InputError.at(source, number, f"{key} needs a whole number; give it one")
                self.numbers[key] = int(values[0])
            elif key in _LISTS and len(values) == 1:
                self.lists[key].add(values[0])
            elif key in _PAIRS and len(values) == 2:
                self._pairs[key, values[0]].add(values[1])
                self._pairs[key, values[1]].add(values[0])
            else:
                takes = "one value" if key in _LISTS else "two values" if key in _PAIRS else ""
                fault = f"{key} takes {takes}" if takes else f"unknown key {readable(key[:40])!r}"
                log.warning("%s, line %d: %s; the line is ignored", source, number, fault)
