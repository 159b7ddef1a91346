"""Describing one of Automata's evaluations: its matched, missed and extra actions."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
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
    return describe_evaluations(snapshot, [trial])[0]


def describe_evaluations(
    snapshot: Snapshot, trials: Sequence[Mapping[str, Any]]
) -> list[tuple[dict[str, str], list[str]]]:
    """Describe many evaluations, which are rows of `trials`, with two queries in all."""
    ids = [trial["trial_id"] for trial in trials]
    in_range = f"result_id between {min(ids, default=0)} and {max(ids, default=0)}"
    results = {
        row["result_id"]: row for row in snapshot.table(f"from automata_trials where {in_range}")
    }
    occurrences = defaultdict(list)
    for row in snapshot.table(f"from agent_eval_occurrences where {in_range} order by position"):
        occurrences[row["result_id"]].append(row)
    return [_description(results[result_id], occurrences[result_id]) for result_id in ids]


def _description(
    result: Mapping[str, Any], occurrences: Sequence[Mapping[str, Any]]
) -> tuple[dict[str, str], list[str]]:
    facts = {"Reason": _verdict_reason(result)}
    if result["is_task_inferred"]:
        facts["Task"] = f"not named in the payload; its id is {result['task']}"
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
