"""Exact counterparts of the NumPy and `math` functions that would otherwise compute in floats.

Functions that only rearrange, add, multiply or compare already work on arrays of exact numbers.
"""

import functools
import math
import operator
import sys
from typing import Any

import numpy as np

from instances import arithmetic
from instances.arithmetic import Array, Exact, larger, lift, smaller
from instances.errors import Undecided
from verify.engine.exact_copy.closeness import CLOSENESS
from verify.engine.exact_copy.elementary import ELEMENTARY, Counterparts, Function
from verify.engine.exact_copy.matrices import MATRICES, exact_array, with_axes_kept
from verify.engine.exact_copy.poles import each
from verify.engine.exact_copy.special import DISTRIBUTIONS, SCIPY
from verify.engine.exact_copy.spectra import SPECTRA


def is_float_type(x: Any) -> bool:
    if isinstance(x, np.dtype):
        return bool(x.kind == "f")
    if isinstance(x, str):
        return x in ("float", "float32", "float64", "double", "f4", "f8")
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
    return lambda x, *args, **kwargs: function(exact_array(x), *args, **kwargs)


def _widened(x: Any) -> Any:
    listed = isinstance(x, np.ndarray | np.integer | list | range)
    return np.asarray(x).astype(object) if listed else x


def _accumulating(function: Function) -> Function:
    """For sums and products, in which machine integers would wrap."""

    def stand_in(x: Any, *args: Any, **kwargs: Any) -> Array:
        rest, options = exact_types(args, kwargs)
        if isinstance(x, list | tuple) and not x:  # NumPy would take it for floats
            x = np.zeros(0, dtype=object)
        if "where" in options and function in (np.sum, np.prod):
            options.setdefault("initial", int(function is np.prod))
        result = function(x, *rest, **options)
        if np.asarray(result).dtype.kind not in "iu":
            return result
        first = x if isinstance(x, str) else np.asarray(x).astype(object)
        wide = function(first, *map(_widened, rest), **options)
        return result if np.all(np.asarray(result).astype(object) == wide) else wide

    return stand_in


def _extreme(native: Function, over_balls: Function) -> Function:
    def stand_in(x: Any, axis: Any = None, *, keepdims: bool = False, **kwargs: Any) -> Array:
        array = np.asarray(x)
        if array.dtype != object or kwargs or not array.size or not array.ndim:
            return native(array, axis=axis, keepdims=keepdims, **kwargs)
        return with_axes_kept(over_balls, array, axis) if keepdims else over_balls(array, axis)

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
    x = exact_array(x)
    weights = np.ones(x.shape, dtype=int) if weights is None else np.asarray(weights)
    if weights.shape != x.shape:
        x, axis = np.moveaxis(x, axis, -1), -1
    return (x * weights).sum(axis=axis) / weights.sum(axis=axis)


def _to_float(x: Any = 0) -> Any:
    if isinstance(x, str):
        return float(x) if math.isinf(float(x)) else Exact(x)
    return lift(np.asarray(x).item())


def _to_numpy_float(x: Any = 0) -> Any:
    return exact_array(x) if np.ndim(x) else _to_float(x)


def _covariance(
    m: Any, y: Any = None, rowvar: bool = True, bias: bool = False, ddof: int | None = None
) -> Array:
    given = (exact_array(x) for x in (m, y) if x is not None)
    rows = np.vstack([x if rowvar else x.T for x in given])
    centred = rows - rows.mean(axis=1, keepdims=True)
    freedom = rows.shape[1] - (int(not bias) if ddof is None else ddof)
    return np.squeeze(centred @ centred.T / freedom)


def _interpolate(x: Any, xp: Any, fp: Any) -> Array:
    knots, values = exact_array(xp), exact_array(fp)

    def at(point: Any) -> Any:
        k = int((knots <= point).sum())
        if k in (0, len(knots)):
            return values[max(k - 1, 0)]
        share = (point - knots[k - 1]) / (knots[k] - knots[k - 1])
        return values[k - 1] + share * (values[k] - values[k - 1])

    return each(at, x)


def _trapezoid(y: Any, x: Any = None, dx: Any = 1, axis: int = -1) -> Array:
    if np.ndim(x) > 1:
        raise Undecided("trapezoid is exact on one row of points")
    y = np.moveaxis(exact_array(y), axis, -1)
    return ((dx if x is None else np.diff(x)) * (y[..., 1:] + y[..., :-1]) / 2).sum(axis=-1)


def _logspace(start: Any, stop: Any, num: int = 50, endpoint: bool = True, base: Any = 10) -> Array:
    return lift(base) ** _linspace(start, stop, num, endpoint)


def _machine_limits(*_: Any) -> Any:
    raise Undecided("finfo describes floats; write the constant as a decimal, such as 1e-16")


def _full_like(a: Any, fill_value: Any, dtype: Any = None) -> Array:
    return _full(np.shape(a), fill_value, np.asarray(a).dtype if dtype is None else dtype)


def _power(x: Any, y: Any) -> Array:
    whole = all(np.asarray(z).dtype.kind in "iu" for z in (x, y))
    return _accumulating(np.power)(x, y) if whole else each(operator.pow, x, y)


def _quantile(a: Any, q: Any, axis: int | None = None) -> Array:
    ordered = np.sort(exact_array(a), axis=axis)
    ordered = np.moveaxis(ordered, axis or 0, 0)

    def at(level: Any) -> Array:
        position = lift(level) * (len(ordered) - 1)
        below, share = math.floor(position), position % 1
        return ordered[below] + (share * (ordered[below + 1] - ordered[below]) if share else 0)

    return np.array([at(level) for level in q]) if np.ndim(q) else at(q)


def _bincount(x: Any, weights: Any = None, minlength: int = 0) -> Array:
    counts = np.bincount(x, minlength=minlength)
    if weights is None:
        return counts
    return (np.arange(len(counts))[:, None] == np.asarray(x)).astype(int) @ exact_array(weights)


def _is_instance(x: Any, kinds: Any) -> bool:
    return isinstance(np.float64() if isinstance(x, Exact) else x, kinds) or isinstance(x, kinds)


def _astype(x: Any, dtype: Any, **kwargs: Any) -> Array:
    return exact_array(x) if is_float_type(dtype) else x.astype(dtype, **kwargs)


_largest, _smallest = _extreme(np.max, arithmetic.largest), _extreme(np.min, arithmetic.smallest)

_INTEGER_ARITHMETIC = (
    np.sum, np.prod, np.cumsum, np.cumprod, np.add, np.subtract, np.multiply, np.square, np.dot,
    np.vdot, np.inner, np.outer, np.matmul, np.tensordot, np.einsum, np.kron, np.convolve,
    np.polyval,
)  # fmt: skip

_BY_FUNCTION: Counterparts = [
    ((float,), _to_float),
    ((np.float64, np.float32), _to_numpy_float),
    ((np.finfo,), _machine_limits),
    ((np.cov,), _covariance),
    ((np.interp,), _interpolate),
    ((np.trapezoid,), _trapezoid),
    ((np.logspace,), _logspace),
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
    ((np.tri,), _filled(np.tri, 3)),
    ((np.full_like,), _full_like),
    ((np.astype,), _astype),
    ((np.power,), _power),
    ((np.quantile,), _quantile),
    ((np.percentile,), lambda a, q, axis=None: _quantile(a, lift(q) / 100, axis)),
    ((np.bincount,), _bincount),
    ((np.ptp,), lambda x, axis=None: _largest(x, axis) - _smallest(x, axis)),
    ((math.fsum,), lambda xs: sum(map(lift, xs))),
    ((isinstance,), _is_instance),
    ((np.isscalar,), lambda x: isinstance(x, Exact) or np.isscalar(x)),
    ((np.max, np.amax), _largest),
    ((np.min, np.amin), _smallest),
    *(((f,), _lifted(f)) for f in (np.mean, np.var, np.std, np.median)),
    *(((f,), _accumulating(f)) for f in _INTEGER_ARITHMETIC),
    *ELEMENTARY,
    *MATRICES,
    *SPECTRA,
    *CLOSENESS,
]

# By the identity of the function, so that any way of importing it is caught.
_STAND_INS = {id(f): stand_in for functions, stand_in in _BY_FUNCTION for f in functions}
_AS_METHODS = "astype max min mean var std sum prod cumsum cumprod dot round clip"
METHODS: dict[str, Function] = {
    name: _STAND_INS[id(getattr(np, name))] for name in _AS_METHODS.split()
}
_FOLDED = (np.logaddexp, np.divide, np.hypot)
"""The functions of two arrays whose `reduce`, `accumulate` and `outer` would need floats."""


def stand_in_for(function: Any) -> Function | None:
    if id(function) in _STAND_INS:
        return _STAND_INS[id(function)]
    name, owner = getattr(function, "__name__", ""), getattr(function, "__self__", None)
    if any(owner is ufunc for ufunc in _FOLDED) and name in ("reduce", "accumulate", "outer"):
        method = getattr(np.frompyfunc(_STAND_INS[id(owner)], 2, 1), name)
        return _lifted(method)
    for law, methods in DISTRIBUTIONS.items():
        if owner is getattr(sys.modules.get("scipy.stats"), law, False):
            return methods.get(name)
    for module, stand_ins in SCIPY.items():
        if name in stand_ins and getattr(sys.modules.get(module), name, None) is function:
            stand_in: Function = stand_ins[name]
            return stand_in
    return None


_ADVICE = {
    "pinv matrix_rank": "leave out the tolerance",
    "linprog minimize minimize_scalar brentq fsolve": "make the optimiser an input of the claim",
    "cdf sf pdf pmf": "of SciPy's laws, norm and binom are exact, as in norm.cdf(x, loc, scale)",
    "ppf isf": "make the quantile an input of the claim, and compute its level with cdf",
    "null_space": "write the projection on it, I - pinv(A) @ A",
    "quad": "write the integral in closed form",
}


def advice_on(name: str) -> str:
    """What to write in place of a function that has no exact counterpart."""
    known = (advice for names, advice in _ADVICE.items() if name in names.split())
    return next(known, "write it out with NumPy's arithmetic, in this file or one beside it")
