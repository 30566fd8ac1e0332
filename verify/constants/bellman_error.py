"""The family of Section 5.1 of "The Role of Inherent Bellman Error in Offline RL with Linear
Function Approximation", with L levels and eps = 1 / L^2."""

import functools

import sympy
from sympy import Matrix, Rational, simplify, sqrt

from instances.families.bellman_error import R
from verify.constants.evaluation import Formula, Quantity, check_range, quantity

L, level = sympy.symbols("L ell", positive=True, integer=True)
alpha, eps = 1 / sqrt(2), 1 / L**2


def _over_levels(term: Formula) -> Formula:
    return sympy.factor(sympy.summation(term, (level, 1, L)) / L)


def _norm(mean: Formula, data: list[Formula]) -> Formula:
    """In n Sigma^+, where each of the features `data` makes up a third of the samples."""
    gram = sum((phi * phi.T / 3 for phi in data), sympy.zeros(2))
    return sympy.factor(sqrt(sympy.factor((mean.T * gram.pinv() * mean)[0])))


@functools.cache
def formulas() -> dict[str, Formula]:
    sign = sympy.Symbol("s", real=True)  # 1 - 2 b_rew
    theta = Matrix([sign, Rational(1, R)])
    at_s, at_t = alpha * Matrix([0, level * eps]), alpha * Matrix([1, level * eps])
    comparator = _over_levels(theta.dot(at_s))
    cautious = (comparator + _over_levels(theta.dot(at_t) + theta.dot(-at_t)) / 2) / 2
    logged = at_s.subs(level, L)
    first = _norm(alpha * Matrix([1, 1]), [alpha * Matrix([1, 0]), alpha * Matrix([0, 1])])
    second = _norm(Matrix([0, _over_levels(at_s[1])]), [logged])
    reveals = sympy.Ne(*(theta.dot(logged).subs(sign, s) for s in (1, -1)))
    return {
        "minimax_gap": simplify(comparator - cautious),
        "gap_printed": alpha * sqrt(eps) / (16 * R),
        "comparator_value": comparator,
        "coverage": first + second,
        "kl": sympy.Piecewise((sympy.oo, reveals), (0, True)),
    }


_NOTES = {
    "gap_printed": "the least of the three cases in the proof of Lemma 5.3",
    "coverage": "with a pseudo-inverse at the second step",
    "kl": "every member gives the same data",
}


def values(levels: int) -> dict[str, Quantity]:
    check_range("The number of levels", levels, 1, 1e18)
    return {
        name: quantity(f, {"L": levels}, _NOTES.get(name, "")) for name, f in formulas().items()
    }
