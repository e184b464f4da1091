"""An action moves on between being read and being written."""

import pytest

from deskhand.app.actions import execution
from deskhand.core.reply import ActionState
from deskhand.store import actions

pytestmark = [
    pytest.mark.anyio,
    pytest.mark.parametrize("desk", ["sqlite", "postgres"], indirect=True),
]


async def test_an_action_is_settled_once_even_if_a_check_has_just_looked_for_it(desk):
    form = await (await desk.chat()).form("create_ticket", subject="The lamp flickers")
    changes = {"state": ActionState.UNKNOWN, "confirmed": True}
    as_read = await desk.database.write(actions.advance, await desk.action(form), **changes)
    await execution(desk.app).check(as_read)
    assert (await desk.action(form)).version > as_read.version

    assert await execution(desk.app).settle(as_read, "admin", happened=False)
    assert not await execution(desk.app).settle(as_read, "admin", happened=True)
    assert (await desk.action(form)).state is ActionState.FAILED
