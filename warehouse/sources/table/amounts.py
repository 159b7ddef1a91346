"""The columns of a table that say what a trial used up, and what their cells mean."""

import re
from collections.abc import Sequence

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
AMBIGUOUS = r"[$ +]*[1-9]\d{0,2}[.,]\d{3}[$ ]*"  # 1,200 and 1.200 may each be 1200 or 1.2
_GROUPED_BY_DOTS = r"[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?"
_SPACE = "[ \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}]"
_GROUPED_BY_SPACES = rf"[1-9]\d{{0,2}}(?:{_SPACE}\d{{3}})+(?:[.,]\d+)?"


def is_amount(cell: str) -> bool:
    return re.fullmatch(f"{_AMOUNT}|{_GROUPED_BY_SPACES}", cell) is not None


def expected_amount(role: str) -> str:
    return f"a {'whole ' * (role in _COUNTS)}number from 0 up"


def cell_number_sql(role: str, text: str, cells: Sequence[str], delimiter: str) -> str:
    """Return the SQL for a cell as a number, given some cells of its column. It is NULL if the cell
    is `AMBIGUOUS`, and nothing settles it."""
    digits = f"trim({text}, '$ +')"
    readings = " ".join(
        f"when contains({text}, '{mark}') then replace({digits}, '{mark}', '{meaning}')"
        for mark in ".,"
        if (meaning := _meaning(mark, role, cells, delimiter)) is not None
    )
    return (
        f"case when regexp_full_match({text}, '{_GROUPED_BY_SPACES}') "
        f"then replace(regexp_replace({text}, '{_SPACE}', '', 'g'), ',', '.')::double "
        f"when regexp_full_match({text}, '{AMBIGUOUS}') "
        f"then try_cast(case when false then null {readings} end as double) "
        f"when regexp_full_match({digits}, '{_GROUPED_BY_DOTS}') "
        f"then try_cast(translate({digits}, ',.', '.') as double) "
        f"when regexp_full_match({text}, '{_AMOUNT}') then number_of({digits}, comma := '') end"
    )


def _meaning(mark: str, role: str, cells: Sequence[str], delimiter: str) -> str | None:
    """Return "." if the mark of an ambiguous cell is a decimal point, "" if it groups thousands,
    and None if that is not certain."""
    amounts = list(filter(is_amount, cells))
    if points := {point for cell in amounts if (point := _decimal_point(cell))}:
        if len(points) > 1:
            return "." if mark == "." else None
        return "." if mark in points else ""
    if mark == ",":
        return "" if role in _COUNTS or any(cell.startswith("$") for cell in amounts) else None
    # Whole numbers that were all printed with three decimals look as if they were grouped.
    if role in _COUNTS and not all(cell.endswith(".000") for cell in amounts):
        return "" if delimiter else None
    return None if delimiter == ";" else "."


def _decimal_point(cell: str) -> str | None:
    """Return the mark that a cell shows to be the decimal point."""
    marks = re.findall("[.,]", cell)
    if not marks or re.fullmatch(AMBIGUOUS, cell):
        return None
    if marks.count(last := str(marks[-1])) > 1:
        return "," if last == "." else "."
    return last


def amount_sql(role: str, number: str) -> str:
    """Return the SQL for a number as it is stored, which is NULL if it cannot be this amount."""
    fits = f"{number} <= {'1e9' if role == 'glimpses' else '1e15'}"
    if role in _COUNTS:
        return f"case when {fits} and {number} = floor({number}) then {number}::bigint end"
    return f"case when {fits} then {number} end"
