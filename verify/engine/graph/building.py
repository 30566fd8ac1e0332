"""Making nodes as NumPy would make arrays, and leaving out the steps that change nothing."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction

import numpy as np

from instances.arithmetic import Array, Exact
from instances.arithmetic.tape import refuse
from verify.engine.graph.lengths import is_open, opened
from verify.engine.graph.nodes import Kind, Node, Shape, node
from verify.engine.graph.operations import apply
from verify.engine.graph.operations.shapes import broadcast
from verify.engine.graph.operations.table import widest


def number(value: object) -> Node:
    """Return the node of one constant: a truth value, an integer, an exact real or an infinity."""
    if isinstance(value, bool | np.bool_):
        return node("const", (), (bool(value),), (), "bool")
    if isinstance(value, int | np.integer):
        return node("const", (), (int(value),), (), "index")
    if isinstance(value, float) and math.isinf(value):
        return node("const", (), (float(value),), (), "real")
    if not isinstance(value, Exact | Fraction | float):
        refuse(f"it computes with a value of the type {type(value).__name__}")
    real = Exact(value)
    if real.is_rational:
        return node("const", (), (real.fraction(),), (), "real")
    return apply("enclosed", params=real.bounds())


def integers(array: Array) -> Node:
    """Return the constant node of an array of integers or of truth values."""
    kind: Kind = "bool" if array.dtype == bool else "index"
    return node("const", (), tuple(array.ravel().tolist()), array.shape, kind)


TRUE, FALSE = number(True), number(False)


def whole_number(x: Node) -> int | None:
    """Return the value of a constant index, and None for any other node."""
    is_whole = x.op == "const" and x.kind == "index" and not x.shape
    return int(str(x.params[0])) if is_whole else None


def as_kind(x: Node, kind: Kind) -> Node:
    """Return the same values as numbers of a wider kind, or as truth values."""
    if x.kind == kind:
        return x
    if kind == "bool":
        return apply("ne", x, number(0))
    if x.kind == "real":
        refuse("it rounds a real number to an integer")
    if x.op == "const":
        entries = tuple(int(v) if isinstance(v, bool) else v for v in x.params)
        return node("const", (), entries, x.shape, kind)
    return apply("cast", x, kind=kind)


def numeric(x: Node) -> Node:
    """Return a node that arithmetic can take: truth values become 0 and 1."""
    return as_kind(x, "index") if x.kind == "bool" else x


def alike(parts: Sequence[Node]) -> list[Node]:
    """Return the nodes, all of the widest kind among them."""
    return [as_kind(part, widest(parts)) for part in parts]


def reshaped(x: Node, shape: Shape) -> Node:
    """Return the node in another shape. With an open axis, only axes of length 1 may change."""
    if is_open(shape, x.shape):
        if [n for n in shape if n != 1] != [n for n in x.shape if n != 1]:
            refuse(f"it reshapes an array of shape {x.shape} into {shape}")
    elif math.prod(shape) != math.prod(x.shape):
        raise ValueError(f"cannot reshape an array of shape {x.shape} into {shape}")
    x = x.args[0] if x.op == "reshape" else x
    return x if x.shape == shape else apply("reshape", x, shape=shape)


def spread(x: Node, shape: Shape) -> Node:
    """Return the node broadcast to a shape."""
    if broadcast(x.shape, shape) != shape:
        raise ValueError(f"cannot broadcast an array of shape {x.shape} to {shape}")
    return x if x.shape == shape else apply("broadcast", x, shape=shape)


def transposed(x: Node, order: Sequence[int]) -> Node:
    """Return the node with its axes in this order."""
    return x if list(order) == sorted(order) else apply("transpose", x, params=tuple(order))


def row(x: Node, index: int, axis: int = 0) -> Node:
    """Return the part of a node at one index of an axis."""
    if opened(x.shape[axis]):
        return apply("take", x, number(index), params=(axis,))
    index = range(x.shape[axis])[index]
    if x.op == "stack" and x.params == (axis,):
        return x.args[index]
    if x.op == "const":
        part = np.array(x.params, dtype=object).reshape(x.shape).take([index], axis)
        shape = x.shape[:axis] + x.shape[axis + 1 :]
        return node("const", (), tuple(part.flat), shape, x.kind)
    return apply("take", x, number(index), params=(axis,))


def stacked(parts: Sequence[Node], axis: int = 0) -> Node:
    """Return the stack of the parts, which is an earlier node if they are just its rows."""
    parts, first = alike(parts), parts[0]
    if first.op == "take" and first.params == (axis,):
        whole = first.args[0]
        if whole.shape[axis] == len(parts) and all(
            part is row(whole, index, axis) for index, part in enumerate(parts)
        ):
            return whole
    if not axis and all(part.op == "const" and part.shape == first.shape for part in parts):
        entries = tuple(entry for part in parts for entry in part.params)
        return node("const", (), entries, (len(parts), *first.shape), first.kind)
    return apply("stack", *parts, params=(axis,))


def chosen(test: Node, if_true: Node, if_false: Node) -> Node:
    """Return `np.where` of three nodes."""
    return apply("where", as_kind(test, "bool"), *alike([if_true, if_false]))


def everywhere(conditions: Iterable[Node]) -> Node:
    """Return one truth value: whether all the conditions hold in every entry."""
    total = TRUE
    for condition in conditions:
        axes = tuple(range(len(condition.shape)))
        holds = apply("all", condition, params=axes) if axes else condition
        total = holds if total is TRUE else apply("and", total, holds)
    return total


def implies(premise: Node, conclusion: Node) -> Node:
    """Return the truth value that the premise fails or the conclusion holds."""
    return conclusion if premise is TRUE else apply("or", apply("not", premise), conclusion)
