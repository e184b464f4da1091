import asyncio
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Event

import pytest
from pydantic import ValidationError

from deskhand.app.knowledge import jobs, library
from deskhand.app.storage import database
from deskhand.core.clock import now
from deskhand.core.errors import NotFoundError
from deskhand.core.people import Person
from deskhand.knowledge import syncs
from deskhand.knowledge.syncs import AlreadySyncingError
from deskhand.store import sources
from support.confluence_server import ConfluenceCloud
from support.documents import write
from support.source_servers import FolderStandIn

ANN, BOB = "ann@example.com", "bob@example.com"
LONG = " ".join(f"Step {n} of parking a bike." for n in range(12))


@pytest.fixture
def share(tmp_path):
    share = FolderStandIn(tmp_path / "share")
    share.put("Bikes", "Park bikes in the basement.")
    return share


def test_each_source_has_its_own_schedule(share, open_desk):
    slow, off = (
        share.settings() | {"refresh_minutes": 600},
        share.settings() | {"refresh_minutes": 0},
    )
    desk = open_desk(share, sources={"slow": slow, "off": off})
    own = {job.name.partition(":")[2]: job for job in jobs(desk.app) if ":" in job.name}
    assert {name: job.every for name, job in own.items()} == {
        "kb": timedelta(hours=1),
        "slow": timedelta(hours=10),
        "off": None,
    }
    asyncio.run(own["kb"].run({}))
    assert desk.titles() == {"Bikes"}


def test_permissions_that_cannot_be_read_hold_for_three_days(server, open_desk, monkeypatch):
    wiki = server(ConfluenceCloud)
    wiki.put("Pay", "Salaries.", users=[ANN])
    wiki.put("Bikes", "Park bikes.")
    desk = open_desk(wiki)
    desk.sync()
    wiki.has_expired = True
    for hours, titles in [(40, {"Pay", "Bikes"}), (71, {"Pay", "Bikes"}), (73, set()), (74, set())]:
        for module in (syncs, sources):
            monkeypatch.setattr(module, "now", lambda h=hours: now() + timedelta(hours=h))
        assert (len(desk.sync().left_out), desk.titles()) == (2 - len(titles), titles)
    wiki.has_expired = False
    assert (desk.sync().left_out, desk.embedded) == ({}, [])
    assert (desk.titles(), desk.titles(BOB)) == ({"Pay", "Bikes"}, {"Bikes"})


def test_one_process_at_a_time_syncs_a_source(share, open_desk):
    first, second = open_desk(share), open_desk(share)

    embedding, carry_on, embed = Event(), Event(), first.embedder.embed

    def held_up(texts):
        embedding.set()
        carry_on.wait(60)
        return embed(texts)

    first.embedder.embed = held_up
    with ThreadPoolExecutor() as pool:
        syncing = pool.submit(first.sync)
        assert embedding.wait(60)
        with pytest.raises(AlreadySyncingError):
            second.sync()
        carry_on.set()
        syncing.result()
    assert len(first.embedder.texts + second.embedder.texts) == 1


def test_a_lease_is_taken_over_only_once_it_has_ended(database):
    with database.writing() as connection:
        assert sources.begin(connection, "kb", "first")
        assert not sources.begin(connection, "kb", "second")
        connection.execute(sources.syncs.update().values(lease_until=sources.now()))
        assert sources.begin(connection, "kb", "second")
        assert not sources.renew(connection, "kb", "first", 1, 2)
        sources.end(connection, "kb", "first", {"added": 1}, succeeded=True)
        assert sources.last_sync(connection, "kb").is_running


def test_a_source_that_left_the_settings_is_closed_but_not_lost(share, open_desk):
    open_desk(share).sync()
    without = open_desk()
    assert without.titles() == set()
    assert "gone from the settings" in library(without.app).who_may_read("kb")[-1].detail
    assert open_desk(share).titles() == {"Bikes"}


def test_copies_count_once_and_hide_nothing_that_the_caller_may_read(server, open_desk, tmp_path):
    wiki = server(ConfluenceCloud)
    wiki.put("Bike parking", LONG, users=[BOB])
    files = {"a.md": f"# Bikes\n\n{LONG}", "a (1).html": f"<h1>Copy of Bikes</h1><b>{LONG}</b>"}
    files |= {f"{name}.md": f"# {name}\n\nCall the desk." for name in ("SAP", "VPN")}
    folder = {"type": "folder", "path": write(tmp_path / "share", files)}
    desk = open_desk(wiki, sources={"share": folder})
    desk.sync(), desk.sync("share")
    for mail in (ANN, BOB):
        found = [hit.content for hit in desk.find("bike parking", mail)]
        assert (len(found), found.count("Call the desk.")) == (3, 2)


def test_a_sources_permissions_hold_for_the_stored_copy_and_in_the_report(server, open_desk):
    wiki = server(ConfluenceCloud)
    wiki.put("Pay", "Salaries.", users=[BOB])
    desk = open_desk(wiki, groups=["staff"])
    desk.sync()

    def opened(mail):
        caller = Person("E1", mail, "", groups=frozenset({"staff"}))
        return asyncio.run(library(desk.app).document(caller, "kb", "IT/101/Pay")).markdown

    assert opened(BOB) == "Salaries."
    with pytest.raises(NotFoundError):
        opened(ANN)
    [finding] = library(desk.app).who_may_read("kb")
    assert finding.detail == "members of staff whom the source admits may read it"

    wiki.articles["Pay"].more["users"] = [ANN]
    desk.sync()
    with database(desk.app).reading() as connection:
        assert list(sources.members(connection, "kb").values()) == [{f"mail:{ANN}"}]


@pytest.mark.parametrize(
    ("knowledge", "reason"),
    [
        ({"sources": {"a": {"type": "notion"}}}, "type is one of folder, website"),
        ({"sources": {"a": {"type": "website", "url": "https://me:pw@a.example/"}}}, "url"),
        ({"sources": {"Console": {"type": "folder", "path": "a"}}}, "is taken"),
        (
            {
                "sources": {"a": {"type": "folder", "path": "a", "groups": []}},
                "collections": {"A": {"groups": ["hr"]}},
            },
            "not both",
        ),
    ],
)
def test_wrong_settings_are_refused(open_desk, knowledge, reason):
    with pytest.raises(ValidationError, match=reason):
        open_desk(None, {"knowledge": knowledge})
