"""What stands for a float in the exact copy, and keeping it apart from the integers.

NumPy's float is an `Exact`, and Python's a `PythonFloat`. An array of floats is an array of objects
that are all of the first kind: one integer among them would turn into a machine integer when the
array is rebuilt from its entries, and truncate whatever is stored there later.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from instances.arithmetic import Exact, Polynomial, lift
from instances.arithmetic.tape import Symbolic
from instances.arithmetic.undefined import Undefined
from instances.errors import Undecided
from verify.engine.graph.traced import Traced

REAL = (Exact, Polynomial, Undefined, float, np.floating)
INTEGER = (int, np.integer, np.bool_)
_SHORT = 10
"""The significant digits of a float that was typed, rather than computed."""


class InFloats(Undecided):
    """A step computed with floats, which the caller names."""


class PythonFloat(Exact):
    """Python's own float. Its comparisons are `bool`s, which add up and invert as integers do."""

    __slots__ = ()
    __hash__ = Exact.__hash__


def is_pythons(x: object) -> bool:
    """Say whether it stands for one of Python's own numbers, as against NumPy's."""
    return type(x) in (int, bool, float, PythonFloat, Fraction)


def as_python(x: Any) -> Any:
    """The number as Python's own float or bool; a list entry by entry."""
    if type(x) is Exact:
        x = x * 1  # a new object, since the old one may stand in an array
        x.__class__ = PythonFloat
    elif type(x) is list:
        return list(map(as_python, x))
    return bool(x) if type(x) is np.bool_ else x


def as_numpy(x: Any) -> Any:
    """Return what stands for Python's float as NumPy's, and anything else as it is."""
    return Exact.__mul__(x, 1) if type(x) is PythonFloat else x


def _staying_in_python(name: str) -> Callable[..., Any]:
    def method(self: PythonFloat, *others: Any) -> Any:
        result = getattr(Exact, name)(self, *others)
        return as_python(result) if all(map(is_pythons, others)) else result

    return method


_BINARY = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow")
_OTHERS = ("neg", "abs", "round", "lt", "le", "gt", "ge", "eq", "ne")
for _name in (*_BINARY, *(f"r{name}" for name in _BINARY), *_OTHERS):
    setattr(PythonFloat, f"__{_name}__", _staying_in_python(f"__{_name}__"))


def is_constant(x: Any) -> bool:
    """Whether a float has one exact meaning: it is pi, e, infinite or NaN."""
    return isinstance(x, float) and (abs(x) in (math.inf, math.pi, math.e) or math.isnan(x))


def typed_decimal(value: float, name: str) -> Fraction:
    """The decimal that a finite float was typed as. One that was computed raises."""
    if float(f"{value:.{_SHORT}g}") != value:
        raise Undecided(f"{name} holds the rounded float {value!r}; compute it in the claim")
    return Fraction(repr(value))


def holds_reals(x: Any) -> bool:
    """Whether NumPy would find floats in a number, an array or nested lists."""
    if isinstance(x, np.ndarray):
        if x.dtype != object:
            return bool(x.dtype.kind == "f")
        return not x.size or isinstance(x.flat[0], (*REAL, Symbolic))
    if isinstance(x, list | tuple):
        return any(map(holds_reals, x))
    return x.node.kind == "real" if isinstance(x, Traced) else isinstance(x, REAL)


def as_real(x: Any) -> Any:
    """One number as an entry of an array of floats."""
    if isinstance(x, np.ndarray):
        x = x.item()
    if isinstance(x, float | complex | np.inexact) and not is_constant(x):
        raise InFloats
    return as_numpy(lift(x))


def _is_entry(x: Any) -> bool:
    return isinstance(x, (*REAL, *INTEGER, Fraction)) or (type(x) is np.ndarray and not x.ndim)


def settled(array: Any, *, real: bool) -> Any:
    """The array with exact entries throughout, if it stands for floats; in place where it can be.

    With `real` it stands for floats even if only integers are left in it, as by `zeros_like`.
    """
    if array.dtype.kind in "fc":
        if not all(map(is_constant, array.flat)):
            raise InFloats
        array, real = array.astype(object), True
    if array.dtype != object or (kinds := set(map(type, array.flat))) <= {Exact}:
        return array
    if not (real or any(issubclass(kind, (*REAL, complex)) for kind in kinds)):
        return array
    repeats = any(n > 1 and not step for n, step in zip(array.shape, array.strides, strict=True))
    if repeats or not array.flags.writeable:
        array = array.copy()
    for index, x in np.ndenumerate(array):
        if type(x) is not Exact and (_is_entry(x) or isinstance(x, complex)):
            array[index] = as_real(x)
    return array


def real_array(x: Any) -> Any:
    """Numbers or nested lists as an array of exact numbers: `np.asarray(x, dtype=float)`."""
    return lift(x) if isinstance(x, Traced) else settled(np.asarray(x, dtype=object), real=True)


def is_float_type(x: Any) -> bool:
    """Say whether it names a type of floats, as a `dtype` argument may."""
    if isinstance(x, np.dtype):
        return bool(x.kind == "f")
    if isinstance(x, str):
        return x in ("float", "float16", "float32", "float64", "double", "f2", "f4", "f8")
    return isinstance(x, type) and issubclass(x, float | np.floating)


def _as_objects(x: Any) -> Any:
    if is_float_type(x):
        return object
    if is_constant(x):
        return real_array(x)
    if type(x) not in (list, tuple):
        return x
    if any(map(is_constant, x)) and not any(map(np.ndim, x)):
        return real_array(x)
    return type(x)(map(_as_objects, x))


def on_objects(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Call NumPy's own function, asking for objects wherever floats were asked for.

    Infinity and pi go in as objects too, or the integers beside them would become floats.
    """
    return function(*map(_as_objects, args), **{key: _as_objects(x) for key, x in kwargs.items()})
