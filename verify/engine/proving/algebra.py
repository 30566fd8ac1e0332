"""Proof by algebra: the claim runs on sympy's symbols, with matrices of symbolic size.

The scope is the widest of three on which the claim can be shown to be defined: every input above
its lower end, the numbers in their declared ranges, and the sizes in theirs as well.

Each division, root, logarithm and power must be shown to be defined, even if it cancels or its
value is never used. The conclusion must then hold on the whole of that scope.
"""

import functools
import itertools
import math
import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
import sympy

from instances.arithmetic import Array, entrywise, lift, precision
from instances.arithmetic.algebraic import (
    Algebraic,
    AlgebraicMatrix,
    Obligation,
    Sign,
    Term,
    obligations,
    term_of,
)
from instances.arithmetic.tape import refuse
from instances.domains import Box, Case, Sizes, Space
from instances.errors import Undecided
from verify.claims import Comparison, SearchedClaim
from verify.claims.comparisons import Inadmissible
from verify.claims.kinds import Generalise, Induction
from verify.constants.evaluation import evaluate
from verify.engine.checking.coefficients import Range
from verify.engine.evaluating.exact_copy import exact_version
from verify.engine.proving.outcome import Proof, ranges, showing_obstacles
from verify.engine.proving.points import Point, inner_point, special_points
from verify.engine.proving.signs import EVERYTHING, Ranges, has_sign
from verify.engine.proving.symbolic_run import EVERY_HORIZON, NOT_FREE, check_inductions, watched

_SLACK: dict[str, Sign] = {"==": "== 0", "<=": ">= 0", "<": "> 0"}


@dataclass(frozen=True)
class _Scope:
    all_values: bool
    all_sizes: bool


_SCOPES = (_Scope(True, True), _Scope(False, True), _Scope(False, False))


class _Inputs:
    """The general case of a space: a symbol for each size and number, a name for each matrix."""

    def __init__(self, space: Space) -> None:
        self.space = space
        self.declared: dict[Term, Range] = {}
        sizes = {
            name: self._number(name, Fraction(size.low), Fraction(size.high), integer=True)
            for name, size in space.sizes.items()
        }
        self.values: dict[str, Algebraic | AlgebraicMatrix] = dict(sizes)
        for name, table in space.tables.items():
            if type(table) is not Box or len(table.axes) not in (0, 2):
                raise Undecided(f"{name} is neither a number nor a matrix from a Box")
            if table.axes:
                rows, columns = (term_of(length) for length in table.shape(sizes))
                self.values[name] = AlgebraicMatrix.named(name, (rows, columns))
            else:
                self.values[name] = self._number(name, table.low, table.high)

    def _number(self, name: str, low: Fraction, high: Fraction, **more: bool) -> Algebraic:
        sign = "positive" if low > 0 else "nonnegative" if low == 0 else "real"
        symbol = sympy.Symbol(name, **{sign: True}, **more)
        self.declared[symbol] = low, high
        return Algebraic(symbol)

    def case(self) -> Case:
        """The inputs, with each table as the one entry of an array, which the space unwraps."""
        case: Case = dict(self.values)
        for name in self.space.tables:
            case[name] = np.empty((), dtype=object)
            case[name][()] = self.values[name]
        return case

    def ranges(self, scope: _Scope) -> dict[Term, Range]:
        return {
            x: (low, math.inf if (scope.all_sizes if x.is_integer else scope.all_values) else high)
            for x, (low, high) in self.declared.items()
        }


@showing_obstacles
def prove_by_algebra(claim: SearchedClaim) -> Proof:
    """Prove the claim beyond its declared ranges, as far as it can be shown to be defined."""
    space, rng = exact_version(claim).space, np.random.default_rng(0)
    inputs, like = _Inputs(space), inner_point(space, space.smallest(), rng)
    try:
        with obligations() as owed:
            comparisons, inductions = _run(claim, inputs.case(), like)
    except Inadmissible:
        return Proof(obstacle="a hypothesis fails on symbols")
    if not comparisons:
        return Proof(obstacle="it concludes nothing on symbols")
    scope = next((x for x in _SCOPES if not _unmet(owed, inputs.ranges(x))), None)
    if scope is None:
        needed = _unmet(owed, inputs.declared)
        return Proof(obstacle=f"it is defined only where {needed}, which was not shown")
    if not _all_hold(comparisons, inputs.ranges(scope)):
        return Proof(obstacle="sympy did not reduce the difference of the sides")
    if inductions:
        _check_inductions(claim, inputs, scope, like)
    points = [
        Point(case, [_read(x, case) for c in comparisons for x in (c.lhs, c.rhs)])
        for sizes in _shapes_to_read(space, scope)
        for case in (inner_point(space, sizes, rng), *special_points(space, sizes, rng))
    ]
    brief, every = _in_words(space, scope)
    if inductions:
        brief, every = f"{brief}; every horizon", every + EVERY_HORIZON
    return Proof(brief, f"sympy confirms it for {every}", points, all_sizes=scope.all_sizes)


def _run(
    claim: SearchedClaim, symbols: Case, like: Case, generalise: Generalise = list
) -> tuple[list[Comparison], list[Induction]]:
    version = exact_version(claim)
    with watched(claim, like, generalise) as inductions:
        comparisons = version.compare(symbols)
    check_inductions([comparison.kind for comparison in comparisons], inductions)
    return comparisons, inductions


def _unmet(owed: Sequence[Obligation], within: Ranges) -> Obligation | None:
    """The first obligation that cannot be shown. Each may rest on those before it."""
    for obligation in owed:
        alternatives = obligation.alternatives
        if not any(all(has_sign(*need, within) for need in needs) for needs in alternatives):
            return obligation
    return None


def _all_hold(comparisons: Sequence[Comparison], within: Ranges) -> bool:
    for comparison in comparisons:
        lhs, rhs, sign = comparison.lhs, comparison.rhs, _SLACK[comparison.relation]
        if isinstance(lhs, AlgebraicMatrix) or isinstance(rhs, AlgebraicMatrix):
            if sign == "> 0":  # nothing is known of the entries, so a bound holds only as a tie
                return False
            slacks, sign = list((rhs - lhs).words.values()), "== 0"
        else:
            slacks = [
                term_of(y) - term_of(x) for x, y in np.broadcast(*map(np.asarray, (lhs, rhs)))
            ]
        if not all(has_sign(slack, sign, within) for slack in slacks):
            return False
    return True


def _check_inductions(claim: SearchedClaim, inputs: _Inputs, scope: _Scope, like: Case) -> None:
    """Raise `Undecided` unless each step holds on a range of states that the recursion stays in.

    That range is all numbers if the step holds there, and otherwise that of the inputs in `at`.
    """
    try:
        _check_steps(claim, inputs, scope, like, unbounded=True)
    except Undecided:
        _check_steps(claim, inputs, scope, like, unbounded=False)


def _check_steps(
    claim: SearchedClaim, inputs: _Inputs, scope: _Scope, like: Case, *, unbounded: bool
) -> None:
    within, names = inputs.ranges(scope), (f"state {k}" for k in itertools.count())

    def fresh(part: Any) -> Any:
        if isinstance(part, np.ndarray):
            return entrywise(fresh, part)
        if isinstance(part, AlgebraicMatrix):
            return AlgebraicMatrix.named(next(names), part.axes)
        known = {"real": True} if unbounded else part.terms.assumptions0
        symbol = sympy.Dummy(part.terms.name, **known)
        within[symbol] = EVERYTHING if unbounded else within[part.terms]
        return Algebraic(symbol)

    def generalise(at: Sequence[object]) -> list[object]:
        entries = [
            id(x) for part in at for x in (part.flat if isinstance(part, np.ndarray) else [part])
        ]
        if len(set(entries)) < len(entries) or set(entries) - set(map(id, inputs.values.values())):
            refuse(NOT_FREE)
        return [fresh(part) for part in at]

    with obligations() as owed:
        comparisons, inductions = _run(claim, inputs.case(), like, generalise)
    if _unmet(owed, within) or not _all_hold(comparisons, within):
        raise Undecided("the step of its induction was shown from `at`, and not from every state")
    for induction in inductions:
        _check_range(induction, within)


def _check_range(induction: Induction, within: Ranges) -> None:
    for what, state in (("base", induction.start), ("step", induction.after)):
        for part, general in zip(state, induction.before, strict=True):
            if not _is_a_case_of(part, general, within):
                raise Undecided(
                    f"the {what} of its induction may lead outside the states from which the step "
                    "was shown"
                )


def _is_a_case_of(part: Any, general: Any, within: Ranges) -> bool:
    if isinstance(general, AlgebraicMatrix) or isinstance(part, AlgebraicMatrix):
        return type(part) is type(general) and part.axes == general.axes
    if np.shape(part) != np.shape(general):
        return False
    for x, symbol in zip(*(map(term_of, np.ravel(x)) for x in (part, general)), strict=True):
        low, high = within[symbol]
        gaps = [x - sympy.Rational(low)] if low != -math.inf else []
        gaps += [sympy.Rational(high) - x] if high != math.inf else []
        whole = x.is_integer or not symbol.is_integer
        if not (whole and all(has_sign(gap, ">= 0", within) for gap in gaps)):
            return False
    return True


def _shapes_to_read(space: Space, scope: _Scope) -> Iterator[Sizes]:
    """The smallest, two whose axes differ, and one with every size but the axes at its largest."""
    axes = {axis for table in space.tables.values() for axis, _ in table.named_axes}
    shapes: list[Sizes] = [{}, {}, {}, {}]
    for place, (name, size) in enumerate(space.sizes.items()):
        last = size.low + 1 if name in axes else size.high
        lengths = size.low, size.low + 2 + place % 3, size.low + 3 - place % 3, last
        for shape, length in zip(shapes, lengths, strict=True):
            shape[name] = length if scope.all_sizes else min(length, size.high)
    return (shape for k, shape in enumerate(shapes) if shape not in shapes[:k])


def _read(side: Any, case: Case) -> Array:
    """The value of a symbolic side at a case of fractions."""

    def number(term: Term) -> Any:
        # Numbered, since an input may have the name of an argument of `evaluate`.
        names = {x: sympy.Symbol(f"x{k}") for k, x in enumerate(term.free_symbols)}
        values = {new.name: np.asarray(case[x.name]).item() for x, new in names.items()}
        return evaluate(term.xreplace(names), **values)

    with precision():
        if not isinstance(side, AlgebraicMatrix):
            return entrywise(lambda x: number(term_of(x)), side)
        total = lift(np.zeros([int(number(axis)) for axis in side.axes], dtype=int))
        for word, weight in side.words.items():
            factors = (case[name].T if transposed else case[name] for name, transposed in word)
            total = total + number(weight) * functools.reduce(operator.matmul, map(lift, factors))
        return total


def _in_words(space: Space, scope: _Scope) -> tuple[str, str]:
    """The scope in a few words, and as the end of a sentence."""
    brief, whole = [], []
    if space.sizes:
        floors = ", ".join(f"{name} ≥ {size.low}" for name, size in space.sizes.items())
        brief.append(f"all sizes with {floors}" if scope.all_sizes else ranges(space))
        whole.append(brief[-1])
    if any(table.axes for table in space.tables.values()):
        whole.append("every matrix")
    if any(not table.axes for table in space.tables.values()):
        where = "above their lower ends" if scope.all_values else "in their declared ranges"
        brief.append(f"inputs {where}")
        whole.append(f"every value of its inputs {where}")
    return "; ".join(brief) or "every input", " and ".join(whole) or "every input"
