"""The commands `on_failure` and `on_report` of a job file: finding them, and running one."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from warehouse.errors import InputError
from warehouse.files.decoding import decode_text
from warehouse.jobs.schema import JobFile
from warehouse.jobs.sections import SectionReader

ON_REPORT, ON_FAILURE = "on_report", "on_failure"
SCHEDULER_PATH = os.defpath  # all that cron is sure to give

_KEYS = (ON_REPORT, ON_FAILURE, "command_timeout")
_MOST_LINES_OF_A_KEY = 100
_MOST_OUTPUT_BYTES = 2000


class CommandOutcome(NamedTuple):
    failure: str  # what went wrong, in words that follow the program's name; "" if nothing did
    output: str = ""  # the end of what it printed
    has_hung: bool = False


@dataclass(frozen=True)
class JobCommand:
    words: list[str]
    job_file: Path
    timeout_s: float

    @property
    def program(self) -> str:
        return os.path.expanduser(self.words[0])

    def is_found(self, search_path: str | None = None) -> bool:
        """Return whether the program is there, given this PATH or else our own."""
        program = str(self.job_file.parent / self.program) if "/" in self.program else self.program
        return bool(shutil.which(program, path=_with_our_programs(search_path)))

    def run(self, text: str, report: str) -> CommandOutcome:
        """Run the command with `text` on its standard input. Its words are passed as they are."""
        environment = os.environ | {
            "PATH": _with_our_programs(None),
            "FLYSEARCH_WH_JOB": str(self.job_file),
            "FLYSEARCH_WH_REPORT": report,
        }
        try:
            # With files in place of pipes, a child that outlives the command cannot hold us up.
            with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as printed:
                given.write(text.encode(errors="replace"))
                given.seek(0)
                process = subprocess.Popen(
                    [self.program, *self.words[1:]],
                    stdin=given,
                    stdout=printed,
                    stderr=printed,
                    cwd=self.job_file.parent,
                    env=environment,
                    start_new_session=True,
                )
                status = _wait_or_stop(process, self.timeout_s)
                printed.seek(start := max(0, printed.seek(0, os.SEEK_END) - _MOST_OUTPUT_BYTES))
                if start:
                    printed.readline()  # half a line could hold half a secret, which no mask knows
                output = printed.read(_MOST_OUTPUT_BYTES).decode(errors="replace").strip()
        except (OSError, UnicodeEncodeError) as error:
            return CommandOutcome(f"cannot be started: {getattr(error, 'strerror', error)}")
        if status is None:
            return CommandOutcome(f"was stopped after {self.timeout_s:g} s", output, has_hung=True)
        ending = f"exited with status {status}" if status > 0 else f"was ended by signal {-status}"
        return CommandOutcome(ending if status else "", output)


def read_commands(file: Path) -> dict[str, JobCommand]:
    """Return the commands that can be made out, by key, whatever else is wrong with the file."""
    try:
        text = decode_text(file.read_bytes())
    except (OSError, InputError):
        return {}
    try:
        values = {key: value for key, value in tomllib.loads(text).items() if key in _KEYS}
    except (ValueError, RecursionError):
        values = dict(_keys_parsed_alone(text.splitlines()))
    given = SectionReader(JobFile).read(JobFile, values)
    lists = {ON_REPORT: given.on_report, ON_FAILURE: given.on_failure}
    return {key: JobCommand(its, file, given.command_timeout) for key, its in lists.items() if its}


def _keys_parsed_alone(lines: list[str]) -> Iterator[tuple[str, Any]]:
    """Yield our keys from a file that is not valid TOML as a whole. A list may span lines."""
    for start, line in enumerate(lines):
        if re.match(rf"\s*({'|'.join(_KEYS)})\s*=", line):
            for length in range(1, _MOST_LINES_OF_A_KEY):
                with suppress(ValueError, RecursionError):
                    yield from tomllib.loads("\n".join(lines[start : start + length])).items()
                    break


def _with_our_programs(search_path: str | None) -> str:
    """Put the folder of this Python first, so that what pip installed beside us is always found."""
    rest = search_path or os.environ.get("PATH") or SCHEDULER_PATH
    return os.pathsep.join([os.path.dirname(sys.executable), rest])


def _wait_or_stop(process: subprocess.Popen[bytes], timeout_s: float) -> int | None:
    """Return the exit status, or None if time ran out. Then, or at Ctrl-C, its group is killed."""
    try:
        return process.wait(timeout_s)
    except subprocess.TimeoutExpired:
        return None
    finally:
        if process.returncode is None:
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
