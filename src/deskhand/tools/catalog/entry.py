"""Makes a tool of one entry: who may ask, who approves, and which way fulfils it."""

from dataclasses import dataclass
from functools import cached_property

from deskhand.core.account_powers import AccountPowers
from deskhand.core.clock import now
from deskhand.core.errors import RefusedError
from deskhand.core.examples import examples_for
from deskhand.core.field_errors import form_error
from deskhand.core.markdown import plain
from deskhand.core.people import Caller, Person
from deskhand.core.reading import ACCESS, HARDWARE, LEAVER, SOFTWARE, STARTER, Stranger
from deskhand.core.reply import OFFER_TICKET, Choice
from deskhand.core.sentences import say, translated
from deskhand.core.tool import (
    MANAGER,
    SERVICE_DESK,
    Approval,
    Arguments,
    Tool,
    ToolContext,
    ToolResult,
    validator,
)
from deskhand.settings.catalog import FOR_WHOM, OWNER, field_of, item_field
from deskhand.store import actions
from deskhand.tools.catalog.by_checklist import ByChecklist
from deskhand.tools.catalog.by_group import ByGroup, group_for
from deskhand.tools.catalog.by_ticket import ByTicket
from deskhand.tools.catalog.filled import Entry, Filled, Way, full_name, today
from deskhand.tools.catalog.form import (
    arguments_model,
    from_message,
    unlisted_wish,
    which_choice,
    which_person,
)
from deskhand.tools.catalog.whom import Staff, is_no_name
from deskhand.tools.filing import Filing
from deskhand.understanding.dates import days_in
from deskhand.understanding.names import named_in

MOST_SHOWN = 6
_WISHES = ("I would like a {}", "Can I have a {}?")
_KINDS = {
    "access": ACCESS,
    "software": SOFTWARE,
    "hardware": HARDWARE,
    "starter": STARTER,
    "leaver": LEAVER,
}


@dataclass(frozen=True)
class EntryTool:
    entry: Entry
    staff: Staff
    filing: Filing
    powers: AccountPowers

    @cached_property
    def tool(self) -> Tool:
        entry, settings, name = self.entry, self.entry.settings, f"request_{self.entry.name}"
        model = arguments_model(name, entry.fields)
        validate = validator(model)
        kind = "" if settings.examples else _KINDS.get(entry.name, "")
        choices = [choice for field in settings.fields[:1] for choice in field.choices]
        # The built-in phone order has examples enough to be told apart by them.
        orders = [] if kind or entry.name == "phone_order" else [entry.title, *choices]
        # Its choices can be changed, so it is taught their names too.
        by_name = [wish.format(one) for one in choices for wish in _WISHES if not (orders or kind)]
        has_pitch = settings.managers_only or self._given_by_desk
        return Tool(
            name=name,
            title=entry.title,
            description=settings.description or entry.title,
            schema=model.model_json_schema(),
            validate=lambda given: _without_blank_person(validate(given)),
            run=self._run,
            changes=True,
            groups=settings.groups,
            examples=[*(settings.examples or examples_for(kind)), *by_name],
            kind=kind,
            orders=[*orders, *entry.listed] if orders or kind else [],
            free_text=not field_of(settings, "item")
            and any(not f.choices for f in settings.fields),
            can_wait=True,
            pitch=self._pitch if has_pitch else None,
            clarify=self._clarify,
            prefill=self._prefill,
            authorize=self._authorize,
            whom=self._whom,
            advise=self._advise,
            approval=self._approval,
            verify=self._verify,
        )

    @property
    def _given_by_desk(self) -> list[str]:
        return [one.name for one in self.entry.settings.adds_to if one.system in self.powers.groups]

    async def _filled(self, context: ToolContext, arguments: Arguments) -> Filled:
        field = self.entry.whom_field
        text = str(arguments.get(field.name) or "") if field else ""
        whom: Person | Stranger = Stranger(text)
        if not field or (field.type == "person" and text) or not (text or field.required):
            whom = await self.staff.written(context.caller, text)
        return Filled(self.entry, context, arguments, whom)

    async def _way(self, filled: Filled) -> Way:
        powers = AccountPowers() if await self._lacks_approval(filled) else self.powers
        if self.entry.settings.checklist:
            return ByChecklist(self.filing, powers)
        listed = self.entry.listed_group(filled.item)
        group = await group_for(listed, powers)
        if listed and group and group.writable and filled.person:
            by_group = await ByGroup.of(listed, filled.person, self.powers, self.filing.database)
            return by_group or ByTicket(self.filing)
        return ByTicket(self.filing)

    async def _lacks_approval(self, filled: Filled) -> bool:
        """It was confirmed as a ticket, and the desk has gained a power while it was held."""
        action = await self.filing.database.read(actions.get, filled.context.action_id)
        if action is None or action.approval:
            return False
        return bool(await self._approval(filled.context, filled.arguments))

    async def _run(self, context: ToolContext, arguments: Arguments) -> ToolResult:
        filled = await self._filled(context, arguments)
        return await (await self._way(filled)).run(filled)

    async def _verify(self, context: ToolContext, arguments: Arguments) -> ToolResult | None:
        filled = await self._filled(context, arguments)
        return await (await self._way(filled)).verify(filled)

    async def _pitch(self, caller: Caller) -> str:
        settings, title = self.entry.settings, plain(translated(self.entry.title))
        if settings.managers_only and not await self.staff.is_manager(caller, settings.as_managers):
            return ""
        if names := self._given_by_desk:
            shown = ", ".join(map(plain, names[:MOST_SHOWN])) + ("…" if names[MOST_SHOWN:] else "")
            return say("greeting.adds_to", title=title, items=shown)
        if settings.disables_on and self.powers.disable:
            return say("greeting.disables", title=title)
        if settings.checklist:
            return say("greeting.checklist", title=title)
        return say("greeting.for_team", title=title)

    async def _clarify(self, context: ToolContext) -> ToolResult | None:
        """An article may tell somebody who is no manager how it is done."""
        settings, caller = self.entry.settings, context.caller
        if not settings.managers_only or await self.staff.is_manager(caller, settings.as_managers):
            asked = self.entry, self.tool.name, self.staff, context
            return await which_person(*asked) or await which_choice(*asked)
        text = say("catalog.managers_only", title=plain(translated(self.entry.title)))
        return ToolResult(text, choices=[OFFER_TICKET], unserved=True)

    async def _prefill(self, context: ToolContext) -> Arguments:
        """An extension counts from the present end."""
        found = await from_message(self.entry, self.staff, context)
        if last := field_of(self.entry.settings, "end_date"):
            way = await self._way(await self._filled(context, found))
            ends = await way.ends() if isinstance(way, ByGroup) else None
            if ends and (until := days_in(context.message, today(), ends.date()).until):
                found[last.name] = until.isoformat()
        return found

    async def _authorize(self, context: ToolContext, arguments: Arguments) -> None:
        filled, settings = await self._filled(context, arguments), self.entry.settings
        if settings.managers_only:
            await self._require_manager(filled)
        listed = self.entry.listed_group(filled.item)
        await group_for(listed, self.powers)
        if other := filled.other:
            if not other.active and not settings.disables_on:
                raise RefusedError(say("catalog.has_left", person=other.name))
            if listed and not other.admitted_by(settings.groups):
                raise RefusedError(say("catalog.not_open_to", person=other.name, item=listed.name))
        # A form is shown with its faults, so that they can be put right in it.
        if context.action_id and (problems := self._problems(filled)):
            raise form_error(self.tool.schema, problems)

    async def _require_manager(self, filled: Filled) -> None:
        caller, settings = filled.context.caller, self.entry.settings
        if settings.disables_on and filled.is_own:
            raise RefusedError(say("catalog.not_about_yourself"))
        if self.staff.stands_in(caller, settings.as_managers):
            return
        if filled.other and filled.other.manager_id != caller.id:
            raise RefusedError(say("catalog.not_their_manager", person=filled.other.name))
        if not filled.other and not await self.staff.is_manager(caller, settings.as_managers):
            raise RefusedError(say("catalog.managers_only", title=translated(self.entry.title)))

    def _problems(self, filled: Filled) -> dict[str, str]:
        problems, whom = {}, self.entry.whom_field
        # A ticket can be for somebody who is not in the directory yet.
        must_be_known = whom and (whom.name != FOR_WHOM or self.entry.listed_group(filled.item))
        # But not for "her" or "manager", by which nobody could be found.
        is_nameless = isinstance(filled.whom, Stranger) and is_no_name(filled.whom.words)
        if whom and whom.type == "person" and (must_be_known or is_nameless) and not filled.person:
            problems[whom.name] = say("catalog.unknown_person")
        last = field_of(self.entry.settings, "end_date")
        if last and filled.until and filled.end_of(filled.until) <= now():
            problems[last.name] = say("catalog.day_is_over")
        return problems

    async def _whom(self, context: ToolContext, arguments: Arguments) -> str:
        filled = await self._filled(context, arguments)
        return full_name(filled.other) if filled.other else filled.name

    async def _advise(self, context: ToolContext, arguments: Arguments) -> ToolResult | None:
        filled = await self._filled(context, arguments)
        way = await self._way(filled)
        whom = self.entry.whom_field
        # It won't become a ticket either, so the form must not say so.
        is_unknown = whom and filled.name and whom.name in self._problems(filled)
        said = [
            unlisted_wish(self.entry, context),
            say("catalog.unknown_person") if is_unknown else await way.advice(filled),
            say("catalog.will_be_told", person=plain(filled.name)) if filled.other else "",
        ]
        if choices := self._near(filled):
            said.append(say("catalog.or_one_of_these"))
        text = " ".join(filter(None, said))
        return ToolResult(text, choices=choices) if text else None

    def _near(self, filled: Filled) -> list[Choice]:
        """The listed groups that may be meant, each as this form with that one in it."""
        item, names = item_field(self.entry.settings), self._given_by_desk
        if not item or item.choices or self.entry.listed_group(filled.item):
            return []
        near = named_in(filled.item, ["", *names]) if filled.item else names
        return [
            Choice(
                label=name,
                message=name,
                intent=self.tool.name,
                arguments=filled.arguments | {item.name: name},
            )
            for name in near[:MOST_SHOWN]
        ]

    async def _approval(self, context: ToolContext, arguments: Arguments) -> list[Approval]:
        filled, settings = await self._filled(context, arguments), self.entry.settings
        listed, named = self.entry.listed_group(filled.item), settings.approvers_of(arguments)
        if listed and listed.approver is not None:
            own = [listed.approver] if isinstance(listed.approver, str) else listed.approver
            named = list(filter(None, own))
        group = await group_for(listed, self.powers)
        steps = []
        for approver in named:
            # Without `adds_to`, "owner" is the name of a group, as any other word is.
            if approver != OWNER or not settings.adds_to:
                steps.append(Approval(approver, on_behalf_of=filled.other))
            elif group:
                steps.append(Approval(group.owners, on_behalf_of=filled.other))
        if accounts := await ByChecklist(self.filing, self.powers).to_disable(filled):
            note = say(
                "catalog.confirm_disabling",
                accounts=", ".join(plain(account.username) for account in accounts),
                moment=filled.end_of(filled.day(settings.disables_on) or today()),
            )
            desk = await self.staff.directory.members(self.staff.service_desk_group)
            # A service desk of one can't confirm its own request.
            is_alone = [member.id for member in desk] == [context.caller.id]
            confirmer = MANAGER if is_alone else SERVICE_DESK
            steps.append(Approval(confirmer, note=note, on_behalf_of=filled.other))
        return steps


def _without_blank_person(arguments: Arguments) -> Arguments:
    return {name: v for name, v in arguments.items() if v is not None or name != FOR_WHOM}
