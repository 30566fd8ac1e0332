"""Moving arrays between floats, fractions and exact numbers."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from instances.arithmetic.exact import Exact
from instances.arithmetic.polynomial import Polynomial
from instances.arithmetic.tape import Symbolic
from instances.arithmetic.undefined import Undefined
from instances.errors import InvalidInput

Array: TypeAlias = NDArray[Any]
"""An array of floats, integers or exact numbers, or a traced one. With no axes, it is a number."""
Scalar: TypeAlias = float | Fraction | Exact | np.generic
"""One number, as it is typed or as arithmetic leaves it."""
Value: TypeAlias = Array | float
"""A parameter of a formula: an input of a claim, or a plain constant."""
Entries: TypeAlias = Array | Scalar | Symbolic | Sequence["Entries"]
"""Whatever can be made an array."""
UNSET = cast(Array, None)
"""The default of a field that is never read while it is None."""

_SMALL_DENOMINATOR = 10**6
_FEW_ENTRIES = 32


def entrywise(function: Callable[..., Any], *arrays: object) -> Array:
    """Return the function of each entry, as an array of objects."""
    return cast(Array, np.frompyfunc(function, len(arrays), 1)(*arrays))


def is_float(array: Entries) -> bool:
    """Say whether a number or an array is of floats."""
    if type(array) is np.ndarray:
        return array.dtype.kind == "f"
    return not isinstance(array, Symbolic) and bool(np.asarray(array).dtype.kind == "f")


def is_native(array: Entries) -> bool:
    """Say whether NumPy's own functions compute on it: it is of floats, or is being traced."""
    return isinstance(array, Symbolic) or is_float(array)


def is_polynomial(array: Entries) -> bool:
    """Say whether a number or an array holds symbols, whose values cannot be looked at."""
    if isinstance(array, Symbolic):
        return True
    entries = np.asarray(array)
    return entries.dtype == object and any(
        issubclass(kind, Polynomial | Symbolic) for kind in set(map(type, entries.flat))
    )


def as_written(number: Any) -> Fraction:
    """The fraction that a float stands for: 1/3 for 1 / 3, else its shortest decimal."""
    if isinstance(number, Exact):
        return number.fraction()
    if not isinstance(number, float | np.floating):
        return Fraction(number.item() if isinstance(number, np.generic) else number)
    decimal = Fraction(repr(float(number)))
    if decimal.denominator <= _SMALL_DENOMINATOR:
        return decimal
    small = decimal.limit_denominator(_SMALL_DENOMINATOR)
    return small if float(small) == number else decimal


def lift(array: Entries) -> Array:
    """Return integers and fractions as exact numbers. A float raises `Undecided`."""

    def one(x: Any) -> Any:
        if type(x) is Exact:
            return x
        if type(x) is np.ndarray and not x.ndim:  # a list of these is not unpacked into objects
            return one(x.item())
        if isinstance(x, float) and not math.isfinite(x):
            return Undefined("a value is NaN", "", x) if math.isnan(x) else x
        if isinstance(x, Symbolic):
            return x.as_real()
        return x if isinstance(x, Exact | Polynomial | Undefined) else Exact(x)

    return one(array) if isinstance(array, Symbolic) else entrywise(one, array)


def to_exact(array: Entries) -> Array:
    """Like `lift`, for data rather than results: floats are read as written."""
    if isinstance(array, Symbolic):
        return lift(array)
    return entrywise(lambda x: x if isinstance(x, Exact) else Exact(as_written(x)), array)


def to_float(array: Entries) -> Array:
    """Return a number or an array in floats, for display or for a search; never for a verdict."""
    if np.asarray(array).dtype == object:
        array = entrywise(lambda x: x.approximate() if isinstance(x, Exact) else float(x), array)
    return np.asarray(array, dtype=float)[()]


def like(model: Entries, array: Entries) -> Array:
    """Constants in the arithmetic of `model`."""
    return to_float(array) if is_float(model) else to_exact(array)


def table(entries: Entries | str) -> Array:
    """A user's table as an array: floats if it has any, and otherwise exact."""
    if isinstance(entries, Symbolic):
        return lift(entries)
    try:
        array = np.asarray(entries)
    except ValueError as error:
        raise InvalidInput("A table must be rectangular: its rows differ in length.") from error
    if array.dtype.kind == "f":
        return array.astype(float, copy=False)
    if array.dtype.kind == "i" and array.size > _FEW_ENTRIES:  # equal entries share one number
        values, places = np.unique(array, return_inverse=True)
        return lift(values)[places].reshape(array.shape)
    if array.dtype == object and set(map(type, array.flat)) == {Exact}:
        return array.copy()
    if array.dtype == object and any(isinstance(x, float) for x in array.flat):
        return np.asarray(to_float(array))
    plain = int | np.integer | Fraction | str
    return np.asarray(entrywise(lambda x: Exact(x) if isinstance(x, plain) else x, array), object)


def aligned(values: Array | float, model: Array) -> Array:
    """`values`, one for each case of a batch, with axes appended to broadcast against `model`."""
    return np.reshape(values, np.shape(values) + (1,) * (np.ndim(model) - np.ndim(values)))


def alike(*arrays: Array) -> tuple[Array, ...]:
    """The arrays in one arithmetic: floats if any of them is."""
    if any(is_float(array) for array in arrays):
        return tuple(to_float(array) for array in arrays)
    return arrays
