"""Exact counterparts of NumPy's functions that make a new array of floats."""

import math
from typing import Any, cast

import numpy as np

from instances.arithmetic import Array, lift
from instances.errors import Undecided
from verify.engine.evaluating.exact_copy.elementary import Counterparts, Function
from verify.engine.evaluating.exact_copy.reals import (
    as_real,
    holds_reals,
    is_float_type,
    real_array,
)


def _filled(create: Function, dtype_position: int) -> Function:
    """Return the stand-in of a function that makes floats unless it is asked for another type."""

    def stand_in(*args: Any, **kwargs: Any) -> Array:
        given = args[dtype_position] if len(args) > dtype_position else kwargs.get("dtype")
        if given is not None and not is_float_type(given):
            return cast(Array, create(*args, **kwargs))
        if len(args) > dtype_position:
            integers = create(*args[:dtype_position], int, *args[dtype_position + 1 :])
        else:
            integers = create(*args, **kwargs | {"dtype": int})
        return cast(Array, real_array(integers))

    return stand_in


def _from_function(function: Function, shape: Any, *, dtype: Any = float, **kwargs: Any) -> Array:
    return cast(Array, function(*_filled(np.indices, 1)(shape, dtype), **kwargs))


def _linspace(start: Any, stop: Any, num: int = 50, endpoint: bool = True) -> Array:
    if np.ndim(start) or np.ndim(stop):
        raise Undecided("linspace is exact only between two numbers")
    first, width = lift(start), lift(stop) - lift(start)
    return cast(Array, first + width * lift(np.arange(num)) / max(num - endpoint, 1))


def _logspace(start: Any, stop: Any, num: int = 50, endpoint: bool = True, base: Any = 10) -> Array:
    return lift(base) ** _linspace(start, stop, num, endpoint)


def _arange(start: Any = None, stop: Any = None, step: Any = None, dtype: Any = None) -> Array:
    start, stop = (0, start) if stop is None else (0 if start is None else start, stop)
    step = 1 if step is None else step
    if not holds_reals([start, stop, step]) and not is_float_type(dtype):
        return np.arange(start, stop, step, dtype=dtype)
    if dtype is not None and not is_float_type(dtype):
        raise Undecided("arange rounds its step to the dtype; give it whole numbers")
    start, stop, step = map(as_real, (start, stop, step))
    return cast(Array, start + real_array(np.arange(math.ceil((stop - start) / step))) * step)


CREATION: Counterparts = [
    ((np.logspace,), _logspace),
    ((np.zeros,), _filled(np.zeros, 1)),
    ((np.ones,), _filled(np.ones, 1)),
    ((np.identity,), _filled(np.identity, 1)),
    ((np.eye,), _filled(np.eye, 3)),
    ((np.fromfunction,), _from_function),
    ((np.linspace,), _linspace),
    ((np.arange,), _arange),
    ((np.tri,), _filled(np.tri, 3)),
]
