"""Discounted MDPs. A policy is an array (S, A), and values solve

    V = r_pi + gamma P_pi V,    Q = r + gamma P V,    d = (1 - gamma) start + gamma d P_pi.

Every array may carry leading batch axes.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, cast

import numpy as np

from instances.arithmetic import (
    UNSET,
    Array,
    Entries,
    aligned,
    alike,
    is_float,
    is_polynomial,
    largest,
    solve,
    table,
    to_exact,
)
from instances.arithmetic.steps import identity
from instances.arithmetic.tape import Symbolic, fails, traceable
from instances.errors import InvalidInput
from instances.probability.distributions import exact_distributions
from instances.processes.stationary import StationaryMDP, checked_tables
from instances.processes.values import greedy

_ROUNDING = 1e-13


@dataclass(frozen=True, eq=False)
class DiscountedMDP(StationaryMDP):
    """An MDP that runs for ever, in which a reward t steps ahead is worth gamma^t of itself."""

    rewards: Array
    """(S, A)."""
    gamma: Array
    start: Array = UNSET
    """(S,): the law of the first state; state 0 by default."""

    if TYPE_CHECKING:  # the fields are arrays, whatever they are given as

        def __init__(
            self,
            transitions: Entries,
            rewards: Entries,
            gamma: Entries,
            start: Entries | None = None,
        ) -> None: ...

    def __post_init__(self) -> None:
        transitions, rewards, start = checked_tables(self.transitions, self.rewards, self.start)
        gamma = table(self.gamma)
        is_comparable = isinstance(gamma, Symbolic) or not is_polynomial(gamma)
        if is_comparable and fails((gamma >= 0) & (gamma < 1)):
            raise InvalidInput(f"gamma is at least 0 and below 1, so it cannot be {gamma}.")
        self._fill(*alike(transitions, rewards, gamma[()], start))

    def with_rewards(self, rewards: Array) -> DiscountedMDP:
        return replace(self, rewards=rewards)

    def with_gamma(self, gamma: Array) -> DiscountedMDP:
        return replace(self, gamma=gamma)

    def exact(self) -> DiscountedMDP:
        """The same MDP in exact arithmetic, with floats read as written."""
        transitions, start = map(exact_distributions, (self.transitions, self.start))
        return DiscountedMDP(transitions, to_exact(self.rewards), to_exact(self.gamma), start)

    def _discounted(self, values: Array) -> Array:
        return aligned(self.gamma, values) * values

    def _resolvent(self, chain: Array, right: Array) -> Array:
        """(I - gamma chain)^-1 right."""
        system = identity(self.shape[0]) - self._discounted(chain)
        return solve(system, right[..., None])[..., 0]

    def lookahead(self, values: Array) -> Array:
        """r + gamma P V: from (S,) to (S, A)."""
        mdp, v = self._paired_with(values, "A value function", 1)
        return mdp.rewards + mdp._discounted(mdp.expected_next(v))

    def backup(self, values: Array, policy: Array | None = None) -> Array:
        """The Bellman operator of a policy, or else the optimality operator: (S,)."""
        q = self.lookahead(values)
        return largest(q, -1) if policy is None else self._mean(policy, q)

    def values(self, policy: Array) -> Array:
        """V: (S,)."""
        mdp, pi = self._paired_with(policy, "A policy", 2)
        return mdp._resolvent(mdp.chain(pi), (pi * mdp.rewards).sum(axis=-1))

    def value(self, policy: Array) -> Array:
        """J(pi), the expected discounted return from the start."""
        return cast(Array, np.einsum("...s,...s->...", *alike(self.start, self.values(policy))))

    def q_values(self, policy: Array) -> Array:
        """(S, A)."""
        return self.lookahead(self.values(policy))

    def advantage(self, policy: Array) -> Array:
        """Q - V: (S, A)."""
        values = self.values(policy)
        return self.lookahead(values) - values[..., None]

    def state_occupancy(self, policy: Array) -> Array:
        """d(s) = (1 - gamma) sum_t gamma^t P(s_t = s), which sums to 1: (S,)."""
        mdp, pi = self._paired_with(policy, "A policy", 2)
        visits = mdp._resolvent(np.swapaxes(mdp.chain(pi), -1, -2), mdp.start)
        return aligned(1 - mdp.gamma, visits) * visits

    def occupancy(self, policy: Array) -> Array:
        """d(s) pi(a | s): (S, A)."""
        return self.state_occupancy(policy)[..., None] * self._paired_with(policy, "A policy", 2)[1]

    def optimal_policy(self) -> Array:
        """A deterministic one, by policy iteration: (S, A)."""
        return policy_by_iteration(self.transitions, self.rewards, self.gamma)

    def optimal_values(self) -> Array:
        """V*: (S,)."""
        return self.values(self.optimal_policy())

    def optimal_value(self) -> Array:
        """The greatest J(pi)."""
        return cast(Array, np.einsum("...s,...s->...", self.start, self.optimal_values()))


def unchecked(transitions: Array, rewards: Array, gamma: Array, start: Array) -> DiscountedMDP:
    """Build the MDP unchecked, from a domain's parts, which are valid and in one arithmetic."""
    return object.__new__(DiscountedMDP)._fill(transitions, rewards, gamma, start)


@traceable("optimal_policy")
def policy_by_iteration(transitions: Array, rewards: Array, gamma: Array) -> Array:
    """Return a deterministic optimal policy, (S, A), for valid parts in one arithmetic."""
    mdp, policy = unchecked(transitions, rewards, gamma, rewards[..., 0]), greedy(rewards)
    while True:
        q = mdp.q_values(policy)
        gain = largest(q, -1) - (policy * q).sum(axis=-1)
        noise = 0
        if is_float(q):  # or rounding could swap two tied actions for ever
            noise = _ROUNDING * (abs(q).max(axis=(-2, -1)) / (1 - gamma))[..., None]
        if not np.any(better := gain > noise):
            return policy
        policy = np.where(better[..., None], greedy(q), policy)
