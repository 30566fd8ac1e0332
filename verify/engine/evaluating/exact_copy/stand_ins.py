"""Exact counterparts of the NumPy and `math` functions that would otherwise compute in floats.

Functions that only rearrange, add, multiply or compare already work on arrays of exact numbers.
"""

import functools
import math
import operator
import sys
from typing import Any, cast

import numpy as np

from instances import arithmetic
from instances.arithmetic import Array, Exact, larger, lift, smaller
from instances.arithmetic.tape import traceable
from instances.errors import Undecided
from verify.engine.evaluating.exact_copy.closeness import CLOSENESS
from verify.engine.evaluating.exact_copy.creation import CREATION
from verify.engine.evaluating.exact_copy.derivatives import DERIVATIVES
from verify.engine.evaluating.exact_copy.elementary import ELEMENTARY, Counterparts, Function, ufunc
from verify.engine.evaluating.exact_copy.introspection import INTROSPECTION, Method
from verify.engine.evaluating.exact_copy.matrices import MATRICES, with_axes_kept
from verify.engine.evaluating.exact_copy.operators import OPERATORS, without_wrapping
from verify.engine.evaluating.exact_copy.ordering import ORDERING
from verify.engine.evaluating.exact_copy.reals import (
    REAL,
    as_python,
    as_real,
    holds_reals,
    is_float_type,
    on_objects,
    real_array,
    settled,
)
from verify.engine.evaluating.exact_copy.special import DISTRIBUTIONS, SCIPY
from verify.engine.evaluating.exact_copy.spectra import SPECTRA
from verify.engine.graph.exactly import exact_value
from verify.engine.graph.nodes import input_node
from verify.engine.graph.operations import Op, apply, spelt_as
from verify.engine.graph.poles import each
from verify.engine.graph.traced import Traced


def _lifted(function: Function) -> Function:
    """Return the stand-in of a function that turns integers into floats."""

    def stand_in(x: Any, *args: Any, **kwargs: Any) -> Array:
        return cast(Array, on_objects(function, real_array(x), *args, **kwargs))

    return stand_in


def _accumulating(function: Function) -> Function:
    """Return the stand-in of a sum or a product, in which machine integers would wrap."""

    def stand_in(*args: Any, **kwargs: Any) -> Array:
        if isinstance(args[0], list | tuple) and not args[0]:  # NumPy takes it for floats
            args = (real_array([]), *args[1:])
        if "where" in kwargs and function in (np.sum, np.prod):
            kwargs.setdefault("initial", int(function is np.prod))
        if isinstance(function, np.ufunc) and len(args) > function.nin:
            args, kwargs = args[: function.nin], kwargs | {"out": args[-1]}
        operands = (*args, *kwargs.values())
        if not any(holds_reals(x) or is_float_type(x) for x in operands):
            return cast(Array, without_wrapping(function, *args, **kwargs))
        result = on_objects(function, *args, **kwargs)
        if isinstance(result, np.ndarray):
            return cast(Array, settled(result, real=True))
        return cast(Array, as_real(result) if type(result) in (int, bool) else result)

    return stand_in


def _extreme(native: Function, over_balls: Function) -> Function:
    def stand_in(x: Any, axis: Any = None, *, keepdims: bool = False, **kwargs: Any) -> Array:
        if isinstance(x, Traced):
            return cast(Array, native(x, axis, keepdims=keepdims, **kwargs))
        array = real_array(x) if holds_reals(x) else np.asarray(x)
        if array.dtype != object or kwargs or not array.size or not array.ndim:
            return cast(Array, on_objects(native, array, axis=axis, keepdims=keepdims, **kwargs))
        array = array.copy()  # over an axis of one entry, the extreme would be a view
        return with_axes_kept(over_balls, array, axis) if keepdims else over_balls(array, axis)

    return stand_in


def _has_no_order(x: object) -> bool:
    return x.is_scalar if isinstance(x, Traced) else isinstance(x, Exact) and not x.is_rational


def _builtin_extreme(native: Function, over_balls: Function) -> Function:
    def stand_in(*args: Any, **kwargs: Any) -> Any:
        items = list(args[0]) if len(args) == 1 else list(args)
        if kwargs or not any(map(_has_no_order, items)):
            return native(items, **kwargs)
        return functools.reduce(over_balls, items)

    return stand_in


def _average(x: Any, axis: Any = None, weights: Any = None) -> Array:
    x = real_array(x)
    weights = real_array(np.ones(x.shape, dtype=int) if weights is None else weights)
    if weights.shape != x.shape:
        x, axis = np.moveaxis(x, axis, -1), -1
    total = weights.sum(axis=axis)
    if isinstance(total, Traced):  # NumPy raises here, where a plain division gives NaN
        total.operation("checked", total != 0)
    return cast(Array, (x * weights).sum(axis=axis) / total)


def _to_float(x: Any = 0) -> Any:
    if isinstance(x, str):
        x = Exact(x) if math.isfinite(float(x)) else float(x)
    return as_python(as_real(x))


def _to_numpy_float(x: Any = 0) -> Any:
    return real_array(x) if np.ndim(x) else _to_float(x)


def _covariance(
    m: Any, y: Any = None, rowvar: bool = True, bias: bool = False, ddof: int | None = None
) -> Array:
    given = (real_array(x) for x in (m, y) if x is not None)
    rows = np.vstack([x if rowvar else x.T for x in given])
    centred = rows - rows.mean(axis=1, keepdims=True)
    freedom = rows.shape[1] - (int(not bias) if ddof is None else ddof)
    return cast(Array, np.squeeze(centred @ centred.T / freedom))


def _interpolate(x: Any, xp: Any, fp: Any) -> Array:
    knots, values = real_array(xp), real_array(fp)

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
    y, widths = np.moveaxis(np.asarray(y), axis, -1), real_array(dx if x is None else np.diff(x))
    return lift((widths * (y[..., 1:] + y[..., :-1]) / 2).sum(axis=-1))


def _machine_limits(*_: Any) -> Any:
    raise Undecided("finfo describes floats; write the constant as a decimal, such as 1e-16")


def _power(x: Any, y: Any, **kwargs: Any) -> Array:
    if holds_reals([x, y]) or np.any(np.less(y, 0)):
        return cast(Array, ufunc(operator.pow, 2)(x, y, **kwargs))
    return cast(Array, without_wrapping(np.power, x, y, **kwargs))


def _bincount(x: Any, weights: Any = None, minlength: int = 0) -> Array:
    counts = np.bincount(x, minlength=minlength)
    if weights is None:
        return counts
    is_in_bin = np.arange(len(counts))[:, None] == np.asarray(x)
    return cast(Array, is_in_bin.astype(int) @ real_array(weights))


def _astype(x: Any, dtype: Any, *, copy: bool = True) -> Array:
    array = np.asarray(x).astype(object if is_float_type(dtype) else dtype, copy=copy)
    array = real_array(array) if is_float_type(dtype) else array
    return array if isinstance(x, np.ndarray) else array[()]


def _on_truth_values(function: Function, inputs: int) -> Function:
    """Return the stand-in of a logical function, which on objects would return an operand."""

    def stand_in(*args: Any, **kwargs: Any) -> Array:
        truths = (np.asarray(x).astype(bool) for x in args[:inputs])
        return cast(Array, function(*truths, *args[inputs:], **kwargs))

    return stand_in


def _bytes_of(x: Any) -> bytes:
    if holds_reals(x):
        raise Undecided("exact numbers have no bytes; write tuple(x.ravel())")
    return np.asarray(x).tobytes()


def _conjugate(x: Any) -> Array:
    if not all(isinstance(entry, REAL) for entry in np.ravel(x)) and holds_reals(x):
        raise Undecided("of a complex eigenvalue, only abs, real and imag are exact")
    return cast(Array, x)


_largest, _smallest = _extreme(np.max, arithmetic.largest), _extreme(np.min, arithmetic.smallest)

_INTEGER_ARITHMETIC = (
    np.sum, np.prod, np.cumsum, np.cumprod, np.add, np.subtract, np.multiply, np.square, np.dot,
    np.vdot, np.inner, np.outer, np.matmul, np.tensordot, np.einsum, np.kron, np.convolve,
    np.polyval,
)  # fmt: skip

_LOGICAL = (np.logical_and, np.logical_or, np.logical_xor, np.logical_not)
_QUOTIENT_AND_REST = (operator.floordiv, operator.mod)

_BY_FUNCTION: Counterparts = [
    ((float,), _to_float),
    ((np.float64, np.float32), _to_numpy_float),
    ((np.finfo,), _machine_limits),
    ((np.cov,), _covariance),
    ((np.interp,), _interpolate),
    ((np.trapezoid,), _trapezoid),
    ((max,), _builtin_extreme(max, larger)),
    ((min,), _builtin_extreme(min, smaller)),
    ((np.average,), _average),
    ((np.astype,), _astype),
    ((np.power,), _power),
    ((np.bincount,), _bincount),
    ((np.ptp,), lambda x, axis=None: _largest(x, axis) - _smallest(x, axis)),
    ((math.fsum,), lambda xs: sum(map(as_real, xs), Exact(0))),
    ((divmod, np.divmod), lambda x, y: tuple(OPERATORS[f](x, y) for f in _QUOTIENT_AND_REST)),
    *(((f,), _on_truth_values(f, f.nin)) for f in _LOGICAL),
    ((np.max, np.amax), _largest),
    ((np.min, np.amin), _smallest),
    *(((f,), _lifted(f)) for f in (np.mean, np.var, np.std, np.median)),
    *(((f,), _accumulating(f)) for f in _INTEGER_ARITHMETIC),
    *CREATION,
    *ELEMENTARY,
    *MATRICES,
    *SPECTRA,
    *CLOSENESS,
    *INTROSPECTION,
    *DERIVATIVES,
    *ORDERING,
]

# By the identity of the function, so that any way of importing it is caught.
_STAND_INS = {id(f): stand_in for functions, stand_in in _BY_FUNCTION for f in functions}
_AS_METHODS = (
    "astype max min mean var std sum prod cumsum cumprod dot round clip argsort argpartition "
    "argmax argmin"
)
_METHODS: dict[str, Function] = {
    **{name: _STAND_INS[id(getattr(np, name))] for name in _AS_METHODS.split()},
    "conj": _conjugate,
    "conjugate": _conjugate,
    "tobytes": _bytes_of,
    "is_integer": lambda x: bool(x % 1 == 0),
}
_FOLDED = (np.logaddexp, np.divide, np.hypot)
"""The functions of two arrays whose `reduce`, `accumulate` and `outer` would need floats."""


@functools.cache
def _of_the_table(op: Op, inputs: int) -> Function:
    """Return the function that is one operation, on exact arrays or on traced ones."""
    if op.entry is not None:
        return ufunc(op.entry, inputs)

    @traceable(op.name)
    def stand_in(*operands: object) -> Array:
        arrays = [real_array(x) for x in operands]
        result = apply(op.name, *(input_node(f"{k}", x.shape) for k, x in enumerate(arrays)))
        return exact_value(result, arrays)[()]

    return stand_in


def stand_in_for(function: Any) -> Function | None:
    """Return the exact counterpart of a function; None if it needs none, or has none."""
    if id(function) in _STAND_INS:
        return _STAND_INS[id(function)]
    if op := spelt_as(function):
        return _of_the_table(op, getattr(function, "nin", 1 + (function is math.pow)))
    if isinstance(function, Method):
        return _METHODS.get(function.name)
    name, owner = getattr(function, "__name__", ""), getattr(function, "__self__", None)
    if isinstance(owner, np.ufunc) and name in ("reduce", "accumulate", "outer"):
        if owner in _LOGICAL:
            return _on_truth_values(function, 1 + (name == "outer"))
        if owner in _FOLDED:
            return _lifted(getattr(np.frompyfunc(cast(Function, stand_in_for(owner)), 2, 1), name))
    for law, methods in DISTRIBUTIONS.items():
        if owner is getattr(sys.modules.get("scipy.stats"), law, False):
            return methods.get(name)
    for module, stand_ins in SCIPY.items():
        if name in stand_ins and getattr(sys.modules.get(module), name, None) is function:
            stand_in: Function = stand_ins[name]
            return stand_in
    return None
