"""One call in the exact copy: by a stand-in, by the function itself, or not at all."""

import functools
import math
import operator
import traceback
from collections.abc import Mapping, Sequence
from types import ModuleType
from typing import Any

import numpy as np

from instances.arithmetic import Exact, entrywise, lift
from instances.arithmetic.undefined import Undefined
from instances.errors import Undecided
from verify.claims.opaque import is_opaque
from verify.engine.evaluating.exact_copy.advice import advice_on
from verify.engine.evaluating.exact_copy.introspection import Method
from verify.engine.evaluating.exact_copy.operators import OPERATORS
from verify.engine.evaluating.exact_copy.reals import (
    REAL,
    InFloats,
    as_numpy,
    as_python,
    holds_reals,
    is_constant,
    is_float_type,
    is_pythons,
    on_objects,
    real_array,
    settled,
    typed_decimal,
)
from verify.engine.evaluating.exact_copy.stand_ins import stand_in_for

_TRUSTED = {
    "builtins", "numpy", "math", "itertools", "functools", "operator", "_operator", "_functools",
    "collections", "dataclasses", "fractions", "copy", "typing", "enum", "heapq", "_heapq",
    "bisect", "_bisect", "warnings", "_warnings", "pathlib", "posixpath", "ntpath", "genericpath",
    "abc", "re", "types", "verify", "instances",
}  # fmt: skip
"""Libraries whose calls either stay exact or return a float, which is then caught."""

_READERS = {
    "io", "_io", "json", "tomllib", "yaml", "csv", "_csv", "configparser", "numpy.loadtxt",
    "numpy.genfromtxt",
}  # fmt: skip
"""What reads text, and so computes nothing: its floats were typed."""

_WRITERS = {
    "save", "savez", "savez_compressed", "savetxt", "tofile", "dump", "write_text", "write_bytes",
}  # fmt: skip
_RESHAPING = ("copy", "reshape", "squeeze", "transpose")
"""The methods by which one of NumPy's scalars stays a scalar."""
_COUNTS = ("ndim", "size", "count_nonzero")
"""NumPy's functions whose value is one of Python's integers, whatever they are given."""


class DomainError(ValueError, ArithmeticError):
    """What `math` raises where NumPy returns NaN."""


def name_of(function: Any) -> str:
    """Return a callable's name, or else that of its type."""
    return getattr(function, "__name__", type(function).__name__)


def home_of(function: Any) -> str:
    """The module that a callable comes from."""
    if isinstance(function, Method):
        return "numpy"
    if isinstance(function, np.ufunc):
        return "numpy" if getattr(np, function.__name__, None) is function else "scipy.special"
    owner = getattr(function, "__self__", None)
    if isinstance(function, np.vectorize):
        return "numpy"
    source = function if owner is None or isinstance(owner, ModuleType | type) else type(owner)
    return getattr(source, "__module__", None) or type(source).__module__


def perform(function: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
    """The value of the call in exact numbers. Raises `Undecided` if it has none."""
    try:
        if isinstance(function, type(abs)) and function in OPERATORS:
            return OPERATORS[function](*args)
        if function is pow and len(args) == 2:
            return OPERATORS[operator.pow](*args)
        return _call(function, args, kwargs)
    except InFloats as error:
        name = "an operator" if home_of(function) == "_operator" else name_of(function)
        raise Undecided(f"{name} computes in floats; {advice_on(name)}") from error


def _call(function: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
    name, home, stand_in = name_of(function), home_of(function), stand_in_for(function)
    library = "instances" if is_opaque(function) else home.split(".")[0]
    _refuse_effects(function, home, args, kwargs)
    if library in _READERS or f"{library}.{name}" in _READERS:
        return _as_data(function(*args, **kwargs), f"what {name} read")
    if stand_in is None and library not in _TRUSTED:
        raise Undecided(f"{home.split('._')[0]}.{name} has no exact counterpart; {advice_on(name)}")
    if stand_in is not None and any(isinstance(x, np.ma.MaskedArray) for x in args):
        raise Undecided(f"{name} is not exact on masked arrays; write np.where")
    try:
        if library in ("numpy", "scipy"):
            return _on_arrays(stand_in or function, name, args, kwargs, native=stand_in is None)
        result = (stand_in or function)(*args, **kwargs)
    except (TypeError, AttributeError) as error:
        reason = f"{name} has no exact counterpart for these arguments; {advice_on(name)}"
        raise Undecided(reason) from error
    except Undecided as error:
        if stand_in is None and type(error) is Undecided and _raised_in_numpy(error):
            raise InFloats from error
        raise
    if library == "math" and stand_in is not None:
        return _as_in_math(_exact(result, real=False), args)
    return _exact(result, real=library == "instances")


def _refuse_effects(
    function: Any, home: str, args: Sequence[Any], kwargs: Mapping[str, Any]
) -> None:
    name = name_of(function)
    if function is eval or function is exec:
        raise Undecided("code in a string runs in floats; write it as a function")
    if name == "rvs" or "random" in home.replace("_", "").split("."):
        raise Undecided(
            f"{name} draws at random. For a claim about a mean, write @sampled for @claim and drop "
            "any @settings, take `rng` as an argument in place of your own generator, and return "
            "in_expectation(at_most(lhs, rhs), within=(low, high)), where no draw of a random side "
            "can be below low or above high. For a chance, see with_probability; for what holds at "
            "every draw, make the draw an input of the claim"
        )
    if name.startswith("singledispatch"):
        raise Undecided(f"{name} takes exact numbers for another type; write isinstance")
    modes = [*args[function is open :][:1], kwargs.get("mode")] if name == "open" else []
    if name in _WRITERS or any(set(str(mode or "")) & set("wax+") for mode in modes):
        raise Undecided(f"{name} would write exact numbers over a file; move it out of the claim")


def _on_arrays(
    function: Any, name: str, args: Sequence[Any], kwargs: Mapping[str, Any], *, native: bool
) -> Any:
    """Call one of NumPy's functions or its stand-in, and give floats their exact form."""
    operands = (*args, *kwargs.values())
    real = any(map(holds_reals, operands)) or isinstance(function, np.vectorize)
    keeps_a_scalar = name in _RESHAPING and isinstance(args[0], REAL) and not is_pythons(args[0])
    keeps_a_scalar &= isinstance(function, Method) or name != "copy"
    if native:
        real = real or any(map(is_float_type, operands))
        if isinstance(function, Method) and isinstance(args[0], REAL):
            args = [real_array(args[0]), *args[1:]]
        if isinstance(function, np.vectorize):
            function = _on_pythons_floats(function, args)
        function = functools.partial(on_objects, function)
    targets = [x for x in operands if isinstance(x, np.ndarray) and holds_reals(x)]
    result = function(*args, **kwargs)
    if result is None or "out" in kwargs:  # it wrote to one of them
        for target in targets:
            settled(target, real=True)
    if name in ("item", "tolist"):
        return as_python(result)
    if isinstance(result, np.ndarray) and not result.ndim and keeps_a_scalar:
        result = result[()]
    if real and type(result) is int and name not in _COUNTS:
        return lift(result)
    if type(result) is list:
        return [_exact(part, real=real) for part in result]
    result = _exact(result, real=real)
    return result if name in ("real", "imag") else as_numpy(result)


def _on_pythons_floats(function: np.vectorize, given: Sequence[object]) -> np.vectorize:
    """Give a vectorized function what NumPy does: Python's floats, whose comparisons add up.

    A lone NumPy float stays one, and the call from which NumPy learns the type gets only those.
    """
    if function.signature or function.excluded:
        return function
    is_probing = function.otypes is None

    def on_entries(*args: object, **kwargs: object) -> object:
        nonlocal is_probing
        convert, is_probing = as_numpy if is_probing else as_python, False
        entries = (x if type(y) is Exact else convert(x) for x, y in zip(args, given, strict=True))
        return function.pyfunc(*entries, **{k: convert(x) for k, x in kwargs.items()})

    return np.vectorize(on_entries, otypes=function.otypes)


def _exact(result: Any, *, real: bool) -> Any:
    """The result, unless floats were computed on the way to it."""
    if isinstance(result, np.ndarray):
        return settled(result, real=real)
    if isinstance(result, float | complex | np.inexact) and not is_constant(result):
        raise InFloats
    if isinstance(result, tuple):
        parts = [_exact(part, real=real) for part in result]
        if any(new is not old for new, old in zip(parts, result, strict=True)):
            return getattr(type(result), "_make", tuple)(parts)
    return result


def _as_in_math(result: Any, args: Sequence[Any]) -> Any:
    is_pole = isinstance(result, float) and not any(map(is_constant, args)) and math.isinf(result)
    if is_pole or (isinstance(result, Undefined) and Undefined not in map(type, args)):
        raise DomainError("math domain error")
    return as_python(result)


def _as_data(value: Any, name: str) -> Any:
    """What was read from text, with its floats as the decimals that were typed."""
    match value:
        case float() if not is_constant(value):
            return as_python(Exact(typed_decimal(float(value), name)))
        case np.ndarray() if value.dtype.kind == "f":
            return real_array(entrywise(lambda x: _as_data(x, name), value))
        case list():
            return [_as_data(x, name) for x in value]
        case dict():
            return {key: _as_data(x, name) for key, x in value.items()}
    return value


def _raised_in_numpy(error: Exception) -> bool:
    """Whether NumPy's own code raised it, rather than a function of the user's that it called."""
    frames = traceback.walk_tb(error.__traceback__)
    homes = (frame.f_globals.get("__name__", "") for frame, _ in frames)
    return all(home.startswith(("numpy", "instances.arithmetic", __package__)) for home in homes)
