"""Corollary 3.3: the Q-function of a perturbed linear policy."""

from typing import Any

import numpy as np
import sympy

from instances import (
    MDP,
    BellmanCompleteMDPs,
    FeatureMDP,
    Policy,
    perturbed_linear_policy,
    softmax_policy,
)
from instances.arithmetic import Array, Value, largest, table
from instances.domains import Domain
from instances.families.lookalikes import tilted
from instances.measures import backup_maps, boundedness, inherent_bellman_error
from instances.measures.closedness import reward_weights, scores, value_weights
from instances.processes.features import norm
from verify import Ball, Box, Size, along, at_most, claim, equal, settings, up_to_a_constant
from verify.claims import Comparison, Conclusion, about

from .corollary_3_2 import NEARLY_COMPLETE, SIZES
from .lemma_3_1 import tilt_seen
from .zeta import SMALL, zeta, zeta_in_the_plane


def q_weights(model: FeatureMDP, pi: Policy) -> Array:
    return value_weights(reward_weights(model), backup_maps(model, pi))


@about(
    "ibe/corollary-3.3",
    r"\varepsilon_{\mathsf{BE}} = 0 \implies \exists w_h^\pi\in 2H\cdot\mathcal B_h:\quad"
    r" Q_h^\pi(x,a) = \langle w_h^\pi,\phi_h(x,a)\rangle",
    reading="It assumes linear Bellman completeness, so zeta is 0. The weights are those of the "
    "proof's recursion, and Q comes from dynamic programming.",
    uses=["ibe/lemma-3.1/closed"],
)
@claim(d=Size(2, 4), model=BellmanCompleteMDPs(), v=Box(-4, 4, "H", "d"), sigma=Box(0.001, 4))
def corollary_3_3(model: FeatureMDP, v: Array, sigma: Array, H: int) -> Conclusion:
    """The Q-function of a perturbed linear policy is linear."""
    pi = perturbed_linear_policy(model.features, v, sigma)
    fitted = scores(model, q_weights(model, pi))
    return equal(model.mdp.q_values(pi), fitted), at_most(abs(fitted), 2 * H)


@corollary_3_3.twin
def softmax(model: FeatureMDP, v: Array, sigma: Array) -> Comparison:
    """The same for the softmax policy at temperature sigma."""
    pi = softmax_policy(model.features, v / sigma)
    return equal(model.mdp.q_values(pi), scores(model, q_weights(model, pi)))


def shrunk_weights(model: FeatureMDP, v: Array, sigma: Value, scale: Value) -> tuple[Array, Any]:
    """The lengths of w_h, and B, once the features are multiplied by `scale`.

    The last rewards are raised to reach 1, which keeps the MDP Bellman complete.
    """
    rewards = model.mdp.rewards.copy()
    rewards[-1] *= 4
    model = FeatureMDP(model.mdp.with_rewards(rewards), scale * model.features)
    pi = perturbed_linear_policy(model.features, v, sigma)
    return norm(q_weights(model, pi)), boundedness(model, on_span=True).value


SHRUNK: dict[str, Domain] = {
    **SIZES,
    "model": BellmanCompleteMDPs(),
    "v": Ball("d"),
    "sigma": Box(0.001, 4),
    "c": Box(0.01, 1),
}


@about(
    "ibe/corollary-3.3/norm",
    r"\|w_h^\pi\|_2 \le 2HB",
    reading="Where the features do not span, w and B are taken in their span.",
    uses=["ibe/corollary-3.3"],
)
@claim(**SHRUNK)
def short_enough(model: FeatureMDP, v: Array, sigma: Array, c: Array, H: int) -> Comparison:
    """The last part of Corollary 3.3."""
    lengths, B = shrunk_weights(model, v, sigma, c)
    return at_most(lengths, 2 * H * B)


@short_enough.twin
def without_b(model: FeatureMDP, v: Array, sigma: Array, c: Array, H: int) -> Comparison:
    """The factor B is dropped."""
    return at_most(shrunk_weights(model, v, sigma, c)[0], 2 * H)


@about(
    "ibe/corollary-3.3/norm/sharp",
    r"\varepsilon_{\mathsf{BE}} = 0 \implies \|w_h^\pi\|_2 \le B",
    reading=r"Assumption 2.1 maps $\mathcal B_{h+1}$ into $\mathcal B_h$, so with no error the "
    r"optimal values are at most 1. Every $Q^\pi$ then lies in $[0,1]$, and the factor $2H$ is "
    "not needed.",
    ours=True,
    uses=["ibe/corollary-3.3"],
)
@claim(**SHRUNK)
def sharp(model: FeatureMDP, v: Array, sigma: Array, c: Array) -> Comparison:
    """The weights of a Q-function lie in B_h itself."""
    lengths, B = shrunk_weights(model, v, sigma, c)
    return at_most(lengths, B)


@sharp.twin
def three_quarters(model: FeatureMDP, v: Array, sigma: Array, c: Array) -> Comparison:
    """Their length is at most 3 B / 4."""
    lengths, B = shrunk_weights(model, v, sigma, c)
    return at_most(lengths, 3 * B / 4)


def q_residual(model: FeatureMDP, v: Array, sigma: Value) -> tuple[Array, Any, Any]:
    """Return how far each Q_h is from the scores of w_h, then eps and B.

    The weights are those of the proof's recursion, or 0 if that leaves 2 H B_h.
    """
    pi = perturbed_linear_policy(model.features, v, sigma)
    fitted = scores(model, q_weights(model, pi))
    fitted = np.where(largest(abs(fitted)) <= 2 * len(fitted), fitted, 0 * fitted)
    missed = largest(abs(model.mdp.q_values(pi) - fitted), (1, 2))
    return missed, inherent_bellman_error(model).value, boundedness(model, on_span=True).value


def paid_for_the_tilt(sigma: Value) -> dict[str, Any]:
    """Two pairs with one feature lead to +-(1, sigma) / 2 and +-(1, -sigma) / 2; v = (0, 1), and
    the second step pays the first coordinate, as the paper's lower bound does."""
    model = tilted(sigma).in_the_box()
    paid = model.mdp.with_rewards(scores(model, table([[0, 0], [1, 0]])))
    return {
        "model": FeatureMDP(paid, model.features),
        "v": table([0, 1]),
        "sigma": sigma,
        "H": 2,
        "d": 2,
    }


def longer_horizons(H: int) -> dict[str, Any]:
    """Two states with the feature 1 are never left, and pay 0 and 1/100 at each step."""
    stay = np.broadcast_to(np.eye(2, dtype=int)[:, None], (H - 1, 2, 1, 2))
    model = FeatureMDP(MDP(stay, [[[0], ["1/100"]]] * H), np.ones((H, 2, 1, 1), dtype=int))
    return {"model": model, "v": table([1]), "sigma": 1, "H": H, "d": 1}


def short_features(B: int) -> dict[str, Any]:
    """With g = 1 / B, two pairs with one feature lead to {(g, g), 0} and {(g, 0), (0, g)}.
    An action whose first coordinate is g earns 1 at the third step; v = (0, 1) and sigma = 1."""
    g = 1 / B
    second: list[Any] = [[(g, g), (0, 0)], [(g, 0), (0, g)], [(0, 0), (0, 1)]]
    features = table([[[(1, 0)] * 2] * 3, second, [[(1, 0)] * 2] + [[(0, 0)] * 2] * 2])
    transitions = np.eye(3, dtype=int)[np.array([[[0, 1]] * 3, [[0, 1], [0, 1], [1, 1]]])]
    rewards = features[..., 0] * np.array([0, 0, 1])[:, None, None]
    model = FeatureMDP(MDP(transitions, rewards), features)
    return {"model": model, "v": table([0, 1]), "sigma": 1, "H": 3, "d": 2}


HORIZONS, LENGTHS = [2, 4, 8, 16], [10, 100, 1000, 10000]
ZETA_OF_THE_CHAIN = (sympy.sqrt(sympy.log(50)) + 1) / 50


@about(
    "ibe/corollary-3.3/with-error",
    r"\left|Q_h^\pi(x,a) - \langle w_h^\pi,\phi_h(x,a)\rangle\right| \le 3(H+1-h)HB\,\zeta_\sigma",
    reading="Its display, at positive error and sigma <= 1, which is how Lemma 4.5 uses it. The "
    r"weights are those of the proof's recursion. They can leave $2H\cdot\mathcal B_h$ only if "
    r"$3HB\zeta_\sigma>1$, and then the weights 0 are taken, which will do.",
    note="The corollary supposes that the MDP “is linear Bellman complete”, and Lemma 4.5 uses it "
    "at positive error. Its proof does not need that hypothesis.",
    uses=["ibe/corollary-3.2/repaired"],
)
@along(paid_for_the_tilt, sigma=SMALL, towards=0)
@along(longer_horizons, H=HORIZONS)
@along(short_features, B=LENGTHS)
@settings(budget=0.04, limits={"H": None, "d": None})
@up_to_a_constant(**NEARLY_COMPLETE)
def with_error(model: FeatureMDP, v: Array, sigma: Array, H: int, d: int) -> Comparison:
    """The Q-function of a perturbed linear policy is nearly linear."""
    (missed, eps, B), h = q_residual(model, v, sigma), np.arange(1, H + 1)
    return at_most(missed, 3 * (H + 1 - h) * H * B * zeta(eps, sigma, d))


@along(
    paid_for_the_tilt,
    sigma=SMALL,
    towards=0,
    needs=lambda sigma: (
        tilt_seen(sigma, 1 / sigma)
        / (12 * sympy.sqrt(2) * zeta_in_the_plane(sigma, sigma, noise_term=False))
    ),
)
@with_error.twin
def noise_term_dropped(model: FeatureMDP, v: Array, sigma: Array, H: int, d: int) -> Comparison:
    """The term 1 / sigma is dropped from zeta."""
    (missed, eps, B), h = q_residual(model, v, sigma), np.arange(1, H + 1)
    return at_most(missed, (H + 1 - h) * (3 * H * B * zeta(eps, sigma, d, noise_term=False)))


@along(longer_horizons, H=HORIZONS, needs=lambda H: H / (600 * ZETA_OF_THE_CHAIN))
@with_error.twin
def without_the_horizon(model: FeatureMDP, v: Array, sigma: Array, d: int) -> Comparison:
    """The bound is 3 B zeta."""
    missed, eps, B = q_residual(model, v, sigma)
    return at_most(missed, 3 * B * zeta(eps, sigma, d))


@along(
    short_features,
    B=LENGTHS,
    needs=lambda B: sympy.erf(sympy.S.Half) / (27 * zeta_in_the_plane(1 / B, 1)),
)
@with_error.twin
def without_the_length(model: FeatureMDP, v: Array, sigma: Array, H: int, d: int) -> Comparison:
    """The factor B is dropped."""
    (missed, eps, _), h = q_residual(model, v, sigma), np.arange(1, H + 1)
    return at_most(missed, (H + 1 - h) * (3 * H * zeta(eps, sigma, d)))


@along(longer_horizons, H=HORIZONS, needs=lambda H: H / (600 * ZETA_OF_THE_CHAIN))
@with_error.twin
def without_either(model: FeatureMDP, v: Array, sigma: Array, d: int) -> Comparison:
    """The bound is 3 zeta."""
    missed, eps, _ = q_residual(model, v, sigma)
    return at_most(missed, 3 * zeta(eps, sigma, d))
