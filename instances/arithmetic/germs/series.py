"""Asymptotic series in t and L = log(1/t): a few terms c t^a L^b, and an O() for all the rest."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from fractions import Fraction
from typing import Any, NamedTuple

from flint import arb, fmpq

from instances.arithmetic.germs.constants import ONE, ZERO, Constant, rational
from instances.errors import Undecided, Unresolved

_terms_kept = ContextVar("terms of a series", default=4)


@contextmanager
def keeping_terms(count: int) -> Iterator[None]:
    """Inside, each new series has at most so many terms. More of them survive more cancelling."""
    token = _terms_kept.set(count)
    try:
        yield
    finally:
        _terms_kept.reset(token)


class Order(NamedTuple):
    """The growth of (1/t)^power L^logs. As tuples, the faster is the greater."""

    power: Fraction = Fraction(0)
    logs: Fraction = Fraction(0)

    def plus(self, other: Order) -> Order:
        """Return the order of a product."""
        return Order(self.power + other.power, self.logs + other.logs)

    def times(self, exponent: Fraction | int) -> Order:
        """Return the order of a power."""
        return Order(self.power * exponent, self.logs * exponent)


BOUNDED, LOGARITHM = Order(), Order(logs=Fraction(1))
_FLAT = Order(Fraction(-64))
"""What stands for a function that vanishes faster than every power."""


def _fastest(*orders: Order | None) -> Order | None:
    return max((order for order in orders if order is not None), default=None)


class Series:
    """A sum of terms, the fastest first, plus O(error). With no error it is exact.

    A term's coefficient is a true constant, though its ball may not tell it from zero.
    """

    __slots__ = ("error", "terms")

    def __init__(self, terms: Iterable[tuple[Order, Constant]], error: Order | None = None) -> None:
        sums: dict[Order, Constant] = {}
        for order, constant in terms:
            if error is None or order > error:
                sums[order] = sums[order] + constant if order in sums else constant
        self.terms: list[tuple[Order, Constant]] = []
        for order in sorted(sums, reverse=True):
            if sums[order].is_zero():
                continue
            if len(self.terms) == _terms_kept.get():
                error = order
                break
            self.terms.append((order, sums[order]))
        self.error = error

    @classmethod
    def of(cls, constant: Constant, order: Order = BOUNDED) -> Series:
        return cls([(order, constant)])

    @property
    def bound(self) -> Order | None:
        """An order that the series does not exceed; None if it is zero."""
        return self.terms[0][0] if self.terms else self.error

    def sign(self) -> int:
        if self.terms:
            return self.terms[0][1].sign()
        if self.error is not None:
            raise Unresolved("all the known terms of a series cancel")
        return 0

    def __add__(self, other: Series) -> Series:
        return Series([*self.terms, *other.terms], _fastest(self.error, other.error))

    def __neg__(self) -> Series:
        return Series(((order, c.scaled(-1)) for order, c in self.terms), self.error)

    def __mul__(self, other: Series) -> Series:
        if self.bound is None or other.bound is None:
            return Series([])
        error = _fastest(
            None if self.error is None else self.error.plus(other.bound),
            None if other.error is None else other.error.plus(self.bound),
        )
        pairs = ((i.plus(j), x, y) for i, x in self.terms for j, y in other.terms)
        return Series(((k, x * y) for k, x, y in pairs if error is None or k > error), error)

    def __abs__(self) -> Series:
        try:
            return -self if self.sign() < 0 else self
        except Unresolved:
            if not self.terms:
                return self
        # |c f + g| differs from |c| f by at most |g|, whatever the sign of c.
        (order, constant), rest = self.terms[0], Series(self.terms[1:], self.error)
        size = Constant.of(arb(0).union(constant.ball().abs_upper()))
        return Series([(order, size)], rest.bound)

    def composed(self, coefficient: Callable[[int], Constant]) -> Series:
        """Return the sum of coefficient(j) u^j, for a smooth function of a vanishing series u."""
        if self.bound is None:
            return Series.of(coefficient(0))
        count = _terms_kept.get() + 1
        total, power = Series([], self.bound.times(count)), Series.of(ONE)
        for j in range(count):
            total, power = total + power * Series.of(coefficient(j)), power * self
        return total

    def _factored(self) -> tuple[Order, Constant, Series]:
        """Write a series of known sign as c f (1 + u); return the order of f, c and u."""
        order, constant = self.terms[0]
        unit = Series.of(constant ** Fraction(-1), order.times(-1))
        return order, constant, Series(self.terms[1:], self.error) * unit

    def __pow__(self, exponent: Fraction) -> Series:
        """The series is known not to be zero, and to be positive unless the exponent is whole."""
        order, constant, rest = self._factored()

        def binomial(j: int) -> Constant:
            factors = (rational(exponent - i) / (i + 1) for i in range(j))
            return Constant.of(math.prod(factors, start=fmpq(1)))

        return Series.of(constant**exponent, order.times(exponent)) * rest.composed(binomial)

    def log(self) -> Series:
        """The series is known to be positive."""
        order, constant, rest = self._factored()
        if order.logs:
            raise Undecided("the logarithm of a logarithm has no series here")
        head = Series([(LOGARITHM, Constant.of(rational(order.power))), (BOUNDED, constant.log())])
        return head + rest.composed(lambda j: Constant.of(fmpq(-((-1) ** j), j)) if j else ZERO)

    def split(self) -> tuple[Series, Constant, Series]:
        """Return the part that grows, the constant term, and the part that vanishes."""
        if self.error is not None and self.error >= BOUNDED:
            raise Unresolved("the constant term of a series is not known")
        growing = Series(term for term in self.terms if term[0] > BOUNDED)
        vanishing = Series((term for term in self.terms if term[0] < BOUNDED), self.error)
        return growing, dict(self.terms).get(BOUNDED, ZERO), vanishing

    def exp(self) -> Series:
        if self.terms and self.terms[0][0] >= LOGARITHM and self.sign() < 0:
            order, constant = self.terms[0]
            if order > LOGARITHM:
                return Series([], _FLAT)
            if constant.as_rational is None:  # a smaller rational power bounds this one
                return Series([], Order(max(constant.exact().bounds()[1] / 2, _FLAT.power)))
        growing, constant, vanishing = self.split()
        power: Any = dict(growing.terms).get(LOGARITHM, ZERO).as_rational
        if power is None or any(order != LOGARITHM for order, _ in growing.terms):
            raise Undecided("an exponential grows unlike any rational power")
        head = Series.of(constant.exp(), Order(Fraction(int(power.p), int(power.q))))
        return head * vanishing.composed(lambda j: Constant.of(fmpq(1, math.factorial(j))))
