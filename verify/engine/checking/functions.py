"""What is known of quotients, roots, exponentials and logarithms, entry by entry.

Each function demands that its operands lie in its domain, so a proof shows that the claim is
defined too. The one analytic fact is `tangent`, which is log u <= u - 1.
"""

import math
from collections.abc import Iterable
from fractions import Fraction

from flint import fmpz

from instances.errors import Undecided
from verify.engine.checking.coefficients import Ratio, as_fraction
from verify.engine.checking.terms import Factor, Monomial, Term, bound_in
from verify.engine.checking.theory import Theory

_MOST_POWER = 8
_MOST_FACTORED = 10**12


def named(theory: Theory, x: Term) -> Term:
    """Return one atom that equals the term."""

    def describe(name: Term, value: Term) -> None:
        name.atom.nonnegative, name.atom.positive = value.is_nonnegative(), value.is_positive()
        theory.know(name - value, "=", "definition", name.atom)

    return x if x.factor or not x else theory.defined("name", [x], describe)


def _as_product(theory: Theory, x: Term, relation: str) -> tuple[Ratio, Monomial]:
    """Write a term that is known to be ">" or ">=" 0 as a positive scalar times such atoms."""

    def has_sign(factor: Factor) -> bool:
        atom = theory.atoms[factor[0]]
        return atom.positive if relation == ">" else atom.nonnegative

    (first, c), *others = x.parts.items()
    if (
        not others
        and not bound_in(first)
        and all(map(has_sign, first))
        and theory.region.is_positive(c)
    ):
        return c, first
    rest, common = x, list[Factor]()
    for factor in first:
        if (
            theory.atoms[factor[0]].positive
            and not bound_in([factor])
            and all(factor in m for m in rest.parts)
        ):
            rest, common = rest * _inverse(theory, factor), [*common, factor]
    scale = theory.region.one * abs(rest.parts[min(rest.parts)].number or Fraction(1))
    name = named(theory, rest * scale**-1)
    assert name.factor is not None
    if _is_diagonal(name.factor):
        raise Undecided("it divides by, or takes the logarithm of, a diagonal")
    name.atom.nonnegative = True
    name.atom.positive |= relation == ">"
    return scale, (*common, name.factor)


def _is_diagonal(factor: Factor) -> bool:
    """Say whether an index is repeated, so that what holds of it may not hold of its whole atom."""
    return len(set(factor[1:])) < len(factor) - 1


def _inverse(theory: Theory, factor: Factor) -> Term:
    """Return 1 over an atom that is never zero."""
    atom = theory.atoms[factor[0]]
    if not atom.positive and _is_diagonal(factor):
        raise Undecided("it divides by a diagonal")
    if atom.inverse is None:
        other = theory.new_atom("reciprocal", atom.variables)
        other.args = (theory.term(atom),)
        other.nonnegative = other.positive = atom.positive
        atom.inverse, other.inverse = other.number, atom.number
        if atom.kind == "name":
            theory.know(theory.term(other) * atom.args[0] - 1, "=", "reciprocal", other)
    return theory.product([(atom.inverse, *factor[1:])])


def _product(theory: Theory, terms: Iterable[Term]) -> Term:
    return math.prod(terms, start=theory.one)


def reciprocal(theory: Theory, x: Term) -> Term:
    """Return 1 / x, or raise `Undecided` unless x is shown never to be zero."""
    if x.scalar is not None and theory.region.sign(x.scalar).strict:
        return theory.constant(x.scalar**-1)
    if ("not zero", theory.key_of([x])) in theory.made and not x.is_nonnegative():
        return _inverse(theory, named(theory, x).factor or ())
    sign = -1 if (-x).is_nonnegative() else 1
    if len(x.parts) == 1 and not bound_in(*x.parts):
        _ask_of_each_factor(theory, x)
    theory.require(x * sign, ">", "that a divisor is never zero")
    c, factors = _as_product(theory, x * sign, ">")
    return _product(theory, (_inverse(theory, f) for f in factors)) * c**-1 * sign


def _ask_of_each_factor(theory: Theory, x: Term) -> None:
    for factor in next(iter(x.parts)):
        theory.shows(theory.product([factor]), ">")


def power(theory: Theory, x: Term, exponent: Term) -> Term:
    """Return x to a power: a product for a small whole or half one, and else exp or an atom."""
    n = exponent.scalar.number if exponent.scalar is not None else None
    if (
        n is not None
        and n.denominator <= 2
        and (abs(n) <= _MOST_POWER or x.scalar is not None)
        and abs(n) < 200
    ):
        base = x if n >= 0 else reciprocal(theory, x)
        whole = _product(theory, [base] * int(abs(n)))
        return whole if n.denominator == 1 else whole * root(theory, base)
    if theory.shows(x, ">"):
        return exponential(theory, exponent * logarithm(theory, x))
    theory.require(x, ">=", "that the base of a power is not negative")
    theory.require(exponent, ">=", "that the exponent of a power is not negative")
    whole = theory.one  # x^(H + 1) and x^H are both written by the least power that they can be
    for _ in range(_MOST_POWER):
        if theory.is_known(exponent - 1, ">="):
            exponent, whole = exponent - 1, whole * x
    return whole * theory.defined("power", [x, exponent], lambda *terms: _of_power(theory, *terms))


def _of_power(theory: Theory, result: Term, base: Term, exponent: Term) -> None:
    result.atom.nonnegative = True
    if theory.shows(1 - base, ">="):
        theory.know(1 - result, ">=", "power", result.atom)


def root(theory: Theory, x: Term) -> Term:
    """Return the square root of x, which must be shown not to be negative."""

    def describe(result: Term, value: Term) -> None:
        result.atom.nonnegative, result.atom.positive = True, theory.shows(value, ">")
        theory.know(result * result - value, "=", "root", result.atom)
        monomial = next(iter(value.parts), ())
        if len(monomial) == 2 and not bound_in(monomial):
            a, b = (theory.product([factor]) for factor in monomial)
            if a.is_nonnegative() and b.is_nonnegative() and not a * b - value:
                theory.know(a + b - result * 2, ">=", "means", result.atom)

    theory.require(x, ">=", "that what stands under a root is not negative")
    n = x.scalar.number if x.scalar is not None else None
    if n is not None and (exact := exact_root(n)) is not None:
        return theory.constant(exact)
    return theory.defined("sqrt", [x], describe)


def exact_root(x: Fraction) -> Fraction | None:
    """Return the square root of a fraction, if it is a fraction too."""
    guess = Fraction(math.isqrt(abs(x.numerator)), math.isqrt(x.denominator))
    return guess if guess**2 == x else None


def exponential(theory: Theory, x: Term) -> Term:
    """Return exp(x) as a product, with one factor for each summand of x."""
    pieces = (
        (Ratio(theory.region.ring.term(1, powers), c.bottom), as_fraction(number), monomial)
        for monomial, c in x.parts.items()
        for powers, number in c.top.terms()
    )
    return _product(theory, (_exponential_of_one(theory, *piece) for piece in pieces))


def _exponential_of_one(theory: Theory, c: Ratio, number: Fraction, monomial: Monomial) -> Term:
    def describe(result: Term, value: Term) -> None:
        result.atom.nonnegative = result.atom.positive = True
        for side in (1, -1):
            if theory.is_known(value * side, ">="):
                theory.know((result - 1) * side, ">=", "monotone exp", result.atom)
        if number.denominator == 2:
            whole = exponential(theory, value * 2)
            theory.know(whole - result * result, "=", "halved exp", result.atom)

    times = abs(number.numerator) if abs(number.numerator) <= _MOST_POWER else 1
    exponent = theory.product(monomial) * c * (abs(number) / times)
    if exponent.factor and exponent.atom.kind == "log" and exponent.atom.args[0].is_positive():
        base = theory.at(exponent.factor, exponent.atom.args[0])
    else:
        base = theory.defined("exp", [exponent], describe)
    return _product(theory, [base if number > 0 else reciprocal(theory, base)] * times)


def logarithm(theory: Theory, x: Term, relation: str = ">") -> Term:
    """Return log(x) as a sum. With ">=", x may be zero, and its logarithm is then any number."""
    if relation == ">" and len(x.parts) == 1 and not bound_in(*x.parts):
        _ask_of_each_factor(theory, x)
    theory.require(x, ">" if relation == ">" else ">=", "that a logarithm's argument is positive")
    if not x:
        return x
    c, factors = _as_product(theory, x, ">" if theory.is_known(x, ">") else ">=")
    return sum((_log_of_atom(theory, f) for f in factors), _log_of_scalar(theory, c))


def _plain_log(theory: Theory, x: Term) -> Term:
    def describe(result: Term, value: Term) -> None:
        result.atom.nonnegative = theory.is_known(value - 1, ">=")
        result.atom.positive = theory.is_known(value - 1, ">")

    return theory.defined("log", [x], describe)


def _log_of_atom(theory: Theory, factor: Factor) -> Term:
    atom = theory.atoms[factor[0]]
    if atom.kind == "exp":
        return theory.at(factor, atom.args[0])
    if atom.kind == "reciprocal" and atom.inverse:
        return -_log_of_atom(theory, (atom.inverse, *factor[1:]))
    return theory.at(factor, _plain_log(theory, theory.term(atom)))


def _log_of_scalar(theory: Theory, c: Ratio) -> Term:
    content, factors = c.factors()
    signs = [theory.region.sign(Ratio(f)) for f, _ in factors]
    if not all(sign.strict and sign.direction for sign in signs):
        return _plain_log(theory, theory.constant(c))
    parts = [(Ratio(f * sign.direction), n) for (f, n), sign in zip(factors, signs, strict=True)]
    parts += [(c.of(prime), n) for prime, n in primes_of(abs(content))]
    return sum((_plain_log(theory, theory.constant(x)) * n for x, n in parts), theory.zero)


def primes_of(x: Fraction) -> list[tuple[int, int]]:
    """Return whole numbers with powers whose product is x: its primes, unless it is large."""
    return [
        (int(prime), sign * int(n))
        for whole, sign in ((x.numerator, 1), (x.denominator, -1))
        for prime, n in (fmpz(whole).factor() if whole < _MOST_FACTORED else [(whole, 1)])
    ]


def quotient(theory: Theory, top: Term, bottom: Term) -> Term:
    """Return top / bottom where the bottom is not zero, and 0 where it is."""

    def describe(result: Term, above: Term, below: Term) -> None:
        result.atom.nonnegative = theory.shows(above, ">=") and theory.shows(below, ">=")
        if result.atom.nonnegative:
            theory.know(above - result * below, ">=", "quotient", result.atom)

    if theory.shows(bottom, ">"):
        return top * reciprocal(theory, bottom)
    return theory.defined("quotient", [top, bottom], describe)


def is_covered(theory: Theory, top: Term, bottom: Term) -> bool:
    """Say whether the top is known to be zero wherever the bottom is."""
    if ("covered", theory.key_of([top, bottom])) in theory.made or theory.is_known(bottom, ">"):
        return True
    (below, c), *others = bottom.parts.items() or [((), theory.region.one * 0)]
    if others or bound_in(below) or not theory.region.sign(c).strict:
        return not top

    def is_matched(zero: Factor, above: Monomial) -> bool:
        pairs = ([theory.product([f]), theory.product([zero])] for f in above if not bound_in([f]))
        return zero in above or any(
            ("covered", theory.key_of(pair)) in theory.made for pair in pairs
        )

    zeros = [f for f in below if not theory.atoms[f[0]].positive]
    return all(is_matched(zero, above) for zero in zeros for above in top.parts)


def assume_covered(theory: Theory, top: Term, bottom: Term) -> None:
    """Take it as a fact that the top is zero wherever the bottom is."""
    if not is_covered(theory, top, bottom):
        theory.made["covered", theory.key_of([top, bottom])] = True
        ratio = quotient(theory, top, bottom)
        theory.know(ratio * bottom - top, "=", "covering", ratio.atom if ratio.factor else None)


def relative_entropy(theory: Theory, p: Term, q: Term) -> Term:
    """Return p log(p / q), which is its value wherever q covers p."""
    theory.shows(q, ">")
    return p * (logarithm(theory, p, ">=") - logarithm(theory, q, ">="))


def tangent(theory: Theory, p: Term, q: Term) -> Term:
    """Return p log(p / q) - p + q, which is never negative."""
    if not is_covered(theory, p, q):
        raise Undecided("a logarithm may be infinite")
    return relative_entropy(theory, p, q) - p + q


_RANGES = {"sin": (-1, 1), "cos": (-1, 1), "erf": (-1, 1), "ndtr": (0, 1), "arctan": (-2, 2)}
BOUNDED = tuple(_RANGES)


def bounded(theory: Theory, x: Term, name: str) -> Term:
    """Return a function of which only the range is a fact. Intervals know more of it."""

    def describe(result: Term, value: Term) -> None:
        theory.know(result - _RANGES[name][0], ">=", "range", result.atom)
        theory.know(_RANGES[name][1] - result, ">=", "range", result.atom)

    return theory.defined(name, [x], describe)


def floor(theory: Theory, x: Term) -> Term:
    """Return an atom that is at most x, and above x - 1."""

    def describe(result: Term, value: Term) -> None:
        result.atom.nonnegative = value.is_nonnegative()
        theory.know(value - result, ">=", "floor", result.atom)
        theory.know(result + 1 - value, ">", "floor", result.atom)

    return theory.defined("floor", [x], describe)
