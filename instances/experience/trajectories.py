"""The law of a whole trajectory, by enumeration."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from instances.arithmetic import Array, alike, is_polynomial
from instances.errors import InvalidInput
from instances.processes.aggregations import CUMULATIVE, Aggregation
from instances.processes.finite_horizon import MDP
from instances.processes.policies import Mixture, Policy

MAX_TRAJECTORIES = 2**20


@dataclass(frozen=True, eq=False)
class Trajectories:
    """T trajectories of H steps, a row each."""

    states: Array
    """(T, H) integers."""
    actions: Array
    """(T, H) integers."""

    def along(self, f: Array) -> Array:
        """f_h(s_h, a_h) on each trajectory: from (H, S, A) to (T, H)."""
        return f[..., np.arange(self.states.shape[1]), self.states, self.actions]


@dataclass(frozen=True, eq=False)
class TrajectoryLaw(Trajectories):
    """Trajectories with the chance of each."""

    probabilities: Array
    """(T,)."""

    def mean(self, values: Array) -> Array:
        return cast(Array, np.einsum("...t,...t->...", *alike(self.probabilities, values)))


def trajectory_law(mdp: MDP, policy: Policy | Mixture) -> TrajectoryLaw:
    """Every trajectory of positive probability."""
    mdp, pi = mdp.paired_with(policy.components if isinstance(policy, Mixture) else policy)
    H, S, A = mdp.shape
    states = actions = np.zeros((1, 0), dtype=int)
    chance = mdp.start[..., None, :]
    for h in range(H):
        if h:
            kernel = mdp.transitions[..., h - 1, states[:, -1], actions[:, -1], :]
            chance = chance[..., None] * kernel
        chance = chance[..., None] * pi[..., h, None, :, :]
        chance = chance.reshape(*chance.shape[:-3], -1)
        kept = _support(chance)
        if len(kept) > MAX_TRAJECTORIES:
            raise InvalidInput(f"At most {MAX_TRAJECTORIES:,} trajectories can be enumerated.")
        prefix, state, action = np.unravel_index(kept, (len(states), S, A))
        states = np.column_stack([states[prefix], state])
        actions = np.column_stack([actions[prefix], action])
        chance = chance[..., kept]
    return TrajectoryLaw(states, actions, policy.average(lambda _: chance))


def _support(chance: Array) -> Array:
    if is_polynomial(chance):
        return np.arange(chance.shape[-1])
    return np.flatnonzero((chance != 0).reshape(-1, chance.shape[-1]).any(axis=0))


def expected_outcome(mdp: MDP, policy: Policy | Mixture, sigma: Aggregation = CUMULATIVE) -> Array:
    """J(pi) from its definition, for any aggregation."""
    law = trajectory_law(mdp, policy)
    return law.mean(sigma.outcome(law.along(mdp.rewards)))
