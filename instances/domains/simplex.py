"""Arrays whose rows, along the last axis, are probability distributions."""

from __future__ import annotations

import functools
import heapq
import math
from collections.abc import Iterator
from fractions import Fraction
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from instances.arithmetic import Array, Ring, as_written, entrywise
from instances.domains.base import (
    DENOMINATORS,
    Axis,
    Rng,
    Shape,
    Table,
    log_uniform,
    pick,
    some_cells,
    unit_vectors,
)
from instances.domains.roles import Role
from instances.errors import InvalidInput
from instances.probability.distributions import balanced, check_distributions

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

_STYLES, _MIXED_STYLES = np.array([0, 0, 1, 1, 2, 3, 3, 4]), np.array([0, 0, 1, 2, 3, 4])
_MOVES = (
    "to a vertex", *["towards a vertex"] * 2, *["reweigh"] * 2, "drop an entry", "copy a row",
    "afresh",
)  # fmt: skip
"""Each as often as it is listed."""


def _totals(weights: Array) -> Array:
    return cast(Array, np.einsum("...i->...", weights)[..., None])


def _normalised(weights: Array) -> Array:
    return weights / _totals(weights)


def _random_vertices(rng: Rng, shape: Shape) -> Array:
    """A mask with one entry of each row set."""
    return cast(Array, np.arange(shape[-1]) == rng.integers(shape[-1], size=shape[:-1])[..., None])


def _on_grid(row: Array, denominator: int, least: int) -> Array:
    """Round a row by largest remainders; `least` units go to every entry that is not zero."""
    scaled = row * denominator
    units = [max(math.floor(x), least if x else 0) for x in scaled]
    missing = denominator - sum(units)
    for index in heapq.nlargest(missing, range(len(row)), key=lambda k: scaled[k] - units[k]):
        units[index] += 1
    largest_first = sorted((-unit, index) for index, unit in enumerate(units))
    for _ in range(-missing):
        _, index = largest_first[0]
        units[index] -= 1
        heapq.heapreplace(largest_first, (-units[index], index))
    fractions = {unit: Fraction(unit, denominator) for unit in set(units)}
    return np.array([fractions[unit] for unit in units], dtype=object)


class Simplex(Table):
    """Non-negative entries that sum to 1 over the last axis."""

    cell_rank = 1

    def __init__(self, *shape: Axis, role: Role | None = None) -> None:
        if not shape:
            raise InvalidInput("A Simplex needs at least one axis, as in Simplex('S').")
        super().__init__(shape, role)

    def sample(self, rng: Rng, shape: Shape) -> Array:
        """Each row is a vertex plus noise: none, a leak, sparse or dense; or it is flat."""
        count, rows, width = shape[0], math.prod(shape[1:-1]), shape[-1]
        whole = pick(rng, _STYLES, (count, 1, 1))
        mixed = rng.random((count, 1, 1)) < 0.4
        style = np.where(mixed, pick(rng, _MIXED_STYLES, (count, rows, 1)), whole)
        vertex = _random_vertices(rng, (count, rows, width))
        # In place, since a batch of long rows is large.
        weights = rng.standard_exponential((count, rows, width))
        np.copyto(weights, 0, where=(style == 2) & (weights < 0.7))
        weights *= np.where(style == 1, log_uniform(rng, 5, (count, 1, 1)), style > 1)
        weights += vertex & (style < 3)
        np.copyto(weights, 1, where=style == 4)
        weights /= _totals(weights)
        return weights.reshape(shape)

    def mutate(self, rng: Rng, batch: Array) -> Array:
        rows = batch.reshape(len(batch), -1, batch.shape[-1]).copy()
        chosen = some_cells(rng, *rows.shape[:2])
        old = rows[chosen]
        count, vertex = len(old), _random_vertices(rng, old.shape)
        match _MOVES[rng.integers(len(_MOVES))]:
            case "to a vertex":
                new = vertex.astype(float)
            case "towards a vertex":
                new = old + (vertex - old) * log_uniform(rng, 3, (count, 1))
            case "reweigh":
                spread = 3 * log_uniform(rng, 3, (count, 1))
                new = old * np.exp(spread * rng.standard_normal(old.shape))
            case "drop an entry":
                new = np.where(vertex & (old < old.max(axis=1, keepdims=True)), 0, old)
            case "copy a row":
                new = rows[:, rng.permutation(rows.shape[1])][chosen]
            case _:
                new = self.sample(rng, old.shape)
        rows[chosen] = _normalised(np.where(new < 1e-12, 0, new))
        return rows.reshape(batch.shape)

    def confined(self, batch: Array) -> Array:
        weights = np.where(batch < 1e-12, 0, batch)
        return _normalised(weights + ~weights.any(axis=-1, keepdims=True))

    def strategy(self, shape: Shape) -> SearchStrategy[Array]:
        from hypothesis import strategies
        from hypothesis.extra.numpy import arrays

        def to_rows(weights: Array) -> Array:
            first = np.arange(shape[-1]) == 0
            return _normalised(weights + first * (weights.sum(axis=-1, keepdims=True) == 0))

        return arrays(int, shape, elements=strategies.integers(0, 2**20)).map(to_rows)

    def symbols(self, ring: Ring, shape: Shape) -> Any:
        free = ring.symbols((*shape[:-1], shape[-1] - 1))
        return np.concatenate([free, ring.constant(1) - free.sum(axis=-1, keepdims=True)], axis=-1)

    def rationalise(self, floats: Array) -> Array:
        # Equal entries, such as the zeros of a long row, share one fraction.
        return balanced(entrywise(functools.cache(as_written), floats))

    def check(self, name: str, fractions: Array) -> None:
        check_distributions(name, fractions)

    def rounded(self, fractions: Array, denominator: int) -> Array:
        grid = fractions.copy()
        for index in np.ndindex(fractions.shape[:-1]):
            grid[index] = _on_grid(fractions[index], denominator, 0)
        return grid

    def simple_cells(self, cell: Any) -> Iterator[Any]:
        yield from unit_vectors(cell)
        yield np.full(len(cell), Fraction(1, len(cell)), dtype=object)
        for denominator in DENOMINATORS[1:]:
            yield _on_grid(cell, denominator, 0)
            if denominator >= len(cell):
                yield _on_grid(cell, denominator, 1)

    def without(self, fractions: Array, axis: int, index: int) -> Array:
        return balanced(np.delete(fractions, index, axis))

    def __str__(self) -> str:
        return self._call()
