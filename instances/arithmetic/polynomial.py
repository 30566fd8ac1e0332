"""Polynomials with rational coefficients, for proving an identity in every entry at once."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, NoReturn

import numpy as np
from flint import fmpq_mpoly_ctx

from instances.arithmetic.exact import Exact
from instances.errors import Undecided


class Ring:
    """A supply of symbols, with a limit on the work that may be spent on them."""

    def __init__(self, capacity: int, *, work: int) -> None:
        self._context = fmpq_mpoly_ctx.get(("x", max(capacity, 1)), "lex")
        self._unused = iter(self._context.gens())
        self._named: dict[Hashable, Polynomial] = {}
        self.work_left = work

    def constant(self, number: Any) -> Polynomial:
        rational = Exact(number)
        if not rational.is_rational:
            raise Undecided("a coefficient is irrational")
        return Polynomial(self._context.constant(rational.value), self)

    def symbol(self, key: Hashable | None = None) -> Polynomial:
        """A fresh symbol, or the same one again for the same key."""
        if key in self._named:
            return self._named[key]
        generator = next(self._unused, None)
        if generator is None:
            raise Undecided("the proof needs too many symbols")
        symbol = Polynomial(generator, self)
        if key is not None:
            self._named[key] = symbol
        return symbol

    def symbols(self, shape: tuple[int, ...]) -> Any:
        table = np.empty(shape, dtype=object)
        for index in np.ndindex(shape):
            table[index] = self.symbol()
        return table

    def spend(self, terms: int) -> None:
        self.work_left -= terms
        if self.work_left < 0:
            raise Undecided("the polynomials grew too large")


class Polynomial:
    """Has ring operations only: a branch on its value would prove just one side of the branch."""

    __slots__ = ("ring", "terms")

    def __init__(self, terms: Any, ring: Ring) -> None:
        self.terms, self.ring = terms, ring

    def _terms_of(self, other: Any) -> Any:
        return other.terms if isinstance(other, Polynomial) else self.ring.constant(other).terms

    def __add__(self, other: Any) -> Any:
        if isinstance(other, np.ndarray):
            return NotImplemented
        return Polynomial(self.terms + self._terms_of(other), self.ring)

    def __mul__(self, other: Any) -> Any:
        if isinstance(other, np.ndarray):
            return NotImplemented
        factor = self._terms_of(other)
        self.ring.spend(len(self.terms) * len(factor))
        return Polynomial(self.terms * factor, self.ring)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Polynomial:
        return Polynomial(-self.terms, self.ring)

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __truediv__(self, other: Any) -> Any:
        if isinstance(other, np.ndarray):
            return NotImplemented
        return self._refuse() if isinstance(other, Polynomial) else self * (1 / Exact(other))

    def __pow__(self, exponent: Any) -> Any:
        if isinstance(exponent, np.ndarray):
            return NotImplemented
        degree = Exact(exponent).fraction()
        if degree.denominator != 1 or degree < 0:
            self._refuse()
        power = self.ring.constant(1)
        for _ in range(int(degree)):
            power = power * self
        return power

    def is_zero(self) -> bool:
        return len(self.terms) == 0

    def _refuse(self, *_: Any) -> NoReturn:
        raise Undecided("the claim is not a polynomial in its inputs")

    __lt__ = __le__ = __gt__ = __ge__ = __eq__ = __ne__ = __bool__ = __abs__ = _refuse
    __float__ = __rtruediv__ = __rpow__ = __hash__ = sqrt = exp = log = _refuse

    def __repr__(self) -> str:
        return str(self.terms)
