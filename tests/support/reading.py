"""The sample company's reader, with no server around it."""

import asyncio
from contextlib import ExitStack, contextmanager

from deskhand.app import App
from deskhand.app.understanding import reader
from deskhand.settings import Settings
from deskhand.settings.load import load_settings
from support.migrated import migrated_in
from support.running_desk import copy_of


@contextmanager
def readers(sample_home, home):
    """Gives a function that builds one, with these settings in place of the sample's."""
    accounts = load_settings(copy_of(sample_home, home)).accounts
    with ExitStack() as apps:

        def build(**settings):
            migrated_in(home)
            app = App(Settings(home=home, accounts=accounts, **settings))
            apps.callback(lambda: asyncio.run(app.closing.aclose()))
            return reader(app)

        yield build


def first(reader, text, *context):
    return reader.read_locally(text, *context).requests[0]


def intents(reader, text):
    return [one.intent and one.intent.name for one in reader.read_locally(text).requests]
