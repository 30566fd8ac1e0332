"""Vectors in the unit ball."""

from instances.arithmetic import Array
from instances.domains import Box, Composite
from instances.domains.base import Axis


def UnitBall(*shape: Axis) -> Composite:
    """Along the last axis. The map from the box is rational, and keeps the sphere in place."""

    def build(points: Array) -> Array:
        return 2 * points / (1 + (points * points).sum(axis=-1, keepdims=True))

    return Composite(build, {"points": Box(-1, 1, *shape)})
