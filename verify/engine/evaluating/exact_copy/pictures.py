"""Values of either copy as floats, in which form the two can be compared and NumPy can be asked."""

import copy
import dataclasses
import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from instances.arithmetic import Exact
from instances.arithmetic.undefined import Undefined
from verify.claims import Comparison
from verify.engine.evaluating.exact_copy.matrices import Withheld
from verify.engine.evaluating.exact_copy.reals import INTEGER, REAL, PythonFloat, holds_reals
from verify.engine.evaluating.exact_copy.spectra import Complex, Unusable

Leaf: TypeAlias = NDArray[Any] | str | None
"""Numbers; the name of what is no number; or None for what has no one value."""

_SUMMED = ("expectation", "high probability")
"""The kinds of comparison whose sides our own functions compute, and so may round."""
_LONGEST = 2_000
"""A longer list is not looked into, or a loop that builds one would take quadratic time."""
_NUMBERS = (*REAL, *INTEGER, Fraction, Unusable, complex)
_PYTHONS = (float, PythonFloat)
_SETTINGS = (str, type, np.dtype, slice, range, type(None), type(...))


def _is_ours(x: Any) -> bool:
    """Whether it is one of the library's records, such as an MDP."""
    return dataclasses.is_dataclass(x) and type(x).__module__.startswith("instances.")


def _parts(x: Any) -> list[Any] | None:
    if isinstance(x, list | tuple):
        return list(x) if len(x) <= _LONGEST else None
    if _is_ours(x):
        return [getattr(x, field.name) for field in dataclasses.fields(x)]
    return None


def is_plain(x: Any) -> bool:
    """Whether it is numbers and settings alone, so that a call on it can be repeated."""
    if type(x) is np.ndarray:
        return x.dtype != object or all(issubclass(k, _NUMBERS) for k in set(map(type, x.flat)))
    parts = _parts(x)
    return isinstance(x, (*_NUMBERS, *_SETTINGS)) if parts is None else all(map(is_plain, parts))


def _laid_out_as(model: NDArray[Any], entries: NDArray[Any]) -> NDArray[Any]:
    """A copy of the entries with the model's strides, on which it depends whether NumPy copies."""
    if model.flags.c_contiguous or entries.itemsize != model.itemsize:
        return entries.copy(order="C")
    steps = [stride // model.itemsize for stride in model.strides]
    reaches = [(length - 1) * step for length, step in zip(model.shape, steps, strict=True)]
    buffer = np.empty(1 + sum(map(abs, reaches)), entries.dtype)
    start = -sum(reach for reach in reaches if reach < 0)
    array = np.lib.stride_tricks.as_strided(buffer[start:], model.shape, model.strides)
    array[...] = entries
    return array


def mapped(x: Any, on_entries: Callable[[NDArray[Any]], NDArray[Any]]) -> Any:
    """A copy in which each array of reals, and each real, has been through a function."""
    if type(x) is np.ndarray:
        return _laid_out_as(x, on_entries(x) if holds_reals(x) and is_plain(x) else x)
    if isinstance(x, REAL):
        number = on_entries(np.array([x], dtype=object))[0]
        return float(number) if isinstance(number, float) and type(x) in _PYTHONS else number
    if (parts := _parts(x)) is None:
        return x
    copies = [mapped(part, on_entries) for part in parts]
    if isinstance(x, list | tuple):
        return copies if isinstance(x, list) else tuple(copies)
    record = copy.copy(x)
    vars(record).clear()  # of what was cached
    vars(record).update(zip((f.name for f in dataclasses.fields(x)), copies, strict=True))
    return record


def _nearest(x: Any) -> float | complex:
    if type(x) is float:
        return x
    if isinstance(x, Exact):
        return x.approximate() if x.is_rational or not x.value.contains(0) else 0.0
    if isinstance(x, Complex):
        return complex(x.real.approximate(), x.imag.approximate())
    if isinstance(x, Undefined | Unusable):
        return math.nan
    return Exact(x).approximate() if isinstance(x, int | Fraction) else x


def nearest(entries: NDArray[Any]) -> NDArray[Any]:
    """The nearest floats, with NaN for what is undefined."""
    if entries.dtype != object:
        return entries
    return np.array([_nearest(x) for x in entries.flat]).reshape(entries.shape)


def leaves(x: Any) -> Iterator[Leaf]:
    """What a value holds, flattened, and copied so that later updates leave it alone."""
    if isinstance(x, (*_NUMBERS, np.ndarray)):
        array = np.array(x)
        if array.dtype != object:
            yield array if array.dtype.kind in "biufc" else "text"
        elif all(type(entry) is int for entry in array.flat) and array.size:
            yield array
        else:
            yield nearest(array) if is_plain(array) else "objects"
    elif isinstance(x, Comparison) and x.kind in _SUMMED:
        yield from leaves([x.lhs, x.rhs])
    elif (parts := _parts(x)) is not None:
        yield f"{len(parts)} parts"
        for part in parts:
            yield from leaves(part)
    else:
        yield _name_of(x)


def _name_of(x: Any) -> str | None:
    if isinstance(x, np.dtype):
        return x.kind
    if isinstance(x, range | slice):
        return repr(x)
    return None if type(x) is Withheld else "something else"


def kind_of(leaf: NDArray[Any]) -> str:
    """Booleans, integers or reals, of whatever width."""
    return {"b": "booleans", "f": "reals", "c": "reals"}.get(leaf.dtype.kind, "integers")


def close(exact: NDArray[Any], floats: NDArray[Any], tolerance: Any, floor: Any = 0) -> Any:
    """For each entry, whether the float is the exact one. NaN for the latter means undefined."""
    if "reals" not in (kind_of(exact), kind_of(floats)):
        return exact == floats
    exact, floats = nearest(exact), nearest(floats)
    with np.errstate(all="ignore"):
        gap = np.abs(exact * 1.0 - floats * 1.0)
        near = np.isfinite(gap) & (gap <= tolerance * np.abs(exact) + floor)
    return near | (exact == floats) | np.isnan(exact)
