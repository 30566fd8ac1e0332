"""What rewritten code calls in place of its literals, operators and function calls."""

import collections
import functools
import itertools
import math
import operator
import sys
import traceback
from collections.abc import Callable
from typing import Any

import numpy as np

from instances.arithmetic import Exact, lift
from instances.arithmetic.undefined import UndefinedValue
from instances.errors import Undecided
from verify.engine.exact_copy.marks import RUNTIME, is_rewritten
from verify.engine.exact_copy.poles import each, quotient
from verify.engine.exact_copy.stand_ins import (
    METHODS,
    advice_on,
    exact_types,
    is_float_type,
    stand_in_for,
)

KEYS = np.s_
"""Turns the inside of square brackets into a value."""

_OPERATORS: dict[str, tuple[Callable[[Any, Any], Any], Callable[[Any, Any], Any]]] = {
    node: (getattr(operator, f"__{name}__"), getattr(operator, f"__i{name}__"))
    for node, name in {
        "Add": "add", "Sub": "sub", "Mult": "mul", "Div": "truediv", "FloorDiv": "floordiv",
        "Mod": "mod", "Pow": "pow", "MatMult": "matmul", "LShift": "lshift", "RShift": "rshift",
        "BitOr": "or", "BitXor": "xor", "BitAnd": "and",
    }.items()
}  # fmt: skip
_AS_FUNCTIONS = {id(pow): "Pow", id(operator.pow): "Pow", id(operator.truediv): "Div"}
_TRUSTED = {
    "builtins", "numpy", "math", "itertools", "functools", "operator", "_operator", "_functools",
    "collections", "dataclasses", "fractions", "copy", "typing", "enum", "heapq", "_heapq",
    "bisect", "_bisect", "warnings", "_warnings", "pathlib", "posixpath", "ntpath", "abc",
    "verify", "instances",
}  # fmt: skip
"""Libraries whose calls either stay exact or return a float, which is then caught."""

_TAKE_A_FUNCTION = (
    map, filter, functools.partial, functools.reduce, itertools.starmap, collections.defaultdict,
    np.apply_along_axis, np.vectorize,
)  # fmt: skip

literal = functools.cache(Exact)


def _is_number(x: Any) -> bool:
    return isinstance(x, int | float | np.number | np.bool_ | np.ndarray)


def _is_machine_integer(x: Any) -> bool:
    return isinstance(x, np.ndarray | np.generic) and x.dtype.kind in "iu"


def _constant(x: Any) -> Any:
    """pi and e become balls; any other finite float raises."""
    return lift(x) if isinstance(x, float | np.floating) else x


def unbounded(x: Any) -> Any:
    """Machine integers as Python's, which do not wrap."""
    return np.asarray(x).astype(object)[()] if _is_machine_integer(x) else x


def narrowed(x: Any) -> Any:
    """Python's integers as machine ones where they fit, so that they can index."""
    if isinstance(x, np.ndarray) and x.dtype == object and all(type(k) is int for k in x.flat):
        return x.astype(int) if all(abs(k) < 2**62 for k in x.flat) else x
    return x


def operate(name: str, left: Any, right: Any) -> Any:
    operation, (left, right) = _OPERATORS[name][0], map(_constant, (left, right))
    if name in ("Div", "Pow") and (_is_number(left) or isinstance(left, list | tuple)):
        whole = isinstance(left, int) or _is_machine_integer(left)
        natural = (isinstance(right, int) or _is_machine_integer(right)) and np.all(right >= 0)
        if name == "Div" or not (whole and natural):
            left = lift(left)
    if _is_machine_integer(left) or _is_machine_integer(right):
        integral = all(np.asarray(x).dtype.kind in "iub" for x in (left, right))
        if integral and not isinstance(left, list | tuple) and not isinstance(right, list | tuple):
            return narrowed(operation(unbounded(left), unbounded(right)))
    try:
        return _checked(operation(left, right), "an operator")
    except (ArithmeticError, Undecided):
        if name not in ("Add", "Sub", "Mult", "Div", "Pow"):
            raise
    return _checked(each(quotient if name == "Div" else operation, left, right), "an operator")


def array_attribute(owner: Any, name: str) -> Any:
    """NumPy's scalars have the attributes of arrays, so the numbers in their place need them."""
    if name in ("real", "imag") and isinstance(owner, np.ndarray | Exact):
        return call(getattr(np, name), owner)
    if isinstance(owner, Exact | float | int) and not hasattr(owner, name):
        owner = np.asarray(owner, dtype=None if isinstance(owner, int) else object)
    return getattr(owner, name)


def own(cls: type) -> type:
    """Marks a class of the user's, which may have no method to tell it by."""
    setattr(cls, RUNTIME, True)
    return cls


def update(name: str, left: Any, right: Any) -> Any:
    if isinstance(left, np.ndarray):
        result = operate(name, left, right)
        np.copyto(left, result, casting="same_kind")
        return left
    if isinstance(left, list | set | dict):
        return _OPERATORS[name][1](left, right)
    return operate(name, left, right)


def update_item(name: str, container: Any, key: Any, right: Any) -> None:
    container[key] = update(name, container[key], right)


def update_attribute(name: str, owner: Any, attribute: str, right: Any) -> None:
    setattr(owner, attribute, update(name, getattr(owner, attribute), right))


def keep_undecided() -> None:
    """The first line of each `except` block: a fallback must not run in place of an answer."""
    if isinstance(sys.exception(), Undecided | UndefinedValue):
        raise


def call(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    owner = getattr(function, "__self__", None)
    if _is_own(function):
        return function(*args, **kwargs)
    if function is eval or function is exec:
        raise Undecided("code in a string runs in floats; write it as a function")
    if len(args) == 2 and (operation := _AS_FUNCTIONS.get(id(function))):
        return operate(operation, *args)
    name, home = getattr(function, "__name__", type(function).__name__), _home(function, owner)
    if "random" in home.replace("_", "").split("."):
        raise Undecided(f"{name} draws at random; make the draw an input of the claim")
    stand_in = stand_in_for(function)
    if stand_in is None and isinstance(owner, np.ndarray | np.generic) and name in METHODS:
        stand_in = functools.partial(METHODS[name], owner)
    if stand_in is None and home.split(".")[0] not in _TRUSTED:
        raise Undecided(f"{home.split('._')[0]}.{name} has no exact counterpart; {advice_on(name)}")
    if any(function is f for f in _TAKE_A_FUNCTION) and args and callable(args[0]):
        args = (functools.partial(call, args[0]), *args[1:])
    try:
        if stand_in is not None:
            return _checked(stand_in(*args, **kwargs), name)
        if home.startswith("numpy") and any(map(is_float_type, (*args, kwargs.get("dtype")))):
            rest, options = exact_types(args, kwargs)
            return lift(function(*rest, **options))
        return _checked(function(*args, **kwargs), name)
    except (TypeError, AttributeError) as error:
        reason = f"{name} has no exact counterpart for these arguments; {advice_on(name)}"
        raise Undecided(reason) from error
    except Undecided as error:
        if stand_in is not None or type(error) is not Undecided or not _raised_in_numpy(error):
            raise
        raise Undecided(f"{name} computes in floats; {advice_on(name)}") from error


def _raised_in_numpy(error: Exception) -> bool:
    """By NumPy's own code, rather than by a function of the user's that it called."""
    homes = [
        frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_tb(error.__traceback__)
    ]
    inside = [home for home in homes[1:] if not home.startswith("instances.arithmetic")]
    return all(home.startswith("numpy") for home in inside)


def _is_own(function: Any) -> bool:
    """A rewritten function, method or class, perhaps inside a cache."""
    inner = getattr(function, "__wrapped__", function)
    return (
        is_rewritten(getattr(function, "__globals__", {}))
        or is_rewritten(getattr(inner, "__globals__", {}))
        or getattr(getattr(function, "__self__", function), RUNTIME, None) is True
    )


def _home(function: Any, owner: Any) -> str:
    """The module that a callable comes from."""
    if isinstance(function, np.ufunc):
        return "numpy" if getattr(np, function.__name__, None) is function else "scipy.special"
    source = function if owner is None or isinstance(owner, type(sys) | type) else type(owner)
    return getattr(source, "__module__", None) or type(source).__module__


def _checked(result: Any, name: str) -> Any:
    """The result, unless floats were computed on the way to it."""
    for part in result if isinstance(result, tuple) else (result,):
        if isinstance(part, float | complex | np.ndarray | np.inexact):
            values = np.asarray(part)
            suspects = values.flat if values.dtype.kind in "fcO" else ()
            if any(
                isinstance(x, float | complex | np.inexact) and not _is_constant(x)
                for x in suspects
            ):
                raise Undecided(f"{name} computes in floats; {advice_on(name)}")
    return result


def _is_constant(x: Any) -> bool:
    return x in (math.inf, -math.inf, math.pi, math.e) or (isinstance(x, float) and math.isnan(x))
