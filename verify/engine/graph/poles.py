"""Dividing by zero as NumPy does: the other entries of the array are still worth having.

x/0 is undefined, like 0/0, except inside `dividing_to_infinity`. A case may hold by that
convention, and is never refuted by it.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import numpy as np

from instances.arithmetic import Array, Entries, entrywise, lift
from instances.arithmetic.tape import Symbolic
from instances.arithmetic.undefined import Undefined, UndefinedValue
from verify.engine.loading.marks import current_line

_to_infinity = ContextVar("whether x/0 is infinite", default=False)


@contextmanager
def dividing_to_infinity() -> Iterator[None]:
    """Inside, a nonzero number over zero is infinite, as in NumPy."""
    token = _to_infinity.set(True)
    try:
        yield
    finally:
        _to_infinity.reset(token)


def _undefined(cause: str, in_floats: float | None) -> Undefined:
    return Undefined(cause, current_line(), in_floats)


def each(function: Callable[..., Any], *arrays: Entries) -> Array:
    """Return the function of every entry, with an undefined number wherever it has no value.

    A traced array has no entries, so the function is given the whole of it.
    """

    def one(*entries: Any) -> Any:
        try:
            result = function(*entries)
        except UndefinedValue as error:
            return Undefined(str(error), error.where, None)
        except ZeroDivisionError:
            return _undefined("division by zero", None)
        except ArithmeticError as error:
            return _undefined(str(error), math.nan)
        if isinstance(result, float) and math.isnan(result):
            return _undefined("this arithmetic on infinities is undefined", math.nan)
        return result

    if any(isinstance(array, Symbolic) for array in arrays):
        result = lift(function(*map(lift, arrays)))
        return np.broadcast_arrays(result, *map(lift, arrays))[0].copy()
    with np.errstate(all="ignore"):
        return entrywise(one, *map(lift, arrays))


def quotient(x: Any, y: Any) -> Any:
    """Return x / y. Over zero it is undefined, or infinite inside `dividing_to_infinity`."""
    try:
        return x / y
    except ZeroDivisionError:
        limit = math.nan if not x else math.inf if x > 0 else -math.inf
        return limit if x and _to_infinity.get() else _undefined("division by zero", limit)


def special_values(x: Array) -> Array:
    """Floats that are NaN or infinite where NumPy's would be, and zero elsewhere."""

    def one(entry: Any) -> float:
        if isinstance(entry, Undefined):
            return entry.refuse() if entry.in_floats is None else entry.in_floats
        return entry if isinstance(entry, float) else 0.0

    return np.asarray(entrywise(one, lift(x)), dtype=float)[()]
