"""The fixed point as an operation.

Its arguments are a start, the modulus, and all that the map takes from the claim. Its params are
the map's own graph, the variable of that graph, and an input for each of those arguments.
"""

import functools
import math
from collections.abc import Callable

import numpy as np

from instances.arithmetic import Array
from instances.arithmetic.fixed_points import fixed_point, in_floats
from instances.arithmetic.tape import refuse
from verify.engine.graph.batches import Program
from verify.engine.graph.building import as_kind
from verify.engine.graph.exactly import evaluate
from verify.engine.graph.functions import body_of, called_at, dependents, replaced
from verify.engine.graph.nodes import Node, input_node, walk
from verify.engine.graph.operations import Op, apply, define
from verify.engine.graph.operations.linear import cases_first, cases_last, whole_batches
from verify.engine.graph.operations.shapes import of_first
from verify.engine.graph.recording import is_for_proof
from verify.engine.graph.traced import Traced, as_node

_USUAL_ROUNDS = 8


def traced_fixed_point(T: Callable[[Traced], object], start: object, modulus: object) -> Traced:
    """Return the fixed point of a map that is traced once, whatever the number of steps."""
    if is_for_proof():
        refuse("the prover has no rule for a fixed point")
    first = as_kind(as_node(start), "real")
    body = body_of(T, first, near_it=False)
    if body.value.shape != first.shape:
        refuse("the map of a fixed point changes the shape")
    moving = dependents([body.value], [body.variable])
    used = (arg for x in walk([body.value]) if x in moving for arg in x.args)
    given = [x for x in dict.fromkeys([*used, body.value]) if x.varies and x not in moving]
    inputs = [input_node(f"given {k}", x.shape, x.kind) for k, x in enumerate(given)]
    (value,) = replaced([body.value], dict(zip(given, inputs, strict=True)))
    params = (value, body.variable, *inputs)
    found = apply("fixed_point", first, as_kind(as_node(modulus), "real"), *given, params=params)
    called_at(body, found)
    return Traced(found)


def _parts(node: Node) -> tuple[Node, list[str]]:
    """Return the map's graph, and the names of its variable and its other inputs."""
    value, *inputs = (x for x in node.params if isinstance(x, Node))
    return value, [str(x.params[0]) for x in inputs]


@functools.lru_cache(maxsize=64)
def _program(value: Node) -> Program:
    return Program([value])


def _floats(node: Node, *arrays: Array) -> Array:
    value, (variable, *names) = _parts(node)
    start, modulus, *given = whole_batches(*arrays)
    known, count = dict(zip(names, given, strict=True)), len(start)

    def image(rows: Array) -> Array:
        (found,) = _program(value)(known | {variable: rows.reshape(start.shape)})
        return np.broadcast_to(cases_first(found), start.shape).reshape(count, -1)

    return cases_last(in_floats(image, start.reshape(count, -1), modulus).reshape(start.shape))


def _exact(node: Node, start: Array, modulus: Array, *given: Array) -> Array:
    value, names = _parts(node)

    def image(x: Array) -> Array:
        return evaluate([value], dict(zip(names, (x, *given), strict=True)))[value]

    return fixed_point(image, start, modulus=modulus[()])


def _work(node: Node) -> float:
    program = _program(_parts(node)[0])
    return _USUAL_ROUNDS * (math.prod(node.shape) + 1) * (program.price + 0.1)


define(Op(name="fixed_point", shape=of_first, floats=_floats, exact=_exact, work=_work))
