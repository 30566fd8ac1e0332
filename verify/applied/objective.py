"""The value of policies in a user's MDP, under any aggregation of its rewards."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from instances import expected_outcome
from instances.arithmetic import Array, Exact, table
from instances.errors import InvalidInput
from instances.formats.sources import read_setting
from instances.processes import aggregations
from instances.processes.aggregations import CUMULATIVE, AffineAggregation, Aggregation
from instances.processes.finite_horizon import MDP
from instances.processes.policies import Mixture, Policy
from instances.processes.sparse import occupancy, planning
from instances.processes.sparse.model import SparseMDP, Steps, zeros

_NAMED = {
    "cumulative": CUMULATIVE,
    "all-success": aggregations.ALL_SUCCESS,
    "game-over": aggregations.GAME_OVER,
    "maximum": aggregations.MAXIMUM,
}
_EXACT_ENTRIES = 200_000
_LARGEST_RISK = 50


def aggregation_named(text: str) -> Aggregation:
    """Return the aggregation that `--aggregation` names."""
    name, _, parameter = text.strip().lower().replace("_", "-").partition(":")
    if name == "exponential" and parameter:
        if abs(risk := read_setting("risk", parameter)) > _LARGEST_RISK:
            raise InvalidInput(f"The risk is at most {_LARGEST_RISK} in size, not {parameter}.")
        return aggregations.exponential_utility(Exact(risk))
    if name not in _NAMED or parameter:
        known = ", ".join(_NAMED)
        raise InvalidInput(f"There is no aggregation {text!r}; give {known} or exponential:RISK.")
    return _NAMED[name]


@dataclass(frozen=True, eq=False)
class Objective:
    """An MDP with an aggregation of its rewards.

    Sums are computed on the sparse MDP, and the other aggregations on its dense tables.
    """

    mdp: SparseMDP
    sigma: Aggregation = CUMULATIVE

    @cached_property
    def dense(self) -> MDP:
        H, S, A = self.mdp.shape
        return self.mdp.dense(exactly=H * S * A * S <= _EXACT_ENTRIES)

    @property
    def has_optimum(self) -> bool:
        """Whether dynamic programming finds the optimal value."""
        return isinstance(self.sigma, AffineAggregation)

    @cached_property
    def optimum(self) -> Any:
        if self.sigma is CUMULATIVE:
            return planning.optimal_value(self.mdp)
        return self.dense.optimal_value(self.sigma)

    def least(self) -> float:
        """Return the value of the worst policy."""
        if self.sigma is CUMULATIVE:
            return planning.least_value(self.mdp)
        return float(self.dense.floats().start @ self._q_values(np.min)[0].min(axis=-1))

    def value(self, mixture: Sequence[Steps]) -> Any:
        if self.sigma is CUMULATIVE:
            return occupancy.value(self.mdp, occupancy.occupancy(self.mdp, mixture))
        if self.has_optimum:
            return self.dense.value(self.dense_policy(mixture), self.sigma)
        return expected_outcome(self.dense, self.dense_policy(mixture), self.sigma)

    def optimal_policy(self, covered: Steps | None) -> Steps:
        """Return an optimal policy.

        Tied actions share equally, among those that the data take if there are any.
        """
        if self.sigma is CUMULATIVE:
            best = planning.optimal_actions(self.mdp)
        else:
            steps = self.mdp.on_pairs(self._q_values(np.max))
            best = [planning.greedy(self.mdp.layer(h), q) for h, q in enumerate(steps)]
        policy = []
        for h, tied in enumerate(best):
            layer = self.mdp.layer(h)
            if covered is not None:
                taken = tied & (covered[h] != 0)
                tied = np.where(layer.by_state(np.add, 1.0 * taken)[layer.states], taken, tied)
            policy.append(layer.shares(np.where(tied, zeros(1) + 1, zeros(1))))
        return policy

    def dense_policy(self, mixture: Sequence[Steps]) -> Policy | Mixture:
        members = [self.mdp.dense_policy(policy) for policy in mixture]
        if len(members) == 1:
            return members[0]
        weights = table(np.ones(len(members), dtype=int)) / len(members)
        return Mixture(weights, Policy(np.stack([member.probabilities for member in members])))

    def _q_values(self, choose: Callable[..., Array]) -> Array:
        mdp = self.dense.floats()
        q, later = np.empty(mdp.shape), self.sigma.final(mdp.rewards[-1])
        for h in reversed(range(mdp.horizon)):
            q[h] = self.sigma.combine(h, mdp.rewards[h], later)
            if h:
                later = mdp.expected_next(h - 1, choose(q[h], axis=-1))
        return q
