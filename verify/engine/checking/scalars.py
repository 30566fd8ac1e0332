"""Functions of a few real variables, as rational functions of those and of exp, log and the like.

A *generator* is a variable, or a function of earlier expressions. Equal expressions cancel
exactly, which is what shows a tight bound to be tight; Arb encloses the rest.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple, cast

from flint import arb, ctx, fmpq_mpoly

from instances.errors import Undecided
from verify.engine.checking.coefficients import (
    End,
    Range,
    Ratio,
    as_fmpq,
    as_fraction,
    range_product,
    ring_of,
)
from verify.engine.checking.functions import BOUNDED, exact_root, primes_of
from verify.engine.checking.terms import Factor, Term, bound_in
from verify.engine.checking.theory import Theory

EVERYTHING: Range = (-math.inf, math.inf)
_FUNCTIONS = ("exp", "log", "sqrt", "abs", "extreme", "indicator", "floor", *BOUNDED)
_GENERATORS = 48
_BITS = 64
_LARGE = 100
"""Beyond this, one of the following is enclosed by its limit and by its value here."""
_LIMITS: dict[str, Range] = {
    "exp": (Fraction(0), math.inf),
    "ndtr": (Fraction(0), Fraction(1)),
    "erf": (Fraction(-1), Fraction(1)),
    "arctan": (Fraction(-2), Fraction(2)),
}


class Generator(NamedTuple):
    """A variable, which `detail` names, or a function of this kind at some expressions."""

    kind: str
    args: tuple[Ratio, ...] = ()
    detail: Hashable = None


class Tower:
    """The generators of one problem, and the ranges with which its variables began."""

    def __init__(self, theory: Theory) -> None:
        self.theory, self.ring = theory, ring_of(_GENERATORS)
        self.one = Ratio(self.ring.constant(1))
        self.generators: list[Generator] = []
        self.ranges: dict[int, Range] = {}
        self.solved: dict[Factor, Ratio] = {}
        """The atoms that have been given a formula."""
        self._known: dict[Hashable, Ratio] = {}
        self._scalars = [self.variable(k, ends) for k, ends in enumerate(theory.region.ranges)]

    def gen(self, k: int) -> Ratio:
        return Ratio(self.ring.gen(k))

    def _generator(self, kind: str, args: Sequence[Ratio], detail: Hashable = None) -> Ratio:
        key = kind, tuple(x.key for x in args), detail
        if key not in self._known:
            if len(self.generators) == _GENERATORS:
                raise Undecided("it has too many scalar quantities")
            self._known[key] = self.gen(len(self.generators))
            self.generators.append(Generator(kind, tuple(args), detail))
        return self._known[key]

    def variable(self, name: Hashable, ends: Range) -> Ratio:
        """Return the variable of this name. If it is new, it has this range."""
        x = self._generator("variable", (), name)
        self.ranges.setdefault(x.variables[0], ends)
        return x

    def function(self, kind: str, args: Sequence[Ratio], detail: Hashable = None) -> Ratio:
        """Return a function of expressions, with its exact value where it plainly has one."""
        x = args[0]
        n, numbers = x.number, [arg.number for arg in args]
        is_generator = x.variables and not x - self.gen(x.variables[0])
        inner = self.generators[x.variables[0]] if is_generator else None
        if inner and {kind, inner.kind} == {"exp", "log"}:
            return inner.args[0]
        if kind == "extreme" and None not in numbers:
            return self.one * (max if detail == 1 else min)(k for k in numbers if k is not None)
        if n is None:
            return self._generator(kind, args, detail)
        if kind == "log" and n > 0:
            return sum((self._generator(kind, [x.of(p)]) * k for p, k in primes_of(n)), x * 0)
        if kind == "sqrt" and (root := exact_root(n)) is not None:
            return x.of(root)
        plain: dict[str, Fraction | int] = {
            "abs": abs(n),
            "floor": math.floor(n),
            "indicator": int(n > 0),
        }
        if n == 0:
            plain |= {"exp": 1, "cos": 1, "sin": 0, "erf": 0, "arctan": 0, "ndtr": Fraction(1, 2)}
        return x.of(plain[kind]) if kind in plain else self._generator(kind, args, detail)

    def evaluated(self, x: Ratio, values: Mapping[int, Ratio] | Sequence[Ratio]) -> Ratio:
        """Return an expression with a value for each of its generators."""

        def of(polynomial: fmpq_mpoly) -> Ratio:
            total = self.one * 0
            for powers, c in polynomial.terms():
                self.theory.spend(4)
                factors = (values[k] ** int(n) for k, n in enumerate(powers) if n)
                total += math.prod(factors, start=self.one * as_fraction(c))
            return total

        try:
            return of(x.top) / of(x.bottom)
        except ZeroDivisionError:
            raise Undecided("a divisor vanishes") from None

    def substituted(self, x: Ratio, values: Mapping[int, Ratio]) -> Ratio:
        """Return an expression with some generators replaced, also inside the others."""
        new = dict(values)
        for k in self.closure(x):
            kind, args, detail = self.generators[k]
            if k not in new:
                moved = [self.reduced(self.evaluated(arg, new)) for arg in args]
                new[k] = self.function(kind, moved, detail) if args else self.gen(k)
        return self.reduced(self.evaluated(x, new))

    def closure(self, x: Ratio) -> list[int]:
        """List the generators that an expression depends on, each after those that it does."""
        found = set(x.variables)
        for k in reversed(range(len(self.generators))):
            if k in found:
                found.update(j for arg in self.generators[k].args for j in arg.variables)
        return sorted(found)

    def by_powers(self, polynomial: fmpq_mpoly, k: int) -> list[Ratio]:
        """Return the coefficient of each power of a generator."""
        parts: list[dict[tuple[int, ...], object]] = [
            {} for _ in range(max(int(polynomial.degrees()[k]), 1) + 1)
        ]
        for powers, c in polynomial.terms():
            parts[powers[k]][(*powers[:k], 0, *powers[k + 1 :])] = c
        return [Ratio(self.ring.from_dict(part)) for part in parts]

    def reduced(self, x: Ratio) -> Ratio:
        """Return an expression in whose numerator no root is squared."""
        for k in reversed(self.closure(x)):
            if self.generators[k].kind == "sqrt" and x.top.degrees()[k] > 1:
                square, root = self.generators[k].args[0], self.gen(k)
                parts = (
                    c * square ** (n // 2) * root ** (n % 2)
                    for n, c in enumerate(self.by_powers(x.top, k))
                )
                x = sum(parts, x * 0) / Ratio(x.bottom)
        return x

    def derivative(self, x: Ratio, variable: int) -> Ratio:
        """Return the derivative in a variable, by the chain rule through the generators."""
        total = x * 0
        for k in x.variables:
            if k == variable or variable in self.closure(self.gen(k)):
                slope = Ratio(
                    x.top.derivative(k) * x.bottom - x.top * x.bottom.derivative(k), x.bottom**2
                )
                total += slope if k == variable else slope * self._inner_derivative(k, variable)
        self.theory.spend(len(total.top))
        return self.reduced(total)

    def _inner_derivative(self, k: int, variable: int) -> Ratio:
        kind, (u, *_), _ = self.generators[k]
        outer: dict[str, Callable[[], Ratio]] = {
            "exp": lambda: self.gen(k),
            "log": lambda: u**-1,
            "sqrt": lambda: (self.gen(k) * 2) ** -1,
            "sin": lambda: self.function("cos", [u]),
            "cos": lambda: -self.function("sin", [u]),
            "arctan": lambda: (u * u + 1) ** -1,
        }
        if kind not in outer:
            raise Undecided(f"it has no derivative for {kind}")
        return outer[kind]() * self.derivative(u, variable)

    def of_term(self, term: Term) -> Ratio:
        """Return a term at fixed indices. A sum, or an atom with no formula, is a variable."""
        total = self.one * 0
        for monomial, c in term.parts.items():
            summed = tuple(f for f in monomial if bound_in([f]))
            part = self.evaluated(c, self._scalars)
            for factor in (f for f in monomial if f not in summed):
                part *= self._of_factor(factor)
            if summed:
                ends = (Fraction(0), math.inf) if self.theory.is_nonnegative(summed) else EVERYTHING
                part *= self.variable(summed, ends)
            total += part
            self.theory.spend(len(total.top) + len(total.bottom))
        return self.reduced(total)

    def _of_factor(self, factor: Factor) -> Ratio:
        if factor in self.solved:
            return self.solved[factor]
        atom = self.theory.atoms[factor[0]]
        has_formula = atom.kind in (*_FUNCTIONS, "name", "reciprocal", "not")
        args = [self.theory.at(factor, arg) for arg in atom.args] if has_formula else []
        # The logarithm of what may be zero is any number there.
        is_partial = atom.kind == "log" and not args[0].is_positive()
        if not args or is_partial or (atom.kind == "name" and any(map(bound_in, args[0].parts))):
            return self.variable(
                factor, (max(atom.low, Fraction(0)) if atom.nonnegative else atom.low, atom.high)
            )
        values = [self.of_term(arg) for arg in args]
        if atom.kind in ("name", "reciprocal"):
            return values[0] ** (1 if atom.kind == "name" else -1)
        if atom.kind == "not":
            return -self.function("indicator", values) + 1
        return self.function(atom.kind, values, atom.detail)

    def enclosures(self, x: Ratio, box: Mapping[int, Range]) -> list[Range]:
        """Return a range for each generator of x, which holds it wherever it is defined."""
        ranges = [EVERYTHING] * _GENERATORS
        for k in self.closure(x):
            kind, args, detail = self.generators[k]
            self.theory.spend(10 + 3 * sum(len(arg.top) + len(arg.bottom) for arg in args))
            ranges[k] = (
                _image(kind, [enclosure(arg, ranges) for arg in args], detail) if args else box[k]
            )
        return ranges


def _power(x: Range, n: int) -> Range:
    low, high = sorted(end**n for end in x)
    return (Fraction(0) if n % 2 == 0 and x[0] < 0 < x[1] else low), high


def _of_polynomial(polynomial: fmpq_mpoly, ranges: Sequence[Range]) -> Range:
    low: End = Fraction(0)
    high: End = Fraction(0)
    for powers, c in polynomial.terms():
        part: Range = (as_fraction(c), as_fraction(c))
        for k, n in enumerate(powers):
            part = range_product(part, _power(ranges[k], int(n))) if n else part
        low, high = low + part[0], high + part[1]
    return low, high


def enclosure(x: Ratio, ranges: Sequence[Range]) -> Range:
    """Return a range that holds an expression wherever it is defined."""
    top = _of_polynomial(x.top, ranges)
    if x.bottom.is_one():
        return top
    low, high = _of_polynomial(x.bottom, ranges)
    if low < 0 < high or low == high == 0:
        return EVERYTHING
    side = 1 if high > 0 else -1
    ends = sorted(
        Fraction(0) if math.isinf(end) else 1 / end if end else side * math.inf
        for end in (low, high)
    )
    return range_product(top, (ends[0], ends[1]))


def _by_arb(function: Callable[[arb], arb], x: End, side: int) -> End:
    with ctx.workprec(_BITS):
        ball = function(arb(as_fmpq(x)))
        end = ball.upper() if side > 0 else ball.lower()
        return as_fraction(end.fmpq()) if end.is_finite() else side * math.inf


def _rising(kind: str, x: End, side: int) -> End:
    """Return a bound, from this side, on a rising function at a point or at an infinity."""
    if kind in ("log", "sqrt") and x <= 0:
        return Fraction(0) if kind == "sqrt" else side * math.inf
    if kind in _LIMITS and not -_LARGE <= x <= _LARGE:
        if (x > 0) == (side > 0):
            return _LIMITS[kind][side > 0]
        return _rising(kind, Fraction(-side * _LARGE), side)
    if isinstance(x, float):
        return x
    if kind == "ndtr":
        return _by_arb(lambda ball: (-ball / arb(2).sqrt()).erfc() / 2, x, side)
    return _by_arb(getattr(arb, "atan" if kind == "arctan" else kind), x, side)


def _image(kind: str, ranges: Sequence[Range], detail: Hashable) -> Range:
    low, high = ranges[0]
    if kind == "extreme":
        place = -1 if detail == 1 else 0
        lows, highs = sorted(x[0] for x in ranges), sorted(x[1] for x in ranges)
        return lows[place], highs[place]
    if kind == "abs":
        return max(low, -high, Fraction(0)), max(-low, high)
    if kind == "indicator":
        return Fraction(low > 0), Fraction(high > 0)
    if kind == "floor":
        first, second = (x if math.isinf(x) else Fraction(math.floor(x)) for x in (low, high))
        return first, second
    if kind in ("sin", "cos"):
        if math.isinf(high - low):
            return Fraction(-1), Fraction(1)
        middle, reach = (low + high) / 2, (high - low) / 2  # neither has a slope over 1
        ends = [_by_arb(getattr(arb, kind), middle, side) + side * reach for side in (-1, 1)]
        return cast(Range, (max(ends[0], Fraction(-1)), min(ends[1], Fraction(1))))
    return _rising(kind, low, -1), _rising(kind, high, 1)
