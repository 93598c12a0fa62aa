"""What every bracket notation shares: finding each tree's text, and walking its brackets."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from treewright import limits
from treewright.errors import InputError
from treewright.trees import Tree

Entry = tuple[Tree | InputError | None, int]
"""What a reader found, and on which line: a tree, a broken one, or None for a blank line."""

Item = str | Tree
Close = Callable[[list[Item], bool], Tree | None]
"""Makes a node of a bracket's contents, or drops it. Is told whether it is the outermost."""

_COMMENT = re.compile(r"\s*(?:#|%%|;;|//|\*x\*|<[^<>]*>(?:\s*$|.*</?[^<>]*>\s*$))")
# As in `<S ID=1> (S (NN Rain)) </S>`. Any other element on a line of its own is a comment.
_TREE_IN_ELEMENT = re.compile(r"\s*(?:<[^<>]*>\s*)+([(\[][^(\[<]*[(\[].*?)(?:</[^<>()]*>\s*)*$")
_BLOCK_COMMENTS = {"/*": "*/", "/~*": "*~/"}
_LINE_ID = re.compile(r"\s*(?:\d+[.):]? +|(?=[^\s()\[\]]*\d)[^\s()\[\]]+\t\s*)(?=[(\[])")
MOST_NODES = limits.TREE_DEPTH + limits.SENTENCE_WORDS
_MOST_BRACKETS = 4 * MOST_NODES  # With room for lemmas and notes.
_PATIENCE = 500
"""How many lines an open tree may take before they are looked at as trees of their own."""
_FRESH_START = re.compile(r"\((?:ROOT|TOP)\s+\(|\((?:ROOT|TOP)$|\( \(")


class BrokenTree(Exception):
    """What is wrong with a tree, and the remedy. The reader adds the file and line."""

    def __init__(self, message: str, offset: int = 0, word: str = "") -> None:
        super().__init__(message)
        self.offset, self.word = offset, word
        """Where it is in the tree's text, and the word of its bracket that is at fault, if any."""


@dataclass(frozen=True)
class Notation:
    opening: str
    closing: str
    escaped: re.Pattern[str] | None
    """Matches a backslash and the character that it makes plain."""
    token: re.Pattern[str]
    keeps_backslashes: bool = False

    @classmethod
    def of(cls, brackets: str, *, backslashes: bool = False) -> Notation:
        both = re.escape(brackets)
        plain = rf"[^\s{both}]"
        special = r"[()\[\]\\]"
        too_many = limits.TOKEN_CHARACTERS + 1  # Unbounded, `re` would keep a state for each.
        word = rf"(?:\\{special}|{plain}){{1,{too_many}}}" if backslashes else f"{plain}+"
        # A no-break or ideographic space indents some files, but after a tag it is text.
        wide, run = r"[^\S \t-\r]++", rf"[^\s{both}\\]++"
        spaced = rf"(?<={plain}[ \t])(?:{run}(?:{wide}{run})++|{wide})(?=\s*+\{brackets[1]})"
        pattern = re.compile(rf"\\({special})") if backslashes else None
        return cls(brackets[0], brackets[1], pattern, re.compile(f"[{both}]|{spaced}|{word}"))

    def depth_change(self, line: str) -> int:
        if self.escaped and "\\" in line:
            line = line.replace("\\\\", "")
            for bracket in (self.opening, self.closing):
                line = line.replace(f"\\{bracket}", " ")
        return line.count(self.opening) - line.count(self.closing)


ROUND = Notation.of("()")
ROUND_ESCAPED = Notation.of("()", backslashes=True)
SQUARE = Notation.of("[]", backslashes=True)


def excerpt(text: str) -> str:
    """The start of some input, safe to quote in a one-line message."""
    return repr(" ".join(text[:40].split()) + ("..." if len(text) > 40 else ""))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def tree_texts(lines: Iterable[str], notation: Notation, source: str) -> Iterator[tuple[str, int]]:
    """Each run of lines whose brackets balance, with its first line's number.

    A blank line between trees is "". Comments and line IDs are passed over. A run that does not
    balance ends where the layout shows a new tree, so that one fault spoils one tree.
    """
    held: list[str] = []
    start = depth = size = 0
    comment_end = ""
    for number, line in enumerate(lines, 1):
        lost_end = len(held) == _PATIENCE and _is_one_a_line(held, notation)
        if lost_end or (held and _starts_afresh(line, held, depth)):
            yield from _release(held, start, depth, notation)
            held = []
        if not held:
            if not line.startswith(notation.opening) or comment_end:
                line, comment_end = _outside_trees(line, comment_end)
                if not line.strip():
                    if line:
                        yield "", number
                    continue
            start, depth, size = number, 0, 0
        held.append(line)
        depth += notation.depth_change(line)
        size += len(line)
        if depth > limits.TREE_DEPTH:
            raise InputError.at(source, start, _too_deep())
        if size > limits.LINE_CHARACTERS + 1 or len(held) > _MOST_BRACKETS:
            limit = f"{limits.LINE_CHARACTERS:,} characters or {_MOST_BRACKETS:,} lines"
            message = f"this tree is over the limit of {limit}; is a closing bracket missing?"
            raise InputError.at(source, start, message)
        if depth <= 0 and len(held) == 1:
            yield line, start
            held = []
    if comment_end:
        raise InputError.at(source, None, f"a comment is never closed; add the {comment_end}")
    if held:
        yield from _release(held, start, depth, notation)


def _is_one_a_line(held: list[str], notation: Notation) -> bool:
    whole = sum(not _indent(line) and not notation.depth_change(line) for line in held[1:])
    return 3 * whole >= 2 * len(held[1:]) > 0


def _release(
    held: list[str], start: int, depth: int, notation: Notation
) -> Iterator[tuple[str, int]]:
    """An unclosed tree in a file of one tree a line must not take the later ones with it."""
    if not depth or not _is_one_a_line(held, notation):
        yield "".join(held), start
        return
    for number, line in enumerate(held, start):
        if text := _outside_trees(line, "")[0]:
            yield text.strip(), number


def _starts_afresh(line: str, held: list[str], depth: int) -> bool:
    if depth <= 0:
        # An indented line still belongs to the tree above, which then closed too early.
        return line.isspace() or _indent(line) <= _indent(held[0])
    return bool(_FRESH_START.match(line)) or (held[-1].isspace() and line[0] in "([")


def _outside_trees(line: str, comment_end: str) -> tuple[str, str]:
    """The line without comment or ID, and the mark that will end an open comment."""
    line = line.removeprefix("\ufeff")  # Files that were joined keep their marks.
    if not comment_end:
        for opening, closing in _BLOCK_COMMENTS.items():
            if line.lstrip().startswith(opening):
                line, comment_end = line.lstrip()[len(opening) :], closing
    if comment_end:
        _, closed, rest = line.partition(comment_end)
        return (rest if rest.strip() else "", "") if closed else ("", comment_end)
    if element := _TREE_IN_ELEMENT.match(line):
        return f"{element[1]}\n", ""
    if identifier := _LINE_ID.match(line):
        return line[identifier.end() :], ""
    return ("" if _COMMENT.match(line) else line), ""


def _too_deep() -> str:
    return f"brackets nest deeper than the limit of {limits.TREE_DEPTH:,}; are they closed?"


def check_length(words: int) -> None:
    if words > limits.SENTENCE_WORDS:
        raise BrokenTree(
            f"this tree is over the limit of {limits.SENTENCE_WORDS:,} words; split it"
        )


def check_token(token: str) -> str:
    if len(token) > limits.TOKEN_CHARACTERS:
        limit = f"the limit of {limits.TOKEN_CHARACTERS:,} characters"
        raise BrokenTree(f"{excerpt(token)} is over {limit}; is this a treebank?")
    return token


def fold(text: str, notation: Notation, close: Close) -> Iterator[Item]:
    """The outermost items of `text`, each bracket built by `close`, the innermost first."""
    open_brackets: list[tuple[list[Item], int]] = []
    items: list[Item] = []
    tokens = 0
    for match in notation.token.finditer(text):
        token = match[0]
        item: Item | None
        tokens += 1
        if tokens > 4 * _MOST_BRACKETS:
            check_length(tokens)
        if token == notation.opening:
            open_brackets.append((items, match.start()))
            items = []
            if len(open_brackets) > limits.TREE_DEPTH:
                raise BrokenTree(_too_deep())
            continue
        if token != notation.closing:
            escaped = None if notation.keeps_backslashes else notation.escaped
            item = escaped.sub(r"\1", token) if escaped else token
            check_token(item)
        elif not open_brackets:
            raise _unbalanced(-1, text, notation)
        else:
            contents = items
            items, offset = open_brackets.pop()
            try:
                item = close(contents, not open_brackets)
            except BrokenTree as fault:
                raise BrokenTree(str(fault), _place(fault.word, text, offset, notation)) from None
        if item is not None and open_brackets:
            items.append(item)
        elif item is not None:
            if isinstance(item, Tree) and tokens > limits.SENTENCE_WORDS:
                check_length(len(item.leaves()))
            tokens = 0
            yield item
    if open_brackets:
        raise _unbalanced(1, text, notation)


def _place(word: str, text: str, bracket: int, notation: Notation) -> int:
    """Where a word stands directly in this bracket, or else where the bracket opens."""
    depth = 0
    for token in notation.token.finditer(text, bracket) if word else ():
        depth += (token[0] == notation.opening) - (token[0] == notation.closing)
        if depth == 1 and token[0] == word:
            return token.start()
    return bracket


def _unbalanced(depth: int, text: str, notation: Notation) -> BrokenTree:
    fault = "is never closed" if depth > 0 else "closes more brackets than it opens"
    if notation.escaped is None and ("\\(" in text or "\\)" in text):
        remedy = r"write \( and \) as -LRB- and -RRB-, or use `treewright convert --from escaped`"
    elif notation.opening == "(":
        remedy = "balance its brackets, and write one in a word as -LRB- or -RRB-"
    else:
        remedy = r"balance its brackets, and write one in a word as \[ or \]"
    return BrokenTree(f"the tree that starts here {fault}; {remedy}")


def fold_trees(text: str, notation: Notation, close: Close) -> list[Tree]:
    """As `fold`, for the notations that allow no words outside brackets."""
    if depth := notation.depth_change(text):
        # Said first, since it is the cause of whatever else looks wrong.
        raise _unbalanced(depth, text, notation)
    trees = []
    for item in fold(text, notation, close):
        if isinstance(item, str):
            raise stray_text(item)
        trees.append(item)
    return trees


def stray_text(text: str) -> BrokenTree:
    return BrokenTree(f"{excerpt(text)} is outside any tree; remove it, or start a comment with #")


def read_entries(
    lines: Iterable[str], source: str, notation: Notation, parse: Callable[[str], list[Tree]]
) -> Iterator[Entry]:
    for text, line in tree_texts(lines, notation, source):
        if not text:
            yield None, line
            continue
        try:
            trees = parse(text)
        except BrokenTree as fault:
            yield InputError.at(source, line + text.count("\n", 0, fault.offset), str(fault)), line
            continue
        for tree in trees:
            yield tree, line
