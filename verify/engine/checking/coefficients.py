"""Rational functions of a claim's scalars and sizes, and their signs on a box."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpq_poly

End: TypeAlias = Fraction | float
"""The end of a range. The only floats are the two infinities."""
Range: TypeAlias = tuple[End, End]

_MOST_COEFFICIENTS = 20_000


def ring_of(variables: int) -> fmpq_mpoly_ctx:
    """Return the ring of polynomials in this many variables, and in one at least."""
    return fmpq_mpoly_ctx.get(("x", max(variables, 1)), "lex")


def as_fraction(x: fmpq) -> Fraction:
    """Return FLINT's rational as Python's."""
    return Fraction(int(x.p), int(x.q))


def as_fmpq(x: End | int) -> fmpq:
    """Return a finite number as FLINT's rational."""
    return fmpq(*x.as_integer_ratio())


def range_product(x: Range, y: Range) -> Range:
    """Return the range of a product, from those of its factors."""
    products = [_times(a, b) for a in x for b in y]
    return min(products), max(products)


def _times(x: End, y: End) -> End:
    if not (x and y):
        return Fraction(0)
    # Beside an infinity Python rounds a fraction to a float, and a tiny one would give NaN.
    if isinstance(x, float) or isinstance(y, float):
        return math.inf if (x > 0) == (y > 0) else -math.inf
    return x * y


class Ratio:
    """A quotient of polynomials in lowest terms, with a monic denominator."""

    __slots__ = ("_key", "bottom", "top")

    def __init__(self, top: fmpq_mpoly, bottom: fmpq_mpoly | None = None) -> None:
        if bottom is None:
            bottom = top.context().constant(1)
        elif not bottom.is_one():
            common = top.gcd(bottom) * bottom.leading_coefficient()
            top, bottom = top / common, bottom / common
        self.top, self.bottom, self._key = top, bottom, ""

    def of(self, x: Ratio | Fraction | int) -> Ratio:
        """Return a number as a ratio in the same variables."""
        return x if isinstance(x, Ratio) else Ratio(self.top.context().constant(as_fmpq(x)))

    def __add__(self, other: Ratio | Fraction | int) -> Ratio:
        y = self.of(other)
        if self.bottom == y.bottom:
            return Ratio(self.top + y.top, self.bottom)
        return Ratio(self.top * y.bottom + y.top * self.bottom, self.bottom * y.bottom)

    def __mul__(self, other: Ratio | Fraction | int) -> Ratio:
        y = self.of(other)
        return Ratio(self.top * y.top, self.bottom * y.bottom)

    def __truediv__(self, other: Ratio | Fraction | int) -> Ratio:
        return self * self.of(other) ** -1

    def __pow__(self, n: int) -> Ratio:
        if n < 0 and not self:
            raise ZeroDivisionError
        top, bottom = (self.top, self.bottom) if n >= 0 else (self.bottom, self.top)
        return Ratio(top ** abs(n), bottom ** abs(n))

    def __neg__(self) -> Ratio:
        return Ratio(-self.top, self.bottom)

    def __sub__(self, other: Ratio | Fraction | int) -> Ratio:
        return self + -other

    def __bool__(self) -> bool:
        return not self.top.is_zero()

    @property
    def key(self) -> str:
        self._key = self._key or f"{self.top}|{self.bottom}"
        return self._key

    @property
    def number(self) -> Fraction | None:
        """Its value, if it has no variables."""
        if not (self.top.is_constant() and self.bottom.is_one()):
            return None
        return as_fraction(self.top.leading_coefficient()) if self else Fraction(0)

    @property
    def variables(self) -> list[int]:
        if self.top.is_constant() and self.bottom.is_one():
            return []
        degrees = zip(self.top.degrees(), self.bottom.degrees(), strict=True)
        return [k for k, pair in enumerate(degrees) if max(pair) > 0]

    def factors(self) -> tuple[Fraction, list[tuple[fmpq_mpoly, int]]]:
        """Return a number and irreducible polynomials with their powers, whose product it is."""
        (a, above), (b, below) = self.top.factor(), self.bottom.factor()
        powers = [(f, int(n)) for f, n in above] + [(f, -int(n)) for f, n in below]
        return as_fraction(a / b), powers


class Sign(NamedTuple):
    """What is known of the sign of an expression."""

    direction: int
    """1 if it is never negative, -1 if it is never positive, and 0 if neither is known."""
    strict: bool
    """It is never zero."""


UNKNOWN = Sign(0, False)


@functools.lru_cache(maxsize=4096)
def _images(low: End, high: End, degree: int) -> list[list[fmpq]]:
    """Return each power of x as a polynomial in t >= 0, for a map of such t onto the range."""
    if high == math.inf or low == -math.inf:
        line = [as_fmpq(low), fmpq(1)] if high == math.inf else [as_fmpq(high), fmpq(-1)]
        return [(fmpq_poly(line) ** j).coeffs() for j in range(degree + 1)]
    # x = (low + high t) / (1 + t), with the denominator cleared: Bernstein's basis, up to factors.
    top, bottom = fmpq_poly([as_fmpq(low), as_fmpq(high)]), fmpq_poly([1, 1])
    return [(top**j * bottom ** (degree - j)).coeffs() for j in range(degree + 1)]


def sign_on_box(polynomial: fmpq_mpoly, ranges: Sequence[Range]) -> Sign:
    """Return the sign that a polynomial's Bernstein coefficients share."""
    degrees = {k: int(n) for k, n in enumerate(polynomial.degrees()) if n > 0}
    if math.prod(n + 1 for n in degrees.values()) > _MOST_COEFFICIENTS:
        return UNKNOWN
    if any(ranges[k] == (-math.inf, math.inf) for k in degrees):
        return UNKNOWN
    terms = {tuple(int(powers[k]) for k in degrees): c for powers, c in polynomial.terms()}
    for place, (k, degree) in enumerate(degrees.items()):
        images, moved = _images(*ranges[k], degree), dict[tuple[int, ...], fmpq]()
        for powers, c in terms.items():
            for j, weight in enumerate(images[powers[place]]):
                at = (*powers[:place], j, *powers[place + 1 :])
                moved[at] = moved.get(at, 0) + c * weight
        terms = moved
    signs = {1 if c > 0 else -1 for c in terms.values() if c}
    if len(signs) > 1:
        return UNKNOWN
    bounded = [not math.isinf(ranges[k][1] - ranges[k][0]) for k in degrees]
    corners = [
        powers
        for powers, c in terms.items()
        if c
        and all(
            j == 0 or (is_bounded and j == n)
            for j, n, is_bounded in zip(powers, degrees.values(), bounded, strict=True)
        )
    ]
    return Sign(signs.pop() if signs else 1, len(corners) == 2 ** sum(bounded))


class Region:
    """The values that the scalars may take: a box, and what hypotheses say of them."""

    def __init__(self, names: Sequence[str], ranges: Sequence[Range]) -> None:
        self.names, self.ranges = list(names), list(ranges)
        self.ring = ring_of(len(names))
        self.one = Ratio(self.ring.constant(1))
        self.known: list[tuple[fmpq_mpoly, bool]] = []
        """Polynomials that are not negative, each with whether it is positive."""
        self._signs: dict[str, Sign] = {}

    def variable(self, name: str) -> Ratio:
        return Ratio(self.ring.gen(self.names.index(name)))

    def learn(self, x: Ratio, *, strict: bool) -> None:
        """Take it as known that x is not negative."""
        below = self.sign(Ratio(x.bottom))
        if below.direction and x.number is None:
            self.known.append((x.top * below.direction, strict))
            self._signs.clear()

    def is_finite(self, x: Ratio) -> bool:
        """Say whether x is shown to have no pole in the region."""
        return x.bottom.is_one() or self.sign(Ratio(x.bottom)).strict

    def is_nonnegative(self, x: Ratio) -> bool:
        return self.sign(x).direction > 0

    def is_positive(self, x: Ratio) -> bool:
        return self.sign(x) == (1, True)

    def sign(self, x: Ratio) -> Sign:
        """Return the sign of x, which is unknown if x may have a pole."""
        if x.key not in self._signs:
            self._signs[x.key] = self._by_factors(x)
        return self._signs[x.key]

    def _by_factors(self, x: Ratio) -> Sign:
        content, factors = x.factors()
        direction, strict = (1 if content >= 0 else -1), content != 0
        for factor, power in factors:
            sign = self._best_sign(factor)
            if power < 0 and not sign.strict:
                return UNKNOWN
            direction *= sign.direction if power % 2 else 1
            strict &= sign.strict
        if not direction and x.bottom.is_one():
            return self._best_sign(x.top)
        return Sign(direction, strict) if direction else UNKNOWN

    def _best_sign(self, polynomial: fmpq_mpoly) -> Sign:
        return max(self._signs_of(polynomial), key=lambda x: (x.strict, abs(x.direction)))

    def _signs_of(self, polynomial: fmpq_mpoly) -> Iterator[Sign]:
        yield self._by_halving(polynomial, self.ranges, 4)
        for known, strict in self.known:
            leading = abs(polynomial.leading_coefficient() / known.leading_coefficient())
            for direction in (1, -1):
                for scale in (leading, fmpq(1)):
                    rest = sign_on_box(polynomial * direction - known * scale, self.ranges)
                    if rest.direction > 0:
                        yield Sign(direction, strict or rest.strict)

    def _by_halving(self, polynomial: fmpq_mpoly, ranges: Sequence[Range], depth: int) -> Sign:
        sign = sign_on_box(polynomial, ranges)
        curved = [k for k, n in enumerate(polynomial.degrees()) if n > 1]
        if sign.direction or not depth or not curved:
            return sign
        k = curved[depth % len(curved)]
        low, high = ranges[k]
        middle = (low + high) / 2 if high < math.inf else 2 * low + 1
        if not low < middle < high:
            return sign
        lower, upper = ([*ranges[:k], x, *ranges[k + 1 :]] for x in ((low, middle), (middle, high)))
        first = self._by_halving(polynomial, lower, depth - 1)
        if not first.direction:
            return UNKNOWN
        second = self._by_halving(polynomial, upper, depth - 1)
        agree = first.direction == second.direction
        return Sign(first.direction, first.strict and second.strict) if agree else UNKNOWN
