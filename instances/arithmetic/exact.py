"""Exact real numbers: rationals, and Arb balls once a root, logarithm or exponential is taken.

Floats neither enter nor leave (save pi, e and infinity), and an order that the balls do not settle
raises. A violation computed with these numbers is therefore a theorem.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from contextlib import AbstractContextManager
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb, ctx, fmpq, fmpz

from instances.arithmetic.tape import step
from instances.errors import Undecided, Unresolved

DEFAULT_BITS = 256
# An iteration that never reaches its fixed point must not grow its fractions without bound.
_LONGEST_RATIONAL_BITS = 200_000
_NO_WIDTH = arb(2) ** -2048
"""A ball around zero that is this narrow has a root, as the variance of equal logarithms has."""
_HIGHEST_ROOT = 12
_INTEGERS = (int, np.integer, np.bool_)
_blank = object.__new__


def precision(bits: int = DEFAULT_BITS) -> AbstractContextManager[Any]:
    """Compute new balls to this many bits inside a `with` block."""
    manager: AbstractContextManager[Any] = ctx.workprec(bits)
    return manager


def _unwrap(number: Any) -> Any:
    """The fmpq, arb or float infinity behind a number; None for other types, and germs."""
    if type(number) is int:
        return fmpq(number)
    if type(number) is Fraction:
        return fmpq(*number.as_integer_ratio())
    if type(number) is np.ndarray:
        return None
    if isinstance(number, Exact):
        return None if number.varies else number.value
    if isinstance(number, _INTEGERS):
        return fmpq(int(number))
    if isinstance(number, Fraction):
        return fmpq(number.numerator, number.denominator)
    if isinstance(number, float | np.floating):
        if math.isinf(number):
            return float(number)
        if abs(number) in (math.pi, math.e):
            constant = arb.pi() if abs(number) == math.pi else arb.const_e()
            return constant if number > 0 else -constant
        raise Undecided(f"the float {float(number)!r} met an exact number")
    return None


def _wrap(value: Any) -> Exact:
    if type(value) is fmpq:
        if value.height_bits() > _LONGEST_RATIONAL_BITS:
            value = arb(value)
    elif value == 0:
        value = fmpq(0)
    elif not value.is_finite():
        raise Unresolved("a ball reached a pole or left the domain of a function")
    number = _blank(Exact)
    number.value = value
    return number


def _arithmetic(operation: Callable[[Any, Any], Any], *, reflected: bool = False) -> Any:
    def method(self: Exact, other: Any) -> Any:
        kind = type(other)
        value = other.value if kind is Exact else fmpq(other) if kind is int else _unwrap(other)
        if type(value) is fmpq and type(own := self.value) is fmpq:  # most of all exact work
            result = operation(value, own) if reflected else operation(own, value)
            if result.height_bits() > _LONGEST_RATIONAL_BITS:
                return _wrap(result)
            number = _blank(Exact)
            number.value = result
            return number
        if value is None:
            return NotImplemented
        if type(value) is float:
            sign = float(self.sign())
            limit = operation(value, sign) if reflected else operation(sign, value)
            if math.isnan(limit):
                raise ArithmeticError("zero times infinity is undefined")
            return limit if limit else Exact(0)
        return _wrap(operation(value, self.value) if reflected else operation(self.value, value))

    return method


def _order(relation: Callable[[Any, Any], bool]) -> Any:
    # NumPy booleans, so that `~(x > 0)` means what it means for a NumPy float.
    def method(self: Exact, other: Any) -> Any:
        value = other.value if type(other) is Exact else _unwrap(other)
        if type(value) is fmpq and type(self.value) is fmpq:
            return np.True_ if relation(self.value, value) else np.False_
        if value is None:
            return NotImplemented
        if type(value) is float:
            return np.bool_(relation(0, value))
        if value is self.value:
            return np.bool_(relation(0, 0))
        return np.bool_(relation(_sign(self.value - value), 0))

    return method


def _sign(value: Any) -> int:
    if value > 0:
        return 1
    if value < 0:
        return -1
    if value == 0:  # fmpq(0).is_zero() is False in python-flint 0.9
        return 0
    raise Unresolved("two irrational numbers are too close to order")


def _quotient(numerator: Any, denominator: Any) -> Any:
    if denominator == 0:
        raise ZeroDivisionError("division by zero")
    return numerator / denominator


class Exact:
    """A real number known exactly, or enclosed in a ball."""

    __slots__ = ("value",)
    value: Any
    varies = False
    """Whether it is a `Germ`, which depends on an infinitesimal."""

    def __init__(self, number: Any) -> None:
        if type(number) is int:
            self.value = fmpq(number)
            return
        if isinstance(number, Exact):
            self.value = number.value
            return
        if isinstance(number, fmpq | arb):
            self.value = _wrap(number).value
            return
        self.value = _unwrap(Fraction(number) if isinstance(number, str) else number)
        if self.value is None or type(self.value) is float:
            raise Undecided(f"{number!r} is not an exact real number")

    __add__ = __radd__ = _arithmetic(operator.add)
    __mul__ = __rmul__ = _arithmetic(operator.mul)
    __sub__ = _arithmetic(operator.sub)
    __rsub__ = _arithmetic(operator.sub, reflected=True)
    __truediv__ = _arithmetic(_quotient)
    __rtruediv__ = _arithmetic(_quotient, reflected=True)
    __lt__, __le__ = _order(operator.lt), _order(operator.le)
    __gt__, __ge__ = _order(operator.gt), _order(operator.ge)
    __eq__, __ne__ = _order(operator.eq), _order(operator.ne)

    @property
    def is_rational(self) -> bool:
        return type(self.value) is fmpq

    @property
    def ball(self) -> Any:
        return arb(self.value)

    def fraction(self) -> Fraction:
        """Return a rational number as a `Fraction`. A ball raises `Undecided`."""
        if not self.is_rational:
            raise Undecided("a rational number is needed, and this one is only enclosed")
        return Fraction(int(self.value.p), int(self.value.q))

    def bounds(self) -> tuple[Fraction, Fraction]:
        """Rationals below and above the number."""
        if self.is_rational:
            return self.fraction(), self.fraction()
        middle, radius = (Exact(x.fmpq()).fraction() for x in (self.value.mid(), self.value.rad()))
        return middle - radius, middle + radius

    def approximate(self) -> float:
        """The nearest float, for display and for ranking candidates; never for a verdict."""
        try:
            return float(self.value if self.is_rational else self.value.mid())
        except OverflowError:
            return math.inf if self.value > 0 else -math.inf

    def sign(self) -> int:
        """Return -1, 0 or 1. A ball that does not settle it raises `Unresolved`."""
        return _sign(self.value)

    def __neg__(self) -> Exact:
        return _wrap(-self.value)

    def __pos__(self) -> Exact:
        return self

    def __abs__(self) -> Exact:
        return _wrap(abs(self.value))

    def __bool__(self) -> bool:
        return self.sign() != 0

    def __hash__(self) -> int:
        return hash(self.fraction())

    def __float__(self) -> float:
        raise Undecided("an exact number was converted to a float")

    def __floor__(self) -> int:
        whole = self.value.floor()
        whole = whole if isinstance(whole, fmpz) else whole.unique_fmpz()
        if whole is None:
            raise Unresolved("an irrational number is too close to an integer to round")
        return int(whole)

    def __ceil__(self) -> int:
        return -math.floor(-self)

    def __trunc__(self) -> int:
        return math.floor(self) if self >= 0 else math.ceil(self)

    __int__ = __trunc__

    def __round__(self, digits: int | None = None) -> Any:
        if digits is not None:
            unit = Fraction(10) ** -digits
            return Exact(round(self / unit) * unit)
        return round(self.fraction()) if self.is_rational else math.floor(self + Fraction(1, 2))

    def __floordiv__(self, other: Any) -> Any:
        return NotImplemented if _unwrap(other) is None else Exact(math.floor(self / other))

    def __rfloordiv__(self, other: Any) -> Any:
        return Exact(other).__floordiv__(self)

    def __mod__(self, other: Any) -> Any:
        return self - other * (self // other)

    def __rmod__(self, other: Any) -> Any:
        return Exact(other).__mod__(self)

    def __pow__(self, exponent: Any) -> Any:
        if (value := _unwrap(exponent)) is None:
            return NotImplemented
        if type(value) is float and self >= 0:
            return self._infinite_power(value)
        power = Exact(exponent)
        if power.is_rational and power.value.q == 1:
            return self._integer_power(int(power.value.p))
        if power.is_rational and power.value.q == 2:
            return self.sqrt()._integer_power(int(power.value.p))
        if not self and power > 0:
            return self
        if self.is_rational and power.is_rational and self > 0 and power.value.q <= _HIGHEST_ROOT:
            degree = int(power.value.q)
            root = fmpq(self.value.p.root(degree), self.value.q.root(degree))
            if root**degree == self.value:
                return _wrap(root)._integer_power(int(power.value.p))
        return (self.log() * power).exp()

    def __rpow__(self, base: Any) -> Any:
        return NotImplemented if _unwrap(base) is None else Exact(base).__pow__(self)

    def _infinite_power(self, exponent: float) -> Exact | float:
        """Return the limit of the powers of a number that is not negative, as floats do."""
        side = (self - 1).sign()
        if side == 0:
            return self
        if exponent < 0 and not self:
            raise ZeroDivisionError("division by zero")
        return math.inf if side * exponent > 0 else Exact(0)

    def _integer_power(self, exponent: int) -> Exact:
        if exponent < 0:
            inverse: Exact = 1 / self._integer_power(-exponent)
            return inverse
        if self.is_rational:
            if self.value in (0, 1, -1):
                return _wrap(self.value ** min(exponent, 2 + exponent % 2))
            if self.value.height_bits() * exponent <= _LONGEST_RATIONAL_BITS:
                return _wrap(self.value**exponent)
        # Arb's own power is NaN on a ball around zero.
        power, square = arb(1), self.ball
        while exponent:
            power = power * square if exponent % 2 else power
            square, exponent = square * square, exponent // 2
        return _wrap(power)

    # NumPy's ufuncs call the methods below by name on arrays of objects.

    def sqrt(self) -> Exact:
        if not self.is_rational and self.value.contains(0) and self.value.rad() < _NO_WIDTH:
            return _wrap(arb(0, self.value.abs_upper().sqrt().upper()))
        if self.sign() < 0:
            raise ArithmeticError("the square root of a negative number is undefined")
        if self.is_rational and (self.value.p * self.value.q).is_square():
            return _wrap(fmpq(self.value.p.isqrt(), self.value.q.isqrt()))
        return _wrap(self.ball.sqrt())

    def exp(self) -> Exact:
        return Exact(1) if self.value == 0 else _wrap(self.ball.exp())

    def log(self) -> Any:
        if self.sign() < 0:
            raise ArithmeticError("the logarithm of a negative number is undefined")
        return _wrap(self.ball.log()) if self else -math.inf

    def conjugate(self) -> Exact:
        return self

    def __str__(self) -> str:
        return str(self.value) if self.is_rational else str(self.value.str(20))

    def __format__(self, style: str) -> str:
        return format(self.approximate(), style) if style else str(self)

    def __repr__(self) -> str:
        return f"Exact({self})"


@step("maximum")
def larger(x: Any, y: Any) -> Any:
    """The maximum, which two overlapping balls have although they have no order."""
    try:
        return x if x >= y else y
    except Unresolved:
        if getattr(x, "varies", False) or getattr(y, "varies", False):
            return (x + y + abs(x - y)) / 2
        return Exact(Exact(x).ball.max(Exact(y).ball))


@step("minimum")
def smaller(x: Any, y: Any) -> Any:
    """The minimum, which two overlapping balls have although they have no order."""
    return -larger(-x, -y)
