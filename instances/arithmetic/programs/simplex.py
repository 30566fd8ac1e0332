"""The exact check of a basis, and the simplex steps that go on from one that fails it.

A basis is m of the quantities; the others rest on a bound, or at 0 if they have none. Everything
is computed afresh from the basis, so each ending is a certificate whatever led to it:

- optimal: all bounds hold, and no resting quantity can move so as to lower the cost;
- infeasible: some bound fails, and none can move so as to lower the sum of the failures;
- unbounded: all bounds hold, and one can move for ever while the cost falls.

Nothing is tested for equality that is equal by construction, so balls and germs serve as well as
rationals. Bland's rule, of taking the first quantity that will do, rules out cycles.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from instances.arithmetic.conversion import Array, lift, to_float
from instances.arithmetic.elimination import holds_germs
from instances.arithmetic.exact import Exact
from instances.arithmetic.linalg import solve
from instances.arithmetic.programs.form import Program, Status
from instances.arithmetic.programs.highs import proposed_basis
from instances.errors import Undecided

_MOST_STEPS = 2_000
_ZERO = Exact(0)


def _product(matrix: Array, vector: Array) -> Array:
    """Return matrix @ vector, sparing the work on zeros, which most entries are."""
    used = [k for k, x in enumerate(vector) if x is not _ZERO and not _is_zero(x)]
    return matrix[:, used] @ vector[used] if used else np.full(len(matrix), _ZERO)


def _is_zero(x: Exact) -> bool:
    return type(x) is Exact and x.is_rational and x.value == 0


@dataclass(frozen=True, eq=False)
class Vertex:
    """A basis, with the values of all the quantities there."""

    matrix: Array
    basis: list[int]
    values: Array
    inverse: Array
    """Of the matrix, on the columns in the basis and the rows that are not."""

    @classmethod
    def at(cls, matrix: Array, basis: list[int], resting: Array) -> Vertex:
        columns, rows = _block(matrix, basis)
        block = matrix[np.ix_(rows, columns)]
        inverse = solve(block, np.eye(len(rows), dtype=int)) if rows else block
        vertex = cls(matrix, basis, resting, inverse)
        return cls(matrix, basis, vertex.completed(resting), inverse)

    def completed(self, resting: Array) -> Array:
        """Return all the quantities, from those that are not in the basis."""
        (columns, rows), n = _block(self.matrix, self.basis), self.matrix.shape[1]
        values, others = resting.copy(), [j - n for j in self.basis if j >= n]
        values[self.basis] = _ZERO
        missing = values[n:][rows] - _product(self.matrix[rows], values[:n])
        values[columns] = _product(self.inverse, missing)
        values[n:][others] = _product(self.matrix[others], values[:n])
        return values

    def edge(self, quantity: int) -> Array:
        """Return how all the quantities move as one that rests rises by 1."""
        unit = np.full(len(self.values), _ZERO)
        unit[quantity] = Exact(1)
        return self.completed(unit)

    def multipliers(self, cost: Array) -> Array:
        """Return the rate at which a cost on all the quantities moves with each that rests."""
        (columns, rows), n = _block(self.matrix, self.basis), self.matrix.shape[1]
        on_x = cost[:n] + _product(self.matrix.T, cost[n:])
        rates = np.full(len(cost), _ZERO)
        rates[n:][rows] = _product(self.inverse.T, on_x[columns])
        rates[:n] = on_x - _product(self.matrix.T, rates[n:])
        rates[columns] = _ZERO
        return rates


def _block(matrix: Array, basis: list[int]) -> tuple[list[int], list[int]]:
    (m, n), inside = matrix.shape, set(basis)
    return [j for j in basis if j < n], [i for i in range(m) if n + i not in inside]


@dataclass(frozen=True, eq=False)
class Ending:
    """Where the simplex steps stopped, and why."""

    status: Status
    vertex: Vertex
    multipliers: Array
    ray: Array | None = None
    """If it is unbounded, a way for the quantities to go."""


def solved(program: Program) -> Ending:
    """Return how a program of exact numbers ends, from the basis that HiGHS proposes."""
    cost, matrix, lows, highs = program
    m, n = matrix.shape
    proposal = None if holds_germs(*program) else proposed_basis(Program(*map(to_float, program)))
    basis, upper = proposal or (list(range(n, n + m)), set())

    def resting(j: int) -> object:
        ends = (highs[j], lows[j]) if j in upper else (lows[j], highs[j])
        return next((end for end in ends if not isinstance(end, float)), _ZERO)

    values = np.array([resting(j) for j in range(n + m)], dtype=object)
    try:
        start = Vertex.at(matrix, basis, values)
    except (np.linalg.LinAlgError, Undecided):  # rounding hid that the basis is singular
        start = Vertex.at(matrix, list(range(n, n + m)), values)
    whole = np.concatenate([cost, np.full(m, _ZERO)])
    if any(low is not high and low > high for low, high in zip(lows, highs, strict=True)):
        return Ending(Status.INFEASIBLE, start, whole)
    return descended(start, whole, lows, highs)


def descended(vertex: Vertex, cost: Array, lows: Array, highs: Array) -> Ending:
    """Take simplex steps from a vertex to the end. The cost is on all the quantities."""
    for _ in range(_MOST_STEPS):
        values, failures = vertex.values, np.zeros(len(cost), dtype=int)
        for j in vertex.basis:
            failures[j] = int(values[j] > highs[j]) - int(values[j] < lows[j])
        rates = vertex.multipliers(lift(failures) if failures.any() else cost)
        entering = next(
            (j for j, rate in enumerate(rates) if _gains(rate, values[j], lows[j], highs[j])), None
        )
        if entering is None:
            return Ending(Status.INFEASIBLE if failures.any() else Status.OPTIMAL, vertex, rates)
        way = vertex.edge(entering) * -rates[entering].sign()
        # A quantity that fails a bound stops the step on reaching it, and none as it gets worse.
        stops = {
            j: (highs if (failures[j] or way[j]) > 0 else lows)[j]
            for j in sorted([entering, *vertex.basis])
            if way[j] and failures[j] * way[j] <= 0
        }
        steps = {j: (x - values[j]) / way[j] for j, x in stops.items() if abs(x) != math.inf}
        if not steps:
            return Ending(Status.UNBOUNDED, vertex, rates, way)
        leaving, values = min(steps, key=steps.__getitem__), values.copy()
        values[leaving] = stops[leaving]
        basis = [j for j in (*vertex.basis, entering) if j != leaving]
        vertex = Vertex.at(vertex.matrix, basis, values)
    raise Undecided(f"a linear program takes over {_MOST_STEPS:,} exact steps")


def _gains(rate: Exact, value: Exact, low: Exact | float, high: Exact | float) -> bool:
    """Say whether a resting quantity has room to move against its multiplier."""
    if low is high or _is_zero(rate):
        return False
    return bool(value < high if rate < 0 else rate > 0 and value > low)
