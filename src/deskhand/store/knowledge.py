"""Documents and their chunks, in ordinary tables. Scoring happens in `knowledge/`."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple
from uuid import uuid4

from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    String,
    Table,
    Text,
    UniqueConstraint,
    bindparam,
    cast,
    func,
    select,
)

from deskhand.store.schema import Moment, metadata

NOBODY = "[[]]"
"""The readers of a document while it is not known who they are."""

collections = Table(
    "knowledge_collections",
    metadata,
    Column("name", String, primary_key=True),
    # Changes with every write, so that other processes know when to look for changes.
    Column("version", String, nullable=False),
)

documents = Table(
    "knowledge_documents",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("collection", ForeignKey(collections.c.name, ondelete="CASCADE"), nullable=False),
    Column("source", String, nullable=False),
    Column("origin", String, nullable=False),
    Column("fingerprint", String, nullable=False),
    Column("embedder", String, nullable=False),
    Column("title", String, nullable=False),
    Column("url", String),
    Column("markdown", Text, nullable=False),
    Column("reading", String, nullable=False, server_default=""),
    Column("unread", String, nullable=False, server_default=""),
    Column("version", String, nullable=False, server_default=""),
    Column("changed_at", Moment),
    Column("readers", Text, nullable=False, server_default=""),
    Column("wording", String, nullable=False, server_default=""),
    Column("note", LargeBinary),
    UniqueConstraint("collection", "source"),
    Index(None, "collection", "origin"),
    # An id is never used twice, so an index that is out of date can't point at another's text.
    sqlite_autoincrement=True,
)

chunks = Table(
    "knowledge_chunks",
    metadata,
    Column("document_id", ForeignKey(documents.c.id, ondelete="CASCADE"), primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("section", String, nullable=False),
    Column("text", Text, nullable=False),
    Column("terms", LargeBinary, nullable=False),
    Column("vector", LargeBinary, nullable=False),
)


@dataclass(frozen=True, kw_only=True)
class StoredDocument:
    collection: str
    source: str
    origin: str
    """The source, or the folder, file or web address that was ingested."""
    fingerprint: str
    embedder: str
    title: str
    url: str | None
    markdown: str
    reading: str = ""
    """How the file was read. When that changes, it is read again."""
    unread: str = ""
    """The parts of the file that gave no text."""
    version: str = ""
    """As its source names it."""
    changed_at: datetime | None = None
    readers: str = ""
    """Who may read it at its source. See `readers_of`."""
    wording: str = ""
    """The same for copies, whatever their format."""
    note: bytes | None = None
    """What its source wants to remember about it."""


@dataclass(frozen=True)
class StoredChunk:
    section: str
    text: str
    terms: bytes
    vector: bytes


class Entry(NamedTuple):
    """A document without its text."""

    id: int
    collection: str
    source: str
    origin: str
    fingerprint: str
    embedder: str
    reading: str
    unread: str
    url: str | None
    version: str
    changed_at: datetime | None
    readers: str
    wording: str


class Passage(NamedTuple):
    title: str
    url: str | None
    section: str
    text: str


class Holding(NamedTuple):
    """What one origin has put in one collection."""

    collection: str
    origin: str
    embedder: str
    documents: int
    chunks: int


_ENTRIES = select(*(documents.c[name] for name in Entry._fields)).order_by(documents.c.id)
# Built once, because every search runs them.
_BY_ID = _ENTRIES.where(documents.c.id.in_(bindparam("ids", literal_execute=True)))
_VERSIONS = select(collections)


def versions(connection: Connection) -> Mapping[str, str]:
    return {row.name: row.version for row in connection.execute(_VERSIONS)}


def entries(connection: Connection, collection: str | None = None) -> list[Entry]:
    if collection is None:
        return _entries(connection)
    return _entries(connection, documents.c.collection == collection)


def entry(connection: Connection, collection: str, source: str) -> Entry | None:
    found = _entries(connection, documents.c.collection == collection, documents.c.source == source)
    return found[0] if found else None


def entries_by_id(connection: Connection, ids: Collection[int]) -> dict[int, Entry]:
    return {row.id: Entry(*row) for row in connection.execute(_BY_ID, {"ids": list(ids)}).all()}


def alike(connection: Connection, apart: Collection[str] = ()) -> dict[Entry, list[int]]:
    """The ids of the documents that differ only in their names and texts, by an entry without.

    In the collections `apart`, each document has its own whole entry.
    """
    names = ("collection", "origin", "embedder", "reading", "readers")
    shared, is_apart = [documents.c[name] for name in names], documents.c.collection.in_(apart)
    query = select(func.aggregate_strings(cast(documents.c.id, String), " "), *shared)
    found = {entry: [entry.id] for entry in _entries(connection, is_apart)} if apart else {}
    blank = Entry(0, "", "", "", "", "", "", "", None, "", None, "", "")
    for ids, *values in connection.execute(query.where(~is_apart).group_by(*shared)):
        found[blank._replace(**dict(zip(names, values, strict=True)))] = [*map(int, ids.split())]
    return found


def _entries(connection: Connection, *conditions: ColumnElement[bool]) -> list[Entry]:
    return [Entry(*row) for row in connection.execute(_ENTRIES.where(*conditions))]


def readers_of(circles: Sequence[Sequence[str]]) -> str:
    """A reader is in one circle of each list."""
    return json.dumps(sorted({tuple(sorted(set(choice))) for choice in circles})) if circles else ""


def circles_in(readers: str) -> list[list[str]]:
    return list(json.loads(readers)) if readers else []


def count_readable(connection: Connection, collection: str, origin: str) -> int:
    query = select(func.count()).select_from(documents).where(documents.c.readers != NOBODY)
    return connection.scalar(query.filter_by(collection=collection, origin=origin)) or 0


def note(connection: Connection, document_id: int) -> bytes:
    return connection.scalar(select(documents.c.note).filter_by(id=document_id)) or b""


def titles(connection: Connection, collection: str) -> dict[str, str]:
    """By source, the latest saved first."""
    query = select(documents.c.source, documents.c.title).filter_by(collection=collection)
    return {row.source: row.title for row in connection.execute(query.order_by(-documents.c.id))}


def holdings(connection: Connection) -> list[Holding]:
    keys = (documents.c.collection, documents.c.origin, documents.c.embedder)
    query = select(*keys, func.count(documents.c.id.distinct()), func.count(chunks.c.position))
    query = query.select_from(documents.join(chunks)).group_by(*keys).order_by(*keys)
    return [Holding(*row) for row in connection.execute(query)]


def document(connection: Connection, collection: str, source: str) -> StoredDocument | None:
    query = select(*(column for column in documents.c if column.name != "id")).where(
        documents.c.collection == collection, documents.c.source == source
    )
    row = connection.execute(query).mappings().first()
    return StoredDocument(**row) if row else None


def save(connection: Connection, new: StoredDocument, parts: Sequence[StoredChunk]) -> int:
    """Add the document, in place of any with the same source. Gives its id."""
    if not touch(connection, new.collection):
        connection.execute(collections.insert().values(name=new.collection, version=uuid4().hex))
    _delete(connection, new.collection, new.source)
    insert = documents.insert().returning(documents.c.id)
    added: int = connection.execute(insert, vars(new)).scalar_one()
    rows = [vars(part) | {"document_id": added, "position": n} for n, part in enumerate(parts)]
    connection.execute(chunks.insert(), rows)
    return added


def amend(connection: Connection, entry: Entry, values: Mapping[str, object]) -> None:
    connection.execute(documents.update().where(documents.c.id == entry.id), values)
    if values.keys() - {"version", "note"}:  # No search goes by these.
        touch(connection, entry.collection)


def remove(connection: Connection, collection: str, sources: Sequence[str]) -> None:
    for source in sources:
        _delete(connection, collection, source)
    touch(connection, collection)


def _delete(connection: Connection, collection: str, source: str) -> None:
    connection.execute(
        documents.delete().where(documents.c.collection == collection, documents.c.source == source)
    )


def touch_all(connection: Connection) -> None:
    connection.execute(collections.update().values(version=uuid4().hex))


def touch(connection: Connection, collection: str) -> bool:
    update = collections.update().where(collections.c.name == collection)
    return bool(connection.execute(update.values(version=uuid4().hex)).rowcount)
