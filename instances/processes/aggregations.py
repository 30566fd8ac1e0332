"""How the rewards of a trajectory combine into its outcome.

    R_H = g,    R_h = sigma_h(r_h, R_{h+1}),    outcome = R_0.

An aggregation is *affine* when sigma_h(u, v) = a_h(u) v + b_h(u). Expectations then pass through
it, which is what dynamic programming needs.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, cast

from instances.arithmetic import Array, aligned, exp, indicator, like, maximum
from instances.arithmetic.steps import along, followed_by, unrolled

Stage = Callable[[int, Array], Array]


@dataclass(frozen=True, eq=False)
class Aggregation:
    """A rule that combines a trajectory's rewards, from the last step back, into its outcome."""

    combine: Callable[[int, Array, Array], Array]
    """sigma_h(u, v), called with (h, u, v)."""
    terminal: Any
    """g."""
    determined_by_sum: bool = False
    """The outcome depends on the sum alone, so equal sums prove irrational outcomes equal."""

    def final(self, model: Array) -> Array:
        """g, broadcast like `model`."""
        return cast(Array, aligned(self.terminal, model) + 0 * model)

    def outcome(self, rewards: Array) -> Array:
        """The outcome of reward sequences along the last axis."""
        return self._returns(rewards)[0]

    def later_returns(self, rewards: Array) -> Array:
        """R_{h+1} for each step h, in the shape of the rewards."""
        return along(-1, followed_by(self._returns(rewards)[1:], self.final(rewards[..., 0])))

    def _returns(self, rewards: Array) -> Sequence[Array]:
        def earlier(h: int, later: Array) -> Array:
            return self.combine(h, rewards[..., h], later)

        last = rewards.shape[-1] - 1
        return unrolled(last, earlier, earlier(last, self.final(rewards[..., 0])), backward=True)


@dataclass(frozen=True, eq=False, kw_only=True)
class AffineAggregation(Aggregation):
    """An aggregation with sigma_h(u, v) = a_h(u) v + b_h(u)."""

    slope: Stage
    """a_h(u), called with (h, u)."""
    intercept: Stage
    """b_h(u)."""


def affine(slope: Stage, intercept: Stage, terminal: Any) -> AffineAggregation:
    """sigma_h(u, v) = slope(h, u) v + intercept(h, u)."""
    return _affine(slope, intercept, terminal, determined_by_sum=False)


def _affine(a: Stage, b: Stage, g: Any, *, determined_by_sum: bool) -> AffineAggregation:
    return AffineAggregation(
        lambda h, u, v: a(h, u) * v + b(h, u), g, determined_by_sum, slope=a, intercept=b
    )


CUMULATIVE = affine(lambda h, u: 0 * u + 1, lambda h, u: u, 0)
ALL_SUCCESS = affine(lambda h, u: u, lambda h, u: 0 * u, 1)
GAME_OVER = affine(lambda h, u: indicator(u > 0, u), lambda h, u: u, 0)
MAXIMUM = Aggregation(lambda h, u, v: maximum(u, v), -math.inf)


def exponential_utility(risk: Any) -> AffineAggregation:
    """exp(risk times the sum of rewards); `risk` is the paper's lambda."""

    def slope(h: int, u: Array) -> Array:
        return exp(aligned(like(u, risk), u) * u)

    return _affine(slope, lambda h, u: 0 * u, 1, determined_by_sum=True)
