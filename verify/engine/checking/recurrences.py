"""Loops of open length, and slicing and joining along an axis."""

from collections.abc import Callable
from typing import cast

import numpy as np

from instances.errors import Undecided
from verify.engine.checking.orders import order_of
from verify.engine.checking.selectors import loop_variable
from verify.engine.checking.systems import once
from verify.engine.checking.tensors import Tensor, cells_of, variables_of
from verify.engine.checking.terms import sort_of
from verify.engine.graph import binding
from verify.engine.graph.lengths import in_shape, opened
from verify.engine.graph.nodes import Node
from verify.engine.graph.operations.shapes import axes_in


def gathered(step: Node, body: Tensor, length: int | None = None) -> Tensor:
    """Return the body with the loop's step as a new first axis."""
    theory = body.theory
    shape = (length or in_shape(binding.length_of_loop(step)), *body.shape)
    names = {loop_variable(theory, step): variables_of(theory, shape)[0]}
    return Tensor.of(theory, shape, lambda at: body.cells[at[1:]].instance(names))


def _at_step(step: Node, whole: Tensor) -> Tensor:
    names = {whole.variables[0]: loop_variable(whole.theory, step)}
    return Tensor.of(
        whole.theory, whole.shape[1:], lambda at: whole.cells[(0, *at)].instance(names)
    )


def entering(x: Node, states: Tensor, start: Tensor) -> Tensor:
    """Return the state with which a step of a recurrence begins."""
    step, backward, theory = x.args[0], bool(x.params[0]), states.theory
    h, here = loop_variable(theory, step), _at_step(step, states)
    order = order_of(theory, sort_of(h))
    if binding.lists_its_start(step):
        return here.map(lambda t: order.shifted(t, h, int(backward)))
    edge = order.last(h) if backward else order.first(h)
    return here.map(
        lambda t, first: order.shifted(t, h, 1 if backward else -1) + edge * first, start
    )


def states_of(x: Node, read: Callable[[Node], Tensor], known: dict[Node, Tensor]) -> Tensor:
    """Return new atoms for the states of a recurrence, with the equation that defines them."""
    (step, first, following), backward = x.args, bool(x.params[0])
    start = read(first)
    theory, h = start.theory, loop_variable(start.theory, step)
    free = binding.free_in(x)
    if any(y.op == "carried" for y in free):
        raise Undecided("a loop inside another depends on its state")
    outer = [loop_variable(theory, y) for y in free if y.op == "step"]
    states = known[x] = Tensor.fresh(theory, "state", x.shape, outer)
    try:
        body = read(
            binding.substituted(
                following, {binding.carried(step, first.shape): binding.entering(x)}
            )
        )
    finally:
        del known[x]
    order = order_of(theory, sort_of(h))
    if binding.lists_its_start(step) and backward:
        body = body.map(lambda t, end: order.last(h) * end + (1 - order.last(h)) * t, start)
    elif binding.lists_its_start(step):
        body = body.map(lambda t, end: order.first(h) * end + order.shifted(t, h, -1), start)
    equation = states - gathered(step, body.spread(first.shape), x.shape[0])
    if len(states.terms) == 1:  # the same recursion, written in another way, has the same states
        own = states.terms[0].atom.number
        parts = equation.terms[0].parts.items()
        pattern = sorted(
            (theory.product((0 if f[0] == own else f[0], *f[1:]) for f in m) * c).key
            for m, c in parts
        )
        earlier = once(theory, ("states", x.shape, tuple(pattern)), lambda: states)
        if earlier is not states:
            return earlier
    equation.know("=", "backward" if backward else "forward", states)
    for term in states.terms:
        last = term.atom.variables[-1]
        if (
            theory.shows(term, ">=")
            and opened(x.shape[-1])
            and first.shape
            and theory.shows(term.summed(last) - 1, "=")
        ):
            theory.make_simplex(term.atom)
    return states


def sliced(x: Node, value: Tensor) -> Tensor:
    """Return what a node of `slice` keeps of an array."""
    axis, start, stride = axes_in(x.params)
    if (i := value.variables.get(axis)) is None:
        cells = value.cells.take(np.arange(x.shape[axis], dtype=int) * stride + start, axis)
        return value.moved(x.shape, cells)
    order = order_of(value.theory, sort_of(i))
    return value.moved(x.shape, value.map(lambda t: order.shifted(t, i, start)).cells)


def joined(x: Node, *parts: Tensor) -> Tensor:
    """Return a stack or a concatenation. Along an open axis, one entry may be added at an end."""
    (axis,), theory = axes_in(x.params), parts[0].theory
    if x.op == "stack":
        parts = tuple(y.reshaped((*y.shape[:axis], 1, *y.shape[axis:])) for y in parts)
    if (i := variables_of(theory, x.shape).get(axis)) is None:
        return Tensor(theory, x.shape, np.concatenate([y.cells for y in parts], axis))
    lengths, order = [y.shape[axis] for y in parts], order_of(theory, sort_of(i))
    if len(parts) != 2 or 1 not in lengths or cast(int, getattr(x.shape[axis], "offset", 1)):
        raise Undecided("it joins arrays along an axis of open length")
    front, back = (
        Tensor(theory, x.shape, np.broadcast_to(y.cells, cells_of(x.shape))) for y in parts
    )
    if lengths[0] == 1:
        return front.map(lambda a, b: order.first(i) * a + order.shifted(b, i, -1), back)
    return front.map(lambda a, b: (1 - order.last(i)) * a + order.last(i) * b, back)
