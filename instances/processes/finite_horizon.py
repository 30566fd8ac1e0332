"""Finite-horizon MDPs and their dynamic programs, under any affine aggregation.

    Q_h(s, a) = a_h(r) E[V_{h+1}(s') | s, a] + b_h(r),    V_h(s) = Q_h(s, pi),    V_H = g.

Steps run from 0 to H - 1. Every array may carry leading batch axes.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from instances.arithmetic import (
    UNSET,
    Array,
    Entries,
    alike,
    is_float,
    largest,
    table,
    to_exact,
    to_float,
)
from instances.arithmetic.steps import along, each_step, followed_by, identity, unrolled
from instances.arithmetic.tape import Symbolic, fails
from instances.errors import InvalidInput
from instances.probability.distributions import check_distributions, exact_distributions
from instances.processes.aggregations import CUMULATIVE, AffineAggregation, Aggregation
from instances.processes.policies import Mixture, Policy


def expect(measure: Array, f: Array) -> Array:
    """The sum over steps, states and actions of measure times f."""
    return cast(Array, np.einsum("...hsa,...hsa->...", *alike(measure, f)))


@dataclass(frozen=True, eq=False)
class MDP:
    """An MDP of H steps, whose transitions and rewards may depend on the step."""

    transitions: Array
    """(H - 1, S, A, S): the law of the next state."""
    rewards: Array
    """(H, S, A)."""
    start: Array = UNSET
    """(S,): the law of the first state; state 0 by default."""

    if TYPE_CHECKING:  # the fields are arrays, whatever they are given as

        def __init__(
            self, transitions: Entries, rewards: Entries, start: Entries | None = None
        ) -> None: ...

    def __post_init__(self) -> None:
        transitions, rewards = table(self.transitions), table(self.rewards)
        if rewards.ndim < 3 or 0 in rewards.shape:
            raise InvalidInput(f"Rewards have shape (H, S, A), not {rewards.shape}.")
        H, S, A = rewards.shape[-3:]
        start = table(identity(S)[0] if self.start is None else self.start)
        if not isinstance(H, Symbolic) and H == 1 and not transitions.size:
            transitions = np.empty((*rewards.shape[:-3], 0, S, A, S), dtype=rewards.dtype)
        for name, array, shape in (
            ("transitions", transitions, (H - 1, S, A, S)),
            ("start", start, (S,)),
        ):
            if array.shape[-len(shape) :] != shape:
                raise InvalidInput(
                    f"With rewards {(H, S, A)}, {name} has shape {shape}, not {array.shape}."
                )
            check_distributions(name, array)
        if is_float(rewards) and not np.isfinite(rewards).all():
            raise InvalidInput("Every reward must be a finite number.")
        for name, array in zip(
            ("transitions", "rewards", "start"), alike(transitions, rewards, start), strict=True
        ):
            object.__setattr__(self, name, array)

    @property
    def shape(self) -> tuple[int, int, int]:
        """(H, S, A)."""
        H, S, A = self.rewards.shape[-3:]
        return H, S, A

    @property
    def horizon(self) -> int:
        return self.shape[0]

    def with_rewards(self, rewards: Array) -> MDP:
        return replace(self, rewards=rewards)

    def with_transitions(self, transitions: Array) -> MDP:
        return replace(self, transitions=transitions)

    def exact(self) -> MDP:
        """The same MDP in exact arithmetic, with floats read as written."""
        transitions, start = map(exact_distributions, (self.transitions, self.start))
        return MDP(transitions, to_exact(self.rewards), start)

    def floats(self) -> MDP:
        if is_float(self.rewards):
            return self
        return MDP(*map(to_float, (self.transitions, self.rewards, self.start)))

    def paired_with(self, policy: Policy) -> tuple[MDP, Array]:
        """This MDP and the policy's table in one arithmetic, once their shapes agree."""
        if not isinstance(policy := _as_policy(policy), Policy):
            raise InvalidInput(f"A Markov Policy is needed here, not a {type(policy).__name__}.")
        pi = policy.probabilities
        if pi.shape[-3:] != self.shape:
            raise InvalidInput(f"The policy has shape {pi.shape[-3:]}, but the MDP {self.shape}.")
        if is_float(pi) == is_float(self.rewards):
            return self, pi
        return (self.floats(), pi) if is_float(pi) else (self, to_float(pi))

    def expected_next(self, h: int, values: Array) -> Array:
        """E[values(s') | s, a] after step h: from (S,) to (S, A)."""
        kernel = self.transitions[..., h, :, :, :]
        return cast(Array, np.einsum("...sat,...t->...sa", kernel, values))

    def continuation(self, policy: Policy, f: Array, sigma: Aggregation = CUMULATIVE) -> Array:
        """E[f_{h+1}(s', pi) | s, a], and g at the last step: (H, S, A)."""
        values = _as_policy(policy).mean(f)
        steps = each_step(self.horizon - 1, lambda h: self.expected_next(h, values[..., h + 1, :]))
        return along(-3, followed_by(steps, sigma.final(self.rewards[..., -1, :, :])))

    def backup(self, policy: Policy, f: Array, sigma: Aggregation = CUMULATIVE) -> Array:
        """The Bellman operator (T f)_h = sigma_h(r_h, E[f_{h+1}(s', pi)]): (H, S, A)."""
        r, v = self.rewards, self.continuation(policy, f, sigma)
        return self._by_step(lambda h: sigma.combine(h, r[..., h, :, :], v[..., h, :, :]))

    def _by_step(self, body: Callable[[int], Array]) -> Array:
        return along(-3, each_step(self.horizon, body))

    def _backward(self, sigma: Aggregation, state_value: Callable[[int, Array], Array]) -> Array:
        _require_affine(sigma)
        last, r = self.horizon - 1, self.rewards

        def earlier(h: int, q: Array) -> Array:
            return sigma.combine(h, r[..., h, :, :], self.expected_next(h, state_value(h + 1, q)))

        final = sigma.combine(last, r[..., last, :, :], sigma.final(r[..., last, :, :]))
        return along(-3, unrolled(last, earlier, final, backward=True))

    def q_values(self, policy: Policy, sigma: Aggregation = CUMULATIVE) -> Array:
        """(H, S, A)."""
        mdp, pi = self.paired_with(policy)
        return mdp._backward(sigma, lambda h, q: np.einsum("...a,...a->...", pi[..., h, :, :], q))

    def values(self, policy: Policy, sigma: Aggregation = CUMULATIVE) -> Array:
        """V: (H, S)."""
        return cast(Array, _as_policy(policy).mean(self.q_values(policy, sigma)))

    def advantage(self, policy: Policy, sigma: Aggregation = CUMULATIVE) -> Array:
        """Q - V: (H, S, A)."""
        q = self.q_values(policy, sigma)
        return cast(Array, q - _as_policy(policy).mean(q)[..., None])

    def value(self, policy: Policy | Mixture, sigma: Aggregation = CUMULATIVE) -> Array:
        """J(pi), the expected outcome, by backward induction."""
        average = _as_policy(policy).average
        return cast(Array, average(lambda pi: self._from_start(pi.mean(self.q_values(pi, sigma)))))

    def optimal_value(self, sigma: Aggregation = CUMULATIVE) -> Array:
        """The greatest J(pi)."""
        return self._from_start(largest(self.optimal_q_values(sigma), -1))

    def optimal_q_values(self, sigma: Aggregation = CUMULATIVE) -> Array:
        """Q*, for an aggregation whose slopes are not negative: (H, S, A)."""
        if fails(self.slopes(sigma) >= 0):
            raise InvalidInput("Greedy actions are optimal only if no slope a_h(r) is negative.")
        return self._backward(sigma, lambda h, q: largest(q, -1))

    def _from_start(self, state_values: Array) -> Array:
        return cast(Array, np.einsum("...s,...s->...", *alike(self.start, state_values[..., 0, :])))

    def slopes(self, sigma: Aggregation) -> Array:
        """a_h(r_h(s, a)): (H, S, A)."""
        slope = _require_affine(sigma).slope
        return self._by_step(lambda h: slope(h, self.rewards[..., h, :, :]))

    def occupancy(self, policy: Policy | Mixture) -> Array:
        """d_h(s, a) = P(s_h = s, a_h = a): (H, S, A)."""
        return cast(Array, _as_policy(policy).average(lambda pi: self._forward(pi, None)))

    def weighted_occupancy(self, policy: Policy | Mixture, sigma: Aggregation) -> Array:
        """E[W_h 1{s_h = s, a_h = a}], where W_h is the product of the slopes before step h."""
        return cast(Array, _as_policy(policy).average(lambda pi: self._forward(pi, sigma)))

    def _forward(self, policy: Policy, sigma: Aggregation | None) -> Array:
        mdp, pi = self.paired_with(policy)
        slopes = None if sigma is None else mdp.slopes(sigma)

        def later(h: int, states: Array) -> Array:
            mass = states[..., None] * pi[..., h, :, :]
            mass = mass if slopes is None else mass * slopes[..., h, :, :]
            kernel = mdp.transitions[..., h, :, :, :]
            return cast(Array, np.einsum("...sa,...sat->...t", mass, kernel))

        return along(-2, unrolled(self.horizon - 1, later, mdp.start))[..., None] * pi


def _as_policy(policy: Any) -> Any:
    """Wrap a bare table (H, S, A) as a policy, and leave anything else as it is."""
    return Policy(policy) if isinstance(policy, np.ndarray | list | Symbolic) else policy


def _require_affine(sigma: Aggregation) -> AffineAggregation:
    if not isinstance(sigma, AffineAggregation):
        raise InvalidInput("Dynamic programming needs an affine aggregation; use expected_outcome.")
    return sigma
