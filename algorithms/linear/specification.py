"""Eq 19 in cvxpy: the specification and the tests' oracle."""

from typing import Any

import cvxpy as cp
import numpy as np

from algorithms.linear.regressions import Regressions
from instances.arithmetic import Array


class ConvexCritic:
    """Compiled once, with the policy's mean features as parameters."""

    def __init__(self, fit: Regressions, alpha: float, beta: float) -> None:
        H, S, _, d = fit.features.shape
        self.phi = phi = [cp.Parameter((S, d)) for _ in range(H)]
        self.w = w = cp.Variable((H, d))
        xi, constraints = cp.Variable((H, d)), []
        for h in range(H):
            later = fit.transfers[h] @ (phi[h + 1] @ w[h + 1]) if h < H - 1 else 0
            constraints += [
                w[h] == xi[h] + fit.rewards[h] + later,  # Eq 19b
                cp.norm(fit.factors[h].T @ xi[h]) <= alpha,  # Eq 19c
                cp.norm(w[h]) <= beta,  # Eq 19d
            ]
        self.problem = cp.Problem(cp.Minimize(fit.start @ (phi[0] @ w[0])), constraints)  # Eq 19a

    def solve(self, mean_features: Array, **options: Any) -> float:
        """The least value, for mean features (H, S, d); infinite if the program is infeasible."""
        for parameter, value in zip(self.phi, mean_features, strict=True):
            parameter.value = np.asarray(value)
        return float(self.problem.solve(**options or {"solver": "CLARABEL"}))
