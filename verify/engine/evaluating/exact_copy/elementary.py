"""The functions on each entry that are formulas in the table's operations, exact or traced."""

import math
from collections.abc import Callable
from typing import Any, cast

import numpy as np

from instances.arithmetic import Array, Exact, larger, lift, smaller
from instances.errors import Undecided
from verify.engine.evaluating.exact_copy.reals import holds_reals, is_float_type
from verify.engine.graph.operations.entrywise import cos, exp, log, sign, sin, sqrt
from verify.engine.graph.poles import each, quotient, special_values
from verify.engine.graph.traced import Traced, as_traced, store

Function = Callable[..., Any]
Counterparts = list[tuple[tuple[Any, ...], Function]]


def ufunc(function: Function, inputs: int = 1) -> Function:
    """From a function of numbers to one of arrays that takes `out` and `where`."""

    def stand_in(*args: Any, out: Any = None, where: Any = True, dtype: Any = None) -> Array:
        if dtype is not None and not is_float_type(dtype):
            raise Undecided("only a dtype of floats is exact here; convert the result with astype")
        result = each(function, *args[:inputs])
        out = args[inputs] if len(args) > inputs else out[0] if type(out) is tuple else out
        if out is None:
            if where is not True:
                raise Undecided("`where` without `out` leaves entries unset; give `out` too")
            return result
        if isinstance(result, Traced) or isinstance(out, Traced):
            store(out, Ellipsis, np.where(where, as_traced(result), out))
        else:
            np.copyto(out, np.asarray(result, dtype=object), where=where)
        return cast(Array, out)

    return stand_in


def _log_in(x: Any, base: Any) -> Any:
    """Return a logarithm to a base, whole where it can be: log2(8) is 3, and not a ball."""
    enclosed = log(x) / log(lift(base))
    if isinstance(enclosed, Exact) and x.is_rational and cast(Exact, lift(base)).is_rational:
        power = round(enclosed.approximate())
        if abs(power) < 10_000 and lift(base) ** power == x:
            return Exact(power)
    return enclosed


def _whole(function: Function) -> Function:
    """Return the stand-in of a function that rounds; NumPy leaves integers as they are."""
    rounding = ufunc(lambda x: x if isinstance(x, float) else lift(function(x)))

    def stand_in(x: Any, *args: Any, **kwargs: Any) -> Array:
        keeps_integers = function is not round and not holds_reals(x) and not kwargs
        return cast(Array, (np.floor if keeps_integers else rounding)(x, *args, **kwargs))

    return stand_in


def _round(a: Any, decimals: int = 0) -> Array:
    if not holds_reals(a):
        return cast(Array, np.round(a, decimals))
    return each(lambda x: x if isinstance(x, float) else round(x, int(decimals)), a)


def _pairwise(native: Function, over_balls: Function) -> Function:
    def stand_in(x: Any, y: Any, *args: Any, **kwargs: Any) -> Array:
        whole = not holds_reals([x, y, *args, *kwargs.values()]) and "dtype" not in kwargs
        return cast(Array, (native if whole else ufunc(over_balls, 2))(x, y, *args, **kwargs))

    return stand_in


_maximum, _minimum = _pairwise(np.maximum, larger), _pairwise(np.minimum, smaller)


def _clip(
    a: Any, a_min: Any = None, a_max: Any = None, out: Any = None, min: Any = None, max: Any = None
) -> Array:
    low, high = (min if a_min is None else a_min), (max if a_max is None else a_max)
    raised = _maximum(a, a if low is None else low)
    return cast(Array, _minimum(raised, raised if high is None else high, out=out))


def _nan_to_num(x: Any, *, nan: Any = 0, posinf: Any = None, neginf: Any = None) -> Array:
    if not holds_reals(x):
        return cast(Array, np.nan_to_num(x))
    kinds = special_values(x)
    for infinity, replacement in ((math.inf, posinf), (-math.inf, neginf)):
        if replacement is None and np.any(kinds == infinity):
            raise Undecided("nan_to_num turns infinity into the largest float; give it posinf")
        x = np.where(kinds == infinity, replacement, x)
    return cast(Array, np.where(np.isnan(kinds), nan, x)[()])


def _reciprocal(x: Any) -> Array:
    return each(quotient, 1, x) if holds_reals(x) else np.reciprocal(x)


def _without_nan(reduce: Function, neutral: Any) -> Function:
    def stand_in(x: Any, axis: Any = None, *, keepdims: bool = False) -> Array:
        if not holds_reals(x):
            return cast(Array, reduce(x, axis=axis, keepdims=keepdims))
        missing = np.isnan(special_values(x))
        if neutral and missing.all(axis=axis).any():
            raise ArithmeticError("every entry is NaN")
        filled = np.where(missing, neutral, lift(x))
        return cast(Array, reduce(filled, axis=axis, keepdims=keepdims))

    return stand_in


def _skipping_nan(extreme: Function) -> Function:
    def one(x: Any, y: Any) -> Any:
        numbers = [z for z in (x, y) if not np.isnan(special_values(z))] or [x]
        return extreme(numbers[0], numbers[-1])

    return one


ELEMENTARY: Counterparts = [
    ((np.cbrt, math.cbrt), ufunc(lambda x: sign(x) * abs(x) ** Exact("1/3"))),
    ((np.hypot,), ufunc(lambda x, y: sqrt(x * x + y * y), 2)),
    ((math.hypot,), lambda *xs: sqrt(sum(lift(x) ** 2 for x in xs))),
    ((np.exp2, math.exp2), ufunc(lambda x: 2**x)),
    ((np.expm1, math.expm1), ufunc(lambda x: exp(x) - 1)),
    ((math.log,), lambda x, base=None: each(log, x) if base is None else each(_log_in, x, base)),
    ((np.log2, math.log2), ufunc(lambda x: _log_in(x, 2))),
    ((np.log10, math.log10), ufunc(lambda x: _log_in(x, 10))),
    ((np.log1p, math.log1p), ufunc(lambda x: log(1 + x))),
    ((np.logaddexp,), ufunc(lambda x, y: log(exp(x) + exp(y)), 2)),
    ((np.arctanh, math.atanh), ufunc(lambda x: (log(1 + x) - log(1 - x)) / 2)),
    ((np.tan, math.tan), ufunc(lambda x: sin(x) / cos(x))),
    ((np.reciprocal,), _reciprocal),
    ((np.fabs, math.fabs), ufunc(abs)),
    ((np.floor,), _whole(math.floor)),
    ((np.ceil,), _whole(math.ceil)),
    ((np.trunc, np.fix), _whole(math.trunc)),
    ((np.rint,), _whole(round)),
    ((np.round, np.around), _round),
    ((np.maximum,), _maximum),
    ((np.minimum,), _minimum),
    ((np.clip,), _clip),
    ((np.isinf, math.isinf), lambda x: np.isinf(special_values(x))),
    ((np.isfinite, math.isfinite), lambda x: np.isfinite(special_values(x))),
    ((np.isnan, math.isnan), lambda x: np.isnan(special_values(x))),
    ((np.nan_to_num,), _nan_to_num),
    ((np.nansum,), _without_nan(np.sum, 0)),
    ((np.nanmax,), _without_nan(np.max, -math.inf)),
    ((np.nanmin,), _without_nan(np.min, math.inf)),
    ((np.fmax,), _pairwise(np.fmax, _skipping_nan(larger))),
    ((np.fmin,), _pairwise(np.fmin, _skipping_nan(smaller))),
    ((np.heaviside,), ufunc(lambda x, at_zero: Exact(int(x > 0)) if x else at_zero, 2)),
]
