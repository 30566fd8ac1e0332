"""Exact counterparts of the NumPy and `math` functions that would otherwise compute in floats.

Functions that only rearrange, add, multiply or compare already work on arrays of exact numbers.
"""

import functools
import math
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from instances import arithmetic
from instances.arithmetic import Array, Exact, entrywise, exp, larger, lift, log, smaller, sqrt
from instances.errors import Undecided

Function = Callable[..., Any]


def is_float_type(x: Any) -> bool:
    if isinstance(x, np.dtype):
        return bool(x.kind == "f")
    if isinstance(x, str):
        return x in ("float", "float32", "float64", "double")
    return isinstance(x, type) and issubclass(x, float | np.floating)


def exact_types(args: Any, kwargs: dict[str, Any]) -> tuple[list[Any], dict[str, Any]]:
    """The same arguments, asking for objects wherever they asked for floats."""
    swapped = {key: object if is_float_type(x) else x for key, x in kwargs.items()}
    return [object if is_float_type(x) else x for x in args], swapped


def _filled(create: Function, dtype_position: int) -> Function:
    def stand_in(*args: Any, **kwargs: Any) -> Array:
        given = args[dtype_position] if len(args) > dtype_position else kwargs.get("dtype")
        if given is not None and not is_float_type(given):
            return create(*args, **kwargs)
        return lift(create(*args[:dtype_position], **kwargs | {"dtype": int}))

    return stand_in


def _full(shape: Any, fill_value: Any, dtype: Any = None) -> Array:
    inexact = is_float_type(dtype) or (dtype is None and isinstance(fill_value, float))
    return (
        lift(np.full(shape, fill_value, object)) if inexact else np.full(shape, fill_value, dtype)
    )


def _lifted(function: Function) -> Function:
    """For functions that turn integers into floats."""
    return lambda x, *args, **kwargs: function(np.asarray(lift(np.asarray(x))), *args, **kwargs)


def _widened(x: Any) -> Any:
    listed = isinstance(x, np.ndarray | np.integer | list | range)
    return np.asarray(x).astype(object) if listed else x


def _accumulating(function: Function) -> Function:
    """For sums and products, in which machine integers would wrap."""

    def stand_in(x: Any, *args: Any, **kwargs: Any) -> Array:
        rest, options = exact_types(args, kwargs)
        result = function(x, *rest, **options)
        if np.asarray(result).dtype.kind not in "iu":
            return result
        first = x if isinstance(x, str) else np.asarray(x).astype(object)
        wide = function(first, *map(_widened, rest), **options)
        return result if np.all(np.asarray(result).astype(object) == wide) else wide

    return stand_in


def _extreme(native: Function, over_balls: Function) -> Function:
    def stand_in(x: Any, axis: Any = None, **kwargs: Any) -> Array:
        array = np.asarray(x)
        plain = array.dtype != object or kwargs or not array.size
        return native(array, axis=axis, **kwargs) if plain else over_balls(array, axis)

    return stand_in


def _pairwise(native: Function, over_balls: Function) -> Function:
    def stand_in(x: Any, y: Any) -> Array:
        exact = object in (np.asarray(x).dtype, np.asarray(y).dtype)
        return entrywise(over_balls, x, y) if exact else native(x, y)

    return stand_in


def _builtin_extreme(native: Function, over_balls: Function) -> Function:
    def stand_in(*args: Any, **kwargs: Any) -> Any:
        items = list(args[0]) if len(args) == 1 else list(args)
        if kwargs or not any(isinstance(x, Exact) for x in items):
            return native(items, **kwargs)
        return functools.reduce(over_balls, items)

    return stand_in


def _linspace(start: Any, stop: Any, num: int = 50, endpoint: bool = True) -> Array:
    if np.ndim(start) or np.ndim(stop):
        raise Undecided("linspace is exact only between two numbers")
    return lift(start) + (lift(stop) - lift(start)) * lift(np.arange(num)) / max(num - endpoint, 1)


def _arange(*args: Any, **kwargs: Any) -> Array:
    if not any(isinstance(x, Exact) for x in args) and not is_float_type(kwargs.get("dtype")):
        return np.arange(*args, **kwargs)
    start, stop, step = (0, *args, 1) if len(args) == 1 else (*args, kwargs.get("step", 1))[:3]
    return start + lift(np.arange(math.ceil(lift(stop - start) / step))) * step


def _average(x: Any, axis: Any = None, weights: Any = None) -> Array:
    x = np.asarray(lift(np.asarray(x)))
    weights = np.ones(x.shape, dtype=int) if weights is None else np.asarray(weights)
    if weights.shape != x.shape:
        x, axis = np.moveaxis(x, axis, -1), -1
    return (x * weights).sum(axis=axis) / weights.sum(axis=axis)


def _norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Array:
    x = np.asarray(lift(np.asarray(x)))
    of_matrix = isinstance(axis, tuple) or (axis is None and x.ndim == 2)
    if ord is None or (isinstance(ord, str) and ord == "fro") or (not of_matrix and ord == 2):
        return sqrt((x * x).sum(axis=axis, keepdims=keepdims))
    if of_matrix and axis is None and not keepdims and ord in (1, math.inf):
        return arithmetic.largest(abs(x).sum(axis=int(ord != 1)))
    if of_matrix or not ord >= 1:
        raise Undecided(f"the norm of order {ord} has no exact counterpart")
    if ord == math.inf:
        return _extreme(np.max, arithmetic.largest)(
            abs(x), axis, **{"keepdims": True} if keepdims else {}
        )
    return (abs(x) ** ord).sum(axis=axis, keepdims=keepdims) ** (1 / lift(ord))


def _rounding(function: Function) -> Function:
    return lambda x: lift(entrywise(function, lift(x)))


def _is_infinite(x: Any) -> Array:
    return np.asarray(entrywise(lambda v: isinstance(v, float), lift(x)), dtype=bool)[()]


def _to_float(x: Any = 0) -> Any:
    if isinstance(x, str):
        return float(x) if math.isinf(float(x)) else Exact(x)
    return lift(np.asarray(x).item())


def _log(x: Any, base: Any = None) -> Any:
    return log(x) if base is None else log(x) / log(base)


def _log_in(base: int) -> Function:
    def one(x: Any) -> Any:
        if isinstance(x, Exact) and x.is_rational and x > 0:
            power = round((log(x) / log(base)).approximate())
            if Exact(base) ** power == x:
                return Exact(power)
        return _log(x, base)

    return lambda x: entrywise(one, lift(x))


def _hyperbolic(x: Any, sign: int) -> Any:
    return (exp(x) + sign * exp(-lift(x))) / 2


def _astype(x: Any, dtype: Any, **kwargs: Any) -> Array:
    return lift(x) if is_float_type(dtype) else x.astype(dtype, **kwargs)


def _with_tolerance(*_: Any, **__: Any) -> NoReturn:
    raise Undecided("isclose and allclose have no exact meaning; compare with == instead")


_largest, _smallest = _extreme(np.max, arithmetic.largest), _extreme(np.min, arithmetic.smallest)

_INTEGER_ARITHMETIC = (
    np.sum, np.prod, np.cumsum, np.cumprod, np.add, np.subtract, np.multiply, np.square, np.dot,
    np.vdot, np.inner, np.outer, np.matmul, np.tensordot, np.einsum, np.kron, np.convolve,
    np.polyval,
)  # fmt: skip

_BY_FUNCTION: list[tuple[tuple[Any, ...], Function]] = [
    ((float, np.float64), _to_float),
    ((max,), _builtin_extreme(max, larger)),
    ((min,), _builtin_extreme(min, smaller)),
    ((np.zeros, np.empty), _filled(np.zeros, 1)),
    ((np.ones,), _filled(np.ones, 1)),
    ((np.identity,), _filled(np.identity, 1)),
    ((np.eye,), _filled(np.eye, 3)),
    ((np.empty_like,), np.zeros_like),
    ((np.full,), _full),
    ((np.linspace,), _linspace),
    ((np.arange,), _arange),
    ((np.average,), _average),
    ((np.sqrt, math.sqrt), sqrt),
    ((np.exp, math.exp), exp),
    ((np.log,), log),
    ((math.log,), _log),
    ((np.log2, math.log2), _log_in(2)),
    ((np.log10, math.log10), _log_in(10)),
    ((np.log1p, math.log1p), lambda x: log(1 + lift(x))),
    ((np.expm1, math.expm1), lambda x: exp(x) - 1),
    ((np.cosh, math.cosh), lambda x: _hyperbolic(x, 1)),
    ((np.sinh, math.sinh), lambda x: _hyperbolic(x, -1)),
    ((np.tanh, math.tanh), lambda x: _hyperbolic(x, -1) / _hyperbolic(x, 1)),
    ((np.power, math.pow), lambda x, y: lift(x) ** lift(y)),
    ((np.divide,), lambda x, y: lift(x) / lift(y)),
    ((np.fabs, math.fabs), lambda x: abs(lift(x))),
    ((math.fsum,), lambda xs: sum(map(lift, xs))),
    ((np.floor,), _rounding(math.floor)),
    ((np.ceil,), _rounding(math.ceil)),
    ((np.isinf, math.isinf), _is_infinite),
    ((np.isfinite, math.isfinite), lambda x: ~_is_infinite(x)),
    ((np.isnan, math.isnan), lambda x: _is_infinite(x) & False),
    ((np.isclose, np.allclose, math.isclose), _with_tolerance),
    ((np.max, np.amax), _largest),
    ((np.min, np.amin), _smallest),
    ((np.maximum,), _pairwise(np.maximum, larger)),
    ((np.minimum,), _pairwise(np.minimum, smaller)),
    *(((f,), _lifted(f)) for f in (np.mean, np.var, np.std, np.median)),
    *(((f,), _accumulating(f)) for f in _INTEGER_ARITHMETIC),
    ((np.linalg.solve,), lambda a, b: arithmetic.solve(lift(a), b)),
    ((np.linalg.inv,), lambda a: arithmetic.solve(lift(a), np.eye(len(a), dtype=int))),
    ((np.linalg.det,), lambda a: arithmetic.determinant(lift(a))),
    ((np.linalg.pinv,), lambda a: arithmetic.pseudo_inverse(lift(a))),
    ((np.linalg.matrix_rank,), lambda a: arithmetic.rank(lift(a))),
    ((np.linalg.matrix_power,), _lifted(np.linalg.matrix_power)),
    ((np.linalg.norm,), _norm),
]

STAND_INS = {id(f): stand_in for functions, stand_in in _BY_FUNCTION for f in functions}
"""By the identity of the function, so that any way of importing it is caught."""

METHODS: dict[str, Function] = {
    "astype": _astype,
    **{name: STAND_INS[id(getattr(np, name))] for name in ("max", "min", "mean", "var", "std")},
    **{
        name: STAND_INS[id(getattr(np, name))]
        for name in ("sum", "prod", "cumsum", "cumprod", "dot")
    },
}
