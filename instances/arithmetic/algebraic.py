"""Terms of sympy, for a proof at every value and size at once."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import sympy

from instances.arithmetic.exact import Exact
from instances.arithmetic.polynomial import Polynomial
from instances.errors import Undecided


def term_of(x: Any) -> Any:
    return x.terms if isinstance(x, Algebraic) else sympy.Rational(Exact(x).fraction())


def _operation(operation: Callable[[Any, Any], Any], *, reflected: bool = False) -> Any:
    def method(self: Algebraic, other: Any) -> Algebraic:
        left, right = (term_of(other), self.terms) if reflected else (self.terms, term_of(other))
        return Algebraic(operation(left, right))

    return method


def _scaled(x: Any, y: Any) -> Any:
    if x.is_Matrix and y.is_Matrix:  # NumPy would multiply entries, and sympy matrices
        raise Undecided("matrices of symbolic size are multiplied with @")
    return x * y


def _of_scalars(function: Callable[..., Any]) -> Callable[..., Any]:
    def checked(*terms: Any) -> Any:
        if any(term.is_Matrix for term in terms):
            raise Undecided("matrices of symbolic size have no entrywise functions")
        return function(*terms)

    return checked


def _function(function: Callable[[Any], Any]) -> Any:
    return lambda self: Algebraic(_of_scalars(function)(self.terms))


class Algebraic(Polynomial):
    """Like a polynomial it refuses every branch, which a bare symbol would silently take."""

    __slots__ = ()

    def __init__(self, term: Any) -> None:
        self.terms = term

    __add__ = __radd__ = _operation(operator.add)
    __mul__ = __rmul__ = _operation(_scaled)
    __matmul__ = _operation(operator.matmul)
    __truediv__ = _operation(lambda x, y: x * _of_scalars(operator.pow)(y, sympy.S.NegativeOne))
    __rtruediv__ = _operation(_of_scalars(operator.truediv), reflected=True)
    __pow__ = _operation(_of_scalars(operator.pow))
    __rpow__ = _operation(_of_scalars(operator.pow), reflected=True)
    sqrt, exp, log = map(_function, (sympy.sqrt, sympy.exp, sympy.log))

    def __neg__(self) -> Algebraic:
        return Algebraic(-self.terms)

    @property
    def T(self) -> Algebraic:
        return Algebraic(self.terms.T)
