"""Real constants in a normal form, so that equal ones cancel, which balls never do.

A constant is a rational combination of products of powers of *atoms*: primes, e, logarithms, and
whatever else cannot be taken apart. What cancels formally is zero. Other signs come from balls.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal, TypeAlias

from flint import arb, fmpq

from instances.arithmetic.exact import Exact
from instances.errors import Undecided, Unresolved

_MOST_TERMS = 24
"""A longer sum is replaced by its ball."""
_FACTORED_BITS = 48
LONGEST_BITS = 20_000
"""Of a rational. An iteration can double the length at each step."""


@dataclass(frozen=True)
class _Atom:
    """`exp` and `log` are those of its constant, and a `sum` is its constant, which is positive."""

    kind: Literal["prime", "exp", "log", "sum", "ball"]
    of: Any
    enclosure: Any = field(default=None, compare=False)
    """A ball is known by its identity alone, and is kept here so that no other takes that."""

    def ball(self) -> Any:
        if self.kind in ("prime", "ball"):
            return arb(self.of) if self.kind == "prime" else self.enclosure
        inside = self.of.ball()
        return inside if self.kind == "sum" else getattr(inside, self.kind)()


_Product: TypeAlias = frozenset[tuple[_Atom, Fraction]]
_EMPTY: _Product = frozenset()


def rational(x: Fraction | int) -> Any:
    """Return a fraction as flint's."""
    return fmpq(x.numerator, x.denominator)


def _fraction(x: Any) -> Fraction:
    return Fraction(int(x.p), int(x.q))


def _bounded(x: Any, power: int = 1) -> Any:
    """Return a rational, unless this power of it is too long."""
    if type(x) is fmpq and (x.height_bits() - 1) * abs(power) > LONGEST_BITS:
        raise Undecided("its fractions grow too long")
    return x


class Constant:
    """A real number that does not depend on t."""

    __slots__ = ("terms",)

    def __init__(self, terms: Mapping[_Product, Any]) -> None:
        self.terms = {product: weight for product, weight in terms.items() if weight != 0}

    @classmethod
    def of(cls, value: Any) -> Constant:
        """Return the constant for an integer, or for flint's rational or ball."""
        if isinstance(value, arb):
            return _atom(_Atom("ball", id(value), value))
        return cls({_EMPTY: fmpq(value)})

    @property
    def as_rational(self) -> Any:
        """Flint's rational, or None if the constant is not plainly one."""
        if not self.terms:
            return fmpq(0)
        return self.terms.get(_EMPTY) if len(self.terms) == 1 else None

    def ball(self) -> Any:
        def power(atom: _Atom, exponent: Fraction) -> Any:
            return (Exact(atom.ball()) ** exponent).ball

        parts = (
            math.prod((power(*factor) for factor in product), start=arb(weight))
            for product, weight in self.terms.items()
        )
        return sum(parts, arb(0))

    def exact(self) -> Exact:
        return Exact(self.ball() if self.as_rational is None else self.as_rational)

    def sign(self) -> int:
        """Return -1, 0 or 1, or raise `Unresolved` if the constant is too close to zero."""
        return self.exact().sign()

    def is_zero(self) -> bool:
        """Say whether it cancels, once the sums that it divides by are multiplied out."""
        rest = self
        while len(rest.terms) > 1:
            factors = (factor for product in rest.terms for factor in product)
            divisors = [atom for atom, exponent in factors if atom.kind == "sum" and exponent < 0]
            if not divisors or not rest.ball().contains(0):
                return False
            rest = rest._times(Constant({frozenset({(divisors[0], Fraction(1))}): fmpq(1)}))
        return not rest.terms

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Constant) and self.terms == other.terms

    def __hash__(self) -> int:
        return hash(frozenset(self.terms))

    def __add__(self, other: Constant) -> Constant:
        terms = dict(self.terms)
        for product, weight in other.terms.items():
            terms[product] = terms.get(product, 0) + weight
        return Constant(terms)

    def scaled(self, factor: Any) -> Constant:
        _bounded(factor)
        return Constant(
            {product: _bounded(weight) * factor for product, weight in self.terms.items()}
        )

    def __mul__(self, other: Constant) -> Constant:
        for first, second in ((self, other), (other, self)):
            if (factor := first.as_rational) is not None:
                return second.scaled(factor)
        return self._short()._times(other._short())

    def _short(self) -> Constant:
        return self if len(self.terms) <= _MOST_TERMS else Constant.of(self.ball())

    def _times(self, other: Constant) -> Constant:
        total = ZERO
        for left, x in self.terms.items():
            for right, y in other.terms.items():
                exponents = dict(left)
                for atom, exponent in right:
                    exponents[atom] = exponents.get(atom, 0) + exponent
                total += _product(exponents).scaled(x * y)
        return total

    def _factors(self) -> dict[_Atom, Fraction]:
        """Write a positive constant as a product of powers of positive atoms."""
        if len(self.terms) == 1:
            ((product, weight),) = self.terms.items()
            is_small = weight.height_bits() <= _FACTORED_BITS
            if is_small and all(atom.ball() > 0 for atom, _ in product):
                exponents = dict(product)
                for whole, direction in ((weight.p, 1), (weight.q, -1)):
                    for prime, count in whole.factor():
                        atom = _Atom("prime", int(prime))
                        exponents[atom] = exponents.get(atom, Fraction(0)) + direction * int(count)
                return exponents
        return {_Atom("sum", self): Fraction(1)}

    def __pow__(self, exponent: Fraction) -> Constant:
        """Return a power. The constant is not zero, and is positive unless the power is whole."""
        if exponent.denominator == 1 and self.as_rational is not None:
            return Constant.of(_bounded(self.as_rational, int(exponent)) ** int(exponent))
        if self.sign() < 0:
            return (self.scaled(-1) ** exponent).scaled(-1 if exponent % 2 else 1)
        return _product({atom: own * exponent for atom, own in self._factors().items()})

    def log(self) -> Constant:
        """Return the logarithm of a positive constant."""
        total = ZERO
        for atom, exponent in self._factors().items():
            inside = atom.of if atom.kind == "sum" else _atom(atom)
            logarithm = atom.of if atom.kind == "exp" else _atom(_Atom("log", inside))
            total += logarithm.scaled(rational(exponent))
        return total

    def exp(self) -> Constant:
        total = ONE
        for product, weight in self.terms.items():
            base = _atom(_Atom("exp", Constant({product: fmpq(1)})))
            if len(product) == 1:
                ((atom, exponent),) = product
                base = atom.of if atom.kind == "log" and exponent == 1 else base
            total *= base ** _fraction(weight)
        return total


def _atom(atom: _Atom) -> Constant:
    return _product({atom: Fraction(1)})


def _product(exponents: Mapping[_Atom, Fraction]) -> Constant:
    """Return a product of powers, with the whole powers of its primes and sums multiplied out."""
    weight, kept, sums = fmpq(1), {}, list[Constant]()
    for atom, exponent in exponents.items():
        whole = math.floor(exponent)
        if atom.kind == "prime":
            weight, exponent = weight * _bounded(fmpq(atom.of), whole) ** whole, exponent - whole
        elif atom.kind == "sum" and whole > 0:
            if whole > _MOST_TERMS:
                raise Unresolved("a sum of constants is raised to too high a power")
            sums, exponent = sums + [atom.of] * whole, exponent - whole
        if exponent:
            kept[atom] = exponent
    return functools.reduce(Constant._times, sums, Constant({frozenset(kept.items()): weight}))


ZERO, ONE = Constant({}), Constant.of(1)
