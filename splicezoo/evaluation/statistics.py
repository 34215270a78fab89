"""Uncertainty over folds. Their training sets overlap, so the variance is widened as by Nadeau and Bengio (2003)."""

import math

import numpy as np
from scipy.stats import t

from splicezoo.genome.bases import Float64s


def margin(values: Float64s, folds: int) -> float:
    """Half of the 95 % interval of the mean. `values` may come from only some of the `folds`."""
    return float(t.ppf(0.975, len(values) - 1) * _standard_error(values, folds)) if len(values) > 1 else math.nan


def p_value(differences: Float64s, folds: int) -> float:
    """Two-sided, for a mean difference of zero."""
    if len(differences) < 2:
        return math.nan
    if not (error := _standard_error(differences, folds)):
        return float(not differences.any())
    return float(2 * t.sf(abs(differences.mean()) / error, len(differences) - 1))


def _standard_error(values: Float64s, folds: int) -> float:
    return math.sqrt(np.var(values, ddof=1) * (1 / len(values) + 1 / (folds - 1)))
