"""The toy of Eq 2 in "The Role of Inherent Bellman Error in Offline RL with Linear Function
Approximation", tilted so that every amount of noise has an instance that punishes it.

The state x(z) has the features (1, 1 + z) / 2 and (-1, 1 - z) / 2. Logged pairs lead to x(z) and
x(-z) alike, and every other pair to x(z + shift) and x(-z + shift): the inherent Bellman error is
of the order of the shift. The data never show the first coordinate, whose reward has an unknown
sign. A policy with noise sigma loses about shift / sigma at z = 0, and about sigma at z = sigma.

A constant third feature, a leak of 1/2 to a sink and halved rewards keep each backup linear and
inside B_h at any horizon.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from instances.arithmetic import Array
from instances.processes.features import FeatureMDP
from instances.processes.finite_horizon import MDP
from instances.processes.policies import Mixture, Policy

_START, _LOGGED, _SINK, _SEEN, _RAISED, _LOWERED = 0, 1, 2, [3, 4], [5, 6], [7, 8]
_STATES, _CONSTANT = 9, 0.4


@dataclass(frozen=True)
class TiltedToy:
    """Four MDPs, by the signs of the shift and the reward, that share their features and data."""

    horizon: int
    tilt: float
    shift: float

    def features(self) -> Array:
        phi = np.zeros((self.horizon, _STATES, 2, 3))
        phi[:, _START] = (0, 0, _CONSTANT)
        phi[:, _LOGGED] = [(0, 0, _CONSTANT), (0, 1 / 2, _CONSTANT)]
        for states, offset in ((_SEEN, 0), (_RAISED, self.shift), (_LOWERED, -self.shift)):
            for state, z in zip(states, (offset + self.tilt, offset - self.tilt), strict=True):
                phi[:, state] = [(1 / 2, (1 + z) / 2, _CONSTANT), (-1 / 2, (1 - z) / 2, _CONSTANT)]
        return phi

    @cached_property
    def members(self) -> list[FeatureMDP]:
        phi, members = self.features(), []
        for reached in (_RAISED, _LOWERED):
            transitions = np.zeros((self.horizon - 1, _STATES, 2, _STATES))
            transitions[..., reached] = 1 / 4
            transitions[:, [_LOGGED, _SINK]] = 0
            transitions[:, _LOGGED, :, _SEEN] = 1 / 4
            transitions[..., _SINK] = 1 - transitions.sum(axis=-1)
            for sign in (1, -1):
                rewards = phi @ np.array([sign, 1, 0]) / (2 * math.sqrt(2))
                members.append(FeatureMDP(MDP(transitions, rewards), phi))
        return members

    def design(self, n: int) -> Array:
        design = np.zeros((self.horizon, _STATES, 2), dtype=int)
        design[:, _LOGGED] = n // (2 * self.horizon)
        return design

    def worst_loss(self, policy: Policy | Mixture) -> float:
        """Return the policy's greatest loss against the comparator, over the four members."""
        # Actions never change the transitions, so a mixture is worth what its mean policy is.
        mean = Policy(policy.average(lambda pi: pi.probabilities))
        return float(max(m.mdp.value(self.comparator()) - m.mdp.value(mean) for m in self.members))

    def comparator(self) -> Policy:
        """Return the policy that follows the tilt.

        Its mean feature has no first coordinate, so the data cover it.
        """
        choices = np.zeros((self.horizon, _STATES), dtype=int)
        choices[:, [_SEEN[1], _RAISED[1], _LOWERED[1]]] = 1
        return Policy(np.eye(2)[choices])
