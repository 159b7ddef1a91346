"""The columns of a table that say what a trial used up, and what their cells mean."""

import re
from collections.abc import Sequence

from warehouse.sources.table.cells import number_sql

# Each role, and the other names of its column. `duration` alone is none, since it has no unit.
AMOUNT_ROLES = {
    "cost": ("cost_usd", "total_cost", "total_cost_usd"),
    "input_tokens": ("prompt_tokens", "n_input_tokens", "tokens_in"),
    "output_tokens": ("completion_tokens", "n_output_tokens", "tokens_out"),
    "seconds": tuple(
        f"{what}_{unit}"
        for what in ("duration", "total_time", "time", "elapsed", "latency")
        for unit in ("s", "sec", "seconds")
    ),
    "glimpses": (),
}
AMOUNTS = {name for role, others in AMOUNT_ROLES.items() for name in (role, *others)}

_COUNTS = ("input_tokens", "output_tokens", "glimpses")
_AMOUNT = r"[$ ]*\+?[.,]?\d[\d.,]*(?:[eE][-+]?\d+)?[$ ]*"


def is_amount(cell: str) -> bool:
    return re.fullmatch(_AMOUNT, cell) is not None


def expected_amount(role: str) -> str:
    return f"a {'whole ' * (role in _COUNTS)}number from 0 up"


def cell_number_sql(role: str, text: str, cells: Sequence[str]) -> str:
    """Return the SQL for a cell as a number. In a count, the comma of 1,200 groups thousands."""
    digits = f"trim({text}, '$ ')"
    number = f"number_of({digits}, comma := '')" if role in _COUNTS else number_sql(digits, cells)
    return f"case when regexp_full_match({text}, '{_AMOUNT}') then {number} end"


def amount_sql(role: str, number: str) -> str:
    """Return the SQL for a number as it is stored, which is NULL if it cannot be this amount."""
    fits = f"{number} <= {'1e9' if role == 'glimpses' else '1e15'}"
    if role in _COUNTS:
        return f"case when {fits} and {number} = floor({number}) then {number}::bigint end"
    return f"case when {fits} then {number} end"
