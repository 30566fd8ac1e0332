"""The rule of each operation whose terms follow from those of its operands alone.

`OF_ENTRIES` has those that act entry by entry, and `OF_ARRAYS` the others. An operation that must
look at the graph around it has its rule in `reading`.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from fractions import Fraction

from instances.errors import Undecided
from verify.engine.checking import functions, long_run, systems
from verify.engine.checking.extremes import extreme, is_positive, magnitude
from verify.engine.checking.orders import entrywise
from verify.engine.checking.recurrences import joined, sliced
from verify.engine.checking.selectors import extreme_of, greedy
from verify.engine.checking.tensors import Tensor, einsum
from verify.engine.checking.terms import Term
from verify.engine.checking.theory import Theory
from verify.engine.graph.nodes import Node
from verify.engine.graph.operations import TABLE
from verify.engine.graph.operations.shapes import axes_in


def _total(function: Callable[..., Term]) -> Callable[..., Term]:
    """Return the rule of a function that is defined everywhere. Of one number, it is one atom."""

    def rule(theory: Theory, *args: Term) -> Term:
        plain = functools.partial(function, theory)
        return entrywise(theory, plain, *args) if any(x.free for x in args) else plain(*args)

    return rule


def _hyperbolic(theory: Theory, x: Term, sign: int) -> Term:
    twice = functions.exponential(theory, x) + functions.exponential(theory, -x) * sign
    return twice * Fraction(1, 2)


def _x_log_y(theory: Theory, x: Term, y: Term) -> Term:
    return x * functions.logarithm(theory, y, ">=" if functions.is_covered(theory, x, y) else ">")


def _on_fixed_axes(x: Node, value: Tensor) -> Tensor:
    if any(axis in value.variables for axis in axes_in(x.params)):
        raise Undecided(f"it takes {x.op} along an axis of open length")
    return value.moved(x.shape, TABLE[x.op].exactly(x, [value.cells]))


def _contracted(x: Node, *values: Tensor) -> Tensor:
    return einsum(str(x.params[0]), *values)


def _determinant(x: Node, matrix: Tensor) -> Tensor:
    if x.shape:
        raise Undecided("it takes the determinants of a stack")
    return Tensor.full(systems.determinant(matrix))


OF_ENTRIES: dict[str, Callable[..., Term]] = {
    "add": lambda theory, x, y: x + y,
    "sub": lambda theory, x, y: x - y,
    "mul": lambda theory, x, y: x * y,
    "neg": lambda theory, x: -x,
    "cast": lambda theory, x: x,
    "div": lambda theory, x, y: x * functions.reciprocal(theory, y),
    "pow": functions.power,
    "sqrt": functions.root,
    "log": functions.logarithm,
    "exp": _total(functions.exponential),
    "abs": _total(magnitude),
    "maximum": _total(lambda theory, *terms: extreme(theory, terms, 1)),
    "minimum": _total(lambda theory, *terms: extreme(theory, terms, -1)),
    "sign": lambda theory, x: is_positive(theory, x)[0] - is_positive(theory, -x)[0],
    "floor": functions.floor,
    "sinh": lambda theory, x: _hyperbolic(theory, x, -1),
    "cosh": lambda theory, x: _hyperbolic(theory, x, 1),
    "tanh": lambda theory, x: (
        1 - functions.reciprocal(theory, functions.exponential(theory, x * 2) + 1) * 2
    ),
    "erfc": lambda theory, x: 1 - functions.bounded(theory, x, "erf"),
    "xlogy": _x_log_y,
    "rel_entr": functions.relative_entropy,
    "ratio": functions.quotient,
}
OF_ENTRIES |= {name: functools.partial(functions.bounded, name=name) for name in functions.BOUNDED}

OF_ARRAYS: dict[str, Callable[..., Tensor]] = {
    "sum": lambda x, value: value.summed(*axes_in(x.params)),
    "max": lambda x, value: extreme_of(value, axes_in(x.params), 1),
    "min": lambda x, value: extreme_of(value, axes_in(x.params), -1),
    "einsum": _contracted,
    "reshape": lambda x, value: value.reshaped(x.shape),
    "transpose": lambda x, value: value.transposed(axes_in(x.params)),
    "broadcast": lambda x, value: value.spread(x.shape),
    "slice": sliced,
    "stack": joined,
    "concatenate": joined,
    "solve": lambda x, matrix, right: systems.solution(matrix, right),
    "det": _determinant,
    "optimal_policy": lambda x, moves, r, gamma: systems.optimal_policy(moves, r, gamma),
    "limiting_matrix": long_run.limiting_matrix,
    "deviation_matrix": long_run.deviation_matrix,
    "choice": lambda x, scores: greedy(scores, len(x.shape) - 1, 1, x.params),
    "cumsum": _on_fixed_axes,
    "cumprod": _on_fixed_axes,
    "prod": _on_fixed_axes,
}
