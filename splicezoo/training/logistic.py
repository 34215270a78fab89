"""Logistic regression on a few features."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize

from splicezoo.genome.bases import Flags, Float64s
from splicezoo.zoo.calibration import sigmoid

WEAK_PULL = 2.0


def fit_logistic(
    features: Sequence[Float64s],
    labels: Flags,
    weights: Float64s,
    prior: Sequence[float],
    pull: float = WEAK_PULL,
) -> list[float]:
    """Return the weights, and last the intercept.

    They are pulled towards `prior`, which scikit-learn cannot do, so that a few examples change them little.
    """
    x = np.stack([*features, np.ones(len(labels))])
    stiffness = np.append(np.full(len(features), pull), 0.01)

    def loss_and_gradient(w: Float64s) -> tuple[float, Float64s]:
        z, off = w @ x, w - prior
        loss = weights @ (z.clip(0) + np.log1p(np.exp(-abs(z))) - labels * z) + stiffness @ off**2
        return float(loss), x @ (weights * (sigmoid(z) - labels)) + 2 * stiffness * off

    def hessian(w: Float64s) -> Float64s:
        p = sigmoid(w @ x)
        return np.asarray((x * (weights * p * (1 - p))) @ x.T + np.diag(2 * stiffness))

    best = minimize(loss_and_gradient, prior, jac=True, hess=hessian, method="trust-exact", tol=1e-2)
    return list(best.x.tolist())
