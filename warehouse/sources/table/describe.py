"""Describing rows of tables of results: their verdicts, their places and their other columns."""

import json
import os
from collections.abc import Mapping
from typing import Any

from warehouse.files.names import split_ending
from warehouse.output.escape import one_line
from warehouse.sources.description import Query, TrialDescription
from warehouse.sources.table.amounts import AMOUNT_ROLES

# Reports shorten paths, so two files can have one. Their rule is stated only if it is the same.
_ROWS = """
with rules as (
    select path, min(settings ->> 'success_when') as rule from source_files
    group by path having count(distinct coalesce(settings ->> 'success_when', '')) = 1
), files as (
    select snapshot_id, first(path order by source_id) as path from sources group by snapshot_id
)
select
    row_id, trials.success, trials.score, trials.is_judged_by_score, rule,
    path, file, line, scores, table_rows.reason, table_rows.score as own_score,
    table_rows.cost, table_rows.input_tokens, table_rows.output_tokens, table_rows.seconds,
    table_rows.glimpses,
    json_keys(parameters) as names, json_extract_string(parameters, '$.*') as cells
from table_rows inner join {trials} as trials on row_id = trial_id
left join files using (snapshot_id) left join rules using (path)
"""


def describe(query: Query, trials: str) -> dict[int, TrialDescription]:
    """Describe each row with its file and line, its amounts and its parameters."""
    descriptions = {}
    for row in query(_ROWS.format(trials=trials)):
        cells = zip(row["names"], row["cells"], strict=True)
        lines = "\n".join(
            one_line(f"{name} = {value}") for name, value in cells if value is not None
        )
        scores = json.loads(row["scores"] or "{}").items()
        passages = {
            "Scores": "\n".join(one_line(f"{name} = {score}") for name, score in scores),
            "Parameters": lines,
        }
        descriptions[row["row_id"]] = TrialDescription(
            _verdict_reason(row),
            facts={
                role.replace("_", " ").capitalize(): f"{round(row[role], 6):,.12g}"
                for role in AMOUNT_ROLES
                if row[role] is not None
            },
            files={"File": _place(row)},
            passages={title: text for title, text in passages.items() if text},
        )
    return descriptions


def _place(row: Mapping[str, Any]) -> str | None:
    """A harness's results are a folder, or a JSON file with the trials' own files near it."""
    path = row["path"]
    if path and row["file"]:
        is_file = split_ending(os.path.basename(path))[1].startswith(".json")
        path = os.path.normpath(
            os.path.join(os.path.dirname(path) if is_file else path, row["file"])
        )
    return f"{path}:{row['line']}" if path and row["line"] else path


def _verdict_reason(row: Mapping[str, Any]) -> str:
    if row["reason"] and not row["rule"] and row["score"] == row["own_score"]:
        return str(row["reason"])
    if row["success"] is None:
        if row["score"] is None:
            return "its row has no outcome"
        return f"The table rates it {row['score']:g}."
    if row["is_judged_by_score"] and row["score"] not in (0, 1):
        return f"The table gives it the score {row['score']:g}, and only a score of 1 is a success."
    if row["rule"] and not row["is_judged_by_score"]:
        return f"The row {'meets' if row['success'] else 'does not meet'} the rule {row['rule']}."
    return f"The row is recorded as a {'success' if row['success'] else 'failure'}."
