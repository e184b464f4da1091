import fcntl
import gc
import os
import shutil
import sys
from collections import Counter
from contextlib import closing, nullcontext

import pytest
from hypothesis import settings
from sqlalchemy import make_url

from deskhand.app import App
from deskhand.app.embeddings import embedder as build_embedder
from deskhand.jobs.queue import JobQueue
from deskhand.settings import Settings
from deskhand.store.database import Database
from deskhand.understanding.cache import Cache
from support import forking
from support.browser import chromium
from support.command import deskhand
from support.migrated import migrated_in, migrated_on
from support.postgres import running_postgres

SLOW_FIXTURES = {"sample_home", "samba", "start_analyst"}

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A developer's own desk must not leak into the tests.
for name in [name for name in os.environ if name.startswith(("DESKHAND_", "AZURE_"))]:
    del os.environ[name]
# A test that misses its static credential must fail, and not go looking for a managed identity.
os.environ["AZURE_TOKEN_CREDENTIALS"] = "EnvironmentCredential"


def pytest_configure():
    """With several workers, they share the warm servers, and their own apps fork there too."""
    if "PYTEST_XDIST_WORKER" in os.environ:
        sys.executable = forking.python()


def pytest_xdist_setupnodes(config, specs):
    python = forking.worker_python(config.args)
    for spec in specs:
        spec.python = python


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"Under CI a skip is a failure. {report.longrepr[2]}"
    return report


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file's tests stay on one worker, so that its servers start once.

    Files that run a whole desk go first, so that no worker is left alone with one at the end.
    They wait while the first trains the sample, so the slow ones that needn't come next.
    """
    for item in items:
        if not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group(item.nodeid.partition("::")[0]))
    if "PYTEST_XDIST_WORKER" in os.environ:
        slow = {_group(item) for item in items if SLOW_FIXTURES & set(item.fixturenames)}
        sizes = Counter(map(_group, items))
        order = sorted(sizes, key=lambda group: (group not in slow, -sizes[group]))
        waits = {_group(item) for item in items if "sample_home" in item.fixturenames}
        trains = [group for group in order if group in waits][:1]
        order.sort(key=lambda group: (group not in trains, group not in slow - waits))
        items.sort(key=lambda item: order.index(_group(item)))


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Or the garbage collector would walk every library and every test, again and again."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()
        gc.set_threshold(50_000)


def _group(item):
    return item.get_closest_marker("xdist_group").args[0]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    with chromium.in_use() if "browser" in item.fixturenames else nullcontext():
        return (yield)


@pytest.fixture(scope="session")
def browser():
    """For plain `def` tests: Playwright's sync API can't run inside an async one."""
    with chromium.launched() as launched:
        yield launched


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session")
def postgres():
    with running_postgres() as server:
        yield server


@pytest.fixture(scope="session")
def sample_on_postgres(sample_home, postgres, tmp_path_factory):
    """Gives the environment for a new database that holds the sample company."""
    folder = tmp_path_factory.mktemp("backup")
    deskhand(sample_home, "backup", folder / "sample.db")

    def restored(server=postgres):
        environment = {"DESKHAND_STORAGE__URL": server.new_database()}
        deskhand(folder, "restore", folder / "sample.db", environment=environment)
        return environment

    return restored


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, tmp_path):
    if request.param == "sqlite":
        database = Database(migrated_in(tmp_path))
    else:
        database = Database(make_url(migrated_on(request.getfixturevalue("postgres"))))
    yield database
    database.close()


@pytest.fixture(scope="session")
def sample_home(tmp_path_factory, pytestconfig):
    """The sample company with its router trained. Copy it; never change it."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    home, built = shared / "sample", shared / "sample.built"
    with (shared / "sample.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not built.exists():
            deskhand(home, "init", home, "--sample")
            # Each file is named after what it was made from, so all desks and runs can share them.
            shutil.rmtree(home / "cache", ignore_errors=True)
            (home / "cache").symlink_to(pytestconfig.cache.mkdir("trained"))
            deskhand(home, "doctor")
            with closing(Database(home / "deskhand.db")) as database:
                JobQueue(database).prepare()
            built.touch()
    return home


@pytest.fixture(scope="session")
def embedder(tmp_path_factory):
    return build_embedder(App(Settings(home=tmp_path_factory.mktemp("embedder"))))


@pytest.fixture(scope="session")
def example_cache(embedder, pytestconfig):
    return Cache(embedder, pytestconfig.cache.mkdir("trained") / "router")
