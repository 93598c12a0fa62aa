"""Choosing a run's conventions: what the user names, then what is inherited, then a guess."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from msgspec.structs import replace

from treewright.progress import log
from treewright.runtime.store.encoders import MINILM, XLM_ROBERTA
from treewright.runtime.store.manifest import read_manifest
from treewright.runtime.store.settings import Section
from treewright.runtime.store.shipped import model_folder
from treewright.text.learning.rejoining import Tagged, splitting_scores
from treewright.text.learning.token_rules import learn_tokens
from treewright.text.scripts import main_scripts, scripts_of
from treewright.tools.search.pattern import check_patterns
from treewright.training.examples import TrainingTree, TreeFiles
from treewright.training.vocabulary import TreebankCounts, storable_tokens
from treewright.trees.conventions import (
    Conventions,
    Language,
    Scheme,
    find_language,
    find_scheme,
    with_tokenizer,
)
from treewright.trees.conventions.guessing import guess_language, guess_scheme
from treewright.trees.conventions.loading import language_codes, scheme_names
from treewright.trees.conventions.types import UNKNOWN_LANGUAGE, Scoring, Tokenizer
from treewright.trees.labels import basic_label

_FEWEST_TO_DOUBT = 200
"""Words. A few corrections are too little to say that a model's conventions do not fit."""
_TREES_AHEAD, _SENTENCES_AHEAD = 200, 2_000
_TREES_TO_COMPARE = 300
_CLEAR_GAIN = 0.5
"""In token F1."""
_WITHOUT = {
    "language": "raw text is split only as these trees show",
    "scheme": "the model gets no head rules or named patterns",
}


class ConventionSettings(Section):
    """None leaves a thing to be inherited or guessed."""

    conventions: str | None = None
    """A model to inherit them from."""
    language: str | None = None
    scheme: str | None = None
    tokenizer: Tokenizer | Literal["learned"] | None = None
    punctuation_tags: tuple[str, ...] | None = None
    separators: str | None = None
    function_tags: bool | None = None
    features: bool | None = None
    scoring: Scoring | None = None


CONVENTION_KEYS = tuple(f"data.{name}" for name in ConventionSettings.__struct_fields__)


def inheriting(settings: Mapping[str, Any], model: Path) -> dict[str, Any]:
    """For a later stage of a run: the conventions that `model` was given, with no new guess."""
    named = ("data.language", "data.scheme")
    kept = {key: value for key, value in settings.items() if key not in named}
    return kept | {"data.conventions": model.absolute()}


class ConventionChoice:
    """Made before the trees are read, so that a wrong name shows at once."""

    def __init__(
        self,
        settings: ConventionSettings,
        inherited: Conventions | None = None,
        may_doubt: bool = True,
    ):
        self._may_doubt = may_doubt and settings.conventions is None
        if settings.conventions is not None:
            inherited = read_manifest(model_folder(settings.conventions)).conventions
        self._settings, self._is_inherited = settings, inherited is not None
        self._is_new_language = inherited is None
        known = inherited or Conventions()
        if settings.language is not None:
            named = find_language(settings.language)
            if inherited and named.code == known.language.code:
                # Its lists may be new, but a few more trees must not undo what was learned.
                named = replace(named, learned=known.language.learned)
            else:
                self._is_new_language = True
            known = replace(known, language=named)
        if settings.scheme is not None:
            known = replace(known, scheme=find_scheme(settings.scheme))
            check_patterns(known.scheme)
        self.for_reading = self._overridden(known)
        """All that is known without the trees, which includes what their labels keep."""

    def look_ahead(self, files: TreeFiles) -> None:
        """A scheme that is yet to be guessed decides how labels are read, so glance at some."""
        given, paths = self._settings, files.train
        if self._is_inherited or given.scheme is not None or given.separators is not None:
            return
        if paths and (Path(paths[0]).is_file() or Path(paths[0]).is_dir()):  # Not a pipe.
            found = itertools.islice(files.read(paths[0]), _TREES_AHEAD)
            tags = Counter(tag for located in found for tag in located.tree.tags)
            if scheme := guess_scheme(self._categories(tags), Counter()):
                own = replace(self.for_reading.scheme, separators=scheme.separators)
                self.for_reading = replace(self.for_reading, scheme=own)

    def complete(
        self, counts: TreebankCounts, examples: Sequence[TrainingTree], least_count: int = 2
    ) -> Conventions:
        """Guess the rest from the trees, say what was guessed, and learn their kind of tokens."""
        settings, chosen = self._settings, self.for_reading
        tags, phrases = (self._categories(found) for found in (counts.tags, counts.labels))
        language, scheme = guess_language(counts.lower_case_words()), guess_scheme(tags, phrases)
        if self._is_inherited:
            if self._may_doubt and counts.words.total() > _FEWEST_TO_DOUBT:
                chosen = self._corrected(chosen, language, scheme, counts)
        else:
            if settings.language is None:
                chosen = replace(chosen, language=language or chosen.language)
                _say("language", language.code if language else None)
            if settings.scheme is None:
                guess = replace(scheme or chosen.scheme, separators=chosen.scheme.separators)
                chosen = replace(chosen, scheme=guess)
                _say("scheme", scheme.name if scheme else None)
        if not chosen.scheme.punctuation:
            found = counts.punctuation_tags(chosen.scheme.separators)
            chosen = replace(chosen, scheme=replace(chosen.scheme, punctuation=found))
        chosen = self._overridden(chosen)
        if settings.tokenizer == "learned" or (self._is_new_language and not settings.tokenizer):
            sentences = [Tagged(example.words, example.tags) for example in examples]
            language = self._with_tokens(chosen, sentences)
            if language.learned:
                language = storable_tokens(language, (s.words for s in sentences), least_count)
            return replace(chosen, language=language)
        return chosen

    def _corrected(
        self,
        known: Conventions,
        language: Language | None,
        scheme: Scheme | None,
        counts: TreebankCounts,
    ) -> Conventions:
        """What is inherited gives way to what the trees plainly have, unless a user wrote it."""
        if self._settings.language is None:
            scripts, own = main_scripts(counts.words.elements()), known.language
            if scripts and scripts[0] not in (scripts_of(own) or scripts):
                language = language or Language()
            elif own.code not in language_codes():
                language = None
            if language and language.code != own.code:
                _say_changed("language", own.code, language.code)
                known, self._is_new_language = replace(known, language=language), True
        is_open = self._settings.scheme is None and known.scheme.name in scheme_names()
        if is_open and scheme and scheme.name != known.scheme.name:
            _say_changed("scheme", known.scheme.name, scheme.name)
            known = replace(known, scheme=replace(scheme, separators=known.scheme.separators))
        return known

    def _with_tokens(self, chosen: Conventions, sentences: Sequence[Tagged]) -> Language:
        """Penn's rules stay with Penn's scheme, and elsewhere unless they are clearly worse."""
        given = replace(chosen.language, learned=None)
        if given.rules != "penn" or self._settings.tokenizer == "learned":
            return learn_tokens(sentences, given)
        if chosen.scheme.name == "penn" or len(sentences) < 2 * _TREES_TO_COMPARE:
            return given
        learned = learn_tokens(sentences[_TREES_TO_COMPARE:], given)
        old, new = (splitting_scores(sentences[:_TREES_TO_COMPARE], x) for x in (given, learned))
        is_better = new.token_f1 > old.token_f1 + _CLEAR_GAIN
        return learn_tokens(sentences, given) if is_better else given

    def _categories(self, labels: Counter[str]) -> Counter[str]:
        found: Counter[str] = Counter()
        for label, count in labels.items():
            found[basic_label(label, self.for_reading.scheme.separators)] += count
        return found

    def _overridden(self, conventions: Conventions) -> Conventions:
        given, language = self._settings, conventions.language
        if given.tokenizer is not None and given.tokenizer != "learned":
            language = with_tokenizer(language.code, given.tokenizer)
        tags = given.punctuation_tags and tuple(sorted(given.punctuation_tags))
        scheme = replace(conventions.scheme, **_set(punctuation=tags, separators=given.separators))
        own = _set(
            function_tags=given.function_tags, features=given.features, scoring=given.scoring
        )
        return replace(conventions, language=language, scheme=scheme, **own)


def _set(**values: object) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _say(what: str, guess: str | None) -> None:
    if guess:
        log.info("Guessed the %s %s; if that is wrong, give --%s", what, guess, what)
    else:
        log.info("The %s is not recognised, so %s; see --%s", what, _WITHOUT[what], what)


def _say_changed(what: str, inherited: str, guess: str) -> None:
    log.warning(
        "these trees are not in the inherited %s, %s, so it is now %s; to keep it, add --%s %s",
        *(what, inherited, guess, what, inherited),
    )


def summary(conventions: Conventions) -> str:
    """What tells one run's conventions from another's. A release may improve the lists."""
    language, scheme = conventions.language, conventions.scheme
    kept = conventions.function_tags, conventions.features, conventions.scoring
    return repr((language.code, language.rules, scheme.name, scheme.punctuation, *kept))


def text_language(settings: Mapping[str, Any], sample: Iterable[Sequence[str]]) -> str:
    """The language of a model without a treebank: as in the dotted settings, or else a guess."""
    if "text.language" in settings:
        return settings["text.language"]
    sentences = itertools.islice(sample, _SENTENCES_AHEAD)
    guess = guess_language(Counter(word.lower() for words in sentences for word in words))
    log.info(
        "Took the language for %s; to name it, set text.language",
        guess.name if guess else "unknown",
    )
    return guess.code if guess else UNKNOWN_LANGUAGE


def text_conventions(settings: Mapping[str, Any]) -> Conventions:
    """Those of a model without a treebank, from the dotted settings."""
    language = find_language(settings["text.language"])
    if "text.tokenizer" in settings:
        language = with_tokenizer(language.code, settings["text.tokenizer"])
    return Conventions(language=language)


def usual_encoder(language: Language) -> str:
    """The encoder for a run that names none. Only English has a small one."""
    name = MINILM if language.code == "en" else XLM_ROBERTA
    log.info("Chose the encoder %s by the language; to choose another, give --encoder", name)
    return name
