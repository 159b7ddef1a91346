"""What a live answer cannot allow for, and the notes on what it counts."""

from collections.abc import Iterable, Iterator

from warehouse.errors import UsageError
from warehouse.output.columns import Column
from warehouse.output.notes import Note, listed
from warehouse.stats.anytime import decisive_evidence
from warehouse.trials.counting import CountedTrials
from warehouse.trials.entry_rows import entry_of
from warehouse.trials.tallies import Tally

WAITING = Column("waiting", "count", usual=0)


class NoLiveAnswer(UsageError):
    """The trials do not meet the conditions under which an answer holds at every look."""


def require_live_conditions(tallies: Iterable[Tally]) -> None:
    """Refuse values without a known range, and tasks that are not independent."""
    for tally in (its for its in tallies if its.n):
        trials, metric = tally.tallies.trials, tally.metric
        if not metric.is_fraction:
            raise NoLiveAnswer(
                "Live intervals need successes or scores from 0 to 1, "
                + (
                    "and an amount has no known range. Leave out --live or --metric."
                    if metric.is_amount
                    else "and ratings have no known range. `ingest --success-when` says which "
                    "ratings succeed."
                )
            )
        if tally.tallies.has_clusters and tally.summary().clusters:
            raise NoLiveAnswer(
                f"Live intervals cannot allow for {trials.task_word}s that share their "
                f"{trials.cluster_key}. --cluster none takes them for independent."
            )
        if tally.may_have_replicates and tally.summary().replicates:
            raise NoLiveAnswer(
                "Live intervals cannot allow for the variation between the replicates of "
                f"{entry_of(tally).model}. Choose one run or seed, or pass --replicate none for "
                "an answer that is only about these runs."
            )


def live_notes(
    trials: CountedTrials, waiting: int, obstacles: Iterable[str], *, is_order_known: bool
) -> Iterator[Note]:
    """Say how the tasks were counted, how many have to wait, and for which `obstacles`."""
    task, evidence = trials.task_word, decisive_evidence(trials.selection.confidence)
    statement = (
        "Intervals hold at every look, so you may stop at any time. "
        f"{task.title()}s count in the order in which they were started."
    )
    yield Note("live", statement, severity="method", evidence=evidence)
    if waiting:
        causes = listed(dict.fromkeys(filter(None, obstacles)), 3)
        statement = (
            f"{waiting:,} {f'{task} does' if waiting == 1 else f'{task}s do'} not count yet, since "
            + (causes or f"a row counts equally many {task}s of each of its environments")
            + "."
        )
        advice = f"A killed or skipped {task} holds up the rest until it is run." * bool(causes)
        yield Note("waiting", statement, advice, count=waiting)
    if not is_order_known:
        statement = (
            f"the results do not say in which order their {task}s were started, so the intervals "
            "hold only if those ran one at a time, or have all finished."
        )
        advice = f"Number the {task}s in that order, in their names or in a column `episode`."
        yield Note("unknown_order", statement, advice, "warning")
