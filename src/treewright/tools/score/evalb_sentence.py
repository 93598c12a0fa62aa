"""One pair of lines, scored by EVALB's rules. Unlike our reader, these repair nothing."""

from __future__ import annotations

import re
from collections import defaultdict, deque
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import accumulate

from treewright import limits
from treewright.tools.score.evalb_settings import Settings

_TOKEN = re.compile(
    r"\((?P<label>[^\s()]*+)(?:\s++(?P<word>[^\s()]*+)\s*+\)|(?P<crowded>(?=\s++[^\s(])))?"
    r"|(?P<close>\))|[^\s()]++",
    re.ASCII,
)
_QUOTES = ("'", '"', "/")


class Status(IntEnum):
    VALID = 0
    ERROR = 1
    SKIP = 2


class Mark(IntEnum):
    """What became of a word or bracket, numbered as in EVALB's debugging output."""

    WRONG = 0
    RIGHT = 1
    DELETED = 5
    UNSCORED = 9


@dataclass(slots=True)
class Word:
    tag: str
    text: str
    kept: bool
    mark: Mark = Mark.UNSCORED


@dataclass(slots=True)
class Constituent:
    label: str
    start: int
    end: int
    mark: Mark = Mark.UNSCORED


@dataclass
class Line:
    """Spans count every word until `drop_deleted_words`, and the kept ones after it."""

    words: list[Word] = field(default_factory=list)
    brackets: list[Constituent] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)

    def kept_before(self) -> list[int]:
        return list(accumulate((word.kept for word in self.words), initial=0))

    def drop_deleted_words(self) -> None:
        before = self.kept_before()
        for bracket in self.brackets:
            bracket.start, bracket.end = before[bracket.start], before[bracket.end]
        self.words = [word for word in self.words if word.kept]


@dataclass
class Row:
    """One sentence's line of the report."""

    length: int
    status: Status
    errors: list[str]
    matched: int = 0
    gold: int = 0
    test: int = 0
    crossing: int = 0
    words: int = 0
    right_tags: int = 0


def read_line(text: str, settings: Settings) -> Line | None:
    """None if the brackets nest deeper than the limit."""
    line = Line()
    open_brackets: list[Constituent] = []
    faults: dict[str, None] = {}
    deleted = settings.lists["DELETE_LABEL"]
    for token in _TOKEN.finditer(text):
        label, word, crowded, close = token.groups()
        if word is not None:
            line.words.append(Word(label, word, label not in deleted))
        elif label is not None:
            if crowded is not None:
                faults["More than two elements in a bracket"] = None
            open_brackets.append(Constituent(label, len(line.words), len(line.words)))
            line.brackets.append(open_brackets[-1])
            if len(open_brackets) > limits.TREE_DEPTH:
                return None
        elif not close:
            faults["Reading sentence"] = None
        elif open_brackets:
            open_brackets.pop().end = len(line.words)
        else:
            faults["Bracketing unbalance (too many close bracket)"] = None
    if open_brackets:
        faults["Bracketing is unbalanced (too many open bracket)"] = None
    line.faults = list(faults)
    return line


def _repair_quotes(gold: Line, test: Line, quote_tags: set[str]) -> None:
    """Restore a quote mark that one side's tag deleted and the other's kept."""

    def candidates(line: Line) -> deque[tuple[int, Word]]:
        placed = zip(line.kept_before(), line.words, strict=False)
        return deque((at, w) for at, w in placed if w.text in _QUOTES and w.tag in quote_tags)

    waiting = candidates(gold)
    gold_restored = test_restored = 0
    for at, test_word in candidates(test):
        position = at + test_restored
        while waiting and waiting[0][0] + gold_restored < position:
            waiting.popleft()
        for gold_at, gold_word in waiting:
            if gold_at + gold_restored != position:
                break
            if gold_word.kept != test_word.kept:
                gold_restored += test_word.kept
                test_restored += gold_word.kept
                gold_word.kept = test_word.kept = True
                break


def _counted(line: Line, settings: Settings) -> list[Constituent]:
    for bracket in line.brackets:
        bracket.mark = Mark.DELETED
        if bracket.start < bracket.end:
            bracket.label = bracket.label.partition("-")[0].partition("=")[0]
            names = settings.equivalents("EQ_LABEL", bracket.label)
            if names.isdisjoint(settings.lists["DELETE_LABEL"]):
                bracket.mark = Mark.WRONG
    return [bracket for bracket in line.brackets if bracket.mark != Mark.DELETED]


def _match(gold: list[Constituent], test: list[Constituent], settings: Settings) -> int:
    """Each gold bracket claims the first unclaimed test bracket that fits it."""
    labelled = settings.numbers["LABELED"]
    unclaimed: dict[tuple[str, int, int], deque[int]] = defaultdict(deque)
    for index, bracket in enumerate(test):
        unclaimed[bracket.label if labelled else "", bracket.start, bracket.end].append(index)
    for bracket in gold:
        labels = settings.equivalents("EQ_LABEL", bracket.label) if labelled else {""}
        fitting = [q for name in labels if (q := unclaimed.get((name, bracket.start, bracket.end)))]
        if fitting:
            first = min(fitting, key=lambda queue: queue[0]).popleft()
            bracket.mark = test[first].mark = Mark.RIGHT
    return sum(bracket.mark == Mark.RIGHT for bracket in gold)


def _crossing(gold: list[Constituent], test: list[Constituent], words: int) -> int:
    # If any gold bracket crosses a span at one of its edges, the smallest around that edge does.
    smallest = [(0, words)] * (words + 1)
    for bracket in gold:
        inner_gaps = bracket.end - bracket.start - 1
        smallest[bracket.start + 1 : bracket.end] = [(bracket.start, bracket.end)] * inner_gaps
    return sum(smallest[b.start][1] < b.end or smallest[b.end][0] > b.start for b in test)


def score(gold: Line, test: Line, settings: Settings) -> Row:
    """Also leaves both lines marked, for the debugging output."""
    length = sum(word.tag not in settings.lists["DELETE_LABEL_FOR_LENGTH"] for word in gold.words)
    errors = gold.faults + test.faults
    if 0 < test.kept_before()[-1] != gold.kept_before()[-1]:
        _repair_quotes(gold, test, settings.lists["QUOTE_LABEL"])
    gold.drop_deleted_words()
    test.drop_deleted_words()
    if not test.words:
        return Row(length, Status.SKIP, errors)
    if len(gold.words) != len(test.words):
        fault = f"Length unmatch ({len(gold.words)}|{len(test.words)})"
        return Row(length, Status.ERROR, [*errors, fault])
    pairs = list(zip(gold.words, test.words, strict=True))
    for one, other in pairs:
        if other.text not in settings.equivalents("EQ_WORD", one.text):
            return Row(length, Status.ERROR, [*errors, f"Words unmatch ({one.text}|{other.text})"])
    for one, other in pairs:
        one.mark = other.mark = Mark(other.tag in settings.equivalents("EQ_LABEL", one.tag))
    wanted, found = _counted(gold, settings), _counted(test, settings)
    return Row(
        length,
        Status.ERROR if errors else Status.VALID,
        errors,
        matched=_match(wanted, found, settings),
        gold=len(wanted),
        test=len(found),
        crossing=_crossing(wanted, found, len(pairs)),
        words=len(pairs),
        right_tags=sum(word.mark for word in gold.words),
    )
