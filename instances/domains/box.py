"""Arrays whose entries lie in a closed range."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from numbers import Real
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from instances.arithmetic import Array, Exact, Ring, Scalar, as_written, entrywise, to_float
from instances.domains.base import (
    DENOMINATORS,
    Axis,
    Rng,
    Shape,
    Table,
    log_uniform,
    pick,
    some_cells,
)
from instances.domains.roles import Role
from instances.errors import InvalidInput, place

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

_STYLES = np.array([0, 0, 0, 1, 1, 1, 2, 4, 5])
_MOVES = (
    *["step"] * 3, "to an end", "scale from the top", "scale from the bottom", "tie", "afresh",
    "level",
)  # fmt: skip
"""Each as often as it is listed. The last is of no use on a single number."""


def _bounds(number: Any) -> tuple[Fraction, Fraction]:
    if not isinstance(number, Real | Exact) or not math.isfinite(to_float(cast(Scalar, number))):
        raise InvalidInput(f"The ends of a Box are finite numbers, and {number!r} is not.")
    return number.bounds() if isinstance(number, Exact) else (as_written(number),) * 2


class Box(Table):
    """Entries from `low` to `high`, both included. With no shape, one number."""

    cell_rank = 0

    def __init__(self, low: Any, high: Any, *shape: Axis, role: Role | None = None) -> None:
        super().__init__(shape, role)
        # An irrational end is moved inwards, so that every member is admissible.
        self.low, self.high = _bounds(low)[1], _bounds(high)[0]
        self.hull = _bounds(low)[0], _bounds(high)[1]
        """Ends that are moved outwards instead. A proof must cover all that lies between them."""
        if self.low > self.high:
            raise InvalidInput(f"Box({low}, {high}) is empty: give the smaller end first.")
        self._low, self._high = float(self.low), float(self.high)
        self._origin = min(max(0.0, self._low), self._high)

    def sample(self, rng: Rng, shape: Shape) -> Array:
        count, cells = shape[0], math.prod(shape[1:])
        width, draw = self._high - self._low, rng.random((count, cells))
        styles = np.stack([
            self._low + width * draw,
            np.where(draw < 0.5, self._low, self._high),
            self._low + width * np.floor(5 * draw) / 4,
            np.full_like(draw, self._origin),
            self._high - width * 10.0 ** (-5 * draw),
            self._origin + width * np.sign(draw - 0.5) * 10.0 ** (-10 * np.abs(draw - 0.5)),
        ])  # fmt: skip
        whole = pick(rng, _STYLES, (count, 1))
        mixed = rng.random((count, 1)) < (0.3 if cells > 1 else 0)
        style = np.where(mixed, rng.integers(len(styles), size=draw.shape), whole)
        values = np.take_along_axis(styles, style[None], axis=0)
        return cast(Array, np.clip(values, self._low, self._high).reshape(shape))

    def mutate(self, rng: Rng, batch: Array) -> Array:
        values = batch.reshape(len(batch), -1)
        noise = rng.standard_normal(values.shape)
        match _MOVES[rng.integers(len(_MOVES) - (values.shape[1] == 1))]:
            case "step":
                step = (self._high - self._low) * log_uniform(rng, 4, (len(values), 1))
                moved = values + step * noise
            case "to an end":
                moved = pick(rng, np.array([self._low, self._high, self._origin]), values.shape)
            case "scale from the top":
                moved = self._high - (self._high - values) * np.exp(noise)
            case "scale from the bottom":
                anchor = self._low if rng.random() < 0.5 else self._origin
                moved = anchor + (values - anchor) * np.exp(noise)
            case "tie":
                moved = rng.permuted(values, axis=1)
            case "level":  # a bound in the sup norm is tight where every entry has one size
                size = np.abs(values - self._origin).max(axis=1, keepdims=True)
                moved = self._origin + size * np.sign(noise)
            case _:
                moved = self.sample(rng, values.shape)
        chosen = np.where(some_cells(rng, *values.shape), moved, values)
        return np.clip(chosen, self._low, self._high).reshape(batch.shape)

    def confined(self, batch: Array) -> Array:
        return np.clip(batch, self._low, self._high)

    def strategy(self, shape: Shape) -> SearchStrategy[Array]:
        from hypothesis import strategies
        from hypothesis.extra.numpy import arrays

        entries = strategies.floats(self._low, self._high, allow_subnormal=False)
        return arrays(float, shape, elements=entries)

    def symbols(self, ring: Ring, shape: Shape) -> Any:
        if self.low == self.high:
            return np.full(shape, ring.constant(self.low), dtype=object)
        return ring.symbols(shape)

    def _clip(self, x: Fraction) -> Fraction:
        return min(max(x, self.low), self.high)

    def rationalise(self, floats: Array) -> Array:
        return np.asarray(entrywise(lambda x: self._clip(as_written(x)), floats), dtype=object)

    def check(self, name: str, fractions: Array) -> None:
        for index, x in np.ndenumerate(fractions):
            if not self.low <= x <= self.high:
                span = f"[{self.low}, {self.high}]"
                raise InvalidInput(f"{place(name, index)} is {x}, which is outside {span}.")

    def rounded(self, fractions: Array, denominator: int) -> Array:
        nearest = entrywise(lambda x: self._clip(x.limit_denominator(denominator)), fractions)
        return np.asarray(nearest, dtype=object)

    def simple_cells(self, cell: Any) -> Iterator[Any]:
        for plain in (0, 1, -1, self.low, self.high, Fraction(1, 2), -cell):
            yield self._clip(Fraction(plain))
        for denominator in DENOMINATORS:
            yield self._clip(cell.limit_denominator(denominator))
            yield self._clip(Fraction(math.floor(cell * denominator), denominator))
            yield self._clip(Fraction(math.ceil(cell * denominator), denominator))

    def __str__(self) -> str:
        return self._call(f"{self._low:.12g}", f"{self._high:.12g}")
