"""Describing samples of Inspect's logs: what was asked and answered, and where the log lies."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from warehouse.sources.description import Query, TrialDescription

Row = Mapping[str, Any]

_TOKENS = {
    "input_tokens": "in",
    "cached_tokens": "from a cache",
    "cache_write_tokens": "to a cache",
    "output_tokens": "out",
    "reasoning_tokens": "of reasoning",
}


def describe(query: Query, trials: str) -> dict[int, TrialDescription]:
    """Describe each sample with its scores and usage, what it asked, and how it was graded."""
    wanted = f"sample_id in (select trial_id from {trials})"
    scores = defaultdict(list)
    for score in query(f"from inspect_scores where {wanted} order by position"):
        scores[score["sample_id"]].append(score)
    locations = query(
        "select sample_id, first(concat_ws('/', path, member) "
        "order by entries.log_id != samples.log_id, not is_present, source_id) "
        "from inspect_samples as samples inner join inspect_entries as entries using (sample_id) "
        f"inner join sources using (source_id) where {wanted} group by sample_id"
    )
    logs = dict(locations.rows)
    samples = query(
        "select samples.*, status, judge, unscored_reason, success, score, is_judged_by_score "
        "from inspect_samples as samples inner join inspect_logs using (log_id) "
        f"inner join {trials} on sample_id = trial_id"
    )
    return {
        row["sample_id"]: _description(row, scores[row["sample_id"]], logs.get(row["sample_id"]))
        for row in samples
    }


def _description(sample: Row, scores: Sequence[Row], log: str | None) -> TrialDescription:
    facts = {
        "Task": f"sample {sample['name']}, epoch {sample['epoch']}",
        "Scorers": ", ".join(
            f"{row['scorer']} {row['value']}{' (decides)' * (row['scorer'] == sample['judge'])}"
            for row in scores
        ),
        "Error": sample["error"],
    }
    if sample["verdict"] is not None and not sample["is_judged_by_score"]:
        facts["Rule"] = sample["judge"]
    if sample["total_tokens"] is not None:
        parts = [f"{sample[name]:,} {words}" for name, words in _TOKENS.items() if sample[name]]
        facts["Tokens"] = f"{sample['total_tokens']:,}" + f" ({', '.join(parts)})" * bool(parts)
    if sample["cost"] is not None:
        facts["Cost"] = f"${sample['cost']:.6g}"
    if sample["total_time_s"] is not None:
        facts["Time"] = f"{sample['total_time_s']:g} s"
    if sample["status"] != "success":
        facts["Status"] = f"the log is unfinished ({sample['status']})"
    # The scorer that decides comes first. It may be a member of a value, as in SCORER.KEY.
    ordered = sorted(
        scores, key=lambda row: not f"{sample['judge']}.".startswith(f"{row['scorer']}.")
    )
    passages = {
        "Input": sample["input"],
        "Choices": sample["choices"],
        "Target": sample["target"],
        **(_texts_of_scorers(ordered, "answer") or {"Answer": "No scorer logged one."}),
        **_texts_of_scorers(ordered, "explanation"),
    }
    return TrialDescription(
        _verdict_reason(sample, scores),
        facts=facts,
        files={"Log": log},
        passages={heading: text for heading, text in passages.items() if text},
    )


def _texts_of_scorers(scores: Sequence[Row], column: str) -> dict[str, str]:
    """Return each different text by a heading, which names its scorer if there are several."""
    scorers = defaultdict(list)
    for row in scores:
        if row[column]:
            scorers[row[column]].append(row["scorer"])
    heading = column.capitalize()
    if len(scorers) == 1 and scores[0][column]:
        return {heading: scores[0][column]}
    return {f"{heading} ({', '.join(names)})": text for text, names in scorers.items()}


def _verdict_reason(sample: Row, scores: Sequence[Row]) -> str:
    judge, score = sample["judge"], sample["score"]
    if sample["unscored_reason"]:
        return str(sample["unscored_reason"])
    if not sample["is_judged_by_score"]:
        return f"Its scores {'meet' if sample['success'] else 'do not meet'} the rule {judge}."
    value = next(row["value"] for row in scores if row["scorer"] == judge)
    if sample["success"] is None:
        return f"The scorer {judge} rated it {value}."
    worth = "" if value in (f"{score:g}", str(score)) else f", which counts as {score:g}"
    rule = "" if sample["success"] else " Only a score of 1 is a success."
    return f"The scorer {judge} gave it {value}{worth}.{rule}"
