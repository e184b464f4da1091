from contextlib import AsyncExitStack

import pytest

from deskhand.app import App
from deskhand.settings import Settings
from support.migrated import migrated_in
from support.samba import running_samba


@pytest.fixture
async def app_with(tmp_path):
    """Builds an app from sections of settings, as deskhand.toml would give them."""
    async with AsyncExitStack() as apps:

        def build(**sections):
            migrated_in(tmp_path)
            app = App(Settings(home=tmp_path, **sections))
            apps.push_async_exit(app)
            return app

        yield build


@pytest.fixture(scope="session")
def samba():
    """Mark its tests with xdist_group("samba"), so that one worker starts it."""
    with running_samba() as running:
        yield running
