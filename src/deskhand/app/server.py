"""The server: the API, the web chat and the chat services, with a worker beside them."""

import asyncio
import gc
import signal
import socket
from collections.abc import Callable

import uvicorn
from fastapi import FastAPI
from fastapi.middleware.trustedhost import TrustedHostMiddleware

from deskhand.app import App, channels, data
from deskhand.app.admission import admission
from deskhand.app.agents import greeter
from deskhand.app.desk import desk
from deskhand.app.embeddings import cross_encoder
from deskhand.app.languages import languages
from deskhand.app.monitoring import start_logs
from deskhand.app.people import authenticator
from deskhand.app.preparing import prepare_in_background
from deskhand.app.storage import database
from deskhand.app.tasks import task_routes
from deskhand.app.web import web_routes
from deskhand.app.work import start_work
from deskhand.channels.api.locale import InLocale
from deskhand.channels.api.ports import OwnPort
from deskhand.channels.api.server import build_api
from deskhand.channels.images import routes_for_images
from deskhand.channels.table import CHANNELS, section

_IDLE_SECONDS = 75
"""Longer than clients and proxies keep a connection, or one would close just as it is used."""


async def serve(
    app: App,
    listeners: list[socket.socket],
    announce: Callable[[], None],
    *,
    demo: bool = False,
    connects: bool = True,
) -> None:
    """Serve until a signal comes, then finish the requests under way.

    Of several workers only one `connects`, since Slack allows an app ten connections.
    """
    start_logs(app)
    api = await http_app(app, demo=demo)
    for name, kind in CHANNELS.items():
        if own_port := section(app.settings, name).port:
            api.add_middleware(OwnPort, path=kind.path, port=own_port)
    prepare_in_background(app)
    await start_work(app)
    for channel in channels.channels(app).values() if connects else ():
        channel.connect()
    warming = asyncio.create_task(data.warm(app))
    app.closing.callback(warming.cancel)
    if reader := cross_encoder(app):
        reader.fetch_early()
    grace = round(app.settings.conversation.turn_seconds)
    config = uvicorn.Config(
        api,
        log_config=None,
        access_log=False,
        lifespan="off",
        timeout_graceful_shutdown=grace,
        timeout_keep_alive=_IDLE_SECONDS,
    )
    server = uvicorn.Server(config)
    # What is loaded by now stays, and each full collection would walk it while turns wait.
    gc.freeze()
    gc.set_threshold(10_000)  # Most of a turn's objects are gone before it ends.
    # uvicorn raises the signal again when it is done, which would skip the app's clean-up.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, server.handle_exit)
    announce()
    await server.serve(listeners)


async def http_app(app: App, *, demo: bool) -> FastAPI:
    api = build_api(desk(app), admission(app), greeter(app), authenticator(app), app.settings)
    api.include_router(task_routes(app))
    api.include_router(routes_for_images(database(app), authenticator(app)))
    api.include_router(web_routes(app, demo=demo))
    channels.mount(app, api)
    api.add_middleware(InLocale, languages=languages(app))
    if demo:
        # Anyone may sign in, so another site must not reach it by pointing its name at loopback.
        api.add_middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"])
    return api
