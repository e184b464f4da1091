"""Sets the weights in `knowledge/odds.py`, and checks them on libraries that they weren't set on.

python benchmarks/knowledge_fit.py DATA_FOLDER [--home DIR]

It reads the model-labelled `questions/` and `messages/*-tune.jsonl`, and TechQA's even lines.
"""

import argparse
import json
import random
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from importlib.resources import files
from pathlib import Path

import numpy as np

from deskhand.app import App
from deskhand.app.embeddings import cross_encoder, embedder
from deskhand.app.knowledge import library
from deskhand.app.storage import database
from deskhand.insights.knowledge_eval import KnowledgeCase
from deskhand.insights.scoring import read_cases
from deskhand.knowledge import odds
from deskhand.knowledge.access import Access
from deskhand.knowledge.candidates import Candidate, Question, passages_in
from deskhand.knowledge.evidence import (
    Evidence,
    at_a_glance,
    by_cross_encoder,
    on_reading,
)
from deskhand.knowledge.index import Index
from deskhand.knowledge.judge import Judge, Verdict, decide, decide_on_reading, worth_reading
from deskhand.knowledge.meaning import Meaning
from deskhand.knowledge.query import Query
from deskhand.settings import Settings
from deskhand.store import knowledge as store

HERE = Path(__file__).parent
# Each question is also asked without its right documents, and of a library of a few.
WORTH = {"whole": 1, "without": 0.3, "few": 0.3}


class Case(KnowledgeCase):
    section: str = ""
    """How the right section's name begins."""

    def is_answered_by(self, candidate: Candidate) -> bool:
        is_source = candidate.match.document.source in self.sources
        return is_source and candidate.passage.section.startswith(self.section)


@dataclass
class Trial:
    library: str
    variant: str
    case: Case
    is_answerable: bool
    question: Question
    candidates: list[Candidate]
    evidence: list[Evidence]
    unread: list[Candidate] = field(default_factory=list)


def techqa(data: Path) -> list[Case]:
    return [case for _, case in read_cases(data / "techqa/questions.jsonl", Case)]


def cases_for(name: str, data: Path) -> list[Case]:
    if name == "techqa":
        return techqa(data)[1::2]
    lines = (HERE / f"questions/{name}.jsonl").read_text("utf-8").splitlines()
    cases = [Case.model_validate_json(line) for line in lines]
    # Some questions are taken for follow-ups although they change the subject.
    alone = [case for case in cases if not case.earlier]
    pairs = zip(alone[::20], reversed(alone[5::20]), strict=False)
    cases += [case.model_copy(update={"earlier": [other.question]}) for case, other in pairs]
    messages = (HERE / f"messages/{name}-tune.jsonl").read_text("utf-8").splitlines()
    return cases + [
        Case(question=m["text"], sources=m.get("sources", []), earlier=m.get("earlier", []))
        for m in map(json.loads, messages)
        if m.get("sources") or "none" in m.get("intents", [])
    ]


def trials_of(app: App, name: str, cases: Sequence[Case]) -> Iterator[Trial]:
    judge, dice = Judge(embedder(app), cross_encoder(app), 0), random.Random(1)
    with database(app).reading() as connection:
        index = Index(database(app), Access(app.settings.knowledge, []), embedder(app).name)
        entries = store.entries(connection)
        own = np.array([entry.collection == name for entry in entries])
        for case in cases:
            right = own & np.isin([entry.source for entry in entries], case.sources)
            variants = {"whole": own}
            if right.any() and not case.earlier:
                variants["without"] = own & ~right
            if name != "techqa" and not case.earlier:
                few = dice.sample(list(np.flatnonzero(own)), dice.choice([1, 1, 3, 8]))
                if right.any() and dice.random() < 0.5:
                    few[0] = right.argmax()
                variants["few"] = np.isin(np.arange(len(own)), few)
            for variant, readable in variants.items():
                question, candidates = judge.gather(
                    Query(case.question, case.earlier, is_follow_up=bool(case.earlier)),
                    index,
                    readable,
                    partial(passages_in, connection),
                )
                is_answerable, evidence = (
                    (right & readable).any(),
                    at_a_glance(question, candidates),
                )
                yield Trial(name, variant, case, is_answerable, question, candidates, evidence)


def fitted(trials: Sequence[Trial], names: Sequence[str]) -> dict[str, float]:
    """Maximum likelihood with a slight pull towards zero, by Newton's method."""
    names = [name for name in names if name != "base"]
    shape = len(trials), max(len(trial.candidates) for trial in trials)
    values, present, right = np.zeros((*shape, len(names))), np.zeros(shape, bool), np.zeros(shape)
    for row, trial in enumerate(trials):
        for column, (c, one) in enumerate(zip(trial.candidates, trial.evidence, strict=True)):
            values[row, column] = [one[name] for name in names]
            present[row, column], right[row, column] = True, trial.case.is_answered_by(c)
    mean, spread = values[present].mean(axis=0), values[present].std(axis=0) + 1e-9
    x = np.dstack([(values - mean) / spread, np.ones(shape)])
    worth, w = np.array([WORTH[trial.variant] for trial in trials]), np.zeros(len(names) + 1)
    for _ in range(20):
        odds_of = np.exp(x @ w) * present
        chance = odds_of / (1 + odds_of.sum(axis=1, keepdims=True))
        wanted = odds_of * right / ((odds_of * right).sum(axis=1, keepdims=True) + 1e-300)
        slope = np.einsum("q,qc,qcf->f", worth, chance - wanted, x) + w
        centre = np.einsum("qc,qcf->qf", chance, x)
        weighted = (x * (worth[:, None] * chance)[..., None]).reshape(-1, len(w))
        curve = weighted.T @ x.reshape(-1, len(w)) - (centre.T * worth) @ centre + np.eye(len(w))
        step = np.linalg.solve(curve, slope)
        w -= step / max(1, np.abs(step).max())
    weights = {"base": w[-1] - w[:-1] @ (mean / spread)} | dict(
        zip(names, w[:-1] / spread, strict=True)
    )
    return {name: round(float(weight), 2) for name, weight in weights.items()}


def read_closely(app: App, trials: Sequence[Trial], weights: odds.Weights) -> None:
    reader, meaning = cross_encoder(app), Meaning(embedder(app))
    assert reader
    for trial in trials:
        close = worth_reading(odds.chances(trial.evidence, weights))
        trial.unread = [c for n, c in enumerate(trial.candidates) if n not in close]
        trial.candidates = [trial.candidates[n] for n in close]
        read = on_reading(trial.question, trial.candidates, meaning) if close else []
        scores = by_cross_encoder(trial.question, trial.candidates, reader)
        parts = zip(close, read, scores, strict=True)
        trial.evidence = [trial.evidence[n] | more | score for n, more, score in parts]


def verdict_of(trial: Trial, weights: odds.Weights, min_relevance: float) -> Verdict:
    question, candidates, evidence = trial.question, trial.candidates + trial.unread, trial.evidence
    if "sentence" not in weights:
        chances = odds.chances(evidence, weights)
        return decide(question, candidates, chances, min_relevance, was_read=False)
    return decide_on_reading(question, candidates, evidence, evidence.copy, weights, min_relevance)


def show(name: str, judged: Sequence[tuple[Trial, Verdict]]) -> None:
    def shows_right(trial: Trial, verdict: Verdict) -> bool:
        shown = verdict.best[: 1 if verdict.level == "sure" else None]
        return any(c.match.document.source in trial.case.sources for c in shown)

    rows = [(t.is_answerable, v.level, shows_right(t, v)) for t, v in judged]
    shares = {
        "answered rightly": [level == "sure" and right for has, level, right in rows if has],
        "or offered": [right for has, _, right in rows if has],
        "answered anyway": [level == "sure" for has, level, _ in rows if not has],
        "nothing offered": [level == "nothing" for has, level, _ in rows if not has],
        "right when sure": [right for _, level, right in rows if level == "sure"],
    }
    figures = (f"{label} {np.mean(own):.0%} of {len(own)}" for label, own in shares.items() if own)
    print(f"  {name:17}", "; ".join(figures), flush=True)


def check(trials: Sequence[Trial], names: Sequence[str], min_relevance: float) -> None:
    """Each library is judged by weights that were set on the others."""
    for name in dict.fromkeys(trial.library for trial in trials):
        weights = fitted([trial for trial in trials if trial.library != name], names)
        for variant in WORTH:
            if own := [t for t in trials if (t.library, t.variant) == (name, variant)]:
                judged = [(t, verdict_of(t, weights, min_relevance)) for t in own]
                show(f"{name}, {variant}", judged)


def all_trials(app: App, data: Path) -> list[Trial]:
    folders = {
        "sample": Path(str(files("deskhand.sample") / "knowledge")),
        "handbook": data / "handbook",
        "techqa": data / "techqa/docs",
    }
    for name, folder in folders.items():
        library(app).ingest(folder, name)
    return [trial for name in folders for trial in trials_of(app, name, cases_for(name, data))]


def main(app: App, data: Path) -> None:
    trials, floor = all_trials(app, data), app.settings.knowledge.min_relevance
    for kind, current in (("QUESTION", odds.QUESTION), ("FOLLOW_UP", odds.FOLLOW_UP)):
        own = [trial for trial in trials if bool(trial.case.earlier) == (kind == "FOLLOW_UP")]
        glance = fitted(own, list(current.at_a_glance))
        print(kind, "at a glance", glance)
        check(own, list(glance), floor)
        read_closely(app, own, glance)
        print(kind, "on reading", fitted(own, list(current.on_reading)))
        check(own, list(current.on_reading), floor)
    print("TechQA's odd lines, with the weights in odds.py")
    unseen = list(trials_of(app, "techqa", techqa(data)[::2]))
    read_closely(app, unseen, odds.QUESTION.at_a_glance)
    for variant in ("whole", "without"):
        own = [trial for trial in unseen if trial.variant == variant]
        show(variant, [(t, verdict_of(t, odds.QUESTION.on_reading, floor)) for t in own])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--home", type=Path, help="keeps the index between runs")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(App(Settings(home=arguments.home or Path(scratch))), arguments.data)
