"""The nodes that stand for a loop of open length, or for every way of breaking ties.

    step                          the loop's position, from 0
    gather(step, x)               x at each step, stacked along a new first axis
    carried(step)                 the state with which a step begins, inside its own recurrence
    recurrence(step, start, x)    the states from `start` on, each being x of the one before
    entering(step, recurrence)    the state with which a step begins, anywhere else
    choice(q)                     any one policy that is greedy for q
    extreme(choice, x)            the greatest or the least x over those policies

They occur only in graphs that are traced for a proof, and so are not in the table of operations.
"""

import weakref
from collections.abc import Mapping

from verify.engine.graph.lengths import Length, in_shape, length_node
from verify.engine.graph.nodes import Node, Shape, fold, node, walk, with_args

BINDERS = ("gather", "recurrence", "extreme")
_VARIABLES = ("step", "carried", "choice")
_free: weakref.WeakKeyDictionary[Node, frozenset[Node]] = weakref.WeakKeyDictionary()


def step_node(length: Length, depth: int) -> Node:
    """Return the position in a loop that lies inside `depth` others."""
    return node("step", (length_node(length),), (length, depth), (), "index")


def length_of_loop(step: Node) -> Length:
    """Return how many steps the loop of this position has."""
    length = step.params[0]
    assert isinstance(length, Length)
    return length


def gathered(step: Node, body: Node) -> Node:
    """Return the body at each step, stacked along a new first axis."""
    return node(
        "gather", (step, body), (), (in_shape(length_of_loop(step)), *body.shape), body.kind
    )


def carried(step: Node, shape: Shape, slot: int = 0) -> Node:
    """Return a state of a loop. Slots tell several apart until each has its own recurrence."""
    return node("carried", (step,), (slot,), shape, "real")


def recurrence(step: Node, start: Node, following: Node, *, backward: bool) -> Node:
    """Return the states in the order of their steps, whichever way the loop runs.

    A loop that is one short of a size lists `start` too. Any other lists the state after each
    step, since one more would not fit on an axis of that size.
    """
    length = length_of_loop(step)
    count = in_shape(length + int(lists_its_start(step)))
    return node("recurrence", (step, start, following), (backward,), (count, *start.shape), "real")


def lists_its_start(step: Node) -> bool:
    """Say whether this loop's recurrences list their start; see `recurrence`."""
    return length_of_loop(step).offset < 0


def entering(states: Node) -> Node:
    """Return the state of a recurrence with which a step begins."""
    return node("entering", (states.args[0], states), (), states.shape[1:], "real")


def free_in(root: Node) -> frozenset[Node]:
    """Return the steps, states and choices that a node depends on and does not itself bind."""

    def of(x: Node) -> frozenset[Node]:
        # A variable is not stored in its own set, which would keep it alive.
        return _free[x] | {x} if x.op in _VARIABLES else _free[x]

    for x in walk([root], _free.__contains__):
        found = frozenset[Node]().union(*map(of, x.args))
        if x.op in BINDERS:
            own = {carried(x.args[0], x.args[1].shape)} if x.op == "recurrence" else set()
            found -= {x.args[0], *own}
        _free[x] = found
    return of(root)


def substituted(root: Node, values: Mapping[Node, Node]) -> Node:
    """Return the node with these states or choices replaced, wherever they are free."""
    untouched = {x: x for x in walk([root]) if free_in(x).isdisjoint(values)}
    return fold([root], with_args, untouched | dict(values))[root]
