"""NumPy's operators, reductions and products, as operations of the table."""

import functools
import math
import string
from collections.abc import Callable, Sequence
from typing import TypeAlias, cast

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from instances.arithmetic import Array
from instances.arithmetic.tape import refuse
from verify.engine.graph.building import alike, as_kind, chosen, number, numeric, reshaped
from verify.engine.graph.nodes import Node
from verify.engine.graph.operations import TABLE, apply
from verify.engine.graph.operations.table import widest
from verify.engine.graph.recording import current
from verify.engine.graph.traced import LOWERINGS, Traced, as_node

Axes: TypeAlias = int | Sequence[int] | None


def _of_nodes(rule: Callable[..., Node]) -> Callable[..., Traced]:
    return lambda *operands: Traced(rule(*map(as_node, operands)))


def _require_numpys_truths(*operands: Node) -> None:
    if current().may_be_pythons(*operands):
        refuse("its truth values may be Python's or NumPy's, which add and invert differently")


def _arithmetic(name: str, on_truths: str | None, *operands: Node) -> Node:
    if widest(operands) != "bool":
        return apply(name, *map(numeric, operands))
    _require_numpys_truths(*operands)
    return apply(on_truths or refuse("it does arithmetic on truth values"), *operands)


def _power(x: Node, y: Node) -> Node:
    is_natural = y.op == "const" and all(str(entry).isdigit() for entry in y.params)
    stays_whole = widest([x, y]) == "index" and is_natural
    if widest([x, y]) != "real" and not stays_whole and (y.varies or x.shape):
        refuse("whether a power of integers is whole depends on its data")
    return apply("pow", numeric(x), numeric(y), kind="index" if stays_whole else "real")


def _comparison(name: str, x: Node, y: Node) -> Node:
    return apply(name, numeric(x), numeric(y))


def _logic(name: str, *operands: Node) -> Node:
    return apply(name, *(as_kind(x, "bool") for x in operands))


def _bitwise(name: str, *operands: Node) -> Node:
    if widest(operands) != "bool":
        refuse("it works on the bits of an integer")
    if name == "not":
        _require_numpys_truths(*operands)
    return apply(name, *operands)


def _floor_of_quotient(x: Node, y: Node) -> Node:
    current().note(quotient := apply("div", numeric(x), numeric(y)))
    return apply("floor", quotient, kind=widest([x, y, number(0)]))


def _axes(x: Node, axis: Axes) -> tuple[int, ...]:
    every = range(len(x.shape))
    return tuple(sorted(every if axis is None else normalize_axis_tuple(axis, len(every))))


def _with_axes(x: Node, result: Node, axes: Sequence[int], keepdims: bool) -> Traced:
    kept = tuple(1 if axis in axes else length for axis, length in enumerate(x.shape))
    return Traced(reshaped(result, kept) if keepdims else result)


def _reduce(name: str, a: object, axis: Axes = None, *, keepdims: bool = False) -> Traced:
    x = as_node(a)
    if name in ("all", "any") or (name in ("max", "min") and x.kind == "bool"):
        name, x = {"max": "any", "min": "all"}.get(name, name), as_kind(x, "bool")
    else:
        x = numeric(x)
    axes = _axes(x, axis)
    return _with_axes(x, apply(name, x, params=axes) if axes else x, axes, keepdims)


def _along(name: str, a: object, axis: int | None = None, *, keepdims: bool = False) -> Traced:
    if name == "sort" and as_node(a).kind != "real":
        refuse("it sorts integers or truth values")
    x = numeric(as_node(a))
    if axis is None:
        flat = reshaped(x, (math.prod(x.shape),))
        return _with_axes(x, apply(name, flat, params=(0,)), _axes(x, None), keepdims)
    axis = normalize_axis_index(axis, len(x.shape))
    return _with_axes(x, apply(name, x, params=(axis,)), [axis], keepdims)


def _count(a: object, axis: Axes) -> int:
    x = as_node(a)
    return math.prod(Traced(x).shape[k] for k in _axes(x, axis))


def _mean(a: object, axis: Axes = None, *, keepdims: bool = False) -> object:
    return _reduce("sum", a, axis, keepdims=keepdims) / _count(a, axis)


def _variance(a: object, axis: Axes = None, *, ddof: int = 0, keepdims: bool = False) -> object:
    squares = (Traced(as_node(a)) - _mean(a, axis, keepdims=True)) ** 2
    return _reduce("sum", squares, axis, keepdims=keepdims) / (_count(a, axis) - ddof)


def _clip(a: object, a_min: object = None, a_max: object = None, **ends: object) -> Traced:
    x = as_node(a)
    for name, end in (("maximum", ends.pop("min", a_min)), ("minimum", ends.pop("max", a_max))):
        x = x if end is None else apply(name, numeric(x), numeric(as_node(end)))
    return refuse("clip is traced with its two ends alone") if ends else Traced(x)


def contraction(terms: Sequence[str], wanted: str, operands: Sequence[Node]) -> Node:
    """Return an `einsum` with explicit subscripts, in which an axis of length 1 may broadcast."""
    if widest(operands) == "bool":
        refuse("it multiplies matrices of truth values")
    lengths: dict[str, int] = {}
    for letters, x in zip(terms, operands, strict=True):
        lengths |= {k: n for k, n in zip(letters, x.shape, strict=True) if lengths.get(k, 1) == 1}
    kept = [
        [(k, n) for k, n in zip(letters, x.shape, strict=True) if n != 1 or lengths[k] == 1]
        for letters, x in zip(terms, operands, strict=True)
    ]
    given = ",".join("".join(k for k, _ in axes) for axes in kept)
    pairs = zip(alike(operands), kept, strict=True)
    parts = (reshaped(x, tuple(n for _, n in axes)) for x, axes in pairs)
    return apply("einsum", *parts, params=(f"{given}->{wanted}",))


def _einsum(subscripts: str, *arrays: object, optimize: object = False) -> Traced:
    operands = [as_node(x) for x in arrays]
    given, arrow, wanted = subscripts.replace(" ", "").partition("->")
    terms = given.split(",")
    hidden = [
        len(x.shape) - len(t.replace("...", "")) for t, x in zip(terms, operands, strict=True)
    ]
    spare = "".join(k for k in string.ascii_letters if k not in subscripts)[: max(hidden)]
    if not arrow:
        wanted = "..." + "".join(sorted(k for k in given if k.isalpha() and given.count(k) == 1))
    terms = [t.replace("...", spare[len(spare) - n :]) for t, n in zip(terms, hidden, strict=True)]
    if len(operands) == 1 and len(set(terms[0])) == len(wanted.replace("...", spare)):
        moved = contraction(terms, wanted.replace("...", spare), operands)  # NumPy gives a view
        return arrays[0].view_or_copy(moved) if isinstance(arrays[0], Traced) else Traced(moved)
    return Traced(contraction(terms, wanted.replace("...", spare), operands))


def _tensordot(a: object, b: object, axes: int | Sequence[int | Sequence[int]] = 2) -> Traced:
    x, y = as_node(a), as_node(b)
    pair = (range(-axes, 0), range(axes)) if isinstance(axes, int) else axes
    ours, theirs = (
        normalize_axis_tuple(k, len(z.shape)) for k, z in zip(pair, (x, y), strict=True)
    )
    left = string.ascii_lowercase[: len(x.shape)]
    right = list(string.ascii_lowercase[len(x.shape) :][: len(y.shape)])
    for i, j in zip(ours, theirs, strict=True):
        if x.shape[i] != y.shape[j]:
            raise ValueError(f"the shapes {x.shape} and {y.shape} are not aligned")
        right[j] = left[i]
    wanted = "".join(k for k in (*left, *right) if (k in left) != (k in right))
    return Traced(contraction([left, "".join(right)], wanted, [x, y]))


def _dot(a: object, b: object, *, last_axes: bool = False) -> Traced:
    ours, theirs = len(as_node(a).shape), len(as_node(b).shape)
    return _tensordot(a, b, (-1, -1 if last_axes or theirs == 1 else -2) if ours and theirs else 0)


def _matmul(a: object, b: object) -> Traced:
    x, y = as_node(a), as_node(b)
    if not x.shape or not y.shape or x.shape[-1] != y.shape[-min(len(y.shape), 2)]:
        raise ValueError(f"the shapes {x.shape} and {y.shape} are not aligned")
    return _dot(a, b) if len(x.shape) == 1 or len(y.shape) <= 2 else _einsum("...ij,...jk", a, b)


def _flat(a: object) -> Traced:
    return Traced(as_node(a)).flatten()


_UFUNCS: dict[np.ufunc, Callable[..., Node]] = {
    np.add: functools.partial(_arithmetic, "add", "or"),
    np.multiply: functools.partial(_arithmetic, "mul", "and"),
    np.maximum: functools.partial(_arithmetic, "maximum", "or"),
    np.minimum: functools.partial(_arithmetic, "minimum", "and"),
    np.subtract: functools.partial(_arithmetic, "sub", None),
    np.negative: functools.partial(_arithmetic, "neg", None),
    np.absolute: functools.partial(_arithmetic, "abs", None),
    np.sign: functools.partial(_arithmetic, "sign", None),
    np.floor: functools.partial(_arithmetic, "floor", None),
    np.ceil: lambda x: apply("neg", apply("floor", apply("neg", numeric(x)))),
    np.positive: lambda x: x,
    np.conjugate: lambda x: x,
    np.square: lambda x: _power(x, number(2)),
    np.power: _power,
    np.floor_divide: _floor_of_quotient,
    np.remainder: lambda x, y: apply("sub", x, apply("mul", y, _floor_of_quotient(x, y))),
    np.less: functools.partial(_comparison, "lt"),
    np.less_equal: functools.partial(_comparison, "le"),
    np.greater: lambda x, y: _comparison("lt", y, x),
    np.greater_equal: lambda x, y: _comparison("le", y, x),
    np.equal: functools.partial(_comparison, "eq"),
    np.not_equal: functools.partial(_comparison, "ne"),
    np.isfinite: lambda x: apply("lt", apply("abs", numeric(x)), number(math.inf)),
    np.isinf: lambda x: apply("eq", apply("abs", numeric(x)), number(math.inf)),
    np.isnan: lambda x: _comparison("ne", x, x),
    np.logical_and: functools.partial(_logic, "and"),
    np.logical_or: functools.partial(_logic, "or"),
    np.logical_not: functools.partial(_logic, "not"),
    np.bitwise_and: functools.partial(_bitwise, "and"),
    np.bitwise_or: functools.partial(_bitwise, "or"),
    np.invert: functools.partial(_bitwise, "not"),
}


def _of_table(name: str, *operands: Node) -> Node:
    return apply(name, *map(numeric, operands))


LOWERINGS |= {
    getattr(np, spelling.removeprefix("numpy.")): _of_nodes(functools.partial(_of_table, op.name))
    for op in TABLE.values()
    for spelling in op.spellings
    if spelling.rpartition(".")[0] == "numpy"
}
LOWERINGS |= {ufunc: _of_nodes(rule) for ufunc, rule in _UFUNCS.items()}
LOWERINGS |= {
    **{
        getattr(np, n): functools.partial(_reduce, n)
        for n in ["sum", "prod", "max", "min", "all", "any"]
    },
    **{
        getattr(np, n): functools.partial(_along, n)
        for n in ["argmax", "argmin", "cumsum", "cumprod"]
    },
    np.amax: functools.partial(_reduce, "max"),
    np.amin: functools.partial(_reduce, "min"),
    np.sort: lambda a, axis=-1: _along("sort", a, axis),
    np.count_nonzero: lambda a, axis=None: _reduce("sum", Traced(as_node(a)) != 0, axis),
    np.mean: _mean,
    np.var: _variance,
    np.std: lambda *args, **kwargs: np.sqrt(cast(Array, _variance(*args, **kwargs))),
    np.where: _of_nodes(chosen),
    np.clip: _clip,
    np.einsum: _einsum,
    np.tensordot: _tensordot,
    np.dot: _dot,
    np.matmul: _matmul,
    np.inner: functools.partial(_dot, last_axes=True),
    np.vdot: lambda a, b: _dot(_flat(a), _flat(b)),
    np.outer: lambda a, b: _tensordot(_flat(a), _flat(b), 0),
    np.trace: lambda a: _einsum("ii...->...", a),
}
