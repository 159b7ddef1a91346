"""What the best of several checkpoints is worth, given that it was picked for being the best."""

import numpy as np
from numpy.typing import NDArray

FOLDS = 10


def selection_confidence(confidence: float, candidates: int) -> float:
    """Return the confidence at which to take the winner's lower limit. Its upper limit stays."""
    return 1 - (1 - confidence) / candidates


def cross_fitted_rate(successes: NDArray[np.float64], sizes: NDArray[np.float64]) -> float | None:
    """Pick the best checkpoint on nine tenths of the tasks, score it on the rest, and average.

    The tables have a row for each checkpoint and a column for each task. Checkpoints that tie
    share a fold equally. The result is None if no checkpoint has tasks in two folds.
    """
    fold_of_task = np.arange(sizes.shape[1]) % FOLDS
    scores, weights = [], []
    for fold in range(FOLDS):
        is_held_out = fold_of_task == fold
        hits, trials = successes[:, is_held_out].sum(axis=1), sizes[:, is_held_out].sum(axis=1)
        other_hits, other_trials = successes.sum(axis=1) - hits, sizes.sum(axis=1) - trials
        if (has_both := (trials > 0) & (other_trials > 0)).any():
            rates = other_hits[has_both] / other_trials[has_both]
            scores.append((hits[has_both] / trials[has_both])[rates == rates.max()].mean())
            weights.append(is_held_out.sum())
    return float(np.average(scores, weights=weights)) if scores else None
