"""The terminal: replies drawn with Rich, and forms as prompts."""

import asyncio
import re
import threading
from concurrent.futures import Future
from itertools import chain, repeat

from rich.console import Console
from rich.markdown import Markdown
from rich.table import Table as Grid

from deskhand.channels.secret_words import secret_words
from deskhand.core.amounts import figure_name
from deskhand.core.errors import DeskhandError, InvalidInputError
from deskhand.core.people import Caller
from deskhand.core.reply import (
    ActionState,
    ActionView,
    Choice,
    Citation,
    Related,
    Reply,
    Table,
    Verb,
)
from deskhand.core.tool import Arguments
from deskhand.desk.desk import Desk

ROWS_SHOWN = 50
_VERBS = {
    "approve": "Approve",
    "reject": "Reject",
    "ask": "Ask a question",
    "answer": "Answer",
    "change": "Change",
    "cancel": "Cancel request",
}
# Text from documents, tickets and models must not drive the terminal.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Terminal:
    def __init__(self, desk: Desk, caller: Caller) -> None:
        self._desk = desk
        self._caller = caller
        self._console = Console(markup=False, emoji=False, highlight=False)
        self._choices: dict[str, Choice | tuple[Verb, ActionView]] = {}
        """The buttons shown since the last message, by the number that picks each."""

    async def chat(self) -> None:
        conversation = await self._desk.conversations.start(self._caller)
        self._say(f"Writing as {self._caller.name}. End with Ctrl-D or “exit”.", "dim")
        self._say("To pick from a numbered list, type the number.", "dim")
        try:
            while (line := await self._read("\nYou: ")).casefold() not in ("exit", "quit"):
                if isinstance(picked := self._choices.get(line), tuple):
                    await self._press(*picked)
                elif line:
                    await self._exchange(conversation.id, picked.message if picked else line)
        except EOFError:
            self._console.print()

    def show_alone(self, reply: Reply) -> None:
        """A reply that the person can't answer here."""
        for part in (reply, *reply.then):
            self._show(part)
            if part.action and "confirm" in part.action.verbs:
                self._say("Confirm it in the web chat, or ask again in `deskhand chat`.", "dim")
            elif part.action and part.action.verbs:
                self._say(f"Its id, for `deskhand actions`: {part.action.id}", "dim")

    def show_line(self, reply: Reply) -> None:
        line = f"{reply.text} {'; '.join(map(_place, reply.related))}"
        print(_printable(" ".join(line.split())), flush=True)

    async def _exchange(self, conversation_id: str, text: str) -> None:
        try:
            reply = await self._desk.take_message(self._caller, conversation_id, text)
            self._choices.clear()
            for part in (reply, *reply.then):
                self._show(part)
                if part.action and "confirm" in part.action.verbs:
                    self._show(await self._fill_in(part.action))
        except DeskhandError as error:
            self._say(str(error), "red")

    async def _press(self, verb: Verb, action: ActionView) -> None:
        try:
            self._show(await self._pressed(verb, action))
        except DeskhandError as error:
            self._say(str(error), "red")

    async def _pressed(self, verb: Verb, action: ActionView) -> Reply:
        actions, caller = self._desk.actions, self._caller
        match verb:
            case "approve" | "reject":
                reason = await self._read("Anything to tell the requester? ")
                approved = verb == "approve"
                return await actions.decide(caller, action.id, approved=approved, reason=reason)
            case "ask":
                return await actions.ask(caller, action.id, await self._read("Your question: "))
            case "answer":
                return await actions.answer(caller, action.id, await self._read("Your answer: "))
            case "change":
                edited = await self._edited(action, action.arguments)
                return await actions.change(caller, action.id, edited)
        return await actions.cancel(caller, action.id)

    async def _fill_in(self, form: ActionView) -> Reply:
        values = dict(form.arguments)
        editable = form.state is ActionState.PROPOSED
        while True:
            answer = (await self._read("Confirm, edit or cancel? [y/e/N] ")).casefold()
            if answer in ("e", "edit") and editable:
                values = await self._edited(form, values)
            elif answer not in ("y", "yes", "confirm"):
                return await self._desk.actions.cancel(self._caller, form.id)
            else:
                try:
                    return await self._desk.actions.confirm(self._caller, form.id, values)
                except InvalidInputError as error:
                    self._say(str(error), "red")

    async def _edited(self, form: ActionView, values: Arguments) -> Arguments:
        edited = dict(values)
        for field in form.fields:
            options = f" ({', '.join(field.options)})" if field.options else ""
            if typed := await self._read(
                f"{field.label}{options} [{values.get(field.name, '')}]: "
            ):
                edited[field.name] = typed
        return edited

    def _show(self, reply: Reply) -> None:
        self._console.print(Markdown(_printable(reply.text), hyperlinks=False))
        for table in reply.tables:
            self._show_table(table)
        for number, citation in enumerate(reply.citations, 1):
            changed = (
                f", last changed {citation.changed_at:%d %B %Y}" if citation.changed_at else ""
            )
            self._say(f"[{number}] {_place(citation)}{changed}", "dim")
        for image in reply.images:
            self._say(f"Picture, in the web chat: {image.url}", "dim")
        if reply.action and reply.action.verbs:
            self._show_action(reply.action)
        if reply.secret:
            self._say(f"{secret_words(reply, 'name')}: {reply.secret}", "bold")
        for choice, article in zip(reply.choices, chain(reply.related, repeat(None)), strict=False):
            key = str(len(self._choices) + 1)
            self._choices[key] = choice
            self._say(f"  {key}. {_place(article) if article else choice.label}", "cyan")

    def _show_action(self, action: ActionView) -> None:
        self._say(action.title, "bold")
        for field in action.fields:
            self._say(f"  {field.label}: {action.arguments.get(field.name, '')}")
            if field.help and action.state is ActionState.PROPOSED:
                self._say(f"    {field.help}", "dim")
        for detail in action.details:
            self._say(f"  {detail.label}: {detail.value}")
        for file in action.files:
            self._say(f"  File: {file.name}")
        # A form is asked about at once.
        for verb in () if "confirm" in action.verbs else action.verbs:
            key = str(len(self._choices) + 1)
            self._choices[key] = verb, action
            self._say(f"  {key}. {_VERBS[verb]}", "cyan")

    def _show_table(self, table: Table) -> None:
        grid = Grid()
        for column in table.columns:
            grid.add_column(_printable(column), overflow="fold")
        for row in table.rows[:ROWS_SHOWN]:
            cells = zip(row, map(table.money.get, table.columns), strict=False)
            grid.add_row(*(_printable(_cell(*cell)) for cell in cells))
        self._console.print(grid)
        if table.truncated or len(table.rows) > ROWS_SHOWN:
            self._say("There are more rows than these.", "dim")
        if table.sql:
            self._say(table.sql, "dim")
        if table.data_updated_at:
            self._say(f"Data as of {table.data_updated_at:%d %B %Y}", "dim")

    def _say(self, text: str, style: str | None = None) -> None:
        self._console.print(_printable(text), style=style, soft_wrap=True)

    async def _read(self, prompt: str) -> str:
        # A daemon thread, since the loop's own pool would wait for Enter after Ctrl-C.
        line: Future[str] = Future()
        line.set_running_or_notify_cancel()

        def read() -> None:
            try:
                line.set_result(input(_printable(prompt)))
            except Exception as error:
                line.set_exception(error)

        threading.Thread(target=read, daemon=True).start()
        return (await asyncio.wrap_future(line)).strip()


def _cell(value: object, currency: str | None) -> str:
    if isinstance(value, float) or (isinstance(value, int) and currency is not None):
        return str(round(value, 10)) if currency is None else figure_name(value, currency)
    return "" if value is None else str(value)


def _place(article: Citation | Related) -> str:
    names = dict.fromkeys(filter(None, [article.title, article.section]))
    return f"{', '.join(names)} ({article.source})"


def _printable(text: str) -> str:
    return _CONTROL.sub("", text)
