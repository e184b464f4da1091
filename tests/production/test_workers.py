"""`serve --workers`, on SQLite."""

import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from support.command import deskhand, start
from support.loopback import wait_until
from support.running_desk import EMPLOYEE, Person, RunningDesk, copy_of

QUIET = {"DESKHAND_ANALYST__WARM_UP": "false"}


@pytest.fixture
def desk(sample_home, tmp_path):
    desk = RunningDesk(copy_of(sample_home, tmp_path), QUIET, "serve")
    with desk.log.open("w") as log:
        arguments = ("serve", "--port", desk.port, "--workers", 2)
        desk.process = start(desk.home, *arguments, stderr=log, environment=QUIET)
    assert desk.url in desk.process.stdout.readline(), desk.log.read_text()
    yield desk
    desk.close()
    assert "Traceback" not in desk.log.read_text()


def workers_of(desk):
    return psutil.Process(desk.process.pid).children()


def listening_beside(desk):
    """The workers themselves. The server's children may only stand in for forked ones."""
    for process in psutil.process_iter(["name"]):
        with suppress(psutil.Error):
            if "python" in process.info["name"] and process.pid != desk.process.pid:
                ports = [one.laddr.port for one in process.net_connections("tcp") if not one.raddr]
                if desk.port in ports:
                    yield process


def test_workers_share_a_desk_a_dead_one_is_replaced_and_ctrl_c_stops_all(desk):
    me = desk.person(EMPLOYEE)
    form = me.say("Reset my SAP password")

    def press(_number):
        other = Person(desk.url, me.token)  # A connection of its own, to either worker.
        with other.http:
            return other.confirm(form)["secret"]

    with ThreadPoolExecutor(8) as pool:
        assert len([secret for secret in pool.map(press, range(8)) if secret]) == 1

    first = list(listening_beside(desk))
    assert len(first) == 2
    for worker in first:
        worker.kill()
    wait_until(lambda: desk.log.read_text().count("is being replaced") == 2)
    # It waits at the socket, which stays open, until a new worker takes it.
    assert desk.person(EMPLOYEE).say("What is the password policy?")["citations"]

    wait_until(lambda: len(workers_of(desk)) == 2)
    second = workers_of(desk)
    desk.stop(signal.SIGINT)
    assert desk.process.returncode == 0
    assert not any(worker.is_running() for worker in second)


def test_workers_do_not_outlive_a_server_that_is_killed(desk):
    assert len(desk.rows("SELECT 1 FROM workers")) == 2
    desk.kill()
    wait_until(lambda: not desk.rows("SELECT 1 FROM workers"))


def test_a_worker_that_cannot_start_ends_the_command(sample_home, tmp_path):
    home = copy_of(sample_home, tmp_path)
    (home / "deskhand.db").write_text("This is no database, although it is long enough.")
    said = deskhand(home, "serve", "--port", 0, "--workers", 2, exit_code=1).stderr
    assert said.count("Can't open") == 1
    assert "A worker did not start" in said
