"""Imports Deskhand once, and forks a process for each command or engine that a test runs.

Importing is most of what a start costs. A fork is still a process of its own, with its own
environment, streams, signals and exit code. The server ends when its input closes.
pytest's own workers are forked too, from a copy of the server that has collected the tests.
"""

import atexit
import gc
import io
import json
import multiprocessing
import os
import pkgutil
import select
import signal
import socket
import sys
import tempfile
import threading
import time
import traceback
from contextlib import redirect_stdout, suppress
from importlib import import_module
from pathlib import Path

# What the app imports only once it is needed, and most commands do need.
LATE_IMPORTS = (
    "alembic.command",
    "anyio._backends._asyncio",
    "bs4",
    "dbos._sys_db_postgres",
    "dbos._sys_db_sqlite",
    "deskhand.analyst.http_server",
    "deskhand.analyst.tools",
    "deskhand.channels.tasks",
    "deskhand.channels.slack.client",
    "deskhand.channels.teams.client",
    "deskhand.channels.teams.endpoint",
    "deskhand.connectors.accounts.sandbox",
    "deskhand.jobs.task_runner",
    "deskhand.jobs.worker",
    "httpcore",
    "httpcore2",
    "huggingface_hub.file_download",
    "mcp.client.streamable_http",
    "onnxruntime",
    "openai.resources",
    "psycopg",
    "pydantic.v1",
    "rapidocr.main",
    "rich.logging",
    "rich.markdown",
    "scipy.linalg",
    "scipy.sparse",
    "sqlalchemy.dialects.postgresql",
    "sqlalchemy.dialects.sqlite",
    "sqlglot.dialects.duckdb",
    "sqlglot.optimizer",
    "tokenizers",
    "uvicorn.lifespan.off",
    "uvicorn.protocols.http.auto",
    "uvicorn.protocols.websockets.auto",
    "uvloop",
)
# These read the package's own files, and keep the result.
LATE_READINGS = (
    "deskhand.agents.data.words:roles",
    "deskhand.core.authorities:public_authorities",
    "deskhand.models.language_id:_identifier",
    "deskhand.store.database:_latest",
    "deskhand.understanding.cache:_built_in",
    "deskhand.understanding.facts:fact_examples",
    "deskhand.understanding.language:_example_words",
    "deskhand.understanding.names:_ordinary_words",
)


def warm_up_commands():
    for package in map(import_module, ("deskhand.cli", "deskhand.app")):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            import_module(module.name)
    for name in LATE_IMPORTS:
        import_module(name)
    for name in LATE_READINGS:
        pkgutil.resolve_name(name)()
    sentences = import_module("deskhand.core.sentences")
    for code in sentences.BUILT_IN:
        sentences.catalogue(code)
    # A download leaves threads behind, so a child fetches what is missing.
    fetching = multiprocessing.get_context("fork").Process(target=load_models)
    fetching.start()
    fetching.join()
    if not fetching.exitcode:
        load_models()


def load_models():
    from deskhand.app import App, embeddings
    from deskhand.settings import Settings

    app = App(Settings(home=Path(__file__).parent))
    embeddings.embedder(app).embed(["hello"])
    embeddings.cross_encoder(app).score("hello", "hello")


def warm_up_engines():
    for name in ("worker", "guard", "files.reader", "databases.sqlite"):
        import_module(f"deskhand.analyst.{name}")
    with import_module("duckdb").connect() as engine:
        engine.execute("SELECT now()").fetchall()
    import_module("sqlglot").parse("SELECT 1", "duckdb")


def warm_up_workers(paths):
    """The tests' libraries stay. The tests are only compiled, so each worker runs its own."""
    with redirect_stdout(io.StringIO()):  # The workers report what can't be collected.
        import_module("pytest").main(["--collect-only", "-qq", "-p", "no:cacheprovider", *paths])
    for name in [name for name, module in sys.modules.copy().items() if is_of_the_tests(module)]:
        del sys.modules[name]


def is_of_the_tests(module):
    spec = getattr(module, "__spec__", None)
    places = [spec.origin, *(spec.submodule_search_locations or ())] if spec else []
    return any(Path(place).is_relative_to(Path(__file__).parents[1]) for place in places if place)


def warm_up(module):
    gc.set_threshold(50_000)
    warm_up_commands() if module == "deskhand" else warm_up_engines()
    import_module("deskhand.core.text").decoded("Loads the détection’s tables.".encode())


def serve(descriptor):
    for thread in set(threading.enumerate()) - {threading.main_thread()}:
        thread.join(10)
    assert threading.active_count() == 1, "An import started a thread, which a fork would lose."
    # Or each fork's first full collection would copy every page.
    gc.freeze()
    listener, clients = socket.socket(fileno=int(descriptor)), {}
    ended, on_signal = socket.socketpair(type=socket.SOCK_DGRAM | socket.SOCK_NONBLOCK)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.set_wakeup_fd(on_signal.fileno())
    is_over = False
    while not is_over:
        ready = select.select([0, listener, ended, *clients.values()], [], [])[0]
        is_over = 0 in ready
        if ended in ready:
            ended.recv(1)
        for pid, client in list(clients.items()):
            if has_ended(pid, client, is_abandoned=is_over or client in ready):
                clients.pop(pid).close()
        if listener in ready and not is_over:
            client, _ = listener.accept()
            pid = fork_for(client, [listener, ended, on_signal, client, *clients.values()])
            clients[pid] = client
            tell(client, pid)
    signal.set_wakeup_fd(-1)


def fork_for(client, sockets):
    order, streams, _, _ = socket.recv_fds(client, 2**20, 3)
    if not (pid := os.fork()):
        try:
            signal.set_wakeup_fd(-1)
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            for inherited in sockets:
                inherited.close()
            become(streams, *json.loads(order))
            os._exit(run_command())
        finally:
            os._exit(1)
    for stream in streams:
        os.close(stream)
    return pid


def has_ended(pid, client, is_abandoned):
    """If so, its client is told the exit code."""
    if is_abandoned:
        os.kill(pid, signal.SIGKILL)
    found, status = os.waitpid(pid, 0 if is_abandoned else os.WNOHANG)
    if found:
        tell(client, os.waitstatus_to_exitcode(status))
    return found


def tell(client, number):
    with suppress(ConnectionError):
        client.send(b"%d" % number)


def become(streams, arguments, environment, folder, umask):
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    os.chdir(folder)
    os.umask(umask)
    os.environ.clear()
    os.environ.update(environment | SET_BY_IMPORTS)
    time.tzset()
    tempfile.tempdir = None
    signal.signal(signal.SIGINT, signal.default_int_handler)
    paths = environment.get("PYTHONPATH", "").split(os.pathsep)
    sys.path[:0] = [path for path in paths if path and path not in sys.path]
    sys.argv = ["deskhand", *arguments]


def run_command():
    """Ends as Python does, but for freeing every object, which takes longer than most commands."""
    code = 0
    try:
        if MODULE == "deskhand":
            import_module("deskhand.cli").main()
        elif MODULE == "pytest":
            exec(sys.argv[1], {"__name__": "__main__"})
        else:
            import_module(MODULE).main(int(sys.argv[1]))
    except SystemExit as ending:
        code = ending.code or 0
        if not isinstance(code, int):
            print(code, file=sys.stderr)
            code = 1
    except BaseException:
        traceback.print_exc()
        code = 1
    threading._shutdown()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    return code


if __name__ == "__main__":
    MODULE, python, descriptor, *for_workers = sys.argv[1:]
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C ends pytest, which closes the input.
    inherited = set(os.environ.items())
    warm_up(MODULE)
    SET_BY_IMPORTS = dict(set(os.environ.items()) - inherited)
    if for_workers and not os.fork():
        MODULE, (descriptor, *paths) = "pytest", for_workers
        warm_up_workers(paths)
    else:
        for unused in for_workers[:1]:
            os.close(int(unused))  # Or workers would wait for ever on a server that has failed.
        sys.executable = python  # So that the analyst and its engines are forked too.
    serve(descriptor)
    with suppress(ChildProcessError):
        os.wait()
