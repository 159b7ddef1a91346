"""What the best of several checkpoints is worth, given that it was picked for being the best."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

FOLDS = 10


def selection_confidence(confidence: float, candidates: int) -> float:
    """Return the confidence at which to take the winner's lower limit. Its upper limit stays."""
    return 1 - (1 - confidence) / candidates


def cross_fitted_rate(
    means: NDArray[np.float64], task_weights: Sequence[float] | None = None
) -> float | None:
    """Pick the best checkpoint on nine tenths of the tasks, score it on the rest, and average.

    The table has a row for each checkpoint and a column for each task, with NaN where it has no
    score. Checkpoints that tie share a fold equally. The result is None if no checkpoint has tasks
    in two folds.
    """
    each = np.ones(means.shape[1]) if task_weights is None else np.asarray(task_weights)
    totals, sizes = np.nan_to_num(means) * each, ~np.isnan(means) * each
    fold_of_task = np.arange(means.shape[1]) % FOLDS
    scores, weights = [], []
    for fold in range(FOLDS):
        is_held_out = fold_of_task == fold
        hits, tasks = totals[:, is_held_out].sum(axis=1), sizes[:, is_held_out].sum(axis=1)
        other_hits, other_tasks = (its[:, ~is_held_out].sum(axis=1) for its in (totals, sizes))
        if (has_both := (tasks > 0) & (other_tasks > 0)).any():
            rates = (other_hits[has_both] / other_tasks[has_both]).round(12)
            scores.append((hits[has_both] / tasks[has_both])[rates == rates.max()].mean())
            weights.append(each[is_held_out].sum())
    return float(np.average(scores, weights=weights)) if scores else None
