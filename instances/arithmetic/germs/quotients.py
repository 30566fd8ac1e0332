"""Rational functions of a root of t. They are exact, so their ties are too."""

from __future__ import annotations

import contextlib
import math
from fractions import Fraction
from typing import Any

from flint import fmpq_poly
from flint.utils.flint_exceptions import DomainError

from instances.arithmetic.germs.constants import Constant
from instances.arithmetic.germs.series import Order, Series

_ONE = fmpq_poly([1])
_HIGHEST_ROOT = 12


class Quotient:
    """`above(s) / below(s)` in lowest terms, where s is t^(1/root)."""

    __slots__ = ("above", "below", "root")

    def __init__(self, above: Any, below: Any = _ONE, root: int = 1) -> None:
        if below.degree() > 0:
            common = above.gcd(below)
            above, below = above // common, below // common
        if (scale := below.leading_coefficient()) != 1:
            above, below = above / scale, below / scale
        self.above, self.below, self.root = above, below, root

    @classmethod
    def of(cls, value: Any) -> Quotient:
        return cls(fmpq_poly([value]))

    @classmethod
    def power_of_t(cls, exponent: Fraction) -> Quotient:
        power = _ONE.left_shift(abs(exponent.numerator))
        return cls(*((power, _ONE) if exponent > 0 else (_ONE, power)), exponent.denominator)

    @property
    def degree(self) -> int:
        return int(max(self.above.degree(), self.below.degree()))

    @property
    def bits(self) -> int:
        """About the length of its longest coefficient."""
        both = (self.above, self.below)
        return int(max(x.numer().height_bits() + x.denom().bit_length() for x in both))

    def sign(self) -> int:
        if self.above.is_zero():
            return 0
        above, below = (next(c for c in x.coeffs() if c != 0) for x in (self.above, self.below))
        return 1 if above * below > 0 else -1

    def in_root(self, root: int) -> tuple[Any, Any]:
        """Return its two polynomials in t^(1/root), for a multiple of its own root."""
        if root == self.root or self.degree <= 0:
            return self.above, self.below
        power = _ONE.left_shift(root // self.root)
        return self.above(power), self.below(power)

    def __add__(self, other: Quotient) -> Quotient:
        root = math.lcm(self.root, other.root)
        (a, b), (c, d) = self.in_root(root), other.in_root(root)
        return Quotient(a + c, b, root) if b == d else Quotient(a * d + c * b, b * d, root)

    def __mul__(self, other: Quotient) -> Quotient:
        root = math.lcm(self.root, other.root)
        (a, b), (c, d) = self.in_root(root), other.in_root(root)
        return Quotient(a * c, b * d, root)

    def __neg__(self) -> Quotient:
        return Quotient(-self.above, self.below, self.root)

    def inverse(self) -> Quotient:
        return Quotient(self.below, self.above, self.root)

    def raised(self, exponent: Fraction) -> Quotient | None:
        """Return a fractional power of a positive function, if that is plainly a quotient too."""
        if self.above == _ONE.left_shift(self.above.degree()) and self._is_over_a_monomial:
            degree = self.above.degree() - self.below.degree()
            power = exponent * Fraction(degree, self.root)
            return Quotient.power_of_t(power) if power.denominator <= _HIGHEST_ROOT else None
        if exponent != Fraction(1, 2):
            return None
        for root in (self.root, 2 * self.root):
            with contextlib.suppress(DomainError, ValueError):
                above, below = self.in_root(root)
                found = Quotient(above.sqrt(), below.sqrt(), root)
                return -found if found.sign() < 0 else found
        return None

    @property
    def _is_over_a_monomial(self) -> bool:
        return bool(self.below == _ONE.left_shift(self.below.degree()))

    def series(self) -> Series:
        step = Order(Fraction(-1, self.root)).rank
        above, below = (
            Series([(k * step, Constant.of(c)) for k, c in enumerate(x.coeffs()) if c != 0])
            for x in (self.above, self.below)
        )
        return above if self.below.is_one() else above * below ** Fraction(-1)
