"""Timing and weighing whole processes."""

import os
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import psutil


@dataclass
class Work:
    command: Sequence[object]
    prepare: Callable[[], object] = lambda: None  # not timed

    def start(self) -> "subprocess.Popen[bytes]":
        words = [str(word) for word in self.command]
        return subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)

    def seconds(self) -> float:
        self.prepare()
        started = time.perf_counter()
        _finish(self.start())
        return time.perf_counter() - started

    def cost(self) -> tuple[float, float]:
        """The CPU seconds and the peak megabytes of a command that starts no other process."""
        self.prepare()
        process = self.start()
        errors = process.stderr.read() if process.stderr else b""
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(f"{process.args} failed:\n{errors.decode()}")
        return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6

    def peak_megabytes(self) -> float:
        """The highest resident memory of the process and its children together."""
        self.prepare()
        process, peak = self.start(), 0
        root = psutil.Process(process.pid)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [root, *root.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.05)
        _finish(process)
        return peak / 1e6


def _finish(process: "subprocess.Popen[bytes]") -> None:
    errors = process.communicate()[1]
    if process.returncode:
        raise SystemExit(f"{process.args} failed:\n{errors.decode()}")


def in_turn(work: Work, baseline: Work, rounds: int) -> tuple[float, float]:
    """Median seconds of each, run alternately, after one round that warms the cache."""
    times = [(work.seconds(), baseline.seconds()) for _ in range(rounds + 1)][1:]
    return statistics.median(t[0] for t in times), statistics.median(t[1] for t in times)
