"""Search in a large library: its time, its memory, and how much of exact search it finds.

python benchmarks/knowledge_speed.py build HOME DATA_FOLDER --chunks 100000
python benchmarks/knowledge_speed.py time HOME DATA_FOLDER
python benchmarks/knowledge_speed.py recall HOME DATA_FOLDER

With DESKHAND_STORAGE__URL set to an empty PostgreSQL database that has pgvector, it measures that.

Uniform random vectors have no neighbours for a graph to find, and noisy copies of a few make it
too easy. So each chunk is a blend of three really embedded ones: one near its document's subject,
one further off, and any one. Its vector is their weighted sum, and it has each of their words with
a chance of that weight. `build` prints how close neighbours are, beside the real chunks' figure.
"""

import argparse
import asyncio
import json
import resource
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sqlalchemy import select

from deskhand.app import App
from deskhand.app.embeddings import search_embedder
from deskhand.app.knowledge import articles, library, mover, search
from deskhand.app.storage import database
from deskhand.core.people import Person
from deskhand.knowledge.in_database import InDatabase, Limits
from deskhand.knowledge.in_memory import InMemory
from deskhand.knowledge.permissions import by_group
from deskhand.knowledge.query import Probe, Query, own_texts, probes_for
from deskhand.knowledge.words import TERM
from deskhand.settings import Settings
from deskhand.settings.load import load_settings
from deskhand.store import knowledge as store
from deskhand.store import sources, vector_tables
from deskhand.store.vectors import Space

CHUNKS_EACH, NEAR, FURTHER, QUESTIONS = 10, 30, 500, 100
# Those who read a few subjects are the hard case: most questions lead far from what they may read.
GROUPS = ("everything", "10% at random", "10% by subject", "1% at random", "1% by subject")
READERS = {group: [group] for group in GROUPS} | {"both tenths": GROUPS[1:3]}


async def real_chunks(data: Path, home: Path) -> list:
    """TechQA, the handbook and every second passage of MTRAG. They are embedded only once."""
    folder = home / "mtrag"
    folder.mkdir(parents=True, exist_ok=True)
    for passage in lines_of(data / "mtrag/passages.jsonl")[::2]:
        (folder / f"{passage['source']}.txt").write_text(passage["text"], encoding="utf-8")
    places = {"techqa": data / "techqa/docs", "handbook": data / "handbook", "mtrag": folder}
    async with App(Settings.model_validate({"home": home, "storage": {"url": None}})) as app:
        for name, place in places.items():
            library(app).ingest(place, name)
        with database(app).reading() as connection:
            return connection.execute(select(store.chunks)).all()


class Blends:
    def __init__(self, real: list) -> None:
        self.real, self.dice = real, np.random.default_rng(0)
        self.vectors = np.stack([np.frombuffer(chunk.vector, "<f4") for chunk in real])
        self.terms = [np.frombuffer(chunk.terms, TERM) for chunk in real]
        self.around = np.stack([np.argsort(-self.vectors @ v)[:FURTHER] for v in self.vectors])
        # A department's subjects lie around a few of its own.
        away = -(self.vectors @ self.dice.choice(self.vectors, 3).T).max(axis=1)
        self.share_nearer = away.argsort().argsort() / len(real)

    def document(self) -> tuple[list[str], list[dict]]:
        """Its readers and its chunks."""
        subject, lot = self.dice.integers(len(self.real)), self.dice.random()
        nearer = self.share_nearer[subject]
        admitted = (True, lot < 0.1, nearer < 0.1, lot < 0.01, nearer < 0.01)
        readers = [name for name, is_in in zip(GROUPS, admitted, strict=True) if is_in]
        return readers, [self.chunk(subject) for _ in range(CHUNKS_EACH)]

    def chunk(self, subject: int) -> dict:
        near, further, anyone = self.dice.integers([NEAR, FURTHER, len(self.real)])
        parents = [*self.around[subject, [near, further]], anyone]
        weights = self.dice.dirichlet([3, 2, 1]).astype("<f4")
        vector = weights @ self.vectors[parents]
        terms = np.concatenate([self.terms[parent] for parent in parents])
        chances = np.repeat(weights, [len(self.terms[parent]) for parent in parents])
        terms = terms[self.dice.random(len(terms)) < chances]
        return {
            "section": "",
            "text": self.real[parents[0]].text,
            "terms": terms[np.unique(terms["term"], return_index=True)[1]].tobytes(),
            "vector": (vector / np.linalg.norm(vector)).tobytes(),
        }


def neighbours(vectors: np.ndarray) -> str:
    some = np.sort(vectors[:: len(vectors) // 100] @ vectors.T, axis=1)[:, ::-1].mean(axis=0)
    return f"1st {some[1]:.2f}, 10th {some[10]:.2f}, 100th {some[100]:.2f}, any {some.mean():.2f}"


def fill(app: App, blends: Blends, documents: int) -> Iterator[bytes]:
    """Gives each vector."""
    same = dict.fromkeys(["fingerprint", "title", "markdown"], "")
    same |= {"collection": "default", "origin": "blends", "embedder": search_embedder(app).name}
    with database(app).writing() as connection:
        connection.execute(store.collections.insert().values(name="default", version=""))
        for name in GROUPS:
            sources.set_members(connection, "default", name, [by_group(name)])
    for number in range(0, documents, 100):
        with database(app).writing() as connection:
            for n in range(number, number + 100):
                readers, chunks = blends.document()
                row = same | {"source": f"{n}.txt", "readers": store.readers_of([readers])}
                added = connection.scalar(
                    store.documents.insert().returning(store.documents.c.id), row
                )
                rows = [c | {"document_id": added, "position": p} for p, c in enumerate(chunks)]
                connection.execute(store.chunks.insert(), rows)
                yield from (chunk["vector"] for chunk in chunks)


async def build(app: App, data: Path, chunks: int) -> None:
    blends = Blends(await real_chunks(data, app.settings.home / "real"))
    print(f"{len(blends.real)} real chunks. Cosine to neighbours: {neighbours(blends.vectors)}")
    vectors = np.frombuffer(b"".join(fill(app, blends, chunks // CHUNKS_EACH)), "<f4")
    vectors = vectors.reshape(-1, blends.vectors.shape[1])
    print(f"{len(vectors)} blends. Cosine to neighbours: {neighbours(vectors)}", flush=True)
    if not database(app).is_sqlite:
        started = time.perf_counter()
        mover(app).move()
        print(f"moved in {time.perf_counter() - started:.0f} s: {mover(app).finding().detail}")


def lines_of(file: Path) -> list[dict]:
    return [json.loads(line) for line in file.read_text("utf-8").splitlines()]


def questions(data: Path) -> dict[str, list[str]]:
    posts = [line["question"].strip() for line in lines_of(data / "techqa/questions.jsonl")]
    short = [post.partition("\n")[0] for post in posts]
    for file in data / "mtrag/questions.jsonl", Path(__file__).parent / "questions/handbook.jsonl":
        short += [line["question"] for line in lines_of(file) if not line.get("earlier")]
    kinds = {"one line": short, "forum post": posts}
    # The search's constants were chosen on the two questions before each of these.
    return {k: own[2 :: len(own) // QUESTIONS][:QUESTIONS] for k, own in kinds.items()}


def measure_time(app: App, data: Path) -> None:
    def timed(reader: str, question: str) -> tuple[float, float]:
        """The search alone, and with embedding the question, which no library's size changes."""
        caller = Person("E1", "e1@example.com", "E", groups=frozenset(READERS[reader]))
        started = time.perf_counter()
        search_embedder(app).embed(own_texts(question))  # It remembers the latest.
        embedded = time.perf_counter()
        assert search(app).find(caller, Query(question), 4)
        return 1000 * (time.perf_counter() - embedded), 1000 * (time.perf_counter() - started)

    def peak() -> str:
        return f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MiB"

    asked = questions(data)
    search_embedder(app).embed([max(asked["forum post"], key=len)])
    print(f"{mover(app).finding().detail}; peak memory with the model alone: {peak()}")
    for reader in READERS:
        print(f"{reader}: first search {timed(reader, 'upgrade')[0]:.0f} ms", end="")
        for kind, own in asked.items():
            alone, whole = np.transpose([timed(reader, q) for q in own])
            print(
                f"; {kind}: median {np.median(alone):.0f}, 95th percentile "
                f"{np.percentile(alone, 95):.0f} ms, {np.percentile(whole, 95):.0f} with embedding",
                end="",
            )
        print(flush=True)
    print(f"peak memory: {peak()}")
    source = articles(app).save(None, "Upgrades", "Upgrade on a Tuesday.")
    print(f"first search after a new article: {timed(GROUPS[0], 'upgrade')[0]:.0f} ms")
    articles(app).delete(source)


def measure_recall(app: App, data: Path) -> None:
    space = Space(search_embedder(app).name)
    with database(app).snapshot() as connection:
        tables = vector_tables.ready(connection, space)
        assert tables, "Search in memory is exact."
        indexes = (
            InMemory(connection, space, None),
            InDatabase(database(app), connection, tables, None, Limits()),
        )
        entries = store.entries(connection)

    def shared(probes, readable) -> tuple[float, bool]:
        exact, found = ([c.key for c in one.best(probes, readable)[:10]] for one in indexes)
        return len({*exact} & {*found}) / len(exact), exact[0] == found[0]

    for kind, own in questions(data).items():
        whole = [probes_for(Query(question), search_embedder(app)) for question in own]
        bare = [(p, Probe(p.ranking.vector, {})) for p in whole]
        wordless = [p._replace(ranking=alone, judging=alone, exact=set()) for p, alone in bare]
        for reader, groups in READERS.items():
            readable = np.array([e.id for e in entries if any(g in e.readers for g in groups)])
            ten, first = np.mean([shared(probes, readable) for probes in whole], axis=0)
            by_vector, _ = np.mean([shared(probes, readable) for probes in wordless], axis=0)
            print(
                f"{kind}, {reader} ({indexes[0].count(readable)} chunks): of the first ten "
                f"{ten:.1%}, by vectors alone {by_vector:.1%}; the same first {first:.0%}",
                flush=True,
            )


async def main(step: str, home: Path, data: Path, chunks: int) -> None:
    home.mkdir(exist_ok=True)
    # The hits must be fetched even where little is relevant.
    (home / "deskhand.toml").write_text("[knowledge]\nmin_relevance = 0\n")
    async with App(load_settings(home)) as app:
        if step == "build":
            await build(app, data, chunks)
        else:
            {"time": measure_time, "recall": measure_recall}[step](app, data)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["build", "time", "recall"])
    parser.add_argument("home", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("--chunks", type=int, default=100_000)
    asyncio.run(main(**vars(parser.parse_args())))
