"""Shape rules that several operations share. Each raises `ValueError` where NumPy would."""

from collections.abc import Sequence

import numpy as np

from verify.engine.graph.nodes import Node, Params, Shape


def same_length(first: int, second: int) -> int:
    if first != second:
        raise ValueError(f"an axis of length {first} meets one of {second}")
    return first


def broadcast(*shapes: Shape) -> Shape:
    """Return the shape to which NumPy would broadcast arrays of these shapes."""
    distinct = set(shapes) - {()}
    return np.broadcast_shapes(*distinct) if len(distinct) > 1 else next(iter(distinct), ())


def axes_in(params: Params) -> tuple[int, ...]:
    """Return the params of an operation that takes whole numbers only."""
    return tuple(param for param in params if isinstance(param, int))


def of_entries(args: Sequence[Node], params: Params) -> Shape:
    return broadcast(*(arg.shape for arg in args))


def of_first(args: Sequence[Node], params: Params) -> Shape:
    return args[0].shape


def without_axes(args: Sequence[Node], params: Params) -> Shape:
    return tuple(length for axis, length in enumerate(args[0].shape) if axis not in params)
