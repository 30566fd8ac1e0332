"""Real functions on [0, 1]: piecewise linear when sampled, arbitrary when proved."""

from dataclasses import dataclass
from typing import cast

from instances.arithmetic import Array, aligned, maximum
from instances.arithmetic.tape import Symbolic
from instances.domains.base import Axis
from instances.domains.box import Box

_KNOTS = 3


def interpolated(start: Array, middle: Array, end: Array, u: Array) -> Array:
    """Return, at u, the piecewise linear function with these values at 0, 1/2 and 1."""
    bend = 2 * (start + end) - 4 * middle
    return cast(Array, start + 2 * (middle - start) * u + bend / 2 * maximum(2 * u - 1, 0))


@dataclass(frozen=True)
class PiecewiseLinear:
    """Functions given by their values at 0, 1/2 and 1: `values` is (..., count, 3)."""

    values: Array

    def __call__(self, which: int, u: Array) -> Array:
        """Return function `which` at every entry of u, whose leading axes are the batch's."""
        if isinstance(self.values, Symbolic):
            return cast(Array, self.values.operation("curve", self.values[which], u))
        start, middle, end = (aligned(self.values[..., which, k], u) for k in range(_KNOTS))
        return interpolated(start, middle, end, u)


class Curves(Box):
    """`count` functions from [0, 1] to [low, high], called as `curves(which, u)`."""

    def __init__(self, low: object, high: object, count: Axis) -> None:
        super().__init__(low, high, count, _KNOTS)

    def wrap(self, values: Array) -> PiecewiseLinear:
        return PiecewiseLinear(values)

    def __str__(self) -> str:
        return f"Curves({self.low}, {self.high}, {self.axes[0]!r})"
