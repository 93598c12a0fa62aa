"""`/regex/replacement/`, as `relabel` and macros write it."""

from __future__ import annotations

import re
from typing import NamedTuple

import regex

from treewright import limits
from treewright.tools.edit.draft import EditError
from treewright.tools.search.conditions import Bindings
from treewright.tools.search.expressions import BadExpression, compile_expression

_PART = re.compile(r"\\(.)|([=%$])\{(\w[\w-]*)\}|\$([0-9]*)|(.[^\\=%$]*)", re.DOTALL)
_REMEMBERED_LABELS = 10_000


class _Binding(NamedTuple):
    sign: str
    name: str

    def text(self, match: Bindings) -> str:
        found = match.get(self.sign + self.name)
        if found is None:
            kind = "node" if self.sign == "=" else "variable"
            raise EditError(f"the pattern set no {kind} {self.name}; check the name")
        return found.label if self.sign == "=" else found


class Substitution:
    """Java's replacement text, in which `$1` is a group, with `={node}` and `%{variable}`."""

    def __init__(self, expression: str, replacement: str) -> None:
        try:
            self._expression = compile_expression(expression)
        except BadExpression as fault:
            raise EditError(str(fault)) from None
        self._parts: list[str | int | _Binding] = []
        for quoted, sign, name, digits, plain in _PART.findall(replacement):
            if quoted or plain:
                self._parts.append(quoted or plain)
            elif sign in ("=", "%"):
                self._parts.append(_Binding(sign, name))
            else:
                self._parts += self._group(name, digits)
        self._uses_match = any(isinstance(part, _Binding) for part in self._parts)
        self._results: dict[str, str] = {}

    def _group(self, name: str, digits: str) -> tuple[int, str]:
        """Its number, and the digits left over: with one group, `$12` is `$1` and then a 2."""
        groups, length = self._expression.groups, min(len(digits), 9)
        while length > 1 and int(digits[:length]) > groups:
            length -= 1
        number = self._expression.groupindex.get(name, -1) if name else int(digits[:length] or -1)
        if not 0 <= number <= groups:
            raise EditError(
                rf"${name or digits} is no group of the regular expression; for a dollar, write \$"
            )
        return number, digits[length:]

    def apply(self, text: str, match: Bindings) -> str:
        """Replace every match of the expression."""
        if text in self._results:
            return self._results[text]
        parts = [part.text(match) if isinstance(part, _Binding) else part for part in self._parts]

        def replacement(found: regex.Match[str]) -> str:
            return "".join(part if isinstance(part, str) else found[part] or "" for part in parts)

        result = self._expression.sub(replacement, text, timeout=limits.PATTERN_SECONDS)
        if not self._uses_match and len(self._results) < _REMEMBERED_LABELS:
            self._results[text] = result
        return result
