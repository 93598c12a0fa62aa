"""Every name, argument, route, command and flag that a released manual shows still exists."""

import inspect
import re
import sys
from pathlib import Path

import pytest

import treewright
from treewright.cli.main import COMMANDS, command_parser

HERE = Path(__file__).parent
ENTRIES = re.findall(r"^\w.*(?:\n .*)*", (HERE / "surface.txt").read_text("utf-8"), re.MULTILINE)
CALLS = [entry for entry in ENTRIES if ":" not in entry]
LISTS = {
    owner: set(names.split())
    for owner, _, names in (entry.partition(":") for entry in ENTRIES)
    if names
}


def named(name):
    """Users cannot import the classes of results, so those may live in any module."""
    public = {name: getattr(treewright, name) for name in treewright.__all__}
    if name in public:
        return [public[name]]
    return [
        vars(module)[name]
        for path, module in sys.modules.items()
        if path.startswith("treewright.")
        and getattr(vars(module).get(name), "__module__", None) == path
    ]


def keywords(function):
    """With those that it takes as `**options: Unpack[SomeTypedDict]`."""
    names = set()
    for parameter in inspect.signature(function).parameters.values():
        unpacked = re.search(r"Unpack\[(\w+)\]", str(parameter.annotation))
        names |= set(named(unpacked[1])[0].__annotations__) if unpacked else {parameter.name}
    return names


@pytest.mark.parametrize("call", CALLS, ids=lambda call: call.partition("(")[0])
def test_a_promised_call_still_fits(call):
    path, _, arguments = call.partition("(")
    name, _, method = path.partition(".")
    (thing,) = named(name)
    function = getattr(thing, method) if method else thing
    signature = inspect.signature(function)
    for given in (arguments.partition("[")[0], arguments):
        by_name = re.findall(r"(\w+)=", given)
        by_place = re.findall(r"\w+\b(?!=)", given) + ["self"] * ("self" in signature.parameters)
        signature.bind(*by_place, **dict.fromkeys(by_name))
        assert set(by_name) - keywords(function) == set()


def offered(owner):
    match owner.split():
        case ["treewright"]:
            return set(treewright.__all__)
        case ["treewright", command]:
            return {
                flag + choice
                for action in command_parser(command)._actions
                for flag in action.option_strings
                for choice in ["", *(f"={choice}" for choice in action.choices or ())]
            }
        case [method, route]:
            return json_fields(method, route)
    return {
        member
        for kind in named(owner)
        for member in (*dir(kind), *getattr(kind, "__dataclass_fields__", ()))
    }


def json_fields(method, route):
    from treewright.web.app import make_app

    api = make_app(treewright.load(HERE / "stored" / "transition-1")).openapi()
    schemas = api["components"]["schemas"]

    def fields(part):
        for name in re.findall(r"#/components/schemas/(\w+)", str(part)):
            yield from schemas[name].get("properties", ())
            yield from fields(schemas[name])

    return set(fields(api["paths"][route][method.lower()]))


@pytest.mark.parametrize("owner", LISTS)
def test_promised_names_remain(owner):
    assert LISTS[owner] - offered(owner) == set()


def test_help_lists_every_command_with_everyday_ones_first(cli):
    lines = cli("--help").out.splitlines()
    listed = [line.split()[0] for line in lines if line.startswith("  ")]
    assert listed == [command for group in COMMANDS.values() for command in group]
    assert listed[0] == "parse"
    assert cli("prase").status == 2
    assert "did you mean 'parse'" in cli("prase").err
