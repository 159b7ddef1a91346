"""The one rule for which tasks a live answer counts.

They count in the order in which they were started, up to the first that is not finished. Failures
tend to take longer, so the tasks that happen to have finished are no fair sample.
"""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple, TypeVar

from warehouse.results.live.started import CellTasks, StartedTask, TaskValue
from warehouse.stats.pairing import Pairing, pairing
from warehouse.trials.coverage import Coverage
from warehouse.trials.keys import natural_order

_Item = TypeVar("_Item")
ValuePair = tuple[TaskValue, TaskValue]

NOT_BEGUN = CellTasks([])
_UNKNOWN = TaskValue()


class CellPairs(NamedTuple):
    """The values of A and B that count in one cell. `how` is None if they cannot be compared.

    `waiting` more would count but for an unfinished task. Of the `expected` tasks of B, A has
    `finished` so many. `obstacle` says which task holds up the rest, if one does.
    """

    how: Pairing | None
    pairs: list[ValuePair]
    waiting: int
    finished: int
    expected: int
    unshared_a: int
    unshared_b: int
    is_order_known: bool
    obstacle: str


def finished_prefix(side: CellTasks) -> list[TaskValue]:
    """Return the values of one side's tasks that count."""
    counting = takewhile(lambda task: not (task.is_running or task.is_after_gap), side.tasks)
    return [task.value for task in counting]


def obstacle_of(side: CellTasks) -> str:
    """Say which task ends the `finished_prefix`, or return "" if none does."""
    return next(filter(None, (_obstacle(side, task) for task in side.tasks)), "")


def _obstacle(side: CellTasks, task: StartedTask) -> str:
    if task.is_after_gap:
        return f"{side.gap} is missing"
    return f"{task.name or 'one'} is unfinished" if task.is_running else ""


def as_it_stands(side: CellTasks) -> CellTasks:
    """Return a side that will not go on. Its killed tasks hold nothing up, and are unscored."""
    killed = _UNKNOWN._replace(unscored=1)
    tasks = [
        StartedTask(its.id, its.name, killed if its.is_running else its.value, False, False)
        for its in side.tasks
    ]
    return side._replace(tasks=tasks, is_open=False)


def is_order_known(side: CellTasks) -> bool:
    """Whether a task that is in flight would be noticed, without another side to go by."""
    return side.shows_gaps or not side.is_open


def whole_rounds(cells: Sequence[Sequence[_Item]]) -> list[_Item]:
    """Return the items of a row that pools cells. A round is the next item of each cell."""
    return [item for each_round in zip(*cells, strict=False) for item in each_round]


def cell_pairs(
    a: CellTasks, b: CellTasks, *, are_tasks_named: bool, may_have_ended: bool = False
) -> CellPairs:
    """Pair the tasks that count. Sides that drew different tasks at random are independent samples,
    so there the k-th task of A is set against the k-th of B.

    With `may_have_ended`, A is taken as it stands once it is no longer partial. A job judges runs
    that nobody watches, so one killed task must not hide all the later ones from it.
    """
    of_a, of_b = _by_id(a), _by_id(b)
    shared = of_a.keys() & of_b.keys()
    how = pairing(len(shared), min(len(of_a), len(of_b)), are_tasks_named=are_tasks_named)
    if how == "unpaired":
        b = b._replace(tasks=[task for task in b.tasks if task.id not in shared])
        pairs = list(zip(finished_prefix(a), finished_prefix(b), strict=False))
        begun, expected = min(len(a.tasks), len(b.tasks)), len(b.tasks)
        finished = sum(not task.is_running for task in a.tasks)
        is_known = is_order_known(a) and is_order_known(b)
        obstacle = obstacle_of(min(a, b, key=lambda side: len(finished_prefix(side))))
    else:
        pairs, obstacle = _shared_prefix(a, b)
        unknown = [task for task in a.tasks if task.id < 0]
        begun, expected = len(shared) + len(unknown), len(of_b)
        finished = sum(not task.is_running for task in (*unknown, *map(of_a.__getitem__, shared)))
        is_known = True
    if may_have_ended and not Coverage(finished, finished, expected).is_partial:
        return cell_pairs(as_it_stands(a), b, are_tasks_named=are_tasks_named)
    waiting = max(0, begun - len(pairs))
    only_a, only_b = len(of_a) - len(shared), len(of_b) - len(shared)
    return CellPairs(
        how,
        pairs,
        waiting,
        min(finished, expected),
        expected,
        only_a,
        only_b,
        is_known,
        obstacle if waiting else "",
    )


def _by_id(side: CellTasks) -> dict[int, StartedTask]:
    return {task.id: task for task in side.tasks if task.id >= 0}


def _shared_prefix(a: CellTasks, b: CellTasks) -> tuple[list[ValuePair], str]:
    """Return the shared tasks up to the first that is not finished on both sides, and say which
    that is.

    The order is that of a side whose logs state it, and otherwise that of the tasks' names. The
    order of a file's rows would not do, even the baseline's, since it depends on their outcomes.
    """
    leader = next((side for side in (a, b) if side.is_numbered), None)
    if leader:
        order = leader.tasks
    else:
        order = sorted((_by_id(b) | _by_id(a)).values(), key=lambda its: natural_order([its.name]))
    known = [_by_id(a), _by_id(b)]
    # A trial of unknown task stands for the first task that its side lacks.
    spare = [[its for its in side.tasks if its.id < 0 and side is not leader] for side in (a, b)]
    pairs: list[ValuePair] = []
    for task in order:
        values = []
        for side, by_id, unknown in zip((a, b), known, spare, strict=True):
            its = task if side is leader else by_id.get(task.id)
            its = its or (unknown.pop(0) if unknown else None)
            if its and (its.is_running or (its.is_after_gap and side.is_numbered)):
                return pairs, _obstacle(
                    side, its if side.is_numbered else its._replace(is_after_gap=False)
                )
            if its or task.id < 0:
                values.append(its.value if its else _UNKNOWN)
            elif side.is_open and not side.is_numbered:  # its logs would not show it in flight
                return pairs, f"{task.name} is missing"
        if len(values) == 2:
            pairs.append((values[0], values[1]))
    return pairs, ""
