"""Rows as columns of text, which take little memory here and few bytes on the way to a browser."""

import io
from collections.abc import Collection, Mapping, Sequence
from itertools import groupby
from math import isfinite
from typing import Any


class PackedRows:
    """Collects rows in batches. `Data.unpack` in data.js reads them back.

    A column's cells stand between commas, and CELL*N stands for N equal ones. A missing value is
    an empty cell. A label is stored once, and a cell holds its place among the column's labels.
    """

    def __init__(self, number_keys: Collection[str]) -> None:
        self._number_keys, self._length = number_keys, 0
        self._cells: dict[str, io.BytesIO] = {}
        self.labels: dict[str, dict[str, int]] = {}
        self.keys_with_gaps: set[str] = set()

    def __contains__(self, key: str) -> bool:
        """Return whether any row has a value under this key."""
        return key in self._cells

    def add(self, rows: Sequence[Mapping[str, Any]]) -> None:
        for key in sorted(set(self._cells).union(*rows)):
            runs = [
                (self._cell(key, value), len(list(same)))
                for value, same in groupby([row.get(key) for row in rows])
            ]
            if key not in self._cells:
                if not any(cell for cell, _ in runs):
                    continue
                self._cells[key] = io.BytesIO()
                runs[:0] = [("", self._length)] if self._length else []
            if not all(cell for cell, _ in runs):
                self.keys_with_gaps.add(key)
            text = "".join(f",{cell}*{count}" if count > 1 else f",{cell}" for cell, count in runs)
            self._cells[key].write(text.encode())
        self._length += len(rows)

    def _cell(self, key: str, value: Any) -> str:
        if value is None or value == "":
            return ""
        if key in self._number_keys:
            return repr(value).removesuffix(".0") if isfinite(value) else ""
        labels = self.labels.setdefault(key, {})
        return str(labels.setdefault(value, len(labels)))

    def as_data(self) -> dict[str, Any]:
        return {
            "length": self._length,
            "cells": {key: cells.getvalue()[1:].decode() for key, cells in self._cells.items()},
            "labels": {key: list(labels) for key, labels in self.labels.items()},
        }
