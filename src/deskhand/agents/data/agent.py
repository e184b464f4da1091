"""Answers by SQL that was typed, a saved query, the typed query, or a model, in that order."""

import asyncio
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from typing import Any

from deskhand.agents.data.kept import kept_for, typed_query_of
from deskhand.agents.data.match import Match
from deskhand.agents.data.memo import Memo
from deskhand.agents.data.presentation import cannot_answer, failure, overview
from deskhand.agents.data.prompt import PROMPT
from deskhand.agents.data.query.draft import Draft
from deskhand.agents.data.query.figures import ASKING
from deskhand.agents.data.query.reader import QueryReader
from deskhand.agents.data.query.shape import shape_of
from deskhand.agents.data.question import CATALOG_TOOL, Pressed, Question
from deskhand.agents.data.recent import RecentCatalogs
from deskhand.agents.data.saved import SAME_QUESTION, saved_matches
from deskhand.agents.data.sql_answers import answer_from, which_value
from deskhand.agents.data.statements import Statement, placed, typed_sql
from deskhand.agents.data.subject import lacks_subject
from deskhand.agents.data.typed.answers import answer_by
from deskhand.agents.data.typed.asking import (
    WITHOUT_RULES,
    ask_about_rules,
    ask_back,
    name_unplaced,
)
from deskhand.agents.data.typed.lookups import values_named
from deskhand.agents.data.typed.suggestions import questions_for
from deskhand.agents.data.wording import quoted_words
from deskhand.agents.data.words import IDLE, is_named, roles_in, stems, words_in
from deskhand.agents.data.writer import SqlWriter
from deskhand.core.agent import AgentRequest, AgentResponse
from deskhand.core.answer import Answer
from deskhand.core.backend import Backend
from deskhand.core.catalog import DataSet
from deskhand.core.clock import now
from deskhand.core.errors import AgentExecutionError, ModelUnavailableError
from deskhand.core.markdown import plain
from deskhand.core.sentences import ENGLISH, in_force, say
from deskhand.understanding.cache import Cache

_ASKS_WHAT_THERE_IS = re.compile(
    r"(?:what|which|list|show)(?: me| all)* (?:data|data ?sets|tables|figures)"
    r"(?: (?:do|can|is|are|you|we|i|there|have|see|use|query|ask|about|available|access|to|got))*"
)
_MOST_SEARCHED = 2


class DataAgent:
    agent_type = "data"

    def __init__(
        self,
        cache: Cache,
        backend: Backend | None,
        prompt: str | None,
        today: Callable[[], date] = lambda: now().date(),
        recent: RecentCatalogs | None = None,
    ) -> None:
        self._cache = cache
        self._writer = SqlWriter(cache.embedder, backend, prompt or PROMPT) if backend else None
        self._today = today
        self._recent = recent or RecentCatalogs()

    def continues(self, message: str, memo: Mapping[str, Any]) -> bool:
        return Memo.model_validate(memo).is_continued_by(message, self._today())

    async def handle(self, request: AgentRequest) -> AgentResponse:
        """`payload["database"]`, if given, narrows the question to that database."""
        if (turn := request.turn) is None:
            raise AgentExecutionError("The data agent answers only through the desk.")
        if request.payload.get("is_long_shot") and not _may_ask_for_data(
            request.payload["message"]
        ):
            return Answer(unanswered=True).as_response()  # It isn't worth waking the analyst.
        if (catalog := self._recent.get(turn.caller)) is None:
            listed = await turn.call_tool(CATALOG_TOOL, {})
            if listed.failed:
                return failure(listed).as_response()
            catalog = [DataSet.model_validate(entry) for entry in listed.data["data_sets"]]
            self._recent.keep(turn.caller, catalog)
        payload = request.payload
        if database := payload.get("database"):
            catalog = [data_set for data_set in catalog if data_set.database == database]
        pressed = Pressed.model_validate(payload.get("pressed", {}))
        follows_up = pressed.follows_up if pressed.picks else turn.is_follow_up
        question = Question(
            str(payload.get("message", "")),
            turn,
            catalog,
            self._today(),
            Memo.model_validate(turn.memo) if follows_up and turn.memo else None,
            pressed.picks,
            is_guess=bool(payload.get("is_guess")),
            is_long_shot=bool(payload.get("is_long_shot")),
        )
        answer = await _without_reading(question) or await self._by_reading(question)
        return answer.as_response()

    async def _by_reading(self, question: Question) -> Answer:
        leans = question.turn.leans_on_context and not (question.memo or question.picks)
        if not question.memo and await self._lacks_subject(question, leans):
            return _about_what(question)
        asked = question.catalog, question.text, question.today, question.memo
        matches = await asyncio.to_thread(saved_matches, self._cache, *asked)
        saved = matches[0] if matches and matches[0].can_run and not question.picks else None
        if saved and _is_exact(saved, question):
            return await _run(question, saved.statement(), saved)
        read = await self._draft(question)
        is_whole = read is not None and not read.unplaced
        if read and is_whole and leans and not (read.stands_alone or read.doubts):
            return _about_what(question)
        if read and is_whole and question.is_guess and not _is_plainly_for_data(read, question):
            is_whole = False
        if read and is_whole and _needs_no_help(read, question):
            if read.doubts:
                return ask_back(question, read)
            return await answer_by(question, read.query, read.shape)
        if answer := await self._by_model(question):
            return answer
        if question.is_guess and not (read and read.asks_for_figure):
            return cannot_answer(say("data.no_answer"), question.catalog)
        if saved:
            return await _run(question, saved.statement(), saved)
        if read and is_whole:
            return ask_back(question, read) if read.doubts else ask_about_rules(question, read)
        return _declined(question, matches, read)

    async def _lacks_subject(self, question: Question, leans: bool) -> bool:
        if not lacks_subject(roles_in(question.text), leans=leans):
            return False
        # In the data, a word of grammar may be a name: the department IT, or the column Rate.
        if not (read := await self._draft(question)):
            return True
        said = [(" ".join(term.words), term.role) for term in read.terms]
        return lacks_subject(said, leans=leans) and (leans or not read.query.groups)

    async def _draft(self, question: Question) -> Draft | None:
        memo = question.memo
        reader = QueryReader(
            self._cache.embedder,
            question.text,
            question.today,
            memo.query if memo else None,
            question.picks,
        )
        drafts = await asyncio.to_thread(reader.drafts, question.catalog)
        if drafts and drafts[0].unplaced:
            near = [
                d for d in drafts[:_MOST_SEARCHED] if d.asks_for_figure or not question.is_guess
            ]
            found = {d.shape.data_set.full_name: await values_named(question, d) for d in near}
            if any(found.values()):
                reader = replace(reader, found=found)
                drafts = await asyncio.to_thread(reader.drafts, question.catalog)
        if drafts and memo and not memo.query and not drafts[0].stands_alone:
            return None  # It leans on SQL that a typed query can't carry on from.
        return drafts[0] if drafts else None

    async def _by_model(self, question: Question) -> Answer | None:
        has_data = any(not data_set.problem for data_set in question.catalog)
        if self._writer is None or question.is_guess or question.picks or not has_data:
            return None
        try:
            with suppress(AgentExecutionError):
                return await self._writer.answer(question)
        except ModelUnavailableError:
            question.turn.carry_on_without_model()
        return None


async def _without_reading(question: Question) -> Answer | None:
    if sql := typed_sql(question.text):
        return await _run(question, placed(sql, question.catalog))
    if _ASKS_WHAT_THERE_IS.fullmatch(" ".join(words_in(question.text))):
        suggested = await asyncio.to_thread(questions_for, question.catalog, question.today)
        return overview(question.catalog, suggested)
    wanted = {role for _, role in roles_in(question.text)} - {*IDLE, "doing"}
    if wanted and wanted <= {"sql", "download"}:
        return await _once_more(question, wants_sql="sql" in wanted)
    if kept := kept_for(question):
        data_set, saved = kept
        query, shape = typed_query_of(saved, question), shape_of(data_set)
        if query and query.fits(shape.field):
            return await answer_by(question, query, shape)
        return await _run(question, Statement(saved.sql, data_set.database, [data_set]))
    return None


async def _once_more(question: Question, *, wants_sql: bool) -> Answer:
    """The latest table's SQL, or the table itself. The caller's rights are checked again."""
    memo = Memo.model_validate(question.turn.memo)
    if not memo.sql:
        return Answer(reply=say("data.nothing_yet"), generated=False, unanswered=True)
    if wants_sql:
        fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", memo.sql)))
        lines = [say("data.sql"), f"{fence}sql\n{memo.sql}\n{fence}"]
        answer = Answer(memo=memo.model_dump(mode="json"), generated=False)
        # It is shown only to somebody who may still run it, and never in a group.
        if (result := await question.run(Statement(memo.sql, memo.database, []))).failed:
            return failure(result)
    else:
        answer = await _run(question, Statement(memo.sql, memo.database, []))
        if not answer.tables:
            return answer
        lines, answer.memo = [say("data.download")], memo.model_dump(mode="json")
    answer.reply = "\n\n".join([*lines, *([say("data.model_wrote_sql")] * memo.is_by_model)])
    return answer


def _may_ask_for_data(text: str) -> bool:
    has_cue = {role for _, role in roles_in(text)} & {*ASKING, "by", "sql", "download"}
    return bool(has_cue) or any(is_named("for_money", word) for word in stems(text))


def _is_exact(match: Match, question: Question) -> bool:
    is_close = question.memo is not None or match.similarity >= SAME_QUESTION
    return is_close and not match.dropped


def _is_plainly_for_data(read: Draft, question: Question) -> bool:
    is_doubted = question.is_long_shot or (question.turn.leans_on_context and not question.memo)
    # "How much storage?" names only a value, and a table's values are everyday words.
    if is_doubted and not any(t.noun is not None or t.names_data_set or t.fits for t in read.terms):
        return False
    return read.asks_for_figure and not any(doubt.is_far_fetched for doubt in read.doubts)


def _needs_no_help(read: Draft, question: Question) -> bool:
    """Business rules are prose, which only a model or a saved query can follow."""
    heeds_rules = not read.shape.data_set.rules or WITHOUT_RULES in question.picks
    return heeds_rules and not any(doubt.is_far_fetched for doubt in read.doubts)


def _about_what(question: Question) -> Answer:
    """The documents aren't tried, since they would be guessing too."""
    return cannot_answer(say("data.about_what"), question.catalog, [])


def _declined(question: Question, matches: Sequence[Match], read: Draft | None) -> Answer:
    best = matches[0] if matches else None
    if best and not best.unmet and best.missing:
        return which_value(question, best)
    if read and read.unplaced and (read.is_near or question.memo):
        return name_unplaced(question, read)
    if best and best.unmet and (question.memo or best.similarity >= SAME_QUESTION):
        why = say("data.not_saved", title=plain(best.query.title), words=quoted_words(best.unmet))
        examples = [example for match in matches[:2] for example in match.query.examples[:1]]
        return cannot_answer(why, question.catalog, examples)
    # Somebody who only wants to know who is in a group has no use for a list of data sets.
    is_who = read and not read.asks_for_figure and any(term.role == "who" for term in read.terms)
    why = say("data.no_answer") if in_force().code == ENGLISH else say("data.english_only")
    return cannot_answer(why, [] if is_who else question.catalog)


async def _run(question: Question, statement: Statement, match: Match | None = None) -> Answer:
    return answer_from(await question.run(statement), question, statement, match)
