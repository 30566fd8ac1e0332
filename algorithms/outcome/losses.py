"""The pessimistic evaluation step, Eq 4 and 10, as data: what every solver of it is given."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from algorithms.empirical import EmpiricalModel, pair_indices, visit_matrix, weighted_visits
from instances.arithmetic import Array
from instances.experience.datasets import OutcomeData, PreferenceData, ProcessData


@dataclass(frozen=True, eq=False)
class SquaredLoss:
    """r' gram r - 2 moment' r, up to a constant; r is flattened."""

    gram: Array
    moment: Array

    def __call__(self, r: Array) -> Array:
        return cast(Array, ((r @ self.gram - 2 * self.moment) * r).sum(axis=-1))


@dataclass(frozen=True, eq=False)
class PreferenceLoss:
    """Eq 9: the mean of log(1 + exp(-gamma (R(winner) - R(loser)))) over distinct comparisons."""

    winners: Array
    """(M, H): flat indices of pairs."""
    losers: Array
    shares: Array
    gamma: float

    def __call__(self, r: Array) -> Array:
        margins = self.gamma * (r[..., self.winners] - r[..., self.losers]).sum(axis=-1)
        return cast(Array, np.logaddexp(0, -margins) @ self.shares)

    def contrasts(self, width: int) -> Array:
        """(M, HSA), sparse: from rewards to margins."""
        return cast(
            Array,
            self.gamma * (visit_matrix(self.winners, width) - visit_matrix(self.losers, width)),
        )


def squared_loss(data: OutcomeData | ProcessData) -> SquaredLoss:
    """Eq 3c; for process rewards, the sum over steps of each step's own squared error."""
    log = data.log
    if isinstance(data, ProcessData):
        return SquaredLoss(
            np.diag(weighted_visits(log).ravel()), weighted_visits(log, data.rewards).ravel()
        )
    paths = visit_matrix(pair_indices(log), int(np.prod(log.shape)))
    gram = (paths.T @ (paths * (log.counts / log.size)[:, None])).toarray()
    return SquaredLoss(gram, weighted_visits(log, data.outcomes[:, None]).ravel())


def preference_loss(data: PreferenceData, gamma: float) -> PreferenceLoss:
    """Return Eq 9's loss, with equal comparisons merged."""
    first, second = pair_indices(data.first), pair_indices(data.second)
    # A pair that both trajectories visit cancels, so many comparisons are one and the same.
    first, second = (np.where(first == second, 0, pairs) for pairs in (first, second))
    rows, which = np.unique(
        np.block([[first, second], [second, first]]), axis=0, return_inverse=True
    )
    counts = np.bincount(which.ravel(), np.concatenate([data.wins, data.first.counts - data.wins]))
    winners, losers = (np.ascontiguousarray(x) for x in np.split(rows[counts > 0], 2, axis=1))
    return PreferenceLoss(winners, losers, counts[counts > 0] / data.first.size, float(gamma))


@dataclass(frozen=True, eq=False)
class Step:
    """Minimise pessimism L(pi, f) + beta L^BE(pi, r, f) + beta loss(r)."""

    model: EmpiricalModel
    loss: SquaredLoss | PreferenceLoss
    beta: float
    pessimism: float = 1

    @property
    def ceilings(self) -> Array:
        """(H, S, A). With f_h in [0, H - h] the class is complete, and so the step is convex."""
        H, S, A = self.model.shape
        return np.broadcast_to(np.arange(H, 0.0, -1)[:, None, None], (H, S, A))

    @property
    def tolerance(self) -> float:
        return tolerance(self.beta, self.model.shape[0])


def tolerance(beta: float, horizon: int) -> float:
    """The gap that certifies a step. It allows for rounding in a gradient of size beta H."""
    return 1e-8 + 1e-14 * beta * horizon**3


@dataclass(frozen=True, eq=False)
class Solution:
    """The critic and the reward that one step chose, each (H, S, A)."""

    critic: Array
    reward: Array
    gap: float
    """A bound on how far the objective is above its minimum."""
