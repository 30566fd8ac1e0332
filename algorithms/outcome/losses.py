"""The pessimistic evaluation step, Eq 4, as data: what every solver of it is given."""

from dataclasses import dataclass

import numpy as np

from algorithms.empirical import EmpiricalModel, visit_matrix
from instances.arithmetic import Array
from instances.datasets import OutcomeData


@dataclass(frozen=True, eq=False)
class SquaredLoss:
    """The reward-model loss r' gram r - 2 moment' r, up to a constant; r is flattened."""

    gram: Array
    moment: Array


def outcome_loss(data: OutcomeData) -> SquaredLoss:
    """Eq 3c."""
    paths, shares = visit_matrix(data.log), data.log.counts / data.log.size
    return SquaredLoss(
        (paths.T @ (paths * shares[:, None])).toarray(), paths.T @ (shares * data.outcomes)
    )


@dataclass(frozen=True, eq=False)
class Step:
    """Minimise pessimism L(pi, f) + beta L^BE(pi, r, f) + beta L^RM(r)."""

    model: EmpiricalModel
    loss: SquaredLoss
    beta: float
    pessimism: float = 1

    @property
    def ceilings(self) -> Array:
        """(H, S, A). With f_h in [0, H - h] the class is complete, and so the step is convex."""
        H, S, A = self.model.shape
        return np.broadcast_to(np.arange(H, 0.0, -1)[:, None, None], (H, S, A))


@dataclass(frozen=True, eq=False)
class Solution:
    critic: Array
    reward: Array
    gap: float
    """A bound on how far the objective is above its minimum."""
