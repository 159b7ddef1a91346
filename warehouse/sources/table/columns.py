"""Which column of a table has which role."""

import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from warehouse.errors import InputError, UsageError, suggestion
from warehouse.sources.table.amounts import AMOUNT_ROLES, is_amount
from warehouse.sources.table.cells import is_name, is_outcome, is_whole_number

RUN_ROLES = ("run", "model", "agent", "benchmark_version")  # their values tell runs apart
TASK_ROLES = (
    "task",
    "scenario_id",
    "seed",
    "episode",
)  # the first that a table has names its tasks
FLAG_ROLES = ("is_unfinished", "is_ablation", "is_synthetic")
SCENARIO_ROLES = ("scenario_id", "seed", "object_type", "object_class", "start_altitude_m")
ROLES = (
    *("task", "success", "score", "repeat", "episode", "suite", "environment", "setting"),
    *RUN_ROLES,
    *FLAG_ROLES,
    *SCENARIO_ROLES,
    *AMOUNT_ROLES,
)

# The names that stand in for a role where no column has the role's own, the best first.
_OTHER_NAMES = {
    "task": ("task_id",),
    "suite": ("benchmark", "benchmark_id", "dataset"),
    "model": ("model_name",),
    "repeat": ("trial", "attempt"),
    **AMOUNT_ROLES,
}
# What most cells of a column must be like, if it is to have a role by its name alone.
_KINDS: dict[str, Callable[[str], bool]] = {
    **dict.fromkeys(("success", "score", *FLAG_ROLES), is_outcome),
    "repeat": is_whole_number,
    **dict.fromkeys(AMOUNT_ROLES, is_amount),
}
_ROLES_OF_SEVERAL_COLUMNS = ("task", "setting")
_SETTING = "column."
_MOST_NAMES_SHOWN = 40


class Field(NamedTuple):
    """A column, or with `keys` a value inside the objects that the column holds."""

    name: str
    position: int
    keys: tuple[str, ...] = ()


Roles = dict[str, list[Field]]


def plain_name(name: str) -> str:
    """Return a column's name in the spelling of the roles: `Scenario ID` gives `scenario_id`."""
    return re.sub(r"[\s_-]+", "_", name.strip().lower())


def column_settings(columns: Mapping[str, str]) -> dict[str, str]:
    """Turn the option --column into settings that a file remembers, one for each role."""
    for role in columns:
        if plain_name(role) not in ROLES:
            problem = f"--column knows no role {role!r}. {suggestion(role, ROLES)}".strip()
            raise UsageError(f"{problem} The roles are: {', '.join(ROLES)}.")
    return {_SETTING + plain_name(role): name for role, name in columns.items()}


class ColumnRoles:
    """Finds the roles among a table's columns, by their names or as the settings say."""

    def __init__(self, settings: Mapping[str, str]) -> None:
        self.chosen = {
            role: settings[_SETTING + role] for role in ROLES if _SETTING + role in settings
        }
        self.rule = settings.get("success_when")
        self._outcome_names = [self.chosen.get(role, role) for role in ("success", "score")]

    def is_header(self, cells: Sequence[str]) -> bool:
        return len(cells) > 1 and bool(self._outcome_positions(cells))

    def is_row(self, header: Sequence[str], cells: Sequence[str]) -> bool:
        positions = self._outcome_positions(header)
        return len(cells) == len(header) and any(is_outcome(cells[n].strip('"')) for n in positions)

    def _outcome_positions(self, columns: Sequence[str]) -> list[int]:
        named = (field for name in self._outcome_names for field in _fields(columns, name))
        return [field.position for field in (*named, *self.fields_of_rule(columns))]

    def fields_of_rule(self, columns: Sequence[str]) -> list[Field]:
        """Return the columns that --success-when mentions."""
        return [
            field
            for field in named_fields(columns if self.rule else ())
            if re.search(r"[^\W\d]", field.name)
            if re.search(rf"(?i)(?<![\w']){re.escape(field.name)}(?![\w'])", self.rule or "")
        ]

    def assign(self, columns: Sequence[str], sample: Callable[[Field], list[str]]) -> Roles:
        """Return each role's columns. A role that is missing or ambiguous is an error.

        `sample` gives some of a field's cells that are not empty.
        """
        roles = {role: _chosen(role, name, columns, sample) for role, name in self.chosen.items()}
        taken = {field for fields in roles.values() for field in fields}
        for role in (each for each in ROLES if each not in (*roles, "setting")):
            for name in (role, *_OTHER_NAMES.get(role, ())):
                fitting = [field for field in _called(columns, name) if field not in taken]
                if fitting := [field for field in fitting if _fits(role, sample(field))]:
                    roles[role] = [_only(fitting, role, columns)]
                    break
        # The rule takes the place of the column success, and so do scores beside an empty one.
        if self.rule or ({"success", "score"} <= roles.keys() and not sample(roles["success"][0])):
            roles.pop("success", None)
        is_met = {
            "task": not roles.keys().isdisjoint(TASK_ROLES),
            "success": self.rule or not roles.keys().isdisjoint(("success", "score")),
        }
        if missing := [role for role in is_met if not is_met[role]]:
            options = " ".join(f"--column {role}=NAME" for role in missing)
            problem = f"has no column for {' or for '.join(missing)}"
            for field in _called(columns, "success") if "success" in missing else ():
                problem += f", since {field.name} holds values like {sample(field)[0][:60]!r}"
            if "success" in missing:
                options += ". Ratings take --column score=NAME, or --success-when 'NAME >= 4'"
            raise _error(problem, columns, f"Add {options}")
        return roles


def _fits(role: str, cells: Sequence[str]) -> bool:
    return 2 * sum(map(_KINDS.get(role, is_name), cells)) >= len(cells)


def _chosen(
    role: str, names: str, columns: Sequence[str], sample: Callable[[Field], list[str]]
) -> list[Field]:
    is_list = role in _ROLES_OF_SEVERAL_COLUMNS and not _called(columns, names)
    fields = []
    for name in names.split(",") if is_list else [names]:
        fitting = [field for field in _fields(columns, name) if not field.keys or sample(field)]
        if not fitting:
            problem = f"has no column {name!r}, which --column {role} names"
            raise _error(problem, columns, f"Correct it with --column {role}=NAME")
        fields.append(_only(fitting, role, columns))
    return fields


def _fields(columns: Sequence[str], name: str) -> list[Field]:
    """Return what a name that the user gave may mean. With dots, it may be a nested value."""
    called = _called(columns, name)
    if fields := [field for field in called if field.name == name.strip()] or called:
        return fields
    outer, *keys = name.strip().split(".")
    return [Field(name, field.position, tuple(keys)) for field in _called(columns, outer)]


def _called(columns: Sequence[str], name: str) -> list[Field]:
    return [
        Field(column.strip(), position)
        for position, column in enumerate(columns)
        if plain_name(column) == plain_name(name)
    ]


def _only(fields: list[Field], role: str, columns: Sequence[str]) -> Field:
    names = [field.name for field in fields]
    if not names[1:]:
        return fields[0]
    fix = f"Pick one, as in --column {shlex.quote(f'{role}={names[0]}')}"
    if len(set(names)) == 1:
        fix = f"Rename all but one, or name another with --column {role}=NAME"
    raise _error(f"has {len(names)} columns for {role}: {', '.join(names)}", columns, fix)


def parameter_fields(columns: Sequence[str], roles: Roles) -> list[Field]:
    """Return the columns that are stored as parameters: all but those that a role stands for."""
    used = {
        fields[0]
        for role, fields in roles.items()
        if len(fields) == 1 and role not in ("setting", *SCENARIO_ROLES)
        if role in ("task", *AMOUNT_ROLES)
        or plain_name(fields[0].name) not in _OTHER_NAMES.get(role, ())
    }
    return [field for field in named_fields(columns) if field not in used]


def named_fields(columns: Sequence[str]) -> list[Field]:
    """Return the columns that have a name. Of several with one name, the last stands."""
    fields = (Field(name.strip(), position) for position, name in enumerate(columns))
    return list({field.name: field for field in fields if field.name}.values())


def _error(problem: str, columns: Sequence[str], fix: str) -> InputError:
    names = [name.strip()[:60] for name in columns if name.strip()]
    shown = ", ".join(names[:_MOST_NAMES_SHOWN]) + (", ..." if names[_MOST_NAMES_SHOWN:] else "")
    return InputError(f"{problem}. Its columns are: {shown}. {fix}")
