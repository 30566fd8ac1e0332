"""Linear programs on floats, exact numbers or traced arrays.

On exact numbers HiGHS proposes a basis and `simplex` certifies it, or goes on from it. An entry
that is not the same at every optimum is `Ambiguous`, so nothing can rest on a solver's choice.
"""

import functools
import math
from typing import cast

import numpy as np

from instances.arithmetic.conversion import Array, Entries, is_float, lift, to_float
from instances.arithmetic.exact import Exact
from instances.arithmetic.programs.form import Program, Status
from instances.arithmetic.programs.highs import in_floats
from instances.arithmetic.programs.optima import optimal_multipliers, optimal_quantities
from instances.arithmetic.programs.simplex import Ending, solved
from instances.arithmetic.solving import solvers
from instances.arithmetic.tape import Symbolic
from instances.arithmetic.undefined import Undefined
from instances.errors import InvalidInput, Undecided, Unresolved

__all__ = ["Optimum", "Status", "minimise"]

MOST_ENTRIES = 250_000
"""In the matrix of an exact program."""
_DEGENERATE = "a linear program in irrational numbers has a tie; leave out any redundant equality"


class Optimum:
    """The answer to a linear program. Unless its status is 0, the rest is NaN or raises."""

    def __init__(self, program: Program, inequalities: int) -> None:
        self.program, self._size, self._inequalities = program, len(program.cost), inequalities
        self._ending: Ending | None = None
        if traced := [x for x in program if isinstance(x, Symbolic)]:
            self._found = cast(Array, traced[0].operation("linear_program", *program))
        elif is_float(program.cost):
            self._found = in_floats(program)
        else:
            solvers().calls += 1
            try:
                self._ending = solved(_checked(program))
            except Unresolved as error:
                raise Unresolved(_DEGENERATE) from error

    @property
    def status(self) -> Status | Array:
        """0 if there is an optimum, 2 if the program is infeasible, and 3 if it is unbounded."""
        if self._ending is not None:
            return self._ending.status
        return Status(int(self._found[0])) if is_float(self._found) else cast(Array, self._found[0])

    @property
    def value(self) -> Array:
        x = self.x if self._ending is None else self._optimal.vertex.values[: self._size]
        return cast(Array, (self.program.cost * x).sum())

    @functools.cached_property
    def x(self) -> Array:
        if self._ending is None:
            return self._found[1 : 1 + self._size]
        return optimal_quantities(self.program, self._optimal)[: self._size]

    @functools.cached_property
    def multipliers(self) -> Array:
        """The slope of the value in the bounds on x, then in b_ub, and then in b_eq."""
        if self._ending is None:
            return self._found[1 + self._size :]
        return optimal_multipliers(self.program, self._optimal)

    @property
    def inequality_duals(self) -> Array:
        """The slope of the value in b_ub, which is never positive, as SciPy's marginals are."""
        return self.multipliers[self._size : self._size + self._inequalities]

    @property
    def equality_duals(self) -> Array:
        """The slope of the value in b_eq."""
        return self.multipliers[self._size + self._inequalities :]

    @property
    def _optimal(self) -> Ending:
        assert self._ending is not None
        if self._ending.status is not Status.OPTIMAL:
            raise ArithmeticError(f"the linear program is {self._ending.status.name.lower()}")
        return self._ending


def _checked(program: Program) -> Program:
    if program.matrix.size > MOST_ENTRIES:
        raise Undecided(f"a linear program is exact up to {MOST_ENTRIES:,} coefficients")
    for x in (x for part in program for x in part.flat if isinstance(x, Undefined)):
        x.refuse()
    if not all(isinstance(x, Exact) for x in (*program.cost, *program.matrix.flat)):
        raise Undecided("an exact linear program needs finite numbers")
    if any(isinstance(x, float) and x > 0 for x in (*program.lows, *-program.highs)):
        raise Undecided("a lower bound of a linear program is +inf, or an upper one -inf")
    return program


def minimise(
    cost: Entries,
    *,
    A_ub: Entries | None = None,
    b_ub: Entries | None = None,
    A_eq: Entries | None = None,
    b_eq: Entries | None = None,
    bounds: object = (0, None),
) -> Optimum:
    """Minimise cost @ x where A_ub @ x <= b_ub and A_eq @ x = b_eq, as SciPy's `linprog` does.

    `bounds` is one pair (low, high) for all of x, or a pair for each entry, with None for no bound.
    """
    given = [_as_array(x) for x in (cost, A_ub, b_ub, A_eq, b_eq)]
    floats = any(is_float(x) and x.size for x in given)
    floats &= not any(isinstance(x, Symbolic) for x in given)

    def convert(x: Entries) -> Array:
        return np.asarray(to_float(x)) if floats else _as_array(lift(x))

    c, upper, most, equal, levels = map(convert, given)
    c, most, levels = c.ravel(), most.ravel(), levels.ravel()
    for name, rows, sides in (("ub", upper, most), ("eq", equal, levels)):
        if rows.shape != (len(sides), len(c)) and (rows.size or sides.size):
            raise InvalidInput(
                f"A_{name} needs a row for each of the {len(sides)} entries of b_{name} and a "
                f"column for each of the {len(c)} costs, and has the shape {rows.shape}."
            )
    lows, highs = _ends(bounds, len(c))
    parts = (
        [rows.reshape(len(sides), len(c)) for rows, sides in ((upper, most), (equal, levels))],
        [convert(lows), convert(np.full(len(most), -math.inf)), levels],
        [convert(highs), most, levels],
    )
    return Optimum(Program(c, *(_as_array(np.concatenate(part)) for part in parts)), len(most))


def _as_array(entries: Entries | None) -> Array:
    """Return one array, which is traced if any of its entries is."""
    if isinstance(entries, Symbolic):
        return cast(Array, entries)
    array = np.asarray(np.zeros(0, int) if entries is None else entries)
    for x in array.flat if array.dtype == object else ():
        if isinstance(x, Symbolic):
            return cast(Array, x.operation("gathered", array))
    return array


def _ends(bounds: object, size: int) -> tuple[Array, Array]:
    pairs = np.array((0, None) if bounds is None else bounds, dtype=object)
    pairs = pairs if pairs.size else np.array((0, None))
    if pairs.shape != (size, 2) and pairs.shape not in ((2,), (1, 2), (2, 1)):
        raise InvalidInput(f"The bounds are one pair or {size} pairs, not of shape {pairs.shape}.")
    lows, highs = np.broadcast_to(pairs.reshape(-1, 2), (size, 2)).T
    return (
        np.array([-math.inf if x is None else x for x in lows], dtype=object),
        np.array([math.inf if x is None else x for x in highs], dtype=object),
    )
