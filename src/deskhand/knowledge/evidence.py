"""What speaks for and against each passage, in measures that carry over between libraries."""

import re
from collections.abc import Container, Sequence
from math import log

from deskhand.knowledge.candidates import Candidate, Question
from deskhand.knowledge.identifiers import Agreement, agreement
from deskhand.knowledge.meaning import Meaning
from deskhand.knowledge.words import names_of, readable, terms_of
from deskhand.models.cross_encoder import CrossEncoder

Evidence = dict[str, float]

# The closeness and the cross-encoder's score of a passage on another subject.
_FAR, _UNRELATED = 0.2, -10.0
NO_LEAD: Evidence = {"reading_lead": 0}
"""As if the cross-encoder had found all passages alike."""
_LARGE = 1000
"""Chunks. The more there are, the likelier is a chance likeness; no more were measured."""
_SENTENCE_END = re.compile(r"(?<=[^\W\d][.!?])\s+|(?<=。)")
_MOST_SENTENCES, _MOST_WORDS, _EARLIER_CHARS = 10, 12, 100


def at_a_glance(question: Question, candidates: Sequence[Candidate]) -> list[Evidence]:
    """From what the index holds. The candidates come in the order of their rank."""
    leads = _leads(candidates, [c.closeness for c in candidates], _FAR)
    found = []
    for c, lead in zip(candidates, leads, strict=True):
        agrees = agreement(question.identifiers, c.identifiers)
        labelled = agreement(question.identifiers, c.labels)
        found.append(
            {
                "closeness": c.closeness,
                "lead": lead,
                "first": c is candidates[0],
                "size": log(min(question.chunks, _LARGE)),
                "words": question.share_in(c.terms),
                "heading_words": question.share_in(c.heading_terms),
                "opening": question.share_in(c.title_terms) * (not c.match.position),
                "other_code": agrees is Agreement.OTHER,
                "its_code": agrees is labelled is Agreement.SAME,
                "its_code_is_other": agrees is labelled is Agreement.OTHER,
                "topic": c.topic,
                "given": c.is_given * (1 - question.share_in(c.terms)),
                "beside": c.is_beside,
            }
        )
    return found


def on_reading(
    question: Question, candidates: Sequence[Candidate], meaning: Meaning
) -> list[Evidence]:
    """From each passage's own sentences, which takes far longer."""
    asked = _with_earlier(question)
    names = dict.fromkeys(names_of(question.text))
    words = [w for w in names if terms_of(w)][:_MOST_WORDS]
    sentences = [_sentences(c) for c in candidates]
    texts = {*words, *(c.headings for c in candidates), *(s for own in sentences for s in own)}
    vectors = meaning.vectors(texts | {asked})

    def to_question(text: str) -> float:
        return meaning.closeness(vectors[text], question.vector)

    def gap(word: str, c: Candidate) -> float:
        """How much a word that the passage lacks matters, as "flight" does in "book a flight"."""
        is_there = _has(c.terms, word)
        return (
            0 if is_there else to_question(word) - meaning.closeness(vectors[word], c.match.vector)
        )

    return [
        {
            "together": meaning.closeness(vectors[asked], c.match.vector),
            "heading": to_question(c.headings),
            "sentence": max(map(to_question, own), default=0),
            "gap": max([0, *(gap(word, c) for word in words)]),
        }
        for c, own in zip(candidates, sentences, strict=True)
    ]


def by_cross_encoder(
    question: Question, candidates: Sequence[Candidate], reader: CrossEncoder
) -> list[Evidence]:
    """It takes longer than all the rest of a turn."""
    scores = [reader.score(_with_earlier(question), c.text) for c in candidates]
    leads = _leads(candidates, scores, _UNRELATED)
    return [{"reading": s, "reading_lead": lead} for s, lead in zip(scores, leads, strict=True)]


def _with_earlier(question: Question) -> str:
    return " ".join([*(text[:_EARLIER_CHARS] for text in question.earlier[-2:]), question.text])


def _has(terms: Container[int], word: str) -> bool:
    return all(term in terms for term in terms_of(word))


def _sentences(candidate: Candidate) -> list[str]:
    """One of them may answer, and be drowned by the others in the passage's own vector."""
    lines = map(readable, candidate.passage.text.split("\n"))
    sentences = [s for line in lines for s in _SENTENCE_END.split(line) if len(names_of(s)) > 2]
    heading = candidate.passage.section.rpartition(" › ")[2]
    return list(filter(None, [heading, *sentences[:_MOST_SENTENCES]]))


def _leads(candidates: Sequence[Candidate], values: Sequence[float], least: float) -> list[float]:
    """The margin of each over the best passage of any other document."""
    pairs = [(c.match.document.id, value) for c, value in zip(candidates, values, strict=True)]
    return [value - max([least, *(v for d, v in pairs if d != own)]) for own, value in pairs]
