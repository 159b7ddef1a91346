"""What all models share.

DuckDB's physical foreign keys forbid replacing a row with its children in one transaction, so a
relation is declared with `refers_to` and verified by `check`. Tables with many rows an episode
declare their key to the mapper alone: an index would double their size and slow every load.
"""

from typing import Annotated, Any

from sqlalchemy import JSON, BigInteger, Double, String
from sqlalchemy.orm import DeclarativeBase, MappedColumn, mapped_column

Long = Annotated[int, "64 bits"]
Json = Annotated[object, "any JSON value"]


class Base(DeclarativeBase):
    type_annotation_map = {  # noqa: RUF012
        str: String,
        float: Double,
        Long: BigInteger,
        Json: JSON(none_as_null=True),
    }


def column(comment: str, *, refers_to: str | None = None, zstd: bool = False) -> MappedColumn[Any]:
    return mapped_column(comment=comment, info={"refers_to": refers_to, "zstd": zstd})


def key(comment: str, *, refers_to: str | None = None) -> MappedColumn[Any]:
    return mapped_column(
        primary_key=True, autoincrement=False, comment=comment, info={"refers_to": refers_to}
    )


def described(comment: str) -> Any:
    return {"comment": comment}


def mapper_key(*names: str) -> Any:
    return {"primary_key": list(names)}
