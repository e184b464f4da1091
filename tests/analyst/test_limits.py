import sys
from pathlib import Path

import anyio
import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from support.loopback import wait_until

ENDLESS = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) SELECT {} FROM c"
SOURCES = pytest.mark.parametrize("source", [{}, {"database": "db"}], ids=["files", "sqlite"])
ON_LINUX = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's process limits")


@pytest.fixture(scope="module")
def strict(start_analyst):
    settings = "[analyst]\nmax_rows = 50\ntimeout_seconds = 2"
    with start_analyst(settings, real_engines=True) as analyst:
        analyst.sqlite("db", "CREATE TABLE t (n)")
        yield analyst


@pytest.fixture(scope="module")
def patient(start_analyst):
    settings = "[analyst]\nmemory_mb = 128\ntimeout_seconds = 120"
    with start_analyst(settings, real_engines=True) as analyst:
        analyst.sqlite("db", "CREATE TABLE t (n)")
        yield analyst


def workers(analyst):
    lists = Path(f"/proc/{analyst.process.pid}/task").glob("*/children")
    return {pid for path in lists for pid in path.read_text().split()}


@SOURCES
def test_rows_are_capped(strict, source):
    tool = "execute_database_query" if source else "execute_polars_sql"
    for count, truncated in ((50, False), (51, True)):
        query = ENDLESS.replace("FROM c)", f"FROM c WHERE n < {count})").format("n")
        result = strict.call(tool, query=query, **source)
        assert result["rows"] == [[n] for n in range(1, 51)]
        assert result["truncated"] is truncated


def test_max_rows_lowers_the_cap(strict):
    assert strict.rows(ENDLESS.format("n"), database="db", max_rows=2) == [[1], [2]]


@ON_LINUX
@SOURCES
def test_a_runaway_query_is_killed_and_the_next_one_works(strict, source):
    strict.rows("SELECT 1", **source)
    before = workers(strict)
    assert "stopped after 2 s" in strict.refusal(ENDLESS.format("max(n)"), **source)
    assert len(before - workers(strict)) == 1
    assert strict.rows("SELECT 1", **source) == [[1]]


@ON_LINUX
async def test_a_query_ends_when_its_client_leaves(patient):
    patient.rows("SELECT 1")
    before = workers(patient)
    headers = {"Authorization": f"Bearer {patient.token}"}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=60, trust_env=False) as http,
        Client(streamable_http_client(patient.url, http_client=http)) as client,
    ):
        with anyio.move_on_after(2):
            await client.call_tool("execute_polars_sql", {"query": ENDLESS.format("max(n)")})
    wait_until(lambda: before - workers(patient))


@ON_LINUX
def test_memory_is_capped(patient):
    for query, source in [
        ("SELECT length(repeat('x', 4000000000))", {}),
        ("SELECT list(range) FROM range(10000000000)", {}),
        (ENDLESS.format("zeroblob(1000000)") + " ORDER BY n DESC", {"database": "db"}),
    ]:
        assert "128 MB of memory" in patient.refusal(query, **source)
    assert patient.rows("SELECT 1") == [[1]]


def test_a_result_is_capped_by_size_too(analyst):
    result = analyst.call("execute_polars_sql", query="SELECT repeat('x', 900000) FROM range(9)")
    assert (len(result["rows"]), result["truncated"]) == (2, True)
    assert "One row is over" in analyst.refusal("SELECT repeat('x', 3000000)")


def test_huge_queries_are_refused(analyst):
    assert "50,000 characters" in analyst.refusal("SELECT 1" + " " * 50_000)
    assert "nested too deeply" in analyst.refusal("SELECT " + "(" * 5000 + "1" + ")" * 5000)
    assert analyst.post("execute_polars_sql", {"query": " " * 2**20}).status_code == 413
