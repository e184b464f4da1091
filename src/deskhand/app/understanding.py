"""The one list of intents, and the reader that is trained on it."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from deskhand.app import App, part
from deskhand.app.backends import small_model
from deskhand.app.embeddings import (
    embedder,
    example_cache,
    multilingual_embedder,
)
from deskhand.app.languages import glossary, languages, multilingual_cache, teller
from deskhand.app.roles import roles
from deskhand.app.storage import database
from deskhand.app.systems import account_systems, directory
from deskhand.core.errors import DeskhandError, SettingsError
from deskhand.core.reading import DESK, Intent, Request
from deskhand.core.role import Role
from deskhand.desk.oversight.corrections import Corrections
from deskhand.desk.replies.intents import desk_intents
from deskhand.models.prepared import Prepared
from deskhand.understanding.classifier import Classifier, Examples
from deskhand.understanding.foreign_examples import with_foreign_examples
from deskhand.understanding.foreign_mentions import ForeignKnown
from deskhand.understanding.labels import best_label
from deskhand.understanding.mentions import Known
from deskhand.understanding.phrases import Phrases
from deskhand.understanding.polyglot import Polyglot
from deskhand.understanding.reader import Reader
from deskhand.understanding.skills import Skills, Training

log = logging.getLogger(__name__)

_CAUTION = 0.3
"""In another language, the bar for acting moves this share of the way to certainty."""


@part
def corrections(app: App) -> Corrections:
    return Corrections(database(app))


@part
def training(app: App) -> Training:
    intents = {intent.name: intent for intent in desk_intents(app.settings.emergencies)}
    # A tool that several agents have leads to the default one, or else to the first.
    for role in sorted(roles(app).values(), key=lambda role: role.name != DESK):
        for intent in _intents_of(role):
            same = intents.setdefault(intent.name, intent)
            if same.served_by != intent.served_by:  # An agent may be named after its one tool.
                intents[intent.name] = replace(intent, examples=[*same.examples, *intent.examples])
    for name, examples in app.settings.router.examples.items():
        if name not in intents:
            raise SettingsError(
                f"router.examples.{name}: no agent or tool has this name. "
                f"Use one of: {', '.join(sorted(intents))}."
            )
        intents[name] = replace(intents[name], examples=[*intents[name].examples, *examples])
    train = partial(Skills, embedder=embedder(app), cache=example_cache(app))
    return Training(list(intents.values()), train, corrections(app))


@part
def reader(app: App) -> Polyglot:
    # Train now if the embedder is up, so that the first message doesn't wait.
    training(app).skills()
    english = Reader(
        training=training(app),
        phrases=Phrases(roles(app).values()),
        known=Known(directory(app), account_systems(app)),
        embedder=embedder(app),
        serves={name: {tool.name for tool in role.tools()} for name, role in roles(app).items()},
        sure_at=app.settings.router.sure_at,
        model=small_model(app),
    )
    others = None
    if languages(app).are_several:
        others = Prepared(partial(_for_other_languages, app, english))
    return Polyglot(**vars(english), teller=teller(app), others=others)


def _for_other_languages(app: App, english: Reader) -> Reader:
    model, cache = multilingual_embedder(app), multilingual_cache(app)
    intents = with_foreign_examples(english.training.intents.values(), glossary(app))
    taught = Training(intents, partial(Skills, embedder=model, cache=cache), corrections(app))
    if not cache.folder.exists():
        log.warning("Preparing for other languages. That takes about a minute, once.")
    try:
        taught.train()
    except DeskhandError as error:
        log.error("Other languages can't be read: %s", error)
        raise
    account_words = teller(app).words_listed_as("language.account_words")
    known = ForeignKnown(english.known.directory, english.known.systems, model, account_words)
    sure_at = english.sure_at + _CAUTION * (1 - english.sure_at)
    return replace(english, training=taught, known=known, embedder=model, sure_at=sure_at)


def leans_on_context(app: App, text: str) -> bool:
    return training(app).train().leans_on_context(text)


def label_reader(app: App, examples: Examples) -> Callable[[str], Request]:
    """Chooses among the labels of these examples, in place of the agents."""
    classifier = Classifier(example_cache(app), examples)
    return partial(best_label, classifier, sure_at=app.settings.router.sure_at)


def _intents_of(role: Role) -> Iterator[Intent]:
    yield Intent(
        name=role.name,
        agent=role.name,
        served_by="agent",
        description=role.description,
        examples=role.examples,
        syntax=role.syntax,
    )
    yield from role.intents
    for tool in role.tools():
        yield Intent(
            name=tool.name,
            agent=role.name,
            served_by="tool",
            description=tool.description,
            title=tool.label,
            examples=tool.examples,
            family=tool.family,
            systems=tool.systems,
            orders=tool.orders,
            kind=tool.kind,
            groups=tool.groups,
            otherwise=tool.otherwise,
        )
