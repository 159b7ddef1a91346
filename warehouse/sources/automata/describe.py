"""Describing Automata's evaluations: their matched, missed and extra actions."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from warehouse.output.escape import one_line
from warehouse.sources.description import Query, TrialDescription

_HEADINGS = {
    "matched": "Matched actions (expected and taken)",
    "missed": "Missed actions (expected but not taken)",
    "extra": "Extra actions (taken but not expected)",
}


def describe(query: Query, trials: str) -> dict[int, TrialDescription]:
    """Describe each scored evaluation, with its actions in the order logged."""
    wanted = f"result_id in (select trial_id from {trials})"
    actions = defaultdict(list)
    for row in query(f"from agent_eval_occurrences where {wanted} order by position"):
        actions[row["result_id"], row["status"]].append(one_line(row["action"]))
    return {
        result["result_id"]: TrialDescription(
            reason=_verdict_reason(result),
            facts=_facts(result),
            passages={
                heading: "\n".join(actions[result["result_id"], status]) or "none"
                for status, heading in _HEADINGS.items()
            },
        )
        for result in query(f"from {trials} where success is not null")
    }


def _facts(result: Mapping[str, Any]) -> dict[str, str | None]:
    facts = {"Session": result["session_id"]}
    if result["is_task_inferred"]:
        facts["Task"] = f"not named in the payload; its id is {result['task']}"
    return facts


def _verdict_reason(result: Mapping[str, Any]) -> str:
    if not result["actions"]:
        return "No action was expected, which counts as a full match."
    kind = "a partial match" if result["is_partial_match"] else "no match"
    return (
        f"The agent took {result['matched_actions']} of {result['actions']} expected "
        f"action{'s' * (result['actions'] != 1)}, which is "
        f"{'a full match' if result['is_full_match'] else kind}."
    )
