"""Asymptotic series in t and L = log(1/t): a few terms c t^a L^b, and an O() for all the rest."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from flint import arb, fmpq

from instances.arithmetic.germs.constants import ONE, ZERO, Constant, rational
from instances.errors import Undecided, Unresolved

Rank: TypeAlias = int
"""An `Order` as one integer, which adds and compares as the order does and far more quickly."""

_UNIT = math.lcm(*range(1, 17)) * 10**4
_POWER = 2**96
"""Beside a step in the power, all logarithms are small."""
_GREATEST_EXPONENT = 10**6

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

    @classmethod
    def of(cls, rank: Rank) -> Order:
        power, logs = divmod(rank + _POWER // 2, _POWER)
        return cls(Fraction(power, _UNIT), Fraction(logs - _POWER // 2, _UNIT))

    @property
    def rank(self) -> Rank:
        if any(_UNIT % x.denominator or abs(x) > _GREATEST_EXPONENT for x in self):
            raise Undecided("an exponent is too large, or too long a fraction")
        return int(self.power * _UNIT) * _POWER + int(self.logs * _UNIT)

    def plus(self, other: Order) -> Order:
        """Return the order of a product."""
        return Order(self.power + other.power, self.logs + other.logs)

    def times(self, exponent: Fraction | int) -> Order:
        """Return the order of a power."""
        return Order(self.power * exponent, self.logs * exponent)


LOGARITHM = Order(logs=Fraction(1)).rank
_FLAT = -64
"""The power that stands for a function which vanishes faster than every power."""


def _fastest(first: Rank | None, second: Rank | None) -> Rank | None:
    return second if first is None else first if second is None else max(first, second)


class Series:
    """A sum of terms, the fastest first, plus O(error). With no error it is exact.

    A term's coefficient is a true constant, though its ball may not tell it from zero.
    """

    __slots__ = ("error", "terms")

    def __init__(self, terms: Iterable[tuple[Rank, Constant]], error: Rank | None = None) -> None:
        sums: dict[Rank, Constant] = {}
        for rank, constant in terms:
            if error is None or rank > error:
                sums[rank] = sums[rank] + constant if rank in sums else constant
        self.terms: list[tuple[Rank, Constant]] = []
        most = _terms_kept.get()
        for rank in sorted(sums, reverse=True):
            if sums[rank].is_zero():
                continue
            if len(self.terms) == most:
                error = rank
                break
            self.terms.append((rank, sums[rank]))
        self.error = error

    @classmethod
    def of(cls, constant: Constant, rank: Rank = 0) -> Series:
        return cls([(rank, constant)])

    @property
    def bound(self) -> Rank | None:
        """A rank that the series does not exceed; None if it is zero."""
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
        return Series([(rank, c.scaled(-1)) for rank, c in self.terms], self.error)

    def __mul__(self, other: Series) -> Series:
        return self._times(other, None)

    def _times(self, other: Series, error: Rank | None) -> Series:
        """Return the product, plus O(error)."""
        if (own := self.bound) is None or (theirs := other.bound) is None:
            return Series([], error)
        error = _fastest(error, None if self.error is None else self.error + theirs)
        error = _fastest(error, None if other.error is None else other.error + own)
        pairs = [(i + j, x, y) for i, x in self.terms for j, y in other.terms]
        return Series([(k, x * y) for k, x, y in pairs if error is None or k > error], error)

    def __abs__(self) -> Series:
        try:
            return -self if self.sign() < 0 else self
        except Unresolved:
            if not self.terms:
                return self
        # |c f + g| differs from |c| f by at most |g|, whatever the sign of c.
        (rank, constant), rest = self.terms[0], Series(self.terms[1:], self.error)
        size = Constant.of(arb(0).union(constant.ball().abs_upper()))
        return Series([(rank, size)], rest.bound)

    def composed(self, coefficient: Callable[[int], Constant]) -> Series:
        """Return the sum of coefficient(j) u^j, for a smooth function of a vanishing series u."""
        if self.bound is None:
            return Series.of(coefficient(0))
        count = _terms_kept.get() + 1
        total, power = Series([], self.bound * count), Series.of(ONE)
        for j in range(count):
            total += power * Series.of(coefficient(j))
            power = power._times(self, total.error)
            if not power.terms:
                break
        return total + Series([], power.bound)

    def _factored(self) -> tuple[Order, Constant, Series]:
        """Write a series of known sign as c f (1 + u); return the order of f, c and u."""
        rank, constant = self.terms[0]
        unit = Series.of(constant ** Fraction(-1), -rank)
        return Order.of(rank), constant, Series(self.terms[1:], self.error) * unit

    def __pow__(self, exponent: Fraction) -> Series:
        """Raise to a power a series that is not zero, and is positive unless the power is whole."""
        order, constant, rest = self._factored()
        head, top = Series.of(constant**exponent, order.times(exponent).rank), rational(exponent)

        def binomial(j: int) -> Constant:
            return Constant.of(math.prod([(top - i) / (i + 1) for i in range(j)], start=fmpq(1)))

        return head * rest.composed(binomial)

    def log(self) -> Series:
        """Return the logarithm of a series that is known to be positive."""
        order, constant, rest = self._factored()
        if order.logs:
            raise Undecided("the logarithm of a logarithm has no series here")
        head = Series([(LOGARITHM, Constant.of(rational(order.power))), (0, constant.log())])
        return head + rest.composed(lambda j: Constant.of(fmpq(-((-1) ** j), j)) if j else ZERO)

    def split(self) -> tuple[Series, Constant, Series]:
        """Return the part that grows, the constant term, and the part that vanishes."""
        if self.error is not None and self.error >= 0:
            raise Unresolved("the constant term of a series is not known")
        growing = Series(term for term in self.terms if term[0] > 0)
        vanishing = Series((term for term in self.terms if term[0] < 0), self.error)
        return growing, dict(self.terms).get(0, ZERO), vanishing

    def exp(self) -> Series:
        """Return the exponential, if it vanishes or grows as a rational power of t does."""
        if self.terms and self.terms[0][0] >= LOGARITHM and self.sign() < 0:
            rank, constant = self.terms[0]
            if rank > LOGARITHM or constant.exact() < _FLAT:
                return Series([], Order(Fraction(_FLAT)).rank)
            if constant.as_rational is None:  # a slower rational power bounds this one
                return Series([], Order(Fraction(math.floor(8 * constant.exact()) + 1, 8)).rank)
        growing, constant, vanishing = self.split()
        power = dict(growing.terms).get(LOGARITHM, ZERO).as_rational
        if power is None or any(rank != LOGARITHM for rank, _ in growing.terms):
            raise Undecided("an exponential grows unlike any rational power")
        head = Series.of(constant.exp(), Order(Fraction(int(power.p), int(power.q))).rank)
        return head * vanishing.composed(lambda j: Constant.of(fmpq(1, math.factorial(j))))
