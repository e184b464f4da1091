"""Questions with no saved query and no model, run by real engines in this process."""

import sqlite3
from datetime import date
from types import SimpleNamespace

import duckdb
import pytest
import sqlglot
from hypothesis import given, settings
from hypothesis import strategies as st

from deskhand.agents.data.agent import DataAgent
from deskhand.agents.data.checks import fault_in
from deskhand.agents.data.query.lifting import lifted
from deskhand.agents.data.query.model import Query
from deskhand.agents.data.query.shape import shape_of
from deskhand.agents.data.query.sql import written
from deskhand.agents.data.question import Question
from deskhand.agents.data.statements import placed
from deskhand.analyst.results import fetch
from deskhand.core.agent import AgentRequest
from deskhand.core.answer import Answer
from deskhand.core.catalog import DataSet
from deskhand.core.people import Person
from deskhand.core.reply import Table
from deskhand.core.tool import ToolResult

TODAY = date(2025, 6, 15)
TABLES = """
CREATE TABLE cases (case_id TEXT, created DATE, resolved DATE, priority TEXT, status TEXT,
    queue TEXT, requester TEXT, site TEXT, summary TEXT, escalated BOOLEAN);
INSERT INTO cases VALUES
    ('C1', '2025-01-01', '2025-01-02', 'Highest', 'Closed', 'IT', 'Ann Lee', 'Oslo', 'VPN', true),
    ('C2', '2025-01-20', '2025-03-01', 'Low', 'Resolved', 'IT', 'Bo Ek', 'oslo', 'Mouse', false),
    ('C3', '2025-03-05', NULL, 'Low', 'Waiting', 'HR', 'Ann Lee', 'Rome', 'Slow vpn', false),
    ('C4', '2025-03-06', NULL, 'Low', 'Assigned', NULL, 'Cy O''Hara', 'Rome', 'Badge', false),
    ('C5', '2025-03-10', '2025-03-13', 'Low', 'Closed', 'HR', 'Ann Lee', NULL, 'Payslip', true);
CREATE TABLE orders (order_no TEXT, order_date DATE, vendor TEXT, amount DOUBLE, currency TEXT,
    ship_from TEXT, ship_to TEXT);
INSERT INTO orders VALUES
    ('O1', '2024-09-01', 'Acme Tools', 10, 'EUR', 'Lyon', 'Bern'),
    ('O1', '2024-09-01', 'Acme Tools', 5, 'EUR', 'Lyon', 'Bern'),
    ('O2', '2024-10-31', 'Bolt', 30, 'EUR', 'Bern', 'Lyon'),
    ('O3', '2024-10-02', 'Bolt', 700, 'USD', 'Bern', 'Graz');
CREATE TABLE usage (BilledCost DOUBLE, ListCost DOUBLE, BillingCurrency TEXT,
    BillingPeriodStart DATE, ChargePeriodStart DATE, ProviderName TEXT, PublisherName TEXT,
    ServiceName TEXT, ServiceCategory TEXT);
INSERT INTO usage VALUES
    (1.004, 2, 'USD', '2024-10-01', '2024-09-01', 'AWS', 'AWS', 'Queues', 'Integration'),
    (3, 4, 'USD', '2024-10-01', '2024-09-04', 'Microsoft', 'Microsoft', 'Disks', 'Storage');
CREATE TABLE parts (part_no TEXT, item TEXT, qty INT, unit_price DOUBLE, line_total DOUBLE,
    cost_per_hour DOUBLE, ccy TEXT, rating INT, account_name TEXT, account_id TEXT,
    "Custom field (Wing)" TEXT);
INSERT INTO parts VALUES
    ('P1', 'Dock', 2, 10, 20, 1, 'CHF', 5, 'Lab', 'A1', 'Finance'),
    ('P2', 'Dock', 3, 20, 60, 3, 'CHF', 3, 'Lab', 'A2', 'Finance'),
    ('P3', 'Dock', 1, 900, 900, 50, 'SEK', NULL, 'Shop', 'A3', 'Sales');
CREATE TABLE meter_cost (Date DATE, MeterCategory TEXT, Cost DOUBLE, BillingCurrency TEXT);
INSERT INTO meter_cost VALUES ('2024-09-02', 'Bandwidth', 8, 'USD');
CREATE TABLE expenses (expense_id TEXT, date DATE, employee TEXT, goods TEXT, price DOUBLE,
    assigned_to TEXT, rating INT, dispute_count INT);
INSERT INTO expenses VALUES
    ('E1', '2025-01-05', 'May Roy', 'Desk', 50, 'Kim', 1, 0),
    ('E2', '2025-03-05', 'May Roy', 'Desk', 60, NULL, 5, 3),
    ('E3', '2025-05-05', 'May Roy', 'Lamp', 5, 'Kim', 5, 0),
    ('E4', '2025-05-06', 'Ned Orr', 'Desk', 90, 'Lou', 4, 1);
"""
UNLISTED = ("requester", "summary")
"""As if they had too many values for the catalog."""


def described(engine, name):
    columns = []
    for column, kind, *_ in engine.execute(f"DESCRIBE {name}").fetchall():
        listed = f'SELECT DISTINCT "{column}" FROM {name} WHERE "{column}" IS NOT NULL ORDER BY 1'
        has_values = kind == "VARCHAR" and column not in UNLISTED
        values = [v for (v,) in engine.execute(listed).fetchall()] if has_values else []
        columns.append({"name": column, "type": kind, "values": values})
    return {"name": name, "columns": columns}


@pytest.fixture(scope="module")
def engine():
    with duckdb.connect() as engine:
        yield engine.execute(TABLES)


@pytest.fixture(scope="module")
def listed(engine):
    return [described(engine, name) for name in ("cases", "orders", "usage")]


class Chat:
    def __init__(self, example_cache, engine, listed):
        self.agent = DataAgent(example_cache, None, None, lambda: TODAY)
        self.engine, self.listed, self.memo = engine, listed, {}

    async def call_tool(self, name, arguments):
        if name == "get_data_catalog":
            return ToolResult("", data={"data_sets": self.listed})
        found = fetch(self.engine.execute(arguments["sql"]), 100)
        table = Table(columns=found.columns, rows=found.rows, sql=arguments["sql"])
        return ToolResult("", data={"notes": []}, tables=[table])

    async def ask(self, message, follow_up=False, **payload):
        request = AgentRequest("data", {"message": message, **payload})
        request.turn = SimpleNamespace(
            caller=Person("E1", "e@example.com", "E"),
            call_tool=self.call_tool,
            tools=[],
            is_follow_up=follow_up,
            leans_on_context=follow_up,
            memo=self.memo,
        )
        answer = Answer.model_validate((await self.agent.handle(request)).result)
        self.memo = answer.memo or self.memo
        return answer

    async def rows(self, message, **how):
        answer = await self.ask(message, **how)
        assert answer.tables, answer.reply
        return answer.tables[0].rows

    async def press(self, choice):
        return await self.ask(choice.text or choice.message, pressed=choice.arguments)


@pytest.fixture
def chat(example_cache, engine, listed):
    return Chat(example_cache, engine, listed)


@pytest.fixture
def shop(example_cache, engine, listed):
    more = [described(engine, name) for name in ("parts", "meter_cost")]
    return Chat(example_cache, engine, [*more, listed[-1]])


@pytest.mark.parametrize(
    ("question", "rows"),
    [
        ("average unit price", [["CHF", 15], ["SEK", 900]]),
        ("average cost per hour", [["CHF", 2], ["SEK", 50]]),
        ("total price of docks", [["CHF", 80], ["SEK", 900]]),
        ("how much did we spend on docks", [["CHF", 80], ["SEK", 900]]),
        ("highest line total of a part", [["CHF", 60], ["SEK", 900]]),
        ("how many parts have a rating of 3 or more", [[2]]),
        ("how many parts have a rating of 3 or less", [[1]]),
        ("how many parts have no rating", [[1]]),
        ("how many accounts in parts", [[3]]),
        ("how many different items", [[1]]),
        ("qty by wing", [["Finance", 5], ["Sales", 1]]),
        ("highest qty for each wing", [["Finance", 3], ["Sales", 1]]),
        ("lowest qty per wing", [["Sales", 1], ["Finance", 2]]),
        ("which wing has the highest qty", [["Finance", 5]]),
        ("which wing has the largest single qty", [["Finance", 3]]),
        ("which day had the highest billed cost", [["2024-09-04", 3]]),
        ("billed cost from 2 to 4 September", [[3]]),
        ("billed cost between 1st and 3rd September 2024", [[1.004]]),
    ],
)
async def test_prices_quantities_and_two_bills_are_told_apart(shop, question, rows):
    assert await shop.rows(question) == rows


@pytest.fixture
def claims(example_cache, engine):
    return Chat(example_cache, engine, [described(engine, "expenses")])


@pytest.mark.parametrize(
    ("question", "rows"),
    [
        ("which employee has the most expensive desk", [["Ned Orr", 90]]),
        ("which employee has the cheapest desk", [["May Roy", 50]]),
        ("total expenses", [[205]]),
        ("top 1 employees by expenses", [["May Roy", 115]]),
        ("how many employees have expenses over 70", [[1]]),
        ("which employees have expenses with no rating", []),
        ("average price per month in expenses", [[41]]),
        ("how many expenses were disputed", [[2]]),
        ("how many expenses were not disputed", [[2]]),
        ("how many expenses from March to now", [[3]]),
        ("how many expenses between March and now", [[3]]),
        ("how many expenses from March on?", [[3]]),
        ("how many expenses in March to date", [[1]]),
        ("how many expenses as of today", [[4]]),
        ("how many expenses in May", [[2]]),
        ("how many expenses are not assigned", [[1]]),
        ("how many expenses are not assigned to Lou", [[3]]),
    ],
)
async def test_a_row_a_total_and_a_count_are_told_apart(claims, question, rows):
    assert await claims.rows(question) == rows


@pytest.mark.parametrize(
    ("question", "readings"),
    [
        (
            "which employee has the largest expense",
            [["May Roy", 115], ["Ned Orr", 90], ["Ned Orr", 90]],
        ),
        ("which goods are the cheapest", [["Lamp", 5]] * 3),
        ("expenses by employee", [["May Roy", 3], ["May Roy", 115]]),
        (
            "percentage of the number of lamp expenses by employee",
            [["May Roy", 100], ["May Roy", pytest.approx(100 / 3)]],
        ),
    ],
)
async def test_a_figure_that_could_be_several_is_asked_about(claims, question, readings):
    buttons = (await claims.ask(question)).choices
    assert [(await claims.press(one)).tables[0].rows[0] for one in buttons] == readings


@pytest.mark.parametrize(
    "question",
    [
        "which employees have no lamp expenses",
        "which employees don't have a lamp",
        "how many employees have no lamps",
        "which employees have only desks",
        "how many employees have both desks and lamps",
        "how many employees spent more than 100 on desks",
        "how many employees in expenses spent more than 100",
        "which employees have a rating under 3",
        "total price of Kim's desks or Lou's lamps",
        "total price of desks in March and lamps in May",
        "how many expenses did May submit",
        "how many expenses as of March",
        "list the expenses sorted by date",
        "share of price by employee and goods",
    ],
)
async def test_what_a_filter_on_rows_cannot_say_is_declined(claims, question):
    answer = await claims.ask(question)
    assert (answer.tables, answer.unanswered) == ([], True)


async def test_overall_is_not_the_same_table_again(claims):
    await claims.ask("total price of desks")
    assert not (await claims.ask("what about overall?", follow_up=True)).tables


async def test_a_sorted_list_is_whole(claims):
    answer = await claims.ask("list desks sorted by price")
    assert [row[0] for row in answer.tables[0].rows] == ["E4", "E2", "E1"]
    assert answer.memo["query"]["limit"] is None


async def test_two_currencies_have_no_difference(chat):
    answer = await chat.ask("total amount in euros and dollars")
    assert answer.tables[0].rows == [["EUR", 45], ["USD", 700]]
    assert "%" not in answer.reply


@pytest.mark.parametrize("message", ["what about dollars?", "and under 100?"])
def test_a_currency_or_a_bound_continues_an_answer(example_cache, message):
    assert DataAgent(example_cache, None, None, lambda: TODAY).continues(
        message, {"terms": ["usd"]}
    )


async def test_a_count_of_goods_may_be_their_quantity(shop):
    asked = await shop.ask("how many items")
    assert [(await shop.press(c)).tables[0].rows for c in asked.choices] == [[[1]], [[6]]]


@pytest.mark.parametrize("message", ["who is in the HR share?", "what is in the Oslo share"])
async def test_a_shared_folder_is_left_to_the_documents(chat, message):
    answer = await chat.ask(message)
    assert (answer.tables, answer.pass_to) == ([], "knowledge")


async def test_a_unit_of_time_with_nothing_to_show_is_declined(chat):
    assert (await chat.ask("year longest years escalated")).unanswered


async def test_who_is_in_a_group_is_not_told_to_type_sql(chat):
    assert "SELECT" not in (await chat.ask("who is in the HR share?")).reply


async def test_tickets_are_the_service_desks_unless_it_may_be_a_team(example_cache, engine, listed):
    question = "how many tickets did the service desk get"
    assert (await Chat(example_cache, engine, listed).ask(question)).unanswered
    explained = listed[0] | {"description": "A year of service desk tickets."}
    assert await Chat(example_cache, engine, [explained]).rows(question) == [[5]]


async def test_the_only_end_date_is_offered_for_another_word(example_cache, engine, listed):
    columns = [column for column in listed[0]["columns"] if column["name"] != "status"]
    chat = Chat(example_cache, engine, [listed[0] | {"columns": columns}])
    (button,) = (await chat.ask("how many cases were closed in March")).choices
    assert (await chat.press(button)).tables[0].rows == [[2]]


def test_a_value_spelt_like_filler_continues_an_answer(example_cache):
    agent = DataAgent(example_cache, None, None, lambda: TODAY)
    assert agent.continues("only compute", {"terms": ["compute"]})
    assert not agent.continues("only compute", {"terms": ["storage"]})


@pytest.mark.parametrize(
    ("question", "rows"),
    [
        ("how many tickets", [[5]]),
        ("How many cases does IT have?", [[2]]),
        ("how many highest priority cases", [[1]]),
        ("how many cases are open", [[2]]),
        ("cases not in Rome", [[3]]),
        ("cases in Oslo or Rome", [[4]]),
        ("cases by office", [["Oslo", 2], ["Rome", 2], [None, 1]]),
        ("which team has the most cases", [["HR", 2], ["IT", 2]]),
        ("cases with no queue", [[1]]),
        ("which queue has the biggest backlog", [["HR", 1]]),
        ("cases that weren't escalated", [[3]]),
        ("how many cases from Cy O'Hara", [[1]]),
        ("how many cases mention vpn", [[2]]),
        ("how many different requesters", [[3]]),
        ("how many cases in March", [[3]]),
        ("how many open cases were created in March", [[2]]),
        ("how many cases were resolved in March", [[2]]),
        ("what share of low priority cases are in HR", [[50]]),
        ("longest resolution time", [[960]]),
        ("which sites have more than 1 case", [["Oslo", 2], ["Rome", 2]]),
        ("average cases per month", [[pytest.approx(5 / 3)]]),
        ("how many orders", [[3]]),
        ("which vendor has the most orders", [["Bolt", 2]]),
        ("cases per week in March", [["2025-03-03", 2], ["2025-03-10", 1]]),
        ("total amount", [["EUR", 45], ["USD", 700]]),
        ("which supplier has the highest amount in euros", [["Bolt", 30]]),
        ("how many orders with an amount over €20", [[1]]),
        ("amount for Acme by quarter", [["2024-Q3", "EUR", 15]]),
        ("top 1 services", [["Disks", 3]]),
        ("Azure bill for September", [[3]]),
        ("list cost by provider", [["Microsoft", 4], ["AWS", 2]]),
        ("total BilledCost for Azure", [[3]]),
    ],
)
async def test_everyday_questions_are_answered(chat, question, rows):
    assert await chat.rows(question) == rows


@pytest.mark.parametrize(
    "question",
    [
        "how many urgent cases",
        "how many cases do I have",
        "how many cases for me",
        "how many cases in Oslo or escalated",
        "how many cases were not created in March",
        "how many cases on 03/04/2025",
        "how many cases by March",
        "highest site",
        "most expensive site",
        "top site per queue",
        "amount per order",
        "total amount of vendors with more than 1 order",
        "how many vendors have more than 1 order",
        "which service grew from August to September",
        "average Azure bill",
        "cloud cost in euros",
        "cases in Q1 vs March",
        "how many cases were open in March",
        "backlog per month",
        "how many cases are open today",
        "which queue has the biggest case",
        "largest order",
        "average order amount",
        "how many orders over €20",
        "second biggest site",
        "total InvoicedAmount",
        "spend_eur by vendor",
        "how many cases on 5 and 10 March",
        "how many " * 40 + "cases",
    ],
)
async def test_a_word_with_no_place_is_never_ignored(chat, question):
    answer = await chat.ask(question)
    assert (answer.tables, answer.unanswered) == ([], True)


@pytest.mark.parametrize(
    ("question", "label", "rows"),
    [
        ("how many orders for Lyon", "ship_to is Lyon", [[1]]),
        ("how many cases were closed in March", "resolved", [[1]]),
        ("how many cases are resolved", "resolved is filled in", [[3]]),
        ("top 1 vendors", "Sum of amount", [["Bolt", "EUR", 30], ["Bolt", "USD", 700]]),
        ("total spend", "usage", [[4.004]]),
        ("how many vpn cases", "summary contains “vpn”", [[2]]),
    ],
)
async def test_what_can_be_read_two_ways_is_asked_about(chat, question, label, rows):
    asked = await chat.ask(question)
    assert (asked.tables, asked.asks) == ([], True)
    (button,) = [choice for choice in asked.choices if choice.label == label]
    assert (await chat.press(button)).tables[0].rows == rows


@pytest.mark.parametrize(
    ("question", "said"),
    [
        (
            "top 5 services in September",
            "by ServiceName in usage, September 2024 by ChargePeriodStart",
        ),
        ("cloud bill for September", "only part of September 2024"),
        ("AWS bill", "**1.00 USD**"),
        ("cases by month", "no rows for February 2025"),
        ("cases in May 2025", "nothing in the data matches.\n\nThere is no data for May 2025"),
        ("cases in January vs March", "March 2025 is 1 (50.0%) more than January 2025"),
        ("amount in September vs October", "October 2024 is 15.00 EUR (100.0%) more"),
        ("total amount", "not added up"),
        ("which queue has the most cases", "tied"),
        ("which site has the fewest cases in March", "not in the table: Oslo"),
        ("which queues have fewer than 2 cases in January", "not in the table: HR"),
        ("which month had the fewest cases", "no rows for February 2025"),
        ("how many urgent cases", "“urgent”"),
    ],
)
async def test_the_reply_says_what_the_table_does_not(chat, question, said):
    assert said in (await chat.ask(question)).reply


async def test_pay_as_a_noun_is_not_any_amount(chat):
    assert await chat.rows("what do we pay Azure") == [[3]]
    assert not (await chat.ask("average pay by provider")).tables


async def test_money_keeps_its_precision_in_the_table(chat):
    (table,) = (await chat.ask("AWS bill")).tables
    assert (table.rows, table.money) == ([[1.004]], {"sum BilledCost": "USD"})


async def test_a_follow_up_changes_one_part(chat):
    await chat.ask("how many cases in March")
    for message, rows in [
        ("only HR", [[2]]),
        ("what about January?", [[0]]),
        ("and IT?", [[2]]),
        ("by priority", [["Highest", 1], ["Low", 1]]),
        ("and how many orders?", [[3]]),
    ]:
        assert await chat.rows(message, follow_up=True) == rows
    assert 'FROM "orders"' in (await chat.ask("show the query")).reply
    assert await chat.rows("download it") == [[3]]


async def test_a_guess_is_answered_only_if_it_asks_for_a_figure(chat):
    assert (await chat.ask("Rome", is_guess=True)).unanswered
    assert await chat.rows("how many cases in Rome", is_guess=True) == [[2]]


async def test_rules_that_code_cannot_follow_are_put_to_the_person(example_cache, engine, listed):
    chat = Chat(example_cache, engine, [listed[0] | {"rules": ["HR's cases don't count."]}])
    asked = await chat.ask("how many cases")
    assert not asked.tables
    assert "HR's cases" in asked.reply
    assert (await chat.press(asked.choices[0])).tables[0].rows == [[5]]


async def test_every_suggested_question_is_answered(chat):
    offered = (await chat.ask("Which data do we have?")).choices
    assert len(offered) == 6
    assert all([(await chat.press(choice)).tables for choice in offered])


WORDS = """how many cases orders by per not or and in top 3 over between most which share of amount
    average monthly March vs 2024 Oslo HR open escalated resolved site vendor euros those list who
    without lowest more than total week"""


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.lists(st.sampled_from(WORDS.split()), max_size=7), min_size=2, max_size=2))
async def test_any_wording_gets_a_reply_and_sql_that_runs(example_cache, engine, listed, messages):
    chat = Chat(example_cache, engine, listed)
    await chat.ask("amount by vendor")
    for words in messages:
        assert (await chat.ask(" ".join(words), follow_up=True)).reply


@pytest.mark.parametrize(
    "question",
    [
        "which queue has the most cases in Q1",
        "percentage of cases by month",
        "how many cases mention vpn",
        "amount by quarter excluding Bolt",
        "top 2 rows by amount",
    ],
)
async def test_other_engines_get_the_same_query(chat, listed, question):
    answer = await chat.ask(question)
    query = Query.model_validate(answer.memo["query"])
    (own,) = [one for one in listed if one["name"] == query.data_set]

    def sql(dialect):
        data_set = DataSet.model_validate(own | {"dialect": dialect, "database": "d"})
        return written(query, shape_of(data_set)).statement.sql

    other = sqlite3.connect(":memory:")
    other.executescript(TABLES)
    assert list(map(list, other.execute(sql("sqlite")))) == answer.tables[0].rows
    other.close()
    assert all(sqlglot.parse_one(sql(name), dialect=name) for name in ("postgres", "tsql"))


@pytest.fixture(scope="module")
def catalog(listed):
    return [DataSet.model_validate(one) for one in listed]


@pytest.mark.parametrize(
    ("sql", "is_typed"),
    [
        ("SELECT vendor, round(sum(amount), 2) AS s FROM orders GROUP BY 1 ORDER BY s DESC", True),
        ("SELECT count(*) FROM cases WHERE created >= '2025-02-01' AND queue <> 'IT'", True),
        ("SELECT count(*) FROM cases WHERE queue = 'IT' OR site = 'Rome'", False),
        ("SELECT count(*) FROM cases WHERE queue NOT IN ('IT')", False),
        ("SELECT count(*) FILTER (escalated) FROM cases", False),
        ("SELECT count(queue) FROM cases", False),
        ("SELECT sum(DISTINCT amount) FROM orders", False),
        ("SELECT count(*) FROM cases GROUP BY site", False),
        ("SELECT site, count(*) FROM cases GROUP BY 1 HAVING count(*) > 1", False),
        ("SELECT site, count(*) FROM cases GROUP BY 1 LIMIT 1", False),
    ],
)
def test_a_models_sql_becomes_a_typed_query_only_if_that_loses_nothing(catalog, sql, is_typed):
    assert (lifted(placed(sql, catalog)) is not None) == is_typed


@pytest.mark.parametrize(
    ("question", "sql", "fault"),
    [
        ("Who has a case in Rome?", "SELECT requester FROM cases WHERE site = 'Rome'", None),
        ("Who has a case in Rome?", "SELECT requester FROM cases", "'Rome'"),
        ("Who has a case in Bonn?", "SELECT requester FROM cases WHERE site = 'Bonn'", "no value"),
        ("What are the orders over 20?", "SELECT * FROM orders WHERE amount > 50", "20"),
        ("What are the orders above average?", "SELECT * FROM orders", "average"),
        ("What are the orders under one?", "SELECT * FROM orders", "comparison"),
        ("What are the orders over all of time?", "SELECT * FROM orders", None),
        ("Who is not in HR?", "SELECT requester FROM cases WHERE queue = 'HR'", "leaves"),
        ("Which is the top order?", "SELECT * FROM orders ORDER BY amount LIMIT 1", "wrong way"),
        ("What are the orders?", "SELECT * FROM orders LIMIT 1", "LIMIT"),
        ("What is the turnover?", "SELECT sum(amount) * 2 FROM orders", "currency"),
        ("How many are there?", "SELECT site, count(*) FROM cases", "GROUP BY"),
        (
            "Who is it?",
            "SELECT site FROM cases WHERE site = (SELECT vendor FROM orders)",
            "several",
        ),
        ("Wie hoch ist der Schnitt?", "SELECT avg(ListCost) FROM usage", None),
    ],
)
def test_a_models_sql_is_held_against_the_question(catalog, question, sql, fault):
    found = fault_in(placed(sql, catalog), Question(question, None, catalog, TODAY))
    assert fault in found if fault else found is None
