"""The errors that are meant for people to read."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class WarehouseError(Exception):
    """Something could not be done. The message names the cause and, where there is one, the fix."""


class UsageError(WarehouseError, ValueError):
    """An argument makes no sense, whatever the warehouse holds."""


class InputError(WarehouseError):
    """A file could not be read. `file` is its name within the folder being read, where known."""

    def __init__(self, cause: str, file: str = "", *, may_pass: bool = False) -> None:
        super().__init__(f"{file}: {cause}" if file else cause)
        self.cause = cause
        self.file = file
        self.may_pass = may_pass  # a second try could work although the file has not changed


def suggestion(word: str, known: Iterable[str]) -> str:
    """Return "Did you mean ...?" for a misspelt word, or "" if no known word is close to it."""
    from difflib import get_close_matches

    close = get_close_matches(word.lower(), list(known), 1)
    return f"Did you mean {close[0]}?" if close else ""


def raise_if_interrupted(error: BaseException | None) -> None:
    """Raise KeyboardInterrupt if the error is Ctrl-C in disguise.

    DuckDB, and the import of a compiled module, report Ctrl-C as an error of another type.
    """
    if isinstance(error, RuntimeError | ImportError) and (
        str(error) == "Query interrupted"
        or isinstance(error.__cause__ or error.__context__, KeyboardInterrupt)
    ):
        raise KeyboardInterrupt from None


@contextmanager
def unmasked_interrupts() -> Iterator[None]:
    """Let Ctrl-C leave the block as KeyboardInterrupt, whatever it was reported as."""
    try:
        yield
    except (RuntimeError, ImportError) as error:
        raise_if_interrupted(error)
        raise
