"""Fills in what a request is about: its mentions, its problem, its person and the facts on it."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from deskhand.core.errors import UnavailableError
from deskhand.core.reading import (
    ACCESS,
    CANNOT_SIGN_IN,
    DESK,
    EARLIER_FORM,
    HARDWARE,
    QUESTION,
    RAISE_PRIORITY,
    REMEMBER,
    SOFTWARE,
    TROUBLE,
    Intent,
    Mentions,
    Request,
    Stranger,
)
from deskhand.core.reply import OFFER_TICKET
from deskhand.understanding.classifier import ranked
from deskhand.understanding.clauses import clauses_of
from deskhand.understanding.context import Context
from deskhand.understanding.mentions import Known, Several, ticket_in
from deskhand.understanding.names import name_in
from deskhand.understanding.odds import Odds
from deskhand.understanding.skills import Skills, Training
from deskhand.understanding.story import ASKS_FOR_A_PERSON, Stories
from deskhand.understanding.subject import as_asked
from deskhand.understanding.tagger import Tags

_SHORTEST_ASKING = len("note")
_TROUBLE_FROM = 0.3
_MAY_BE_A_SYSTEM = 0.1
_ORDERS = (ACCESS, SOFTWARE, HARDWARE)
_PHONE_ORDER = "request_phone_order"
_STATES_TROUBLE = (TROUBLE, CANNOT_SIGN_IN)


@dataclass(frozen=True)
class Details:
    training: Training
    known: Known

    def completed(self, request: Request, context: Context, words: str | None = None) -> Request:
        """With what its words mention, if a tool may need that."""
        words = request.text if words is None else words
        if request.agent in (QUESTION, "data") and request.is_sure:
            return request
        if not (skills := self.training.skills()):
            earlier = (turn.text for turn in reversed(context.earlier) if turn.method != "button")
            return replace(
                request, mentions=Mentions(ticket=ticket_in(words)), problem=next(earlier, "")
            )
        intent = request.intent
        is_order = bool(intent and _is_order(intent))
        mentions_in = partial(self._mentions_in, skills, is_order=is_order)
        mentions = mentions_in(words)
        if intent and (intent.systems or is_order):
            weigh = partial(weighed, self.training, skills, context=context)
            mentions = as_asked(mentions, words, intent, weigh, mentions_in)
            if intent.systems:
                mentions = self._with_system_in_trouble(mentions, skills.tagger.tags(words), weigh)
        if request.tool == RAISE_PRIORITY and words and skills.remarks.lowers_urgency(words):
            mentions = replace(mentions, priority="low")
        intent = self.for_system(intent, mentions) if request.chances else intent
        request = replace(request, intent=intent, mentions=mentions, problem=mentions.content)
        if request.tool == REMEMBER and request.method == "classifier":
            return _if_lasting(request, skills)
        if request.tool in (*ASKS_FOR_A_PERSON, RAISE_PRIORITY):
            request = self._with_story(request, skills, context)
        about = request.problem if request.tool in ASKS_FOR_A_PERSON else mentions.content or words
        return replace(request, remembered=skills.facts.bearing_on(about, context.facts))

    def for_system(self, intent: Intent | None, mentions: Mentions) -> Intent | None:
        if not (intent and intent.family and len(mentions.systems) == 1):
            return intent
        family = (one for one in self.training.intents.values() if one.family == intent.family)
        return next((one for one in family if mentions.systems[0] in one.systems), intent)

    def _mentions_in(self, skills: Skills, text: str, *, is_order: bool = False) -> Mentions:
        found = self.known.mentions(skills.tagger.tags(text))
        if not (is_order and skills.items):
            return found
        thing, wish, refused = skills.items.read(text)
        return replace(found, thing=thing, wish=wish, refused=refused)

    def _with_system_in_trouble(
        self, mentions: Mentions, tags: Tags, weigh: Callable[[str], Odds]
    ) -> Mentions:
        """In "Workday is down, reset my password", even a faint name is not any of our systems."""
        name = tags.part("thing", _MAY_BE_A_SYSTEM)
        if mentions.thing or mentions.systems or not name_in(name):
            return mentions
        clauses = [clause.text for clause in clauses_of(tags.text)]
        is_in_trouble = clauses[1:] and any(name in c and states_trouble(weigh(c)) for c in clauses)
        return self.known.naming(name, mentions) if is_in_trouble else mentions

    def _with_story(self, request: Request, skills: Skills, context: Context) -> Request:
        mentions_in = partial(self._mentions_in, skills)
        weigh = partial(weighed, self.training, skills, context=context)
        stories = Stories(skills, self.training.intents, lambda t: mentions_in(t).content, weigh)
        mentions, content = request.mentions, request.mentions.content
        if request.tool == RAISE_PRIORITY:
            if mentions.ticket or request.arguments or not stories.lacks_ticket(context.earlier):
                return request
            if skills.remarks.urges_a_ticket(request.text):
                return request
            request = replace(request, intent=self.training.intents[str(OFFER_TICKET.intent)])
            mentions, content = replace(mentions, priority=mentions.priority or "high"), ""
        problem, story = stories.told(context.earlier, request.text, content)
        if mentions.priority and request.text not in story.said and story.said:
            story = replace(story, said=[*story.said, request.text])  # It may say why.
        asked = (mentions_in(text).priority for text in reversed(story.said))
        return replace(
            request,
            problem=problem,
            story=story,
            mentions=replace(
                mentions, priority=mentions.priority or next(filter(None, asked), None)
            ),
            reports_trouble=request.reports_trouble
            if request.tool != OFFER_TICKET.intent or not content
            else states_trouble(weigh(content)),
        )

    async def with_person(self, request: Request, context: Context) -> Request:
        skills, caller = self.training.skills(), context.caller
        is_for_tool = request.tool or (request.agent == DESK and not request.intent)
        is_pressed = request.arguments and EARLIER_FORM not in request.arguments
        if request.about or is_pressed or not (is_for_tool and skills and caller):
            return request
        is_order = bool(request.intent and _is_order(request.intent))
        if is_order and EARLIER_FORM not in request.arguments:  # Below a form, a name is meant.
            tags, is_sure = await asyncio.to_thread(skills.recipients.read, request.text)
        else:
            tags, is_sure = await asyncio.to_thread(skills.tagger.tags, request.text), True
        words = tags.part("person", 0.4)
        try:
            about = await self.known.person(tags, caller, is_order=is_order)
        except UnavailableError:
            about = Stranger(words)
        if about and not is_sure and not isinstance(about, Several):
            about = Several(words, [about])
        return replace(request, about=about)


def weighed(training: Training, skills: Skills, text: str, context: Context) -> Odds:
    """The chances of its intents, as this caller would mean them."""
    chances: dict[str, float] = defaultdict(float)
    for name, chance in skills.chances(text).items():
        intent, caller = training.intents[name], context.caller
        is_other = intent.otherwise and not (caller and caller.admitted_by(intent.groups))
        chances[str(intent.otherwise) if is_other else name] += chance
    return Odds(ranked(chances), training.intents)


def states_trouble(odds: Odds) -> bool:
    return sum(odds.chances.get(name, 0) for name in _STATES_TROUBLE) >= _TROUBLE_FROM


def _is_order(intent: Intent) -> bool:
    is_entry = bool(intent.orders) or intent.name == _PHONE_ORDER
    return intent.kind in _ORDERS or (is_entry and not intent.kind)


def _if_lasting(request: Request, skills: Skills) -> Request:
    """A bare statement asks for nothing, so it is kept only if it is surely a lasting fact."""
    if 0 < len(request.mentions.content) < len(request.text) - _SHORTEST_ASKING:
        return request
    if skills.facts.in_passing(request.text):
        said = request.mentions.content or request.text
        return replace(request, mentions=replace(request.mentions, content=said))
    return replace(request, intent=None)
