"""What a request says about people, systems, tickets and urgency, as far as the desk knows them."""

import calendar
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, pairwise

from deskhand.core.accounts import AccountKind, Accounts
from deskhand.core.directory import Directory
from deskhand.core.people import Account, Caller, Person
from deskhand.core.reading import Mentions, Stranger
from deskhand.core.tickets import Priority
from deskhand.understanding.names import affirmed, as_sentence, is_among, name_in, words_in
from deskhand.understanding.tagger import Tags

MOST_LOOKUPS = 4
# A wrong guess that it is somebody else costs a question, and the other one a wrong form.
_PERSON_FROM, _MAY_BE_PERSON_FROM = 0.42, 0.15
_ORDERED_FOR_FROM = 0.55
"""An order often names somebody else in passing, as in "the same as Ann has"."""
_THING_FROM = 0.4
_PRIORITY_FROM = 0.3

_OTHER_NAMES: dict[AccountKind, str] = {
    "sap": "sap sapgui gui fiori erp ecc s4 4hana s4hana hana prd production",
    "active_directory": "windows win win10 win11 ad active directory domain network computer pc "
    "laptop notebook desktop workstation machine",
    "entra": "entra azure microsoft ms office 365 o365 m365 outlook email mail webmail teams "
    "onedrive sharepoint",
}
_TIMES = {*calendar.month_name, *calendar.day_name} - {"April", "May", "June", "August"}
_ANY_ACCOUNT = {"user", "account", "login", "logon", "password"}
EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")
_TICKET = re.compile(
    r"(?:\b(?:ticket|incident|case|request)\s*(?:number|no\.?|nr\.?|id)?\s*[:#]?\s*|#)"
    r"((?:[A-Za-z]{2,6}-?|[A-Za-z][A-Za-z0-9]{1,9}-)?\d+)\b|\b((?:INC|REQ|RITM|SR)-?\d+)\b",
    re.I,
)
_NUMBER = re.compile(r"(?<![\w.,/-])(\d{3,})(?![\w/-]|[.,]\d)")
_WHOLE_ID = re.compile(r"\b[0-9A-F]{8}(?:-[0-9A-F]{4}){3}-[0-9A-F]{12}\b")
_SHORT_ID = re.compile(r"\b[0-9A-F]{8}\b")
_EDGES = " \t\n,.:;!-–—"


@dataclass(frozen=True)
class Several(Stranger):
    """It may mean more than one person, as in "Ann leaves and Bo takes over", so the desk asks.

    With only one named, the other is the writer.
    """

    named: Sequence[Person | Stranger]


@dataclass(frozen=True)
class Known:
    directory: Directory
    systems: Mapping[str, Accounts]

    def mentions(self, tags: Tags) -> Mentions:
        content = tags.content().strip(_EDGES)
        found = Mentions(
            systems=self._systems_in(affirmed(tags.text[:1000])),
            ticket=ticket_in(tags.text),
            priority=_priority(tags),
            content=as_sentence(content),
        )
        thing = tags.part("thing", _THING_FROM)
        is_meant = thing and thing in affirmed(tags.text)
        return self.naming(thing, found) if is_meant else found

    def naming(self, thing: str, mentions: Mentions) -> Mentions:
        known = {name for names in self._names.values() for name in names} | _ANY_ACCOUNT
        is_known = all(len(w) < 2 or w.isdigit() or is_among(w, known) for w in words_in(thing))
        systems = self._systems_in(thing)
        return replace(mentions, thing=thing, systems=systems, names_other_system=not is_known)

    async def person(
        self, tags: Tags, caller: Caller, *, is_order: bool = False
    ) -> Person | Stranger | None:
        """Whom it is about. This fills in a form; rights are checked apart from it."""
        bar, lowest = (_ORDERED_FOR_FROM,) * 2 if is_order else (_PERSON_FROM, _MAY_BE_PERSON_FROM)
        words, stretches = tags.part("person", bar), tags.people(bar)
        if stretches[1:] and len(named := await self._each_of(stretches, caller)) > 1:
            return Several(words, named)
        # "Colin Smith" is not the Colin whom the directory has.
        words = next((one for one in stretches if words and one.startswith(words)), words)
        for attribute, value in islice(_ways_to_find(tags, words, lowest), MOST_LOOKUPS):
            found = await self._find(attribute, value)
            if len(ids := {person.id for person in found}) > 1 or (not ids and "@" in value):
                return Stranger(value)
            if ids and caller.id not in ids:
                return found[0]
            if ids and value.casefold() in words.casefold():
                return None
        is_own_name = set(words_in(words)) <= set(words_in(caller.name))
        if is_own_name:
            return None
        # "For November" has the capital of a name. Months that are also names stay names.
        stranger = None if words.title() in _TIMES else Stranger(words)
        return await self._report_called(words, caller) or stranger

    async def _find(self, attribute: str, value: str) -> Sequence[Person]:
        if attribute != "account":
            return await self.directory.find(attribute, value)
        accounts = (Account(system, value) for system in self.systems)
        return [one for account in accounts for one in await self.directory.owners(account)]

    async def _each_of(self, stretches: Sequence[str], caller: Caller) -> list[Person | Stranger]:
        """The different people that they name, besides the caller."""
        named: list[Person | Stranger] = []
        taken = set(words_in(f"{caller.name} {caller.email}"))
        for name in sorted(filter(None, map(name_in, stretches)), key=len, reverse=True):
            if set(words_in(name)) <= taken or len(named) == MOST_LOOKUPS:
                continue
            found = await self._find("email" if "@" in name else "name", name)
            found = found or await self._find("account", name)
            one = found[0] if len(found) == 1 else await self._report_called(name, caller)
            if one is None:
                named.append(Stranger(name))
            elif one.id != caller.id and one not in named:
                named.append(one)
            taken |= set(words_in(f"{name} {one.name if one else ''}"))
        return named

    async def _report_called(self, words: str, caller: Caller) -> Person | None:
        """A manager calls their own people by a first name."""
        reports = await self.directory.reports(caller)
        called = [one for one in reports if words_in(one.name)[:1] == words_in(words)]
        return called[0] if len(called) == 1 else None

    def _systems_in(self, text: str) -> list[str]:
        said = words_in(text)
        counts = {key: sum(is_among(w, own) for w in said) for key, own in self._names.items()}
        return [key for key, count in counts.items() if count == max(1, *counts.values())]

    @cached_property
    def _names(self) -> dict[str, set[str]]:
        """The words by which people call each system."""
        kinds = {system.kind for system in self.systems.values()}
        names = {}
        for key, system in self.systems.items():
            others = _OTHER_NAMES[system.kind]
            # Without a cloud account, "my Outlook password" is the directory's, and the reverse.
            if system.kind != "sap" and not {"active_directory", "entra"} <= kinds:
                others = f"{_OTHER_NAMES['active_directory']} {_OTHER_NAMES['entra']}"
            names[key] = set(words_in(f"{key} {system.label} {others}"))
        return names


def ticket_in(text: str) -> str | None:
    if found := _TICKET.search(text):
        return (found[1] or found[2]).upper()
    return found[1] if (found := _NUMBER.search(text)) else None


def key_id_in(text: str) -> str | None:
    """The whole id or its first eight characters, unless the text holds several."""
    found = set(_WHOLE_ID.findall(text.upper()) or _SHORT_ID.findall(text.upper()))
    # Eight digits may as well be a date or a phone number.
    likely = {each for each in found if not each.isdigit()} or found
    return str(likely.pop()) if len(likely) == 1 else None


def _priority(tags: Tags) -> Priority | None:
    urgency, no_hurry = (tags.part(kind, _PRIORITY_FROM) for kind in ("urgent", "low"))
    if urgency and urgency not in affirmed(tags.text):
        return "low"
    if urgency and (level := _calm_level(tags.text, urgency)):
        return level
    if urgency and tags.scores["urgent"].max() >= tags.scores["low"].max():
        return "high" if "high" in words_in(urgency) else "urgent"
    # A ticket that is wrongly put last costs more than one that is left at normal.
    return "low" if no_hurry and not urgency else None


def _calm_level(text: str, urgency: str) -> Priority | None:
    """In "low priority", the second word sounds urgent, and the first is the name of a level."""
    said = words_in(text.partition(urgency)[0].rstrip().rpartition(" ")[2] + f" {urgency}")
    is_level = "priority" in said and not {"high", "urgent"} & set(said)
    levels: tuple[Priority, ...] = ("low", "normal")
    return next((level for level in levels if is_level and level in said), None)


def _ways_to_find(tags: Tags, whole: str, bar: float) -> Iterator[tuple[str, str]]:
    yield from (("email", address) for address in EMAIL.findall(tags.text))
    words = [
        (word[0], score) for word, score in zip(tags.words, tags.scores["person"], strict=True)
    ]
    if whole:
        yield "name", " ".join(whole.split())
    for (first, one), (last, other) in pairwise(words):
        if min(one, other) >= bar and f"{first} {last}" != whole:
            yield "name", f"{first} {last}"
    yield from (("account", word) for word, score in words if score >= bar)
