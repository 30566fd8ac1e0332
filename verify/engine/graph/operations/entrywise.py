"""The operations that act on each entry: arithmetic, order, logic and elementary functions."""

import importlib
import math
import operator
from collections.abc import Callable
from typing import Any, Literal, TypeAlias, cast

import numpy as np

from instances.arithmetic import Array, Exact, larger, lift, normal_cdf, smaller
from instances.arithmetic.germs import Germ
from instances.arithmetic.tape import traceable
from verify.engine.graph.nodes import Kind, Node
from verify.engine.graph.operations.shapes import of_entries, of_first
from verify.engine.graph.operations.table import Op, define
from verify.engine.graph.poles import each, quotient

Number: TypeAlias = Exact | float
"""An entry in exact arithmetic. The only floats are the two infinities."""
OnNumbers: TypeAlias = Callable[..., Number]


def entrywise(
    name: str,
    floats: Callable[..., Array],
    exact: OnNumbers,
    source: str | Callable[..., str] | None = None,
    spellings: str = "",
    *,
    kind: Kind | Literal["widest"] = "real",
    polynomial: bool = False,
) -> OnNumbers:
    """Define an operation from a function of float arrays and one of single exact numbers.

    Where `exact` raises an `ArithmeticError`, that entry is undefined and the rest are kept. The
    result is `exact` made to take traced arrays too, so that a formula written with it does both.
    """
    entry = traceable(name)(exact)
    define(
        Op(
            name=name,
            shape=of_entries,
            kind=kind,
            floats=lambda node, *arrays: floats(*arrays),
            exact=lambda node, *arrays: each(exact, *arrays),
            source=source,
            spellings=tuple(spellings.split()),
            entry=entry,
            polynomial=polynomial,
        )
    )
    return entry


def _logical(name: str, function: np.ufunc, source: str) -> None:
    def form(node: Node, *arrays: Array) -> Array:
        return np.asarray(function(*arrays))

    define(Op(name=name, shape=of_entries, kind="bool", floats=form, source=source))


def special(name: str) -> Callable[..., Array]:
    """Return a function of `scipy.special`, which is slow to import, without importing it yet."""
    return lambda *arrays: getattr(importlib.import_module("scipy.special"), name)(*arrays)


def by_arb(name: str, at_zero: int) -> Callable[[Exact], Exact]:
    """Return Arb's function of this name, with its rational value at zero."""

    def function(x: Exact) -> Exact:
        if isinstance(x, Germ) and name in _ON_GERMS:
            return cast(Exact, _ON_GERMS[name](x))
        return Exact(at_zero) if x.value == 0 else Exact(getattr(x.ball, name)())

    return function


def _wave(x: Germ, quarter_turns: int) -> Germ:
    """Return the sine of x and so many right angles."""

    def derivative(c: Germ, j: int) -> object:
        turns = j + quarter_turns
        return (cos if turns % 2 else sin)(Exact(c)) * (-1 if turns % 4 > 1 else 1)

    return x.by_taylor(derivative)


_ON_GERMS: dict[str, Callable[[Any], object]] = {
    "sin": lambda x: _wave(x, 0),
    "cos": lambda x: _wave(x, 1),
    "sinh": lambda x: (x.exp() - (-x).exp()) / 2,
    "cosh": lambda x: (x.exp() + (-x).exp()) / 2,
    "tanh": lambda x: x.sign() * (2 / (1 + (-2 * abs(x)).exp()) - 1),
    "erf": lambda x: 2 * normal_cdf(x * Germ.of(2).sqrt()) - 1,
    "erfc": lambda x: 2 * normal_cdf(-x * Germ.of(2).sqrt()),
}


def _exp(x: Number) -> Number:
    return (x if x > 0 else Exact(0)) if isinstance(x, float) else x.exp()


def _log(x: Number) -> Number:
    return (x if x > 0 else Exact(-1).log()) if isinstance(x, float) else x.log()


def _sqrt(x: Number) -> Number:
    return (x if x > 0 else Exact(-1).sqrt()) if isinstance(x, float) else x.sqrt()


def _sign(x: Number) -> Exact:
    return Exact(int(x > 0) - int(x < 0))


def _relative_entropy(x: Number, y: Number) -> Number:
    if x > 0 and y > 0:
        return x * _log(x / y)
    return x if x == 0 and y >= 0 else math.inf


def _saturating(name: str) -> OnNumbers:
    finite = by_arb(name, 0)
    return lambda x: _sign(x) if isinstance(x, float) else finite(x)


def _gamma(x: Exact) -> Exact:
    whole = x.is_rational and x.value.q == 1 and x > 0
    return Exact(math.factorial(int(x) - 1)) if whole else Exact(x.ball.gamma())


def _power(x: Array, y: Array) -> Array:
    return np.asarray(x ** y.item() if y.size == 1 else x**y)  # NumPy has quick squares and roots


def _power_source(node: Node, x: str, y: str) -> str:
    return f"({x} ** {y})" if y.isdigit() else f"$power({x}, {y})"


def _floor(x: Number) -> Number:
    return x if isinstance(x, float) else cast(Exact, lift(math.floor(x)))


def _arccos(x: Exact) -> Exact:
    return Exact(0) if x == 1 else Exact(x.ball.acos())


def _of_numpy(name: str, exact: OnNumbers, source: str | None, in_math: str = "") -> OnNumbers:
    spellings = f"numpy.{name} math.{in_math or name}"
    return entrywise(name, getattr(np, name), exact, source, spellings)


def _of_scipy(name: str, exact: OnNumbers, source: str | None = None, also: str = "") -> OnNumbers:
    return entrywise(name, special(name), exact, source, f"scipy.special.{name} {also}")


entrywise("add", np.add, operator.add, "({} + {})", kind="widest", polynomial=True)
entrywise("sub", np.subtract, operator.sub, "({} - {})", kind="widest", polynomial=True)
entrywise("mul", np.multiply, operator.mul, "({} * {})", kind="widest", polynomial=True)
entrywise("neg", np.negative, operator.neg, "(-{})", kind="widest", polynomial=True)
entrywise("div", np.divide, quotient, "({} / {})", "numpy.divide", polynomial=True)
entrywise("pow", _power, operator.pow, _power_source, "numpy.float_power math.pow", polynomial=True)
entrywise("abs", np.abs, abs, "abs({})", kind="widest")
entrywise("floor", np.floor, _floor, "({} // 1)", kind="widest")
entrywise("maximum", np.maximum, larger, "np.maximum({}, {})", kind="widest")
entrywise("minimum", np.minimum, smaller, "np.minimum({}, {})", kind="widest")
sign = entrywise("sign", np.sign, _sign, "np.sign({})", kind="widest")

exp = _of_numpy("exp", _exp, "$exp({})")
log = entrywise("log", np.log, _log, "$log({})", "numpy.log")
sqrt = _of_numpy("sqrt", _sqrt, "$sqrt({})")
sin = _of_numpy("sin", by_arb("sin", 0), "$sin({})")
cos = _of_numpy("cos", by_arb("cos", 1), "$cos({})")
_of_numpy("sinh", by_arb("sinh", 0), "$sinh({})")
_of_numpy("cosh", by_arb("cosh", 1), "$cosh({})")
_of_numpy("tanh", _saturating("tanh"), "$tanh({})")
_of_numpy("arcsin", by_arb("asin", 0), None, "asin")
_of_numpy("arccos", _arccos, None, "acos")
_of_numpy("arctan", by_arb("atan", 0), "$arctan({})", "atan")

_of_scipy("erf", _saturating("erf"), "$erf({})", "math.erf")
_of_scipy("erfc", by_arb("erfc", 1), "(1 - $erf({}))", "math.erfc")
_of_scipy("ndtr", cast(OnNumbers, normal_cdf), "$normal_cdf({})")
gamma = _of_scipy("gamma", _gamma, None, "math.gamma")
_of_scipy("gammaln", lambda x: _log(abs(_gamma(x))), None, "math.lgamma")
_of_scipy("xlogy", lambda x, y: x * _log(y) if x else x)
relative_entropy = _of_scipy("rel_entr", _relative_entropy)

_logical("lt", np.less, "({} < {})")
_logical("le", np.less_equal, "({} <= {})")
_logical("eq", np.equal, "({} == {})")
_logical("ne", np.not_equal, "({} != {})")
_logical("and", np.logical_and, "({} & {})")
_logical("or", np.logical_or, "({} | {})")
_logical("not", np.logical_not, "np.logical_not({})")

# Only the entry that is chosen need be defined.
define(
    Op(
        name="where",
        shape=of_entries,
        kind="widest",
        floats=lambda node, test, x, y: np.asarray(np.where(test, x, y)),
        source="np.where({}, {}, {})",
        polynomial=True,
    )
)
# The same values, as numbers of the node's kind.
define(
    Op(
        name="cast",
        shape=of_first,
        floats=lambda node, x: x.astype(float, copy=False),
        exact=lambda node, x: lift(x),
        source=lambda node, x: f"exact({x} * 1)" if node.kind == "real" else f"({x} * 1)",
        polynomial=True,
    )
)
