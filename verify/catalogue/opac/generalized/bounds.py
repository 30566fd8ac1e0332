"""The bounds of Appendix G.4 that involve neither data nor the fake reward.

kappa is taken at the one pair (r, r*), which is the least that any class holding both allows.
"""

from typing import Any

import numpy as np

from instances import MDP, AffineAggregations, Policy, expect
from instances.arithmetic import Array
from instances.domains import Domain
from instances.experience.losses import bellman_loss, reward_loss, squared_norm
from instances.processes.aggregations import AffineAggregation
from verify import Size, at_most, claim, settings
from verify.claims import Comparison, about

from ..change_of_measure import finite_concentrability
from ..lemma_8 import EVERY_STATE, regret_bound, total_regret, tuned_eta
from ..setting import CONTRACTIVE, LEARNED, finite_ratio, lipschitz, scaled, sup, value_range
from .identities import gaps, terms

SETTING: dict[str, Domain] = {**LEARNED, "sigma": CONTRACTIVE}
LEAST = (
    "L, V_max and kappa are the least that the instance allows, and V_max covers the terminal "
    "constant g as well as the critic."
)


def kappa(mdp: MDP, mu: Policy, r: Array, sigma: AffineAggregation) -> Array:
    return finite_ratio(squared_norm(mdp, mu, r - mdp.rewards), reward_loss(mdp, mu, r, sigma))


def sensitivity(mdp: MDP, f: Array, sigma: AffineAggregation) -> Any:
    """L (V_max + 1)."""
    return lipschitz(sigma, sup(f), mdp.horizon) * (value_range(sigma, f) + 1)


def pointwise_gap(mdp: MDP, learned: Policy, r: Array, f: Array, sigma: AffineAggregation) -> Any:
    """|Delta^r|."""
    gap = mdp.backup(learned, f, sigma) - mdp.with_rewards(r).backup(learned, f, sigma)
    return abs(gap)


@about(
    "opac/eq-92/pointwise",
    r"|\Delta_h^r(s,a)| \le L\,(V_{\max}+1)\,|r_h^\star - r_h|(s,a)",
    reading=LEAST,
    note="The paper bounds the critics and the return by V_max, but not g. At the last step the "
    "bound needs |g| <= V_max, as all its examples have; see the twin.",
)
@settings(batched=True)
@claim(**SETTING)
def pointwise(
    mdp: MDP, learned: Policy, r: Array, f: Array, sigma: AffineAggregation
) -> Comparison:
    """The Bellman operator is Lipschitz in the reward."""
    V = value_range(sigma, f)
    L, gap = lipschitz(sigma, V, mdp.horizon), pointwise_gap(mdp, learned, r, f, sigma)
    return at_most(gap, scaled(L * (V + 1), abs(mdp.rewards - r)))


@pointwise.twin(H=Size(1, 1), S=Size(1, 1))
def terminal_not_bounded(
    mdp: MDP, learned: Policy, r: Array, f: Array, sigma: AffineAggregation
) -> Comparison:
    """V_max bounds the critic and the returns, but not g; on a bandit."""
    returns = (sup(x.backup(learned, f, sigma)) for x in (mdp, mdp.with_rewards(r)))
    V = np.maximum(sup(f), np.maximum(*returns))
    L, gap = lipschitz(sigma, V, mdp.horizon), pointwise_gap(mdp, learned, r, f, sigma)
    return at_most(gap, scaled(L * (V + 1), abs(mdp.rewards - r)))


def operator_gap(
    mdp: MDP, pi: Policy, learned: Policy, r: Array, f: Array, sigma: AffineAggregation
) -> Array:
    """The left side of Eq 92."""
    return expect(mdp.occupancy(pi), abs(gaps(mdp, learned, r, f, sigma)[0]))


@about(
    "opac/eq-92",
    r"\sum_h \mathbb{E}_{d_h^{\pi^\star}}[|\Delta_h^r|] \le L\,(V_{\max}+1)"
    r"\sqrt{\kappa H C_{sa}(\pi^\star)\,\mathcal L_\mu^{RM}(r)}",
    reading=LEAST,
    uses=["opac/eq-92/pointwise"],
)
@settings(batched=True)
@claim(**SETTING)
def eq_92(
    mdp: MDP, mu: Policy, pi: Policy, learned: Policy, r: Array, f: Array, sigma: AffineAggregation
) -> Comparison:
    """The gap between the Bellman operators of r and r*, through kappa."""
    coverage = kappa(mdp, mu, r, sigma) * finite_concentrability(mdp, pi, mu)
    gap, loss = operator_gap(mdp, pi, learned, r, f, sigma), reward_loss(mdp, mu, r, sigma)
    return at_most(gap, sensitivity(mdp, f, sigma) * np.sqrt(mdp.horizon * coverage * loss))


@eq_92.twin
def without_kappa(
    mdp: MDP, mu: Policy, pi: Policy, learned: Policy, r: Array, f: Array, sigma: AffineAggregation
) -> Comparison:
    """kappa is taken to be 1."""
    coverage = finite_concentrability(mdp, pi, mu)
    gap, loss = operator_gap(mdp, pi, learned, r, f, sigma), reward_loss(mdp, mu, r, sigma)
    return at_most(gap, sensitivity(mdp, f, sigma) * np.sqrt(mdp.horizon * coverage * loss))


@about(
    "opac/eq-93",
    r"|(\mathrm I^\sharp)| \le \sqrt{H C_{sa}(\pi^\star)\,\mathcal L_\mu^{BE}}"
    r" + L\,(V_{\max}+1)\sqrt{\kappa H C_{sa}(\pi^\star)\,\mathcal L_\mu^{RM}}",
    reading=LEAST,
    uses=["opac/eq-92"],
)
@settings(batched=True)
@claim(**SETTING)
def eq_93(
    mdp: MDP,
    mu: Policy,
    pi: Policy,
    learned: Policy,
    r: Array,
    f: Array,
    sigma: AffineAggregation,
    H: int,
) -> Comparison:
    """The generalized Bellman term."""
    C, model = finite_concentrability(mdp, pi, mu), mdp.with_rewards(r)
    term = terms(mdp, mdp.weighted_occupancy(pi, sigma), learned, r, f, sigma).bellman
    of_critic = np.sqrt(H * C * bellman_loss(model, mu, learned, f, sigma))
    spread = kappa(mdp, mu, r, sigma) * H * C * reward_loss(mdp, mu, r, sigma)
    return at_most(abs(term), of_critic + sensitivity(mdp, f, sigma) * np.sqrt(spread))


@eq_93.twin
def without_horizon(
    mdp: MDP, mu: Policy, pi: Policy, learned: Policy, r: Array, f: Array, sigma: AffineAggregation
) -> Comparison:
    """Cauchy-Schwarz over the steps costs nothing."""
    C, model = finite_concentrability(mdp, pi, mu), mdp.with_rewards(r)
    term = terms(mdp, mdp.weighted_occupancy(pi, sigma), learned, r, f, sigma).bellman
    of_critic = np.sqrt(C * bellman_loss(model, mu, learned, f, sigma))
    spread = kappa(mdp, mu, r, sigma) * C * reward_loss(mdp, mu, r, sigma)
    return at_most(abs(term), of_critic + sensitivity(mdp, f, sigma) * np.sqrt(spread))


@about(
    "opac/eq-94",
    r"\frac1K\sum_k (\mathrm{II}^\sharp)_k \le H V_{\max}\sqrt{\frac{\log|\mathcal A|}{2K}}",
    uses=["opac/eq-22", "opac/eq-23/tuning"],
)
@settings(batched=True)
@claim(**EVERY_STATE, sigma=CONTRACTIVE)
def eq_94(mdp: MDP, pi: Policy, critics: Array, sigma: AffineAggregation, V: Array) -> Comparison:
    """The actor has no regret under the weights either."""
    (H, _, A), K = mdp.shape, critics.shape[-2]
    regret = total_regret(mdp.weighted_occupancy(pi, sigma), scaled(V, critics), tuned_eta(V, K, A))
    return at_most(regret / K, H * V * np.sqrt(np.log(A) / (2 * K)))


@eq_94.twin(sigma=AffineAggregations(slopes=(0, 2)))
def expanding_slopes(
    mdp: MDP, pi: Policy, critics: Array, sigma: AffineAggregation, V: Array
) -> Comparison:
    """Slopes may reach 2."""
    (H, _, A), K = mdp.shape, critics.shape[-2]
    regret = total_regret(mdp.weighted_occupancy(pi, sigma), scaled(V, critics), tuned_eta(V, K, A))
    return at_most(regret / K, regret_bound(V, H, K, A))


def remainder(
    mdp: MDP, mu: Policy, learned: Policy, r: Array, f: Array, sigma: AffineAggregation, steps: int
) -> Comparison:
    model = mdp.with_rewards(r)
    residuals = expect(model.weighted_occupancy(mu, sigma), f - model.backup(learned, f, sigma))
    bound = np.sqrt(steps * bellman_loss(model, mu, learned, f, sigma))
    shift = model.value(mu, sigma) - mdp.value(mu, sigma)
    return at_most(abs(residuals + shift), bound + np.sqrt(reward_loss(mdp, mu, r, sigma)))


@about(
    "opac/theorem-6/without-chi/remainder",
    r"\left|\sum_h \mathbb{E}_\mu[W_h^r\delta_h] + J_r(\mu) - J(\mu)\right|"
    r" \le \sqrt{H \mathcal L_\mu^{BE}} + \sqrt{\mathcal L_\mu^{RM}}",
    reading="It replaces Eq 100 and 101.",
    ours=True,
)
@settings(batched=True)
@claim(**SETTING)
def remainder_without_chi(
    mdp: MDP, mu: Policy, learned: Policy, r: Array, f: Array, sigma: AffineAggregation, H: int
) -> Comparison:
    """What the identity leaves over is bounded by the two losses, with no chi."""
    return remainder(mdp, mu, learned, r, f, sigma, H)


@remainder_without_chi.twin
def one_step(
    mdp: MDP, mu: Policy, learned: Policy, r: Array, f: Array, sigma: AffineAggregation
) -> Comparison:
    """The factor H is dropped."""
    return remainder(mdp, mu, learned, r, f, sigma, 1)
