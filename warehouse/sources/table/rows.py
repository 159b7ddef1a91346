"""A table's cells as rows with the columns that are stored. All of it is SQL."""

import json
from collections.abc import Iterator

from warehouse.errors import InputError
from warehouse.files.scratch import Scratch, text_sql
from warehouse.files.tables.cells import TableHead
from warehouse.sources.table.amounts import (
    AMBIGUOUS,
    AMOUNT_ROLES,
    amount_sql,
    cell_number_sql,
    expected_amount,
)
from warehouse.sources.table.cells import number_sql
from warehouse.sources.table.columns import (
    FLAG_ROLES,
    ROLES,
    RUN_ROLES,
    SCENARIO_ROLES,
    ColumnRoles,
    Field,
    Roles,
    parameter_fields,
)
from warehouse.sources.table.fields import sample_of, text_of
from warehouse.sources.table.verdicts import create_verdicts

_CONVERSIONS = {
    # The view `trials` says unknown where it has no label.
    **dict.fromkeys((*RUN_ROLES, "suite", "environment"), "nullif({}, 'unknown')"),
    **dict.fromkeys(("episode", "repeat"), "try_cast(whole_digits({}) as int)"),
    **dict.fromkeys(("scenario_id", "seed"), "try_cast(whole_digits({}) as bigint)"),
    **dict.fromkeys(FLAG_ROLES, "(number_of({}) = 1) is true"),
    "object_type": r"regexp_replace({}, '^ObjectType\.', '')",
    "object_class": "{}",
    "start_altitude_m": "number_of({})",
}
_OUTCOMES = "true or false, 1 or 0, a word such as pass or fail, or a fraction"


class RowReader:
    """Defines the view `all_rows`: the cells, and beside them the stored columns that they give.

    Its column `problem` says what is wrong with a row's outcome or its amounts.
    """

    def __init__(self, scratch: Scratch, head: TableHead, choice: ColumnRoles) -> None:
        self._scratch, self._head, self._choice = scratch, head, choice
        self.roles: Roles = choice.assign(head.columns, lambda field: sample_of(scratch, field))
        if choice.rule:
            create_verdicts(scratch, head.columns, choice)

    @property
    def parameters(self) -> list[Field]:
        return parameter_fields(self._head.columns, self.roles)

    def create_view(self) -> list[str]:
        """Create the view, and return the names of its columns that are to be stored."""
        numbers, outcome = self._outcome()
        columns = dict(self._labels()) | self._task() | outcome
        pairs = (
            f"{text_sql(json.dumps(field.name, ensure_ascii=False) + ':')} || "
            f"to_json({text_of(field)})"
            for field in self.parameters
        )
        columns["parameters"] = f"'{{' || concat_ws(',', {', '.join(pairs) or 'null'}) || '}}'"
        names = self._head.columns
        is_blank = " and ".join(f"coalesce(cell_{n}, '') = ''" for n in range(len(names)))
        is_header = " and ".join(f"cell_{n} = {text_sql(x.strip())}" for n, x in enumerate(names))
        self._require_one_header(is_header)
        cells = "cells positional join verdicts" if self._choice.rule else "cells"
        parsed = "".join(f", {sql} as {role}_number" for role, sql in numbers.items())
        cells = f"(select * {parsed} from {cells})"
        self._scratch.fetch(
            "create or replace view all_rows as select *, "
            f"{', '.join(f'{sql} as {name}' for name, sql in columns.items())} from {cells} "
            f"where flaw is not null or not (({is_blank}) or ({is_header}) is true)"
        )
        absent = {*ROLES} - self.roles.keys() - {"task", "success", "score", *FLAG_ROLES}
        return [name for name in columns if name not in ("run", "outcome", *absent)]

    def _require_one_header(self, is_header: str) -> None:
        """Files that were joined may have had their columns in different orders."""
        names = [text_sql(name.strip()) for name in self._head.columns if name.strip()]
        is_like = " and ".join(f"cell_{n} in ({', '.join(names)})" for n in range(len(names))[:2])
        for (line,) in self._scratch.fetch(
            f"select line from cells where {is_like} and (({is_header}) is not true "
            "or flaw is not null) limit 1"
        ):
            where = f"{self._head.unit} {line}"
            raise InputError(f"{where}: a header with other columns begins. Split the file there")

    def _text(self, role: str) -> str:
        texts = [text_of(field) for field in self.roles.get(role, ())]
        if texts[1:]:  # a slash inside a part is escaped, so that different tasks stay different
            parts = (f"replace(coalesce({text}, ''), '/', '\\/')" for text in texts)
            is_named = f"coalesce({', '.join(texts)}) is not null"
            return f"case when {is_named} then concat_ws('/', {', '.join(parts)}) end"
        return texts[0] if texts else "null::varchar"

    def _labels(self) -> Iterator[tuple[str, str]]:
        for role, conversion in _CONVERSIONS.items():
            # Leaving out the macros of absent roles makes every query on the view start sooner.
            absent = "false" if role in FLAG_ROLES else "null::varchar"
            yield role, conversion.format(self._text(role)) if role in self.roles else absent

    def _task(self) -> dict[str, str]:
        task = name = f"coalesce({self._text('task')}, {self._text('scenario_id')})"
        if "task" not in self.roles:
            scenario = f"concat_ws(' ', {', '.join(map(self._text, SCENARIO_ROLES))})"
            described = f"case when {self._text('seed')} is not null then {scenario} end"
            task = f"coalesce({name}, {described}, {self._text('episode')})"
        return {"task": task, "has_task_name": f"{name} is not null"}

    def _outcome(self) -> tuple[dict[str, str], dict[str, str]]:
        """Return each role's cell as a number, and the columns that follow from those numbers."""
        numbers, problems, values = {}, [], dict[str, str]()
        role: str
        for role in (each for each in ("success", "score") if each in self.roles):
            [field], text = self.roles[role], self._text(role)
            number = number_sql(text, sample_of(self._scratch, field))
            values[role] = number
            numbers[role] = f"snapped({role}_number)"
            if role == "success":
                numbers[role] = f"if({numbers[role]} between 0 and 1, {numbers[role]}, null)"
            expected = f"expected {_OUTCOMES if role == 'success' else 'a number'} as {field.name}"
            problems.append(
                f"when cell_{field.position} is null "
                f"then {text_sql(f'ends before the column {field.name}')} "
                + _misfit(numbers[role], text, expected)
            )
        amounts = dict[str, str]()
        for role in (each for each in AMOUNT_ROLES if each in self.roles):
            [field], text = self.roles[role], self._text(role)
            values[role] = cell_number_sql(
                role, text, sample_of(self._scratch, field), self._head.delimiter
            )
            amounts[role] = amount_sql(role, f"{role}_number")
            expected = f"expected {expected_amount(role)} as {field.name}"
            unclear = f"expected a number as {field.name} that cannot be read in two ways"
            is_clear = f"if(regexp_full_match({text}, '{AMBIGUOUS}'), {role}_number, 0)"
            problems += [_misfit(is_clear, text, unclear), _misfit(amounts[role], text, expected)]
        outcome = numbers.get("success") or numbers.get("score")
        is_judged_by_score = "success = (score = 1) and score between 0 and 1"
        if self._choice.rule:
            outcome, is_judged_by_score = "verdict::double", "false"
        elif "success" not in numbers:
            is_judged_by_score = "success is not null"
        return values, {
            **amounts,
            "outcome": str(outcome),
            "success": "outcome = 1",
            "score": numbers.get("score", "outcome"),
            "is_judged_by_score": f"({is_judged_by_score}) is true",
            "problem": (
                f"'{self._head.unit} ' || line || ': ' || "
                f"case {' '.join(problems) or 'when false then null'} end || "
                "if(success is null, '. The row is unscored.', '. The row counts without it.')"
            ),
        }


def _misfit(number: str, text: str, expected: str) -> str:
    """Return the branch of a `case` for a cell that is not empty, and yet gave no number."""
    return (
        f"when {number} is null and not is_empty({text}) "
        f"then {text_sql(expected)} || ', found ' || to_json(left({text}, 60))"
    )
