"""An entry's fields as a tool's arguments, and what a message fills them with."""

from collections.abc import Sequence
from datetime import date
from typing import Any, Literal

from pydantic import BaseModel, Field, create_model

from deskhand.core.facts import AVOIDS
from deskhand.core.markdown import plain
from deskhand.core.people import Person
from deskhand.core.reading import EARLIER_FORM, ONLY_ADDS, Mentions, Stranger
from deskhand.core.reply import Choice
from deskhand.core.sentences import ENGLISH, in_force, say
from deskhand.core.tool import ARGUMENTS_CONFIG, Arguments, ToolContext, ToolResult
from deskhand.settings.catalog import field_of, item_field
from deskhand.settings.operations import RequestField
from deskhand.tools.catalog.filled import Entry, full_name, label_of, today
from deskhand.tools.catalog.whom import Staff, newcomer_in
from deskhand.tools.filing import SUBJECT_CHARS, TEXT_CHARS
from deskhand.understanding.dates import days_in
from deskhand.understanding.mentions import Several
from deskhand.understanding.names import listed_in, name_in, named_in, ruled_out_in, says_more_than

_TYPES = {"number": float, "date": date, "end_date": date, "boolean": bool}
_MOST_PEOPLE = 6
_REPLACED = ("date", "end_date", "person", "newcomer")


def arguments_model(name: str, fields: Sequence[RequestField]) -> type[BaseModel]:
    # Aliases, because an operator's field may share a name with one of pydantic's own.
    declared: dict[str, Any] = {f"field_{field.name}": _declared(field) for field in fields}
    return create_model(name, __config__=ARGUMENTS_CONFIG, **declared)


async def from_message(entry: Entry, staff: Staff, context: ToolContext) -> Arguments:
    found = await _found(entry, staff, context)
    if (earlier := context.request.arguments.get(EARLIER_FORM)) is None:
        return found
    # Words below a form change its days, person and options, and otherwise only fill its gaps.
    kinds = {field.name: field.type for field in entry.fields}
    given = {name: value for name, value in found.items() if value and kinds[name] != "long_text"}
    changed = {name: value for name, value in given.items() if kinds[name] in _REPLACED}
    picked = [f.name for f in entry.fields if named_in(context.message, f.choices)]
    if ONLY_ADDS in context.request.arguments:
        # "My Samsung broke" orders no Samsung, and "a laptop by Friday" moves no first day.
        item = item_field(entry.settings)
        days = {name: day for name, day in given.items() if kinds[name] == "date"}
        taken = [name for name in picked if not (item and name == item.name)]
        taken += [name for name in given if kinds[name] == "end_date"]
        return {**days, **earlier, **{name: given[name] for name in taken if name in given}}
    changed |= {name: given[name] for name in picked if name in given}
    gap = field_of(entry.settings, "item", "newcomer", "person")
    if gap and gap.name not in earlier:
        # A product's name alone is easily taken for a person's.
        is_unclear = not isinstance(context.request.about, Person) and gap.name not in given
        if is_unclear and not changed and not _days(entry, context.message):
            if gap.type == "person":
                meant = await staff.called(context.caller, Stranger(context.message))
                return {**earlier, gap.name: context.message if meant[1:] else meant[0]}
            listed = entry.listed_group(context.message)
            return {**earlier, gap.name: listed.name if listed else context.message}
    return {**given, **earlier, **changed}


async def which_person(
    entry: Entry, tool: str, staff: Staff, context: ToolContext
) -> ToolResult | None:
    """Where the message may mean several people, a button for each one's form."""
    whom = None if ONLY_ADDS in context.request.arguments else entry.whom_field
    if not whom or whom.type != "person":
        return None
    meant = await staff.may_be_meant(context)
    if meant and not whom.required and isinstance(context.request.about, Several):
        meant.append(full_name(context.caller))  # The others may only be their examples.
    if len(meant) < 2:
        return None
    found = await from_message(entry, staff, context)
    choices = _forms(tool, found, whom, meant[:_MOST_PEOPLE])
    return ToolResult(say("catalog.which_person"), choices=choices, asks=True)


async def which_choice(
    entry: Entry, tool: str, staff: Staff, context: ToolContext
) -> ToolResult | None:
    """Where the only choice that it names may be one that they refuse, a button for each."""
    item, refused = item_field(entry.settings), " ".join(context.request.mentions.refused)
    if not item or context.request.arguments or named_in(_wish(context), item.choices):
        return None
    if not set(named_in(refused, item.choices)) - set(ruled_out_in(context.message, item.choices)):
        return None
    choices = _forms(tool, await from_message(entry, staff, context), item, item.choices)
    return ToolResult(say("catalog.which_choice"), choices=choices, asks=True)


def _forms(tool: str, found: Arguments, field: RequestField, values: Sequence[str]) -> list[Choice]:
    given = {name: value for name, value in found.items() if value}
    return [
        Choice(label=value, message=value, intent=tool, arguments=given | {field.name: value})
        for value in values
    ]


def unlisted_wish(entry: Entry, context: ToolContext) -> str:
    """Or the form's default would pass for what was asked for by name."""
    item, thing = item_field(entry.settings), context.request.mentions.thing
    if not (item and item.choices and item.default) or named_in(_wish(context), item.choices):
        return ""
    # Only English words are known well enough to tell "Nokia" from a word for any phone.
    is_a_name = thing != thing.lower() and says_more_than(name_in(thing.lower()), entry.title)
    if not is_a_name or in_force().code != ENGLISH or EARLIER_FORM in context.request.arguments:
        return ""
    return say("catalog.not_a_choice", thing=plain(thing), choices=plain(", ".join(item.choices)))


async def _found(entry: Entry, staff: Staff, context: ToolContext) -> Arguments:
    found: Arguments = {}
    if free := field_of(entry.settings, "long_text"):
        found[free.name] = None if context.message == entry.title else context.message
    if item := field_of(entry.settings, "item"):
        thing = context.request.mentions.thing
        # Without a thing, any word would do: "a tool for my project" is not Project.
        listed = thing and entry.one_of(listed_in(_wish(context), thing, list(entry.listed)))
        is_named = says_more_than(thing, entry.title)
        found[item.name] = listed.name if listed else thing if is_named else ""
    found |= _days(entry, context.message)
    if (whom := entry.whom_field) and whom.type == "person":
        found[whom.name] = await staff.in_message(context)
    elif whom:
        found[whom.name] = newcomer_in(context)
    return found | {f.name: _choice_in(context, entry, f) for f in entry.fields if f.choices}


def _wish(context: ToolContext) -> str:
    return context.request.mentions.wish or context.message


def _days(entry: Entry, message: str) -> Arguments:
    days, found = days_in(message, today()), {}
    if last := field_of(entry.settings, "end_date"):
        found[last.name] = days.until
    # With two dates to fill, the message doesn't say which it gives.
    if len(dates := [field.name for field in entry.fields if field.type == "date"]) == 1:
        is_last_day = dates[0] == entry.settings.disables_on
        found[dates[0]] = days.on or (days.until if is_last_day else None)
    return {name: day.isoformat() for name, day in found.items() if day}


def _choice_in(context: ToolContext, entry: Entry, field: RequestField) -> str | None:
    """The one that the message names, else the one that they prefer, and none that they refuse."""
    # What was read of the thing says nothing about another field, such as its delivery.
    mentions = context.request.mentions if field == item_field(entry.settings) else Mentions()
    wish = mentions.wish or context.message
    if named := named_in(mentions.thing, field.choices) or named_in(wish, field.choices):
        return named[0] if len(named) == 1 else None
    remembered = () if context.request.about else context.request.remembered
    said = [(choice, fact) for fact in remembered for choice in named_in(fact.text, field.choices)]
    liked = [choice for choice, fact in said if not fact.topic.startswith(AVOIDS)]
    refused = {choice for choice, _ in said} - {*liked}
    refused |= {*ruled_out_in(context.message, field.choices)}
    refused |= {c for one in mentions.refused for c in named_in(one, field.choices)}
    others = field.choices if field.default in refused else []
    return next((choice for choice in (*liked, *others) if choice not in refused), None)


def _declared(field: RequestField) -> tuple[Any, Any]:
    kind: Any = Literal[tuple(field.choices)] if field.choices else _TYPES.get(field.type, str)
    may_be_empty = not field.required and field.default is None
    length = TEXT_CHARS if field.type == "long_text" else SUBJECT_CHARS
    return (
        kind | None if may_be_empty else kind,
        Field(
            ... if field.required and field.default is None else field.default,
            alias=field.name,
            title=label_of(field),
            description=field.help or None,
            max_length=length if kind is str else None,
            validate_default=True,
        ),
    )
