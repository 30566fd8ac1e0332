"""The operations of `instances` that a trace cannot look inside."""

import numpy as np

from instances.arithmetic import Array, ratio
from instances.domains.curves import interpolated
from instances.errors import Undecided
from instances.processes.discounted import policy_by_iteration
from verify.engine.graph.nodes import Node
from verify.engine.graph.operations.linear import cases_last, whole_batches
from verify.engine.graph.operations.shapes import of_entries, of_first
from verify.engine.graph.operations.table import Op, define


def _optimal_policy(node: Node, *parts: Array) -> Array:
    return cases_last(policy_by_iteration(*whole_batches(*parts)))


def _curve(node: Node, knots: Array, u: Array) -> Array:
    start, middle, end = knots
    return interpolated(start, middle, end, u)


def _never_in_floats(node: Node, *parts: Array) -> Array:
    raise Undecided(f"{node.op} is evaluated exactly, or not at all")


def _against_visits(node: Node, *parts: Array) -> Array:
    # The measures are slow to load.
    from instances.measures.change_of_measure import solved_against_visits

    return solved_against_visits(*parts)


# Its loop stops when its data say so.
define(
    Op(
        name="optimal_policy",
        shape=lambda args, params: args[1].shape,
        floats=_optimal_policy,
        exact=lambda node, *parts: policy_by_iteration(*parts),
    )
)
# One of `Curves`, by its knots, at each entry of u. A proof takes it for an arbitrary function.
define(
    Op(
        name="curve",
        shape=lambda args, params: args[1].shape,
        floats=_curve,
        exact=_curve,
        source="$curve({}, {})",
    )
)
# These two occur in proofs alone. The second is any table, as far as a proof knows.
define(Op(name="ratio", shape=of_entries, floats=lambda node, x, y: np.asarray(ratio(x, y))))
define(Op(name="against_visits", shape=of_first, floats=_never_in_floats, exact=_against_visits))
