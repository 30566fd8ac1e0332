"""The family of Section 5.1 of "The Role of Inherent Bellman Error in Offline RL with Linear
Function Approximation", with L levels and eps = 1 / L^2.

It is read as layered: the first step has the states t_1 (the start) and s_1, and its other rows
repeat s_1. The second step also has s_2 and t_1, which nothing reaches but which give B_2 its
shape. Features and rewards are the paper's divided by alpha = 1 / sqrt 2, which keeps
them rational; values must be multiplied by alpha again.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

import numpy as np

from instances.arithmetic import Array, Exact, largest, smallest, table
from instances.processes.features import FeatureMDP
from instances.processes.finite_horizon import MDP
from instances.processes.policies import Policy

R = 16
T_1, S_1 = 0, 1
_S_BAR, _S_2 = 0, 1


def reward_vector(reward_bit: int) -> Array:
    """Return the weights of the second step's reward, for this reward bit."""
    return table([1 - 2 * reward_bit, Exact(1) / R])


@dataclass(frozen=True)
class BellmanErrorFamily:
    """The members with so many levels, and bounds on what any learner loses on them."""

    levels: int

    @property
    def states(self) -> int:
        return 3 * self.levels + 4

    def s(self, level: Any) -> Any:
        """The index of s_2^(level eps), for level 1 to L."""
        return 1 + level

    def t(self, side: int, level: Any) -> Any:
        """The index of t_(2, side)^(level eps); the two sides meet at level 0."""
        return self.levels + 2 + np.where(level == 0, 0, side * self.levels + level)

    @cached_property
    def features(self) -> Array:
        phi = np.zeros((2, self.states, 4, 2), dtype=object)
        phi[0] = [(1, 0), (0, 1), (1, 0), (1, 0)]
        phi[0, T_1] = [(1, 1), (1, -1), (1, 1), (1, 1)]
        phi[1, _S_2] = [(0, 1), (0, -1), (0, 1), (0, 1)]
        phi[1, -1] = phi[0, T_1]
        for level in range(self.levels + 1):
            zeta = Exact(level) / self.levels**2
            if level:
                phi[1, self.s(level)] = [(0, zeta), (1, 0), (0, -zeta), (-1, 0)]
            for side in (0, 1):
                z = (1 - 2 * side) * zeta
                phi[1, self.t(side, level)] = [(1, z), (-1, -z), (1, z), (1, z)]
        return table(phi)

    def rewards(self, reward_bit: int) -> Array:
        return self._rewards[reward_bit]

    @cached_property
    def _rewards(self) -> list[Array]:
        nothing = 0 * self.features[0, ..., 0]
        return [np.stack([nothing, self.features[1] @ reward_vector(bit)]) for bit in (0, 1)]

    def start_rows(self, start_bit: int, shifts: Array) -> Array:
        """The law of the next state after each action at t_1: (4, S).

        `shifts[l - 1, e]` is the bit b_(l, e), or the chance that it is set.
        """
        levels, rows = np.arange(1, self.levels + 1), table(np.zeros((2, self.states), dtype=int))
        rows[start_bit, self.s(levels)] += Exact(1) / self.levels
        for side in (0, 1):
            lowered = table(shifts)[:, side]
            rows[1 - start_bit, self.t(side, levels)] += (1 - lowered) / (2 * self.levels)
            rows[1 - start_bit, self.t(side, levels - 1)] += lowered / (2 * self.levels)
        return rows[[0, 1, 0, 0]]

    def member(self, reward_bit: int, start_bit: int, shifts: Array) -> FeatureMDP:
        transitions = table(np.zeros((1, self.states, 4, self.states), dtype=int))
        transitions[0, T_1] = self.start_rows(start_bit, shifts)
        transitions[0, S_1:, [0, 2, 3]] = transitions[0, T_1, start_bit]
        transitions[0, S_1:, 1, _S_BAR] = 1
        return FeatureMDP(MDP(transitions, self.rewards(reward_bit)), self.features)

    def comparator(self, start_bit: int) -> Policy:
        """The paper's pi*: go to the s-states and take action 0 there."""
        choices = np.zeros((2, self.states), dtype=int)
        choices[0, T_1] = start_bit
        return Policy.deterministic(choices, 4)

    def data_shares(self) -> Array:
        """The fraction of the dataset at each (h, s, a)."""
        counts = np.zeros((2, self.states, 4), dtype=int)
        counts[0, S_1, 0] = counts[0, S_1, 1] = counts[1, self.s(self.levels), 0] = 1
        return table(counts) / 3

    def comparator_value(self) -> Array:
        return cast(Array, self.start_rows(0, self._no_shifts)[0] @ self.rewards(0)[1, :, 0])

    @property
    def _no_shifts(self) -> Array:
        return np.zeros((self.levels, 2), dtype=int)

    def worst_regret(self, policy: Policy) -> Array:
        """The policy's greatest regret over all 2^(2L + 2) members: an upper bound on the game."""
        pi, levels, values = policy.probabilities, np.arange(1, self.levels + 1), []
        for reward_bit in (0, 1):
            later = (pi[1] * self.rewards(reward_bit)[1]).sum(axis=1)
            drops = [later[self.t(e, levels - 1)] < later[self.t(e, levels)] for e in (0, 1)]
            rows = (self.start_rows(bit, np.array(drops, dtype=int).T) for bit in (0, 1))
            values += [pi[0, T_1] @ law @ later for law in rows]
        return self.comparator_value() - smallest(np.array(values))

    def least_regret(self, chances: Array) -> Array:
        """The least regret of any policy against a prior: a lower bound on the game.

        The reward and start bits are fair, and b_(l, e) is set with `chances[l - 1]` when e is the
        reward bit. The data are the same for every member, so they tell the learner nothing.
        """
        shifts = np.stack([np.outer(chances, side) for side in np.eye(2, dtype=int)])
        return self.least_regret_against(table([1, 1]) / 2, shifts)

    def least_regret_against(self, weights: Array, shifts: Array) -> Array:
        """The same with `weights` on the reward bit, and `shifts[reward bit]` as in `start_rows`.

        The learner's second action may depend on its first, so this covers every mixture.
        """
        joint = cast(Array, 0)
        for bit, weight in enumerate(weights):
            rows = (self.start_rows(0, shifts[bit]) + self.start_rows(1, shifts[bit]))[:2]
            joint = joint + (rows * (weight / 2))[:, :, None] * self.rewards(bit)[1]
        return self.comparator_value() - largest(joint.max(axis=-1).sum(axis=1))

    def cautious_policy(self) -> Policy:
        """A coin at t_1 and at the t-states, and action 0 at the s-states."""
        doubled = np.tile([1, 1, 0, 0], (2, self.states, 1))
        doubled[1, self.s(np.arange(1, self.levels + 1))] = [2, 0, 0, 0]
        return Policy(table(doubled) / 2)

    def hardest_prior(self) -> Array:
        """The chances that make both actions worth nothing at every t-state above level 0."""
        edge = table(np.arange(1, self.levels + 1)) / (R * self.levels**2)
        return np.cumsum((2 * edge / (1 + edge))[::-1])[::-1]
