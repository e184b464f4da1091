"""Deletes what people wrote, wherever it was copied to: on request, by age, or all of a person's.

A confirmed request outlives its conversation. Once its words go too, it and its audit trail still
say who asked, who approved, which tool ran and how it ended.
"""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, func, select, true

from deskhand.core.clock import now
from deskhand.core.markdown import plain
from deskhand.core.reply import ActionState
from deskhand.store import (
    actions,
    alerts,
    chat_work,
    chats,
    checklists,
    conversations,
    files,
    marks,
    messages,
    tasks,
)
from deskhand.store.actions import ENDED, ERASED, Action
from deskhand.store.audit import Entry, audit
from deskhand.store.conversations import Conversation
from deskhand.store.images import images
from deskhand.store.problem_reports import problem_reports
from deskhand.store.schema import all_tables

_a, _c, _m = actions.actions.c, conversations.conversations.c, messages.messages.c
_HAS_WORDS = _a.outcome != ERASED
_HAS_ENDED = _a.state.in_(ENDED)
_IS_ORPHAN = (_a.conversation_id != "") & ~select(_c.id).where(_c.id == _a.conversation_id).exists()


def delete_conversation(connection: Connection, conversation_id: str) -> None:
    for conversation in conversations.where(connection, _c.id == conversation_id):
        alerts.remove_deleted_quotes(connection, _delete(connection, conversation))


def erase_person(connection: Connection, person_id: str) -> None:
    _forget(connection, _a.requester_id == person_id)
    lanes = [person_id, *chats.user_ids_of(connection, person_id)]
    chat_work.drop(connection, chat_work.chat_work.c.lane.in_(lanes))
    quoting: set[datetime] = set()
    for conversation in conversations.where(connection, _c.owner_id == person_id):
        quoting |= _delete(connection, conversation)
    alerts.remove_deleted_quotes(connection, quoting)
    for table in all_tables().sorted_tables:
        if "person_id" in table.c:
            connection.execute(table.delete().filter_by(person_id=person_id))


def erasures(connection: Connection) -> list[Entry]:
    """Of people, from the audit trail."""
    query = select(audit).filter_by(event="person_erased").order_by(audit.c.id)
    return [Entry(*row) for row in connection.execute(query)]


def repeat_later_erasures(backup: Connection, erased: Sequence[Entry]) -> None:
    """Each keeps its own time, so that it doesn't reach into a later backup."""
    taken_at = backup.scalar(select(func.max(audit.c.at)))
    for entry in erased:
        if taken_at is None or entry.at > taken_at:
            erase_person(backup, entry.subject_id)
            backup.execute(audit.insert(), {k: v for k, v in entry._asdict().items() if k != "id"})


def begun_before(connection: Connection, moment: datetime, after_id: str, limit: int) -> list[str]:
    """The ids of conversations that may hold a message older than this, in order."""
    query = select(_c.id).where(_c.created_at < moment, _c.id > after_id)
    return list(connection.scalars(query.order_by(_c.id).limit(limit)))


def delete_before(connection: Connection, conversation_ids: list[str], moment: datetime) -> None:
    """A private chat is one conversation for years, so one that is in use loses its start."""
    quoting: set[datetime] = set()
    for conversation in conversations.where(connection, _c.id.in_(conversation_ids)):
        if conversation.updated_at < moment:
            quoting |= _delete(connection, conversation)
            _forget(connection, _a.conversation_id == conversation.id, _HAS_ENDED)
        else:
            quoting |= _delete_start(connection, conversation.id, moment)
    alerts.remove_deleted_quotes(connection, quoting)


def forget_requests_before(connection: Connection, moment: datetime, limit: int) -> int:
    """A confirmed request keeps its words until it has ended. Gives how many lost theirs."""
    is_old = (_HAS_ENDED & (_a.updated_at < moment)) | (~_a.confirmed & (_a.created_at < moment))
    return _forget(connection, _a.id.in_(select(_a.id).where(_HAS_WORDS, is_old).limit(limit)))


def delete_other_words_before(connection: Connection, moment: datetime) -> None:
    connection.execute(problem_reports.delete().where(problem_reports.c.at < moment))
    checklists.delete_before(connection, moment)
    tasks.delete_ended_before(connection, moment)
    chat_work.drop(connection, chat_work.chat_work.c.created_at < moment)


def finish_old_deletions(connection: Connection) -> None:
    """Once: remove what the first release left behind when it deleted or erased.

    No migration can, because the words may be in Redis.
    """
    if not marks.remove(connection, "deletions_unfinished"):
        return
    for conversation_id in connection.scalars(select(_c.id).where(messages.NOTIFICATIONS)).all():
        messages.link_to_actions(connection, conversation_id)
    for action in actions.where(connection, ~_HAS_WORDS):
        _forget_copies(connection, action)
    _forget_drafts(connection, _IS_ORPHAN)
    alerts.remove_deleted_quotes(connection, alerts.every(connection))
    report = problem_reports.c
    its_conversation = select(_c.id).where(
        _c.owner_id == report.person_id, report.at.between(_c.created_at, _c.updated_at)
    )
    connection.execute(problem_reports.delete().where(~its_conversation.exists()))
    task = tasks.tasks.c
    its_conversation = select(_c.id).where(
        _c.owner_id == task.person_id, _c.key == tasks.CONVERSATION_KEY + task.id
    )
    had_one = task.status == "succeeded"
    connection.execute(tasks.tasks.delete().where(had_one, ~its_conversation.exists()))


def _delete(connection: Connection, conversation: Conversation) -> set[datetime]:
    """Gives the moments of the alerts that may quote it."""
    place, key = conversation.id, conversation.key or ""
    quoting = alerts.that_may_quote(connection, place, now())
    _forget_drafts(connection, _a.conversation_id == place)
    # Reports don't name their conversation. They last an hour, so one too many is no loss.
    report = problem_reports.c
    is_answering = messages.question_after(connection, place, conversation.answered_through)
    until = now() if is_answering else conversation.updated_at
    meanwhile = report.at.between(conversation.created_at, until)
    connection.execute(
        problem_reports.delete().where(report.person_id == conversation.owner_id, meanwhile)
    )
    from_chats = select(_m.external_id).where(_m.conversation_id == place)
    if key.startswith(tasks.CONVERSATION_KEY):
        tasks.delete(connection, conversation.owner_id, key.removeprefix(tasks.CONVERSATION_KEY))
    chat_work.drop(connection, chat_work.chat_work.c.key.in_(from_chats))
    conversations.delete(connection, place)
    return quoting


def _delete_start(connection: Connection, conversation_id: str, moment: datetime) -> set[datetime]:
    quoting = alerts.that_may_quote(connection, conversation_id, moment)
    if messages.delete_before(connection, conversation_id, moment):
        # The title was made from the first message.
        conversations.update(connection, conversation_id, title="")
    files.delete_before(connection, conversation_id, moment)
    its_own = images.delete().filter_by(conversation_id=conversation_id)
    connection.execute(its_own.where(images.c.created_at < moment))
    return quoting


def _forget_drafts(connection: Connection, which: ColumnElement[bool]) -> None:
    """All that was never confirmed: whole forms, and what the others held before the press."""
    _forget(connection, which, ~_a.confirmed)
    for action in actions.where(connection, which, _HAS_WORDS):
        _strip_audit(connection, action, audit.c.event.in_(("proposed", "refused")))


def _forget(connection: Connection, *conditions: ColumnElement[bool]) -> int:
    found = actions.where(connection, _HAS_WORDS, *conditions, lock=True)
    for action in found:
        # Only what may have run is still to be settled. Nothing can run without its arguments.
        is_over = action.state in (*ENDED, ActionState.UNKNOWN)
        actions.advance(
            connection,
            action,
            state=action.state if is_over else ActionState.CANCELLED,
            arguments={},
            outcome=ERASED,
            approval=None,
            resumes=None,
            due_at=None,
            updated_at=action.updated_at,
        )
        files.forget_content(connection, files.of_action(connection, action.id))
        _forget_copies(connection, action)
    return len(found)


def _forget_copies(connection: Connection, action: Action) -> None:
    """In its audit trail, and in what its approvers and its requester were sent."""
    _strip_audit(connection, action, true())
    text = f"The details of the request “{plain(action.title)}” are no longer stored."
    for row in messages.where(connection, _m.action_id == action.id):
        reply = {"agent": action.agent, "kind": "notice", "private": True}
        if view := row["reply"].get("action"):
            reply["action"] = view | {"arguments": {}, "details": [], "files": []}
        messages.rewrite(connection, row, text, reply)


def _strip_audit(connection: Connection, action: Action, which: ColumnElement[bool]) -> None:
    entries = audit.update().where(audit.c.action_id == action.id, which)
    connection.execute(entries.values(detail={"requester_id": action.requester_id}))
