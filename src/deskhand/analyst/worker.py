"""The child process that runs an engine. It takes one pickled job at a time from its parent."""

import os
import pickle
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from functools import partial
from pkgutil import resolve_name
from queue import SimpleQueue

from deskhand.core.errors import DeskhandError, TooLargeError, UnavailableError

STARTED = b"."
"""Sent once the engine is imported, which doesn't count as the job's time."""
LENGTH_BYTES = 8
Job = tuple[str, tuple[object, ...]]
"""A function, as `module:name` within this package, and its arguments."""


def main(memory_mb: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _cap_memory(memory_mb)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints stays out of the answers.
    jobs: SimpleQueue[Job] = SimpleQueue()
    threading.Thread(target=_listen, args=(jobs,), daemon=True).start()
    while True:
        name, arguments = jobs.get()
        job = partial(resolve_name(f"{__package__}.{name}"), *arguments)
        answers.write(STARTED)
        answers.flush()
        answer = pickle.dumps(_outcome(job, memory_mb))
        answers.write(len(answer).to_bytes(LENGTH_BYTES) + answer)
        answers.flush()


def _listen(jobs: SimpleQueue[Job]) -> None:
    """Reads on while a job runs, so that even a busy worker ends with its parent."""
    try:
        while True:
            jobs.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def _outcome(job: Callable[[], object], memory_mb: int) -> object:
    try:
        return job()
    except DeskhandError as error:
        return error
    except MemoryError:
        return _out_of_memory(memory_mb)
    except Exception as error:  # One strange file or value must not take the catalog down.
        traceback.print_exc()
        return UnavailableError(f"The engine failed ({type(error).__name__}). The log says more.")


def out_of_time(seconds: float) -> TooLargeError:
    return TooLargeError(
        f"It was stopped after {seconds:g} s. Filter or aggregate earlier, "
        "and give every join a condition."
    )


def _out_of_memory(memory_mb: int) -> TooLargeError:
    return TooLargeError(
        f"It was stopped for needing more than {memory_mb} MB of memory (analyst.memory_mb). "
        "Filter or aggregate earlier, and give every join a condition."
    )


def _cap_memory(memory_mb: int) -> None:
    """An engine's own limit misses some allocations, such as one huge string."""
    if sys.platform == "linux":
        import resource

        interpreter_and_stacks_mb = 512 + 56 * (os.cpu_count() or 1)
        most = (memory_mb + interpreter_and_stacks_mb) * 2**20
        resource.setrlimit(resource.RLIMIT_DATA, (most, most))


if __name__ == "__main__":
    main(int(sys.argv[1]))
