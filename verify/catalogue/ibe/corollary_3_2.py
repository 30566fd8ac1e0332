"""Corollary 3.2: the backup of a linear function under a perturbed linear policy."""

from typing import Any

import numpy as np
import sympy

from instances import (
    MDP,
    BellmanCompleteMDPs,
    FeatureMDP,
    Policy,
    perturbed_linear_policy,
)
from instances.arithmetic import Array, Value, largest, table
from instances.domains import Composite, Domain
from instances.families.lookalikes import shifted, tilted
from instances.measures import backup_maps, closedness_residual, inherent_bellman_error
from instances.measures.closedness import reward_weights, scores
from instances.processes.features import norm
from verify import (
    Ball,
    Box,
    Size,
    along,
    assume,
    at_most,
    claim,
    example,
    settings,
    up_to_a_constant,
)
from verify.claims import Comparison, about

from .assumptions import SYMBOLS, admitted
from .lemma_3_1 import tilt_seen
from .models import ANY_MODEL, as_example, one_more_than_a_basis
from .zeta import SMALL, zeta, zeta_in_the_plane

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


SIZES = {"H": Size(2, 3), "J": Size(2, 2), "d": Size(2, 3)}
NEARLY_COMPLETE: dict[str, Domain] = {
    "model": Composite(
        with_bumps,
        {"nearly": BellmanCompleteMDPs(mixing=0.25, jitter=0.25), "bumps": Box(0, 0.05, "H", 4)},
        SIZES,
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
    """The rewards stay 1/20 from linear, however short w is."""
    model = shifted(0).in_the_box(rewards=(0, 1 / 10))
    return {"model": model, "v": table([0, 1]), "sigma": 1, "w": table([length, 0]), "d": 2}


def little_noise(sigma: Value) -> dict[str, Any]:
    """Two pairs with one feature lead to +-(1, sigma) / 2 and +-(1, -sigma) / 2; v = (0, 1)."""
    model = tilted(sigma).in_the_box()
    return {"model": model, "v": table([0, 1]), "sigma": sigma, "w": table([1, 0]), "d": 2}


def long_weights(length: Value) -> dict[str, Any]:
    """Two pairs with one feature lead to the features e_1 / 10 and 0; w = (length, 0)."""
    model = shifted(1 / 10).in_the_box()
    return {"model": model, "v": table([0, 1]), "sigma": 1, "w": table([length, 0]), "d": 2}


def more_dimensions(d: int) -> dict[str, Any]:
    """The pairs with the features e_i / d reach the features +-e_1 with chance (d + 1) / (20 d),
    and the pair with their sum never does. The error is 1/10; v = w = e_1 and sigma = 1."""
    model, e_1 = one_more_than_a_basis(d, (d + 1) / (20 * d), 0), table([1] + [0] * (d - 1))
    return {"model": model, "v": e_1, "sigma": 1, "w": e_1, "d": d}


DIMENSIONS = [2, 4, 8, 16]


@about(
    "ibe/corollary-3.2",
    EQ_7,
    reading=f"{IN_THE_CLASS} The rewards are those of Eq 5, within eps of linear.",
    definitions=rf"{SYMBOLS} In the family of short weights, $H=d=2$. Two pairs have the feature "
    rf"$e_1$, pay 0 and 1/10, and lead to the feature 0. Further pairs pay nothing and make each "
    rf"$\mathcal B_h$ the square $[-1,1]^2$, so that the error is 1/10. The noise is $\sigma=1$, "
    rf"and $w$ is the given length times $e_1$.",
    expect="refuted",
    severity="slip",
    consequence="At $w=0$ it says that the rewards are exactly linear. Add "
    r"$\varepsilon_{\mathsf{BE}}$, as the proof of Corollary 3.3 does. The repair is read for "
    r"$\sigma\le1$, as the paper uses it. Theorem 4.1 survives: it bounds $\|w\|_2$ by "
    r"$\beta\ge1$, and $\varepsilon_{\mathsf{BE}}\le\zeta$.",
    answer="The authors may reply that Assumption 2.3 makes rewards linear. It does so at the "
    "logged pairs only, and the corollary is for every pair and cites Eq 5.",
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
    eps, _ = admitted(model)
    zeta_sigma = eps * d**1.5 * (np.sqrt(d * np.log(d / (eps * sigma))) + 1 / sigma)
    return at_most(backup_residual(model, v, sigma, w), norm(w) * zeta_sigma)


@about(
    "ibe/corollary-3.2/repaired",
    EQ_7 + r" + \varepsilon_{\mathsf{BE}},\qquad \sigma\le1",
    reading=f"{IN_THE_CLASS} L is that of Eq 10, and eps is enumerated.",
    ours=True,
    uses=["ibe/lemma-3.1/repaired", "ibe/eq-5"],
)
@along(short_weights, length=SMALL, towards=0)
@along(little_noise, sigma=SMALL, towards=0)
@along(long_weights, length=[1, 10, 100, 1000])
@along(more_dimensions, d=DIMENSIONS)
@settings(budget=0.05, limits={"H": None, "d": None})
@up_to_a_constant(**NEARLY_COMPLETE, w=Box(-8, 8, "d"))
def repaired(model: FeatureMDP, v: Array, sigma: Array, w: Array, d: int) -> Comparison:
    """The same, with the residual of the rewards added."""
    eps = inherent_bellman_error(model).value
    assume(eps > 0)
    zeta_sigma = eps * d**1.5 * (np.sqrt(d * np.log(d / (eps * sigma))) + 1 / sigma)
    return at_most(backup_residual(model, v, sigma, w), norm(w) * zeta_sigma + eps)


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


@along(
    more_dimensions,
    d=DIMENSIONS,
    needs=lambda d: (
        sympy.erf(1 / sympy.sqrt(2)) * (d + 1) / (2 * sympy.sqrt(d * sympy.log(10 * d)) + 4)
    ),
)
@repaired.twin
def without_the_power_of_d(
    model: FeatureMDP, v: Array, sigma: Array, w: Array, d: int
) -> Comparison:
    """The factor d^(3/2) is dropped from zeta."""
    eps = inherent_bellman_error(model).value
    bound = norm(w) * zeta(eps, sigma, d) / d**1.5 + eps
    return at_most(backup_residual(model, v, sigma, w), bound)


def reach_and_residual(model: FeatureMDP, v: Array, sigma: Value, w: Array) -> tuple[Any, Any]:
    """Return the least multiple of B_h that holds T_h w, and the residual of L."""
    pi = perturbed_linear_policy(model.features, v, sigma)
    residual = closedness_residual(model, pi, backup_maps(model, pi))
    return largest(abs(backup(model, pi, w))), residual


def extrapolated(basis: list[tuple[int, ...]]) -> dict[str, Any]:
    """Return an instance in which L has the residual d - 1, and multiplies the score of w by d.

    Every pair leads to the feature e_1. Their own features are a basis, in hundredths, and its sum.
    """
    d, e_1 = len(basis), np.eye(len(basis), dtype=int)[0]
    first = table(np.array([*basis, *[np.sum(basis, axis=0)] * (4 - d)]).reshape(2, 2, d)) / 100
    mdp = MDP([[[[1, 0]] * 2] * 2], [first[..., 0], 0 * first[..., 0]])
    model = FeatureMDP(mdp, np.stack([first, 0 * first + e_1]))
    return as_example(model) | {"v": [0] * d, "sigma": 1, "w": (8 * e_1).tolist()}


@about(
    "ibe/corollary-3.2/ball",
    r"\zeta_\sigma\le1 \implies \mathcal T_h^\pi w\in(1+2\|w\|_2)\,\mathcal B_h",
    reading="The hypothesis is put on the residual of L, which zeta bounds.",
    uses=["ibe/corollary-3.2/repaired"],
)
@example(**extrapolated([(28, 96), (28, -96)]))
@example(**extrapolated([(10, 60, 0), (10, 0, 60), (10, -60, -60)]))  # shows why zeta <= 1
@claim(model=ANY_MODEL, v=Ball("d"), sigma=Box(0.001, 1), w=Box(-8, 8, "d"))
def stays_in_a_ball(model: FeatureMDP, v: Array, sigma: Array, w: Array) -> Comparison:
    """The second part of Corollary 3.2."""
    reach, residual = reach_and_residual(model, v, sigma, w)
    assume(residual <= 1)
    return at_most(reach, 1 + 2 * norm(w))


@stays_in_a_ball.twin
def without_the_reward(model: FeatureMDP, v: Array, sigma: Array, w: Array) -> Comparison:
    """The 1, which the reward needs, is dropped."""
    reach, residual = reach_and_residual(model, v, sigma, w)
    assume(residual <= 1)
    return at_most(reach, 2 * norm(w))


@stays_in_a_ball.twin
def halved(model: FeatureMDP, v: Array, sigma: Array, w: Array) -> Comparison:
    """The ball is half as large."""
    reach, residual = reach_and_residual(model, v, sigma, w)
    assume(residual <= 1)
    return at_most(reach, 1 / 2 + norm(w))
