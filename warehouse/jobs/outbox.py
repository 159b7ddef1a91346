"""What a job has told its commands, and what it has yet to tell them.

This is a file of its own, since it must work when the warehouse or the job file does not.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from hashlib import blake2b
from pathlib import Path

import msgspec

from warehouse.errors import WarehouseError
from warehouse.output.files import replacing
from warehouse.store.locks import exclusive


class JobMessage(msgspec.Struct):
    command: str  # the key of the command that it is for
    text: str
    report: str = ""  # the report's folder, as a path from the job file's folder


class Outbox(msgspec.Struct):
    last_report: str = ""  # the name of the last report that got a message
    failed_gates: list[str] = []  # the keys of the failures that got a message, and still stand
    errors: list[str] = []  # likewise, for the job's own failures since it last worked
    is_on_report_failing: bool = False
    waiting: list[JobMessage] = []


def outbox_path(job_file: Path) -> Path:
    """The outbox lies beside the job file, or with the user's own state if that is not allowed."""
    if os.access(job_file.parent, os.W_OK):
        return job_file.with_name(f".{job_file.name}.outbox.json")
    name = blake2b(os.fsencode(os.path.realpath(job_file)), digest_size=16).hexdigest()
    return Path(os.path.expanduser("~/.local/state/flysearch-wh"), f"{name}.outbox.json")


@contextmanager
def open_outbox(
    job_file: Path, notify: Callable[[str], object]
) -> Iterator[tuple[Outbox, Callable[[], None]]]:
    """Lock the outbox, and provide it with a function that saves it.

    An outbox that cannot be read or saved stops nothing, since a message that comes twice is better
    than none.
    """
    path, outbox = outbox_path(job_file), Outbox()

    def save() -> None:
        try:
            with replacing(path) as draft:
                draft.write_bytes(msgspec.json.encode(outbox))
        except WarehouseError as error:
            notify(f"{error} So a message may come again, and one that fails is not kept.")

    with ExitStack() as stack:
        waiting = f"Waiting for an earlier start of {job_file}."
        with suppress(OSError, WarehouseError):
            path.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(exclusive(f"{path}.lock", lambda: notify(waiting)))
        try:
            outbox = msgspec.json.decode(path.read_bytes(), type=Outbox)
        except FileNotFoundError:
            pass
        except (OSError, ValueError, msgspec.DecodeError):
            notify(f"{path} cannot be read, so earlier messages may come again.")
        yield outbox, save
