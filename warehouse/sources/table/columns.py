"""Which column of a table has which role."""

import re
import shlex
from collections.abc import Mapping, Sequence

from warehouse.errors import InputError, UsageError, suggestion

RUN_ROLES = ("run", "model", "agent", "benchmark_version")  # their values tell runs apart
FLAG_ROLES = ("is_unfinished", "is_ablation", "is_synthetic")
SCENARIO_ROLES = ("scenario_id", "seed", "object_type", "object_class", "start_altitude_m")
ROLES = (
    *("task", "success", "score", "repeat", "episode", "suite", "environment"),
    *RUN_ROLES,
    *FLAG_ROLES,
    *SCENARIO_ROLES,
)

_SETTING = "column."
_MOST_NAMES_SHOWN = 40


def _plain(name: str) -> str:
    """Return a column's name in the spelling of the roles: `Scenario ID` gives `scenario_id`."""
    return re.sub(r"[\s_-]+", "_", name.strip().lower())


def column_settings(columns: Mapping[str, str]) -> dict[str, str]:
    """Turn the option --column into settings that a file remembers, one for each role."""
    for role in columns:
        if _plain(role) not in ROLES:
            problem = f"--column knows no role {role!r}. {suggestion(role, ROLES)}".strip()
            raise UsageError(f"{problem} The roles are: {', '.join(ROLES)}.")
    return {_SETTING + _plain(role): name for role, name in columns.items()}


class ColumnRoles:
    """Finds the roles among a table's columns, by their names or as the settings say."""

    def __init__(self, settings: Mapping[str, str]) -> None:
        self.chosen = {
            role: settings[_SETTING + role] for role in ROLES if _SETTING + role in settings
        }
        self._outcome_names = {_plain(self.chosen.get(role, role)) for role in ("success", "score")}

    def is_header(self, cells: Sequence[str]) -> bool:
        return len(cells) > 1 and not self._outcome_names.isdisjoint(map(_plain, cells))

    def positions(self, columns: Sequence[str]) -> dict[str, int]:
        """Return the position of each role's column. A missing or ambiguous one is an error."""
        found: dict[str, int] = {}
        for role, name in self.chosen.items():
            exact = [n for n, column in enumerate(columns) if column.strip() == name.strip()]
            fitting = exact or _called(columns, name)
            if not fitting:
                problem = f"has no column {name!r}, which --column {role} names"
                raise _error(problem, columns, f"Correct it with --column {role}=NAME")
            found[role] = _only(fitting, role, columns)
        taken = set(found.values())
        for role, name in (*((role, role) for role in ROLES), ("task", "task_id")):
            fitting = [n for n in _called(columns, name) if n not in taken]
            if fitting and role not in found:
                found[role] = _only(fitting, role, columns)
        needed = {
            "task": ("task", "scenario_id", "seed", "episode"),
            "success": ("success", "score"),
        }
        if missing := [role for role, enough in needed.items() if found.keys().isdisjoint(enough)]:
            options = " ".join(f"--column {role}=NAME" for role in missing)
            raise _error(f"has no column for {' or for '.join(missing)}", columns, f"Add {options}")
        return found


def _called(columns: Sequence[str], name: str) -> list[int]:
    return [n for n, column in enumerate(columns) if _plain(column) == _plain(name)]


def _only(positions: list[int], role: str, columns: Sequence[str]) -> int:
    names = [columns[n].strip() for n in positions]
    if not names[1:]:
        return positions[0]
    fix = f"Pick one, as in --column {shlex.quote(f'{role}={names[0]}')}"
    if len(set(names)) == 1:
        fix = f"Rename all but one, or name another with --column {role}=NAME"
    raise _error(f"has {len(names)} columns for {role}: {', '.join(names)}", columns, fix)


def _error(problem: str, columns: Sequence[str], fix: str) -> InputError:
    names = [name.strip()[:60] for name in columns if name.strip()]
    shown = ", ".join(names[:_MOST_NAMES_SHOWN]) + (", ..." if names[_MOST_NAMES_SHOWN:] else "")
    return InputError(f"{problem}. Its columns are: {shown}. {fix}")
