"""Eq 12, in the proof of Lemma 3.1: a backup against its values on a barycentric spanner."""

from typing import Any

import numpy as np

from instances import MDP, FeatureMDP
from instances.arithmetic import Array, largest
from instances.domains import Composite
from instances.measures import inherent_bellman_error
from instances.measures.closedness import greedy_backup, interpolate
from verify import Ball, Box, Simplex, Size, assume, at_most, claim, example
from verify.claims import Comparison, about

from .models import without_rewards


def two_steps(first: Array, later: Array, laws: Array, paid: Array) -> FeatureMDP:
    """Return an MDP whose second features lie in a plane, to keep eps cheap."""
    padded = np.concatenate([later, 0 * first], axis=-1)[..., : first.shape[-1]]
    return FeatureMDP(MDP(laws[None], np.stack([paid, 0 * paid])), np.stack([first, padded]))


TWO_STEPS = Composite(
    two_steps,
    {"first": Ball("S", "A", "d"), "later": Ball("S", "A", 2)}
    | {"laws": Simplex("S", "A", "S"), "paid": Box(0, 1, "S", "A")},
    {"S": Size(1, 3), "A": Size(1, 2), "d": Size(1, 4)},
)


def tight(d: int) -> dict[str, Any]:
    """Return an instance of equality, for an even d.

    The pairs with the features e_i / 2 go on with chance 1/5, and those with their sum never do.
    The reward of the latter halves the error, and the backup does not see it.
    """
    half, onward, stop = d // 2, ["1/5", "4/5", 0], [0, 1, 0]
    return {
        "S": half + 1,
        "A": 2,
        "d": d,
        "model.first": [*(np.eye(d) / 2).reshape(half, 2, d).tolist(), [[0.5] * d] * 2],
        "model.later": [[[1, 0], [-1, 0]]] + [[[0, 0]] * 2] * half,
        "model.laws": [[onward[: half + 1]] * 2] * half + [[stop[: half + 1]] * 2],
        "model.paid": [[0, 0]] * half + [[f"{d}/10"] * 2],
        "direction": [1] + [0] * (d - 1),
    }


def spanner_residual(model: FeatureMDP, direction: Array) -> Any:
    """Of the backup of the theta in this direction on the boundary of B_2."""
    reach = largest(abs(model.features[1] @ direction))
    assume(reach > 0)
    Q = greedy_backup(without_rewards(model), direction / reach)[0]
    return largest(abs(Q - model.features[0] @ interpolate(model.features[0], Q)))


@about(
    "ibe/eq-12",
    r"\left|Q(x,a,w) - \sum_{i=1}^k\alpha_i Q(x_i,a_i,w)\right|"
    r" \le (d+1)\,\varepsilon_{\mathsf{BE}}",
    reading="Q is the backup through the transitions alone, and w lies on the boundary of B_2.",
    uses=["ibe/eq-4/repaired"],
)
@example(**tight(2))
@example(**tight(4))
@claim(model=TWO_STEPS, direction=Box(-1, 1, "d"))
def eq_12(model: FeatureMDP, direction: Array, d: int) -> Comparison:
    """A greedy backup is nearly determined by its values on a barycentric spanner."""
    eps = inherent_bellman_error(model).value
    return at_most(spanner_residual(model, direction), (d + 1) * eps)


@example(**tight(2))
@eq_12.twin
def as_good_as_the_best_fit(model: FeatureMDP, direction: Array) -> Comparison:
    """The spanner's residual is at most eps / 2."""
    eps = inherent_bellman_error(model).value
    return at_most(spanner_residual(model, direction), eps / 2)


@example(**tight(2))
@eq_12.twin
def without_the_dimension(model: FeatureMDP, direction: Array) -> Comparison:
    """It is at most 2 eps, as for d = 1."""
    eps = inherent_bellman_error(model).value
    return at_most(spanner_residual(model, direction), 2 * eps)
