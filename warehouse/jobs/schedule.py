"""A job as a crontab line, or as a systemd service and timer."""

import os
import re
import shlex
import sys

from warehouse.errors import WarehouseError
from warehouse.jobs import cron
from warehouse.jobs.commands import SCHEDULER_PATH, read_commands
from warehouse.jobs.config import load_job, require_warehouse
from warehouse.output.escape import file_name

_LONGEST_CRON_COMMAND = 998  # bytes; Debian's cron refuses more

_UNITS = """\
# {name}.service
[Unit]
Description=flysearch-wh report {name}

[Service]
Type=oneshot
ExecStart={command}

# {name}.timer
[Unit]
Description=Schedule of {name}.service

[Timer]
{times}
AccuracySec=1s
Persistent=true

[Install]
WantedBy=timers.target
"""


def schedule(
    config: str | os.PathLike[str], warehouse: str | None, expression: str, *, systemd: bool = False
) -> str:
    times = cron.parse(expression)
    job = load_job(config)  # as the scheduler will read it, without a handle
    require_warehouse(job, warehouse)
    for key, own in read_commands(job.file).items():
        if not own.is_found(SCHEDULER_PATH):
            raise WarehouseError(
                f"{job.file}: a scheduler would not find {own.program}, which {key} names. Give "
                f"its full path, or install it in {os.path.dirname(sys.executable)}."
            )
    # -P keeps the scheduler's working folder off the import path.
    command = [sys.executable, "-P", "-m", "warehouse", "report", "--config", str(job.file)]
    for word in command:
        if not word.isprintable():
            raise WarehouseError(
                f"{word!r} holds a line break or another character that a scheduler cannot be "
                "given. Rename it."
            )
    if systemd:
        return _UNITS.format(
            name=f"flysearch-wh-{file_name(job.file.stem)}",
            command=_exec_start(command),
            times="\n".join(f"OnCalendar={each}" for each in times.on_calendar()),
        )
    line = " ".join(map(_cron_word, command))
    if len(line.encode()) > _LONGEST_CRON_COMMAND:
        raise WarehouseError(f"{job.file}: the path is too long for cron. Use --systemd.")
    return f"{times.text} {line}\n"


def _cron_word(word: str) -> str:
    r"""Quote a word for cron, and for the shell that cron starts.

    Cron programs differ in what they do to `\%` and `\\`. So a percent sign is put outside the
    quotes, and a backslash is always followed by a quote.
    """
    pieces = filter(None, re.split(r"(%)|(?<=\\)", word))
    return "".join(r"\%" if piece == "%" else shlex.quote(piece) for piece in pieces)


def _exec_start(command: list[str]) -> str:
    if re.search(r"""["'\\$*?\[]""", command[0]):  # systemd takes these only in arguments
        command = ["/bin/sh", "-c", 'exec "$0" "$@"', *command]
    return " ".join(map(_systemd_word, command))


def _systemd_word(word: str) -> str:
    if re.fullmatch(r"[\w./-]+", word, re.ASCII):
        return word
    escaped = re.sub(r'["\\]', r"\\\g<0>", word).replace("%", "%%").replace("$", "$$")
    return f'"{escaped}"'
