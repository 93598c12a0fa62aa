"""From a language's or a scheme's name, or a user's file, to its value."""

from __future__ import annotations

import copyreg
import functools
import os
import re
import tomllib
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from treewright.errors import InputError, UsageError
from treewright.progress import log
from treewright.trees.conventions.types import UNKNOWN_LANGUAGE, Language, Scheme, Tokenizer

VERSION = 1
"""Of a language's or a scheme's file."""
_LANGUAGES, _SCHEMES = (Path(__file__).with_name(name) for name in ("languages", "schemes"))
_SCHEME_OF_LANGUAGE = {
    "de": "ipchg",
    "en": "penn",
    "es": "ancora",
    "fr": "ftb",
    "id": "icon",
    "is": "greynir",
    "ja": "keyaki",
    "nl": "alpino",
}
_FRAGMENT = re.compile(r"\{\{([\w-]+)\}\}")

T = TypeVar("T")


@functools.cache
def language_codes() -> list[str]:
    return sorted(file.stem for file in _LANGUAGES.glob("*.toml"))


@functools.cache
def scheme_names() -> list[str]:
    return sorted(file.stem for file in _SCHEMES.glob("*.toml"))


@functools.cache
def built_in_language(code: str) -> Language:
    return _read_language(_LANGUAGES / f"{code}.toml")


@functools.cache
def known_words(code: str) -> frozenset[str]:
    """A built-in language's common words, if it lists them. `self-` and `-based` take hyphens."""
    file = _LANGUAGES / f"{code}.words"
    is_listed = code in language_codes() and file.is_file()
    return frozenset(file.read_text(encoding="utf-8").split() if is_listed else ())


@functools.cache
def built_in_scheme(name: str) -> Scheme:
    return _read_scheme(_SCHEMES / f"{name}.toml")


def penn() -> Scheme:
    return built_in_scheme("penn")


def find_language(name: str | os.PathLike[str]) -> Language:
    """By code (`fr`, `fr-CA`), English name or file. An unknown one gets a warning."""
    if isinstance(name, os.PathLike) or name.endswith(".toml"):
        return _read_language(Path(name))
    code = re.split("[-_]", name.strip().lower())[0]
    for language in map(built_in_language, language_codes()):
        if code in (language.code, language.name.lower()):
            return language
    if code != UNKNOWN_LANGUAGE:
        log.warning(
            "there are no rules for the language %r, so raw text is split by general ones, and any "
            "that trees teach; choose from %s, or name a TOML file "
            "(see docs/reference/conventions.md)",
            *(name, ", ".join(language_codes())),
        )
    return Language(code=code or UNKNOWN_LANGUAGE)


def with_tokenizer(code: str, tokenizer: Tokenizer) -> Language:
    """A language that takes its tokens from English, from Indonesian, or from no lists at all."""
    if tokenizer == "plain":
        return Language(code=code)
    model = built_in_language("en" if tokenizer == "penn" else "id")
    if model.code == code:
        return model
    return replace(model, code=code, name="", common_words=(), openers=())


def find_scheme(name: str | os.PathLike[str] | Scheme) -> Scheme:
    """By name, file, or the code of its language. A built-in name wins over a file."""
    if isinstance(name, Scheme):
        return name
    if isinstance(name, str) and name.lower() in scheme_names():
        return built_in_scheme(name.lower())
    if not Path(name).is_file():
        if name in _SCHEME_OF_LANGUAGE:
            return built_in_scheme(_SCHEME_OF_LANGUAGE[str(name)])
        raise UsageError(
            f"no scheme is called {os.fspath(name)!r}; name a TOML file or one of: "
            + ", ".join(scheme_names())
        )
    scheme = _read_scheme(Path(name))
    # Records store a built-in scheme by its name alone, so an altered copy needs another.
    is_altered = scheme.name in scheme_names() and scheme != built_in_scheme(scheme.name)
    return replace(scheme, name=Path(name).name) if is_altered else scheme


def successor(scheme: Scheme) -> Scheme | None:
    """The built-in scheme of which this is a copy, perhaps a model's from an earlier release."""
    current = built_in_scheme(scheme.name) if scheme.name in scheme_names() else None
    return current if current and (current is scheme or current.phrases == scheme.phrases) else None


def stored_form(scheme: Scheme) -> Any:
    """For JSON: a built-in scheme's name, or the whole of any other."""
    return scheme.name if successor(scheme) else msgspec.to_builtins(scheme)


def compact(scheme: Scheme) -> str | Scheme:
    """Only its name, if that is enough for `expand`."""
    is_built_in = scheme.name in scheme_names() and scheme == built_in_scheme(scheme.name)
    return scheme.name if is_built_in else scheme


def expand(stored: str | Scheme | dict[str, Any]) -> Scheme:
    if isinstance(stored, str):
        return built_in_scheme(stored) if stored in scheme_names() else Scheme(name=stored)
    return msgspec.convert(stored, Scheme)


# Every pickled tree carries its scheme, so a built-in one goes by its name.
copyreg.pickle(Scheme, lambda scheme: (expand, (msgspec.to_builtins(compact(scheme)),)))


def _read_language(path: Path) -> Language:
    return _convert({"code": path.stem} | _read_table(path), Language, path)


def _read_scheme(path: Path) -> Scheme:
    table = _read_table(path)
    fragments = _convert(table.pop("fragments", {}), dict[str, str], path)
    if (base := table.pop("extends", None)) is not None:
        if base not in scheme_names():
            cause = f"cannot extend {base!r}; choose from {', '.join(scheme_names())}"
            raise InputError.at(path, None, cause)
        table = _merged(msgspec.to_builtins(built_in_scheme(base)), {"name": path.stem} | table)
    scheme = _convert({"name": path.stem} | table, Scheme, path)

    def filled(text: str) -> str:
        for name in _FRAGMENT.findall(text):
            if name not in done:
                cause = f"has no fragment {name!r}; define it in [fragments], above its first use"
                raise InputError.at(path, None, cause)
        return _FRAGMENT.sub(lambda found: done[found[1]], " ".join(text.split()))

    done: dict[str, str] = {}
    for name, text in fragments.items():
        done[name] = filled(text)
    patterns, units = (
        {n: filled(p) for n, p in t.items()} for t in (scheme.patterns, scheme.units)
    )
    return replace(scheme, patterns=patterns, units=units)


def _merged(base: Any, own: Any) -> Any:
    """Tables are joined key by key; anything else is replaced."""
    if not (isinstance(base, dict) and isinstance(own, dict)):
        return own
    return base | {key: _merged(base.get(key), value) for key, value in own.items()}


def _read_table(path: Path) -> dict[str, Any]:
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        raise InputError.at(path, None, "no such file; check the name") from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError.at(path, None, f"{error}; correct it, and save as UTF-8 TOML") from None
    if (version := table.pop("version", VERSION)) != VERSION:
        is_later = isinstance(version, int) and version > VERSION
        remedy = "upgrade treewright" if is_later else f"write version = {VERSION}"
        cause = f"has version {version!r}, and this release reads {VERSION}; {remedy}"
        raise InputError.at(path, None, cause)
    return table


def _convert(table: object, kind: type[T], path: Path) -> T:
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        cause = str(error).replace("`$.", "`")
        raise InputError.at(
            path, None, f"{cause}; see docs/reference/conventions.md for the keys"
        ) from None
