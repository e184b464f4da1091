"""Password resets and unlocks."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import timedelta
from typing import Any, ClassVar, Literal

from pydantic import Field, create_model

from deskhand.core.accounts import Accounts, AccountStatus, TemporaryPassword
from deskhand.core.clock import now
from deskhand.core.directory import Directory
from deskhand.core.errors import DeskhandError, RefusedError
from deskhand.core.markdown import plain
from deskhand.core.people import Account, Caller, Person
from deskhand.core.reply import OFFER_TICKET, Choice
from deskhand.core.sentences import say
from deskhand.core.tool import (
    ARGUMENTS_CONFIG,
    Approval,
    Arguments,
    Tool,
    ToolContext,
    ToolResult,
    validator,
)
from deskhand.settings import Settings
from deskhand.store import actions
from deskhand.store.database import Database
from deskhand.tools.account_rights import AccountRights, require_changeable
from deskhand.tools.which_account import AccountFinder


def account_tools(
    systems: Mapping[str, Accounts], directory: Directory, database: Database, settings: Settings
) -> list[Tool]:
    rules = settings.operations
    rights = AccountRights(directory, rules.act_for_others, settings.service_desk_group)
    finder = AccountFinder(systems, rights)
    sap = {name: system for name, system in systems.items() if system.kind == "sap"}
    others = {name: system for name, system in systems.items() if name not in sap}
    limit = (database, rules.resets_per_day)
    return [
        Reset("reset_sap_password", sap, finder, rules.sap_password_approver, *limit).tool(
            say("account.reset_sap"), "Reset an SAP password."
        ),
        Reset("reset_password", others, finder, rules.password_approver, *limit).tool(
            say("account.reset"),
            "Reset a Windows, Active Directory or Microsoft 365 password.",
        ),
        Unlock("unlock_account", systems, finder, "").tool(
            say("account.unlock"), "Unlock an account that failed logons have locked."
        ),
    ]


@dataclass(frozen=True)
class AccountChange(ABC):
    name: str
    systems: Mapping[str, Accounts]
    finder: AccountFinder
    approver: str
    yields_secret: ClassVar[bool] = False

    def tool(self, title: str, description: str) -> Tool:
        fields: dict[str, Any] = {}
        labels = "; ".join(f"{name}: {system.label}" for name, system in self.systems.items())
        if len(self.systems) == 1:
            where = say("account.username_help", label=next(iter(self.systems.values())).label)
        else:
            where = say("account.username_help_any_system")
        if len(self.systems) > 1:
            fields["system"] = (Literal[tuple(self.systems)], Field(description=labels))
        username = Field(
            title=say("account.username"), description=where, min_length=1, max_length=256
        )
        fields["username"] = (str, username)
        model = create_model(self.name, __config__=ARGUMENTS_CONFIG, **fields)
        return Tool(
            name=self.name,
            title=title,
            description=description,
            schema=model.model_json_schema(),
            validate=validator(model),
            run=self.run,
            changes=True,
            yields_secret=self.yields_secret,
            offered_to=lambda caller: any(a.system in self.systems for a in caller.accounts),
            family="password" if self.yields_secret else "",
            systems=list(self.systems),
            whom=self.whom,
            clarify=self.clarify,
            prefill=self.prefill,
            authorize=self.authorize,
            approval=self.approval,
            verify=None if self.yields_secret else self.verify,
        )

    @abstractmethod
    async def run(self, context: ToolContext, arguments: Arguments) -> ToolResult: ...

    @abstractmethod
    def button(self, account: Account, label: str, owner: str) -> Choice:
        """`owner` is the address of the person whose account it is, or empty for the caller."""

    async def verify(self, context: ToolContext, arguments: Arguments) -> ToolResult | None:
        return None

    async def narrowed(self, accounts: list[Account]) -> list[Account]:
        return accounts

    async def clarify(self, context: ToolContext) -> ToolResult | None:
        mentions = context.request.mentions
        if self.finder.names_other_system(context) and not mentions.systems:
            own = [] if context.request.about else self.finder.accounts_of(context.caller)
            why = say("account.other_system", thing=plain(mentions.thing))
            return self._not_mine(why, self._buttons(own))
        if question := self._whose(context):
            return question
        if (person := self.finder.person_meant(context)) is None:
            return None
        accounts = await self.narrowed(self.finder.accounts_meant(person, context))
        if not accounts:
            if self.systems and context.caller.in_any(self.finder.rights.act_for_others):
                return None
            return self._not_mine(no_such_account(context, person))
        is_clear = len(accounts) == 1 and not self.finder.names_other_system(context)
        if is_clear and self._serves(accounts[0]):
            return None
        choices = self._buttons(accounts, "" if person.id == context.caller.id else person.email)
        which = say("account.which") if len(accounts) > 1 else say("account.this_one")
        return ToolResult(which, choices=[*choices, OFFER_TICKET], asks=True)

    async def prefill(self, context: ToolContext) -> Arguments:
        if context.request.arguments or (person := self.finder.person_meant(context)) is None:
            return {}
        accounts = [a for a in self.finder.accounts_meant(person, context) if self._serves(a)]
        if accounts := await self.narrowed(accounts):
            return asdict(accounts[0])
        if self.systems and context.caller.in_any(self.finder.rights.act_for_others):
            return {}
        raise RefusedError(no_such_account(context, person))

    async def whom(self, context: ToolContext, arguments: Arguments) -> str:
        if "username" not in arguments or ("system" not in arguments and len(self.systems) > 1):
            return ""
        owners = await self.finder.rights.other_owners(context.caller, self.account_in(arguments))
        return ", ".join(owner.name for owner in owners) or context.caller.name

    async def authorize(self, context: ToolContext, arguments: Arguments) -> None:
        username, rights = str(arguments.get("username", "")), self.finder.rights
        if username and "system" not in arguments and len(self.systems) > 1:
            if not any(context.caller.owns(Account(system, username)) for system in self.systems):
                rights.require_for_anyone(context.caller)
        elif username:
            account = self.account_in(arguments)
            await rights.require(context.caller, account)
            await self.require_allowed(context, account, await self.status(account))

    async def approval(self, context: ToolContext, arguments: Arguments) -> Approval | None:
        account = self.account_in(arguments)
        return await self.finder.rights.approval(context.caller, account, self.approver)

    async def require_allowed(
        self, context: ToolContext, account: Account, status: AccountStatus
    ) -> None:
        require_changeable(account, status)

    def account_in(self, arguments: Arguments) -> Account:
        system = arguments.get("system") or next(iter(self.systems), "")
        if system not in self.systems:
            raise RefusedError(say("account.no_system"))
        return Account(system, str(arguments["username"]))

    async def status(self, account: Account) -> AccountStatus:
        return await self.finder.systems[account.system].status(account.username)

    def named(self, account: Account) -> str:
        return say(
            "account.named",
            username=plain(account.username),
            system=plain(self.systems[account.system].label),
        )

    async def notices(
        self, caller: Caller, account: Account, news: Callable[[], str]
    ) -> list[tuple[str, Callable[[], str]]]:
        """What the owners are told, when somebody else asked."""

        def text() -> str:
            return news() + " " + say("account.if_unexpected")

        return [(o.id, text) for o in await self.finder.rights.other_owners(caller, account)]

    def _whose(self, context: ToolContext) -> ToolResult | None:
        choices = [
            button.model_copy(update={"label": f"{person.name}, {button.label}"})
            for person in self.finder.people_to_choose(context)
            for button in self._buttons(self._may_mean(person, context), person.email)
        ]
        question = ToolResult(say("account.which"), choices=[*choices, OFFER_TICKET], asks=True)
        return question if choices else None

    def _may_mean(self, person: Person, context: ToolContext) -> list[Account]:
        return list(filter(self._serves, self.finder.accounts_meant(person, context)))

    def _buttons(self, accounts: list[Account], owner: str = "") -> list[Choice]:
        return [self.button(a, self.finder.systems[a.system].label, owner) for a in accounts]

    def _not_mine(self, why: str, others: Sequence[Choice] = ()) -> ToolResult:
        labels = ", ".join(plain(system.label) for system in self.finder.systems.values())
        connected = (
            say("account.connected_to", systems=labels) if labels else say("account.not_connected")
        )
        return ToolResult(f"{why} {connected}", choices=[OFFER_TICKET, *others], unserved=True)

    def _serves(self, account: Account) -> bool:
        return account.system in self.systems


def no_such_account(context: ToolContext, person: Person) -> str:
    if person.id == context.caller.id:
        return say("account.none_for_you")
    return say("account.none_for_them", name=plain(person.name))


@dataclass(frozen=True)
class Reset(AccountChange):
    database: Database
    per_day: int
    yields_secret = True

    def button(self, account: Account, label: str, owner: str) -> Choice:
        is_sap = self.finder.systems[account.system].kind == "sap"
        username = account.username
        if owner:
            message = say(
                "account.reset_theirs_message", system=label, username=username, owner=owner
            )
        else:
            message = say("account.reset_message", system=label, username=username)
        return Choice(
            label=f"{label}: {username}",
            message=message,
            intent="reset_sap_password" if is_sap else "reset_password",
            arguments=asdict(account),
        )

    async def prefill(self, context: ToolContext) -> Arguments:
        arguments = await super().prefill(context)
        if arguments and context.caller.owns(account := self.account_in(arguments)):
            masters = [
                own
                for own in self.finder.accounts_of(context.caller)
                if self._serves(own) and self.systems[own.system].kind == "active_directory"
            ]
            if masters and account not in masters and (await self.status(account)).synced:
                return asdict(masters[0])
        return arguments

    async def require_allowed(
        self, context: ToolContext, account: Account, status: AccountStatus
    ) -> None:
        require_changeable(account, status)
        if status.synced:
            raise RefusedError(say("account.synced", username=account.username))
        await self.require_within_limit(context, account)

    async def require_within_limit(self, context: ToolContext, account: Account) -> None:
        recent = await self.database.read(actions.tried_since, self.name, now() - timedelta(days=1))
        others = [arguments for one, arguments in recent.items() if one != context.action_id]
        done = [Account(a.get("system", account.system), a["username"]) for a in others]
        if sum(map(account.matches, done)) >= self.per_day:
            raise RefusedError(
                say("account.reset_limit", username=account.username, limit=self.per_day)
            )

    async def run(self, context: ToolContext, arguments: Arguments) -> ToolResult:
        account = self.account_in(arguments)
        system = self.systems[account.system]

        def news() -> str:
            return say(
                "account.reset_notice",
                account=self.named(account),
                requester=plain(context.caller.name),
            )

        # Before the reset: once there is a password, nothing may keep it from its owner.
        notices = await self.notices(context.caller, account, news)
        password = await system.reset_password(account.username)
        text = reset_receipt(self.named(account), password)
        try:
            if (await self.status(account)).lock == "failed_logons":
                await system.unlock(account.username)
                text += " " + say("account.also_unlocked")
        except DeskhandError:
            text += " " + say("account.maybe_locked")
        return ToolResult(text, secret=password.secret, notices=notices)


def reset_receipt(account: str, password: TemporaryPassword) -> str:
    if not password.confirmed:
        return say("account.reset_unconfirmed", account=account)
    text = say("account.reset_done", account=account)
    if password.in_microsoft_365 == "after_change":
        text += " " + say("account.microsoft_365_after_change")
    elif password.in_microsoft_365 == "after_sync":
        text += " " + say("account.microsoft_365_after_sync")
    return text


class Unlock(AccountChange):
    def button(self, account: Account, label: str, owner: str) -> Choice:
        username = account.username
        if owner:
            message = say(
                "account.unlock_theirs_message", system=label, username=username, owner=owner
            )
        else:
            message = say("account.unlock_message", system=label, username=username)
        return Choice(
            label=f"{label}: {username}",
            message=message,
            intent=self.name,
            arguments=asdict(account),
        )

    async def narrowed(self, accounts: list[Account]) -> list[Account]:
        if len(accounts) < 2:
            return accounts
        return [account for account in accounts if await self._is_locked(account)] or accounts

    async def run(self, context: ToolContext, arguments: Arguments) -> ToolResult:
        account = self.account_in(arguments)
        if self.systems[account.system].kind == "entra":
            return ToolResult(say("account.entra_lockout"), failed=True)
        if (await self.status(account)).lock == "none":
            return ToolResult(say("account.not_locked", account=self.named(account)))
        unlocked = await self._unlocked(context, account)
        await self.systems[account.system].unlock(account.username)
        return unlocked

    async def verify(self, context: ToolContext, arguments: Arguments) -> ToolResult | None:
        account = self.account_in(arguments)
        is_open = (await self.status(account)).lock == "none"
        return await self._unlocked(context, account) if is_open else None

    async def _unlocked(self, context: ToolContext, account: Account) -> ToolResult:

        def news() -> str:
            return say(
                "account.unlock_notice",
                account=self.named(account),
                requester=plain(context.caller.name),
            )

        notices = await self.notices(context.caller, account, news)
        return ToolResult(say("account.unlocked", account=self.named(account)), notices=notices)

    async def _is_locked(self, account: Account) -> bool:
        try:
            return (await self.status(account)).lock != "none"
        except DeskhandError:
            return False  # One system that is down must not hide a lock in another.
