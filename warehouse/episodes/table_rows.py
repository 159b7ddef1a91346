"""Describing a row of a table of results: where it lies, and its other columns."""

from collections.abc import Mapping
from typing import Any

from warehouse.output.escape import one_line
from warehouse.store.snapshot import Snapshot


def describe_table_row(
    snapshot: Snapshot, trial: Mapping[str, Any]
) -> tuple[dict[str, str], list[str]]:
    """Return a row's file and line, and lines that list its parameters."""
    places = snapshot.fetch(
        "select path, line from table_entries inner join sources using (source_id) "
        f"where row_id = {trial['trial_id']} order by not is_present, source_id limit 1"
    )
    parameters = snapshot.fetch(
        "select name, value from trial_parameters "
        f"where source = 'table' and trial_id = {trial['trial_id']}"
    )
    lines = [f"  {one_line(f'{name} = {value}')}" for name, value in parameters]
    facts = {"File": ":".join(map(str, places[0]))} if places else {}
    return facts, ["", "Parameters", *lines] if lines else []
