"""Describing a sample of an Inspect log: what was asked and answered, and where the log lies."""

from collections.abc import Mapping
from typing import Any

from warehouse.output.escape import terminal
from warehouse.store.snapshot import Snapshot


def describe_sample(
    snapshot: Snapshot, trial: Mapping[str, Any]
) -> tuple[dict[str, str], list[str]]:
    """Return a sample's own facts, and lines with its input, target and answer."""
    this_sample = f"sample_id = {trial['trial_id']}"
    sample = snapshot.table(
        f"from inspect_samples inner join inspect_logs using (log_id) where {this_sample}"
    )[0]
    scores = snapshot.table(f"from inspect_scores where {this_sample} order by position")
    paths = snapshot.table(
        "select concat_ws('/', path, member) as location "
        f"from inspect_entries inner join sources using (source_id) where {this_sample} "
        f"order by log_id != {sample['log_id']}, not is_present, source_id"
    ).column("location")
    tokens = f"{sample['total_tokens'] or 0:,}"
    facts = {
        "Task": f"sample {sample['name']}, epoch {sample['epoch']}",
        "Scorers": ", ".join(
            f"{row['scorer']} {row['value']}{' (decides)' * (row['scorer'] == sample['scorer'])}"
            for row in scores
        ),
        "Error": sample["error"],
        "Tokens": sample["total_tokens"] is not None
        and f"{tokens} ({sample['input_tokens']:,} in, {sample['output_tokens']:,} out)",
        "Time": sample["total_time_s"] is not None and f"{sample['total_time_s']:g} s",
        "Log": next(iter(paths), None),
        "Status": sample["status"] != "success" and f"the log is unfinished ({sample['status']})",
    }
    answers = [row for row in scores if row["answer"]]
    answers.sort(key=lambda row: row["scorer"] != sample["scorer"])
    texts = {
        "Input": sample["input"],
        "Target": sample["target"],
        "Answer": answers[0]["answer"] if answers else "No scorer logged one.",
    }
    lines = []
    for heading, text in texts.items():
        lines += ["", heading, *(f"  {line}".rstrip() for line in terminal(text).split("\n"))]
    return {label: text for label, text in facts.items() if text}, lines
