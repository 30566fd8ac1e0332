"""The exact value of nodes at one case."""

from collections.abc import Iterable, Sequence

import numpy as np

from instances.arithmetic import Array, lift
from instances.domains import Case
from verify.engine.graph.nodes import Node, fold
from verify.engine.graph.operations import TABLE


def exact_value(node: Node, values: Sequence[Array]) -> Array:
    """Return a node's value from those of its arguments.

    Numbers, whole or not, come as arrays of `Exact`, and truth values as arrays of `bool`. An entry
    that has no value is `Undefined`, which raises `UndefinedValue` when it is compared.
    """
    result = TABLE[node.op].exactly(node, values)
    if node.kind == "bool":
        return np.asarray(result, dtype=bool)
    return np.asarray(lift(result), dtype=object)


def evaluate(roots: Iterable[Node], case: Case) -> dict[Node, Array]:
    """Return the value of every node under the roots, at a case of fractions.

    Call this inside `precision()`.
    """

    def value(node: Node, values: Sequence[Array]) -> Array:
        if node.op == "input":
            return np.asarray(lift(case[str(node.params[0])]), dtype=object)
        return exact_value(node, values)

    return fold(roots, value)
