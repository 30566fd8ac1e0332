"""The parameters of the actor and the critic, by the rules of Definition 4.2."""

import math
from dataclasses import dataclass

import numpy as np

from algorithms.iterates import check_positive
from instances import InvalidInput
from instances.arithmetic import Array
from instances.experience.transitions import TransitionData


@dataclass(frozen=True)
class Parameters:
    alpha: float
    beta: float
    eta: float
    iterations: int
    accuracy: float
    delta: float
    ridge: float = 1


def norm_bound(features: Array) -> float:
    """A B for Assumption 2.2, on the span of the features: exact when they are one-hot."""
    bounds = [1.0]
    for layer in features:
        rows = np.unique(layer.reshape(-1, layer.shape[-1]), axis=0)
        singular = np.linalg.svd(rows, compute_uv=False)
        if singular[0] > 0:
            least = singular[singular > 1e-12 * singular[0]][-1]
            bounds.append(math.sqrt(rows.any(axis=1).sum()) / least)
    return max(bounds)


def paper_parameters(
    data: TransitionData,
    *,
    final_error: float = 0.5,
    delta: float = 0.05,
    bellman_error: float = 0,
    bound: float | None = None,
    closedness_constant: float = 1,
    confidence_constant: float = 1,
    alpha: float | None = None,
    beta: float | None = None,
    eta: float | None = None,
    iterations: int | None = None,
    accuracy: float | None = None,
    ridge: float = 1,
) -> Parameters:
    """Each parameter that is not given follows the paper's rule, from those before it.

    `bound` is B, by default an upper bound computed from the features. `closedness_constant` and
    `confidence_constant` are the two that the paper leaves unspecified. `ridge` is the multiple of
    I in the critic's regressions. `accuracy` is that of Algorithm 3, whose cost grows with
    1 / accuracy^2, which is n by default.
    """
    (H, _, _, d), n, eps = data.features.shape, data.size, bellman_error
    check_positive(final_error=final_error, delta=delta, ridge=ridge)
    if not 0 <= eps < 1 or delta >= 1:
        raise InvalidInput(
            f"bellman_error and delta must be below 1 and not negative: {eps}, {delta}."
        )
    if beta is None:
        beta = 2 * H * (norm_bound(data.features) if bound is None else bound)
    T = (
        math.ceil(16 * beta**2 * math.sqrt(d) / final_error**2)
        if iterations is None
        else iterations
    )
    check_positive(beta=beta, iterations=T)
    eta = beta * max(math.sqrt(T) / d**0.25, T * math.sqrt(eps)) if eta is None else eta
    check_positive(eta=eta)
    if alpha is None:
        sigma, zeta = eta / (T * beta), 0.0
        if eps:
            tails = math.sqrt(d * max(math.log(d / (eps * sigma)), 0))
            zeta = closedness_constant * eps * d**1.5 * (tails + 1 / sigma)
        noise = beta * d * math.sqrt(max(math.log(d * n * beta / (sigma * delta)), 0))
        alpha = 4 * beta * zeta * math.sqrt(n) + confidence_constant * noise
    return Parameters(
        alpha, beta, eta, T, 1 / math.sqrt(n) if accuracy is None else accuracy, delta, ridge
    )
