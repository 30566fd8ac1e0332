"""Rational functions of a root of t. They are exact, so their ties are too."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import Any

from flint import fmpq_poly
from flint.utils.flint_exceptions import DomainError

from instances.arithmetic.germs.constants import Constant
from instances.arithmetic.germs.series import Order, Series

_ONE = fmpq_poly([1])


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

    def square_root(self) -> Quotient | None:
        """Return its positive root, if that is a rational function too."""
        try:
            found = Quotient(self.above.sqrt(), self.below.sqrt(), self.root)
        except (DomainError, ValueError):
            return None
        return -found if found.sign() < 0 else found

    def series(self) -> Series:
        above, below = (
            Series(
                (Order(Fraction(-k, self.root)), Constant.of(c))
                for k, c in enumerate(x.coeffs())
                if c != 0
            )
            for x in (self.above, self.below)
        )
        return above if self.below.is_one() else above * below ** Fraction(-1)
