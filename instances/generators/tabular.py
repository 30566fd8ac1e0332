"""Random MDPs, policies, aggregations and feature maps. They share the sizes H, S and A."""

from typing import Any, cast

import numpy as np

from instances.arithmetic import Array
from instances.domains import Box, Composite, Curves, Simplex, Size
from instances.processes.aggregations import affine
from instances.processes.finite_horizon import MDP
from instances.processes.policies import Mixture, Policy

SIZES = {"H": Size(1, 5), "S": Size(1, 3), "A": Size(1, 3)}


def MDPs(*, rewards: tuple[Any, Any] = (0, 1)) -> Composite:
    """Every finite-horizon MDP that starts in state 0, with rewards in the given range."""
    parts = {
        "transitions": Simplex("H-1", "S", "A", "S", role="kernel"),
        "rewards": Box(*rewards, "H", "S", "A", role="reward"),
    }
    return Composite(MDP, parts, SIZES)


def Policies() -> Composite:
    """Every Markov policy, whose table is (H, S, A)."""
    return Composite(Policy, {"probabilities": Simplex("H", "S", "A")}, SIZES)


def Mixtures() -> Composite:
    """Mixtures of K Markov policies."""

    def build(weights: Array, components: Array) -> Mixture:
        return Mixture(np.moveaxis(weights, -1, 0), Policy(np.moveaxis(components, -4, 0)))

    parts = {"weights": Simplex("K"), "components": Simplex("K", "H", "S", "A")}
    return Composite(build, parts, SIZES | {"K": Size(1, 3)})


def AffineAggregations(*, slopes: tuple[Any, Any] = (-2, 2)) -> Composite:
    """Functions a_h and b_h of a reward in [0, 1], and the terminal constant g."""
    parts = {"slope": Curves(*slopes, "H"), "intercept": Curves(-2, 2, "H"), "terminal": Box(-2, 2)}
    return Composite(affine, parts, {"H": SIZES["H"]})


def FeatureMaps() -> Composite:
    """Arrays (H, S, A, d) whose vectors lie in the unit ball."""

    def build(points: Array) -> Array:
        # Rational, onto the ball, and with the sphere as the image of the sphere.
        return cast(Array, 2 * points / (1 + (points * points).sum(axis=-1, keepdims=True)))

    return Composite(build, {"points": Box(-1, 1, "H", "S", "A", "d")}, SIZES | {"d": Size(1, 3)})
