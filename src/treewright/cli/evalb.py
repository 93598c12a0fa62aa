"""Score as EVALB does: the same flags, parameter files and report, without its size limits.

Both files hold one tree a line. Flags apply in the order given. EVALB drops the sentences that
it cannot line up, and counts ROOT as a bracket; `treewright eval` does neither.

  treewright evalb -p COLLINS.prm gold.mrg predicted.mrg
"""

from __future__ import annotations

import argparse
import sys

from treewright.errors import InputError
from treewright.progress import log


def cutoff(text: str) -> dict[str, int]:
    return {"CUTOFF_LEN": int(text)}


def error_count(text: str) -> dict[str, int]:
    return {"MAX_ERROR": int(text)}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gold", metavar="GOLD", help="the right trees")
    parser.add_argument("test", metavar="TEST", help="a tree for each of them")
    for flag, kind, metavar, purpose in (
        ("-p", str, "PARAMS", "a parameter file, or one of collins, nk and spmrl"),
        ("-c", cutoff, "N", "the longest sentence of the second summary (default: 40)"),
        ("-e", error_count, "N", "how many errors to bear (default: 10)"),
    ):
        parser.add_argument(
            flag, dest="parameters", action="append", type=kind, metavar=metavar, help=purpose
        )
    parser.add_argument(
        "-d",
        "-D",
        dest="parameters",
        action="append_const",
        const={"DEBUG": 1},
        help="list each sentence's words and brackets",
    )


def run(arguments: argparse.Namespace) -> None:
    from treewright.tools.score.evalb import evalb

    report = evalb(arguments.gold, arguments.test, parameters=arguments.parameters or ())
    print(report.text, end="", flush=True)
    for error in report.errors:
        print(error, file=sys.stderr)
    if not report.summary:
        raise InputError("stopped after too many errors; mend them, raise -e, or use `eval`")
    total, errors, skipped, valid = list(report.summary.values())[:4]
    if valid < total:
        log.warning(
            "%d error and %d skipped of %d sentences are not in the score; `eval` counts them",
            *(errors, skipped, total),
        )
