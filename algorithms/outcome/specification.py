"""Eq 3 and 4 in cvxpy: the specification, the tests' oracle, and the tuned path's fallback."""

import cvxpy as cp
import numpy as np

from algorithms.outcome.losses import Step
from instances.arithmetic import Array

TIGHT = {"solver": "CLARABEL", "tol_gap_abs": 1e-10, "tol_gap_rel": 1e-11, "tol_feas": 1e-10}


class ConvexStep:
    """Compiled once, with the policy as a parameter."""

    def __init__(self, step: Step) -> None:
        self.shape = H, S, A = step.model.shape
        visits, kernel = step.model.visits.reshape(H * S, A), step.model.kernel.reshape(H, -1, S)
        self.pi = pi = cp.Parameter((H * S, A), nonneg=True)
        self.f = f = cp.Variable((H * S, A))
        self.r = r = cp.Variable(H * S * A)

        f_of_pi = cp.sum(cp.multiply(pi, f), axis=1)
        mismatch = visits.sum(axis=1) @ f_of_pi - cp.sum(cp.multiply(visits, f))  # Eq 3a

        # Eq 3b. The best g is the mean target at each pair, which leaves the distance to that mean.
        later = [kernel[h] @ f_of_pi[(h + 1) * S : (h + 2) * S] for h in range(H - 1)]
        residual = cp.vec(f, order="C") - r - cp.hstack([*later, np.zeros(S * A)])
        bellman_error = cp.sum_squares(cp.multiply(np.sqrt(visits.ravel()), residual))

        reward_error = (
            cp.quad_form(r, cp.psd_wrap(step.loss.gram)) - 2 * step.loss.moment @ r
        )  # Eq 3c

        objective = step.pessimism * mismatch + step.beta * bellman_error + step.beta * reward_error
        classes = [f >= 0, f <= step.ceilings.reshape(H * S, A), r >= 0, r <= 1]
        self.problem = cp.Problem(cp.Minimize(objective), classes)  # Eq 4

    def solve(self, policy: Array, **options: object) -> tuple[Array, Array]:
        """The critic and the reward, each (H, S, A)."""
        self.pi.value = policy.reshape(self.pi.shape)
        self.problem.solve(**options or TIGHT)
        if self.f.value is None:
            raise ArithmeticError(f"the cone solver ended with the status {self.problem.status}")
        return self.f.value.reshape(self.shape), self.r.value.reshape(self.shape)
