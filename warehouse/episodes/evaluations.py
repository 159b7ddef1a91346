"""Describing one of Automata's evaluations: its matched, missed and extra actions."""

from collections.abc import Mapping
from typing import Any

from warehouse.output.escape import one_line
from warehouse.store.snapshot import Snapshot

_HEADINGS = {
    "matched": "Matched actions (expected and taken)",
    "missed": "Missed actions (expected but not taken)",
    "extra": "Extra actions (taken but not expected)",
}


def describe_evaluation(
    snapshot: Snapshot, trial: Mapping[str, Any]
) -> tuple[dict[str, str], list[str]]:
    """Return an evaluation's own facts, and lines that list its actions in the order logged."""
    this_result = f"result_id = {trial['trial_id']}"
    result = snapshot.table(f"from automata_trials where {this_result}")[0]
    occurrences = snapshot.table(
        f"from agent_eval_occurrences where {this_result} order by position"
    )
    facts = {"Reason": _verdict_reason(result)}
    if result["is_task_inferred"]:
        facts["Task"] = f"not named in the payload; its id is {trial['task']}"
    if result["session_id"]:
        facts["Session"] = result["session_id"]
    lines = []
    for status, heading in _HEADINGS.items():
        actions = [row["action"] for row in occurrences if row["status"] == status]
        lines += ["", heading, *(f"  {one_line(action)}" for action in actions or ["none"])]
    return facts, lines


def _verdict_reason(result: Mapping[str, Any]) -> str:
    if not result["actions"]:
        return "No action was expected, which counts as a full match."
    kind = "a partial match" if result["is_partial_match"] else "no match"
    return (
        f"The agent took {result['matched_actions']} of {result['actions']} expected "
        f"action{'s' * (result['actions'] != 1)}, which is "
        f"{'a full match' if result['is_full_match'] else kind}."
    )
