"""Runs the `deskhand` command as a user would, in a process of its own.

The process is forked from a warm server, unless a test asks for a `cold` start.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

from support import forked, forking

# Python or a library reads these as it starts, so a fork would miss a change.
READ_AT_START = ("PYTHON", "LANG", "LC_", "HF_", "XDG_", "HOME")
LOADED_CODE = ("deskhand", "sitecustomize.py")


def command_line(home, *arguments):
    """The real command, which starts cold."""
    return [forking.PYTHON, "-m", "deskhand", *_arguments(home, arguments)]


def deskhand(home, *arguments, stdin="", exit_code=0, environment=None, cold=False):
    environment = os.environ | (environment or {})
    if cold or _needs_cold_start(environment):
        command = command_line(home, *arguments)
    else:
        command = [*forking.client(), *_arguments(home, arguments)]
    done = subprocess.run(
        command, input=stdin, capture_output=True, encoding="utf-8", env=environment
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == exit_code, done.stderr
    return done


def start(home, *arguments, stderr=sys.__stderr__, environment=None, cold=False):
    """A command that keeps running, with text pipes as its `stdin` and `stdout`."""
    environment = os.environ | (environment or {})
    (its_input, to_it), (from_it, its_output) = os.pipe(), os.pipe()
    if cold or _needs_cold_start(environment):
        streams = {"stdin": its_input, "stdout": its_output, "stderr": stderr}
        process = subprocess.Popen(command_line(home, *arguments), env=environment, **streams)
    else:
        streams = [its_input, its_output, stderr.fileno()]
        process = forked.Forked(
            forking.address(), _arguments(home, arguments), environment, streams
        )
    os.close(its_input)
    os.close(its_output)
    process.stdin, process.stdout = os.fdopen(to_it, "w"), os.fdopen(from_it)
    return process


def json_lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def _arguments(home, arguments):
    return ["--home", str(home), *map(str, arguments)]


def _read_at_start(environment):
    names = (name for name in environment if name.startswith(READ_AT_START))
    handled = {"PYTHONPATH", "HF_HUB_DISABLE_TELEMETRY"}
    return {name: environment[name] for name in names if name not in handled}


def _needs_cold_start(environment):
    added = _python_path(environment) - _python_path(forking.ENVIRONMENT)
    has_other_code = any(Path(folder, name).exists() for folder in added for name in LOADED_CODE)
    return has_other_code or _read_at_start(environment) != _read_at_start(forking.ENVIRONMENT)


def _python_path(environment):
    return set(filter(None, environment.get("PYTHONPATH", "").split(os.pathsep)))
