"""The base class of the table models, and the helpers that declare their columns.

Foreign keys exist in the models only, and `check` verifies them. In the database they would
forbid replacing a row together with its children in one transaction, so our dialect never creates
them. Likewise, a table with many rows for each episode tells only the mapper about its primary
key, because an index would double its size and slow every load.
"""

from typing import Annotated, Any

from sqlalchemy import JSON, BigInteger, Double, ForeignKey, String, inspect
from sqlalchemy.orm import DeclarativeBase, MappedColumn, Relationship, mapped_column, relationship

Long = Annotated[int, "64 bits"]
Json = Annotated[object, "any JSON value"]

COLUMN_TYPES: dict[Any, Any] = {
    str: String,
    float: Double,
    Long: BigInteger,
    Json: JSON(none_as_null=True),
}


def describe_row(row: DeclarativeBase) -> str:
    """Show an object by its class and primary key, as in `Glimpse(episode_id=7, glimpse=0)`."""
    names = [column.name for column in inspect(type(row)).primary_key]
    return f"{type(row).__name__}({', '.join(f'{n}={getattr(row, n)!r}' for n in names)})"


class Base(DeclarativeBase):
    """The base of the models of stored tables. Its `metadata` holds no views."""

    type_annotation_map = COLUMN_TYPES
    __repr__ = describe_row


def column(
    comment: str, *, refers_to: str | None = None, zstd: bool = False, name: str | None = None
) -> MappedColumn[Any]:
    """Declare a column. `refers_to` is "table.column", and `zstd` compresses long text.

    `name` is the column's name in the database, where the attribute has another.
    """
    info = {"refers_to": refers_to, "zstd": zstd}
    return mapped_column(*_foreign_keys(refers_to), name=name, comment=comment, info=info)


def key(comment: str, *, refers_to: str | None = None) -> MappedColumn[Any]:
    """Declare a column that is part of the table's primary key."""
    return mapped_column(
        *_foreign_keys(refers_to),
        primary_key=True,
        autoincrement=False,
        comment=comment,
        info={"refers_to": refers_to},
    )


def related(order_by: str | None = None) -> Relationship[Any]:
    """Declare a read-only relationship, along the `refers_to` that links the two tables."""
    return relationship(viewonly=True, order_by=order_by or False)


def described(comment: str) -> Any:
    """Return the `__table_args__` that give a table its comment."""
    return {"comment": comment}


def mapper_key(*names: str) -> Any:
    """Return the `__mapper_args__` for a primary key that the database does not enforce."""
    return {"primary_key": list(names)}


def _foreign_keys(refers_to: str | None) -> list[ForeignKey]:
    return [ForeignKey(refers_to)] if refers_to else []
