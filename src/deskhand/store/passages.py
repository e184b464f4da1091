"""A document's passages, read in order."""

from collections.abc import Sequence

from sqlalchemy import Connection, bindparam, select

from deskhand.store.knowledge import Passage, chunks, documents

# Built once, because every question runs them.
_PASSAGES = select(documents.c.title, documents.c.url, chunks.c.section, chunks.c.text).select_from(
    documents.join(chunks)
)
_BETWEEN = (
    _PASSAGES.where(chunks.c.document_id == bindparam("document"))
    .where(chunks.c.position.between(bindparam("first"), bindparam("last")))
    .order_by(chunks.c.position)
)
_AMONG = _PASSAGES.add_columns(chunks.c.document_id, chunks.c.position).where(
    chunks.c.document_id.in_(bindparam("documents")), chunks.c.position.in_(bindparam("positions"))
)


def between(connection: Connection, document_id: int, start: int, stop: int) -> list[Passage]:
    span = {"document": document_id, "first": start, "last": stop - 1}
    return [Passage(*row) for row in connection.execute(_BETWEEN, span)]


def at_each(connection: Connection, places: Sequence[tuple[int, int]]) -> list[Passage | None]:
    """For a few documents and positions. Every pairing of them is read, in one query."""
    wanted = {"documents": [p[0] for p in places], "positions": [p[1] for p in places]}
    found = {row[-2:]: Passage(*row[:-2]) for row in connection.execute(_AMONG, wanted)}
    return list(map(found.get, places))


def position_in(connection: Connection, document_id: int, section: str, near: int) -> int | None:
    """Of the section's passage that is nearest to `near`."""
    query = select(chunks.c.position).filter_by(document_id=document_id, section=section)
    return min(connection.scalars(query), key=lambda n: abs(n - near), default=None)
