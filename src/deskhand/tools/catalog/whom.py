"""Whom a request is for, and who may ask as their manager."""

from collections.abc import Sequence
from dataclasses import dataclass

from deskhand.core.directory import Directory
from deskhand.core.people import Caller, Person
from deskhand.core.reading import Stranger
from deskhand.core.tool import ToolContext
from deskhand.tools.catalog.filled import full_name
from deskhand.understanding.mentions import EMAIL, Several
from deskhand.understanding.names import name_in, words_in


def person_named(context: ToolContext) -> Person | Stranger | None:
    """A user name may be an ordinary word, and "a new employee" is not whoever signs in as that."""
    about, said = context.request.about, words_in(context.message)
    if not isinstance(about, Person) or about.email.casefold() in context.message.casefold():
        return about
    logins = [one.username.casefold() for one in about.accounts if one.username.casefold() in said]
    is_named = not logins or any(map(name_in, logins)) or set(said) & set(words_in(about.name))
    return about if is_named else Stranger(logins[0])


def is_no_name(words: str) -> bool:
    """Several words, as in "the new intern", may still tell a technician who is meant."""
    return len(words.split()) == 1 and not name_in(words)


def newcomer_in(context: ToolContext) -> str:
    """Of several people, the newcomer is the one whom the directory doesn't have."""
    about = person_named(context)
    if isinstance(about, Several):
        unknown = [one.words for one in about.named if isinstance(one, Stranger)]
        return unknown[0] if len(unknown) == 1 else ""
    return about.name if isinstance(about, Person) else name_in(about.words) if about else ""


@dataclass(frozen=True)
class Staff:
    directory: Directory
    service_desk_group: str

    async def written(self, caller: Caller, text: str) -> Person | Stranger:
        """Whom a form names: by full name, by address, or by both if they agree."""
        if not text.strip():
            return caller
        address = EMAIL.search(text)
        if address is None:
            found = await self.directory.find("name", " ".join(text.split()))
        else:
            rest = set(words_in(text.replace(address[0], "")))
            with_it = await self.directory.find("email", address[0])
            found = [person for person in with_it if rest <= set(words_in(person.name))]
        found = [person for person in found if person.active] or found
        return found[0] if len(found) == 1 else Stranger(text)

    async def in_message(self, context: ToolContext) -> str | None:
        """For a form. Of several people it takes none: their words stand there, to be put right."""
        meant = await self.may_be_meant(context)
        return ", ".join(meant) if meant[1:] else next(iter(meant), None)

    async def may_be_meant(self, context: ToolContext) -> list[str]:
        """Each as a form would name them."""
        about = person_named(context)
        named = about.named if isinstance(about, Several) else [about] if about else []
        meant = [name for one in named for name in await self.called(context.caller, one)]
        return list(dict.fromkeys(meant))

    async def called(self, caller: Caller, one: Person | Stranger) -> list[str]:
        """A first name is enough for somebody in the caller's own team."""
        if isinstance(one, Person):
            return [full_name(one)]
        name = name_in(one.words)
        if said := set(words_in(name)):
            manager = await self.directory.get(caller.manager_id) if caller.manager_id else None
            for head in filter(None, (caller, manager)):
                team = [head, *await self.directory.reports(head)]
                meant = [p for p in team if p.id != caller.id and said <= set(words_in(p.name))]
                if meant:
                    return list(map(full_name, meant))
        return [name or one.words]

    def stands_in(self, caller: Caller, groups: Sequence[str] = ()) -> bool:
        """For any manager."""
        return caller.in_any([self.service_desk_group, *groups])

    async def is_manager(self, caller: Caller, groups: Sequence[str]) -> bool:
        return self.stands_in(caller, groups) or bool(await self.directory.reports(caller))
