"""A function that a claim passes to another, as a graph in a variable of its own."""

from collections.abc import Callable, Iterable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass

from instances.arithmetic.tape import refuse
from verify.engine.graph.building import as_kind
from verify.engine.graph.lengths import is_open
from verify.engine.graph.nodes import Node, fold, input_node, walk, with_args
from verify.engine.graph.recording import Recording, current, in_open_loop, recorded
from verify.engine.graph.traced import Traced, as_node

_depth = ContextVar("how many such functions the run is inside", default=0)


@dataclass(frozen=True)
class Body:
    """A traced function: its variable, its value, and what it assumed and required."""

    variable: Node
    value: Node
    recording: Recording


def replaced(roots: Iterable[Node], values: Mapping[Node, Node]) -> list[Node]:
    """Return the roots with these nodes in them replaced."""
    found = fold(roots := list(roots), with_args, values)
    return [found[root] for root in roots]


def dependents(roots: Iterable[Node], variables: Iterable[Node]) -> set[Node]:
    """Return the nodes under the roots that are made from any of the variables."""
    found = set(variables)
    for x in walk(roots):
        if not found.isdisjoint(x.args):
            found.add(x)
    return found


def body_of(function: Callable[[Traced], object], point: Node, *, near_it: bool) -> Body:
    """Trace a function of an array like `point`.

    With `near_it` the graph takes the branches that the point takes. Otherwise it must hold
    everywhere, and a branch on the variable is refused.
    """
    if is_open(point.shape) or in_open_loop():
        refuse("a derivative or a fixed point needs the sizes to be fixed")
    outer, variable = current(), input_node(f"variable {_depth.get()}", point.shape)

    def decide(test: Node) -> bool:
        (there,) = replaced([test], {variable: point})
        if there is not test and not near_it:
            refuse("the map of a fixed point branches on its argument")
        with recorded(outer):
            return outer.decide(there)

    inner, token = Recording(for_proof=outer.for_proof), _depth.set(_depth.get() + 1)
    inner.oracle = decide
    try:
        with recorded(inner):
            value = as_kind(as_node(function(Traced(variable))), "real")
    finally:
        _depth.reset(token)
    return Body(variable, value, inner)


def called_at(body: Body, point: Node) -> None:
    """Tell the run in progress of all that the function assumes, needs and computes at a point."""
    outer, inner, there = current(), body.recording, {body.variable: point}
    for hypothesis in replaced(inner.hypotheses, there):
        outer.assume(hypothesis)
    for requirement in replaced(inner.required, there):
        outer.require(requirement)
    for computed in replaced(inner.executed, there):
        outer.note(computed)
    outer.asked_for |= inner.asked_for
