"""Least-squares value iteration, the baseline that acts greedily."""

import numpy as np

from algorithms.iterates import check_positive
from algorithms.linear.regressions import regressions
from algorithms.tabular_baselines import greedy
from instances import Policy
from instances.experience.transitions import TransitionData


def value_iteration(data: TransitionData, *, bonus: float = 0, ridge: float = 1) -> Policy:
    """Greedy for the fitted Q, less `bonus` times the norm of each pair's feature in Sigma_h^-1."""
    check_positive(ridge=ridge)
    fit = regressions(data, ridge)
    q = -bonus * np.sqrt(np.einsum("hsad,hde,hsae->hsa", fit.features, fit.inverses, fit.features))
    values = np.zeros(q.shape[1])
    for h in reversed(range(len(q))):
        q[h] += fit.features[h] @ (fit.rewards[h] + fit.transfers[h] @ values)
        values = q[h].max(axis=-1)
    return greedy(q)
