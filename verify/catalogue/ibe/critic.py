"""Algorithm 2 in closed form, and the problems on which Lemma 4.5 and Eq 36 meet it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from instances import MDP, BellmanCompleteMDPs, FeatureMDP, Policy, perturbed_linear_policy
from instances.arithmetic import Array, Value, largest, solve
from instances.domains import Composite, Space
from instances.domains.base import Table
from instances.measures import backup_maps, boundedness, closedness_residual
from instances.measures.closedness import reward_weights, scores, value_weights
from instances.processes.features import norm, root
from verify import Ball, Box, Integers, Simplex, Size, assume

from .lemma_4_3 import induced


@dataclass(frozen=True)
class Problem:
    model: FeatureMDP
    theta_r: Array
    """(H, d). It gives the reward of every logged pair, as Assumption 2.3 asks."""
    counts: Array
    """(H, S, A, S)."""
    pi: Policy
    other: Policy


def nearly_complete(
    model: FeatureMDP, kept: Value, visits: Array, v: Array, sigma: Value, other: Array
) -> Problem:
    """The first pair is never logged, and earns only a share of its linear reward."""
    theta_r, rewards = reward_weights(model), model.mdp.rewards.copy()
    rewards[0, 0, 0] *= (3 + kept) / 4
    laws = np.concatenate([model.mdp.transitions, model.mdp.transitions[-1:]])
    counts = np.floor(400 * visits[..., None] * laws).astype(int)
    counts[0, 0, 0] = 0
    model = FeatureMDP(model.mdp.with_rewards(rewards), model.features)
    pi = perturbed_linear_policy(model.features, v, sigma)
    return Problem(model, theta_r, counts, pi, Policy(other))


def one_step(small: Array, kept: Value, other: Array, v: Value = 0) -> Problem:
    """H = d = 1. A hundred samples have feature and reward 1; the start has two small features."""
    features = np.stack([small, 0 * small + 1])[None]
    mdp = MDP([], features * np.array([[kept], [1]]))
    counts = np.zeros((1, 2, 2, 2), dtype=int)
    counts[0, 1, 0, 0] = 100
    pi = perturbed_linear_policy(features[..., None], [v], 1)
    model, theta_r = FeatureMDP(mdp, features[..., None]), np.ones((1, 1))
    return Problem(model, theta_r, counts, pi, Policy([[other, other]]))


NEARLY_COMPLETE = Composite(
    nearly_complete,
    {
        "model": BellmanCompleteMDPs(mixing=0.02, jitter=0.02),
        "kept": Box(0, 1),
        "visits": Box(0, 1, "H", 5, 4),
        "v": Ball("H", "d"),
        "sigma": Box(0.01, 1),
        "other": Simplex("H", 5, 4),
    },
    {"H": Size(2, 3), "J": Size(2, 2), "d": Size(2, 3)},
)
_SHORT: dict[str, Table | Composite] = {
    "small": Box(0, 0.001, 2),
    "kept": Box(0, 1),
    "other": Simplex(2),
}
ONE_STEP = Composite(one_step, _SHORT)
EITHER = Composite(
    lambda family, long, short: short if family else long,
    {
        "family": Integers(0, 1),
        "long": NEARLY_COMPLETE,
        "short": Composite(one_step, _SHORT | {"v": Box(-4, 4)}),
    },
)
"""Both families. At v = 0 the second holds the witness against the printed lemma."""
ROOM = Box(1.01, 3)
"""alpha, over the least that the good event allows at the weights of Corollary 3.3."""
MEASURED = (
    "zeta is the measured residual of the rewards and of L, which Corollary 3.2 bounds, and the "
    "good event is asked only at the two weight vectors at which the proof uses it. Both make the "
    "statement stronger. The mean features are exact, and Eq 19d is slack."
)


def _in_one_step(**given: Any) -> dict[str, Any]:
    """Return an example of the second family of `EITHER`, with the least room.

    Its start has the features 0 and 1/1000. The inputs of the first family are only filled in.
    """
    space = Space({"problem": EITHER})
    sizes = space.smallest()
    shapes = {name: table.shape(sizes) for name, table in space.tables.items()}
    filled = {k: np.full(x, f"1/{x[-1] if x else 100}").tolist() for k, x in shapes.items()}
    short = {f"problem.short.{k}": x for k, x in (given | {"small": [0, "1/1000"]}).items()}
    return sizes | filled | short | {"problem.family": 1, "room": "101/100"}


AVOIDED = _in_one_step(kept=1, other=[0, 1], v=-4)
"""The comparator takes the feature that the policy avoids, and loses nearly 2 alpha on it."""
UNPAID = _in_one_step(kept=0, other=[1, 0], v=4)
"""The policy takes a feature that pays nothing, and the critic credits it with nearly zeta."""


@dataclass(frozen=True)
class Critique:
    optimism: Any
    """V^(M_f, pi) - V^(M, pi)."""
    shift: Any
    """The same for the other policy."""
    coverage: Any
    """The sum over the steps of the norms of its mean features, in the inverse of Sigma_h."""
    alpha: Any
    zeta: Any
    H: int
    B: Any

    @property
    def beta(self) -> Any:
        return 2 * self.B * self.H


def critique(problem: Problem, room: Value) -> Critique:
    """Eq 19 in closed form. Each step's slack xi_h pushes against the flow m_h of the objective."""
    model, pi, theta_r, counts = problem.model, problem.pi, problem.theta_r, problem.counts
    mdp, phi, (H, _, _, d) = model.mdp, model.features, model.features.shape
    maps, B = backup_maps(model, pi), boundedness(model, on_span=True).value
    missed = largest(abs(mdp.rewards - scores(model, theta_r)))
    zeta = np.maximum(missed, closedness_residual(model, pi, maps))
    assume(3 * B * H * zeta <= 1)

    means, logged = model.expected_features(pi), counts.sum(axis=-1)[..., None] * phi
    grams = np.einsum("hsad,hsae->hde", logged, phi) + np.eye(d, dtype=int)
    inverses = np.stack([solve(gram, np.eye(d)) for gram in grams])
    fitted_r = (inverses @ (logged * mdp.rewards[..., None]).sum(axis=(1, 2))[..., None])[..., 0]
    flows = np.einsum("hsad,hsat->hdt", phi[:-1], counts[:-1].astype(phi.dtype))
    fitted_maps = inverses[:-1] @ flows @ means[1:]

    def length(vectors: Array, metrics: Array) -> Array:
        return root((vectors[:, None] @ metrics @ vectors[..., None])[:, 0, 0])

    def deviation(w: Array) -> Any:
        later = [*((maps - fitted_maps) @ w[1:, :, None])[..., 0], 0 * w[-1]]
        return largest(length(theta_r - fitted_r + np.stack(later), grams))

    alpha, m = room * deviation(value_weights(theta_r, maps)), [mdp.start @ means[0]]
    for fitted in fitted_maps:
        m.append(m[-1] @ fitted)
    lengths = length(np.stack(m), inverses)[:, None]
    xi = -(inverses @ np.stack(m)[..., None])[..., 0] * alpha / np.where(lengths == 0, 1, lengths)
    w = value_weights(fitted_r + xi, fitted_maps)
    assume(largest(norm(w)) <= 2 * B * H)
    assume(deviation(w) <= alpha)

    imagined = induced(mdp, scores(model, w), pi)
    visited = (mdp.occupancy(problem.other)[..., None] * phi).sum(axis=(1, 2))
    optimism, shift = (imagined.value(p) - mdp.value(p) for p in (pi, problem.other))
    return Critique(optimism, shift, length(visited, inverses).sum(), alpha, zeta, H, B)
