"""cvxpy in the exact copy: linear programs exactly, and the value of other convex ones enclosed.

cvxpy itself builds the problem, from constants that carry their exact values beside the nearest
floats. Only `solve` and the reading of values are ours.
"""

import functools
import operator
import sys
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction

import numpy as np

from instances.arithmetic import Exact, to_float
from instances.errors import Undecided
from verify.engine.evaluating.exact_copy.convex.problems import ANSWER, BOUNDS, solve, value_of
from verify.engine.evaluating.exact_copy.convex.reading import EXACT, Expression
from verify.engine.evaluating.exact_copy.reals import holds_reals, is_constant, real_array
from verify.engine.graph.traced import as_traced, holds_symbols

__all__ = ["is_cvxpys", "is_involved", "perform", "value_of"]

_TAKE_A_LIST = ("hstack", "vstack", "bmat", "concatenate", "Problem")
_TAKE_AN_EXPONENT = ("pow", "power", "norm", "pnorm")


def is_cvxpys(x: object) -> bool:
    """Say whether it is one of cvxpy's objects, without importing cvxpy."""
    return type(x).__module__.startswith("cvxpy")


def is_involved(home: str, args: Sequence[object]) -> bool:
    """Say whether a call is of one of cvxpy's functions, or of an operator on its expressions."""
    return home.startswith("cvxpy") or (home == "_operator" and any(map(is_cvxpys, args[:2])))


def perform(
    function: Callable[..., object], args: Sequence[object], kwargs: Mapping[str, object]
) -> object:
    """Make one of cvxpy's calls with constants that keep their exact values, or solve exactly."""
    cp, name = sys.modules["cvxpy"], getattr(function, "__name__", "")
    if isinstance(problem := getattr(function, "__self__", None), cp.Problem) and name == "solve":
        return solve(problem)
    if function is cp.Parameter:
        return _keeping_exact_values(function)(*args, **kwargs)
    if function is cp.Variable:
        variable = _keeping_exact_values(function)(*args, **{**kwargs, "bounds": None})
        setattr(variable, BOUNDS, kwargs.get("bounds") or (None, None))
        return variable
    if function is cp.Constant:
        return cp.Expression.cast_to_const(_operand(args[0]))
    if function is operator.eq and not is_cvxpys(args[0]):  # as Python does; it signs the dual
        args = args[::-1]
    if name in _TAKE_AN_EXPONENT and len(args) > 1 and isinstance(args[1], Exact):
        args = (args[0], args[1].fraction(), *args[2:])
        return function(_operand(args[0]), *args[1:], **kwargs)
    if name in _TAKE_AN_EXPONENT and isinstance(exponent := kwargs.get("p"), Exact):
        kwargs = {**kwargs, "p": exponent.fraction()}
    convert = _each_in_a_list if name in _TAKE_A_LIST else _operand
    return function(*map(convert, args), **kwargs)


def _each_in_a_list(x: object) -> object:
    return [_each_in_a_list(part) for part in x] if isinstance(x, list | tuple) else _operand(x)


def _operand(x: object) -> object:
    """Return numbers as a constant that knows their exact values, and anything else as it is."""
    if isinstance(x, list) and any(map(is_cvxpys, x)):
        return _each_in_a_list(x)
    if isinstance(x, Fraction):
        x = Exact(x)
    if not (holds_reals(x) or holds_symbols(x)) or (is_constant(x) and np.isinf(x)):  # type: ignore[call-overload]
        return x
    if isinstance(x, list | tuple) and any(np.ndim(part) for part in x):
        raise Undecided("cvxpy reads nested lists by columns; pass np.array of them")
    cp = sys.modules["cvxpy"]
    exact: Expression = as_traced(x) if holds_symbols(x) else real_array(x)
    if holds_symbols(exact):
        constant = cp.Parameter(np.shape(exact))
    elif not all(isinstance(entry, Exact) for entry in exact.flat):
        raise Undecided("a constant of a convex program is infinite, undefined or not unique")
    else:
        constant = cp.Constant(to_float(exact))
    setattr(constant, EXACT, exact)
    return constant


@functools.cache
def _keeping_exact_values(leaf: Expression) -> Expression:
    """Return cvxpy's class of parameters or of variables, whose `value` takes exact numbers."""

    def keep(self: Expression, value: object) -> None:
        exact = None if value is None else real_array(value).copy()
        setattr(self, EXACT, exact)
        setattr(self, ANSWER, lambda: exact)
        if exact is not None:
            leaf.value.fset(self, to_float(exact))

    members = {"value": leaf.value.setter(keep), "__module__": leaf.__module__}
    return type(leaf)(leaf.__name__, (leaf,), members)
