"""What the episode browser shows of trials that are not flights.

`show` describes one trial with a few queries. A report has thousands, so these read a whole source
at once, and leave out the paths of files.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from warehouse.episodes.evaluations import describe_evaluations
from warehouse.output.formats import display
from warehouse.store.snapshot import Snapshot

Row = dict[str, Any]
Details = dict[int, tuple[dict[str, Any], list[str]]]  # by trial id: facts, and lines of text

_FACTS = {"source": "Source", "task": "Task", "repeat": "Repeat", "score": "Score"}
_SAMPLES = """
select sample_id, any_value(error), any_value(total_tokens), any_value(total_time_s),
    string_agg(scores.scorer || ' ' || scores.value, ', ' order by position),
    any_value(input), any_value(target),
    first(answer order by scores.scorer != samples.scorer, position) filter (answer != '')
from (from inspect_samples inner join inspect_logs using (log_id)) as samples
left join inspect_scores as scores using (sample_id)
group by sample_id
"""


def _evaluations(snapshot: Snapshot, trials: Sequence[Row]) -> Details:
    scored = [trial for trial in trials if trial["success"] is not None]
    ids = (trial["trial_id"] for trial in scored)
    return dict(zip(ids, describe_evaluations(snapshot, scored), strict=True))


def _samples(snapshot: Snapshot, _trials: Sequence[Row]) -> Details:
    details = {}
    for sample_id, *values in snapshot.fetch(_SAMPLES):
        facts = dict(zip(("Error", "Tokens", "Time (s)", "Scorers"), values, strict=False))
        texts = zip(("Input", "Target", "Answer"), values[len(facts) :], strict=True)
        details[sample_id] = facts, [f"{heading}\n{text}\n" for heading, text in texts if text]
    return details


def _table_rows(snapshot: Snapshot, _trials: Sequence[Row]) -> Details:
    lines = defaultdict(list)
    for row_id, name, value in snapshot.fetch(
        "select trial_id, name, value from trial_parameters where source = 'table' order by all"
    ):
        lines[row_id].append(f"{name} = {value}")
    return {row_id: ({}, its) for row_id, its in lines.items()}


_READERS: dict[str, Callable[[Snapshot, Sequence[Row]], Details]] = {
    "automata": _evaluations,
    "inspect": _samples,
    "table": _table_rows,
}


def trial_views(
    snapshot: Snapshot, source: str, trials: Sequence[Row], hide_paths: Callable[[str], str]
) -> Iterator[Row]:
    """Yield what to show of each of these trials, which are rows of `trials` from one source."""
    details = _READERS[source](snapshot, trials) if source in _READERS else {}
    for trial in trials:
        own, lines = details.get(trial["trial_id"], ({}, []))
        facts = {label: trial[column] for column, label in _FACTS.items()} | own
        reason = facts.pop("Reason", None)
        yield {
            "reason": reason,
            "facts": [
                (label, hide_paths(display(value)))
                for label, value in facts.items()
                if value is not None
            ],
            "lines": "\n".join(lines).strip() or None,
            "steps": [],
        }
