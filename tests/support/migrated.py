"""Copies of a new desk's database, since copying is far quicker than migrating."""

import atexit
import shutil
import tempfile
from contextlib import closing
from functools import cache
from pathlib import Path

from sqlalchemy import make_url

from deskhand.jobs.queue import JobQueue
from deskhand.store.database import Database


def migrated_in(home):
    """The path of the home's database. One that is there already is left alone."""
    if not (path := home / "deskhand.db").exists():
        home.mkdir(parents=True, exist_ok=True)
        shutil.copy(_file(), path)
    return path


def migrated_on(postgres):
    """The URL of a new database on this server."""
    return postgres.new_database(like=_template(postgres))


@cache
def _file():
    folder = Path(tempfile.mkdtemp(prefix="deskhand-migrated-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return _migrate(folder / "deskhand.db")


@cache
def _template(postgres):
    return _migrate(make_url(postgres.new_database())).database


def _migrate(place):
    with closing(Database(place)) as database:
        database.migrate()
        JobQueue(database).prepare()
    return place
