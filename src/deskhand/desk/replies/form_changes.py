"""Words typed at a waiting form that correct it or add to it. A new form takes its place."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from deskhand.core.clock import now
from deskhand.core.markdown import plain
from deskhand.core.people import Person
from deskhand.core.reading import (
    ACCESS,
    DESK,
    EARLIER_FORM,
    EMERGENCY,
    FALSE_ALARM,
    HARDWARE,
    LEAVER,
    NO,
    ONLY_ADDS,
    QUESTION,
    RAISE_PRIORITY,
    REMEMBER,
    SOFTWARE,
    STARTER,
    YES,
    Intent,
    Reading,
    Request,
    Stranger,
)
from deskhand.core.reply import ActionView, Choice, Reply
from deskhand.core.sentences import say
from deskhand.core.tool import Arguments
from deskhand.desk.inquiry import Inquiry
from deskhand.desk.replies.waiting import something_else
from deskhand.settings.catalog import FOR_WHOM
from deskhand.understanding.context import Context
from deskhand.understanding.dates import days_in
from deskhand.understanding.mentions import key_id_in
from deskhand.understanding.names import affirmed, name_in, named_in, words_in
from deskhand.understanding.odds import kin
from deskhand.understanding.parts import ACCOUNT_NEEDS
from deskhand.understanding.reader import Reader
from deskhand.understanding.remarks import Remark

_PERSON_FIELDS = {FOR_WHOM, "technician"}
_TAKE_ANY_WORDS = ("create_ticket", "comment_on_ticket", "hand_off")
_MAY_ONLY_ADD = (REMEMBER, RAISE_PRIORITY, "did_not_help", "comment_on_ticket")
_BARE_CORRECTION_WORDS = 6


@dataclass(frozen=True)
class Change:
    request: Request
    """For the new form."""
    lead: str = ""
    choices: Sequence[Choice] = ()


@dataclass(frozen=True)
class FormChanges:
    reader: Reader

    async def read(
        self, form: ActionView, inquiry: Inquiry, read: Request, context: Context
    ) -> Change | Reply | None:
        """None if the words are about something else. `read` is what they mean by themselves."""
        intent, words = self.reader.training.intents.get(form.tool), inquiry.text
        if intent and (key_id := _key_id_for(form, read)):
            filled = {**form.arguments, "key_id": key_id}
            return Change(Request(text=words, agent=intent.agent, intent=intent, arguments=filled))
        # A typed option is surely a correction.
        remark = "corrects" if read.method == "button" else await remark_in(self.reader, words)
        is_guess = remark == "new_matter" and await self._means_nothing_else(read, words)
        if intent and (is_guess or _is_on_checklist(form, intent, read)):
            remark = "adds"
        elif intent is None or not _is_about(form, read, remark):
            return None
        said = await self._as_asking_for(intent, words, context)
        is_for_other = remark == "corrects_to_self" or (remark == "corrects" and bool(said.about))
        before = await self._person_so_far(intent, inquiry, context)
        person = before if not is_for_other else said.about if remark == "corrects" else None
        said = replace(said, about=person)
        if intent.systems:
            change = (
                self._other_account(form, said, read, is_for_other) if remark != "adds" else None
            )
        else:
            change = _other_values(form, said, remark, is_for_other)
            if not change and await self._means_nothing_else(read, words):
                change = _other_values(form, said, "adds", is_for_other)
        if change and is_guess:
            return replace(change, choices=[something_else(read, words)])
        if change or remark == "adds" or (read.intent and read.intent.name in (YES, NO)):
            return change
        return Reply(text=say("waiting.change_on_form"), agent=DESK, private=True, action=form)

    async def _means_nothing_else(self, read: Request, words: str) -> bool:
        """Then they are better on the form than lost."""
        skills = self.reader.training.skills()
        if not skills or read.intent or read.reports_trouble or "?" in words or read.text != words:
            return False
        return await asyncio.to_thread(skills.remarks.may_add, words)

    def _other_account(
        self, form: ActionView, said: Request, read: Request, is_for_other: bool
    ) -> Change | None:
        """The tool works the account out again, with all its checks."""
        assert said.intent
        mentions = said.mentions
        intent = read.intent if read.intent and read.intent.systems else said.intent
        is_same_act = intent.name == form.tool or intent.family == said.intent.family != ""
        if not (mentions.systems or mentions.thing or is_for_other or not is_same_act):
            return None
        if not mentions.systems and (is_for_other or not mentions.thing):
            system = form.arguments.get("system")
            systems = [str(system)] if system else said.intent.systems
            mentions = replace(mentions, systems=systems, thing="", names_other_system=False)
        meant = self.reader.details.for_system(intent, mentions)
        return Change(replace(said, intent=meant, mentions=mentions))

    async def _person_so_far(
        self, intent: Intent, inquiry: Inquiry, context: Context
    ) -> Person | Stranger | None:
        """Whom the form is for, by the words that asked for it and those that changed it."""
        for turn in reversed(inquiry.history):
            if not (turn.question and turn.record):
                continue
            is_change = turn.record.method == "answer"
            if is_change and await remark_in(self.reader, turn.question) == "corrects_to_self":
                break
            about = (await self._as_asking_for(intent, turn.question, context)).about
            if about or not (is_change or turn.record.method == "button"):
                return about
        return None

    async def _as_asking_for(self, intent: Intent, words: str, context: Context) -> Request:
        press = Choice(label="", message="", intent=intent.name, text=words)
        return replace(await self.reader.read_press(press, context), intent=intent)


async def only_gives_a_detail(reader: Reader, words: str, reading: Reading) -> bool:
    """Such as an asset tag, or which cable it is. Out of context, either looks like a request."""
    if await remark_in(reader, words) == "adds":
        return True
    skills = reader.training.skills()
    tools = [request.intent for request in reading.requests if request.intent and request.tool]
    if not (skills and tools and all(map(_is_for_a_thing, tools))):
        return False
    return await asyncio.to_thread(skills.naming.only_names, words)


def _is_for_a_thing(intent: Intent) -> bool:
    is_order = bool(intent.orders) or intent.kind in (ACCESS, SOFTWARE, HARDWARE)
    return is_order or kin(intent) in ACCOUNT_NEEDS


async def remark_in(reader: Reader, words: str) -> Remark:
    skills = reader.training.skills()
    return await asyncio.to_thread(skills.remarks.of, words) if skills else "new_matter"


def _key_id_for(form: ActionView, read: Request) -> str | None:
    """An ID means nothing by itself. One in another request, as in a ticket, stays there."""
    asks_for_one = any(field.name == "key_id" for field in form.fields)
    intent = read.intent
    is_other = intent and (intent.family == EMERGENCY or intent.name in _TAKE_ANY_WORDS)
    return key_id_in(read.text) if asks_for_one and not is_other else None


def _is_on_checklist(form: ActionView, intent: Intent, read: Request) -> bool:
    """What a starter needs and what a leaver gives back go on that one form."""
    own, kind = (STARTER, LEAVER), read.intent.kind if read.intent else ""
    if intent.kind not in own or not kind or kind in own or not read.about:
        return False
    name = read.about.name if isinstance(read.about, Person) else name_in(read.about.words)
    return set(words_in(name)) <= set(words_in(" ".join(map(str, form.arguments.values()))))


def _is_about(form: ActionView, read: Request, remark: Remark) -> bool:
    intent = read.intent
    if intent and intent.name == RAISE_PRIORITY and "priority" in form.arguments:
        return True
    if remark == "new_matter" or (intent and intent.family == EMERGENCY):
        return False
    if remark == "adds":
        is_same_order = intent and intent.name == form.tool and form.tool.startswith("request_")
        if intent is None or (is_same_order and "?" not in read.text):
            return True
        return intent.agent in (QUESTION, "data") or intent.name in _MAY_ONLY_ADD
    return not (intent and intent.name in ("start_over", FALSE_ALARM))


def _other_values(
    form: ActionView, said: Request, remark: Remark, is_for_other: bool
) -> Change | None:
    values: Arguments = dict(form.arguments)
    if is_for_other and (named := _PERSON_FIELDS & {field.name for field in form.fields}):
        # The tool fills these in from whom the request is about.
        return Change(replace(said, arguments={k: v for k, v in values.items() if k not in named}))
    fields, mentions, words = {field.name: field for field in form.fields}, said.mentions, said.text
    notes = next((field for field in form.fields if field.kind == "long_text"), None)
    changed: Arguments = {}
    if "priority" in fields and mentions.priority in fields["priority"].options:
        changed["priority"] = mentions.priority
    if remark == "corrects":
        for field in form.fields:
            if len(options := named_in(words, ["", *field.options])) == 1:
                changed[field.name] = options[0]
        if "number" in fields and (mentions.ticket or mentions.thing) and not is_for_other:
            values.pop("number", None)
            return Change(replace(said, arguments=values | changed))
        if mentions.thing and "subject" in values:
            changed |= _renamed(str(values["subject"]), words, mentions.thing)
        elif mentions.thing and not changed and said.intent and said.intent.kind:
            # The catalog looks the new thing up. Their reason stays, and may name the old one.
            reason = _added(notes.name, values, words) if notes else {}
            return Change(replace(said, arguments=_still_meant(form, words) | reason))
    # "Send it home, to 4 Mill Lane" says more than its option.
    says_more = remark == "adds" or is_for_other or changed.keys() <= {"priority", "subject"}
    says_more |= len(words.split()) > _BARE_CORRECTION_WORDS
    names_something = (
        changed or is_for_other or remark == "adds" or mentions.thing or mentions.priority
    )
    if not names_something or not (notes or changed or is_for_other):
        return None
    lead = ""
    if notes and says_more:
        changed |= _added(notes.name, values, words)
        lead = say("waiting.added_to_field", field=plain(notes.label))
    values |= changed
    if remark == "adds" and form.tool.startswith("request_"):
        values = {EARLIER_FORM: values, ONLY_ADDS: True}
    return Change(replace(said, arguments=values), lead)


def _still_meant(form: ActionView, words: str) -> Arguments:
    """Its options and days, unless the words give a day: a lost end would mean for good."""
    keeps_days = not any(days_in(words, now().date()))
    kept = {f.name for f in form.fields if f.options or (f.kind == "date" and keeps_days)}
    return {name: value for name, value in form.arguments.items() if name in kept}


def _added(name: str, values: Arguments, words: str) -> Arguments:
    return {name: f"{values.get(name, '')}\n\n{words}".strip()}


def _renamed(subject: str, words: str, thing: str) -> Arguments:
    """After "the scanner, not the printer"."""
    kept = words_in(affirmed(words))
    wrong = [word for word in words_in(words) if word not in kept][-1:]
    if not wrong or wrong[0] not in words_in(subject):
        return {}
    return {"subject": re.sub(rf"\b{wrong[0]}\b", lambda _: thing, subject, flags=re.I)}
