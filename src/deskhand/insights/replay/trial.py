"""What Deskhand would do with each ticket. It routes and searches, and calls no tool or model."""

import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Literal

from deskhand.core.embedding import Embedder
from deskhand.core.people import Caller
from deskhand.core.reading import DESK, EMERGENCY, FORGET, QUESTION, RECALL, REMEMBER, Request
from deskhand.core.reply import OFFER_PERSON, OFFER_TICKET
from deskhand.core.role import Role
from deskhand.core.tool import Tool
from deskhand.insights.replay.export import PastTicket
from deskhand.knowledge.indexer import BATCH_CHUNKS, embed_patiently
from deskhand.knowledge.query import Query, own_texts
from deskhand.knowledge.search import Hit, Search
from deskhand.understanding.context import Context
from deskhand.understanding.odds import kin
from deskhand.understanding.parts import ACCOUNT_NEEDS
from deskhand.understanding.reader import Reader

Outcome = Literal["article", "offer", "action", "person"]
Reason = Literal["no_article", "taken_for_ticket", "other_agent"]

_LEADS_TO_PERSON = (OFFER_TICKET.intent, OFFER_PERSON.intent)
# "I forgot my badge" may sound like one of these, but nobody files a ticket for them.
_CONVERSATIONAL = (RECALL, REMEMBER, FORGET)


@dataclass(frozen=True)
class Verdict:
    ticket: PastTicket
    outcome: Outcome
    tool: Tool | None = None
    articles: Sequence[Hit] = ()
    """The one that answers, or those that would be offered."""
    reason: Reason | None = None
    """Why it takes a person."""


@dataclass(frozen=True, kw_only=True)
class Trial:
    reader: Reader
    roles: Mapping[str, Role]
    search: Search
    embedder: Embedder
    """The search's own. It must remember its vectors, since they are fetched ahead in batches."""

    def run(
        self, caller: Caller, tickets: Sequence[PastTicket], progress: Callable[[int], None]
    ) -> list[Verdict]:
        """`progress` is told how many are done. It blocks."""
        self.reader.training.train()  # Reading would outlive a broken embedder, unnoticed.
        verdicts: list[Verdict] = []
        with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as threads:
            for start in range(0, len(tickets), BATCH_CHUNKS):
                batch = tickets[start : start + BATCH_CHUNKS]
                texts = [text for ticket in batch for text in own_texts(ticket.message)]
                embed_patiently(self.embedder, texts)
                verdicts += threads.map(partial(self._verdict, caller), batch)
                progress(len(verdicts))
        return verdicts

    def article_for(self, caller: Caller, message: str) -> str | None:
        """The source of the document that would answer it. It blocks."""
        verdict = self._verdict(caller, PastTicket("", message))
        return verdict.articles[0].source if verdict.outcome == "article" else None

    def _verdict(self, caller: Caller, ticket: PastTicket) -> Verdict:
        request = self.reader.read_locally(ticket.message, Context(caller=caller)).requests[0]
        tool = self._tool(caller, request)
        if tool and tool.name not in _LEADS_TO_PERSON:
            return Verdict(ticket, "action", tool=tool)
        is_emergency = request.intent is not None and request.intent.family == EMERGENCY
        if is_emergency or (request.is_sure and request.agent not in (QUESTION, DESK)):
            return Verdict(ticket, "person", reason="other_agent")
        judged = self.search.judge(caller, Query(ticket.message))
        if judged.answer and tool:
            return Verdict(ticket, "person", articles=[judged.answer], reason="taken_for_ticket")
        if judged.answer:
            return Verdict(ticket, "article", articles=[judged.answer])
        if judged.related and not tool:
            return Verdict(ticket, "offer", articles=judged.related)
        return Verdict(ticket, "person", reason="no_article")

    def _tool(self, caller: Caller, request: Request) -> Tool | None:
        """The tool that the desk would turn to, if the caller may use it."""
        role, mentions = self.roles[request.agent], request.mentions
        is_for_accounts = request.intent is not None and kin(request.intent) in ACCOUNT_NEEDS
        if is_for_accounts and mentions.names_other_system and not mentions.systems:
            return None
        if request.tool in _CONVERSATIONAL or not caller.admitted_by(role.groups):
            return None
        usable = (tool for tool in role.tools() if caller.admitted_by(tool.groups))
        return next((tool for tool in usable if tool.name == request.tool), None)
