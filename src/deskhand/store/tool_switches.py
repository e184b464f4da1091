"""The changing tools that are switched to "open a ticket instead"."""

from sqlalchemy import Column, Connection, String, Table, select

from deskhand.store.schema import metadata

tool_switches = Table("tool_switches", metadata, Column("tool", String, primary_key=True))
_ALL = select(tool_switches.c.tool)


def diverted(connection: Connection) -> set[str]:
    return set(connection.scalars(_ALL))


def set_diverted(connection: Connection, tool: str, to_ticket: bool) -> None:
    connection.execute(tool_switches.delete().filter_by(tool=tool))
    if to_ticket:
        connection.execute(tool_switches.insert().values(tool=tool))
