"""The keys that episodes are grouped by."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from warehouse.errors import UsageError
from warehouse.results.selection import tag_value
from warehouse.store.sql import identifier

if TYPE_CHECKING:
    from warehouse.store.snapshot import Snapshot

Keys = str | Sequence[str]

_ALIASES = {"class": "object_class", "height": "height_bin", "version": "benchmark_version"}
_USUAL = {"run", "model", "agent", "suite", "environment", *_ALIASES, *_ALIASES.values()}


def split_keys(by: Keys) -> list[str]:
    """Keys from a list, or from text with commas. None at all makes one group of everything."""
    words = [
        word.strip() for text in ([by] if isinstance(by, str) else by) for word in text.split(",")
    ]
    return list(dict.fromkeys(filter(None, words)))


def key_expressions(snapshot: "Snapshot", keys: Sequence[str]) -> list[str]:
    """SQL for each key: class, height, version, tag.NAME or a column of `episode_outcomes`."""
    if unusual := [key for key in keys if key not in _USUAL and not key.startswith("tag.")]:
        columns = [row[0] for row in snapshot.fetch("describe episode_outcomes")]
        for key in unusual:
            if key not in columns:
                known = ", ".join([*_ALIASES, "tag.NAME", *columns])
                raise UsageError(f"Cannot group by {key!r}. The keys are: {known}.")
    return [
        tag_value(key[4:]) if key.startswith("tag.") else identifier(_ALIASES.get(key, key))
        for key in keys
    ]


def natural_order(group: Sequence[Any]) -> list[Any]:
    """A sort key under which `100 - 110` follows `90 - 100`, and NULL comes last."""
    return [
        (value is None, _natural(value) if isinstance(value, str) else value) for value in group
    ]


def _natural(text: str) -> tuple[list[Any], str]:
    parts = re.split(r"([0-9]{1,18})", text.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], text
