"""The roots of a characteristic polynomial, with care for those that cluster."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
from flint import arb, ctx, fmpq, fmpq_poly

from instances.arithmetic.conversion import Array
from instances.arithmetic.exact import Exact
from instances.errors import Undecided, Unresolved

_FEW_ROOTS = 8
"""FLINT is quick on so many. On a tight cluster of 30 it does not end in a quarter of an hour."""
_MOST_IN_A_CLUSTER, _MOST_BITS, _TIGHT = 16, 2_048, 1e-12


def complex_roots(factor: Any, floats: Array) -> list[Any]:
    """Return the roots of an irreducible polynomial, which are roughly among the floats.

    A real root has an imaginary part of exactly 0. A large, tight cluster raises `Undecided`.
    """
    if factor.degree() > _MOST_IN_A_CLUSTER and factor.numer().height_bits() > _MOST_BITS:
        crowd = np.isclose(floats[:, None], floats, rtol=_TIGHT, atol=0).sum(axis=1).max()
        if crowd > _MOST_IN_A_CLUSTER:
            why = f"{crowd} eigenvalues nearly coincide, and cannot be told apart in time"
            raise Undecided(why)
    return [root for root, _ in factor.complex_roots()]


def real_roots(polynomial: Any) -> list[Any]:
    """Return the roots, ascending, of a polynomial that has only real ones; rationals exactly."""
    roots = []
    for factor, multiplicity in polynomial.factor()[1]:
        if factor.degree() == 1:
            found = [-factor[0] / factor[1]]
        elif factor.degree() <= _FEW_ROOTS:
            found = [root.real for root, _ in factor.complex_roots()]
        else:
            found = list(_bisected(factor))
        roots += found * multiplicity
    return sorted(roots, key=Exact)


def _count_above(polynomial: Any, x: Any) -> int:
    """Count the roots above x by Descartes' rule, which is exact when every root is real."""
    signs = [c > 0 for c in polynomial(fmpq_poly([x, 1])).numer().coeffs() if c]
    return sum(a != b for a, b in itertools.pairwise(signs))


def _bisected(polynomial: Any) -> Iterator[Any]:
    """Yield a ball around each root. All must be real and irrational, so no midpoint is one."""
    degree = polynomial.degree()
    total, pairs = (polynomial[degree - k] / polynomial[degree] for k in (1, 2))
    squares = total**2 - 2 * pairs  # the sum of the roots' squares
    reach = fmpq(2) ** ((squares.p.bit_length() - squares.q.bit_length()) // 2 + 1)
    pending = [(-reach, degree, reach, 0)]
    while pending:
        low, above_low, high, above_high = pending.pop()
        if above_low - above_high == 1:
            yield _narrowed(polynomial, low, high)
        elif above_low > above_high:
            if _is_narrow(low, high):
                raise Unresolved("two eigenvalues are too close to order")
            middle = (low + high) / 2
            above = _count_above(polynomial, middle)
            pending += [(low, above_low, middle, above), (middle, above, high, above_high)]


def _is_narrow(low: Any, high: Any) -> bool:
    return bool((high - low) * 2**ctx.prec <= abs(low + high))


def _narrowed(polynomial: Any, low: Any, high: Any) -> Any:
    """Return a ball, of the working precision, around the one root between two rationals."""
    rises = polynomial(high) > 0
    while not _is_narrow(low, high):
        middle = (low + high) / 2
        low, high = (low, middle) if (polynomial(middle) > 0) == rises else (middle, high)
    return arb(low).union(arb(high))
