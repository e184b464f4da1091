"""Where the words of conversations are kept. The database always keeps their order and the lease.

In Redis, words are written before the transaction that numbers them commits. If that fails, the
next message takes the same number and overwrites them. So no row points at words that aren't there.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Protocol

from sqlalchemy import Connection, Engine

from deskhand.core.errors import SettingsError, UnavailableError

Words = dict[str, Any]

_TIMEOUT_SECONDS = 3


class History(Protocol):
    def keep(self, conversation_id: str, field: str, words: Words) -> Words:
        """Gives the values for the row: the words themselves, or nulls if they are kept apart."""

    def fetch(self, conversation_id: str, fields: Sequence[str]) -> dict[str, Words]:
        """The words of rows that have nulls, by field. What is lost is left out."""

    def delete(self, conversation_id: str, fields: Sequence[str] | None = None) -> None:
        """Call it beside deleting their rows. With no fields, the whole conversation."""

    def check_writable(self) -> None: ...


class StoreConnection(Connection):
    """What `Database` gives out: a connection to the tables, and to the history beside them."""

    def __init__(self, engine: Engine, history: History) -> None:
        super().__init__(engine)
        self.history = history
        self.afterwards: list[Callable[[], None]] = []
        """Called when it is closed, by when others can see what it has written."""

    def close(self) -> None:
        super().close()
        while self.afterwards:
            self.afterwards.pop()()


def history_of(connection: Connection) -> History:
    if not isinstance(connection, StoreConnection):
        raise TypeError("Messages need a connection from `Database`, which knows the history.")
    return connection.history


class HistoryInRows:
    def keep(self, conversation_id: str, field: str, words: Words) -> Words:
        return words

    def fetch(self, conversation_id: str, fields: Sequence[str]) -> dict[str, Words]:
        if fields:
            raise SettingsError(
                "This conversation is kept in Redis, but storage.redis_url is not set. To leave "
                "Redis, set it again, run `deskhand backup`, and restore that without it."
            )
        return {}

    def delete(self, conversation_id: str, fields: Sequence[str] | None = None) -> None:
        """They go with their rows."""

    def check_writable(self) -> None:
        """It is, if the database is."""


class RedisHistory:
    def __init__(self, url: str) -> None:
        from redis import Redis
        from redis.backoff import NoBackoff
        from redis.retry import Retry

        self._redis: Any = Redis.from_url(
            url,
            socket_timeout=_TIMEOUT_SECONDS,
            socket_connect_timeout=_TIMEOUT_SECONDS,
            retry=Retry(NoBackoff(), 1),
        )

    def keep(self, conversation_id: str, field: str, words: Words) -> Words:
        with _reachable():
            self._redis.hset(_key(conversation_id), field, json.dumps(words))
        return dict.fromkeys(words)

    def fetch(self, conversation_id: str, fields: Sequence[str]) -> dict[str, Words]:
        if not fields:
            return {}
        with _reachable():
            values = self._redis.hmget(_key(conversation_id), fields)
        return {field: json.loads(v) for field, v in zip(fields, values, strict=True) if v}

    def delete(self, conversation_id: str, fields: Sequence[str] | None = None) -> None:
        with _reachable():
            if fields is None:
                self._redis.delete(_key(conversation_id))
            elif fields:
                self._redis.hdel(_key(conversation_id), *fields)

    def check_writable(self) -> None:
        with _reachable():
            self._redis.set("deskhand:trial", "", px=1)

    def close(self) -> None:
        self._redis.close()


def message_field(message_id: int) -> str:
    return f"message:{message_id}"


def turn_field(message_id: int) -> str:
    return f"turn:{message_id}"


def _key(conversation_id: str) -> str:
    return f"deskhand:conversation:{conversation_id}"


@contextmanager
def _reachable() -> Iterator[None]:
    from redis import RedisError

    try:
        yield
    except RedisError as error:
        raise UnavailableError(
            f"The conversation history in Redis can’t be used now ({type(error).__name__})."
        ) from error
