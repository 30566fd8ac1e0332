"""Python's operators on the numbers and arrays of the exact copy."""

import functools
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from instances.arithmetic import lift
from instances.errors import Undecided
from verify.engine.evaluating.exact_copy.reals import (
    INTEGER,
    REAL,
    InFloats,
    as_numpy,
    as_python,
    holds_reals,
    is_constant,
    is_pythons,
    real_array,
    settled,
)
from verify.engine.graph.poles import each, quotient

Operation = Callable[..., Any]

_NUMERIC = (*REAL, *INTEGER, np.ndarray)
_ARRAY_LIKE = (*_NUMERIC, Fraction, list, tuple, range)
_ENTRYWISE = (operator.add, operator.sub, operator.mul, operator.truediv, operator.pow)
_ARITHMETIC = "add sub mul truediv floordiv mod pow matmul lshift rshift or xor and"
COMPARISONS = (operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne)


def _is_machine_integer(x: Any) -> bool:
    return isinstance(x, np.ndarray | np.generic) and x.dtype.kind in "iub"


def _unbounded(x: Any) -> Any:
    listed = _is_machine_integer(x) or isinstance(x, list | range)
    return np.asarray(x).astype(object)[()] if listed else x


def without_wrapping(function: Operation, *args: Any, **kwargs: Any) -> Any:
    """A function of machine integers, in Python's integers if its value does not fit in 64 bits."""
    first = args[0] if isinstance(args[0], str) else np.asarray(args[0]).astype(object)
    widened, out = [first, *map(_unbounded, args[1:])], kwargs.get("out")
    options = kwargs if out is None else kwargs | {"out": _unbounded(out)}
    if "where" not in kwargs:  # only then does what `out` held matter
        options = {key: x for key, x in kwargs.items() if key != "out"}
    try:
        with np.errstate(all="ignore"):
            native = function(*args, **kwargs)
    except OverflowError:  # one of Python's integers is too large to begin with
        return function(*widened)
    if not _is_machine_integer(native) or native.dtype == bool or "dtype" in kwargs:
        return native
    wide = function(*widened, **options)
    if np.all(np.asarray(native).astype(object) == wide):
        return native
    if native.dtype != np.int64 or out is not None:
        raise Undecided(f"an integer wraps around in {native.dtype}; use Python's integers")
    return wide


def _operand(x: Any, other: Any) -> Any:
    """One operand, ready to meet the other."""
    if isinstance(x, float | np.floating):
        return as_python(lift(x))
    if isinstance(x, list | tuple) and isinstance(other, REAL) and not is_pythons(other):
        return real_array(x)  # NumPy's scalars broadcast against lists
    return as_numpy(x) if isinstance(other, np.ndarray) else x


def _leaves_the_integers(operation: Operation, left: Any, right: Any) -> bool:
    if holds_reals(left) or isinstance(left, Fraction) or isinstance(right, Fraction):
        return False
    if operation is operator.pow:
        return holds_reals(right) or bool(np.any(np.asarray(right) < 0))
    return operation is operator.truediv


def _is_repetition(*operands: Any) -> bool:
    """Whether a product is that of a list and a number, as `[0] * n` is."""
    kinds = set(map(type, operands))
    return bool(kinds & {list, tuple}) and np.ndarray not in kinds


def _finished(result: Any, *, python: bool, real: bool) -> Any:
    if isinstance(result, np.ndarray):
        return settled(result, real=real)
    if isinstance(result, float | complex | np.inexact) and not is_constant(result):
        raise InFloats
    return as_python(result) if python and type(result) is not list else as_numpy(result)


def _arithmetic(operation: Operation, left: Any, right: Any) -> Any:
    if not (isinstance(left, _ARRAY_LIKE) and isinstance(right, _ARRAY_LIKE)):
        return operation(left, right)  # the methods of the user's own class, or text
    if not (isinstance(left, _NUMERIC) or isinstance(right, _NUMERIC) or is_pythons(left)):
        return operation(left, right)  # two lists
    python = is_pythons(left) and is_pythons(right)
    left, right = _operand(left, right), _operand(right, left)
    if isinstance(left, list | tuple | range) and isinstance(right, np.ndarray):
        left = np.asarray(left)
    if _leaves_the_integers(operation, left, right):
        left = lift(left)
    real = holds_reals(left) or holds_reals(right)
    if not real and any(map(_is_machine_integer, (left, right))):
        repeats = operation is operator.mul and _is_repetition(left, right)
        return operation(left, right) if repeats else without_wrapping(operation, left, right)
    try:
        result = operation(left, right)
    except (ArithmeticError, Undecided):
        if python or operation not in _ENTRYWISE:  # Python's floats raise, and NumPy's do not
            raise
        result = each(quotient if operation is operator.truediv else operation, left, right)
    if real and type(result) is int:  # an empty product of matrices
        result = lift(result)
    return _finished(result, python=python, real=real)


def _in_place(operation: Operation, updating: Operation, left: Any, right: Any) -> Any:
    if isinstance(left, np.ndarray):
        np.copyto(left, _arithmetic(operation, left, right), casting="same_kind")
        return left
    if isinstance(left, _NUMERIC) or is_pythons(left):
        return _arithmetic(operation, left, right)
    result = updating(left, right)
    return settled(result, real=False) if isinstance(result, np.ndarray) else result


def _compare(relation: Operation, left: Any, right: Any) -> Any:
    result = relation(_operand(left, right), _operand(right, left))
    if type(result) in (bool, np.bool_) and all(isinstance(x, _NUMERIC) for x in (left, right)):
        return bool(result) if is_pythons(left) and is_pythons(right) else np.bool_(result)
    return result


def _store(container: Any, key: Any, value: Any) -> None:
    array = container.base if isinstance(container, np.flatiter) else container
    if isinstance(array, np.ndarray) and holds_reals(array) and isinstance(value, _ARRAY_LIKE):
        value = real_array(value)
        if not isinstance(container[key], np.ndarray):  # an entry of objects would take the array
            value = value.item()
    container[key] = value


def _named(name: str) -> Operation:
    operation: Operation = getattr(operator, f"__{name}__")
    return operation


OPERATORS: dict[Operation, Operation] = {
    **{_named(n): functools.partial(_arithmetic, _named(n)) for n in _ARITHMETIC.split()},
    **{
        _named(f"i{n}"): functools.partial(_in_place, _named(n), _named(f"i{n}"))
        for n in _ARITHMETIC.split()
    },
    **{relation: functools.partial(_compare, relation) for relation in COMPARISONS},
    operator.neg: operator.neg,
    operator.invert: operator.invert,
    operator.contains: operator.contains,
    operator.setitem: _store,
}
"""The exact form of each function of `operator` that the syntax can call."""
