"""The keys that trials are grouped by, and the order in which the groups are shown."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from warehouse.errors import UsageError, suggestion
from warehouse.store.sql import identifier, literal

if TYPE_CHECKING:
    from warehouse.store.snapshot import Snapshot

Keys = str | Sequence[str]
Group = tuple[Any, ...]  # the values that the keys have for some trials

KEY_ALIASES = {"class": "object_class", "height": "height_bin", "version": "benchmark_version"}

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.ASCII)
_VERSION = re.compile(r"v\d+(\.\d+)+|\d+(\.\d+){2,}")


def split_keys(by: Keys) -> list[str]:
    """Return the keys in a list, or in a text with commas. No keys at all make a single group."""
    words = [
        word.strip() for text in ([by] if isinstance(by, str) else by) for word in text.split(",")
    ]
    return list(dict.fromkeys(filter(None, words)))


def key_expression(snapshot: "Snapshot", key: str) -> str:
    """Return the SQL for a key, which is `tag.NAME`, an alias or the name of a column."""
    if key.startswith("tag."):
        require_tag(snapshot, key[4:])
        return tag_value(key[4:])
    return identifier(KEY_ALIASES.get(key, key))


def tag_value(name: str) -> str:
    """Return the SQL for a run's tag, on any relation with `run_id`. A missing tag is ''."""
    tagged = f"from run_tags where key = {literal(name)}"
    return f"coalesce((select map(list(run_id), list(value)) {tagged})[run_id], '')"


def require_tag(snapshot: "Snapshot", name: str) -> None:
    """Refuse a tag that no run has. It would silently put all trials in one group."""
    rows = snapshot.fetch("select distinct key from run_tags semi join run_labels using (run_id)")
    if name not in (known := natural_sorted(key for (key,) in rows)):
        first = f"No run has the tag {name!r}. {suggestion(name, known).strip()}".strip()
        rest = f"The tags are: {', '.join(known)}." if known else "`label --tag` sets tags."
        raise UsageError(f"{first} {rest}")


def natural_order(group: Sequence[Any], keys: Sequence[str] = ()) -> list[Any]:
    """Return a sort key for a group's values, under which NULL comes last.

    Numbers sort as numbers, whether they stand alone or inside a name, so 0.25 precedes 0.5 and
    step-9 precedes step-10. Versions sort part by part, so v1.9 precedes v1.10. `keys` names the
    values, which tells a benchmark version without a `v` from a decimal number.
    """
    versions = {n for n, key in enumerate(keys) if KEY_ALIASES.get(key, key) == "benchmark_version"}
    return [
        (False, _text_order(f"v{value}" if n in versions else value))
        if isinstance(value, str)
        else (value is None, value)
        for n, value in enumerate(group)
    ]


def natural_sorted(values: Iterable[str], key: str = "") -> list[str]:
    """Sort the values of one key by `natural_order`."""
    return sorted(values, key=lambda value: natural_order([value], [key]))


def sorted_groups(groups: Iterable[Group], keys: Sequence[str]) -> list[Group]:
    """Sort groups, which hold a value for each of the keys, by `natural_order`."""
    return sorted(groups, key=lambda group: natural_order(group, keys))


def _text_order(text: str) -> tuple[Any, str]:
    folded = text.casefold()
    if _NUMBER.fullmatch(folded):  # only here is a leading hyphen a minus sign
        return _natsort_key()(float(folded)), text
    return _natsort_key()(_VERSION.sub(lambda found: found[0].replace(".", " "), folded)), text


@cache
def _natsort_key() -> Callable[[Any], Any]:
    from natsort import natsort_keygen, ns  # imported late, since `sql` never sorts

    return natsort_keygen(alg=ns.FLOAT)
