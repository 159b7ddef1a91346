"""The one rule for the order of a side's tasks, which `plan` writes and a live answer counts in.

It is that of the logged numbers if every task has one, and otherwise that of the names.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import count, islice
from typing import NamedTuple

from warehouse.store.snapshot import Snapshot
from warehouse.trials.keys import natural_order


class TaskStarts(NamedTuple):
    """A task's name, and the number under which each run started it, if that is logged."""

    name: str | None
    numbers: Mapping[int, int | None]


class StartOrder(NamedTuple):
    """`indexes` has the given tasks in their order, and `places` each one's place in a numbering
    of all runs, if they have numbers. `taken` has the run and its own number for each place."""

    indexes: list[int]
    places: list[int]
    taken: dict[int, tuple[int, int]]


def numbers_by_run(snapshot: Snapshot, starts: str) -> dict[int, list[int]]:
    """Return all numbers of each run, given a relation like the sources' `starts`."""
    return dict(
        snapshot.fetch(
            f"select run_id, list(distinct start_number) from {starts} "
            "where start_number is not null group by all"
        )
    )


def start_order(
    tasks: Sequence[TaskStarts], all_numbers: Mapping[int, Collection[int]]
) -> StartOrder:
    """Order the tasks of one cell. `all_numbers` has those of each run, in whatever cell."""
    names = [natural_order([task.name]) for task in tasks]
    runs: dict[int, dict[int, int]] = defaultdict(dict)
    for index, task in enumerate(tasks):
        for run, number in task.numbers.items():
            if number is not None:
                runs[run][index] = number
    if len({index for its in runs.values() for index in its}) < len(tasks):
        return StartOrder(sorted(range(len(tasks)), key=names.__getitem__), [], {})
    places: dict[int, int] = {}
    taken: dict[int, tuple[int, int]] = {}
    # A run that has only some of another's tasks may have chosen them by outcome, so it follows.
    is_part = {run: any(runs[run].keys() < its.keys() for its in runs.values()) for run in runs}
    for run in sorted(runs, key=lambda run: (is_part[run], run)):
        its = runs[run]
        moved = {number: number for number in all_numbers[run]}
        if any(number in taken and places.get(index) != number for index, number in its.items()):
            moved = _in_free_places(sorted(moved), taken)
        places = {index: moved[number] for index, number in its.items()} | places
        taken = {place: (run, number) for number, place in moved.items()} | taken
    indexes = sorted(range(len(tasks)), key=lambda index: (places[index], names[index]))
    return StartOrder(indexes, [places[index] for index in range(len(tasks))], taken)


def _in_free_places(numbers: Sequence[int], taken: Collection[int]) -> dict[int, int]:
    """Place a run that counts from the start again. As in a plan, it makes up for the numbers
    that the earlier runs lack, and then goes on after them. Its own gaps stay gaps."""
    free = (place for place in count(min(taken)) if place not in taken)
    places, last = {}, numbers[0] - 1
    for number in numbers:
        skipped = int(number > last + 1)
        places[number], last = next(islice(free, skipped, None)), number
    return places
