"""A replacement for EVALB (Sekine and Collins 1997), down to the spelling of its report."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import zip_longest

from treewright import limits
from treewright.errors import InputError
from treewright.files import PathLike
from treewright.formats.sources import display_name
from treewright.tools.score import evalb_sentence
from treewright.tools.score.evalb_sentence import Line, Row, Status
from treewright.tools.score.evalb_settings import Parameters, Settings, read_bytewise, readable
from treewright.tools.score.evaluation import percent

_RULE = "=" * 76
_HEADING = [
    "  Sent.                        Matched  Bracket   Cross        Correct Tag",
    " ID  Len.  Stat. Recal  Prec.  Bracket gold test Bracket Words  Tags Accracy",
    _RULE,
]


@dataclass(frozen=True, kw_only=True)
class EvalbReport:
    text: str
    """What EVALB writes to standard output."""
    errors: tuple[str, ...]
    """What it writes to standard error, line by line."""
    summary: dict[str, float]
    """The figures under "-- All --", by their printed names. Empty if MAX_ERROR ended the run."""


def _lines(source: PathLike, settings: Settings) -> Iterator[Line]:
    for number, text in enumerate(read_bytewise(source), 1):
        if (line := evalb_sentence.read_line(text, settings)) is None:
            fault = f"brackets nest deeper than the limit of {limits.TREE_DEPTH:,}; close them"
            raise InputError.at(display_name(source), number, fault)
        yield line


def _row_text(number: int, row: Row) -> str:
    return (
        f"{number:4}  {row.length:3}    {row.status:d}  {percent(row.matched, row.gold):6.2f} "
        f"{percent(row.matched, row.test):6.2f}   {row.matched:3}    {row.gold:3}  {row.test:3}    "
        f"{row.crossing:3}   {row.words:4}  {row.right_tags:4}   "
        f"{percent(row.right_tags, row.words):6.2f}"
    )


def _total(rows: list[Row]) -> Row:
    valid = [row for row in rows if row.status == Status.VALID]
    counts = ("matched", "gold", "test", "crossing", "words", "right_tags")
    sums = {count: sum(getattr(row, count) for row in valid) for count in counts}
    return Row(0, Status.VALID, [], **sums)


def _total_text(total: Row) -> str:
    brackets = (
        f"{percent(total.matched, total.gold):22.2f} {percent(total.matched, total.test):6.2f} "
        f"{total.matched:6} {total.gold:5} {total.test:5}  {total.crossing:5}"
    )
    tags = f"  {total.words:5} {total.right_tags:5}   {percent(total.right_tags, total.words):6.2f}"
    return brackets + tags if total.gold and total.test else tags


def _summary(rows: list[Row]) -> dict[str, float]:
    valid = [row for row in rows if row.status == Status.VALID]
    total = _total(rows)
    recall, precision = percent(total.matched, total.gold), percent(total.matched, total.test)
    harmonic = 2 * precision * recall / (precision + recall) if total.matched else float("nan")
    return {
        "Number of sentence": len(rows),
        "Number of Error sentence": sum(row.status == Status.ERROR for row in rows),
        "Number of Skip  sentence": sum(row.status == Status.SKIP for row in rows),
        "Number of Valid sentence": len(valid),
        "Bracketing Recall": recall,
        "Bracketing Precision": precision,
        "Bracketing FMeasure": harmonic,
        "Complete match": percent(sum(r.matched == r.gold == r.test for r in valid), len(valid)),
        "Average crossing": total.crossing / len(valid) if valid else 0.0,
        "No crossing": percent(sum(row.crossing == 0 for row in valid), len(valid)),
        "2 or less crossing": percent(sum(row.crossing <= 2 for row in valid), len(valid)),
        "Tagging accuracy": percent(total.right_tags, total.words),
    }


def _summary_text(title: str, rows: list[Row]) -> Iterator[str]:
    yield from ("", f"-- {title} --")
    for name, value in _summary(rows).items():
        # C on x86 Linux prints 0/0 with a sign.
        shown = str(value) if isinstance(value, int) else f"{value:.2f}".replace("nan", "-nan")
        yield f"{name:<26}= {shown:>6}"


def _detail(gold: Line, test: Line) -> Iterator[str]:
    """Both sides' words and brackets, next to each other."""

    def words(line: Line) -> list[str]:
        return [f"{i:3} : {w.mark:d} : {w.tag:6}  {w.text:16}" for i, w in enumerate(line.words)]

    def brackets(line: Line) -> list[str]:
        numbered = enumerate(line.brackets)
        return [f"{i:3} : {b.mark:d} : {b.start:3}  {b.end:3}  {b.label:6}" for i, b in numbered]

    yield (" " * 11).join(
        f"-<{side}>---(wn{side}={len(line.words):3}, bn{side}={len(line.brackets):3})-"
        for side, line in ((1, gold), (2, test))
    )
    for column, width in ((words, 34), (brackets, 26)):
        for left, right in zip_longest(column(gold), column(test), fillvalue=""):
            yield readable(f"{left:{width}}      {right}")
        yield ""
    yield "=" * 8


def evalb(
    gold: PathLike, test: PathLike, *, parameters: Parameters | Iterable[Parameters] = ()
) -> EvalbReport:
    """Score two files of one tree a line exactly as EVALB does. `evaluate` is the safer choice.

    `parameters` is a parameter file, "collins", "nk" or "spmrl", a mapping such as
    `{"CUTOFF_LEN": 100}`, or a list of these in which the later ones override.
    """
    settings = Settings.of(parameters)
    most_errors = max(settings.numbers["MAX_ERROR"] + 1, 0)
    output = list(_HEADING)
    rows: list[Row] = []
    errors: list[str] = []
    pairs = zip_longest(_lines(gold, settings), _lines(test, settings))
    for number, (gold_line, test_line) in enumerate(pairs, 1):
        if gold_line is None or test_line is None:
            longer = "test" if gold_line is None else "gold"
            errors.append(f"{number} : Number of lines unmatch (too many lines in {longer} file)")
            break
        rows.append(evalb_sentence.score(gold_line, test_line, settings))
        errors.extend(f"{number} : {readable(error)}" for error in rows[-1].errors)
        if len(errors) > most_errors:
            break
        output.append(_row_text(number, rows[-1]))
        if settings.numbers["DEBUG"] > 0:
            output.extend(_detail(gold_line, test_line))
    finished = len(errors) <= most_errors
    if finished:
        cutoff = settings.numbers["CUTOFF_LEN"]
        output += [_RULE, _total_text(_total(rows)), "=== Summary ===", *_summary_text("All", rows)]
        output += _summary_text(f"len<={cutoff}", [row for row in rows if row.length <= cutoff])
    return EvalbReport(
        text="\n".join([*output, ""]),
        errors=tuple(errors[: most_errors + 1]),
        summary=_summary(rows) if finished else {},
    )
