"""No public name, argument, command, flag or route goes away, and none arrives by accident.

surface.txt lists them. Add a line for anything new; never remove or change one.
"""

import dataclasses
import importlib
import inspect
from pathlib import Path

import treewright
from treewright.cli.main import COMMANDS, command_parser

LISTED = Path(__file__).with_name("surface.txt")
CONSTRUCTED = ("Tree", "Pattern", "HeadRules", "Script")
RETURNED = {
    "corpus.measuring": ["Measures"],
    "corpus.run": ["Summary"],
    "corpus.searching": ["Matches"],
    "runtime.store.shipped": ["ShippedModel"],
    "downstream.classifier.classify": ["Classifier", "Prediction"],
    "parsers.induced.induce": ["Induction"],
    "downstream.language_models.perplexity": ["Perplexity", "SentenceScore"],
    "tools.search.pattern": ["Match"],
    "tools.score.evalb": ["EvalbReport"],
    "tools.score.evaluation": ["AnnotationScores", "BracketScores", "Scores"],
    "tools.score.significance": ["Comparison"],
    "tools.score.unlabelled": ["SpanScores", "UnlabelledScores"],
}
"""Users cannot import these, but public functions hand them out."""


def arguments(name, function):
    yield name
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        where = "keyword" if parameter.kind is parameter.KEYWORD_ONLY else f"position {place}"
        need = "required" if parameter.default is parameter.empty else "optional"
        if parameter.name != "self":
            yield f"{name}({parameter.name}: {where}, {need})"


def is_method(value):
    return inspect.isfunction(value) or inspect.ismethod(value)


def members(name, kind):
    fields = kind.__dataclass_fields__ if dataclasses.is_dataclass(kind) else {}
    for member in {**fields, **vars(kind)}:
        if not member.startswith("_"):
            value, member = getattr(kind, member, None), f"{name}.{member}"
            yield from arguments(member, value) if is_method(value) else [member]


def routes():
    from treewright.web.app import make_app

    api = make_app(treewright.load(Path(__file__).with_name("stored") / "transition-1")).openapi()
    yield from (f"{method.upper()} {path}" for path, own in api["paths"].items() for method in own)
    for name, schema in api["components"]["schemas"].items():
        yield from (f"JSON {name}.{field}" for field in schema["properties"])


def surface():
    yield from routes()
    for module, names in RETURNED.items():
        for name in names:
            yield from members(name, getattr(importlib.import_module(f"treewright.{module}"), name))
    for name in treewright.__all__:
        thing = getattr(treewright, name)
        made_for_users = inspect.isfunction(thing) or name in CONSTRUCTED
        yield from arguments(name, thing) if made_for_users else [name]
        yield from members(name, thing) if inspect.isclass(thing) else ()
    for command in (command for group in COMMANDS.values() for command in group):
        for action in command_parser(command)._actions:
            for flag in action.option_strings or [f"<{action.dest}>"]:
                yield f"treewright {command} {flag}"
                yield from (
                    f"treewright {command} {flag} {choice}" for choice in action.choices or ()
                )


def test_the_surface_is_the_listed_one():
    listed, found = set(LISTED.read_text("utf-8").splitlines()), set(surface())
    assert sorted(listed - found) == [], "these were promised, and are gone"
    assert sorted(found - listed) == [], "these are new: list them, or make them private"


def test_help_lists_every_command_with_everyday_ones_first(cli):
    lines = cli("--help").out.splitlines()
    named = [line.split()[0] for line in lines if line.startswith("  ")]
    assert named == [command for group in COMMANDS.values() for command in group]
    assert named[0] == "parse"
    assert cli("prase").status == 2
    assert "did you mean 'parse'" in cli("prase").err
