"""One live state with two one-hot actions that earn p and 0. Either survives with chance 1 - p.

It is linear Bellman complete with B = sqrt 2. The two actions' Q-values differ by p under every
policy, so with an exact critic the t-th iterate of the actor in "The Role of Inherent Bellman Error
in Offline RL with Linear Function Approximation" errs with chance Phi(-(t - 1) p / (sqrt 2 eta)) at
every step. That gives the error of runs far too long to carry out.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from instances.arithmetic import like, normal_cdf, sqrt
from instances.arithmetic.gaussian import normal_density
from instances.games import Bracket
from instances.processes.features import FeatureMDP
from instances.processes.finite_horizon import MDP


@dataclass(frozen=True)
class LeakyArms:
    """The MDP with this horizon and p, and the actor's gap on it in closed form."""

    horizon: int
    p: Any

    def model(self) -> FeatureMDP:
        H, p = self.horizon, self.p
        steps = [[[[1 - p, p]] * 2, [[0, 1]] * 2]] * (H - 1)
        features = np.broadcast_to([np.eye(2, dtype=int), [[0, 0], [0, 0]]], (H, 2, 2, 2))
        return FeatureMDP(MDP(steps, [[[p, 0], [0, 0]]] * H), like(p, features))

    @property
    def optimal_value(self) -> Any:
        return 1 - (1 - self.p) ** self.horizon

    def _margin(self, rounds: Any, eta: Any) -> Any:
        return rounds * self.p / (sqrt(like(self.p, 2)) * eta)

    def gap_after(self, rounds: Any, eta: Any) -> Any:
        """Return the gap of the iterate that has seen this many critics."""
        return self.optimal_value * normal_cdf(-self._margin(rounds, eta))

    def mean_gap(self, T: Any, eta: Any) -> Bracket:
        """Bracket the mean gap of the first T iterates.

        The gaps fall, so their sum is within a term of an integral.
        """
        x = self._margin(T, eta)
        integral = normal_cdf(-x) + (normal_density(0 * x) - normal_density(x)) / x
        return Bracket(self.optimal_value * integral, self.optimal_value * (integral + 1 / (2 * T)))
