"""A paragraph on methods that is true for the data and the options of one paper."""

from collections.abc import Iterator
from typing import Any

from warehouse.output.notes import listed, of_kind
from warehouse.reports.intervals import interval_sentences
from warehouse.reports.paper.evidence import Evidence
from warehouse.reports.paper.findings import warning_sentences
from warehouse.results.compare.sides import find_sides
from warehouse.trials.basis import recorded_outcome
from warehouse.trials.notes import unscored_words

_CLAIMS = {
    "official": "and the model's last reply contains FOUND, in upper or lower case",
    "strict": "and the model's last action is the claim FOUND",
    "unclaimed": "whether or not the model claims to have found the target",
}
_SETTINGS = (
    "criterion",
    "threshold",
    "ci",
    "confidence",
    "unscored",
    "scorer",
    "metric",
    "replicate",
    "cluster",
    "prices",
)
_FILTER_WORDS = {
    "where": "the condition",
    "says": "a text that contains",
    "says_regex": "a text that matches",
}
_CAUTIONS = (
    "outside_totals",
    "synthetic",
    "section_left_out",
    "several_versions",
    "unfinished",
    "retried",
    "selective_retries",
)


def methods(evidence: Evidence) -> list[str]:
    """Return the sentences, as plain text."""
    notes = evidence.leaderboard.notes
    cautions = [*(note.statement for note in of_kind(notes, *_CAUTIONS)), *warning_sentences(notes)]
    return [*_data(evidence), *_statistics(evidence), *_differences(evidence), *cautions]


def _data(evidence: Evidence) -> Iterator[str]:
    standings, trials, selection = evidence.standings, evidence.trials, evidence.selection
    count = sum(rate.n for rate in standings.rates.values())
    models = len({entry.model for entry in standings.entries})
    suites = [suite for suite in standings.suites if suite != "unknown"]
    yield (
        f"We report {count:,} {trials.trial_word}{'s' * (count != 1)} of {models} "
        f"model{'s' * (models != 1)}{f' on {listed(suites)}' if suites else ''}."
    )
    filters = [
        _filter_text(name, value)
        for name, value in evidence.request.options.items()
        if name not in _SETTINGS
    ]
    if filters:
        yield f"They were selected by {listed(filters, len(filters))}."
    if trials.sources_with("criterion"):
        yield (
            f"By the {selection.criterion} criterion, an episode succeeds if it ends with the "
            f"target in the camera's view and at most {selection.threshold:g} m above its top, "
            f"{_CLAIMS[selection.criterion]}."
        )
    if others := trials.sources_without("criterion"):
        outcome = recorded_outcome(others, selection.scorer, standings.basis.quantity)
        which = "For every other" if trials.sources_with("criterion") else "For each"
        yield f"{which} {trials.trial_word}, we use {outcome}."
    if selection.metric == "spl":
        yield (
            "SPL is success times the shortest distance from the start to a winning position, over "
            "the distance flown if that is longer. The shortest distance ignores obstacles."
        )
    unscored = sum(its.unscored for its in standings.tallies.values())
    if unscored and trials.metrics.usual.is_amount:
        yield f"The means leave out {unscored_words(trials)} ({unscored:,})."
    elif unscored:
        fate = "count as failures" if selection.unscored == "fail" else "are left out of the rates"
        fate += ", and no finding depends on them" * (selection.unscored == "skip")
        yield f"{trials.trial_word.title()}s that could not be scored ({unscored:,}) {fate}."


def _filter_text(name: str, value: Any) -> str:
    if name == "tags":
        return listed(f"tag {key}={text}" for key, text in sorted(value.items()))
    values = " or ".join(value) if isinstance(value, tuple) else " ".join(str(value).split())
    return f"{_FILTER_WORDS.get(name, name.replace('_', ' '))} {values}"


def _statistics(evidence: Evidence) -> Iterator[str]:
    standings, task = evidence.standings, evidence.trials.task_word
    are_graded = {its.metric.is_graded for its in standings.tallies.values() if its.n}
    yield from interval_sentences(standings)
    if evidence.request.uncertainty == "sem":
        yield "The tables give standard errors in their place."
    for note in of_kind(
        evidence.leaderboard.notes,
        "metrics",
        "clustered",
        "replicates",
        "clusters",
        "reducer",
        "one_scorer",
    ):
        yield note.statement
    if of_kind(evidence.leaderboard.notes, "totals"):
        method = "uses an effective sample size, after Korn and Graubard"
        if True in are_graded:
            method = "combines theirs"
        yield f"A suite's total weighs its environments equally, and its interval {method}."
    if any((high or 0) > 1 for high in evidence.leaderboard.column("rank_high")):
        yield (
            f"Within each column, models are tested in pairs, on the same {task}s where they share "
            f"them, with Holm's correction at the {_level(evidence)}. A model may be the best "
            "if no other is significantly better."
        )


def _differences(evidence: Evidence) -> Iterator[str]:
    comparisons, level = evidence.comparisons.values(), _level(evidence)
    if used := sorted({row["method"] for table in comparisons for row in table}):
        sentence = f"Each stated difference has a two-sided test at the {level} ({'; '.join(used)})"
        if any(table.totals for table in comparisons):
            sentence += (
                ", with one Holm correction over that pair's suite totals and another over its "
                "environments"
            )
        elif any(len(table) > 1 for table in comparisons):
            sentence += ", with Holm's correction over that pair's differences"
        yield f"{sentence}."
    notes = (note for table in comparisons for note in of_kind(table.notes, "margin"))
    yield from dict.fromkeys(note.statement for note in notes)
    if baseline := evidence.request.baseline:
        yield (
            f"Each {evidence.step_name} of the curve is tested against {baseline} at the {level}, "
            "with Holm's correction over all of them."
        )
        [side], trials = find_sides(evidence.snapshot, baseline), evidence.trials
        if not evidence.snapshot.fetch(f"from {trials.relation} where {side.condition()} limit 1"):
            most = max(row["n_compared"] or 0 for row in evidence.curve or ())
            yield (
                f"That baseline is not among the {trials.trial_word}s counted above; the tests "
                f"against it rest on up to {most:,} {trials.task_word}s."
            )


def _level(evidence: Evidence) -> str:
    return f"{100 - evidence.selection.confidence * 100:g}% level"
