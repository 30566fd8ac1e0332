"""Axes whose length is left open, so that one graph stands for every size.

An open length never passes for a number: whatever needs one is refused. Two lengths are equal only
if they are for every size, so an axis of states cannot meet one of actions.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import NoReturn, cast

from instances.arithmetic.tape import refuse
from verify.engine.graph.nodes import Node, Shape, node


@dataclass(frozen=True)
class Length:
    """`size + offset`, where the size is any whole number from `least` on."""

    size: str
    least: int
    offset: int = 0

    @property
    def shortest(self) -> int:
        return self.least + self.offset

    def __add__(self, other: object) -> Length:
        return replace(self, offset=self.offset + other) if isinstance(other, int) else self._stop()

    def __mul__(self, other: object) -> Length:
        return self if other == 1 else self._stop()

    def _stop(self) -> NoReturn:
        refuse(f"it needs {self.size} as a plain number")

    __radd__, __rmul__, __index__ = __add__, __mul__, _stop

    def __repr__(self) -> str:
        return f"{self.size}{self.offset:+}" if self.offset else self.size


def in_shape(length: Length) -> int:
    """Return an open length as an entry of a `Shape`, which holds it in place of a number."""
    return cast(int, length)


def opened(length: object) -> Length | None:
    """Return an entry of a shape if it is open, and otherwise None."""
    return length if isinstance(length, Length) else None


def is_open(*shapes: Shape) -> bool:
    """Say whether any of the shapes has an open length."""
    return any(type(length) is not int and opened(length) for shape in shapes for length in shape)


def shortest(length: int) -> int:
    """Return the least that an entry of a shape can be."""
    return axis.shortest if (axis := opened(length)) else length


def shifted(x: Node, offset: int) -> Node:
    """Return an index plus a whole number."""
    constant = node("const", (), (offset,), (), "index")
    return node("add", (x, constant), (), x.shape, "index") if offset else x


def length_node(length: Length) -> Node:
    """Return the node that a claim computes with when it asks for this length."""
    return shifted(node("input", (), (length.size, length.least), (), "index"), length.offset)


def unshifted(x: Node) -> tuple[Node | None, int]:
    """Split an index into a node and the whole number added to it. A constant has no node."""
    if x.kind == "index" and x.op == "const" and not x.shape:
        return None, int(str(x.params[0]))
    if x.kind == "index" and x.op in ("add", "sub"):
        (left, i), (right, j) = map(unshifted, x.args)
        if right is None:
            return left, i + j if x.op == "add" else i - j
        if left is None and x.op == "add":
            return right, i + j
    return x, 0


def length_of(x: Node) -> int | None:
    """Return the entry of a shape that an index stands for, if it is a constant or a size."""
    base, offset = unshifted(x)
    if base is None:
        return offset
    if base.op == "input" and len(base.params) == 2:
        return in_shape(Length(str(base.params[0]), int(str(base.params[1])), offset))
    return None


def decided_by_sizes(test: Node) -> bool | None:
    """Return the value of a comparison of lengths, if it is the same for every size."""
    if test.op not in ("lt", "le", "eq", "ne"):
        return None
    left, right = map(length_of, test.args)
    if left is None or right is None:
        return None
    first, second = opened(left), opened(right)
    low: float = shortest(right) - shortest(left)
    high = low
    if not (first and second and first.size == second.size):
        low, high = -math.inf if first else low, math.inf if second else high
    if test.op in ("eq", "ne"):
        is_equal = True if low == high == 0 else False if low > 0 or high < 0 else None
        return None if is_equal is None else is_equal == (test.op == "eq")
    needed = int(test.op == "lt")
    return True if low >= needed else False if high < needed else None
