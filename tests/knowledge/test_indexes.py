"""Search in memory and in real pgvector, and the move from one to the other."""

import json
import secrets
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from pathlib import Path

import numpy as np
import psycopg
import pytest
from sqlalchemy import event, make_url

from deskhand.app.knowledge import mover
from deskhand.app.queue import queue
from deskhand.app.storage import database
from deskhand.jobs.backup import back_up, restore
from deskhand.knowledge.access import Access
from deskhand.knowledge.in_database import Limits
from deskhand.knowledge.index import Index, OtherEmbedderError
from deskhand.knowledge.mover import Mover
from deskhand.knowledge.query import Query, probes_for
from deskhand.knowledge.ranking import ModelChangedError
from deskhand.knowledge.second_vectors import SecondVectors
from deskhand.knowledge.words import terms_of
from deskhand.store import knowledge as store
from deskhand.store import vector_tables
from deskhand.store.vectors import Space

QUESTIONS = Path(__file__).parents[2] / "benchmarks/questions/sample.jsonl"
HR = {"collections": {"default": {"folders": {"hr": ["people"]}}}}


class Renamed:
    """Another model: the first dimensions of the real one."""

    def __init__(self, embedder, name, width):
        self.embedder, self.name, self.width = embedder, name, width

    def embed(self, texts):
        vectors = self.embedder.embed(texts)[:, : self.width]
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@pytest.fixture
def url(postgres):
    if not postgres.has_pgvector():
        pytest.skip("needs pgvector in that PostgreSQL")
    return postgres.new_database()


@pytest.fixture
def replica(open_shelf, url):
    def open_with(model=None, url=url, **settings):
        return open_shelf(model, storage={"url": url}, **settings)

    return open_with


def sql(url, statement):
    with psycopg.connect(url, autocommit=True) as connection:
        found = connection.execute(statement)
        return found.fetchall() if found.description else None


def move(shelf):
    mover(shelf.app).move()
    assert where(shelf).startswith("in PostgreSQL, with pgvector 0."), where(shelf)


def where(shelf):
    return mover(shelf.app).finding().detail


def statements(shelf):
    """Goes on collecting what is sent to the database."""
    sent = []
    engine = database(shelf.app).engine
    event.listen(engine, "before_cursor_execute", lambda *call: sent.append(call[2:4]))
    return sent


def is_by_pgvector(shelf, question="VPN"):
    sent = statements(shelf)
    shelf.find(question)
    return any("<#>" in statement for statement, _ in sent)


def index_of(shelf, embedder, **options):
    access = Access(shelf.app.settings.knowledge, [])
    return Index(database(shelf.app), access, embedder.name, **options)


def places(matches):
    return [(m.document.source, m.position) for m in sorted(matches, key=lambda m: -m.plain_score)]


def test_both_kinds_of_index_rank_and_judge_alike(replica, embedder):
    shelf = replica(knowledge=HR)
    shelf.library.ingest(str(files("deskhand.sample") / "knowledge"), "default")
    shelf.ingest(
        {f"{n}.md": f"Error 0x8007{n} means that setup failed." for n in range(40, 46)}
        | {"印刷.md": "# 印刷\n\n社員証をプリンターにかざして印刷します。", "the.md": "It is."}
        | {f"hr/{n}.md": f"Printer and VPN allowance number {n} is paid." for n in range(12)}
    )
    cases = [json.loads(line) for line in QUESTIONS.read_text("utf-8").splitlines()][::8]
    asked = [Query(c["question"], c.get("earlier", ()), "earlier" in c) for c in cases]
    odd = ["setup error 0x800743", "プリンターで印刷", "how long must my pasword be", "is it"]
    judged = [*map(Query, odd), *asked[::6]]

    def verdicts():
        found = [shelf.judge(query) for query in judged]
        return [(j.level, [hit.source for hit in j.related]) for j in found], [
            j.chance for j in found
        ]

    in_memory, (levels, chances) = index_of(shelf, embedder), verdicts()
    assert {level for level, _ in levels} == {"sure", "unsure", "nothing"}
    assert not is_by_pgvector(shelf)
    move(shelf)
    assert is_by_pgvector(shelf)
    assert verdicts() == (levels, pytest.approx(chances, abs=0.005))

    # As if the library were large: by the graph or a scan, with a sample for the statistics.
    exact = index_of(shelf, embedder)
    large = [index_of(shelf, embedder, limits=Limits(60, scan)) for scan in (0, 1000)]
    readable = in_memory.readable(shelf.person(), None)
    shared = []
    for probes in (probes_for(query, embedder) for query in [*map(Query, odd), *asked]):
        right = in_memory.rank(probes, readable)
        scores = [match.score for match in exact.rank(probes, readable)]
        assert scores == pytest.approx([match.score for match in right], abs=0.005)
        for index in large:
            found = places(index.rank(probes, readable))
            assert not [source for source, _ in found if source.startswith("hr/")]
            shared.append(len({*found[:10]} & {*places(right)[:10]}) / 10)
    assert np.mean(shared) > 0.9
    rare = terms_of("0x800743 印刷 allowance pasword")
    assert large[0].spread(rare, readable) == in_memory.spread(rare, readable)


@pytest.mark.parametrize("open_chunks", [250, 100], ids=["in the graph", "after it gives up"])
def test_who_may_read_little_finds_it_behind_all_that_is_closer(replica, embedder, open_chunks):
    shelf = replica(knowledge=HR)
    shelf.ingest({"hr/vpn.md": "# VPN\n\nConnect to the VPN."})
    dice, [vpn] = np.random.default_rng(0), embedder.embed(["Connect to the VPN"])
    # So many that each reader's are looked for in the graph, where the hidden ones come first.
    with database(shelf.app).writing() as connection:
        for source, count, noise in ("hr/near.md", 900, 0.02), ("far.md", open_chunks, 0.2):
            vectors = (vpn + noise * dice.standard_normal((count, len(vpn)))).astype("<f4")
            vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
            like = store.document(connection, "default", "hr/vpn.md")
            document = store.StoredDocument(
                **vars(like) | {"source": source, "fingerprint": source}
            )
            store.save(
                connection, document, [store.StoredChunk("", "", b"", v.tobytes()) for v in vectors]
            )
    in_memory = index_of(shelf, embedder)
    move(shelf)
    index, sent = index_of(shelf, embedder, limits=Limits(50, 0)), statements(shelf)
    probes = probes_for(Query("Connect to the VPN"), embedder)
    readable = index.readable(shelf.person(), None)
    assert places(index.rank(probes, readable))[:5] == places(in_memory.rank(probes, readable))[:5]
    assert any("+ 0 LIMIT" in statement for statement, _ in sent) == (open_chunks == 100)


def test_a_code_stands_out_as_far_whether_or_not_the_sample_has_it(replica, embedder):
    shelf = replica()
    lengths = {f"0x8007{n:04}": 3 + 30 * (n % 2) for n in range(40)}
    shelf.ingest({f"{n}.md": f"{c} {'disk ' * k}" for n, (c, k) in enumerate(lengths.items())})
    exact = index_of(shelf, embedder)
    move(shelf)
    large = index_of(shelf, embedder, limits=Limits(8, 0))
    readable = exact.readable(shelf.person(), None)
    for code in lengths:
        probes = probes_for(Query(code), embedder)
        # With no vector, the words alone give the score.
        probes.ranking.vector[:] = 0
        right, found = (index.rank(probes, readable)[0] for index in (exact, large))
        assert found.document == right.document
        assert found.score > right.score / 2, code


def test_replicas_move_once_serve_meanwhile_and_see_each_others_changes(replica, articles, url):
    first, second, third = (replica(knowledge=HR) for _ in range(3))
    first.ingest(articles)
    with ThreadPoolExecutor() as pool:
        moves = [pool.submit(mover(shelf.app).move) for shelf in (first, second)]
        written = 0
        while not all(one.done() for one in moves):
            written += 1
            third.ingest({"bikes.md": f"Park bikes in basement {written}."})
            assert third.sources("VPN") == ["vpn.md"]
        assert [one.result() for one in moves] == [None, None]
    assert all(map(is_by_pgvector, (first, second, third)))
    assert [hit.content for hit in first.find("bikes")] == [f"Park bikes in basement {written}."]
    (first.folder / "print.md").unlink()
    first.ingest({"vpn.md": "# VPN\n\nThe VPN is now WireGuard."})
    assert [hit.content for hit in second.find("VPN")] == ["The VPN is now WireGuard."]
    assert second.find("printer badge") == second.find("salary bands") == []
    assert second.sources("salary bands", "people") == ["hr/pay.md"]
    [(table,)] = sql(url, "select tablename from pg_indexes where indexdef like '%hnsw%'")
    assert sql(url, f"select count(*) from {table}") == [(3,)]


def test_a_move_that_was_cut_short_is_carried_on(replica, articles, embedder):
    shelf = replica()
    shelf.ingest(articles)
    with database(shelf.app).writing() as connection:
        tables = vector_tables.wanted(connection, Space(embedder.name))
        vector_tables.add_extension(connection)
        vector_tables.draft(connection, tables)
        gone = vector_tables.Row(99, b"", [np.array([1], "u4")], embedder.embed(["VPN"]))
        vector_tables.add(connection, tables, [gone])
    assert not is_by_pgvector(shelf)
    move(shelf)
    with database(shelf.app).writing() as connection:
        held = connection.exec_driver_sql(f"select document_id from {tables.chunks} order by 1")
        assert held.scalars().all() == [entry.id for entry in store.entries(connection)]
        # As if a process that knows nothing of pgvector had stored them.
        connection.exec_driver_sql(f"delete from {tables.documents}")
        store.touch_all(connection)
    move(shelf)
    assert shelf.sources("VPN") == ["vpn.md"]


def test_a_role_that_may_not_add_the_extension_moves_when_it_is_given_and_back(
    replica, articles, url
):
    role, place = f"desk_{secrets.token_hex(4)}", make_url(url)
    sql(url, f"create role {role} login password 'pw'")
    sql(url, f"alter database {place.database} owner to {role}")
    shelf = replica(url=place.set(username=role, password="pw").render_as_string(False))
    shelf.ingest(articles)
    for number in range(2):
        mover(shelf.app).move()
        assert "administrator run `CREATE EXTENSION vector`" in where(shelf)
        assert (shelf.sources("VPN"), is_by_pgvector(shelf)) == (["vpn.md"], False)
        shelf.ingest({"bikes.md": f"Park bikes in basement {number}."})
        sql(url, "create extension vector")
        move(shelf)
        assert (shelf.sources("bikes"), is_by_pgvector(shelf)) == (["bikes.md"], True)
        sql(url, "drop extension vector cascade")


def test_another_model_gets_tables_of_its_own_and_the_old_ones_go(replica, articles, embedder, url):
    old, new = replica(), replica(Renamed(embedder, "new", 128))
    old.ingest(articles)
    move(old)
    with pytest.raises(OtherEmbedderError):
        new.find("VPN")
    new.library.reindex("default")
    assert new.sources("VPN")[0] == "vpn.md"
    move(new)
    assert (new.sources("VPN")[0], is_by_pgvector(new)) == ("vpn.md", True)
    columns = "select atttypmod from pg_attribute join pg_class c on c.oid = attrelid"
    assert sql(url, f"{columns} where atttypid = 'halfvec'::regtype and relkind = 'r'") == [(128,)]
    wider = replica(Renamed(embedder, "new", 256))
    with pytest.raises(ModelChangedError):
        wider.find("VPN")
    wider.library.drop("default")
    wider.ingest()
    move(wider)
    assert (wider.sources("VPN")[0], is_by_pgvector(wider)) == ("vpn.md", True)


def test_second_vectors_move_too(replica, articles, embedder):
    shelf, other = replica(), Renamed(embedder, "multilingual", 200)
    shelf.ingest(
        articles | {"drucken.md": "Halten Sie Ihren Ausweis an den Drucker, um zu drucken."}
    )
    second, probes = SecondVectors(database(shelf.app), other), probes_for(Query("Ausweis"), other)

    def best():
        view = second.view(index_of(shelf, embedder), 20)
        assert view.covered.all()
        return places(view.index.only(view.index.rank(probes, view.covered), view.foreign))

    assert best() == [("drucken.md", 0)]
    Mover(database(shelf.app), [Space(embedder.name), Space(other.name, is_second=True)]).move()
    shelf.ingest({"drucken.md": "Drucker.", "karte.md": "Den Ausweis gibt es jetzt am Empfang."})
    sent = statements(shelf)
    assert best()[0] == ("karte.md", 0)
    assert any("<#>" in statement for statement, _ in sent)


def test_backups_go_both_ways(replica, open_shelf, articles, tmp_path):
    server, pilot = replica(), open_shelf()
    server.ingest(articles)
    move(server)
    back_up(database(server.app), queue(server.app), tmp_path / "server.db")
    # It has the same ids for other documents, and has searched them.
    pilot.folder = tmp_path / "other"
    pilot.ingest({"bikes.md": "Park bikes in the basement."})
    assert pilot.sources("bikes") == ["bikes.md"]
    back_up(database(pilot.app), queue(pilot.app), tmp_path / "pilot.db")
    assert is_by_pgvector(server)

    restore(database(pilot.app), queue(pilot.app), tmp_path / "server.db", replace=True)
    restore(database(server.app), queue(server.app), tmp_path / "pilot.db", replace=True)
    assert (pilot.sources("salary bands"), pilot.sources("bikes")) == (["hr/pay.md"], [])
    assert (server.sources("salary bands"), server.sources("bikes")) == ([], ["bikes.md"])
    move(server)
    assert (server.sources("bikes"), is_by_pgvector(server)) == (["bikes.md"], True)


def test_in_memory_a_changed_article_is_all_that_is_read_again(open_shelf, articles):
    shelf = open_shelf()
    shelf.ingest(articles | {"bikes.md": "Park bikes in the basement."})
    assert shelf.sources("bikes") == ["bikes.md"]
    (shelf.folder / "bikes.md").unlink()
    shelf.ingest({"print.md": "# Printing\n\nPrint from home over the VPN."})
    sent = statements(shelf)
    found = shelf.find("print over the VPN portal")
    assert [ids for text, ids in sent if "knowledge_chunks.vector" in text] == [
        (found[0].document_id,)
    ]
    assert [hit.source for hit in found] == ["print.md", "vpn.md"]
    assert found == open_shelf().find("print over the VPN portal")
    assert (shelf.find("bikes"), where(shelf)) == ([], "in memory")
