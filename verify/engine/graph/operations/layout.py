"""The operations that move entries and compute nothing: reshaping, indexing and joining.

Each has one form for floats and for exact numbers.
"""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from instances.arithmetic import Array
from verify.engine.graph.nodes import Node, Params, Shape
from verify.engine.graph.operations.shapes import axes_in, broadcast, of_first, same_length
from verify.engine.graph.operations.table import Form, Op, define

_Key: TypeAlias = tuple[slice | int | Array, ...]
_ALL = slice(None)


def _bounds(node: Node) -> slice:
    axis, start, step = axes_in(node.params)
    stop = start + step * node.shape[axis]
    return slice(start, stop if stop >= 0 else None, step)


def _slice_source(node: Node, x: str) -> str:
    part = _bounds(node)
    stop, step = "" if part.stop is None else part.stop, f":{part.step}" * (part.step != 1)
    return f"{x}[{':, ' * axes_in(node.params)[0]}{part.start}:{stop}{step}]"


def _taken_shape(args: Sequence[Node], params: Params) -> Shape:
    (x, *indices), (axis,) = args, axes_in(params)
    picked = broadcast(*(index.shape for index in indices))
    return (*x.shape[:axis], *picked, *x.shape[axis + len(indices) :])


def _after(axis: int, *indices: int | Array) -> _Key:
    """Return the key that takes all of each axis before this one."""
    return (*[_ALL] * axis, *indices)


def _with_cases_indexed(x: Array, axis: int, indices: Sequence[Array]) -> tuple[Array, _Key, int]:
    """Return a view of x, the key that picks each case's own entries, and where its cases land."""
    view = np.moveaxis(x, -1, axis + len(indices))
    key = _after(axis, *(index.astype(int) for index in indices), np.arange(x.shape[-1]))
    return view, key, axis + max(index.ndim for index in indices) - 1


def _take(node: Node, x: Array, *indices: Array) -> Array:
    (axis,) = axes_in(node.params)
    if len(indices) == 1 and indices[0].shape == (1,):
        return x[_after(axis, int(indices[0][0]))]
    if all(index.shape[-1] == 1 for index in indices):
        return x[_after(axis, *(index[..., 0].astype(int) for index in indices))]
    view, key, cases = _with_cases_indexed(x, axis, indices)
    return np.moveaxis(view[key], cases, -1)


def _put(node: Node, x: Array, value: Array, *indices: Array) -> Array:
    count = max(array.shape[-1] for array in (x, value, *indices))
    result = np.array(np.broadcast_to(x, (*x.shape[:-1], count)))
    (axis,) = axes_in(node.params)
    if all(index.shape[-1] == 1 for index in indices):
        result[_after(axis, *(index[..., 0].astype(int) for index in indices))] = value
        return result
    view, key, cases = _with_cases_indexed(result, axis, indices)
    shape = _taken_shape((node.args[0], *node.args[2:]), node.params)
    view[key] = np.moveaxis(value[(None,) * (len(shape) + 1 - value.ndim)], -1, cases)
    return result


def _key_source(node: Node, indices: Sequence[str]) -> str:
    return ":, " * axes_in(node.params)[0] + ", ".join(indices)


def _put_source(node: Node, x: str, value: str, *indices: str) -> str:
    return f"$put({x}, np.s_[{_key_source(node, indices)}], {value})"


def _stacked_shape(args: Sequence[Node], params: Params) -> Shape:
    (axis,), shape = axes_in(params), args[0].shape
    for arg in args:
        if arg.shape != shape:
            shape = tuple(same_length(*pair) for pair in zip(shape, arg.shape, strict=True))
    return (*shape[:axis], len(args), *shape[axis:])


def _joined_shape(args: Sequence[Node], params: Params) -> Shape:
    (axis,), shape = axes_in(params), args[0].shape
    for arg in args:
        for position, pair in enumerate(zip(shape, arg.shape, strict=True)):
            if position != axis:
                same_length(*pair)
    return (*shape[:axis], sum(arg.shape[axis] for arg in args), *shape[axis + 1 :])


def _stack(node: Node, *arrays: Array) -> Array:
    count = max(array.shape[-1] for array in arrays)
    result, (axis,) = np.empty((*node.shape, count), arrays[0].dtype), axes_in(node.params)
    for position, array in enumerate(arrays):
        result[_after(axis, position)] = array
    return result


def _concatenate(node: Node, *arrays: Array) -> Array:
    count = max(array.shape[-1] for array in arrays)
    parts = [x if x.shape[-1] == count else np.repeat(x, count, axis=-1) for x in arrays]
    return np.concatenate(parts, axes_in(node.params)[0])


def _joining_source(node: Node, *texts: str) -> str:
    return f"np.{node.op}([{', '.join(texts)}], axis={node.params[0]})"


def _define(
    name: str, shape: Callable[..., Shape] | None, form: Form, source: Callable[..., str]
) -> None:
    define(Op(name=name, shape=shape, kind="first", floats=form, source=source, polynomial=True))


_define(
    "broadcast",
    None,
    lambda node, x: np.broadcast_to(x, (*node.shape, x.shape[-1])),
    lambda node, x: f"np.broadcast_to({x}, {node.shape})",
)
_define(
    "reshape",
    None,
    lambda node, x: x.reshape((*node.shape, x.shape[-1])),
    lambda node, x: f"np.reshape({x}, {node.shape})",
)
_define(
    "transpose",
    lambda args, params: tuple(args[0].shape[axis] for axis in axes_in(params)),
    lambda node, x: x.transpose((*node.params, x.ndim - 1)),
    lambda node, x: f"{x}.transpose{node.params}",
)
# Its params are the axis, the start and the step.
_define("slice", None, lambda node, x: x[(*[_ALL] * node.params[0], _bounds(node))], _slice_source)
# x[:, i, j], with as many colons as its one param says; `put` is a copy of x after x[:, i, j] = v.
_define("take", _taken_shape, _take, lambda node, x, *at: f"{x}[{_key_source(node, at)}]")
_define("put", of_first, _put, _put_source)
_define("stack", _stacked_shape, _stack, _joining_source)
_define("concatenate", _joined_shape, _concatenate, _joining_source)
