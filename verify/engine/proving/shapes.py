"""Proof by shape: an identity holds for all inputs of a shape if its two polynomials agree."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from instances.arithmetic import Array, Exact, Polynomial, Ring, lift, precision
from instances.arithmetic.polynomial import refusals_standing
from instances.domains import Case, Sizes, Space
from instances.domains.curves import PiecewiseLinear, Uninterpreted
from instances.errors import Undecided
from verify.claims import Comparison, SearchedClaim
from verify.claims.comparisons import Inadmissible
from verify.engine.evaluating.exact_copy import exact_version
from verify.engine.evaluating.fixed_mdp import Fixed
from verify.engine.proving.outcome import Proof, ranges, showing_obstacles
from verify.engine.proving.points import Point, inner_point, special_points
from verify.engine.proving.symbolic_run import EVERY_HORIZON, run_on_symbols, with_fresh_state

_MAX_SHAPES = 2_000
_MAX_SYMBOLS = 2_000
_WORK = 5_000_000
"""Products of terms, over all shapes; ten times as many where a proof was asked for."""
_ENTRIES_READ = 64
"""Of each side, at each point behind a proof."""


@dataclass(frozen=True, eq=False)
class _NotedCurves(Uninterpreted):
    """Arbitrary functions that note what each of their symbols stands for."""

    calls: dict[int, tuple[int, Any]] = field(default_factory=dict)

    def __call__(self, which: int, u: Array) -> Array:
        values = super().__call__(which, u)
        for symbol, argument in zip(np.ravel(values), np.ravel(u), strict=True):
            self.calls[id(symbol)] = which, argument
        return values


class _Shape:
    """The general inputs of one shape."""

    def __init__(self, space: Space, sizes: Sizes, work: int) -> None:
        self.space, self.sizes = space, sizes
        # The spare symbols stand for the values of arbitrary functions, or an induction's state.
        self.ring = Ring(2 * space.entries(sizes) + len(sizes), work=work)
        self._tables = {
            name: _NotedCurves(self.ring) if isinstance(symbols, Uninterpreted) else symbols
            for name, symbols in space.symbols(self.ring, sizes).items()
            if name in space.tables
        }
        self._arrays = {name: x for name, x in self._tables.items() if isinstance(x, np.ndarray)}

    def inputs(self) -> Case:
        """Copies, since a claim may write to them."""
        return self.sizes | self._tables | {name: x.copy() for name, x in self._arrays.items()}

    def input_ids(self) -> set[int]:
        entries = (x for array in self._arrays.values() for x in array.flat)
        return {id(x) for x in (*self.sizes.values(), *entries)}

    def read_at(self, case: Case, sides: Sequence[Array]) -> Point:
        """The values of polynomial sides at a case of fractions."""
        given = {
            id(symbol): Exact(value)
            for name, symbols in self._arrays.items()
            for symbol, value in zip(symbols.flat, case[name].flat, strict=True)
        }
        values: list[Exact] = []
        for symbol in self.ring.issued:
            for name, curves in self._tables.items():
                if isinstance(curves, _NotedCurves) and id(symbol) in curves.calls:
                    which, u = curves.calls[id(symbol)]
                    value = PiecewiseLinear(lift(case[name]))(which, _value(u, values))
                    given[id(symbol)] = np.asarray(value).item()
            values.append(given.get(id(symbol), Exact(0)))
        read = [np.full(side.shape, None) for side in sides]
        for side, numbers in zip(sides, read, strict=True):
            for index in np.linspace(0, side.size - 1, min(side.size, _ENTRIES_READ), dtype=int):
                numbers.flat[index] = _value(side.flat[index], values)
        return Point(case, read)


def _value(entry: Any, values: Sequence[Exact]) -> Any:
    return entry.at(values) if isinstance(entry, Polynomial) else entry


@showing_obstacles
def prove(claim: SearchedClaim) -> Proof:
    """Run the claim on polynomials at each shape, up to those that its settings name."""
    limits, space = claim.settings.prove_up_to or {}, exact_version(claim).space
    # A twin or a regime keeps the claim's limits, and may have other ranges.
    highs = {
        name: min(max(limits.get(name, size.high), size.low), size.high)
        for name, size in space.sizes.items()
    }
    shapes = math.prod(highs[name] - size.low + 1 for name, size in space.sizes.items())
    if shapes > _MAX_SHAPES or space.entries(highs) > _MAX_SYMBOLS:
        return Proof(obstacle="the domain is too large")
    work, rng = _WORK * (10 if limits else 1), np.random.default_rng(0)
    points: list[Point] = []
    ends: list[tuple[_Shape, list[Array]]] = []
    proved = by_induction = 0
    for sizes in space.shapes(highs):
        shape, case = _Shape(space, sizes, work), inner_point(space, sizes, rng)
        try:
            comparisons, inductions = run_on_symbols(claim, shape.inputs(), case)
        except Inadmissible:  # symbols cannot be compared, so this hypothesis is on the sizes
            comparisons, inductions = [], []
        sides = _sides(comparisons)
        if not any(np.broadcast(*pair).size for pair in zip(sides[::2], sides[1::2], strict=True)):
            points.append(Point(case, None))
            continue
        if not _agree(comparisons):
            return Proof(counter_shape=sizes, obstacle=f"the polynomials differ at {sizes}")
        if inductions:
            _check_inductions(claim, shape, case)
        points.append(shape.read_at(case, sides))
        ends[1:] = [(shape, sides)]
        proved, by_induction = proved + 1, by_induction + bool(inductions)
        work = shape.ring.work_left
    if not proved:
        return Proof(obstacle="no shape is admissible")
    for shape, sides in ends:
        points += [shape.read_at(x, sides) for x in special_points(space, shape.sizes, rng)]
    scope = ranges(space, highs) + (", where its hypotheses hold" if proved < shapes else "")
    every = f"every input of each shape with {scope}" if scope else "every input"
    notes = [scope or "every input"]
    if any(isinstance(table, Fixed) for table in space.tables.values()):
        notes, every = ["this MDP"], "every other input, on this MDP"
        notes += [scope] if scope else []
    if by_induction == proved:
        notes, every = [*notes, "every horizon"], every + EVERY_HORIZON
    return Proof("; ".join(notes), f"The sides are one polynomial for {every}", points)


def _sides(comparisons: Sequence[Comparison]) -> list[Array]:
    return [np.asarray(lift(np.asarray(x))) for c in comparisons for x in (c.lhs, c.rhs)]


def _agree(comparisons: Sequence[Comparison]) -> bool:
    if any(comparison.relation != "==" for comparison in comparisons):
        raise Undecided("the conclusion is not an identity at every shape")
    sides = _sides(comparisons)
    with precision():
        return all(
            (x - y).is_zero() if Polynomial in (type(x), type(y)) else x == y
            for lhs, rhs in zip(sides[::2], sides[1::2], strict=True)
            for x, y in np.broadcast(lhs, rhs)
        )


def _check_inductions(claim: SearchedClaim, shape: _Shape, case: Case) -> None:
    """Raise `Undecided` unless each step holds from every state of one unchanging shape."""
    generalise = with_fresh_state(shape.input_ids(), lambda x: shape.ring.symbols(np.shape(x))[()])
    comparisons, inductions = run_on_symbols(claim, shape.inputs(), case, generalise)
    for induction in inductions:
        for parts in zip(induction.start, induction.before, induction.after, strict=True):
            if len({np.shape(part) for part in parts}) > 1:
                raise Undecided("the state of its induction changes its shape")
    if not _agree(comparisons):
        raise Undecided("the step of its induction was shown from `at`, and not from every state")


def is_zero_by_construction(claim: SearchedClaim) -> bool:
    """Whether every side is certainly zero with nothing to cancel, as in `equal(0 * x, 0)`."""
    if not claim.space.domains:  # a closed form, unless zeros are all that the function holds
        code = claim.function.__code__
        numbers = [x for x in code.co_consts if isinstance(x, int | float)]
        return len(code.co_names) == 1 and not any(numbers)
    try:
        version = exact_version(claim)
        for sizes in (version.space.smallest(), version.space.largest()):
            if version.space.entries(sizes) > _MAX_SYMBOLS:
                return False
            shape = _Shape(version.space, sizes, _WORK)
            inputs = shape.inputs()
            if not any(table.axes for table in version.space.tables.values()):
                inputs |= {name: shape.ring.symbol() for name in sizes}
            with precision(), refusals_standing():
                entries = [x for side in _sides(version.compare(inputs)) for x in side.flat]
            if not all(x.hollow if isinstance(x, Polynomial) else not x for x in entries):
                return False
    except (Exception, SystemExit, Inadmissible):  # polynomials cannot follow it, so cannot tell
        return False
    return True
