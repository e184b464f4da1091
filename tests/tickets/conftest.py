"""A desk on each ticket system, with a technician who works in that system."""

from contextlib import ExitStack

import pytest

from support.jira_server import JiraServer
from support.running_desk import ADMIN, running_desk
from support.servicedesk_plus_server import ServiceDeskPlusServer
from support.servicenow_server import ServiceNowServer

SERVERS = {
    "servicenow": ServiceNowServer,
    "servicedesk_plus": ServiceDeskPlusServer,
    "jira_cloud": JiraServer,
}
MORE = {"servicedesk_plus": {"calls_a_minute": 100_000}}
STAFF = slice(10, 80)


class InTheConsole:
    def __init__(self, desk):
        self._desk, self._http = desk, desk.person(ADMIN).http

    def note(self, number, text, private=False):
        self._do(number, text, "note" if private else "answer")

    def resolve(self, number, text):
        self._do(number, text, "close")

    def _do(self, number, text, do):
        assert self._http.post(
            f"/admin/tickets/{number}", data={"text": text, "do": do}
        ).is_redirect


@pytest.fixture(scope="package")
def built_in(sample_home, tmp_path_factory):
    """It checks tickets only every two minutes, so what it tells within a test it told at once."""
    with running_desk(sample_home, tmp_path_factory.mktemp("tickets")) as desk:
        desk.technician, desk.staff = InTheConsole(desk), iter(desk.directory()[STAFF])
        yield desk
    assert "Traceback" not in desk.log.read_text()


@pytest.fixture(scope="module", params=["built_in", *SERVERS])
def desk(request, built_in, sample_home, tmp_path_factory):
    if request.param == "built_in":
        yield built_in
        return
    staff = built_in.directory()[STAFF]
    with ExitStack() as running:
        server = SERVERS[request.param](*(row["email"] for row in staff))
        running.enter_context(server.running())
        settings = server.toml("tickets", **MORE.get(request.param, {}))
        settings += "[operations]\nticket_check_seconds = 1"
        home = tmp_path_factory.mktemp(request.param)
        desk = running.enter_context(running_desk(sample_home, home, settings))
        desk.technician, desk.staff = server, iter(staff)
        yield desk
    assert "Traceback" not in desk.log.read_text()


@pytest.fixture
def me(desk):
    """Somebody with no tickets."""
    return desk.person(next(desk.staff)["email"])


@pytest.fixture
def newcomer(built_in):
    return built_in.person(next(built_in.staff)["email"])
