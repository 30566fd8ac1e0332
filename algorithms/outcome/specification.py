"""The convex steps in cvxpy: the specification, the tests' oracle, and the fallback."""

from collections.abc import Sequence
from typing import Any, cast

import cvxpy as cp
import numpy as np
from scipy import sparse
from scipy.linalg import block_diag, orth

from algorithms.empirical import EmpiricalModel
from algorithms.outcome.losses import PreferenceLoss, SquaredLoss, Step
from instances.arithmetic import Array

TIGHT = {"solver": "CLARABEL", "tol_gap_abs": 1e-10, "tol_gap_rel": 1e-11, "tol_feas": 1e-10}


class _Critic:
    """The terms in f, compiled once with the policy as a parameter."""

    problem: Any

    def __init__(self, model: EmpiricalModel, ceilings: Array) -> None:
        H, S, A = model.shape
        self.model = model
        self.pi, self.f = cp.Parameter(H * S * A, nonneg=True), cp.Variable(H * S * A)
        over_actions = sparse.kron(sparse.eye(H * S), np.ones((1, A)))
        self.f_of_pi = over_actions @ cp.multiply(self.pi, self.f)
        self.in_range = [self.f >= 0, self.f <= ceilings.ravel()]

    def mismatch(self, weights: Array) -> Any:
        """Eq 3a and 15a."""
        return weights.sum(axis=2).ravel() @ self.f_of_pi - weights.ravel() @ self.f

    def continuation(self) -> Any:
        """The mean of f_{h+1}(s', pi) after each pair."""
        H, S, A = self.model.shape
        blocks = sparse.block_diag(list(self.model.kernel.reshape(H, S * A, S)))
        return (blocks @ sparse.eye(H * S, k=S)) @ self.f_of_pi

    def distance(self, mean_target: Any) -> Any:
        """Eq 3b and 15b, before squaring: the best g is the mean target at each pair."""
        return cp.multiply(np.sqrt(self.model.visits.ravel()), self.f - mean_target)

    def _solve(self, policy: Array, options: dict[str, Any]) -> Array:
        self.pi.value = policy.ravel()
        self.problem.solve(**options or TIGHT)
        if self.f.value is None:
            raise ArithmeticError(f"the cone solver ended with the status {self.problem.status}")
        return cast(Array, self.f.value.reshape(self.model.shape))


def _reward_loss(loss: SquaredLoss | PreferenceLoss, r: Any) -> Any:
    if isinstance(loss, SquaredLoss):
        return cp.quad_form(r, cp.psd_wrap(loss.gram)) - 2 * loss.moment @ r  # Eq 3c
    return loss.shares @ cp.logistic(-loss.contrasts(r.size) @ r)  # Eq 9


class ConvexStep(_Critic):
    """Eq 4 and 10, for the tabular class or for the linear one with these `bases`."""

    def __init__(self, step: Step, bases: Sequence[Array] | None = None) -> None:
        super().__init__(step.model, step.ceilings)
        self.r = r = cp.Variable(self.f.size)
        distance, classes = self.distance(r + self.continuation()), [*self.in_range, r >= 0, r <= 1]
        if bases is not None:
            span = block_diag(*bases)
            classes += [x == span @ cp.Variable(span.shape[1]) for x in (self.f, r)]
            # The best g is now the projection of the mean target on the span.
            seen = orth(np.sqrt(step.model.visits.reshape(-1, 1)) * span)
            distance = seen.T @ distance if seen.size else 0 * distance
        objective = (
            step.pessimism * self.mismatch(step.model.visits)
            + step.beta * cp.sum_squares(distance)
            + step.beta * _reward_loss(step.loss, r)
        )
        self.problem = cp.Problem(cp.Minimize(objective), classes)

    def solve(self, policy: Array, **options: Any) -> tuple[Array, Array]:
        """The critic and the reward, each (H, S, A)."""
        return self._solve(policy, options), self.r.value.reshape(self.model.shape)


class GeneralizedStep(_Critic):
    """Eq 16 for one reward, given by its tables of a_h(r), b_h(r) and W-weighted visits."""

    def __init__(
        self,
        model: EmpiricalModel,
        ceilings: Array,
        stage: Sequence[Array],
        beta: float,
        pessimism: float,
    ) -> None:
        super().__init__(model, ceilings)
        slopes, intercepts, weights = stage
        target = cp.multiply(slopes.ravel(), self.continuation()) + intercepts.ravel()
        mismatch = self.mismatch(weights.reshape(model.shape))
        objective = pessimism * mismatch + beta * cp.sum_squares(self.distance(target))
        self.problem = cp.Problem(cp.Minimize(objective), self.in_range)

    def solve(self, policy: Array, **options: Any) -> Array:
        return self._solve(policy, options)
