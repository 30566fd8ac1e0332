"""MDPs that are linear Bellman complete but not linear.

On a linear MDP the backup of every policy is linear, so no check of closedness could fail there.
Here each step has J *pure* states, whose features span a segment of the simplex; J *mixed* states,
whose features are t G_j + (1 - t) G_{j+1} for two pure states; and a sink. The best score at a
mixed state is the same blend of the best scores at its two components, for every theta. Transitions
start linear in the features, and then move an arbitrary mass from the components to their blend: no
greedy backup notices, but the kernel is no longer linear.

A quarter of the mass leaks to the sink and rewards are at most 1/4, which keeps each backup inside
the ball B_h that Assumption 2.1 of "The Role of Inherent Bellman Error in Offline RL with Linear
Function Approximation" asks for.

Two dials add error. `mixing` blends in arbitrary transitions, which leaves the hulls alone.
`jitter` moves each state's features by a linear map of its own, which tilts the hulls against each
other: only then does a policy with little noise tell them apart, as Lemma 3.1's 1 / sigma says.
"""

from typing import Any

import numpy as np

from instances.arithmetic import Array, as_written, minimum
from instances.domains import Box, Composite, Simplex, Size
from instances.domains.base import Table
from instances.errors import InvalidInput
from instances.processes.features import FeatureMDP
from instances.processes.finite_horizon import MDP


def BellmanCompleteMDPs(*, mixing: Any = 0, jitter: Any = 0) -> Composite:
    """Each has 2 J + 1 states, 4 actions and d features; the hull of each state is planar.

    `mixing` and `jitter`, from 0 to 1, are the greatest settings of the dials. Rewards stay linear.
    Each member has its own settings. By default H is 2 to 4, J is 2 to 3 and d is 2 to 5.
    `mixing` gives a closedness residual of the order of eps, and `jitter` one of the order of
    eps / sigma, for weights near a tie.
    """
    parts: dict[str, Table] = {
        "ends": Simplex("H", "J", 2, "d"),
        "blends": Box(0, 1, "H", "J"),
        "kernels": Simplex("H-1", "d", "J"),
        "moved": Box(0, 1, "H-1", 2, "J", 4, "J"),
        "payoffs": Box(0, 1, "H", "d"),
    }
    for name, dial in (("mixing", mixing), ("jitter", jitter)):
        if not 0 <= dial <= 1:
            raise InvalidInput(f"{name} lies between 0 and 1, so it cannot be {dial}.")
    if mixing:
        parts |= {"mixing": Box(0, as_written(mixing)), "others": Simplex("H-1", 2, "J", 4, "J")}
    if jitter:
        parts |= {"jitter": Box(0, as_written(jitter)), "tilts": Box(0, 1, "H", 2, "J", "d", "d")}
    return Composite(_build, parts, {"H": Size(2, 4), "J": Size(2, 3), "d": Size(2, 5)})


def _build(
    ends: Array,
    blends: Array,
    kernels: Array,
    moved: Array,
    payoffs: Array,
    mixing: Any = 0,
    others: Array | None = None,
    jitter: Any = 0,
    tilts: Array | None = None,
) -> FeatureMDP:
    features = _features(ends, blends)
    H, S, A, d = features.shape
    linear = np.einsum("hsad,hdj->hsaj", features[:-1, :-1], kernels)
    blended = moved.reshape(linear.shape) * minimum(linear, np.roll(linear, -1, axis=-1))
    t = blends[1:, None, None, :]
    pure = linear - (t * blended + np.roll((1 - t) * blended, 1, axis=-1)) / 2
    live = np.concatenate([pure, blended / 2], axis=-1)
    if others is not None:
        elsewhere = np.concatenate([others.reshape(linear.shape), 0 * linear], axis=-1)
        live = (1 - mixing) * live + mixing * elsewhere
    if tilts is not None:
        tilted = features[:, :-1] @ tilts.reshape(H, S - 1, d, d) / d
        features[:, :-1] = (1 - jitter) * features[:, :-1] + jitter * tilted
    transitions = np.zeros((H - 1, S, A, S), dtype=features.dtype)
    transitions[:, :-1, :, :-1] = live * 3 / 4
    transitions[..., -1] = 1 - transitions.sum(axis=-1)
    rewards = np.einsum("hsad,hd->hsa", features, payoffs) / 4
    return FeatureMDP(MDP(transitions, rewards), features)


def _features(ends: Array, blends: Array) -> Array:
    first, second = ends[:, :, 0], ends[:, :, 1]
    # A duplicate and an interior action change a softmax policy, and no maximum.
    pure = np.stack([first, second, first, (first + second) / 2], axis=2)
    t, neighbour = blends[:, :, None, None], np.roll(ends, -1, axis=1)
    mixed = t * ends[:, :, [0, 0, 1, 1]] + (1 - t) * neighbour[:, :, [0, 1, 0, 1]]
    return np.concatenate([pure, mixed, 0 * pure[:, :1]], axis=1)
