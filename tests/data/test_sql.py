"""Reading, filling in, mending and marking SQL."""

import duckdb
import pytest
import sqlglot
from hypothesis import given
from hypothesis import strategies as st

from deskhand.agents.data.agreement import same_result
from deskhand.agents.data.mending import mended
from deskhand.agents.data.presentation import chart_for
from deskhand.agents.data.statements import filled, placed, sql_in, states_only_constants, typed_sql
from deskhand.core.catalog import DataSet
from deskhand.core.reply import Table

CATALOG = [
    DataSet(name="people", columns=[{"name": "id"}, {"name": "city", "values": ["Oslo", "Rome"]}]),
    DataSet(name="laptops", columns=[{"name": "id"}, {"name": "model"}]),
    DataSet(name="orders", database="shop", dialect="sqlite", columns=[{"name": "id"}]),
]


@pytest.mark.parametrize(
    "reply",
    [
        "SELECT a FROM t WHERE b = ';'",
        "Here you go:\n```sql\nSELECT a FROM t WHERE b = ';';\n```\nIt selects a.",
        "We select a with this. SELECT a FROM t WHERE b = ';'; Done.",
        "SELECT a FROM t WHERE b = ';'\n\nThis lists a.",
    ],
)
def test_the_query_is_taken_from_a_models_talk(reply):
    assert sql_in(reply) == "SELECT a FROM t WHERE b = ';'"


def test_a_sentence_is_not_taken_for_typed_sql():
    assert typed_sql("select the biggest bills from last month") is None
    assert typed_sql("select city from people;") == "select city from people"


def test_a_query_goes_to_the_source_that_has_its_tables():
    assert placed("SELECT * FROM Orders", CATALOG).database == "shop"
    assert placed("SELECT * FROM people", CATALOG).database == ""
    assert placed("SELECT (( FROM orders", CATALOG).database == "shop"


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0")) | st.text("'\\;-:v "))
def test_a_value_stays_a_value(value):
    sql = filled(sqlglot.parse_one("SELECT :v"), {"v": [value]}).sql("duckdb", pretty=True)
    assert duckdb.execute(sql).fetchall() == [(value,)]


@pytest.mark.parametrize(
    "shown", ["k, sum(n) FROM t WHERE k = :k GROUP BY k", "sum(n) FROM t WHERE k = :k"]
)
def test_compared_values_are_never_added_together(shown):
    sql = filled(sqlglot.parse_one(f"SELECT {shown}"), {"k": ["a", "b"]}).sql("duckdb")
    rows = duckdb.execute(f"WITH t(k, n) AS (VALUES ('a', 1), ('b', 2), ('c', 4)) {sql}").fetchall()
    assert sorted(rows) == [("a", 1), ("b", 2)]


JOINED = "FROM people AS p JOIN laptops AS l ON p.id = l.id"


@pytest.mark.parametrize(
    ("written", "run"),
    [
        (f"SELECT p.model {JOINED}", f"SELECT l.model {JOINED}"),
        (f"SELECT id {JOINED}", f"SELECT p.id {JOINED}"),
        ("SELECT id FROM people WHERE city = 'oslo'", "SELECT id FROM people WHERE city = 'Oslo'"),
        ("SELECT id FROM people WHERE city = 'Bonn'", None),
        ("SELECT id FROM people p LEFT JOIN laptops l ON p.id = l.id", None),
        ("SELECT 1 FROM people p WHERE EXISTS (SELECT 1 FROM laptops WHERE id = p.id)", None),
        ("SELECT city FROM people WHERE id = (SELECT id FROM laptops)", None),
        ("SELECT city FROM people WHERE id = (SELECT max(id) FROM laptops)", None),
        ("WITH people AS (SELECT 'oslo' city) SELECT 1 FROM people WHERE city = 'oslo'", None),
    ],
)
def test_only_slips_with_one_meaning_are_mended(written, run):
    assert mended(placed(written, CATALOG), CATALOG).sql == (run or written)


def table(rows, sql="SELECT 1", columns="abc"):
    return Table(columns=list(columns[: len(rows[0])]), rows=rows, sql=sql)


@pytest.mark.parametrize(
    ("rows", "kind"),
    [
        ([["2024-01", 5], ["2024-02", 3], ["2024-03", 4]], "line"),
        ([["2024-02", 5], ["2024-01", 4], ["2024-03", 3]], "bar"),
        ([["x", "IT", 5], ["x", "HR", 3]], "bar"),
        ([["IT", 5]], None),
        ([["IT", "x"], ["HR", "y"]], None),
        ([["x", "IT", 5], ["y", "HR", 3]], None),
    ],
)
def test_trends_and_rankings_get_a_chart(rows, kind):
    chart = chart_for(table(rows))
    assert (chart and chart.kind) == kind


def test_results_are_marked_by_their_rows():
    rows = [["a", 1], ["b", 0.1 + 0.2]]
    assert same_result(table(rows), table([[0.3, "b"], [1.0, "a"]]))
    assert not same_result(table(rows, "SELECT a, b FROM t ORDER BY a"), table(rows[::-1]))
    assert not same_result(table(rows), table([["a", 0.3], ["b", 1]]))
    assert not same_result(table([["a"], ["a"], ["b"]]), table([["a"], ["b"], ["b"]]))
    assert not same_result(table([["a"]]), table([["a", 1]]))


@pytest.mark.parametrize(
    ("sql", "read"),
    [
        ("WITH people AS (SELECT 1 AS id) SELECT * FROM people", []),
        ("WITH People AS (SELECT * FROM laptops) SELECT id FROM PEOPLE", ["laptops"]),
        ("WITH people AS (SELECT * FROM people) SELECT id FROM people", ["people"]),
        ("SELECT (SELECT max(id) FROM laptops) FROM people p, people q", ["people", "laptops"]),
        ("SELECT id FROM people UNION SELECT id FROM (FROM laptops)", ["people", "laptops"]),
    ],
)
def test_a_with_clause_named_like_a_data_set_is_not_its_source(sql, read):
    statement = placed(sql, CATALOG)

    assert [data_set.name for data_set in statement.data_sets] == read
    assert states_only_constants(statement) == (not read)
