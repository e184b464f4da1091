import asyncio

import pytest

from deskhand.app import App
from deskhand.app.embeddings import cross_encoder, search_embedder
from deskhand.app.embeddings import embedder as local_embedder
from deskhand.app.knowledge import library, search
from deskhand.core.people import Person
from deskhand.knowledge.query import Query
from deskhand.settings import Settings
from support.documents import write
from support.migrated import migrated_in


class Shelf:
    """One process's view of a home folder."""

    def __init__(self, app, folder):
        self.app = app
        self.folder = folder
        self.library = library(app)

    def ingest(self, files=None, collection="default"):
        return self.library.ingest(write(self.folder, files or {}), collection)

    def person(self, *groups):
        return Person("E1", "someone@example.com", "Someone", groups=frozenset(groups))

    def find(self, query, *groups, k=4, collection=None):
        query = Query(query) if isinstance(query, str) else query
        return search(self.app).find(self.person(*groups), query, k, collection)

    def judge(self, query, *groups):
        query = Query(query) if isinstance(query, str) else query
        return search(self.app).judge(self.person(*groups), query)

    def answer(self, query, *groups):
        """The text that would be quoted."""
        hit = self.judge(query, *groups).answer
        return hit and hit.content

    def sources(self, *arguments, **options):
        return [hit.source for hit in self.find(*arguments, **options)]


@pytest.fixture(scope="session")
def reader(tmp_path_factory):
    return cross_encoder(App(Settings(home=tmp_path_factory.mktemp("reader"))))


@pytest.fixture
def open_shelf(tmp_path, embedder, reader):
    apps = []

    def open_with(searching_with=None, **settings):
        migrated_in(tmp_path / "home")
        app = App(Settings.model_validate({"home": tmp_path / "home"} | settings))
        if "embeddings" not in settings:
            app.parts[local_embedder] = embedder  # Loaded once for all the tests.
            app.parts[cross_encoder] = reader
        if searching_with:
            app.parts[search_embedder] = searching_with
        apps.append(app)
        return Shelf(app, tmp_path / "docs")

    yield open_with
    for app in apps:
        asyncio.run(app.closing.aclose())


@pytest.fixture
def shelf(open_shelf):
    return open_shelf()


@pytest.fixture
def articles():
    return {
        "vpn.md": "# VPN\n\nOpen GlobalProtect and connect to the portal to work from home.",
        "print.md": "# Printing\n\nHold your badge to the printer to release a print job.",
        "hr/pay.md": "# Salary bands\n\nSenior engineers earn a salary of 90,000 a year.",
    }
