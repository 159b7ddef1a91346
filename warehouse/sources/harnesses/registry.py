"""The one list of harnesses: those that other packages register, and then ours."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path

from warehouse.errors import InputError, WarehouseError
from warehouse.files.folders import unreadable
from warehouse.sources.harnesses import harbor, lm_eval, swe_bench, tau2
from warehouse.sources.harnesses.protocol import Harness

ENTRY_POINTS = "flysearch_wh.harnesses"

_OURS: dict[str, Harness] = {
    "harbor": harbor,
    "swe-bench": swe_bench,
    "tau2-bench": tau2,
    "lm-eval": lm_eval,
}


@cache
def harnesses() -> dict[str, Harness]:
    found = {}
    for point in sorted(entry_points(group=ENTRY_POINTS), key=lambda each: each.name):
        try:
            found[point.name] = point.load()
        except Exception as error:
            raise WarehouseError(
                f"The harness {point.name} cannot be imported from {point.value}: {error}. Mend or "
                "uninstall its package."
            ) from error
    return found | {name: each for name, each in _OURS.items() if name not in found}


@contextmanager
def errors_of(name: str) -> Iterator[None]:
    """Turn whatever a harness's code raises into an InputError."""
    try:
        yield
    except InputError:
        raise
    except OSError as error:
        raise unreadable(error, error.filename or "") from None
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise InputError(f"the reader of {name} failed on it with {cause}") from error


def locate(path: str) -> tuple[str, str] | None:
    """Return the resolved path of the results that a path is part of, and their harness's name."""
    for name, harness in harnesses().items():
        try:
            with errors_of(name):
                if found := harness.locate(Path(path)):
                    return os.path.realpath(found), name
        except InputError as error:
            if not error.may_pass:  # the walk itself names what it may not read
                raise WarehouseError(f"{path}: {error.cause}.") from error
    return None


def companions(name: str, path: str) -> list[str]:
    """List the files whose change makes results worth reading again. A user's module is one."""
    harness = harnesses()[name]
    code = None if harness in _OURS.values() else getattr(harness, "__file__", None)
    with errors_of(name):
        files = getattr(harness, "companions", lambda path: ())(Path(path))
        return [str(file) for file in (*files, code) if file]
