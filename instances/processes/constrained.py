"""Constrained MDPs: the greatest J(pi) among the policies whose K discounted costs are in budget.

Over the visits x = d / (1 - gamma) of a policy, that is the linear program

    max  x . r    where    x . c_k <= b_k,    sum_a x(s, a) = start(s) + gamma (x P)(s),    x >= 0.

Its dual is the least, over multipliers lambda >= 0, of  max_pi J(pi) + lambda . (b - C(pi)).
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

import numpy as np

from instances.arithmetic import UNSET, Array, Entries, alike, maximum
from instances.arithmetic.programs import Optimum, Status, minimise
from instances.errors import InvalidInput, OutOfScope
from instances.processes.discounted import DiscountedMDP
from instances.processes.optima import first_optimum
from instances.processes.parameters import beside, require_shape
from instances.processes.values import greedy


@dataclass(frozen=True, eq=False)
class ConstrainedMDP:
    """A discounted MDP with budgets for its costs. Both are on the scale of J, not of one step."""

    mdp: DiscountedMDP
    """The same without the constraints."""
    costs: Array
    """(K, S, A)."""
    budgets: Array
    """(K,)."""
    safe_policy: Array = UNSET
    """(S, A): a policy that is known to be in budget. Only a member of a domain has one."""

    if TYPE_CHECKING:  # the fields are arrays, whatever they are given as

        def __init__(
            self,
            mdp: DiscountedMDP,
            costs: Entries,
            budgets: Entries,
            safe_policy: Array = UNSET,
        ) -> None: ...

    def __post_init__(self) -> None:
        mdp, [costs, budgets] = beside(self.mdp, costs=self.costs, budgets=self.budgets)
        if np.ndim(budgets) != 1 or budgets.shape == (0,):
            raise InvalidInput(f"Budgets have shape (K,) with K >= 1, not {np.shape(budgets)}.")
        require_shape("The table of costs", costs, (*budgets.shape, *mdp.shape))
        vars(self).update(mdp=mdp, costs=costs, budgets=budgets)

    def with_budgets(self, budgets: Entries) -> ConstrainedMDP:
        return ConstrainedMDP(self.mdp, self.costs, budgets)

    def slack(self, policy: Array) -> Array:
        """Return each budget less the policy's discounted cost: (K,)."""
        budgets, spent = alike(self.budgets, discounted_costs(self.mdp, self.costs, policy))
        return budgets - spent

    def lagrangian(self, multipliers: Array) -> DiscountedMDP:
        """Return the MDP whose rewards are r - lambda . c."""
        mdp, [prices, costs] = beside(self.mdp, multipliers=multipliers, costs=self.costs)
        require_shape("The table of multipliers", prices, self.budgets.shape)
        return mdp.with_rewards(mdp.rewards - np.einsum("k,ksa->sa", prices, costs))

    def dual_value(self, multipliers: Array) -> Array:
        """Return the greatest J(pi) + lambda . slack(pi) of any policy, by policy iteration."""
        _, [prices, budgets] = beside(self.mdp, multipliers=multipliers, budgets=self.budgets)
        return cast(Array, self.lagrangian(prices).optimal_value() + prices @ budgets)

    def _flow(self) -> Array:
        """Return what a visit to each pair adds to the outflow less the inflow: (S A, S)."""
        S, A = self.mdp.shape
        flow = np.eye(S, dtype=int)[:, None] - self.mdp.gamma * self.mdp.transitions
        return cast(Array, flow.reshape(S * A, S))

    def _over_visits(self) -> Optimum:
        K, S, A = map(int, self.costs.shape)
        gains, costs = self.mdp.rewards.ravel(), self.costs.reshape(K, S * A)
        flow, start = self._flow().T, self.mdp.start
        return minimise(-gains, A_ub=costs, b_ub=self.budgets, A_eq=flow, b_eq=start)

    def is_feasible(self) -> bool:
        """Say whether some policy is in budget."""
        return bool(self._over_visits().status == Status.OPTIMAL)

    def _require_feasible(self) -> None:
        if self.safe_policy is UNSET and not self.is_feasible():
            raise OutOfScope("No policy is within the budgets.")

    def optimal_value(self) -> Array:
        """The greatest J(pi) in budget, by the linear program."""
        self._require_feasible()
        return -self._over_visits().value

    def optimal_policy(self) -> Array:
        """One at a vertex of the program: (S, A). It favours the first states and actions."""
        self._require_feasible()
        S, A = self.mdp.shape
        visits = maximum(first_optimum(self._over_visits(), S * A, greatest=True), 0).reshape(S, A)
        visits = np.where(visits.sum(axis=1, keepdims=True) > 0, visits, greedy(visits))
        return cast(Array, visits / visits.sum(axis=1, keepdims=True))

    def multipliers(self) -> Array:
        """Optimal ones, by the dual program over lambda and V: (K,).

        Of several, they are the least in dictionary order.
        """
        self._require_feasible()
        K, S, _ = map(int, self.costs.shape)
        dual = minimise(
            np.concatenate([self.budgets, self.mdp.start]),
            A_ub=-np.concatenate([self.costs.reshape(K, -1).T, self._flow()], axis=1),
            b_ub=-self.mdp.rewards.ravel(),
            bounds=[(0, None)] * K + [(None, None)] * S,
        )
        return maximum(first_optimum(dual, K, greatest=False), 0)


def discounted_costs(mdp: DiscountedMDP, costs: Array, policy: Array) -> Array:
    """Return the expected discounted sum of each cost from the start: (K,)."""
    mdp, [costs, pi] = beside(mdp, costs=costs, policy=policy)
    return cast(Array, np.einsum("ksa,sa->k", costs, mdp.occupancy(pi)) / (1 - mdp.gamma))
