"""The few facts that are about the database itself."""

from typing import Literal

from sqlalchemy import Column, Connection, String, Table, bindparam, select

from deskhand.store.schema import metadata

Name = Literal["restored_at", "deletions_unfinished"]

marks = Table(
    "marks",
    metadata,
    Column("name", String, primary_key=True),
    Column("value", String, nullable=False),
)
_GET = select(marks.c.value).filter_by(name=bindparam("name"))


def get(connection: Connection, name: Name) -> str | None:
    value: str | None = connection.scalar(_GET, {"name": name})
    return value


def put(connection: Connection, name: Name, value: str) -> None:
    remove(connection, name)
    connection.execute(marks.insert().values(name=name, value=value))


def remove(connection: Connection, name: Name) -> bool:
    return connection.execute(marks.delete().filter_by(name=name)).rowcount == 1
