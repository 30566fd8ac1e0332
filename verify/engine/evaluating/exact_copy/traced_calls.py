"""One call in the exact copy when an operand is traced.

Whatever depends on no input is still computed exactly, by `calls`. An array that the claim made
itself stays one of NumPy's, and may come to hold traced entries.
"""

import operator
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction

import numpy as np

from instances.arithmetic import Exact
from instances.arithmetic.tape import refuse
from verify.claims import assume
from verify.claims.opaque import is_opaque
from verify.engine.evaluating.exact_copy import calls, convex, open_sizes
from verify.engine.evaluating.exact_copy.introspection import Method
from verify.engine.evaluating.exact_copy.operators import OPERATORS
from verify.engine.evaluating.exact_copy.stand_ins import stand_in_for
from verify.engine.graph.arranging import VIEWS
from verify.engine.graph.recording import current, is_for_proof, is_recording
from verify.engine.graph.traced import (
    LOWERINGS,
    Traced,
    as_traced,
    by_entries,
    holds_symbols,
    store,
)

_NUMBERS = (Traced, np.ndarray, np.generic, Exact, Fraction, int, float)
_WRITE_OR_VIEW = ("sort", "put", "ravel", "reshape", "squeeze", "swapaxes", "transpose")
"""The methods that write to an array or give a view of it."""


def perform(
    function: Callable[..., object], args: Sequence[object], kwargs: Mapping[str, object]
) -> object:
    """Return the value of a call: exact, or traced if any of its operands is."""
    if "cvxpy" in sys.modules and convex.is_involved(calls.home_of(function), args):
        if is_for_proof():
            refuse("the prover has no rule for a convex program")
        return convex.perform(function, args, kwargs)
    if not is_recording():
        return calls.perform(function, args, kwargs)
    recording = current()
    if recording.loops:
        open_sizes.require_no_effect(function, args, kwargs)
        args = list(map(open_sizes.read_only, args))
    result = _perform(function, args, kwargs)
    # In an open loop, any iterator that a call is given must be an older one.
    return list(result) if recording.loops and isinstance(result, Iterator) else result


def _perform(
    function: Callable[..., object], args: Sequence[object], kwargs: Mapping[str, object]
) -> object:
    if not holds_symbols([*args, *kwargs.values()]):  # a generator or a function may still hide one
        result = _of_reals_only(calls.perform(function, args, kwargs))
        if not (current().for_proof and open_sizes.needs_its_formula(function, args, result)):
            return result
        args = (as_traced(args[0]), *args[1:])
    if current().for_proof:
        result = open_sizes.call_on_sizes(function, args, kwargs)
        if result is not NotImplemented:
            return result
    if isinstance(function, type(abs)) and function in OPERATORS:
        return _operate(function, *args)
    library = calls.home_of(function).split(".")[0]
    if function is float or library == "math":
        current().has_python_floats = True
    result = _call(function, library, args, kwargs)
    if library == "math" and isinstance(result, Traced) and result.node.kind == "real":
        current().require_finite(result.node)
    return result


def _of_reals_only(result: object) -> object:
    """Return a result, unless it is an array of objects that stand for integers or truth values."""
    entries = result.flat if isinstance(result, np.ndarray) and result.dtype == object else ()
    if any(isinstance(x, Traced) and x.node.kind != "real" for x in entries):
        refuse("it builds an array from integers or truth values that depend on its data")
    return result


def _whole(x: object, *, lists: bool = False) -> object:
    """Return an array of traced entries as one traced array, and with `lists` a list of them."""
    is_array = isinstance(x, np.ndarray) or (lists and isinstance(x, list | tuple))
    return as_traced(x) if is_array and holds_symbols(x) else x


def _operate(operation: Callable[..., object], left: object, *others: object) -> object:
    if operation is operator.setitem:
        store(left, *others)
        return None
    operands = (left, *others)
    is_numeric = all(isinstance(x, (*_NUMBERS, list, tuple, range)) for x in operands)
    if not is_numeric or not any(isinstance(x, Traced | np.ndarray) for x in operands):
        return operation(*operands)  # on lists, or by the methods of the user's own class
    if isinstance(left, list) and operation in (operator.iadd, operator.contains):
        return operation(*operands)
    if any(isinstance(x, list | tuple) for x in operands) and operation.__name__.endswith("mul"):
        is_count = any(isinstance(x, Traced) and x.node.kind != "real" for x in operands)
        if is_count and operation not in (operator.matmul, operator.imatmul):
            refuse("it may repeat a list as often as its data say")
    result = operation(as_traced(left), *others)
    if isinstance(left, np.ndarray) and operation.__name__[0] == "i" and others:
        store(left, Ellipsis, result)
        return left
    return result


def _call(
    function: Callable[..., object],
    library: str,
    args: Sequence[object],
    kwargs: Mapping[str, object],
) -> object:
    first = args[0] if args else None
    if function is assume:
        assume(_whole(first, lists=True))
        return None
    if function is int and isinstance(first, Traced) and first.node.kind != "real":
        return first + 0
    if isinstance(function, Method):
        if function.name == "fill":
            store(first, Ellipsis, *args[1:])
            return None
        if function.name not in _WRITE_OR_VIEW:
            return function(as_traced(first), *args[1:], **kwargs)
    if library == "numpy" and function in LOWERINGS:
        if function in VIEWS and isinstance(first, np.ndarray):
            return calls.perform(function, args, kwargs)
        if isinstance(function, np.ufunc):
            return function(as_traced(first), *args[1:], **kwargs)
        return LOWERINGS[function](*args, **kwargs)
    if (stand_in := stand_in_for(function)) is not None:
        lists = library in ("numpy", "scipy")
        options = {name: x if name == "out" else _whole(x) for name, x in kwargs.items()}
        return stand_in(*(_whole(x, lists=lists) for x in args), **options)
    if library == "numpy":
        return by_entries(
            lambda *xs, **options: _of_reals_only(calls.perform(function, xs, options)),
            args,
            kwargs,
        )
    if is_opaque(function) and current().for_proof:  # its code could tell that it is traced
        refuse(f"it calls {calls.name_of(function)}, which is opaque")
    if library == "instances" or is_opaque(function):
        return function(*map(_whole, args), **{name: _whole(x) for name, x in kwargs.items()})
    return calls.perform(function, args, kwargs)


class Indexed:
    """One of NumPy's arrays, or a list, whose index may be traced."""

    def __init__(self, container: np.ndarray[tuple[int, ...], np.dtype[np.generic]] | list[object]):
        self._container = container

    def __getitem__(self, key: object) -> object:
        if not holds_symbols(key):
            return self._container[key]  # type: ignore[call-overload]
        picked = as_traced(self._container)[key]
        return picked.view_or_copy(picked.node)  # it may be a view, and a write would be lost
