"""Recognising a user's DataFrame, and turning rows into one."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from warehouse.errors import WarehouseError

if TYPE_CHECKING:
    import pandas


def is_dataframe(value: object) -> bool:
    """Return whether this is a table of pandas, Polars or PyArrow, without importing them."""
    is_tabular = hasattr(value, "__arrow_c_stream__") or hasattr(value, "__dataframe__")
    return is_tabular and hasattr(value, "columns")


def to_dataframe(columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> "pandas.DataFrame":
    """Build a DataFrame in which every integer keeps its exact value.

    Left to itself, pandas turns a column of integers with a NULL into floats, which changes 64-bit
    ids. Such a column gets the type Int64 instead, or holds Python integers if they are larger.
    """
    try:
        import pandas
    except ImportError:
        raise WarehouseError("A DataFrame needs pandas: pip install pandas") from None
    frame = pandas.DataFrame(rows, columns=list(columns))
    for position, values in enumerate(zip(*rows, strict=True)):
        if set(map(type, values)) == {int, type(None)}:
            fits = all(-(2**63) <= value < 2**63 for value in values if value is not None)
            frame.isetitem(position, pandas.Series(values, dtype="Int64" if fits else object))
    return frame
