"""What a source of results gives to ingest. `docs/architecture.md` explains how to add a source."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, ClassVar, Protocol, runtime_checkable

import msgspec
from msgspec import Struct

Rows = dict[str, bytes]  # by table, as JSON Lines, without the ids that ingest gives out

# The columns of the table `runs` for a model, an agent, a version, an ablation and synthetic data.
STATED_COLUMNS = (
    "stated_model",
    "inferred_agent",
    "inferred_version",
    "saw_cheats",
    "is_synthetic",
)

encode_json = msgspec.json.Encoder().encode
encode_lines = msgspec.json.Encoder().encode_lines


class Item(Struct, gc=False, array_like=True):
    """What ingest must know of one result, such as a flight or a payload, to compare it."""

    key: int | None  # what the logs call it: an episode's number, or a digest of a session id
    digest: int  # a quick summary, by which runs that may hold the same item are looked up
    facts: tuple[Any, ...] = ()  # what was logged, in a fixed order, with None for what was not
    extent: tuple[int, ...] = ()  # counts, none of which is lower in a fuller version of the item
    is_finished: bool = False
    is_scored: bool = False  # False if too little could be read to store a result
    content: int = 0  # a digest of whatever else is stored, so that a change of it is noticed
    task: int = 0  # an item without a key replaces one that attempted the same task
    revision: int = 0  # of two items with the same key, that of the higher revision stands


class EntryProblem(Struct, gc=False, array_like=True):
    """Something that is wrong with an entry. Ingest adds what follows from it."""

    file: str  # the file within the entry's folder, or ""
    cause: str
    is_error: bool = False  # whether it costs the verdict, even though the item is stored


class Entry(Struct, gc=False, array_like=True):
    """An item as it lies in one place: an episode folder, or a payload in a file."""

    item: Item
    rows: Rows | int  # its rows, or where the spool keeps them
    name: str | None = None  # the folder's name
    stamp: int | None = None  # it changes when the folder's files do; None to read them again
    problems: tuple[EntryProblem, ...] = ()


def encode_rows(**rows: Iterable[object]) -> Rows:
    """Encode an entry's rows, each a dict or a struct. The keywords are the names of tables."""
    return {table: encode_lines(each) for table, each in rows.items()}


def with_columns(lines: bytes, columns: bytes) -> bytes:
    """Add columns, such as `"run_id":7`, to each row. JSON has no line break inside a value."""
    return (b",%s}\n" % columns).join(lines.rsplit(b"}\n"))  # twice as fast as split or replace


class RowSpool(Protocol):
    """Holds rows on disk until ingest has decided what to do with them."""

    def keep(self, rows: Rows) -> Rows | int:
        """Keep an entry's encoded rows, and return the value for `Entry.rows`."""

    def share(self, table: str, key: int, row: bytes) -> None:
        """Keep an encoded row that many items refer to, such as a prompt."""

    def new_file(self) -> str:
        """Return an unused path, for a file that lasts as long as the ingest."""


class ResultSource(Hashable, Protocol):
    """A kind of input. Its statements are the files `queries/ingest/NAME_*.sql`."""

    name: ClassVar[str]
    noun: ClassVar[str]  # what messages call one item
    run_kinds: ClassVar[tuple[str, ...]]  # its values of `runs.kind`; a new run gets the first
    item_table: ClassVar[str]  # has one row for each scored item
    entry_table: ClassVar[str]  # has one row for each entry
    has_unique_keys: ClassVar[bool]  # whether a run has room for only one item with a given key
    has_run_folders: ClassVar[bool]  # whether a run is a folder, rather than (a part of) a file
    are_parts_names: ClassVar[bool]  # whether equal parts of different files are the same run

    def item_id(self, run_id: int, key: int | None) -> int | None:
        """Return the id that an item must have in a run, or None if any unused id will do."""

    def stored_item(self, *columns: Any) -> Item:
        """Build an item from a row of `NAME_items.sql`, without its first two columns."""

    def infer_model(self, run_name: str, location: str) -> str | None:
        """Return the model of a run that has no label, or None to go by the run's name."""

    def consequence(self, entry: Entry, *, is_kept: bool) -> str:
        """Say what follows from an entry's problems. `is_kept` means that stored rows stay."""


@runtime_checkable
class SnapshotSource(Hashable, Protocol):
    """A source whose results have no ids, so that a run is replaced whole when its file changes.

    Its rows never pass through Python: it gives `StagedRows` in place of entries.
    """

    name: ClassVar[str]
    row_table: ClassVar[str]


class StagedRows(Struct):
    """The rows of one run in a Parquet file.

    The file has the columns of the source's `row_table`, less the ids. It also has `run_number`,
    `position`, which orders the rows, and the `problem` of each. It may leave out
    a column that would be NULL throughout.
    """

    file: str
    run_number: int
    count: int
    family: str = ""  # its part, less the settings
    stated: dict[str, Any] = {}  # its values of the `STATED_COLUMNS`
    tags: dict[str, str | None] = {}  # its options, with None for a column that varies within it
    is_from_harness: bool = False
    stated_rate: float | None = None  # its harness's own figure
    is_unfinished: bool = False
    is_unique: bool = False  # no other run can have the same rows, so equal rows show a copy


class FolderTask(Protocol):
    """Some episode folders of one run, for a worker to read."""

    @property
    def stamps(self) -> Sequence[tuple[str, int | None]]:
        """Each folder's name, with the stamp that it had when it was last read."""

    @property
    def is_last(self) -> bool:
        """Whether no other task for this run follows."""


class FolderSource(ResultSource, Protocol):
    """The source whose runs are folders of episode folders, which workers read."""

    def episode_names(
        self, location: str, folders: list[str]
    ) -> tuple[dict[int, str], Iterable[tuple[str, str, str]]]:
        """Return the folders that count, by key, and a `FileProblem` for each of the others."""

    def reading_tasks(
        self, path: str, stamps: Sequence[tuple[str, int | None]]
    ) -> Iterable[FolderTask]:
        """Divide the reading of a run's folders. There is always at least one task."""

    def read_task(self, task: Any, /) -> bytes:
        """Read, in a worker, those folders of a task whose stamps have changed."""

    def entries_in(self, answer: bytes, spool: RowSpool) -> list[Entry]:
        """Return the entries in the answer of `read_task`."""


class ObjectSource(ResultSource, Protocol):
    """The source whose results a program can also hand over as Python objects."""

    def entry_of(self, result: Any, spool: RowSpool, /) -> tuple[str | None, Entry]:
        """Check a result, and return the run that it names and its entry."""


class FileRequest(Struct):
    """A file that a source is asked to read."""

    path: str  # the file, or a temporary copy of it
    name: str  # its own name
    settings: Mapping[str, str]  # the options that it remembers, such as "scorer" or "column.task"
    bookmark: str | None  # what the last reading returned
    was_named: bool  # whether the user gave its path, rather than that of a folder above it


class FileRun(Struct):
    """The results of one run in a file."""

    entries: list[Entry] = []
    rows: StagedRows | None = None  # in place of the entries, for a `SnapshotSource`
    preferred_name: str | None = None  # for a new run; unlike a given name, it identifies nothing
    stated_labels: tuple[str, ...] = ()  # those that the file states, which an ingest leaves alone


class FileContents(Struct):
    """What one file holds."""

    runs: dict[str | None, FileRun]  # by part, which is what tells the runs of a file apart
    problems: list[str] = []  # those that belong to no entry
    notes: list[str] = []  # sentences about the file that are said once, and are not problems
    bookmark: str | None = None  # lets the next reading go on from here if the file only grew
    is_continuation: bool = False  # whether reading went on from a bookmark


class FileSource(ResultSource, Protocol):
    """A source whose runs are files, or parts of files."""

    is_found_under_roots: ClassVar[bool]  # False if a file is read only once it has been named

    def has_fitting_name(self, name: str) -> bool:
        """Return whether files of this source usually have a name like this one."""

    def recognises(self, name: str, head: str) -> bool:
        """Return whether a file that starts with this text may hold this source's results."""

    def companions(self, path: str) -> Sequence[str]:
        """Return the other files whose content belongs to this one."""

    def read_file(self, request: FileRequest, spool: RowSpool) -> FileContents | None:
        """Read a file, or raise InputError. Return None if it is about something else."""
