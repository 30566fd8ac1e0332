"""Reading and writing `x[key]` on nodes, by NumPy's rules."""

import math
from collections.abc import Sequence
from types import EllipsisType
from typing import TypeAlias

import numpy as np

from instances.arithmetic.tape import refuse
from verify.engine.graph.building import (
    TRUE,
    as_kind,
    chosen,
    integers,
    reshaped,
    row,
    spread,
    stacked,
    transposed,
    whole_number,
)
from verify.engine.graph.exactly import evaluate
from verify.engine.graph.lengths import is_open, length_node, opened
from verify.engine.graph.nodes import Node, node
from verify.engine.graph.operations import apply

Part: TypeAlias = Node | slice | EllipsisType | None
_ALL = slice(None)


def is_basic(key: Sequence[Part]) -> bool:
    """Say whether NumPy answers this key with a view."""
    return all(not (part.shape or part.kind == "bool") for part in key if isinstance(part, Node))


def _without_masks(key: Sequence[Part]) -> list[Part]:
    parts: list[Part] = []
    for part in key:
        if not isinstance(part, Node) or part.kind == "index":
            parts.append(part)
        elif part.kind == "real" and 0 not in part.shape:
            raise IndexError("an index is a whole number")
        elif part.varies or not part.shape or not math.prod(part.shape):
            refuse("the shape of what it selects depends on its data")
        else:
            parts += map(integers, np.nonzero(evaluate([part], {})[part]))
    return parts


def _sliced(x: Node, part: slice, axis: int) -> Node:
    if length := opened(x.shape[axis]):
        start, dropped = part.start or 0, -(part.stop or 0)
        is_inner = min(start, dropped) >= 0 and part.stop != 0 and part.step in (None, 1)
        if not is_inner or start + dropped > length.shortest:
            refuse(f"it takes a slice of an axis of length {length}")
        shape = (*x.shape[:axis], x.shape[axis] + -(start + dropped), *x.shape[axis + 1 :])
        return x if shape == x.shape else apply("slice", x, params=(axis, start, 1), shape=shape)
    picked = range(x.shape[axis])[part]
    if picked == range(x.shape[axis]):
        return x
    shape = (*x.shape[:axis], len(picked), *x.shape[axis + 1 :])
    start, step = (picked.start, picked.step) if picked else (0, 1)
    return apply("slice", x, params=(axis, start, step), shape=shape)


def read(x: Node, key: Sequence[Part]) -> Node:
    """Return `x[key]`."""
    parts = _without_masks(key)
    places = [k for k, part in enumerate(parts) if isinstance(part, Node)]
    are_adjacent = not places or places[-1] - places[0] < len(places)
    spare = len(x.shape) - sum(isinstance(part, Node | slice) for part in parts)
    if spare < 0:
        raise IndexError("too many indices")
    if Ellipsis in parts:
        at = parts.index(Ellipsis)
        parts[at : at + 1] = [_ALL] * spare
    indices: dict[int, Node] = {}
    for axis, part in enumerate(parts):
        if part is None:
            x = reshaped(x, (*x.shape[:axis], 1, *x.shape[axis:]))
        elif isinstance(part, slice):
            x = _sliced(x, part, axis)
        elif isinstance(part, Node):
            indices[axis] = part
    if is_basic(parts):
        for gone, (axis, index) in enumerate(indices.items()):
            fixed, at = whole_number(index), axis - gone
            x = apply("take", x, index, params=(at,)) if fixed is None else row(x, fixed, at)
        return x
    if not are_adjacent:  # NumPy then puts their axes first
        x = transposed(x, [*indices, *(k for k in range(len(x.shape)) if k not in indices)])
    return apply("take", x, *indices.values(), params=(min(indices) if are_adjacent else 0,))


def written(x: Node, key: Sequence[Part], value: Node) -> Node:
    """Return what x holds after `x[key] = value`."""
    value = as_kind(value, x.kind)
    first = key[0] if key else Ellipsis
    if len(key) <= 1 and (first is Ellipsis or first == _ALL):
        return _fitted(value, x.shape)
    if isinstance(first, Node) and first.kind == "bool" and len(key) == 1 and not value.shape:
        if first.shape != x.shape[: len(first.shape)]:
            raise IndexError("a mask has another shape than its array")
        mask = reshaped(first, first.shape + (1,) * (len(x.shape) - len(first.shape)))
        return chosen(mask, value, x)
    if is_open(x.shape) and (len(key) > 1 or opened(x.shape[0])):
        return _written_where_hit(x, key, value)
    if isinstance(first, Node) and is_basic(key) and (index := whole_number(first)) is not None:
        rows = [row(x, k) for k in range(x.shape[0])]
        rows[index] = written(rows[index], key[1:], value)
        return stacked(rows)
    where = read(integers(np.arange(math.prod(x.shape)).reshape(x.shape)), key)
    flat = reshaped(x, (math.prod(x.shape),))
    return reshaped(apply("put", flat, _fitted(value, where.shape), where, params=(0,)), x.shape)


def positions(length: int) -> Node:
    """Return `np.arange` of a length that may be open."""
    if axis := opened(length):
        return node("arange", (length_node(axis),), (), (length,), "index")
    return integers(np.arange(length))


def _written_where_hit(x: Node, key: Sequence[Part], value: Node) -> Node:
    """Write by `where`: at one place, or at one place in each row, as `x[np.arange(S), a] = 1`."""
    hit, rank = TRUE, len(x.shape)
    by_rows = bool(key) and key[0] is positions(x.shape[0])
    if value.shape and not (is_basic(key) and all(isinstance(part, Node) for part in key)):
        refuse("it writes an array into a part of one of open length")
    for axis, part in list(enumerate(key))[by_rows:]:
        if isinstance(part, slice) and part == _ALL:
            continue
        if not isinstance(part, Node) or part.shape not in ((), x.shape[:by_rows]):
            refuse("it writes to a part of an array of open length")
        index = read(positions(x.shape[axis]), [part])  # which must lie on the axis
        places = reshaped(positions(x.shape[axis]), (x.shape[axis],) + (1,) * (rank - axis - 1))
        here = apply("eq", reshaped(index, index.shape + (1,) * (rank - len(index.shape))), places)
        hit = here if hit is TRUE else apply("and", hit, here)
    return chosen(hit, _fitted(value, x.shape[len(key) :]) if value.shape else value, x)


def _fitted(value: Node, shape: tuple[int, ...]) -> Node:
    """Return the value spread to a shape. An assignment may also drop leading axes of length 1."""
    extra = max(len(value.shape) - len(shape), 0)
    return spread(reshaped(value, value.shape[extra:]), shape)
