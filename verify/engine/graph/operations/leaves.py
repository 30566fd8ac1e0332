"""The operations that take no arguments: constants. Inputs are read from a case instead."""

from fractions import Fraction

import numpy as np

from instances.arithmetic import Array, Exact, lift
from verify.engine.graph.nodes import Node
from verify.engine.graph.operations.table import Op, define


def _entries(node: Node) -> Array:
    entries = np.array(node.params, dtype=object).reshape(node.shape)
    return entries.astype(bool) if node.kind == "bool" else np.asarray(lift(entries))


def _in_floats(node: Node) -> Array:
    return np.array(node.params, bool if node.kind == "bool" else float).reshape(*node.shape, 1)


def _listed(node: Node) -> str:
    def written(x: object) -> object:
        return x if not isinstance(x, Fraction) else int(x) if x.denominator == 1 else str(x)

    entries = np.array([written(x) for x in node.params], dtype=object).reshape(node.shape).tolist()
    if isinstance(entries, float):
        return "math.inf" if entries > 0 else "(-math.inf)"
    if isinstance(entries, str):
        return f"Fraction({entries.replace('/', ', ')})"
    if not node.shape:
        return str(entries) if entries >= 0 else f"({entries})"
    if 0 in node.shape:
        return f"np.empty({node.shape}, {'object' if node.kind == 'real' else 'int'})"
    return f"exact({entries})" if node.kind == "real" else f"np.array({entries})"


def _ends(node: Node) -> list[Exact]:
    return [Exact(end) for end in node.params[:2]]


def _ball(node: Node) -> Array:
    low, high = _ends(node)
    return np.asarray(Exact(low.ball.union(high.ball)))


# Its params are the entries in order: fractions, truth values or infinities.
define(Op(name="const", shape=None, floats=_in_floats, exact=_entries, source=_listed))
# An irrational number that depends on no input, known only by its two ends. For a proof, a third
# param tells it from any other number between them.
define(
    Op(
        name="enclosed",
        shape=lambda args, params: (),
        floats=lambda node: np.array([_ends(node)[0].approximate()]),
        exact=_ball,
    )
)
