"""What the module of a harness provides. `docs/sources.md` shows how to write one."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

from msgspec import Struct

from warehouse.errors import InputError


class HarnessRow(Struct, gc=False, omit_defaults=True):
    """One trial. A `score` of 1 is a success, and None leaves the trial out of the rate."""

    task: str
    score: float | None
    reason: str | None = None  # why it failed or has no score, as a sentence
    file: str | None = None  # its own file, from the located folder or the located file's folder
    line: int | None = None
    repeat: int | None = None
    environment: str | None = None  # the environments of a suite weigh equally in its total
    scores: dict[str, float | None] | None = None  # by scorer, if it has several
    cost: float | None = None
    input_tokens: int | None = None  # with those that were read from a cache
    cached_tokens: int | None = None
    output_tokens: int | None = None
    seconds: float | None = None
    parameters: Mapping[str, Any] = {}  # whatever else one may want to group or search by


class HarnessRun(Struct):
    """The trials of one model and agent, with one choice of settings, on one suite.

    A run that grows must add its new rows at the end.
    """

    model: str
    suite: str
    rows: Sequence[HarnessRow]
    agent: str | None = None
    version: str | None = None  # of the benchmark
    settings: Mapping[str, Any] = {}
    name: str | None = None  # by default that of the located file or folder
    stated_rate: float | None = None  # the harness's own figure, which `check` compares ours with
    is_unfinished: bool = False
    is_unique: bool = False  # no other run can have the same rows, as when they hold ids
    guessed: tuple[str, ...] = ()  # "model" or "suite", if a label of the ingest should override it


class Harness(Protocol):
    """A module with these functions.

    It may also have `companions(path)`, which lists the other files that `read` reads, so that a
    change of them is noticed.
    """

    def locate(self, path: Path) -> Path | None:
        """Return the file or folder that stands for the results of which `path` is a part.

        This is asked of each file and folder under a root. A folder that is located is not searched
        further. If the path that is returned does not exist, the user is told that it is needed.
        """

    def read(self, path: Path) -> Iterable[HarnessRun | InputError]:
        """Yield the runs at a located path, and an error for each part that cannot be read."""
