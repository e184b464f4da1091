"""Asks the questions of one half, with no catalog and no chat model.

    cd benchmarks && python -m everyday_data DATA tune|report [--desk]

DATA is the folder that holds billing/. Each question meets the three made-up tables and one cloud's
bills. With --desk it is typed to the whole desk, which must first see that it is about data.
"""

import argparse
import asyncio
import json
import shutil
import tempfile
from collections import Counter
from pathlib import Path

from deskhand.agents.data.agreement import same_result
from deskhand.app import App
from deskhand.app.data import analyst
from deskhand.app.desk import desk
from deskhand.core.people import local_operator
from deskhand.core.reply import Reply, Table
from deskhand.desk.desk import TurnOptions
from deskhand.settings import Settings
from everyday_data.tables import write_tables

BILLS = {"focus": "focus_sample.csv", "azure": "EA_*.csv"}


def outcome(reply: Reply, expected: Table) -> str:
    if reply.tables:
        return "right" if same_result(expected, reply.tables[0]) else "wrong"
    if reply.agent != "data":
        return "not taken for a data question"
    return "asked" if any(choice.arguments for choice in reply.choices) else "declined"


async def ask_all(home: Path, cases: list[dict], options: argparse.Namespace) -> Counter:
    outcomes = Counter()
    async with App(Settings(home=home)) as app:
        caller = local_operator(app.settings.service_desk_group)
        for case in cases:
            found = await analyst(app).call(caller, "execute_polars_sql", {"query": case["sql"]})
            expected = Table(columns=found["columns"], rows=found["rows"], sql=case["sql"])
            chat = await desk(app).conversations.start(caller)
            turn = TurnOptions(agent_type=None if options.desk else "data")
            reply = await desk(app).take_message(caller, chat.id, case["question"], options=turn)
            outcomes[result := outcome(reply, expected)] += 1
            if options.half == "tune" and (result != "right" or options.verbose):
                print(f"{result}: {case['question']}\n    {reply.text.splitlines()[0][:200]}")
    return outcomes


def main(options: argparse.Namespace) -> None:
    lines = Path(__file__).with_name("questions.jsonl").read_text(encoding="utf-8").splitlines()
    cases = list(map(json.loads, lines[options.half == "report" :: 2]))
    outcomes = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        if options.cache:
            options.cache.mkdir(parents=True, exist_ok=True)
            (home / "cache").symlink_to(options.cache.resolve())
        for bill, pattern in BILLS.items():
            shutil.rmtree(home / "data", ignore_errors=True)
            (home / "data").mkdir(parents=True)
            write_tables(home / "data")
            for path in (options.data / "billing").glob(pattern):
                shutil.copyfile(path, home / "data" / path.name)
            own = [case for case in cases if case["bill"] == bill]
            outcomes += asyncio.run(ask_all(home, own, options))
    for name, count in outcomes.most_common():
        print(f"{name}: {count} of {len(cases)} ({count / len(cases):.1%})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("half", choices=["tune", "report"])
    parser.add_argument("--desk", action="store_true")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the training between runs")
    parser.add_argument("--verbose", action="store_true", help="show right answers too")
    main(parser.parse_args())
