"""Files as people export them."""

import os
import sys
from datetime import date

import duckdb
import pytest
from openpyxl import Workbook

from deskhand.analyst.files.reader import LARGE_BYTES

CLEAN = "code,name,day,amount\n007,Zoë,2025-02-03,1234.5\n120,Kim,2025-11-28,-0.25\n"
ROWS = [["007", "Zoë", "2025-02-03", 1234.5], ["120", "Kim", "2025-11-28", -0.25]]
EXPORTS = {
    "clean": CLEAN,
    "byte order mark": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "Excel's Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "Excel's plain CSV": CLEAN.encode("cp1252"),
    "invisible characters": CLEAN.replace("Kim", "\u200bKi\xadm\t")
    .replace("day", "\u200eday")
    .replace("1234", "12\u206034"),
    "date serials": CLEAN.replace("2025-02-03", "45691").replace("2025-11-28", "45989"),
    "one date serial": CLEAN.replace("2025-02-03", "45691"),
    "units": CLEAN.replace("amount\n", "amount\n,,yyyy-mm-dd,EUR\n"),
    "groups above the names": "Who,,What,\n" + CLEAN,
    "total": CLEAN + "Total,,,1234.25\n",
    "header twice": CLEAN.replace("120,", "code,name,day,amount\n120,"),
    "German": "code;name;day;amount\n007;Zoë;03.02.2025;1.234,50\n120;Kim;28.11.2025;-0,25\n",
    "American": 'code,name,day,amount\n007,Zoë,2/3/2025,"$1,234.50"\n120,Kim,11/28/2025,($0.25)',
    "British": "code,name,day,amount\n007,Zoë,03/02/2025,1234.5\n120,Kim,28/11/2025,-.25\n",
    "SAP": "code|name|day|amount\n007|Zoë |03-Feb-25|1 234,50\n120|Kim |28-Nov-25|0,25-\n",
    "title": "Costs, by person\nExported today\n\n" + CLEAN,
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows and column": CLEAN.replace("\n", ",\n,,,,\n"),
}


def workbook(path, **sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)


@pytest.mark.parametrize("export", EXPORTS)
def test_an_export_reads_like_the_clean_file(analyst, export):
    analyst.write("t.csv", EXPORTS[export])
    result = analyst.call("execute_polars_sql", query="SELECT * FROM t")
    assert result["columns"] == ["code", "name", "day", "amount"]
    assert result["rows"] == ROWS


@pytest.mark.parametrize(
    ("content", "key", "expected"),
    [
        ("id,v\na,01/02/2025\n", 'date_order = "day-first"', "2025-02-01"),
        ("id,v\na,01/02/2025\n", 'date_order = "month-first"', "2025-01-02"),
        ("id;v\na;1.234\n", 'decimal = ","', 1234),
        ("id;v\na;1.234\n", 'decimal = "."', 1.234),
        ("id,v\na,1\nb,2\nTotal,9\n", "footer_rows = 1", 2),
        ("id,v\nShell,1\nTotal,9\nEsso,2\n", "footer_rows = 0", 9),
        ("id,v\na,1.10\nb,1.1\nc,1.9\n", 'columns.v.type = "number"', 1.9),
        ("id,v\na,5\nb,10\nc,unknown\n", 'missing = ["unknown"]', 10),
    ],
)
def test_a_doubt_names_the_key_that_settles_it(analyst, content, key, expected):
    analyst.write("t.csv", content)
    answer = analyst.post("execute_polars_sql", {"query": "SELECT max(v) FROM t"}).text
    assert key.split()[0] in answer
    assert "catalog.toml" in answer
    analyst.write("catalog.toml", f"[data_sets.t]\n{key}")
    assert analyst.rows("SELECT max(v) FROM t") == [[expected]]


def test_an_ambiguous_column_is_shown_as_written_but_not_sorted(analyst):
    analyst.write("t.csv", "day,n\n01/02/2025,1\n02/01/2025,2\n")
    assert analyst.rows("SELECT sum(n) FROM t") == [[3]]
    shown = analyst.call("execute_polars_sql", query="SELECT day FROM t")
    assert shown["rows"] == [["01/02/2025"], ["02/01/2025"]]
    assert "date_order" in shown["notes"][0]
    for order in ("day", "1"):
        assert "date_order" in analyst.refusal(f"SELECT day FROM t ORDER BY {order}")


def test_markers_are_missing_among_numbers_and_values_among_words(analyst):
    analyst.write("t.csv", "region,n\nNA,1\nEU,NA\nNULL,-\nEU,N/A\n")
    assert analyst.rows("FROM t") == [["NA", 1], ["EU", None], [None, None], ["EU", None]]


def test_codes_keep_every_digit(analyst):
    analyst.write("t.csv", "iccid,phone\n89441000301234567891,+4915112345678\n")
    assert analyst.rows("FROM t") == [["89441000301234567891", "+4915112345678"]]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.csv", "", "empty"),
        ("t.csv", "a,b\nx,1\ny,2\nLee, Kim,3\nz,4\n", "Row 4"),
        ("t.csv", 'a,b\nx,"1\ny,2\n', "line 2"),
        ("t.csv", "x,1\ny,2\n", "header_row"),
        ("t.xlsx", "not a workbook", "damaged"),
        ("t.parquet", "not a Parquet file", "magic bytes"),
    ],
)
def test_a_broken_file_says_why_and_spoils_no_other(analyst, name, content, cause):
    analyst.write(name, content)
    analyst.write("good.csv", CLEAN)
    catalog = analyst.catalog()
    assert cause in catalog["t"]["problem"]
    assert "problem" not in catalog["good"]
    assert cause in analyst.refusal("FROM t")


def test_a_file_with_no_rows_can_be_summed(analyst):
    analyst.write("t.csv", "day,cost\n")
    assert analyst.rows("SELECT count(*), sum(cost) FROM t") == [[0, None]]


def test_each_sheet_is_a_table(analyst):
    workbook(
        analyst.data / "plan.xlsx",
        About=[["Read me first"]],
        Costs=[["Costs 2025"], [], ["code", "day", "cost"], ["007", date(2025, 2, 3), 1.234]],
        Owners=[["code", "owner"], ["007", "Kim"]],
    )
    analyst.write("~$plan.xlsx", "Excel's lock file")
    assert set(analyst.catalog()) == {"plan", "plan_About", "plan_Owners"}
    joined = analyst.rows("SELECT * FROM plan JOIN plan_owners USING (code)")
    assert joined == [["007", "2025-02-03", 1.234, "Kim"]]
    assert analyst.rows("SELECT cost FROM plan_Costs") == [[1.234]]


def test_a_sheet_can_be_closed_on_its_own(analyst):
    workbook(analyst.data / "staff.xlsx", List=[["a", "b"], ["x", 1]], Pay=[["a", "b"], ["x", 9]])
    rules = 'default_function = "it"\nfunctions = { it.groups = [], hr.groups = ["hr"] }\n'
    analyst.write("catalog.toml", rules + 'data_sets.staff_pay.function = "hr"')
    assert set(analyst.catalog()) == {"staff"}
    assert "no table" in analyst.refusal("FROM staff_Pay")
    assert analyst.member_of("hr").rows("SELECT b FROM staff_Pay") == [[9]]


def test_files_join_and_stack_across_formats(analyst):
    analyst.write("jan costs [1].csv", "team,cost\nIT,1.5\n")
    duckdb.execute(f"COPY (SELECT 2.5 AS cost, 'IT' AS team) TO '{analyst.data}/feb.parquet'")
    both = ["jan costs [1].csv", str(analyst.data / "feb.parquet")]
    assert analyst.rows("SELECT sum(cost) FROM self", file_locations=both) == [[4]]
    assert analyst.rows('SELECT count(*) FROM "jan costs [1]" JOIN feb USING (team)') == [[1]]
    assert "file_locations" in analyst.refusal("FROM self")


@pytest.mark.skipif(sys.platform != "linux", reason="needs a file system that takes any bytes")
def test_a_file_name_from_an_old_archive_is_usable(analyst):
    analyst.write(os.fsdecode("café.csv".encode("cp1252")), "n\n1\n")
    (name,) = analyst.catalog()
    assert analyst.rows(f'FROM "{name}"') == [[1]]


def test_a_linked_file_is_read(analyst, tmp_path):
    duckdb.execute(f"COPY (SELECT 1 AS n) TO '{tmp_path}/elsewhere.parquet'")
    (analyst.data / "t.parquet").symlink_to(tmp_path / "elsewhere.parquet")
    assert analyst.rows("FROM t") == [[1]]


def test_new_changed_and_removed_files_need_no_restart(analyst):
    assert analyst.catalog() == {}
    path = analyst.write("t.csv", "n\n1\n")
    assert analyst.rows("FROM t") == [[1]]
    analyst.write("t.csv", "n\n22\n")
    assert analyst.rows("FROM t") == [[22]]
    path.unlink()
    assert "no table" in analyst.refusal("FROM t")


@pytest.mark.parametrize(
    ("early", "late", "query", "expected"),
    [
        ("1", "2.5", "max(v)", 2.5),
        ("1", "007", "min(v)", "007"),
        ("", "10", "sum(v)", 10),
        ("01/01/2025", "02/13/2025", "max(v)", "2025-02-13"),
        ("2025-01-01", "2025-01-01 10:30:00", "max(v)", "2025-01-01T10:30:00"),
    ],
)
def test_the_last_row_of_a_large_file_counts_as_much_as_the_first(
    analyst, early, late, query, expected
):
    count = 4000
    padding = "x" * (LARGE_BYTES // count)
    analyst.write("t.csv", "id,note,v\n" + f"a,{padding},{early}\n" * count + f"b,c,{late}\n")
    assert analyst.rows(f"SELECT count(*), {query} FROM t") == [[count + 1, expected]]


def test_a_large_files_encoding_may_show_only_in_its_last_row(analyst):
    early = f"a,{'x' * (LARGE_BYTES // 4000)},Kim\n" * 4000
    analyst.write("t.csv", f"id,note,name\n{early}b,c,Zoë Müller\n".encode("cp1252"))
    assert analyst.rows("SELECT max(name) FROM t") == [["Zoë Müller"]]


def test_a_large_file_is_not_given_a_date_order_by_chance(analyst):
    early = f"a,{'x' * (LARGE_BYTES // 4000)},01/01/2025\n" * 4000
    analyst.write("t.csv", f"id,note,day\n{early}b,c,01/02/2025\n")
    assert "date_order" in analyst.refusal("SELECT max(day) FROM t")


def test_a_file_named_self_is_read_unless_others_are_listed(analyst):
    analyst.write("self.csv", "n\n1\n")
    analyst.write("other.csv", "n\n2\n")

    assert analyst.rows("SELECT n FROM self") == [[1]]
    assert analyst.rows("SELECT n FROM self", file_locations=["other.csv"]) == [[2]]


def test_one_query_leaves_nothing_behind_for_the_next(analyst, tmp_path):
    """Its engine is kept open, and a Parquet file is read where it is."""
    for value, column in ((1, "n"), (2, "n"), (3, "m")):
        duckdb.sql(f"SELECT {value} AS {column}").write_parquet(str(tmp_path / "t.parquet"))
        analyst.write("t.parquet", (tmp_path / "t.parquet").read_bytes())
        assert analyst.rows(f"SELECT {column} FROM t") == [[value]]
        assert analyst.rows(f"SELECT {column} FROM main.T") == [[value]]
