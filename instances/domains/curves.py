"""Real functions on [0, 1]: piecewise linear when sampled, arbitrary when proved."""

from dataclasses import dataclass
from typing import Any

from instances.arithmetic import Array, Ring, aligned, entrywise, maximum
from instances.domains.base import Axis, Shape
from instances.domains.box import Box

_KNOTS = 3


@dataclass(frozen=True)
class PiecewiseLinear:
    """Functions given by their values at 0, 1/2 and 1: `values` is (..., count, 3)."""

    values: Array

    def __call__(self, which: int, u: Array) -> Array:
        """Function `which` at every entry of u, whose leading axes are those of the batch."""
        start, middle, end = (aligned(self.values[..., which, k], u) for k in range(_KNOTS))
        bend = 2 * (start + end) - 4 * middle
        return start + 2 * (middle - start) * u + bend / 2 * maximum(2 * u - 1, 0)


@dataclass(frozen=True, eq=False)
class Uninterpreted:
    """Functions about which nothing is known: each new argument gets a symbol of its own."""

    ring: Ring

    def __call__(self, which: int, u: Array) -> Array:
        return entrywise(lambda x: self.ring.symbol((id(self), which, repr(x))), u)


class Curves(Box):
    """`count` functions from [0, 1] to [low, high], called as `curves(which, u)`."""

    def __init__(self, low: Any, high: Any, count: Axis) -> None:
        super().__init__(low, high, count, _KNOTS)

    def symbols(self, ring: Ring, shape: Shape) -> Any:
        return Uninterpreted(ring)

    def wrap(self, values: Any) -> Any:
        return values if isinstance(values, Uninterpreted) else PiecewiseLinear(values)

    def __str__(self) -> str:
        return f"Curves({self.low}, {self.high}, {self.axes[0]!r})"
