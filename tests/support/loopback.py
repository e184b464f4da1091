"""Runs a stand-in server on a free loopback port."""

import socket
import threading
import time
from contextlib import contextmanager

import uvicorn


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=60):
    """The condition's first true value."""
    started = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - started
        assert waited < seconds, f"still false after {seconds} s"
        # Asking ever less often leaves the CPU to what is waited for.
        time.sleep(min(0.02 + waited / 8, 0.25))
    return value


@contextmanager
def serving(app, port=0, **options):
    """Serve an ASGI app from a thread, and give its address."""
    options.setdefault("timeout_keep_alive", 75)  # Clients keep one for 5 s, as uvicorn would.
    config = uvicorn.Config(
        app, "127.0.0.1", port, log_config=None, timeout_graceful_shutdown=1, **options
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    wait_until(lambda: server.started or not thread.is_alive())
    scheme = "https" if config.is_ssl else "http"
    try:
        yield f"{scheme}://127.0.0.1:{server.servers[0].sockets[0].getsockname()[1]}"
    finally:
        server.should_exit = True
        thread.join()
