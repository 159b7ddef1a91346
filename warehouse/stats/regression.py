"""Logistic regression, with standard errors that allow for repeated attempts at a task."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, stdtr

from warehouse.stats.distributions import t_critical

Floats = NDArray[np.float64]

_MOST_STEPS = 30
_TOLERANCE = 1e-9
_BATCH_NUMBERS = 2_000_000


class FitError(ArithmeticError):
    """The data do not determine the coefficients, or their errors."""


class LogisticFit(NamedTuple):
    """The coefficients in log odds, their standard errors, and the number of clusters.

    An error is NaN if no cluster moves its coefficient, as for two models with the same results.
    """

    coefficients: Floats
    errors: Floats
    clusters: int

    def interval(self, confidence: float) -> tuple[Floats, Floats]:
        margin = t_critical(confidence, self.clusters - 1) * self.errors
        return self.coefficients - margin, self.coefficients + margin

    def p_values(self) -> Floats:
        return np.asarray(2 * stdtr(self.clusters - 1, -np.abs(self.coefficients / self.errors)))


def independent_columns(design: Floats) -> list[int]:
    """List the columns that are not linear combinations of those before them."""
    products = design.T @ design
    sizes = products.diagonal().copy()
    kept = []
    for column, size in enumerate(sizes):
        if (unexplained := products[column, column]) > _TOLERANCE * size:
            kept.append(column)
            products -= np.outer(products[column], products[column]) / unexplained
    return kept


def fit_logistic(
    design: Floats, successes: Floats, trials: Floats, clusters: NDArray[np.int64]
) -> LogisticFit:
    """Fit the log odds of success as a linear function of the design's columns.

    A row stands for so many trials of one cluster. The covariance is that of a jackknife which
    leaves out one cluster at a time and takes one Newton step. Raises FitError if the likelihood
    has no maximum, or if some coefficient rests on a single cluster.
    """
    scale = np.abs(design).max(axis=0)
    scaled = design / scale
    coefficients = np.zeros(design.shape[1])
    try:
        for _ in range(_MOST_STEPS):
            chances = expit(scaled @ coefficients)
            residuals, weights = successes - trials * chances, trials * chances * (1 - chances)
            hessian = scaled.T @ (scaled * weights[:, None])
            step = np.linalg.solve(hessian, scaled.T @ residuals)
            coefficients += step
            if np.abs(step).max() < _TOLERANCE:
                break
        else:
            raise FitError("some combination of the terms predicts success or failure perfectly")
        shifts = _shifts_without_clusters(scaled, residuals, weights, hessian, clusters)
    except np.linalg.LinAlgError:
        raise FitError("the data do not determine the effect of every term") from None
    count = len(shifts)
    errors = np.sqrt((count - 1) / count * (shifts**2).sum(axis=0))
    errors[errors < _TOLERANCE] = np.nan
    return LogisticFit(coefficients / scale, errors / scale, count)


def _shifts_without_clusters(
    design: Floats, residuals: Floats, weights: Floats, hessian: Floats, clusters: NDArray[np.int64]
) -> Floats:
    """Return, for each cluster, how far the coefficients move when it is left out."""
    order = np.argsort(clusters, kind="stable")
    _, starts, sizes = np.unique(clusters[order], return_index=True, return_counts=True)
    width = design.shape[1]
    floor = _TOLERANCE * hessian
    shifts = []
    for size in np.unique(sizes):  # clusters of one size are stacked and solved together
        stacked = order[starts[sizes == size][:, None] + np.arange(size)]
        batch = max(1, _BATCH_NUMBERS // (width * max(width, size)))
        for first in range(0, len(stacked), batch):
            rows = stacked[first : first + batch]
            transposed = design[rows].transpose(0, 2, 1)
            rest = hessian - transposed @ (design[rows] * weights[rows][..., None])
            np.linalg.cholesky(rest - floor)  # fails if the other clusters leave a term open
            shifts.append(np.linalg.solve(rest, transposed @ residuals[rows][..., None])[..., 0])
    return np.concatenate(shifts)
