"""Searches the tables of `vector_tables`. No query gives a row of a document that it wasn't given.

Many small values come back as one string of bytes, which costs far less than a row for each.
"""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

from deskhand.core.embedding import Vectors
from deskhand.store.vector_tables import Tables

Ids = NDArray[np.int64]
Keys = NDArray[np.int64]
"""Of chunks: the document's id in the upper half, and the position in the lower."""

_KEY = "(document_id::bigint << 32 | position)"
_DISTANCE = "(vector <#> %(vector)s::halfvec)"
_CLOSE = f"int8send{_KEY} || float4send(-{_DISTANCE}::real)"
_CLOSE_TYPE = [("key", ">i8"), ("closeness", ">f4")]
# As a subquery, the list is hidden from the planner, which would weigh each id.
_LISTED = "document_id = ANY((SELECT %(ids)s::integer[])::integer[])"
_ADMITTED = "get_bit(%(bits)s, least(document_id, %(beyond)s)) > 0"
_BY_KEY = """(SELECT (key >> 32)::integer AS document_id, key::bit(32)::integer AS position
    FROM unnest(%(keys)s::bigint[]) key) wanted"""
_BEAM, _MOST_VISITED = 500, 40_000


class Readable:
    """The documents that somebody may read, ascending."""

    def __init__(self, ids: Ids) -> None:
        self.ids = ids

    @cached_property
    def as_bits(self) -> dict[str, Any]:
        """A bit for each id is quick to send and to test, however many there are."""
        beyond = int(self.ids[-1]) + 1
        bits = np.zeros(beyond + 1, bool)
        bits[self.ids] = True
        return {"bits": np.packbits(bits, bitorder="little").tobytes(), "beyond": beyond}


class Chunk(NamedTuple):
    key: int
    terms: bytes
    vector: Vectors


def prepare(connection: Connection) -> None:
    """For the transaction. The planner can't know how few rows these queries touch."""
    connection.exec_driver_sql(
        f"""SET LOCAL enable_seqscan = off; SET LOCAL jit = off;
        SET LOCAL max_parallel_workers_per_gather = 0; SET LOCAL work_mem = '32MB';
        SET LOCAL hnsw.ef_search = {_BEAM}; SET LOCAL hnsw.iterative_scan = relaxed_order;
        SET LOCAL hnsw.max_scan_tuples = {_MOST_VISITED}"""
    )


def sizes(connection: Connection, tables: Tables) -> tuple[Ids, Ids]:
    """The documents' ids, ascending, and how many chunks each has."""
    value, types = "int4send(document_id) || int4send(chunks)", [("id", ">i4"), ("size", ">i4")]
    found = _packed(connection, value, tables.documents, {}, types)
    order = found["id"].argsort()
    return found["id"][order].astype(np.int64), found["size"][order].astype(np.int64)


def closeness(connection: Connection, tables: Tables, vector: Vectors, ids: Ids) -> NDArray[Any]:
    """The key and closeness of every chunk of these documents."""
    values = {"vector": _vector(vector), "ids": _array(ids)}
    return _packed(connection, _CLOSE, f"{tables.chunks} WHERE {_LISTED}", values, _CLOSE_TYPE)


def nearest_in_one_pass(
    connection: Connection, tables: Tables, vector: Vectors, readable: Readable, most: int
) -> Keys:
    """The readable ones among those that the graph gives first."""
    rows = f"""(SELECT document_id, position, {_DISTANCE} AS distance FROM {tables.chunks}
        ORDER BY distance LIMIT {_BEAM}) first WHERE {_ADMITTED} ORDER BY distance"""
    return _first_keys(connection, rows, most, vector=_vector(vector), **readable.as_bits)


def nearest(
    connection: Connection, tables: Tables, vector: Vectors, readable: Readable, most: int
) -> Keys:
    """By the graph, which is walked on until enough are readable. It may give up with fewer."""
    rows = f"{tables.chunks} WHERE {_ADMITTED} ORDER BY {_DISTANCE}"
    return _first_keys(connection, rows, most, vector=_vector(vector), **readable.as_bits)


def nearest_of_all(
    connection: Connection, tables: Tables, vector: Vectors, readable: Readable, most: int
) -> Keys:
    """By comparing every readable vector. Adding 0 keeps the planner from taking the graph."""
    rows = f"{tables.chunks} WHERE {_LISTED} ORDER BY {_DISTANCE} + 0"
    return _first_keys(connection, rows, most, vector=_vector(vector), ids=_array(readable.ids))


def with_words(
    connection: Connection,
    tables: Tables,
    terms: Iterable[int],
    readable: Readable,
    vector: Vectors | None = None,
) -> NDArray[Any]:
    """A term and a key for each of the terms in each chunk. With a vector, its closeness too."""
    rows = f"""unnest(%(terms)s::integer[]) term, LATERAL (SELECT * FROM {tables.chunks}
        WHERE words @> ARRAY[term] AND {_ADMITTED} OFFSET 0) having_it"""
    values = {"terms": _array(np.array([*terms], np.uint32).view(np.int32)), **readable.as_bits}
    value, types = f"int8send{_KEY}", _CLOSE_TYPE[:1]
    if vector is not None:
        value, types, values = _CLOSE, _CLOSE_TYPE, values | {"vector": _vector(vector)}
    return _packed(
        connection, f"int4send(term) || {value}", rows, values, [("term", ">u4"), *types]
    )


def chunks(connection: Connection, tables: Tables, keys: Keys) -> list[Chunk]:
    """Ascending, and without those that have gone."""
    rows = connection.exec_driver_sql(
        f"""SELECT {_KEY}, terms, packed FROM {_BY_KEY}, LATERAL (
            SELECT terms, halfvec_send(own.vector) AS packed
            FROM {tables.chunks} own JOIN knowledge_chunks USING (document_id, position)
            WHERE (document_id, position) = (wanted.document_id, wanted.position) OFFSET 0) one""",
        {"keys": _array(np.unique(keys))},
    ).all()
    packed = np.frombuffer(b"".join(row[2] for row in rows), ">f2").reshape(-1, tables.width + 2)
    vectors = packed[:, 2:].astype(np.float32)
    found = (Chunk(row[0], row[1], vector) for row, vector in zip(rows, vectors, strict=True))
    return sorted(found, key=lambda chunk: chunk.key)


def terms_of_chunks(connection: Connection, ids: Ids) -> list[tuple[int, list[bytes]]]:
    """By document, in order."""
    query = f"""SELECT document_id, array_agg(terms ORDER BY position) FROM knowledge_chunks
        WHERE {_LISTED} GROUP BY 1 ORDER BY 1"""
    return [(row[0], row[1]) for row in connection.exec_driver_sql(query, {"ids": _array(ids)})]


def terms_of_documents(connection: Connection, tables: Tables, ids: Ids) -> dict[int, bytes]:
    query = f"SELECT document_id, terms FROM {tables.documents} WHERE {_LISTED}"
    return {row[0]: row[1] for row in connection.exec_driver_sql(query, {"ids": _array(ids)})}


def _first_keys(connection: Connection, rows: str, most: int, **values: Any) -> Keys:
    first = f"(SELECT document_id, position FROM {rows} LIMIT {most}) near"
    return _packed(connection, f"int8send{_KEY}", first, values, ">i8").astype(np.int64)


def _packed(
    connection: Connection, value: str, rows: str, values: dict[str, Any], types: Any
) -> NDArray[Any]:
    query = f"SELECT string_agg({value}, '') FROM {rows}"
    return np.frombuffer(connection.exec_driver_sql(query, values).scalar() or b"", types)


def _array(numbers: NDArray[np.integer]) -> str:
    return "{" + ",".join(map(str, numbers.tolist())) + "}"


def _vector(vector: Vectors) -> str:
    return "[" + ",".join(f"{value:.6g}" for value in vector.tolist()) + "]"
