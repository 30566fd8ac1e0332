"""cvxpy's atoms that are not affine, each on exact numbers and as rows and cones.

A convex atom becomes an unknown that is at least its value, and a concave one at most. cvxpy's
rules for composing them are what makes that exact.
"""

import functools
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from instances.arithmetic import Array, Exact, as_written, larger, smaller
from instances.errors import Undecided
from verify.engine.evaluating.exact_copy.convex.forms import ONE, Conic, Form, Number, total
from verify.engine.graph.operations.entrywise import exp, log, relative_entropy, sqrt


class Atom(NamedTuple):
    """An atom's exact value, and the form that bounds it in a program.

    Both are given the entries from which one entry of the result is made.
    """

    value: Callable[..., Number]
    bound: Callable[..., Form]


def _squares(program: Conic, xs: tuple[Form, ...], over: Form = ONE) -> Form:
    return total(program.above_cone("square", x, over) for x in xs)


def _length(program: Conic, *xs: Form) -> Form:
    bound = program.unknown()
    program.nonpositive.append(_squares(program, xs, bound) - bound)
    return bound


def _root(program: Conic, x: Form) -> Form:
    bound = program.unknown()
    program.nonpositive.append(_squares(program, (bound,)) - x)
    return bound


def _logarithm(program: Conic, x: Form) -> Form:
    return -program.above_cone("entropy", ONE, x)


def _exponential(program: Conic, x: Form) -> Form:
    bound = program.unknown()
    program.nonpositive.append(x - _logarithm(program, bound))
    return bound


def _log_sum_exp(program: Conic, *xs: Form) -> Form:
    bound = program.unknown()
    program.nonpositive.append(total(_exponential(program, x - bound) for x in xs) - ONE)
    return bound


_GREATEST = Atom(lambda *xs: functools.reduce(larger, xs), lambda p, *xs: p.above(xs))
_LEAST = Atom(lambda *xs: functools.reduce(smaller, xs), lambda p, *xs: -p.above(-x for x in xs))
_SIZES = Atom(lambda *xs: sum(map(abs, xs)), lambda p, *xs: total(p.above((x, -x)) for x in xs))

ON_EACH_ENTRY = {
    "abs": _SIZES,
    "maximum": _GREATEST,
    "minimum": _LEAST,
    "exp": Atom(exp, _exponential),
    "log": Atom(log, _logarithm),
    "log1p": Atom(lambda x: log(1 + x), lambda p, x: _logarithm(p, ONE + x)),
    "entr": Atom(
        lambda x: -relative_entropy(x, Exact(1)), lambda p, x: -p.above_cone("entropy", x, ONE)
    ),
    "rel_entr": Atom(relative_entropy, lambda p, x, y: p.above_cone("entropy", x, y)),
    "kl_div": Atom(
        lambda x, y: relative_entropy(x, y) - x + y,
        lambda p, x, y: p.above_cone("entropy", x, y) - x + y,
    ),
    "power 1": Atom(lambda x: x, lambda p, x: x),
    "power 2": Atom(lambda x: x * x, lambda p, x: _squares(p, (x,))),
    "power 1/2": Atom(sqrt, _root),
    "power -1": Atom(lambda x: 1 / x, lambda p, x: p.above_cone("square", ONE, x)),
}
ALONG_AN_AXIS = {
    "max": _GREATEST,
    "min": _LEAST,
    "norm1": _SIZES,
    "norm_inf": Atom(
        lambda *xs: _GREATEST.value(*map(abs, xs)), lambda p, *xs: p.above((*xs, *(-x for x in xs)))
    ),
    "pnorm 2": Atom(lambda *xs: sqrt(sum(x * x for x in xs)), _length),
    "log_sum_exp": Atom(lambda *xs: log(sum(map(exp, xs))), _log_sum_exp),
    "quad_over_lin": Atom(
        lambda *xs: sum(x * x for x in xs[:-1]) / xs[-1],
        lambda p, *xs: _squares(p, xs[:-1], xs[-1]),
    ),
}


def name_of(atom: Any) -> str:
    """Return an atom's name in the tables, which for a power or a norm ends in its exponent."""
    name = type(atom).__name__.lower().removesuffix("approx")
    if name not in ("power", "pnorm"):
        return name
    exponent = getattr(atom.p, "value", atom.p)
    return f"{name} {exponent if isinstance(exponent, Fraction) else as_written(float(exponent))}"


def sum_of_the_largest(count: Number) -> Atom:
    """Return the atom that adds up so many of its largest entries."""

    def bound(program: Conic, *xs: Form) -> Form:
        level = program.unknown()
        return level.times(count) + total(program.above((x - level, Form())) for x in xs)

    def value(*xs: Number) -> Number:
        return _LEAST.value(*(count * y + sum(larger(x - y, 0) for x in xs) for y in xs))

    return Atom(value, bound)


def quadratic_form(matrix: Array) -> Atom:
    """x' M x, as the weighted squares of the factorisation L D L'."""

    def bound(program: Conic, *xs: Form) -> Form:
        rest, squares = (matrix + matrix.T) / 2, []
        for k in range(len(xs)):
            if not (pivot := rest[k, k]) and not any(rest[k]):
                continue
            if not pivot * np.trace(matrix) > 0:
                raise Undecided("the matrix of quad_form is semidefinite only to within rounding")
            combined = total(x.times(weight / pivot) for x, weight in zip(xs, rest[k], strict=True))
            squares.append(_squares(program, (combined,)).times(pivot))
            rest = rest - np.outer(rest[k], rest[k]) / pivot
        return total(squares)

    return Atom(lambda *xs: np.array(xs) @ matrix @ np.array(xs), bound)
