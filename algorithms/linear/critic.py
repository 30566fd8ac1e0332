"""Algorithm 2, the critic: the first of a closed form, sweeps and a cone solver to be certified."""

import math
from dataclasses import dataclass

import clarabel
import numpy as np
from scipy import sparse
from scipy.linalg import block_diag

from algorithms.iterates import check_positive
from algorithms.linear import closed_form, sweeps
from algorithms.linear.regressions import Regressions, regressions
from instances import InvalidInput, Policy
from instances.arithmetic import Array, to_float
from instances.experience.transitions import TransitionData


class InfeasibleCritic(ArithmeticError):
    """No weights satisfy Eq 19, as a dual certificate shows."""


@dataclass(frozen=True, eq=False)
class Critique:
    """A solution of Eq 19."""

    weights: Array
    """(H, d)."""
    value: float
    gap: float
    """A bound on how far the value is above the minimum."""


class Critic:
    """Solves Eq 19 on one dataset, for any policy."""

    def __init__(self, fit: Regressions, alpha: float, beta: float) -> None:
        check_positive(beta=beta)
        if not 0 <= alpha < math.inf:
            raise InvalidInput(f"alpha must be zero or a positive number, not {alpha}.")
        self.fit, self.alpha, self.beta, self.fallbacks = fit, float(alpha), float(beta), 0
        self.by_state, self.room = np.zeros(len(fit.start)), sweeps.room_for(fit)

    def solve(self, mean_features: Array) -> Critique:
        """Return the pessimistic weights for a policy with these mean features, (H, S, d)."""
        m, w = np.zeros((2, *self.fit.rewards.shape))
        program = mean_features, self.alpha, self.beta, m, w, self.by_state
        if (gap := closed_form.solve(self.fit, *program)) == math.inf:
            gap = sweeps.solve(self.fit, self.room, *program)
        if gap < math.inf:
            return Critique(w, float(self.fit.start @ mean_features[0] @ w[0]), gap)
        self.fallbacks += 1
        return self.solve_cone(mean_features)

    def solve_cone(self, mean_features: Array) -> Critique:
        """Solve by Clarabel, and certify its answer, or that there is none, by duality."""
        fit, (H, d) = self.fit, self.fit.rewards.shape
        objective = np.zeros((H, d))
        objective[0] = fit.start @ mean_features[0]
        # Scaled by the largest singular value, since Sigma_h grows with n.
        scales = np.linalg.norm(fit.factors, axis=(1, 2))
        whiten = np.swapaxes(fit.factors, 1, 2) / scales[:, None, None]
        backups = fit.transfers @ np.roll(mean_features, -1, axis=0)
        shift = block_diag(*backups) @ np.eye(H * d, k=d)
        rows, right = np.zeros((2, H, d + 1, H * d)), np.zeros((2, H, d + 1))
        rows[0, :, 1:] = whiten @ (np.eye(H * d) - shift).reshape(H, d, -1)
        right[0, :, 0] = self.alpha / scales
        right[0, :, 1:] = np.einsum("hij,hj->hi", whiten, fit.rewards)
        rows[1, :, 1:], right[1, :, 0] = -np.eye(H * d).reshape(H, d, -1), self.beta
        settings = clarabel.DefaultSettings()
        settings.verbose = False
        found = clarabel.DefaultSolver(
            sparse.csc_matrix((H * d, H * d)),
            objective.ravel(),
            sparse.csc_matrix(rows.reshape(-1, H * d)),
            right.ravel(),
            [clarabel.SecondOrderConeT(d + 1)] * (2 * H),
            settings,
        ).solve()
        prices = -np.reshape(found.z, right.shape)[1, :, 1:]
        if self._lower_bound(mean_features, 0 * objective, prices) > 0:
            raise InfeasibleCritic(
                f"No weights of norm at most beta = {self.beta:g} fit the data within "
                f"alpha = {self.alpha:g}; raise one of them."
            )
        w = np.reshape(found.x, (H, d))
        slack = right - rows @ w.ravel()
        if not (np.linalg.norm(slack[..., 1:], axis=-1) - slack[..., 0]).max() <= 1e-6 * self.beta:
            raise ArithmeticError(f"the cone solver ended with the status {found.status}")
        value = float(objective[0] @ w[0])
        return Critique(w, value, abs(value - self._lower_bound(mean_features, objective, prices)))

    def _lower_bound(self, mean_features: Array, objective: Array, prices: Array) -> float:
        m, w = objective + prices, np.zeros_like(prices)
        relaxed = closed_form.relaxed_optimum(
            self.fit, mean_features, self.alpha, m, w, self.by_state
        )
        return float(relaxed - self.beta * np.linalg.norm(prices, axis=1).sum())


def critic(data: TransitionData, policy: Policy, *, alpha: float, beta: float) -> Critique:
    """Eq 19's pessimistic weights for a policy. Raises `InfeasibleCritic` if there are none."""
    pi = to_float(policy.probabilities)
    if pi.shape != data.features.shape[:3]:
        raise InvalidInput(
            f"The policy has shape {pi.shape}, but the data {data.features.shape[:3]}."
        )
    mean_features = np.einsum("hsa,hsad->hsd", pi, data.features)
    return Critic(regressions(data), alpha, beta).solve(mean_features)
