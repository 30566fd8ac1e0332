"""Polynomials with rational coefficients, for proving an identity in every entry at once."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any, NoReturn

import numpy as np
from flint import fmpq, fmpq_mpoly_ctx

from instances.arithmetic.exact import Exact
from instances.arithmetic.tape import refuse


class Ring:
    """A supply of symbols, with a limit on the work that may be spent on them."""

    def __init__(self, capacity: int, *, work: int) -> None:
        self._context = fmpq_mpoly_ctx.get(("x", max(capacity, 1)), "lex")
        self._unused = iter(self._context.gens())
        self.issued: list[Polynomial] = []
        self._named: dict[Hashable, Polynomial] = {}
        self.work_left, self.has_arrays = work, False

    def constant(self, number: Any) -> Polynomial:
        rational = Exact(number)
        if not rational.is_rational:
            refuse("a coefficient is irrational")
        return Polynomial(self._context.constant(rational.value), self, hollow=not rational)

    def symbol(self, key: Hashable | None = None) -> Polynomial:
        """A fresh symbol, or the same one again for the same key."""
        if key in self._named:
            return self._named[key]
        generator = next(self._unused, None)
        if generator is None:
            refuse("the proof needs too many symbols")
        symbol = Polynomial(generator, self)
        self.issued.append(symbol)
        if key is not None:
            self._named[key] = symbol
        return symbol

    def symbols(self, shape: tuple[int, ...]) -> Any:
        table = np.empty(shape, dtype=object)
        self.has_arrays |= bool(shape)
        for index in np.ndindex(shape):
            table[index] = self.symbol()
        return table

    def spend(self, terms: int) -> None:
        self.work_left -= max(terms, 1)
        if self.work_left < 0:
            refuse("the polynomials grew too large")


class Polynomial:
    """A polynomial in a ring's symbols.

    It has ring operations only: a branch on its value would prove just one side of the branch.
    """

    __slots__ = ("hollow", "ring", "terms")

    def __init__(self, terms: Any, ring: Ring, *, hollow: bool = False) -> None:
        self.terms, self.ring = terms, ring
        self.hollow = hollow
        """It is zero by construction, as 0 * x and x - x are, and not because terms cancelled."""

    def _in_ring(self, other: Any) -> Polynomial:
        return other if isinstance(other, Polynomial) else self.ring.constant(other)

    def __add__(self, other: Any) -> Any:
        if isinstance(other, np.ndarray):
            return NotImplemented
        term = self._in_ring(other)
        return Polynomial(self.terms + term.terms, self.ring, hollow=self.hollow and term.hollow)

    def __mul__(self, other: Any) -> Any:
        if isinstance(other, np.ndarray):
            return NotImplemented
        factor = self._in_ring(other)
        self.ring.spend(len(self.terms) * len(factor.terms))
        hollow = self.hollow or factor.hollow
        return Polynomial(self.terms * factor.terms, self.ring, hollow=hollow)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Polynomial:
        return Polynomial(-self.terms, self.ring, hollow=self.hollow)

    def __pos__(self) -> Polynomial:
        return self

    def __sub__(self, other: Any) -> Any:
        if other is self and not self.ring.has_arrays:  # in A - A.T, the entries meet by chance
            return self * 0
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
        if isinstance(exponent, Polynomial):
            self._refuse()
        degree = Exact(exponent).fraction()
        if degree.denominator != 1 or degree < 0:
            self._refuse()
        power = self.ring.constant(1)
        for _ in range(int(degree)):
            power = power * self
        return power

    def is_zero(self) -> bool:
        return len(self.terms) == 0

    def at(self, values: Sequence[Exact]) -> Exact:
        """Its value, given those of the ring's first symbols. The others must not occur in it."""
        spare = self.terms.context().nvars() - len(values)
        return Exact(self.terms(*(x.value for x in values), *[fmpq(0)] * spare))

    def _refuse(self, *_: Any) -> NoReturn:
        refuse("the claim is not a polynomial in its inputs")

    __lt__ = __le__ = __gt__ = __ge__ = __eq__ = __ne__ = __bool__ = __abs__ = _refuse
    __float__ = __rtruediv__ = __rpow__ = __hash__ = sqrt = exp = log = _refuse
    __int__ = __index__ = __round__ = __floor__ = __ceil__ = __trunc__ = _refuse
    __floordiv__ = __rfloordiv__ = __mod__ = __rmod__ = _refuse

    def __repr__(self) -> str:
        return str(self.terms)
