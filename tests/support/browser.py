"""A real Chromium for the `browser` fixture, and pages that fail a test when they misbehave.

with open_page(browser, desk.url, token=desk.person().token) as page:
    expect(page.get_by_role("heading", name="How can I help?")).to_be_visible()
"""

import asyncio
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from deskhand.channels.auth import COOKIE

DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 375, "height": 700}, "is_mobile": True, "has_touch": True}
PATIENCE_MS = 30_000

NO_GPU = "--disable-gpu"  # Or it imitates one, which costs more than drawing without.
OFFLINE = [
    "--disable-background-networking",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]


class Chromium:
    """Playwright's sync API marks its event loop as the thread's running one for as long as it
    lives, and then no other loop can run. So the mark is kept to the tests that use the browser.
    """

    def __init__(self):
        self._loop = None

    @contextmanager
    def launched(self):
        # The shell is the same engine, without the windows that cost most of a page's CPU.
        if not (program := shutil.which("chromium-headless-shell") or shutil.which("chromium")):
            pytest.skip("chromium is not on PATH")
        expect.set_options(timeout=PATIENCE_MS)
        with sync_playwright() as playwright:
            self._loop = asyncio.get_running_loop()
            try:
                yield playwright.chromium.launch(executable_path=program, args=[*OFFLINE, NO_GPU])
            finally:
                asyncio._set_running_loop(self._loop)
                self._loop = None

    @contextmanager
    def in_use(self):
        asyncio._set_running_loop(self._loop)
        try:
            yield
        finally:
            asyncio._set_running_loop(None)


chromium = Chromium()


@contextmanager
def open_page(browser, url, token=None, **options):
    """A page with cookies of its own. `options` are those of `new_context`, such as `**PHONE`.

    A script error, a breach of the content security policy or a request to another host fails.
    """
    faults = []

    def note_breach(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def note_stranger(request):
        if not request.url.startswith(("http://127.0.0.1:", "http://localhost:", "blob:")):
            faults.append(f"requested {request.url}")

    with browser.new_context(**DESKTOP | {"locale": "en-US"} | options) as context:
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda error: faults.append(str(error.error)))
        context.on("console", note_breach)
        context.on("requestfailed", note_stranger)  # As all to other hosts do.
        if token:
            context.add_cookies([{"name": COOKIE, "value": token, "url": _origin(url)}])
        page = context.new_page()
        page.goto(url)
        yield page
    assert not faults, faults


def _origin(url):
    return "/".join(url.split("/")[:3])
