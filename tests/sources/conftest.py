import asyncio
from contextlib import ExitStack
from zlib import crc32

import numpy as np
import pytest

from deskhand.app import App
from deskhand.app.embeddings import cross_encoder, search_embedder
from deskhand.app.knowledge import search, syncs
from deskhand.app.storage import database
from deskhand.core.people import Person
from deskhand.knowledge.query import Query
from deskhand.knowledge.words import names_of
from deskhand.settings import Settings
from deskhand.store import knowledge as store
from support.migrated import migrated_in


class WordEmbedder:
    """What is synced matters here, and not how well it is found."""

    name = "words"

    def __init__(self):
        self.texts = []

    def embed(self, texts):
        self.texts += texts
        vectors = np.full((len(texts), 64), 0.01, np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            vector[[crc32(word.encode()) % 64 for word in names_of(text)]] = 1
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


class Desk:
    """One process, with the source `kb`."""

    def __init__(self, settings):
        self.embedder = WordEmbedder()
        self.app = App(settings, {search_embedder: self.embedder, cross_encoder: None})
        self.syncs = syncs(self.app)

    def sync(self, name="kb", **options):
        self.embedder.texts.clear()
        report = asyncio.run(self.syncs.sync(name, **options))
        self.embedded = list(self.embedder.texts)
        return report

    def status(self):
        return asyncio.run(self.syncs.status("kb"))

    def problems(self):
        found = asyncio.run(self.syncs.findings("kb"))
        return [f"{one.detail} {one.fix}" for one in found if not one.ok]

    def find(self, text="anything", mail="ann@example.com", groups=(), **person):
        caller = Person(**{"id": "E1"} | person, email=mail, name="", groups=frozenset(groups))
        return search(self.app).find(caller, Query(text), 20)

    def titles(self, mail="ann@example.com", **person):
        """Of all that this person gets answers from."""
        return {hit.title for hit in self.find("anything", mail, **person)}

    def text(self, title):
        with database(self.app).reading() as connection:
            return connection.scalar(
                store.documents.select()
                .filter_by(title=title)
                .with_only_columns(store.documents.c.markdown)
            )


@pytest.fixture
def open_desk(tmp_path):
    desks, home = [], tmp_path / "home"
    migrated_in(home)

    def open_with(far=None, more=None, sources=None, **own):
        sources = ({"kb": far.settings() | own} if far else {}) | (sources or {})
        knowledge = {"sources": sources, "min_relevance": 0}
        settings = Settings.model_validate({"home": home, "knowledge": knowledge} | (more or {}))
        desks.append(Desk(settings))
        return desks[-1]

    yield open_with
    for desk in desks:
        asyncio.run(desk.app.closing.aclose())


@pytest.fixture(scope="package")
def server():
    """Gives a stand-in of that class, as good as new. Each starts once."""
    started = {}
    with ExitStack() as running:

        def fresh(kind):
            if kind not in started:
                started[kind] = running.enter_context(kind().running())
            started[kind].reset()
            return started[kind]

        yield fresh
