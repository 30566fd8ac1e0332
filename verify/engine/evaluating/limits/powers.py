"""A^n x in closed form, where the entries of A and the exponent n may be germs.

The vector satisfies a polynomial in A. If that splits, Newton's interpolation of z^n at its roots
gives the power as a short sum.
"""

import math
from typing import Any

import numpy as np

from instances.arithmetic import Array
from instances.arithmetic.elimination import echelon
from instances.arithmetic.germs import Germ
from instances.errors import Undecided


def _annihilator(matrix: Array, vector: Array) -> list[Any]:
    """Return the least monic polynomial p with p(A) x = 0, from its highest coefficient down."""
    orbit = [vector]
    for _ in vector:
        orbit.append(matrix @ orbit[-1])
    rows, pivots, _ = echelon(np.transpose(orbit))
    return [Germ.of(1), *-rows[::-1, len(pivots)]]


def _roots(polynomial: list[Any], guesses: list[Any]) -> list[Any]:
    """Return all the roots, with equal ones as one object and side by side."""
    roots: list[Any] = []
    for guess in guesses:
        while len(polynomial) > 1:
            *quotient, rest = np.frompyfunc(lambda x, y, z=guess: x * z + y, 2, 1).accumulate(
                np.array(polynomial, dtype=object)
            )
            if rest != 0:
                break
            roots, polynomial = [*roots, guess], quotient
    if len(polynomial) == 2:
        return [*roots, -polynomial[1]]
    if len(polynomial) == 3:
        middle = -polynomial[1] / 2
        if (square := middle * middle - polynomial[2]) >= 0:
            return [*roots, middle - square.sqrt(), middle + square.sqrt()]
    if len(polynomial) > 1:
        raise Undecided("the eigenvalues of its recurrence have no closed form")
    return roots


def _power(base: Germ, n: Germ) -> Any:
    if base >= 0 or n.is_rational:
        return base**n
    size = (-base) ** n
    if size.limit() is None or size.limit() != 0:
        raise Undecided("its recurrence oscillates")
    return size.at_most_of_its_order()


def _divided_difference(nodes: list[Any], n: Germ) -> Any:
    first, last, degree = nodes[0], nodes[-1], len(nodes) - 1
    if first is last or first == last:
        ways = math.prod((n - j for j in range(degree)), start=Germ.of(1)) / math.factorial(degree)
        return ways * _power(first, n - degree)
    return (_divided_difference(nodes[1:], n) - _divided_difference(nodes[:-1], n)) / (last - first)


def power_times(matrix: Array, vector: Array, n: Any) -> Array:
    """Return A^n x, for a whole n that exceeds the length of x. Raises `Undecided`."""
    guesses = [Germ.of(x) for x in (1, 0, *np.diagonal(matrix))]
    roots, total = _roots(_annihilator(matrix, vector), guesses), 0 * vector
    for count, root in enumerate(roots, 1):
        total = total + _divided_difference(roots[:count], Germ.of(n)) * vector
        vector = matrix @ vector - root * vector
    return total
