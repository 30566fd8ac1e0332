"""Two state-action pairs with the same feature and different next states.

No linear function tells them apart, so its residual is half the difference between their targets.
Every next state has two actions, with the features c + g and c - g, and then both the inherent
Bellman error and the closedness residual have closed forms. Arrays may carry leading batch axes.
"""

import itertools
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from instances.arithmetic import Array, aligned, largest, like, table
from instances.arithmetic.gaussian import normal_sign
from instances.domains import Ball, Composite, Simplex, Size
from instances.processes.features import FeatureMDP, norm, root
from instances.processes.finite_horizon import MDP


def _quotient(numerator: Array, denominator: Array) -> Array:
    """Divide a numerator that is zero wherever the denominator is, with 0/0 = 0."""
    return numerator / np.where(denominator == 0, 1, denominator)


def _dot(x: Array, y: Array) -> Array:
    return cast(Array, (x * y).sum(axis=-1, keepdims=True))


@dataclass(frozen=True, eq=False)
class Lookalikes:
    """The two pairs' laws, and the features of the states that they lead to."""

    laws: Array
    """(2, S): where each pair leads."""
    features: Array
    """(S, 2, d), in the unit ball."""

    @property
    def _parts(self) -> tuple[Array, Array, Array]:
        """The difference of the laws, (S, 1), and each state's c and g, (S, d)."""
        first, second = self.features[..., 0, :], self.features[..., 1, :]
        difference = self.laws[..., 0, :, None] - self.laws[..., 1, :, None]
        return difference, (first + second) / 2, (first - second) / 2

    def closedness_residual(self, w: Array, sigma: Any) -> Array:
        """Return the residual of the perturbed linear policy, under the best linear map."""
        difference, c, g = self._parts
        margin = _quotient(_dot(g, w[..., None, :]), norm(g)[..., None]) / aligned(sigma, g)
        return norm((difference * (c + g * normal_sign(margin))).sum(axis=-2)) / 2

    def bellman_error(self) -> Array:
        """Return the inherent Bellman error, with no rewards and the unit ball as the next B_h.

        The difference of the backups is linear where each <g, theta> keeps its sign or stays zero,
        so on the sphere it is greatest along its gradient within one of those faces.
        """
        difference, c, g = self._parts
        S, directions = g.shape[-2], []
        for signs in itertools.product((-1, 0, 1), repeat=S):
            theta = (difference * (c + g * np.array(signs)[:, None])).sum(axis=-2)
            pending = [*(g[..., s, :] for s in range(S) if not signs[s]), theta]
            while len(pending) > 1:
                wall, *pending = pending
                pending = [v - wall * _quotient(_dot(v, wall), _dot(wall, wall)) for v in pending]
            directions += [pending[0], -pending[0]]
        thetas = np.stack(directions, axis=-1)
        gaps = (difference * (c @ thetas + abs(g @ thetas))).sum(axis=-2)
        return root(largest(_quotient(gaps * gaps, (thetas * thetas).sum(axis=-2)), -1))

    def in_the_box(self, rewards: tuple[Any, Any] = (0, 0)) -> FeatureMDP:
        """In the plane, as an MDP of two steps in which both B_h are the box [-1, 1]^2.

        The pairs are actions 0 and 1 of state 0, with these rewards; the other pairs of the first
        step copy action 0, or have an orthogonal feature and lead to a sink.
        """
        S = len(self.features)
        features = table(np.zeros((2, S + 2, 4, 2), dtype=int))
        features[0, 0], features[0, 1:] = (1, 0), (0, 1)
        features[1, :S] = self.features[:, [0, 1, 0, 1]]
        features[1, S] = [(1, 0), (0, 1), (-1, 0), (0, -1)]
        transitions = table(np.zeros((1, S + 2, 4, S + 2), dtype=int))
        transitions[0, 0, :, :S], transitions[0, 1:, :, -1] = self.laws[[0, 1, 0, 0]], 1
        paid = table(np.zeros((2, S + 2, 4), dtype=int))
        paid[0, 0] = [rewards[k] for k in (0, 1, 0, 0)]
        return FeatureMDP(MDP(transitions, paid), features)


def LookalikePairs() -> Composite:
    """Every two lookalike pairs that lead to S states with d features."""
    parts: Any = {"laws": Simplex(2, "S"), "features": Ball("S", 2, "d")}
    return Composite(Lookalikes, parts, {"S": Size(3, 3), "d": Size(1, 5)})


def tilted(g: Any) -> Lookalikes:
    """One pair leads to the features +-(1, g) / 2, and the other to +-(1, -g) / 2."""
    features = table([[(1, g), (-1, -g)], [(1, -g), (-1, g)]]) / 2
    return Lookalikes(like(features, np.eye(2, dtype=int)), features)


def shifted(g: Any) -> Lookalikes:
    """One pair leads to the only feature (g, 0), and the other to the only feature 0."""
    features = table([[(g, 0), (g, 0)], [(0, 0), (0, 0)]])
    return Lookalikes(like(features, np.eye(2, dtype=int)), features)
