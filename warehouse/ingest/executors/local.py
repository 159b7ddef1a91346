"""Where tasks run: in this process, or in worker processes on this machine."""

import fcntl
import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from warehouse.errors import WarehouseError

A = TypeVar("A")
T = TypeVar("T")

_MOST_WORKERS_BY_DEFAULT = 8  # one loading process cannot keep up with more


class Executor:
    """Runs tasks in this process. Its subclasses run them elsewhere."""

    window = 1  # how many results may wait to be loaded

    def submit(self, function: Callable[[A], T], argument: A) -> Callable[[], T]:
        """Start a call, and return a function that waits for its result."""
        return partial(function, argument)

    def map(self, function: Callable[[A], T], arguments: Iterable[A]) -> Iterator[T]:
        pending: deque[Callable[[], T]] = deque()
        for argument in arguments:
            pending.append(self.submit(function, argument))
            if len(pending) >= self.window:
                yield pending.popleft()()
        while pending:
            yield pending.popleft()()

    def close(self) -> None:
        """Stop whatever was started."""


def usual_jobs() -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    return min(cores or 1, _MOST_WORKERS_BY_DEFAULT)


class Workers(Executor):
    """Worker processes, each a fresh interpreter that is given its tasks through a pipe.

    Unlike `multiprocessing`'s, they do not import the caller's script again or inherit its
    locks and threads, and they end when the parent dies, however it dies.
    """

    def __init__(self, jobs: int) -> None:
        self.window = max(24, 3 * jobs)  # enough to stay busy while the parent creates the tables
        self._threads = ThreadPoolExecutor(jobs)
        self._own = threading.local()
        self._processes = [self._start() for _ in range(jobs)]
        self._unclaimed = list(self._processes)

    def submit(self, function: Callable[[A], T], argument: A) -> Callable[[], T]:
        return self._threads.submit(self._call, function, argument).result

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for process in self._processes:
            process.kill()
        self._threads.shutdown()
        for process in self._processes:
            with suppress(BrokenPipeError), process:
                pass  # closes its pipes, and waits for it

    def _call(self, function: Callable[[A], T], argument: A) -> Any:
        if not hasattr(self._own, "process"):
            self._own.process = self._unclaimed.pop()
        process = self._own.process
        try:
            pickle.dump((function, argument), process.stdin, pickle.HIGHEST_PROTOCOL)
            process.stdin.flush()
            is_result, answer = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise WarehouseError(
                f"A parse worker died (exit status {process.wait()}). Ingest again to go on; "
                "--jobs 1 uses no workers."
            ) from None
        if not is_result:
            raise answer
        return answer

    def _start(self) -> "subprocess.Popen[bytes]":
        program = (
            "import sys; sys.path[:] = sys.argv[1:]; "
            "from warehouse.ingest.executors.worker import serve; serve()"
        )
        process = subprocess.Popen(
            [sys.executable, "-c", program, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            process_group=0,  # Ctrl-C is for the parent to handle
        )
        if sys.platform == "linux" and process.stdout:
            with suppress(OSError):
                fcntl.fcntl(process.stdout, fcntl.F_SETPIPE_SZ, 1024 * 1024)
        return process
