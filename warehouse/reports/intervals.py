"""The sentences that name the intervals which some standings have, for a paper and for a site."""

from collections.abc import Iterator

from warehouse.results.leaderboard.rates import Standings
from warehouse.trials.selection import Selection

_BETA = "intervals from a Beta distribution with the mean and variance of the Bayesian bootstrap"


def binomial_name(selection: Selection) -> str:
    return {"exact": "Clopper-Pearson", "wilson": "Wilson"}[selection.ci]


def interval_sentences(standings: Standings) -> Iterator[str]:
    """Yield a sentence for each kind of interval that `SampleSummary.interval` gave."""
    kinds: dict[tuple[bool, bool], list[bool]] = {}
    repeated, quantity = set(), standings.trials.metrics.usual.quantity
    task = standings.trials.task_word
    for tally in (its for its in standings.tallies.values() if its.n):
        summary = tally.summary()
        kind = summary.is_graded, bool(summary.replicates)
        kinds.setdefault(kind, []).append(bool(summary.clusters))
        repeated |= {kind} if tally.has_repeats else set()
    for (is_graded, has_replicates), are_clustered in sorted(kinds.items()):
        subject = "Means" if quantity.is_amount else "Mean scores" if is_graded else "Rates"
        if (is_graded, not has_replicates) in kinds:
            subject += " with replicates" if has_replicates else " without replicates"
        method = f"{binomial_name(standings.trials.selection)} intervals"
        if any(are_clustered) or (is_graded, has_replicates) in repeated:
            method += " on an effective sample size"
        if is_graded and not all(are_clustered):
            method = _BETA + f", or with clusters {method}" * any(are_clustered)
        if has_replicates:
            units = "clusters" if any(are_clustered) else f"{task}s"
            method = f"t intervals over replicates and {units}, never narrower than {method}"
        yield f"{subject} have {standings.confidence * 100:g}% {method}."
    if quantity.is_amount:
        yield (
            f"We give the {quantity.name}, failures included, of which less is better. An "
            f"interval takes twice the largest mean of a {task} for the most that is possible."
        )
