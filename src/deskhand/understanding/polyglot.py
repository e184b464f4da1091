"""Hands a message to the reader for its language.

The other languages share one reader. It learns from the same English examples, through a model that
puts a sentence and its translation in the same place.
"""

import asyncio
from dataclasses import dataclass, replace

from deskhand.core.reading import DESK, QUESTION, UNREAD, Intent, Reading, Request
from deskhand.core.reply import Choice
from deskhand.core.sentences import ENGLISH
from deskhand.models.prepared import Prepared
from deskhand.understanding.context import Context
from deskhand.understanding.language import Teller
from deskhand.understanding.odds import Odds
from deskhand.understanding.reader import Reader

_NEED_NO_MEANING = ("button", "corrected", "syntax", "phrase")
_NO_CONTEXT = Context()


@dataclass(frozen=True, kw_only=True)
class Polyglot(Reader):
    """It reads English itself."""

    teller: Teller
    others: Prepared[Reader] | None

    async def read(self, text: str, context: Context = _NO_CONTEXT) -> Reading:
        reading, reader = await asyncio.to_thread(self._read_locally, text, context)
        if reader:
            return await reader.with_outside_help(reading, context)
        request = reading.requests[0]
        if self.model and request.intent and request.intent.name == UNREAD:
            unread = replace(request, arguments={})
            read = await self.with_model(self.model, unread, context, translates=True)
            request = request if read is unread else read
        return replace(reading, requests=[request])

    async def read_press(self, choice: Choice, context: Context) -> Request:
        _, reader = await asyncio.to_thread(self._reader_for, choice.text or "", _NO_CONTEXT)
        return await Reader.read_press(reader or self, choice, context)

    def read_locally(self, text: str, context: Context = _NO_CONTEXT) -> Reading:
        return self._read_locally(text, context)[0]

    def glance(self, text: str) -> Odds:
        return Reader.glance(self._reader_for(text, _NO_CONTEXT)[1] or self, text)

    def _read_locally(self, text: str, context: Context) -> tuple[Reading, Reader | None]:
        language, reader = self._reader_for(text, context)
        if reader is None:
            return self._unread(text, language, context), None
        return replace(Reader.read_locally(reader, text, context), language=language), reader

    def _reader_for(self, text: str, context: Context) -> tuple[str, Reader | None]:
        choice = context.pressed(text)
        language = self.teller.read_as((choice.text or "") if choice else text)
        if choice and choice.text is None and self.teller.speaks_another():
            # A ticket takes its problem from what was written before.
            language = self.teller.read_as(context.earlier[-1].text if context.earlier else "")
        if language == ENGLISH:
            return language, self
        is_listed = language in self.teller.languages.codes
        other = self.others.if_ready() if self.others and is_listed else None
        return language, other or (self if choice else None)

    def _unread(self, text: str, language: str, context: Context) -> Reading:
        request = Reader.read_locally(self, text, context).requests[0]
        if request.method in _NEED_NO_MEANING:
            return Reading([request], language=language)
        if context.blank_form:
            return Reading([self.as_content(context.blank_form, text, context)], language=language)
        if context.agent and context.agent not in (DESK, QUESTION):
            return Reading([Request(text=text, agent=context.agent, method="chosen")], (), language)
        unread = Request(text=text, intent=Intent(name=UNREAD), arguments={"language": language})
        return Reading([unread], language=language)
