"""Aggregations between the cumulative return and the all-success outcome, with fake rewards.

On [0, 1], sigma(u, v) = (1 - w) (u + v) + w u v and g = w. Beyond it the slope a(u) stays where it
was and b(u) takes up the rest, so that Assumption 4 of "When Does Trajectory-Level Supervision
Permit Efficient Offline Reinforcement Learning?" holds with L = 1 for every critic.
"""

from typing import Any, cast

from instances.arithmetic import Array, maximum, minimum, ratio
from instances.processes.aggregations import AffineAggregation, affine


def clipped(u: Array) -> Array:
    """Return u clipped to [0, 1]."""
    return minimum(maximum(u, 0), 1)


def blended(w: Any) -> AffineAggregation:
    """Return the aggregation that gives all-success the weight w, and the sum the rest."""
    return affine(lambda h, u: 1 - w + w * clipped(u), lambda h, u: u - w * clipped(u), w)


def fake_reward(w: Any, f: Array, v: Array) -> Array:
    """A u with sigma(u, v) = f, for v >= 0."""
    gain, wanted = 1 - w + w * v, f - (1 - w) * v
    inside = clipped(ratio(maximum(wanted, 0), gain))
    return cast(Array, inside + wanted - gain * inside)
