"""Telling someone: which messages a start of a job gives rise to, and handing them to commands."""

import os
import re
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from hashlib import blake2b
from pathlib import Path

from warehouse.errors import WarehouseError, raise_if_interrupted
from warehouse.files.decoding import clean
from warehouse.ingest.discover.unread import unread_note
from warehouse.jobs.commands import ON_FAILURE, ON_REPORT, JobCommand, read_commands
from warehouse.jobs.outbox import JobMessage, Outbox, open_outbox, outbox_path
from warehouse.jobs.reporting import JobResult, Notify
from warehouse.output import escape
from warehouse.reports.sharing.masking import Masker

# The address of a webhook is itself a credential, and an error may quote it from the job file.
_AFTER_SCHEME = re.compile(r"(?<=\w://)[^\s\"']+")
# Times, counts, process ids and temporary names differ between two starts that fail alike.
_INCIDENTAL = re.compile(rf"/{tempfile.gettempprefix()}\w+|\w*\d\w*")


def with_messages(
    config: str | os.PathLike[str], run: Callable[[], JobResult], notify: Notify
) -> JobResult:
    """Run a job, and then its commands. Each message is kept until its command has succeeded."""
    file = Path(config).expanduser().absolute()
    commands = read_commands(file)
    if not commands and not os.path.exists(outbox_path(file)):
        return run()
    for key, command in commands.items():
        if not command.is_found():
            notify(f"{key}: there is no program {_without_addresses(command.program)}.")
    with open_outbox(file, notify) as (outbox, save):
        try:
            result = run()
        except Exception as error:
            raise_if_interrupted(error)
            _add_error(outbox, file, error)
            for failure in _send_all(outbox, save, file, commands, notify):
                notify(failure)
            raise
        _add_result(outbox, file, result)
        outbox.waiting = [each for each in outbox.waiting if each.command in commands]
        failures = _send_all(outbox, save, file, commands, notify)
        return replace(result, failed_commands=tuple(failures))


def _add_error(outbox: Outbox, file: Path, error: Exception) -> None:
    """The gates were not judged, so those that had failed do not count as recovered."""
    text = str(error) if isinstance(error, WarehouseError) else f"{type(error).__name__}: {error}"
    key = blake2b(ascii(_INCIDENTAL.sub("", text)).encode(), digest_size=8).hexdigest()
    if key not in outbox.errors:
        outbox.errors.append(key)
        outbox.waiting.append(JobMessage(ON_FAILURE, _notice(file, "the job failed", text)))


def _add_result(outbox: Outbox, file: Path, result: JobResult) -> None:
    report = clean(os.path.relpath(result.report, file.parent))
    if outbox.last_report != result.report.name:
        outbox.waiting.append(JobMessage(ON_REPORT, _changes(file, result), report))
    if not {*result.failure_keys} <= {*outbox.failed_gates}:
        outbox.waiting.append(JobMessage(ON_FAILURE, _changes(file, result), report))
    outbox.last_report, outbox.errors = result.report.name, []
    outbox.failed_gates = list(result.failure_keys)


def _changes(file: Path, result: JobResult) -> str:
    """Return the text of changes.md. Unread tables follow it, since they may explain a silence."""
    try:
        text = result.changes_file.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return _notice(file, "report", "\n".join([result.summary, *result.failed_gates]))
    if result.unread_tables:
        note = unread_note(result.unread_tables, "The job's output says how to read such tables.")
        text += f"\n{escape.markdown(_masked(note))}\n"
    return text


def _send_all(
    outbox: Outbox,
    save: Callable[[], None],
    file: Path,
    commands: Mapping[str, JobCommand],
    notify: Notify,
) -> list[str]:
    """Send what waits, and return a sentence for each command that failed.

    That `on_report` fails is a failure of the job, of which `on_failure` is told.
    """
    save()
    failures = []
    if ON_REPORT in commands:
        failures = _send(outbox, save, ON_REPORT, commands[ON_REPORT], notify)
        if failures and not outbox.is_on_report_failing and ON_FAILURE in commands:
            text = _notice(file, "a command failed", failures[0])
            outbox.waiting.append(JobMessage(ON_FAILURE, text))
        if outbox.is_on_report_failing != bool(failures):
            outbox.is_on_report_failing = bool(failures)
            save()
    if ON_FAILURE in commands:
        failures += _send(outbox, save, ON_FAILURE, commands[ON_FAILURE], notify)
    return failures


def _send(
    outbox: Outbox, save: Callable[[], None], key: str, command: JobCommand, notify: Notify
) -> list[str]:
    """Send one command's messages, the oldest first. One that fails holds up no other for long."""
    failures = []
    for message in [each for each in outbox.waiting if each.command == key]:
        folder = command.job_file.parent / message.report
        report = os.path.normpath(folder) if message.report and os.path.isdir(folder) else ""
        outcome = command.run(message.text, report)
        if outcome.output:
            notify(f"{key} printed: {_masked(outcome.output)}")
        outbox.waiting.remove(message)
        if outcome.failure:
            outbox.waiting.append(message)
            failures.append(
                f"{key}: {_without_addresses(command.program)} {outcome.failure}. "
                "Its message is kept, and the next start of the job tries again."
            )
        save()
        if outcome.has_hung:
            break
    return failures[:1]


def _notice(file: Path, event: str, text: str) -> str:
    """Return a message in Markdown, for a start that has no changes.md to send."""
    title = f"{file.stem}: {event} at {datetime.now(UTC):%Y-%m-%d %H:%M} UTC"
    lines = (escape.markdown(line.strip()) for line in _masked(f"{title}\n{text}").splitlines())
    return "# " + "\n\n".join(filter(None, lines)) + "\n"


def _masked(text: str) -> str:
    return Masker(os.urandom(16)).text(_without_addresses(text))


def _without_addresses(text: str) -> str:
    return _AFTER_SCHEME.sub("...", clean(text))
