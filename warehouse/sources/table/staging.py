"""From a table's cells to a Parquet file of the rows to store. The rows never leave DuckDB."""

import os
import re
import shlex
import shutil
from collections.abc import Sequence

from warehouse.files.scratch import Scratch, text_sql
from warehouse.files.tables.cells import TableHead
from warehouse.output.notes import listed
from warehouse.sources.protocol import FileContents
from warehouse.sources.table.amounts import AMOUNTS, is_amount
from warehouse.sources.table.cells import MACROS
from warehouse.sources.table.columns import TASK_ROLES, ColumnRoles, Field, plain_name
from warehouse.sources.table.fields import sample_of, text_of
from warehouse.sources.table.rows import RowReader
from warehouse.sources.table.runs import run_number, runs_of
from warehouse.sources.table.settings import Recurrences
from warehouse.sources.table.summary_rows import IS_NAMED_SUMMARY, summary_lines

_MOST_PROBLEMS_NAMED = 1000
_LIKE_AN_ID = re.compile(r"(?!\d*[.,]\d+$)\S+")  # a measurement has decimals, and a text spaces


class TableStager:
    """Reads the table `cells`. The view `trial_rows` has those of its rows that are trials."""

    def __init__(self, scratch: Scratch, head: TableHead, choice: ColumnRoles) -> None:
        scratch.fetch(MACROS)
        self._scratch, self._head, self._choice = scratch, head, choice
        self._reader = RowReader(scratch, head, choice)
        self._roles = self._reader.roles
        self._fields_of_rule = choice.fields_of_rule(head.columns)
        self._contents = FileContents({}, list(head.problems))

    def stage(self, file_stem: str, target: str) -> FileContents:
        """Write the rows to the file `target`, and return the runs that they make."""
        scratch, contents = self._scratch, self._contents
        columns = self._reader.create_view()
        self._pass_over_other_rows()
        if task_id := self._finer_task_id():
            self._roles["task"] = [task_id]
            columns = self._reader.create_view()
        settings = self._roles.get("setting") or self._find_settings()
        staged = os.path.join(scratch.folder, "staged")
        scratch.fetch(
            f"copy (select {run_number(settings)} as run_number, line as position, line, "
            f"{', '.join(columns)} from trial_rows) to {text_sql(staged)} (format parquet)"
        )
        shutil.move(staged, target)
        contents.runs = runs_of(scratch, settings, self._free_fields(), file_stem, target)
        if len({"model" in run.stated_labels for run in contents.runs.values()}) > 1:
            contents.notes.append(
                "Some rows name no model, and make a run of their own. If a blank cell means the "
                "model above it, fill that in."
            )
        if not contents.runs and not contents.problems:
            contents.problems.append("has the names of columns, but no rows.")
        return contents

    def _pass_over_other_rows(self) -> None:
        """Define `trial_rows`, and name the other rows as problems."""
        outcomes = self._roles.get("success") or self._roles.get("score") or self._fields_of_rule
        lines = summary_lines(self._scratch, text_of(outcomes[0])) if outcomes else []
        cause = (
            "case when flaw is not null then flaw when task is null then 'names no task' "
            f"when {IS_NAMED_SUMMARY} or line in ({', '.join(map(str, [0, *lines]))}) "
            "then 'sums up other rows' end"
        )
        rows = self._scratch.fetch(
            f"select line, {cause} as cause, count(*) over () from all_rows "
            f"where cause is not null order by line limit {_MOST_PROBLEMS_NAMED}"
        )
        problems, unit = self._contents.problems, self._head.unit
        problems += (f"{unit} {line}: {why}. It is passed over." for line, why, _ in rows)
        if rows and (more := rows[0][2] - len(rows)):
            problems.append(f"{more:,} more rows are passed over.")
        is_trial = f"({cause}) is null" if rows else "true"
        self._scratch.fetch(f"create view trial_rows as from all_rows where {is_trial}")

    def _free_fields(self) -> list[Field]:
        """Return the columns without a role. A run's id and amounts are no part of its setup."""
        with_role = (field for fields in self._roles.values() for field in fields)
        taken = {field.position for field in (*with_role, *self._fields_of_rule)}
        return [
            field
            for field in self._reader.parameters
            if field.position not in taken and plain_name(field.name) != "run_id"
            if plain_name(field.name) not in AMOUNTS
            or not all(map(is_amount, sample_of(self._scratch, field)))
        ]

    def _finer_task_id(self) -> Field | None:
        """Where `task_id` tells apart the rows of one `task`, the latter is only a category."""
        fields = () if "task" in self._choice.chosen else self._free_fields()
        ids = (field for field in fields if plain_name(field.name) == "task_id")
        return next(filter(Recurrences(self._scratch, self._roles).splits_tasks, ids), None)

    def _find_settings(self) -> list[Field]:
        """Return the columns that are settings, and add a note on the other readings."""
        recurrences, fields = Recurrences(self._scratch, self._roles), self._free_fields()
        if settings := recurrences.settings(fields):
            names = [field.name for field in settings]
            self._contents.notes.append(
                f"The rows of a task differ in {listed(names)}, so each value is an entry of its "
                f"own. If it tells tasks apart, add {self._task_option(settings)}. If it numbers "
                f"repeats, add --column {shlex.quote(f'repeat={names[0]}')}."
            )
        elif fields and (field := recurrences.identifier(filter(self._may_be_id, fields))):
            self._contents.notes.append(
                f"The rows of a task count as its repeats. If {field.name} tells tasks apart, "
                f"add {self._task_option([field])}."
            )
        return settings

    def _may_be_id(self, field: Field) -> bool:
        return all(map(_LIKE_AN_ID.fullmatch, sample_of(self._scratch, field)))

    def _task_option(self, more: Sequence[Field]) -> str:
        own = next(self._roles[role] for role in TASK_ROLES if role in self._roles)
        fields = sorted([*own, *more], key=lambda field: field.position)
        return f"--column {shlex.quote('task=' + ','.join(field.name for field in fields))}"
