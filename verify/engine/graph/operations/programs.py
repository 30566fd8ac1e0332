"""The linear program as an operation: its status, x and multipliers, end to end."""

from collections.abc import Sequence

import numpy as np

from instances.arithmetic import Array
from instances.arithmetic.programs import Optimum, Status
from instances.arithmetic.programs.form import Program
from instances.arithmetic.programs.highs import in_floats
from verify.engine.graph.nodes import Node, Params, Shape
from verify.engine.graph.operations.linear import whole_batches
from verify.engine.graph.operations.table import Op, define


def _shape(args: Sequence[Node], params: Params) -> Shape:
    rows, columns = args[1].shape
    return (1 + 2 * columns + rows,)


def _floats(node: Node, *parts: Array) -> Array:
    whole = (x.copy() for x in whole_batches(*parts))
    return np.stack([in_floats(Program(*case)) for case in zip(*whole, strict=True)], axis=-1)


def _exact(node: Node, *parts: Array) -> Array:
    found = Optimum(Program(*parts), 0)
    if found.status is not Status.OPTIMAL:
        return np.array([int(found.status), *[np.nan] * (node.shape[0] - 1)], dtype=object)
    return np.array([0, *found.x, *found.multipliers], dtype=object)


define(
    Op(
        name="linear_program",
        shape=_shape,
        floats=_floats,
        exact=_exact,
        work=lambda node: 100 + 5 * node.shape[0],
    )
)
