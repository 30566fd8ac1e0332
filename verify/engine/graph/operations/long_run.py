"""The operations of MDPs without a discount, whose loops depend on the data or on an open size."""

from collections.abc import Callable

import numpy as np

from instances.arithmetic import Array
from instances.processes import average_reward, chains, connectivity, shortest_paths
from verify.engine.graph.nodes import Kind, Node, Shape
from verify.engine.graph.operations.linear import cases_last, whole_batches
from verify.engine.graph.operations.table import Op, define


def _define(
    name: str, function: Callable[..., Array], shape: Callable[[Shape], Shape], kind: Kind = "real"
) -> None:
    """Enter a function that takes batch axes first. `shape` is given its first argument's."""

    def floats(node: Node, *parts: Array) -> Array:
        return cases_last(function(*whole_batches(*parts)))

    define(
        Op(
            name=name,
            shape=lambda args, params: shape(args[0].shape),
            floats=floats,
            exact=lambda node, *parts: np.asarray(function(*parts)),
            kind=kind,
        )
    )


def _square(transitions: Shape) -> Shape:
    return (*transitions[:-2], transitions[-3])


for _test in ("is_unichain", "is_communicating", "is_always_proper", "can_be_proper"):
    _define(_test, getattr(connectivity, _test), lambda transitions: transitions[:-3], "bool")
_define("mixing_time", chains.mixing_time, lambda chain: chain[:-2])
_define("bias_optimal_policy", average_reward.bias_optimal_policy, lambda moves: moves[:-1])
# These occur in proofs alone.
_define("limiting_matrix", average_reward.limit_under, _square)
_define("deviation_matrix", average_reward.deviation_under, _square)
_define("moves", shortest_paths.moves_among_states, lambda shape: (*shape[:-1], shape[-3]))
_define("expected_visits", shortest_paths.expected_visits, _square)
_define("total_costs", shortest_paths.total_costs, lambda transitions: transitions[:-2])
