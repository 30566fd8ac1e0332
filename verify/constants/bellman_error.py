"""The family of Section 5.1 of "The Role of Inherent Bellman Error in Offline RL with Linear
Function Approximation", with L levels and eps = 1 / L^2."""

import functools
from itertools import combinations

import sympy
from sympy import Matrix, Rational, simplify, sqrt

from instances.families.bellman_error import R
from verify.constants.evaluation import Formula, Quantity, check_range, quantity

L, level = sympy.symbols("L ell", positive=True, integer=True)
bits = sympy.Symbol("k", nonnegative=True, integer=True)
alpha, eps = 1 / sqrt(2), 1 / L**2


def _over_levels(term: Formula) -> Formula:
    return sympy.factor(sympy.summation(term, (level, 1, L)) / L)


def _norm(mean: Formula, data: list[Formula]) -> Formula:
    """In n Sigma^+, where each of the features `data` makes up a third of the samples."""
    gram = sum((phi * phi.T / 3 for phi in data), sympy.zeros(2))
    return sympy.factor(sqrt(sympy.factor((mean.T * gram.pinv() * mean)[0])))


@functools.cache
def true_error() -> Formula:
    """The inherent Bellman error of a member with k of its b_(l, e) set.

    A shifted level moves the best score by at most alpha eps |theta_2|, and theta = (0, 1 / alpha)
    attains that at every level at once. Only one first-step pair sees it. By duality, the residual
    is that change times the greatest weight on the pair in a linear dependency of l1 norm 1.
    """
    theta = Matrix([0, 1 / alpha])
    scores = [theta.dot(alpha * Matrix([1, x * eps])) for x in (level, level - 1)]
    change = bits * (scores[0] - scores[1]) / (2 * L)
    shifted, others = Matrix([1, -1]), [Matrix([1, 0]), Matrix([0, 1]), Matrix([1, 1])]
    circuits = (Matrix.hstack(shifted, *two).nullspace()[0] for two in combinations(others, 2))
    return sympy.factor(2 * change * max(abs(c[0]) / c.norm(1) for c in circuits))


@functools.cache
def formulas() -> dict[str, Formula]:
    """Return the constants as formulas, by name."""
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
        "bellman_error": sympy.factor(true_error().subs(bits, 2 * L)),
        "kl": sympy.Piecewise((sympy.oo, reveals), (0, True)),
    }


_NOTES = {
    "gap_printed": "the least of the three cases in the proof of Lemma 5.3",
    "coverage": "with a pseudo-inverse at the second step",
    "bellman_error": "the true error of the worst member, against the nominal 1 / L^2",
    "kl": "every member gives the same data",
}


def values(levels: int) -> dict[str, Quantity]:
    """Return the constants at these parameters, by name."""
    check_range("The number of levels", levels, 1, 1e18)
    return {
        name: quantity(f, {"L": levels}, _NOTES.get(name, "")) for name, f in formulas().items()
    }
