"""The step for a linear class: a small quadratic program for DAQP, certified by its multipliers.

The unknowns x are the coordinates of f and r in orthonormal bases, so the class's range bounds |x|
by some R. For multipliers y of the range constraints, convexity puts the objective within

    y'(slack) + |gradient + A'y| (|x| + R)

of its minimum. Over preferences, the program is that of a damped Newton step, repeated.
"""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

import daqp
import numpy as np
from scipy.linalg import block_diag, orth
from scipy.special import expit

from algorithms.outcome.classes import LinearClass
from algorithms.outcome.losses import Solution, SquaredLoss, Step
from algorithms.outcome.solver import Solver
from instances.arithmetic import Array

if TYPE_CHECKING:
    from algorithms.outcome.specification import ConvexStep

_ROUNDS = 60
_FEASIBLE = 1e-9


class LinearSolver(Solver):
    """Solves the step over a linear class, from the last iteration's answer."""

    def __init__(self, step: Step, linear: LinearClass) -> None:
        super().__init__(step.model.shape)
        (H, S, A), visits = self.shape, step.model.visits.ravel()
        self.step, self.bases = step, linear.bases(self.shape)
        self.span = span = block_diag(*self.bases)
        self.values = block_diag(span, span)
        self.ceilings = np.concatenate([step.ceilings.ravel(), np.ones(H * S * A)])
        self.seen = orth(np.sqrt(visits)[:, None] * span)
        self.project = self.seen.T * np.sqrt(visits)
        self.next_states = block_diag(*step.model.kernel.reshape(H, S * A, S)) @ np.eye(H * S, k=S)
        self.x = np.zeros(self.values.shape[1])
        if not isinstance(step.loss, SquaredLoss):
            self.contrasts = step.loss.contrasts(len(span)) @ span

    def _reward_terms(self, theta: Array) -> tuple[Array, Array]:
        """The gradient and Hessian of the reward loss."""
        loss = self.step.loss
        if isinstance(loss, SquaredLoss):
            hessian = 2 * self.span.T @ loss.gram @ self.span
            return hessian @ theta - 2 * loss.moment @ self.span, hessian
        upsets = expit(-self.contrasts @ theta)
        curvature = loss.shares * upsets * (1 - upsets)
        gradient = -(loss.shares * upsets) @ self.contrasts
        return gradient, self.contrasts.T * curvature @ self.contrasts

    def solve(self, policy: Array) -> Solution:
        step, span, d = self.step, self.span, self.span.shape[1]
        of_pi = (policy.reshape(-1, 1) * span).reshape(-1, self.shape[2], d).sum(axis=1)
        mismatch = step.model.visits.sum(axis=2).ravel() @ of_pi - step.model.visits.ravel() @ span
        residual = self.project @ np.hstack([span - self.next_states @ of_pi, -span])
        bellman = 2 * step.beta * residual.T @ residual

        def derivatives(x: Array) -> tuple[Array, Array]:
            (slope, curvature), hessian = self._reward_terms(x[d:]), bellman.copy()
            hessian[d:, d:] += step.beta * curvature
            return bellman @ x + np.append(step.pessimism * mismatch, step.beta * slope), hessian

        if (gap := self._descend(derivatives)) is None:
            self.fallbacks += 1
            self.x = answer = np.ravel(self._specification.solve(policy)) @ self.values
            # The cone solver stops a little inside the constraints, which Newton's steps mend.
            if (gap := self._descend(derivatives)) is None:
                self.x, gap = answer, self._frank_wolfe_gap(derivatives(answer)[0])
        self._check_fit(span @ self.x[d:] + self.next_states @ of_pi @ self.x[:d])
        critic, reward = (self.values @ self.x).reshape(2, *self.shape)
        return Solution(critic, reward, gap)

    def _descend(self, derivatives: Callable[[Array], tuple[Array, Array]]) -> float | None:
        """Take Newton steps until the gap is within the tolerance, and return it; else None."""
        gradient, hessian = derivatives(self.x)
        for _ in range(_ROUNDS):
            move, multipliers = self._newton_step(gradient, hessian)
            self.x = self.x + move
            gradient, hessian = derivatives(self.x)
            if (gap := self._gap(gradient, multipliers)) <= 10 * self.step.tolerance:
                return gap
        return None

    def _newton_step(self, gradient: Array, hessian: Array) -> tuple[Array, Array]:
        # The ridge is proximal: it changes the path and not the answer.
        scale, now = max(hessian.diagonal().max(), 1), self.values @ self.x
        metric = hessian / scale + 1e-10 * np.eye(len(gradient))
        bounds = np.maximum(self.ceilings - now, 0), np.minimum(-now, 0)
        move, _, status, info = daqp.solve(
            metric, gradient / scale, self.values, *bounds, primal_tol=1e-12, eps_prox=0
        )
        if status < 0:
            return 0 * gradient, 0 * now
        if not isinstance(self.step.loss, SquaredLoss):
            move = move / max(1, abs(self.contrasts @ move[self.span.shape[1] :]).max())
        return move, scale * info["lam"]

    def _gap(self, gradient: Array, multipliers: Array) -> float:
        now = self.values @ self.x
        if max((-now).max(), (now - self.ceilings).max()) > _FEASIBLE:
            return np.inf
        slack = abs(multipliers * (np.where(multipliers > 0, self.ceilings, 0) - now)).sum()
        reach = np.linalg.norm(self.x) + np.linalg.norm(self.ceilings)
        return float(slack + np.linalg.norm(gradient + multipliers @ self.values) * reach)

    def _frank_wolfe_gap(self, gradient: Array) -> float:
        from scipy.optimize import LinearConstraint, milp

        inside = LinearConstraint(self.values, 0, self.ceilings)
        least = milp(gradient, constraints=inside, bounds=(-np.inf, np.inf)).fun
        return float(abs(gradient @ self.x - least))

    def _check_fit(self, target: Array) -> None:
        """Eq 3b's inner minimum runs over the class, and ours over its span: do they differ?"""
        visits = self.step.model.visits.ravel()
        fit = (self.seen @ (self.project @ target))[visits > 0] / np.sqrt(visits[visits > 0])
        excess = np.maximum(-fit, fit - self.step.ceilings.ravel()[visits > 0]).max()
        self.fit_outside_class = max(self.fit_outside_class, excess if excess > 1e-7 else 0)

    @cached_property
    def _specification(self) -> "ConvexStep":
        from algorithms.outcome.specification import ConvexStep

        return ConvexStep(self.step, self.bases)
