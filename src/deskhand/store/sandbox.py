"""The accounts of the sandbox systems. One with no row is in its first, unlocked state."""

from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import Boolean, Column, Connection, Integer, String, Table, bindparam, select

from deskhand.store.schema import Moment, lock, metadata

sandbox_accounts = Table(
    "sandbox_accounts",
    metadata,
    Column("system", String, primary_key=True),
    Column("username", String, primary_key=True),
    Column("password_hash", String, nullable=False),
    Column("failed_logons", Integer, nullable=False),
    Column("locked_by_administrator", Boolean, nullable=False),
    Column("privileged", Boolean, nullable=False),
    Column("service", Boolean, nullable=False),
    Column("mfa_methods", Integer, nullable=False, server_default="2"),
    Column("password_expires_at", Moment),
)
sandbox_holdings = Table(
    "sandbox_holdings",
    metadata,
    Column("system", String, primary_key=True),
    Column("kind", String, primary_key=True),
    Column("name", String, primary_key=True),
    Column("username", String, primary_key=True),
)

Holding = tuple[str, Literal["group", "key_id"], str]
"""A system, and a place in a group or a device's key id there."""

FAILED_LOGONS_THAT_LOCK = 10


@dataclass(frozen=True)
class SandboxAccount:
    password_hash: str = ""
    failed_logons: int = 0
    locked_by_administrator: bool = False
    privileged: bool = False
    service: bool = False
    mfa_methods: int = 2
    password_expires_at: datetime | None = None


# Built once, because every change to an account runs it several times.
_LOAD = select(*(sandbox_accounts.c[name] for name in SandboxAccount.__annotations__)).filter_by(
    system=bindparam("system"), username=bindparam("name")
)


def load(connection: Connection, system: str, username: str) -> SandboxAccount | None:
    row = connection.execute(_LOAD, {"system": system, "name": username.casefold()}).first()
    return SandboxAccount(*row) if row else None


def change(connection: Connection, /, system: str, username: str, **changes: Any) -> None:
    key = {"system": system, "username": username.casefold()}
    if load(connection, system, username):
        connection.execute(sandbox_accounts.update().filter_by(**key).values(changes))
    else:
        connection.execute(sandbox_accounts.insert(), key | asdict(SandboxAccount(**changes)))


def add_all(connection: Connection, system: str, accounts: dict[str, SandboxAccount]) -> None:
    rows = [{"system": system, "username": name} | asdict(a) for name, a in accounts.items()]
    connection.execute(sandbox_accounts.insert(), rows)


def expiring(
    connection: Connection, system: str, after: datetime, before: datetime
) -> dict[str, datetime]:
    c = sandbox_accounts.c
    query = select(c.username, c.password_expires_at).where(
        c.system == system, ~c.locked_by_administrator, c.password_expires_at.between(after, before)
    )
    return dict(connection.execute(query).all())


def holders(connection: Connection, holding: Holding) -> list[str]:
    query = select(sandbox_holdings.c.username).filter_by(**_columns(holding))
    return list(connection.scalars(query))


def give(connection: Connection, holding: Holding, username: str) -> bool:
    """False if they have it already."""
    lock(connection, "sandbox")
    if username.casefold() in holders(connection, holding):
        return False
    row = _columns(holding) | {"username": username.casefold()}
    connection.execute(sandbox_holdings.insert(), row)
    return True


def take(connection: Connection, holding: Holding, username: str) -> bool:
    theirs = sandbox_holdings.delete().filter_by(**_columns(holding), username=username.casefold())
    return connection.execute(theirs).rowcount == 1


def _columns(holding: Holding) -> dict[str, str]:
    system, kind, name = holding
    return {"system": system, "kind": kind, "name": name.casefold()}
