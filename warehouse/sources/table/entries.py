"""A table's rows as entries: what ingest compares, and the rows that it stores."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from warehouse.files.decoding import excerpt
from warehouse.files.digest import digest
from warehouse.sources.protocol import Entry, EntryProblem, FileRun, Item, RowSpool, encode_rows
from warehouse.sources.table.cells import number_of, whole_number_of
from warehouse.sources.table.columns import FLAG_ROLES, RUN_ROLES, SCENARIO_ROLES

_LABEL_ROLES = (*RUN_ROLES, "suite", "environment")
_WHOLE_NUMBER_BITS = {"episode": 32, "repeat": 32, "scenario_id": 64, "seed": 64}
_SUMMARY_WORDS = frozenset({"total", "totals", "grand total", "average", "mean"})
_OUTCOMES = "true or false, 1 or 0, yes or no, pass or fail, or a fraction"


def row_item(key: int, row_digest: int, success: bool | None, score: float | None) -> Item:
    """Return the item of a row. One without an outcome is stored too, but is not finished."""
    facts, extent = _outcome(success, score)
    return Item(key, row_digest, facts, extent, success is not None, True, row_digest)


@lru_cache(maxsize=1024)
def _outcome(success: bool | None, score: float | None) -> tuple[tuple[Any, ...], tuple[int]]:
    """A large table has few different outcomes, so its items share them."""
    return (success, score), (int(success is not None),)


class RowReader:
    """Turns the rows of one table into the entries of its runs."""

    def __init__(
        self, columns: Sequence[str], positions: Mapping[str, int], unit: str, spool: RowSpool
    ) -> None:
        self._columns = [name.strip() for name in columns]
        self._positions, self._unit, self._spool = positions, unit, spool
        self._outcome_role = "success" if "success" in positions else "score"
        used = {position for role, position in positions.items() if role not in SCENARIO_ROLES}
        self._parameters = [
            (name, position)
            for position, name in enumerate(self._columns)
            if name and position not in used
        ]
        self._runs: dict[tuple[Any, ...], FileRun] = {}
        self._times_seen: Counter[int] = Counter()
        self._fractions = self._doubles = 0
        self.problems: list[str] = []

    def add(self, number: int, raw_cells: Sequence[str | None] | str) -> None:
        if isinstance(raw_cells, str):
            self.problems.append(f"{self._unit} {number}: {raw_cells}. It is passed over.")
            return
        cells = [cell.strip() if cell else "" for cell in raw_cells]
        if not any(cells) or cells == self._columns:  # tables that are joined repeat their header
            return
        texts = {role: cells[position] for role, position in self._positions.items()}
        row = self._task_and_labels(texts)
        if not row["task"] or _is_summary(row["task"], texts[self._outcome_role]):
            cause = "sums up other rows" if row["task"] else "names no task"
            self.problems.append(f"{self._unit} {number}: {cause}. It is passed over.")
            return
        causes = self._read_outcome(texts, row)
        if raw_cells[self._positions[self._outcome_role]] is None and self._unit == "line":
            causes.append(f"ends before the column {self._name(self._outcome_role)}")
        row["parameters"] = {name: cells[n] for name, n in self._parameters if cells[n]}
        labels = (*(row[role] for role in RUN_ROLES), row["is_ablation"], row["is_synthetic"])
        row["row_key"] = key = self._key(labels, row)
        row["row_digest"] = digest(
            [value for name, value in row.items() if name != "parameters"],
            sorted(row["parameters"].items()),
        )
        entry = Entry(
            row_item(key, row["row_digest"], row["success"], row["score"]),
            self._spool.keep(encode_rows(table_rows=[row], table_entries=[{"line": number}])),
        )
        if causes:
            entry.problems = tuple(
                EntryProblem("", f"{self._unit} {number}: {cause}", row["success"] is None)
                for cause in causes
            )
        if labels not in self._runs:
            stated = tuple(role for role in (*RUN_ROLES[1:], "suite") if row[role])
            self._runs[labels] = FileRun(stated_labels=stated)
        run = self._runs[labels]
        run.entries.append(entry)
        if not row["suite"] and "suite" in run.stated_labels:
            run.stated_labels = run.stated_labels[:-1]

    def _name(self, role: str) -> str:
        return self._columns[self._positions[role]]

    def _task_and_labels(self, texts: Mapping[str, str]) -> dict[str, Any]:
        row: dict[str, Any] = {}
        for role in _LABEL_ROLES:  # the view `trials` says unknown where it has no label
            row[role] = text if (text := texts.get(role)) and text != "unknown" else None
        for role, bits in _WHOLE_NUMBER_BITS.items():
            row[role] = whole_number_of(text, bits) if (text := texts.get(role)) else None
        for role in FLAG_ROLES:
            row[role] = role in texts and _number_or_none(texts[role]) == 1
        row["object_type"] = texts.get("object_type", "").removeprefix("ObjectType.") or None
        row["object_class"] = texts.get("object_class") or None
        row["start_altitude_m"] = _number_or_none(texts.get("start_altitude_m", ""))
        row["task"] = texts.get("task") or texts.get("scenario_id")
        row["has_task_name"] = bool(row["task"])
        if not row["task"] and "task" not in texts:
            described = (texts.get(role) for role in SCENARIO_ROLES if texts.get("seed"))
            row["task"] = " ".join(filter(None, described)) or texts.get("episode")
        return row

    def _read_outcome(self, texts: Mapping[str, str], row: dict[str, Any]) -> list[str]:
        """Set a row's success and score, and return what is wrong with their cells."""
        causes, values = [], {}
        for role in ("success", "score"):
            try:
                value = number_of(texts.get(role, ""))
                if role == self._outcome_role and not 0 <= (value or 0) <= 1:
                    raise ValueError(value)
                values[role] = value
            except ValueError:
                expected = _OUTCOMES if role == self._outcome_role else "a number"
                found = excerpt(texts[role])
                causes.append(f"expected {expected} as {self._name(role)}, found {found}")
        outcome = values.get(self._outcome_role)
        self._fractions += outcome not in (None, 0, 1)
        row["success"] = None if outcome is None else outcome == 1
        row["score"] = values.get("score") if "score" in texts else outcome
        return causes

    def _key(self, labels: tuple[Any, ...], row: Mapping[str, Any]) -> int:
        """Rows that agree in their task and repeat are told apart by their order."""
        task = digest(labels, row["suite"], row["environment"], row["task"], row["repeat"])
        earlier = self._times_seen[task]
        self._times_seen[task] = earlier + 1
        self._doubles += earlier > 0 and row["repeat"] is not None
        return digest(task, earlier)

    def runs(self, file_stem: str) -> dict[str | None, FileRun]:
        """Return the runs by their parts. Each is called by its column `run`, or after the file."""
        runs: dict[str | None, FileRun] = {}
        uses = Counter(labels[0] for labels in self._runs)
        for labels, run in self._runs.items():
            name, *stated, is_ablation, is_synthetic = labels
            words = (name, *stated, is_ablation and "ablation", is_synthetic and "synthetic")
            part = "/".join(filter(None, words)) or None
            while part in runs:  # as when one row's agent is called like another's model
                part = f"{part}'"
            if name:
                run.preferred_name = name if uses[name] == 1 else part
            elif part and len(self._runs) > 1:
                run.preferred_name = f"{file_stem}/{part}"
            runs[part] = run
        return runs

    def notes(self) -> Iterator[str]:
        if self._fractions:
            yield (
                f"Rows with a fractional {self._name(self._outcome_role)}: {self._fractions:,}. "
                "The fraction is kept as the score, and only 1 is a success."
            )
        if self._doubles:
            yield (
                f"Rows with the task and the repeat of an earlier row: {self._doubles:,}. "
                "Each counts as a trial of its own."
            )


def _is_summary(task: str, outcome: str) -> bool:
    """Return whether a row is a spreadsheet's total. A task of that name has a plain outcome."""
    return task.lower() in _SUMMARY_WORDS and _number_or_none(outcome) not in (0, 1)


def _number_or_none(cell: str) -> float | None:
    try:
        return number_of(cell)
    except ValueError:
        return None
