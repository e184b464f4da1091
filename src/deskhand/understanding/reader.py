"""Reads a message: a press, a correction or SQL as it is, and anything else by its examples."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import accumulate

from deskhand.core.chat import SmallModel
from deskhand.core.clock import now
from deskhand.core.embedding import Embedder
from deskhand.core.reading import (
    DESK,
    EARLIER_FORM,
    EMERGENCY,
    FORGET,
    NO,
    NONE_OF_THESE,
    ORDER,
    QUESTION,
    RECALL,
    REMEMBER,
    TROUBLE,
    Intent,
    Mentions,
    Method,
    Reading,
    Request,
    Stranger,
)
from deskhand.core.reply import OFFER_PERSON, OFFER_TICKET, Choice
from deskhand.understanding.clauses import own_words
from deskhand.understanding.context import Context
from deskhand.understanding.dates import days_in
from deskhand.understanding.details import Details, states_trouble, weighed
from deskhand.understanding.mentions import Known
from deskhand.understanding.names import name_in, named_in
from deskhand.understanding.odds import Odds
from deskhand.understanding.parts import EMERGENCY_FROM, Part, Parts
from deskhand.understanding.phrases import Phrases, folded
from deskhand.understanding.second_opinion import second_opinion
from deskhand.understanding.skills import Training

_CHANCES_KEPT = 6
_WORTH_ASKING_ABOUT = 0.03
_WITHIN_AGENT = 0.12
"""How much less sure of a tool it may be, once it is sure of the agent."""
_SAYS_LITTLE = (QUESTION, ORDER, NONE_OF_THESE, REMEMBER)
_ADDITION_WORDS, _DAY_WORDS, _NAME_WORDS = 8, 4, 3
_STANDING = (OFFER_TICKET, OFFER_PERSON)
_NO_CONTEXT = Context()


@dataclass(frozen=True, kw_only=True)
class Reader:
    training: Training
    phrases: Phrases
    known: Known
    embedder: Embedder
    serves: Mapping[str, set[str]]
    """The names of each agent's tools, which other agents may have too."""
    sure_at: float
    model: SmallModel | None = None

    @cached_property
    def details(self) -> Details:
        return Details(self.training, self.known)

    async def read(self, text: str, context: Context = _NO_CONTEXT) -> Reading:
        reading = await asyncio.to_thread(self.read_locally, text, context)
        return await self.with_outside_help(reading, context)

    async def with_outside_help(self, reading: Reading, context: Context) -> Reading:
        """The chat model settles a doubt, and the directory says who is meant."""
        first, *others = reading.requests
        if self.model and not others and first.method == "classifier" and not _is_settled(first):
            first = await self.with_model(self.model, first, context)
        requests = [await self.details.with_person(one, context) for one in (first, *others)]
        return replace(reading, requests=list(accumulate(requests, _about_the_same)))

    async def read_press(self, choice: Choice, context: Context) -> Request:
        request = await asyncio.to_thread(self._pressed, choice, context)
        return await self.details.with_person(request, context)

    def read_locally(self, text: str, context: Context = _NO_CONTEXT) -> Reading:
        """The best that can be said with no chat model and no directory. It blocks."""
        if choice := context.pressed(text):
            return Reading([self._pressed(choice, context)])
        if decided := self._decided(text, context):
            return Reading([decided])
        if not (skills := self.training.skills()) or not any(map(str.isalnum, text)):
            return Reading([self._settled(Part(text, Odds({}, {})), context)])
        weigh = partial(weighed, self.training, skills, context=context)
        parts, about_self = Parts(weigh, skills.leans_on_context, self.embedder).of(text)
        if context.agent and parts[1:]:
            # One agent takes it whole, unless it holds an emergency.
            is_urgent = parts[0].odds.of(EMERGENCY) >= EMERGENCY_FROM and not context.is_invoked
            parts = parts[:1] if is_urgent else [Part(text, weigh(text))]
        requests = [self._decided(p.text, context) or self._settled(p, context) for p in parts]
        if len(requests) == 1 and (answer := self._as_answer(requests[0], context)):
            requests = [answer]
        facts = filter(None, map(skills.facts.in_passing, about_self))
        return Reading(requests, list(facts))

    def glance(self, text: str) -> Odds:
        """The broad chances of the message as a whole, far cheaper than reading it. It blocks."""
        if not (skills := self.training.skills()):
            return Odds({}, {})
        return Odds(skills.broad_chances(own_words(text)), self.training.intents)

    def _as_answer(self, request: Request, context: Context) -> Request | None:
        """Typed words that reply to the desk's question or form, and ask for nothing new."""
        name = request.intent.name if request.intent else None
        if request.method not in ("classifier", "follow_up"):
            return None
        # "SAP" answers "Which account?", but "SAP is slow" and "unlock SAP" say something new.
        choice = context.typed_choice(request.text)
        is_exact = request.text.isdigit() or (
            choice and folded(choice.label) == folded(request.text)
        )
        if choice and (is_exact or name in (None, choice.intent, *_SAYS_LITTLE)):
            return self._pressed(choice, context)
        # At a form, "forget all that" is about the form.
        if (
            context.is_at_form
            and name == FORGET
            and request.chances.get(NO, 0) >= _WORTH_ASKING_ABOUT
        ):
            return replace(request, intent=self.training.intents[NO])
        if added := self._addition(request, context):
            return added
        if context.blank_form and request.agent == QUESTION and name != QUESTION:
            return self.as_content(context.blank_form, request.text, context)
        return None

    def _addition(self, request: Request, context: Context) -> Request | None:
        """A day, a person, an option or the missing name, typed below a form and not into it."""
        form, skills, words = context.catalog_form, self.training.skills(), request.text.split()
        intent = self.training.intents.get(form.tool) if form else None
        if not (form and skills and intent) or len(words) > _ADDITION_WORDS or "?" in request.text:
            return None
        lacks_name = any(
            field.required and field.kind == "text" and field.name not in form.arguments
            for field in form.fields
        )
        has_day = any(days_in(request.text, now().date())) and any(
            field.kind == "date" for field in form.fields
        )
        remark = skills.remarks.of(request.text)
        if not lacks_name and remark == "adds":
            return None  # Such words belong on the form whole, whomever they name.
        person = name_in(skills.tagger.tags(request.text).part("person", 0.4))
        # "Forward his mail to Ann" doesn't make Ann the leaver.
        has_person = person and (lacks_name or remark == "corrects" or words == person.split())
        name = request.intent.name if request.intent else None
        if name in (None, ORDER, NONE_OF_THESE):
            has_option = any(named_in(request.text, field.options) for field in form.fields)
            is_name = lacks_name and len(words) <= _NAME_WORDS
            adds = has_day or has_person or has_option or is_name
        elif name == form.tool:
            # "She starts on the 18th" names nobody and nothing, so it is no second request.
            adds = has_day and not (person or request.mentions.thing)
        else:
            # A bare day or span of time sounds like a follow-up to a question.
            adds = has_day and name in (QUESTION, "data") and len(words) <= _DAY_WORDS
        if not adds:
            return None
        added = Request(
            text=request.text,
            agent=intent.agent,
            intent=intent,
            method="answer",
            arguments={EARLIER_FORM: form.arguments},
        )
        return self.details.completed(added, context)

    def as_content(self, form: Choice, text: str, context: Context) -> Request:
        pressed, said = self._pressed(form, context), Mentions(content=text)
        return replace(pressed, text=text, mentions=said, problem=text, method="answer")

    def _pressed(self, choice: Choice, context: Context) -> Request:
        text = choice.message if choice.text is None else choice.text
        # A tool that has since gone is still named, so that the desk can say so.
        gone = Intent(name=str(choice.intent), served_by="tool")
        intent = self.training.intents.get(gone.name, gone)
        request = Request(
            text=text,
            agent=intent.agent,
            intent=intent,
            method="button",
            arguments=choice.arguments,
        )
        # The desk's own words for a button say nothing that its data doesn't.
        has_own_words = choice.text is None and (choice.arguments or choice in _STANDING)
        request = self.details.completed(request, context, "" if has_own_words else text)
        return self._followed_up(request, context)

    def _decided(self, text: str, context: Context) -> Request | None:
        """By the service desk's correction, or by the message's syntax."""
        by_syntax = (i for i in self.training.intents.values() if i.syntax and i.syntax(text))
        corrected = self.training.corrected(text)
        intent = corrected or next(by_syntax, None)
        if intent is None or context.agent not in (None, intent.agent):
            return None
        method: Method = "corrected" if corrected else "syntax"
        if intent.name == DESK and (skills := self.training.skills()):
            return self._for_agent(
                DESK, Part(text, weighed(self.training, skills, text, context)), method, context
            )
        request = Request(text=text, agent=intent.agent, intent=intent, method=method)
        return self.details.completed(request, context)

    def _settled(self, part: Part, context: Context) -> Request:
        text, odds = part
        if odds.of(EMERGENCY) >= EMERGENCY_FROM and not context.is_invoked:
            kind = odds.among(lambda intent: intent.family == EMERGENCY).best
            request = _request(part, DESK, odds.of(EMERGENCY), "classifier")
            return replace(request, intent=kind, is_sure=True)
        is_for_desk = odds.best and odds.best.interrupts and odds.chance >= self.sure_at
        if context.agent and (context.is_invoked or not is_for_desk):
            return self._for_agent(context.agent, part, "chosen", context)
        if not is_for_desk and (agent := self.phrases.route_for(text)):
            return self._for_agent(agent, part, "phrase", context)
        if odds.best is None:
            return self.details.completed(Request(text=text, confidence=0, is_sure=False), context)
        agent, confidence = next(iter(odds.agents.items()))
        request = _request(part, agent, confidence, "classifier")
        is_sure_agent = confidence >= self.sure_at and odds.best.agent == agent
        is_clear = odds.chance >= self.sure_at - _WITHIN_AGENT * is_sure_agent
        request = replace(
            request,
            agent=odds.best.agent if is_clear else agent,
            intent=odds.best if is_clear else None,
            is_sure=confidence >= self.sure_at,
        )
        return self._followed_up(self.details.completed(request, context), context)

    def _for_agent(self, agent: str, part: Part, method: Method, context: Context) -> Request:
        """Somebody has removed the doubt about the agent, which leaves that about its tools."""
        tools = self.serves.get(agent, set())
        own = part.odds.among(lambda intent: intent.agent == agent or intent.name in tools)
        # An agent that is named takes any message, and most are for none of its tools.
        odds = part.odds if method == "chosen" else own
        is_clear = odds.best and odds.best.name in own.chances and odds.chance >= self.sure_at
        request = _request(Part(part.text, odds), agent, 1.0, method)
        request = replace(request, intent=odds.best if is_clear else None)
        if request.intent and request.intent.served_by == "desk" and agent != DESK:
            request = replace(request, intent=None)
        return self._followed_up(self.details.completed(request, context), context)

    def _followed_up(self, request: Request, context: Context) -> Request:
        """ "Open a ticket about that" leans on the conversation, yet is a request of its own."""
        # Only what is remembered is always about the writer, and never about "it" or "her".
        is_recall = request.tool == RECALL and request.method == "classifier"
        if request.intent and request.intent.served_by != "agent" and not is_recall:
            return request
        if not ((skills := self.training.skills()) and skills.leans_on_context(request.text)):
            return request
        request = replace(request, leans_on_context=True)
        continued = context.continued(request.text)
        if is_recall:
            request = replace(request, intent=None, is_sure=False)
        if request.is_sure and request.agent in continued:
            return replace(request, is_follow_up=True)
        if request.method != "classifier" or not continued:
            return request
        agent = continued[0]
        intent = self.training.intents.get(agent)
        return replace(
            request, agent=agent, intent=intent, method="follow_up", is_follow_up=True, is_sure=True
        )

    async def with_model(
        self, model: SmallModel, request: Request, context: Context, *, translates: bool = False
    ) -> Request:
        """With `translates`, nothing local has read it, so it may be any intent."""
        likely = [name for name, p in request.chances.items() if p >= _WORTH_ASKING_ABOUT]
        if translates:
            likely = [name for name, one in self.training.intents.items() if one.description]
        names = dict.fromkeys([*likely, QUESTION, TROUBLE, NONE_OF_THESE])
        candidates = [self.training.intents[name] for name in names]
        if not (opinion := await second_opinion(model, request.text, candidates, translates)):
            return request
        intent = self.training.intents[opinion.intent]
        request = replace(request, agent=intent.agent, intent=intent, method="model", is_sure=True)
        english = opinion.english.strip() if translates else ""
        request = replace(request, english=english)
        request = await asyncio.to_thread(self.details.completed, request, context, english or None)
        if opinion.system and not request.mentions.thing:
            request = replace(request, mentions=self.known.naming(opinion.system, request.mentions))
        request = await self.details.with_person(request, context)
        is_other = opinion.person and request.tool and not request.about
        return replace(request, about=Stranger(opinion.person)) if is_other else request


def _request(part: Part, agent: str, confidence: float, method: Method) -> Request:
    return Request(
        text=part.text,
        agent=agent,
        confidence=confidence,
        method=method,
        chances=dict(list(part.odds.chances.items())[:_CHANCES_KEPT]),
        reports_trouble=states_trouble(part.odds),
    )


def _about_the_same(before: Request, request: Request) -> Request:
    """In "unlock Ann and reset her password", one word that is no name stands for Ann."""
    words = request.about.words if isinstance(request.about, Stranger) else ""
    stands_in = len(words.split()) == 1 and not name_in(words)
    return replace(request, about=before.about) if stands_in and before.about else request


def _is_settled(request: Request) -> bool:
    """A question, a fault and a wish all go to the documents, so doubt among them is none."""
    return request.intent is not None or (request.is_sure and request.agent != DESK)
