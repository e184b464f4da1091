"""Starts the warm servers, once for a whole run. See `warm_server.py`."""

import atexit
import os
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from support import forked

COMMAND, ENGINE = "deskhand", "deskhand.analyst.worker"
"""The modules that are forked. An engine's memory is capped, so it can't be a command's fork."""
WORKER = "pytest"
PYTHON = sys.executable
# As it was before any test changed it.
ENVIRONMENT = dict(os.environ)
COLD_CHILDREN = "COLD_CHILDREN"
"""With this in its environment, what a fork starts is not forked."""
_STARTED_IN = "WARM_SERVERS_FOLDER"


def address(module=COMMAND):
    return str(started() / module)


def client(module=COMMAND):
    """Stands in for `python -m` and the module."""
    return _client(address(module))


def python():
    """A Python that forks these modules, for the processes that Deskhand itself starts."""
    return str(started() / "python")


def worker_python(tests):
    """What xdist runs in place of Python."""
    return shlex.join(["sh", str(started(tests) / "worker")])


def started(tests=()):
    """Their folder, where commands queue while they warm up. With `tests`, workers can too."""
    if _STARTED_IN in os.environ:
        return Path(os.environ[_STARTED_IN])
    folder = Path(tempfile.mkdtemp(prefix="deskhand-warm-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    cold = f'exec {shlex.quote(PYTHON)} "$@"'
    lines = ["#!/bin/sh", f'[ -z "${COLD_CHILDREN}" ] || {cold}']
    for module in (COMMAND, ENGINE):
        _start(module, folder, tests if module == COMMAND else ())
        fork = f'shift 3; exec {shlex.join(_client(folder / module))} "$@"'
        lines.append(f'if [ "$1 $2 $3" = "-P -m {module}" ]; then {fork}; fi')
    # xdist adds `-u -c` and the line that starts a worker.
    (folder / "worker").write_text(f'shift 2; exec {shlex.join(_client(folder / WORKER))} "$@"')
    (folder / "python").write_text("\n".join([*lines, cold]))
    (folder / "python").chmod(0o700)
    os.environ[_STARTED_IN] = str(folder)
    return folder


def _client(socket_path):
    return [PYTHON, "-I", "-S", forked.__file__, str(socket_path)]


def _start(module, folder, tests):
    with ExitStack() as stack:
        descriptors = []
        for name in [module, WORKER] if tests else [module]:
            listener = stack.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET))
            listener.bind(str(folder / name))
            listener.listen()
            descriptors.append(listener.fileno())
        script = Path(__file__).with_name("warm_server.py")
        server = subprocess.Popen(
            [PYTHON, "-P", script, module, folder / "python", *map(str, descriptors), *tests],
            env=ENVIRONMENT,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,  # Or each fork would take its output for a seekable file.
            pass_fds=descriptors,
        )
    atexit.register(server.__exit__, None, None, None)  # Closes its input, and waits.
