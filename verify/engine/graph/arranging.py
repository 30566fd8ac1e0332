"""NumPy's functions that make, view and join arrays, as operations of the table."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from instances.arithmetic import Array
from instances.arithmetic.tape import refuse
from verify.engine.graph import indexing
from verify.engine.graph.building import (
    alike,
    as_kind,
    number,
    reshaped,
    spread,
    stacked,
    transposed,
)
from verify.engine.graph.lengths import is_open, opened, shortest
from verify.engine.graph.nodes import Kind, Node, Shape
from verify.engine.graph.operations import apply
from verify.engine.graph.operations.shapes import broadcast
from verify.engine.graph.traced import LOWERINGS, Traced, as_node, as_shape, as_traced

_KINDS: dict[object, Kind] = {
    np.dtype(float): "real", np.dtype(object): "real", np.dtype(int): "index",
    np.dtype(bool): "bool",
}  # fmt: skip


def _new_shape(a: object, change: Callable[[Array], Array]) -> Shape:
    """Let NumPy work out where a change puts the axes, on an array that has no storage."""
    shape = as_node(a).shape
    new = change(np.broadcast_to(np.int_(0), [2 if opened(n) else n for n in shape])).shape
    longer = (n for n in shape if n != 1)
    return tuple(1 if n == 1 else next(longer) for n in new)


def _fresh(value: Node, dtype: type | None = None) -> Traced:
    kind = value.kind if dtype is None else _KINDS.get(np.dtype(dtype))
    array = Traced(as_kind(value, kind or refuse(f"it computes in {np.dtype(dtype)}")))
    array.is_scalar = False
    return array


def _asarray(a: object, dtype: type | None = None) -> object:
    array = _fresh(as_node(a), dtype)
    return a if isinstance(a, Traced) and not a.is_scalar and array.node is a.node else array


def _lengths(given: object) -> Shape:
    shape = as_shape(given)
    if any(shortest(length) < 0 for length in shape):
        raise ValueError("negative dimensions are not allowed")
    return shape


def _full(shape: int | Shape, fill_value: object, dtype: type | None = None) -> Traced:
    return _fresh(spread(as_node(fill_value), _lengths(shape)), dtype)


def _full_like(a: object, fill_value: object, dtype: type | None = None) -> Traced:
    model = _fresh(as_node(a), dtype).node if dtype is None else _fresh(number(False), dtype).node
    return _fresh(spread(as_kind(as_node(fill_value), model.kind), as_node(a).shape))


def _reshaping(function: Callable[..., Array]) -> Callable[..., Traced]:
    """Lower a function that adds or drops axes of length 1, and so always gives a view."""

    def lowering(a: object, *args: object, **kwargs: object) -> Traced:
        is_of_all = all(axis is None for axis in (*args, *kwargs.values()))
        if function is np.squeeze and is_open(as_node(a).shape) and is_of_all:
            refuse("which axes `squeeze` drops depends on the sizes")
        shape = _new_shape(a, lambda blank: function(blank, *args, **kwargs))
        return as_traced(a).view(
            lambda x: reshaped(x, shape), lambda x, new: reshaped(new, x.shape)
        )

    return lowering


def _reshape(a: object, shape: int | Shape) -> Traced:
    x, wanted = as_node(a), as_shape(shape)
    if not is_open(x.shape, wanted):
        wanted = np.broadcast_to(0, x.shape).reshape(wanted).shape
    elif wanted.count(-1) == 1:
        rest = Counter(x.shape) - Counter(wanted)
        wanted = tuple(math.prod(rest.elements()) if n == -1 else n for n in wanted)
    return as_traced(a).view_or_copy(reshaped(x, wanted))


def _transpose(a: object, axes: Sequence[int] | None = None) -> Traced:
    rank = len(as_node(a).shape)
    order = normalize_axis_tuple(range(rank)[::-1] if axes is None else axes, rank)
    if len(order) != rank:
        raise ValueError("the axes do not match the array")
    back = np.argsort(order).tolist()
    return as_traced(a).view(lambda x: transposed(x, order), lambda x, new: transposed(new, back))


def _permuting(function: Callable[..., Array]) -> Callable[..., Traced]:
    def lowering(a: object, *args: object, **kwargs: object) -> Traced:
        labels = np.broadcast_to(0, tuple(range(len(as_node(a).shape))))  # each axis by its length
        return _transpose(a, function(labels, *args, **kwargs).shape)

    return lowering


def _broadcast_to(array: object, shape: int | Shape) -> Traced:
    return as_traced(array).view(lambda x: spread(x, _lengths(shape)))


def _broadcast_arrays(*arrays: object) -> tuple[Traced, ...]:
    shape = broadcast(*(as_node(x).shape for x in arrays))
    return tuple(_broadcast_to(x, shape) for x in arrays)


def _stack(arrays: Iterable[object], axis: int = 0) -> Traced:
    parts = [as_node(x) for x in arrays]
    return Traced(stacked(parts, normalize_axis_index(axis, len(parts[0].shape) + 1)))


def _concatenate(arrays: Iterable[object], axis: int | None = 0) -> Traced:
    parts = alike([as_node(x) for x in arrays])
    if axis is None:
        parts = [reshaped(x, (math.prod(x.shape),)) for x in parts]
    at = normalize_axis_index(axis or 0, len(parts[0].shape))
    return Traced(apply("concatenate", *parts, params=(at,)))


def _hstack(arrays: Iterable[object]) -> Traced:
    parts = [_reshaping(np.atleast_1d)(x) for x in arrays]
    return _concatenate(parts, int(parts[0].ndim > 1))


def _by_position(function: Callable[..., object]) -> Callable[..., Traced]:
    """Lower a function that copies entries to places which depend on shapes alone."""

    def lowering(a: object, *args: object, **kwargs: object) -> Traced:
        x = as_node(a)
        sources = function(np.arange(math.prod(x.shape)).reshape(x.shape), *args, **kwargs)
        moved = indexing.read(reshaped(x, (math.prod(x.shape),)), [as_node(sources)])
        is_view = function in (np.flip, np.diagonal)
        return as_traced(a).view_or_copy(moved) if is_view else Traced(moved)

    return lowering


def _diag(v: object) -> object:
    x = as_traced(v)
    if x.ndim == 1:
        return x.operation("eye", x.shape[0]) * x.copy()
    return _diagonal(x)


def _diagonal(a: object, *args: object, **kwargs: object) -> object:
    if is_open(as_node(a).shape) and not (args or kwargs):
        return LOWERINGS[np.einsum]("ii...->...i", a)
    return _by_position(np.diagonal)(a, *args, **kwargs)


def _take_along_axis(arr: object, indices: object, axis: int = -1) -> Traced:
    shape = as_node(arr).shape
    key: list[object] = [
        Traced(reshaped(indexing.positions(n), (n,) + (1,) * (len(shape) - k - 1)))
        for k, n in enumerate(shape)
    ]
    key[axis] = indices
    return as_traced(arr)[tuple(key)]


def _diff(a: object, *, axis: int = -1, prepend: object = None, append: object = None) -> object:
    x = as_traced(a)
    if prepend is not None or append is not None:
        edge = tuple(1 if k == axis % x.ndim else n for k, n in enumerate(x.shape))
        parts = (as_traced(y) for y in (prepend, x, append) if y is not None)
        x = _concatenate([y if y.ndim else _broadcast_to(y, edge) for y in parts], axis)
    lead = (slice(None),) * normalize_axis_index(axis, x.ndim)
    return x[(*lead, slice(1, None))] - x[(*lead, slice(-1))]


VIEWS: dict[object, Callable[..., object]] = {
    np.asarray: _asarray,
    np.asanyarray: _asarray,
    np.reshape: _reshape,
    np.ravel: lambda a: _reshape(a, -1),
    np.transpose: _transpose,
    np.broadcast_to: _broadcast_to,
    np.broadcast_arrays: _broadcast_arrays,
    np.diag: _diag,
    **{f: _reshaping(f) for f in (np.squeeze, np.expand_dims, np.atleast_1d, np.atleast_2d)},
    **{f: _permuting(f) for f in (np.swapaxes, np.moveaxis)},
    np.flip: _by_position(np.flip),
    np.diagonal: _diagonal,
}
"""The functions whose result may share the entries of their argument."""

_OTHERS: dict[object, Callable[..., object]] = {
    np.array: lambda a, dtype=None: _fresh(as_node(a), dtype),
    np.copy: lambda a: _fresh(as_node(a)),
    np.full: _full,
    np.full_like: _full_like,
    np.zeros_like: lambda a, dtype=None: _full_like(a, False, dtype),
    np.ones_like: lambda a, dtype=None: _full_like(a, True, dtype),
    np.shape: lambda a: as_traced(a).shape,
    np.ndim: lambda a: len(as_node(a).shape),
    np.size: lambda a, axis=None: as_traced(a).size if axis is None else as_traced(a).shape[axis],
    np.stack: _stack,
    np.concatenate: _concatenate,
    np.append: lambda arr, values, axis=None: _concatenate([arr, values], axis),
    np.hstack: _hstack,
    np.vstack: lambda arrays: _concatenate(map(_reshaping(np.atleast_2d), arrays)),
    np.take_along_axis: _take_along_axis,
    np.diff: _diff,
    **{f: _by_position(f) for f in (np.roll, np.tile, np.repeat, np.delete)},
}
LOWERINGS |= VIEWS | _OTHERS
