"""Arrays whose rows, along the last axis, are vectors in the unit ball."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from instances.arithmetic import Array, entrywise
from instances.domains.base import DENOMINATORS, Axis, Rng, Shape, unit_vectors
from instances.domains.box import Box
from instances.errors import InvalidInput, place

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy


def _projected(vectors: Array) -> Array:
    return cast(Array, vectors / np.maximum(1, np.linalg.norm(vectors, axis=-1, keepdims=True)))


class Ball(Box):
    """Vectors of Euclidean norm at most 1 along the last axis."""

    cell_rank = 1

    def __init__(self, *shape: Axis) -> None:
        if not shape:
            raise InvalidInput("A Ball needs at least one axis, as in Ball('d').")
        super().__init__(-1, 1, *shape)

    def sample(self, rng: Rng, shape: Shape) -> Array:
        return _projected(super().sample(rng, shape))

    def mutate(self, rng: Rng, batch: Array) -> Array:
        return _projected(super().mutate(rng, batch))

    def confined(self, batch: Array) -> Array:
        return _projected(batch)

    def strategy(self, shape: Shape) -> SearchStrategy[Array]:
        return super().strategy(shape).map(_projected)

    def rationalise(self, floats: Array) -> Array:
        vectors = super().rationalise(floats)
        outside = (vectors * vectors).sum(axis=-1, keepdims=True) > 1
        return np.where(outside, vectors * (1 - Fraction(1, 10**14)), vectors)

    def check(self, name: str, fractions: Array) -> None:
        for index, square in np.ndenumerate((fractions * fractions).sum(axis=-1)):
            if square > 1:
                raise InvalidInput(f"{place(name, index)} has the squared norm {square}, above 1.")

    def rounded(self, fractions: Array, denominator: int) -> Array:
        nearest = super().rounded(fractions, denominator)
        inwards = entrywise(lambda x: Fraction(math.trunc(x * denominator), denominator), fractions)
        return np.where((nearest * nearest).sum(axis=-1, keepdims=True) > 1, inwards, nearest)

    def simple_cells(self, cell: Any) -> Iterator[Any]:
        axes = list(unit_vectors(cell))
        yield from (0 * cell, *axes, *(-axis for axis in axes), -cell)
        for denominator in DENOMINATORS:
            yield self.rounded(cell, denominator)

    def __str__(self) -> str:
        return self._call()
