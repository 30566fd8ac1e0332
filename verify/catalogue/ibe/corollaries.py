"""Corollaries 3.2 and 3.3: backups and Q-functions of perturbed linear policies."""

from typing import Any

import numpy as np
import sympy

from instances import (
    BellmanCompleteMDPs,
    FeatureMDP,
    Policy,
    perturbed_linear_policy,
    softmax_policy,
)
from instances.arithmetic import Array, Value, largest, table
from instances.domains import Composite, Domain
from instances.families.lookalikes import shifted, tilted
from instances.measures import backup_maps, boundedness, closedness_residual, inherent_bellman_error
from instances.measures.closedness import reward_weights, scores, value_weights
from instances.processes.features import norm
from verify import Ball, Box, Size, along, assume, at_most, claim, equal, settings, up_to_a_constant
from verify.claims import Comparison, Conclusion, about

from .closedness_with_error import SMALL, tilt_seen, zeta, zeta_in_the_plane

EQ_7 = (
    r"\left|\langle\phi_h(x,a),\mathcal T_h^\pi w\rangle - r_h(x,a) - \mathbb E_{x'}"
    r"\langle\phi_{h+1}(x',\pi_{h+1}(x')),w\rangle\right| \le \|w\|_2\,\zeta_\sigma"
)
IN_THE_CLASS = "A policy of the class has weights v in the unit ball and noise sigma."


def with_bumps(nearly: FeatureMDP, bumps: Array) -> FeatureMDP:
    """The first state's rewards are raised, so that they too are not linear."""
    rewards = nearly.mdp.rewards.copy()
    rewards[:, 0] += bumps
    return FeatureMDP(nearly.mdp.with_rewards(rewards), nearly.features)


PLANAR = {"H": Size(2, 2), "J": Size(2, 2), "d": Size(2, 2)}
NEARLY_COMPLETE: dict[str, Domain] = {
    "model": Composite(
        with_bumps,
        {"nearly": BellmanCompleteMDPs(mixing=0.25, jitter=0.25), "bumps": Box(0, 0.05, "H", 4)},
        PLANAR,
    ),
    "v": Ball("d"),
    "sigma": Box(0.001, 1),
}


def backup(model: FeatureMDP, pi: Policy, w: Array) -> Array:
    """<phi_h, T_h w>, before the last step."""
    return scores(model, reward_weights(model)[:-1] + backup_maps(model, pi) @ w)


def backup_residual(model: FeatureMDP, v: Array, sigma: Value, w: Array) -> Any:
    pi = perturbed_linear_policy(model.features, v, sigma)
    return largest(abs(backup(model, pi, w) - model.mdp.backup(pi, model.features @ w)[:-1]))


def short_weights(length: Value) -> dict[str, Any]:
    """Two pairs with one feature earn 0 and 1/10 and end there; w = (length, 0) and sigma = 1."""
    model = shifted(0).in_the_box(rewards=(0, 1 / 10))
    return {"model": model, "v": table([0, 1]), "sigma": 1, "w": table([length, 0]), "d": 2}


def little_noise(sigma: Value) -> dict[str, Any]:
    """Two pairs with one feature lead to +-(1, sigma) / 2 and +-(1, -sigma) / 2; v = (0, 1)."""
    model = tilted(sigma).in_the_box()
    return {"model": model, "v": table([0, 1]), "sigma": sigma, "w": table([1, 0]), "d": 2}


@about(
    "ibe/corollary-3.2",
    EQ_7,
    reading=f"{IN_THE_CLASS} The rewards are those of Eq 5, within eps of linear.",
    expect="refuted",
    consequence="At w = 0 it says that the rewards are exactly linear. Add eps, as the proof of "
    "Corollary 3.3 does, and keep sigma <= 1 as in Lemma 3.1. Theorem 4.1 survives: it bounds |w| "
    "by beta >= 1, and eps is at most zeta.",
    uses=["ibe/lemma-3.1", "ibe/eq-5"],
)
@along(
    short_weights,
    length=SMALL,
    towards=0,
    needs=lambda length: 1 / (20 * length * zeta_in_the_plane(sympy.Rational(1, 10), 1)),
)
@up_to_a_constant()
def corollary_3_2(model: FeatureMDP, v: Array, sigma: Array, w: Array, d: int) -> Comparison:
    """The backup of a linear function under a perturbed linear policy is nearly linear."""
    eps = inherent_bellman_error(model).value
    return at_most(backup_residual(model, v, sigma, w), norm(w) * zeta(eps, sigma, d))


@about(
    "ibe/corollary-3.2/repaired",
    EQ_7 + r" + \varepsilon_{\mathsf{BE}},\qquad \sigma\le1",
    reading=f"{IN_THE_CLASS} L is that of Eq 10, and eps is enumerated.",
    ours=True,
    uses=["ibe/lemma-3.1/repaired", "ibe/eq-5"],
)
@along(short_weights, length=SMALL, towards=0)
@along(little_noise, sigma=SMALL, towards=0)
@settings(budget=0.05)
@up_to_a_constant(**NEARLY_COMPLETE, w=Box(-8, 8, "d"))
def repaired(model: FeatureMDP, v: Array, sigma: Array, w: Array, d: int) -> Comparison:
    """The same, with the residual of the rewards added."""
    eps = inherent_bellman_error(model).value
    return at_most(backup_residual(model, v, sigma, w), norm(w) * zeta(eps, sigma, d) + eps)


@along(
    little_noise,
    sigma=SMALL,
    towards=0,
    needs=lambda sigma: (
        tilt_seen(sigma, 1 / sigma) / (zeta_in_the_plane(sigma, sigma, noise_term=False) + sigma)
    ),
)
@repaired.twin
def without_the_noise_term(
    model: FeatureMDP, v: Array, sigma: Array, w: Array, d: int
) -> Comparison:
    """The term 1 / sigma is dropped from zeta."""
    eps = inherent_bellman_error(model).value
    bound = norm(w) * zeta(eps, sigma, d, noise_term=False) + eps
    return at_most(backup_residual(model, v, sigma, w), bound)


def backup_reach(model: FeatureMDP, v: Array, sigma: Value, w: Array) -> Any:
    pi = perturbed_linear_policy(model.features, v, sigma)
    assume(closedness_residual(model, pi, backup_maps(model, pi)) <= 1)
    return largest(abs(backup(model, pi, w)))


@about(
    "ibe/corollary-3.2/ball",
    r"\zeta_\sigma\le1 \implies \mathcal T_h^\pi w\in(1+2\|w\|_2)\,\mathcal B_h",
    reading="The hypothesis is put on the residual of L, which zeta bounds.",
    uses=["ibe/corollary-3.2/repaired"],
)
@claim(**NEARLY_COMPLETE, w=Box(-8, 8, "d"))
def stays_in_a_ball(model: FeatureMDP, v: Array, sigma: Array, w: Array) -> Comparison:
    """The second part of Corollary 3.2."""
    return at_most(backup_reach(model, v, sigma, w), 1 + 2 * norm(w))


@stays_in_a_ball.twin(w=Box(-0.1, 0.1, "d"))
def without_the_reward(model: FeatureMDP, v: Array, sigma: Array, w: Array) -> Comparison:
    """The 1, which the reward needs, is dropped."""
    return at_most(backup_reach(model, v, sigma, w), 2 * norm(w))


def q_weights(model: FeatureMDP, pi: Policy) -> Array:
    return value_weights(reward_weights(model), backup_maps(model, pi))


def linear_q(model: FeatureMDP, pi: Policy) -> Conclusion:
    fitted = scores(model, q_weights(model, pi))
    return equal(model.mdp.q_values(pi), fitted), at_most(abs(fitted), 2 * model.mdp.horizon)


@about(
    "ibe/corollary-3.3",
    r"\varepsilon_{\mathsf{BE}} = 0 \implies \exists w_h^\pi\in 2H\cdot\mathcal B_h:\quad"
    r" Q_h^\pi(x,a) = \langle w_h^\pi,\phi_h(x,a)\rangle",
    reading="It assumes linear Bellman completeness, so zeta is 0. The weights are those of the "
    "proof's recursion, and Q comes from dynamic programming.",
    uses=["ibe/lemma-3.1/closed"],
)
@claim(d=Size(2, 4), model=BellmanCompleteMDPs(), v=Box(-4, 4, "H", "d"), sigma=Box(0.001, 4))
def corollary_3_3(model: FeatureMDP, v: Array, sigma: Array) -> Conclusion:
    """The Q-function of a perturbed linear policy is linear."""
    return linear_q(model, perturbed_linear_policy(model.features, v, sigma))


@corollary_3_3.twin(H=Size(2, 2), J=Size(2, 2), d=Size(2, 3))
def softmax(model: FeatureMDP, v: Array, sigma: Array) -> Conclusion:
    """The same for the softmax policy at temperature sigma."""
    return linear_q(model, softmax_policy(model.features, v / sigma))


def shrunk_weights(model: FeatureMDP, v: Array, sigma: Value, scale: Value) -> tuple[Array, Any]:
    """The lengths of w_h, and B, once the features are multiplied by `scale`."""
    model = FeatureMDP(model.mdp, scale * model.features)
    pi = perturbed_linear_policy(model.features, v, sigma)
    return norm(q_weights(model, pi)), boundedness(model, on_span=True).value


@about(
    "ibe/corollary-3.3/norm",
    r"\|w_h^\pi\|_2 \le 2HB",
    reading="Where the features do not span, w and B are taken in their span.",
    uses=["ibe/corollary-3.3"],
)
@claim(**PLANAR, model=BellmanCompleteMDPs(), v=Ball("d"), sigma=Box(0.001, 4), c=Box(0.01, 1))
def short_enough(model: FeatureMDP, v: Array, sigma: Array, c: Array, H: int) -> Comparison:
    """The last part of Corollary 3.3."""
    lengths, B = shrunk_weights(model, v, sigma, c)
    return at_most(lengths, 2 * H * B)


@short_enough.twin(c=Box(0.01, 0.1))
def without_b(model: FeatureMDP, v: Array, sigma: Array, c: Array, H: int) -> Comparison:
    """The factor B is dropped."""
    return at_most(shrunk_weights(model, v, sigma, c)[0], 2 * H)


def q_residual(model: FeatureMDP, v: Array, sigma: Value, **options: bool) -> Comparison:
    pi, (H, _, _, d) = perturbed_linear_policy(model.features, v, sigma), model.features.shape
    eps, B = inherent_bellman_error(model).value, boundedness(model, on_span=True).value
    missed = largest(abs(model.mdp.q_values(pi) - scores(model, q_weights(model, pi))), (1, 2))
    return at_most(missed, (H - np.arange(H)) * (3 * H * B * zeta(eps, sigma, d, **options)))


def paid_for_the_tilt(sigma: Value) -> dict[str, Any]:
    """Two pairs with one feature lead to +-(1, sigma) / 2 and +-(1, -sigma) / 2; v = (0, 1), and
    the second step pays the first coordinate, as the paper's lower bound does."""
    model = tilted(sigma).in_the_box()
    paid = model.mdp.with_rewards(scores(model, table([[0, 0], [1, 0]])))
    return {"model": FeatureMDP(paid, model.features), "v": table([0, 1]), "sigma": sigma}


@about(
    "ibe/corollary-3.3/with-error",
    r"\left|Q_h^\pi(x,a) - \langle w_h^\pi,\phi_h(x,a)\rangle\right| \le 3(H+1-h)HB\,\zeta_\sigma",
    reading="Its display, at positive error and sigma <= 1, which is how Lemma 4.5 uses it.",
    uses=["ibe/corollary-3.2/repaired"],
)
@along(paid_for_the_tilt, sigma=SMALL, towards=0)
@settings(budget=0.04)
@up_to_a_constant(**NEARLY_COMPLETE)
def with_error(model: FeatureMDP, v: Array, sigma: Array) -> Comparison:
    """The Q-function of a perturbed linear policy is nearly linear."""
    return q_residual(model, v, sigma)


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
def noise_term_dropped(model: FeatureMDP, v: Array, sigma: Array) -> Comparison:
    """The term 1 / sigma is dropped from zeta."""
    return q_residual(model, v, sigma, noise_term=False)
