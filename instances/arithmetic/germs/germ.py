"""A function of a small t, which takes the place of an exact number."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any, TypeAlias, cast

import numpy as np

from instances.arithmetic.exact import Exact
from instances.arithmetic.germs.constants import LONGEST_BITS, Constant
from instances.arithmetic.germs.quotients import Quotient
from instances.arithmetic.germs.series import Order, Series
from instances.errors import Undecided, Unresolved

_Form: TypeAlias = Quotient | Series

_HIGHEST_DEGREE, _MOST_BITS = 400, 100_000
"""A larger rational function is cut down to its series."""
_HIGHEST_EXACT_POWER = 64
_NUMBERS = (Exact, int, np.integer, np.bool_, Fraction, float, np.floating)


def _is_infinite(x: object) -> bool:
    return isinstance(x, float | np.floating) and math.isinf(x)


def _operator(finite: Callable[[Germ, Germ], Any], on_exact: Callable[[Any, Any], Any]) -> Any:
    """Make an operator's method. Beside an infinity, `on_exact` is given only the germ's sign."""

    def method(self: Germ, other: Any) -> Any:
        if _is_infinite(other):
            return on_exact(Exact(self.sign()), other)
        return finite(self, Germ.of(other)) if isinstance(other, _NUMBERS) else NotImplemented

    return method


def _order(relation: Callable[[Any, Any], bool]) -> Any:
    def method(self: Germ, other: Any) -> Any:
        if _is_infinite(other):
            return np.bool_(relation(0, other))
        if not isinstance(other, _NUMBERS):
            return NotImplemented
        return np.bool_(relation((self - other).sign(), 0))

    return method


class Germ(Exact):
    """A rational function of t until a root, a logarithm or an exponential makes it a series.

    It has a `value` only if it is constant, so whatever looks inside an exact number fails safely.
    """

    __slots__ = ("_series", "form")
    varies = True

    def __init__(self, form: _Form) -> None:
        if isinstance(form, Quotient):
            if (bits := form.bits) > LONGEST_BITS:
                raise Undecided("its fractions grow too long")
            if form.degree > _HIGHEST_DEGREE or form.degree * bits > _MOST_BITS:
                form = form.series()
        self.form: _Form = form
        self._series = form if isinstance(form, Series) else None
        if isinstance(form, Series) and (constant := self._constant) is not None:
            self.form = form if constant.as_rational is None else Quotient.of(constant.as_rational)

    @classmethod
    def of(cls, number: Any) -> Germ:
        """Return any exact number as a germ."""
        if isinstance(number, Germ):
            return number
        exact = Exact(number)
        value = exact.value
        return cls(Quotient.of(value) if exact.is_rational else Series.of(Constant.of(value)))

    @classmethod
    def power_of_t(cls, exponent: Fraction | int) -> Germ:
        return cls(Quotient.power_of_t(Fraction(exponent)))

    @property
    def series(self) -> Series:
        if self._series is None:
            self._series = cast(Quotient, self.form).series()
        return self._series

    @property
    def _constant(self) -> Constant | None:
        form = self.form
        if isinstance(form, Quotient):
            return Constant.of(form.above[0]) if form.degree <= 0 else None
        is_constant = form.error is None and not any(rank for rank, _ in form.terms)
        return form.split()[1] if is_constant else None

    @property
    def value(self) -> Any:
        if (constant := self._constant) is None:
            raise Undecided("this function has no form for a number that depends on t")
        return constant.exact().value

    @property
    def is_rational(self) -> bool:
        return isinstance(self.form, Quotient) and self.form.degree <= 0

    def sign(self) -> int:
        return self.form.sign()

    def leading(self) -> tuple[Order, Exact]:
        """Return the order and the coefficient of the first term. Zero has none."""
        if not self.sign():
            raise ZeroDivisionError("division by zero")
        rank, constant = self.series.terms[0]
        return Order.of(rank), constant.exact()

    def is_within(self, order: Order) -> bool:
        """Say whether it is known to be O() of an order, whatever its sign."""
        return (bound := self.series.bound) is None or bound <= order.rank

    def limit(self) -> Germ | None:
        """Return what it tends to, or None if it is unbounded."""
        if self._constant is not None:
            return self
        series = self.series
        if series.terms and series.terms[0][0] > 0:
            series.sign()  # which raises if that term may be zero
            return None
        return Germ(Series.of(series.split()[1]))

    def _combined(self, operation: Callable[[Any, Any], _Form], other: Germ) -> Germ:
        if isinstance(self.form, Quotient) and isinstance(other.form, Quotient):
            return Germ(operation(self.form, other.form))
        return Germ(operation(self.series, other.series))

    def _plus(self, other: Germ) -> Germ:
        if self._is(0) or other._is(0):
            return other if self._is(0) else self
        return self._combined(operator.add, other)

    def _minus(self, other: Germ) -> Germ:
        return Germ.of(0) if self is other else self._plus(-other)

    def _times(self, other: Germ) -> Germ:
        if self._is(1) or other._is(1):
            return other if self._is(1) else self
        return self._combined(operator.mul, other)

    def _over(self, other: Germ) -> Germ:
        if not other.sign():
            raise ZeroDivisionError("division by zero")
        form = other.form
        inverse = form.inverse() if isinstance(form, Quotient) else form ** Fraction(-1)
        return Germ.of(1) if self is other else self._times(Germ(inverse))

    def _is(self, whole: int) -> bool:
        """Say whether it is plainly this integer.

        Skipping a step with 0 or 1 keeps a series one object, which alone ties with itself.
        """
        form = self.form
        return isinstance(form, Quotient) and form.degree <= 0 and form.above[0] == whole

    def _to_the(self, exponent: Germ) -> Any:
        if not exponent.is_rational:
            if self.sign() < 0 or (not self and exponent <= 0):
                raise Undecided("a number that is not positive has a power that depends on t")
            return (self.log() * exponent).exp() if self else self
        power = exponent.fraction()
        if power.denominator == 1 and abs(power) <= _HIGHEST_EXACT_POWER:
            whole = math.prod([self] * abs(int(power)), start=Germ.of(1))
            return whole if power >= 0 else 1 / whole
        if power.denominator > 1 and self.sign() < 0:
            raise ArithmeticError("a root of a negative number is undefined")
        if not self:
            return self if power > 0 else 1 / self
        is_small = abs(power) <= _HIGHEST_EXACT_POWER
        if isinstance(self.form, Quotient) and is_small and (exact := self.form.raised(power)):
            return Germ(exact)
        return Germ(self.series**power)

    __add__ = __radd__ = _operator(_plus, operator.add)
    __mul__ = __rmul__ = _operator(_times, operator.mul)
    __sub__ = _operator(_minus, operator.sub)
    __rsub__ = _operator(lambda x, y: y._minus(x), lambda x, y: y - x)
    __truediv__ = _operator(_over, operator.truediv)
    __rtruediv__ = _operator(lambda x, y: y._over(x), lambda x, y: y / x)
    __pow__ = _operator(_to_the, operator.pow)
    __rpow__ = _operator(lambda x, y: y._to_the(x), lambda x, y: y**x)
    __lt__, __le__ = _order(operator.lt), _order(operator.le)
    __gt__, __ge__ = _order(operator.gt), _order(operator.ge)
    __eq__, __ne__ = _order(operator.eq), _order(operator.ne)
    __hash__ = Exact.__hash__

    def __neg__(self) -> Germ:
        return Germ(-self.form)

    def __abs__(self) -> Germ:
        try:
            return -self if self.sign() < 0 else self
        except Unresolved:
            return Germ(abs(self.series))

    def __floor__(self) -> Any:
        """Return an integer or, if it is unbounded, a germ that is known only to within O(1)."""
        if (limit := self.limit()) is None:
            return Germ(self.series + Series([], 0))
        whole = math.floor(Exact(limit))
        return whole - 1 if limit == whole and self < whole else whole

    def __round__(self, digits: int | None = None) -> Any:
        if self._constant is not None or digits is not None:
            return round(Exact(self), digits)
        return math.floor(self + Fraction(1, 2))

    def __floordiv__(self, other: Any) -> Any:
        return Germ.of(math.floor(self / other)) if isinstance(other, _NUMBERS) else NotImplemented

    def __rfloordiv__(self, other: Any) -> Any:
        return Germ.of(other) // self

    def __rmod__(self, other: Any) -> Any:
        return Germ.of(other) % self

    def sqrt(self) -> Any:
        return self ** Fraction(1, 2)

    def exp(self) -> Germ:
        return Germ(self.series.exp())

    def log(self) -> Any:
        if self.sign() < 0:
            raise ArithmeticError("the logarithm of a negative number is undefined")
        return Germ(self.series.log()) if self else -math.inf

    def by_taylor(self, derivative: Callable[[Germ, int], Any]) -> Germ:
        """Apply a smooth function, whose j-th derivative at a constant is `derivative(c, j)`."""
        if (limit := self.limit()) is None:
            raise Undecided("this function has no series at an unbounded number")

        def coefficient(j: int) -> Constant:
            return Germ.of(derivative(limit, j) / Exact(math.factorial(j))).series.split()[1]

        return Germ(self.series.split()[2].composed(coefficient))

    def at_most_of_its_order(self) -> Germ:
        """Return a germ of which no more is known than that it is O() of this one."""
        return Germ(Series([], self.series.bound))

    def __str__(self) -> str:
        def power(rank: int) -> str:
            return f"t^{-Order.of(rank).power} L^{Order.of(rank).logs}"

        terms, error = self.series.terms, self.series.error
        rest = [] if error is None else [f"O({power(error)})"]
        return " + ".join([f"{c.exact()} {power(rank)}" for rank, c in terms] + rest) or "0"

    def __repr__(self) -> str:
        return f"Germ({self})"
