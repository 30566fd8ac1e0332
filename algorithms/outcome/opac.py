"""OPAC: pessimistic evaluation (Eq 4) and exponential weights (Eq 5), in turn."""

import math
from dataclasses import dataclass

import numpy as np

from algorithms.empirical import empirical_model
from algorithms.exponential_weights import default_temperature
from algorithms.outcome.losses import Step, outcome_loss
from algorithms.outcome.tabular import TabularSolver
from instances import InvalidInput, Mixture, Policy
from instances.datasets import OutcomeData

MAX_POLICY_ENTRIES = 10**8


@dataclass(frozen=True, eq=False)
class Learned:
    policy: Mixture
    """Uniform over the iterates."""
    gap: float
    """No step's objective was further than this above its minimum."""
    fallbacks: int
    """How many steps went to the cone solver."""


def default_beta(n: int, horizon: int, concentrability: float) -> float:
    """Appendix C.5, with its slack epsilon = H^3 / n: no constants and no logarithms."""
    return 2 * math.sqrt((concentrability + 1) * n) / horizon


def opac(
    data: OutcomeData,
    *,
    beta: float | None = None,
    eta: float | None = None,
    iterations: int | None = None,
    concentrability: float | None = None,
    pessimism: float = 1,
) -> Learned:
    """Learn from outcome labels with tabular classes. The defaults are the paper's rules."""
    (H, S, A), n = data.log.shape, data.log.size
    K = n if iterations is None else iterations
    if not 1 <= K <= MAX_POLICY_ENTRIES // (H * S * A):
        raise InvalidInput(
            f"iterations must be from 1 to {MAX_POLICY_ENTRIES // (H * S * A):,} here."
        )
    beta = default_beta(n, H, concentrability or A) if beta is None else beta
    eta = default_temperature(H, K, A) if eta is None else eta
    if not (0 < beta < math.inf and eta > 0):
        raise InvalidInput(f"beta and eta must be positive, not {beta} and {eta}.")
    solver = TabularSolver(Step(empirical_model(data.log), outcome_loss(data), beta, pessimism))
    policies = np.full((K + 1, H * S * A), 1 / A)
    gaps = solver.iterate(policies, float(eta))
    mixture = Mixture(np.full(K, 1 / K), Policy(policies[:K].reshape(K, H, S, A)))
    return Learned(mixture, float(gaps.max()), solver.fallbacks)
