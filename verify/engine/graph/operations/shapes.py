"""Shape rules that several operations share. Each raises `ValueError` where NumPy would."""

import functools
import itertools
from collections.abc import Sequence

import numpy as np

from instances.arithmetic.tape import refuse
from verify.engine.graph.lengths import is_open
from verify.engine.graph.nodes import Node, Params, Shape


def same_length(first: int, second: int) -> int:
    """Return the length of two axes that must agree."""
    if first != second and is_open((first, second)):
        refuse(f"an axis of length {first} meets one of {second}")
    if first != second:
        raise ValueError(f"an axis of length {first} meets one of {second}")
    return first


def broadcast(*shapes: Shape) -> Shape:
    """Return the shape to which NumPy would broadcast arrays of these shapes."""
    distinct = set(shapes) - {()}
    if len(distinct) < 2:
        return next(iter(distinct), ())
    if not is_open(*distinct):
        return np.broadcast_shapes(*distinct)
    axes = itertools.zip_longest(*(shape[::-1] for shape in shapes), fillvalue=1)
    longer = ([length for length in axis if length != 1] or [1] for axis in axes)
    return tuple(functools.reduce(same_length, lengths) for lengths in longer)[::-1]


def axes_in(params: Params) -> tuple[int, ...]:
    """Return the params of an operation that takes whole numbers only."""
    return tuple(param for param in params if isinstance(param, int))


def of_entries(args: Sequence[Node], params: Params) -> Shape:
    """Return the shape to which the arguments broadcast."""
    return broadcast(*(arg.shape for arg in args))


def of_first(args: Sequence[Node], params: Params) -> Shape:
    """Return the shape of the first argument."""
    return args[0].shape


def without_axes(args: Sequence[Node], params: Params) -> Shape:
    """Return the shape of the first argument, less the axes in the params."""
    return tuple(length for axis, length in enumerate(args[0].shape) if axis not in params)
