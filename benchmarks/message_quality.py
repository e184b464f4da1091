"""First replies to employees' messages on two desks, and how well emergencies are recognised.

python benchmarks/message_quality.py DATA_FOLDER [tune|report|fresh] [--home DIR] [--only NAME]

Only the tune half prints its misses. Whoever reads the report half has spent it.
"""

import argparse
import asyncio
import shutil
import tempfile
from pathlib import Path

from deskhand.app import App
from deskhand.app.knowledge import DEFAULT_COLLECTION, library
from deskhand.app.rehearsal import rehearsal
from deskhand.app.setup import create_sample_home
from deskhand.insights.messages import report
from deskhand.insights.messages.case import MessageCase
from deskhand.insights.messages.playing import Result, play_messages
from deskhand.insights.scoring import print_figures, read_cases
from deskhand.settings.load import FILE_NAME, load_settings

MESSAGES = Path(__file__).parent / "messages"
SETS = ("sample", "handbook", "requests", "follow-ups", "emergencies")


async def sample_desk(homes: Path) -> Path:
    home = homes / "sample"
    if not (home / FILE_NAME).exists():
        await create_sample_home(home, load_settings(home))
    return home


async def handbook_desk(homes: Path, data: Path) -> Path:
    home = shutil.copytree(MESSAGES / "handbook", homes / "handbook", dirs_exist_ok=True)
    async with App(load_settings(home)) as app:
        library(app).ingest(data / "handbook", DEFAULT_COLLECTION)
    return home


async def play(home: Path, file: Path) -> list[Result]:
    async with App(load_settings(home)) as app, rehearsal(app) as stage:
        return await play_messages(read_cases(file, MessageCase), stage)


async def measure(data: Path, half: str, homes: Path, names: list[str]) -> None:
    on_both_desks = []
    for name in (name for name in names if (MESSAGES / f"{name}-{half}.jsonl").exists()):
        home = await (handbook_desk(homes, data) if name == "handbook" else sample_desk(homes))
        results = await play(home, MESSAGES / f"{name}-{half}.jsonl")
        print(f"\n== {name}, {half} half")
        if name == "emergencies":
            print_figures(report.emergency_figures(results))
            misses = [result for result in results if result.alerted != report.is_urgent(result)]
        else:
            print_figures(report.grade_figures(results))
            on_both_desks += results if name in ("sample", "handbook") else []
            misses = results
        if half == "tune":
            report.print_misses(misses)
    if {"sample", "handbook"} <= set(names):
        print(f"\n== both desks, {half} half")
        print_figures(report.grade_figures(on_both_desks))
    report.print_kinds(on_both_desks)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds the folder `handbook`")
    parser.add_argument("half", nargs="?", choices=["tune", "report", "fresh"], default="tune")
    parser.add_argument("--home", type=Path, help="keeps the two desks between runs")
    parser.add_argument("--only", choices=SETS, action="append")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        homes = given.home or Path(scratch)
        asyncio.run(measure(given.data, given.half, homes, given.only or list(SETS)))
