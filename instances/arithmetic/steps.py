"""Loops and arrays whose length is a size, which a trace may leave open.

With a plain number, a loop gives a list. With an open size it gives one traced array, whose first
axis runs over the steps.
"""

from collections.abc import Callable, Sequence
from typing import cast

import numpy as np

from instances.arithmetic.conversion import Array
from instances.arithmetic.tape import Symbolic, traceable


@traceable("eye")
def identity(size: int) -> Array:
    """Return the identity matrix, of integers."""
    return np.eye(size, dtype=int)


@traceable("arange")
def positions(size: int) -> Array:
    """Return 0, 1, ..., size - 1."""
    return np.arange(size)


def each_step(count: int | Symbolic, body: Callable[[int], Array]) -> Sequence[Array]:
    """Return `body(h)` for each h below the count."""
    if isinstance(count, Symbolic):
        return cast(Sequence[Array], count.operation("each_step", count, body))
    return [body(h) for h in range(count)]


def unrolled(
    count: int | Symbolic,
    advance: Callable[[int, Array], Array],
    start: Array,
    *,
    backward: bool = False,
) -> Sequence[Array]:
    """Return x_0, ..., x_count, where x_0 is the start and x_{h+1} = advance(h, x_h).

    With `backward`, x_count is the start and x_h = advance(h, x_{h+1}).
    """
    if isinstance(count, Symbolic):
        return cast(Sequence[Array], count.operation("unrolled", count, advance, start, backward))
    states = [start]
    for h in reversed(range(count)) if backward else range(count):
        states.append(advance(h, states[-1]))
    return states[::-1] if backward else states


def followed_by(steps: Sequence[Array] | Symbolic, last: Array) -> Sequence[Array]:
    """Return the steps with one more."""
    if isinstance(steps, Symbolic):
        whole = cast(Array, steps)
        tail = np.broadcast_to(last, whole.shape[1:])[None]
        return cast(Sequence[Array], np.concatenate([whole, tail]))
    return [*steps, last]


def along(axis: int, steps: Sequence[Array] | Symbolic) -> Array:
    """Return the steps as one array, in which they run along this axis."""
    if isinstance(steps, Symbolic):
        return np.moveaxis(cast(Array, steps), 0, axis)
    shapes = [np.shape(step) for step in steps]
    differ = any(shape != shapes[0] for shape in shapes)
    return np.stack(np.broadcast_arrays(*steps) if differ else steps, axis=axis)
