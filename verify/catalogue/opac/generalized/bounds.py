"""The bounds of Appendix G.4 that involve neither data nor the fake reward.

kappa is taken at the one pair (r, r*), which is the least that any class holding both allows.
"""

from typing import Any

import numpy as np

from instances import ALL_SUCCESS, MDP, AffineAggregations, Policy, expect, trajectory_law
from instances.aggregations import AffineAggregation
from instances.arithmetic import Array, largest, maximum, sqrt
from instances.domains import Domain
from instances.families.chain import follow, indicator_chain
from instances.losses import bellman_loss, policy_loss, reward_loss, squared_norm
from verify import Box, Size, at_most, claim, less_than, settings
from verify.catalogue.opac.change_of_measure import finite_concentrability
from verify.catalogue.opac.generalized.identities import gaps, terms
from verify.catalogue.opac.no_regret import EVERY_STATE, regret_bound, total_regret, tuned_eta
from verify.catalogue.opac.setting import (
    CONTRACTIVE,
    IN_BATCHES,
    LEARNED,
    THOROUGHLY,
    finite_ratio,
    lipschitz,
    scaled,
    sup,
    value_range,
)
from verify.claims import Comparison, about

SETTING: dict[str, Domain] = {**LEARNED, "sigma": CONTRACTIVE}
LEAST = (
    "L, V_max and kappa are the least that the instance allows, and V_max covers the terminal "
    "constant g as well as the critic."
)


def kappa(mdp: MDP, mu: Policy, r: Array, sigma: AffineAggregation) -> Array:
    return finite_ratio(squared_norm(mdp, mu, r - mdp.rewards), reward_loss(mdp, mu, r, sigma))


def sensitivity(mdp: MDP, f: Array, sigma: AffineAggregation) -> Array:
    """L (V_max + 1)."""
    return lipschitz(sigma, sup(f), mdp.horizon) * (value_range(sigma, f) + 1)


def pointwise_gap(
    mdp: MDP, learned: Policy, r: Array, f: Array, sigma: AffineAggregation, V: Array
) -> Comparison:
    factor = lipschitz(sigma, V, mdp.horizon) * (V + 1)
    gap = mdp.backup(learned, f, sigma) - mdp.with_rewards(r).backup(learned, f, sigma)
    return at_most(abs(gap), scaled(factor, abs(mdp.rewards - r)))


@about(
    "opac/eq-92/pointwise",
    r"|\Delta_h^r(s,a)| \le L\,(V_{\max}+1)\,|r_h^\star - r_h|(s,a)",
    reading=LEAST,
    note="The paper bounds the critics and the return by V_max, but not g. At the last step the "
    "bound needs |g| <= V_max, as all its examples have; see the twin.",
)
@IN_BATCHES
@claim(**SETTING)
def pointwise(
    mdp: MDP, learned: Policy, r: Array, f: Array, sigma: AffineAggregation
) -> Comparison:
    """The Bellman operator is Lipschitz in the reward."""
    return pointwise_gap(mdp, learned, r, f, sigma, value_range(sigma, f))


@pointwise.twin(H=Size(1, 1), S=Size(1, 1))
def terminal_not_bounded(
    mdp: MDP, learned: Policy, r: Array, f: Array, sigma: AffineAggregation
) -> Comparison:
    """V_max bounds the critic and the returns, but not g; on a bandit."""
    returns = (sup(x.backup(learned, f, sigma)) for x in (mdp, mdp.with_rewards(r)))
    return pointwise_gap(mdp, learned, r, f, sigma, maximum(sup(f), maximum(*returns)))


def operator_gap(
    mdp: MDP,
    mu: Policy,
    pi: Policy,
    learned: Policy,
    r: Array,
    f: Array,
    sigma: AffineAggregation,
    coverage: Array,
) -> Comparison:
    """Eq 92, with `coverage` in place of kappa C."""
    gap = expect(mdp.occupancy(pi), abs(gaps(mdp, learned, r, f, sigma)[0]))
    loss = reward_loss(mdp, mu, r, sigma)
    return at_most(gap, sensitivity(mdp, f, sigma) * sqrt(mdp.horizon * coverage * loss))


@about(
    "opac/eq-92",
    r"\sum_h \mathbb{E}_{d_h^{\pi^\star}}[|\Delta_h^r|] \le L\,(V_{\max}+1)"
    r"\sqrt{\kappa H C_{sa}(\pi^\star)\,\mathcal L_\mu^{RM}(r)}",
    reading=LEAST,
    uses=["opac/eq-92/pointwise"],
)
@IN_BATCHES
@claim(**SETTING)
def eq_92(
    mdp: MDP, mu: Policy, pi: Policy, learned: Policy, r: Array, f: Array, sigma: AffineAggregation
) -> Comparison:
    """The gap between the Bellman operators of r and r*, through kappa."""
    coverage = kappa(mdp, mu, r, sigma) * finite_concentrability(mdp, pi, mu)
    return operator_gap(mdp, mu, pi, learned, r, f, sigma, coverage)


@eq_92.twin
def without_kappa(
    mdp: MDP, mu: Policy, pi: Policy, learned: Policy, r: Array, f: Array, sigma: AffineAggregation
) -> Comparison:
    """kappa is taken to be 1."""
    return operator_gap(mdp, mu, pi, learned, r, f, sigma, finite_concentrability(mdp, pi, mu))


def trajectory_concentrability(mdp: MDP, pi: Policy, mu: Policy) -> Array:
    law = trajectory_law(mdp, pi)
    own, logged = (law.along(x.probabilities).prod(axis=-1) for x in (pi, mu))
    return largest(finite_ratio(own * (law.probabilities > 0), logged), -1)


@about(
    "opac/remark-5",
    r"\sum_h \mathbb{E}_{d_h^{\pi^\star}}[|\Delta_h^r|] \le L\,(V_{\max}+1)"
    r"\sqrt{H \kappa_{\pi^\star} C_\tau(\pi^\star)\,\mathcal L_\mu^{RM}(r)}",
    reading=LEAST,
    uses=["opac/eq-92/pointwise"],
)
@THOROUGHLY
@claim(**SETTING)
def remark_5(
    mdp: MDP, mu: Policy, pi: Policy, learned: Policy, r: Array, f: Array, sigma: AffineAggregation
) -> Comparison:
    """The same gap, through the comparator's own kappa and the coverage of whole trajectories."""
    coverage = kappa(mdp, pi, r, sigma) * trajectory_concentrability(mdp, pi, mu)
    return operator_gap(mdp, mu, pi, learned, r, f, sigma, coverage)


@remark_5.twin
def without_coverage(
    mdp: MDP, mu: Policy, pi: Policy, learned: Policy, r: Array, f: Array, sigma: AffineAggregation
) -> Comparison:
    """The root of C_tau stands in for C_tau."""
    coverage = kappa(mdp, pi, r, sigma) * sqrt(trajectory_concentrability(mdp, pi, mu))
    return operator_gap(mdp, mu, pi, learned, r, f, sigma, coverage)


def both_products(H: int, p: Any) -> Comparison:
    mdp, pi = indicator_chain([0] * H), follow([0] * H)
    mu, opposite = Policy(np.tile([p, 1 - p], (H, 1, 1))), indicator_chain([1] * H).rewards
    own = kappa(mdp, pi, opposite, ALL_SUCCESS) * trajectory_concentrability(mdp, pi, mu)
    return less_than(
        own, kappa(mdp, mu, opposite, ALL_SUCCESS) * finite_concentrability(mdp, pi, mu)
    )


@about(
    "opac/remark-5/tighter",
    r"\kappa_{\pi^\star} C_\tau(\pi^\star) < \kappa_\mu C_{sa}(\pi^\star)",
    reading="The remark says that this can happen; the example is ours. On Theorem 5's chain, R "
    "holds theta and its opposite, and mu takes the right action with a chance p above 1/2.",
)
@settings(exact_only=True, budget=0.25)
@claim(H=Size(2, 4), p=Box(0.51, 0.99))
def tighter(H: int, p: Any) -> Comparison:
    """The trajectory form is the tighter one when mu favours the comparator."""
    return both_products(H, p)


@tighter.twin(p=Box(0.01, 0.99))
def for_any_behaviour(H: int, p: Any) -> Comparison:
    """It is tighter whatever mu favours."""
    return both_products(H, p)


@about(
    "opac/remark-5/cumulative",
    r"\left|\sum_h \mathbb{E}_{d_h^{\pi^\star}}[\Delta_h^r]\right|"
    r" \le \sqrt{H C_{sa}(\pi^\star)\,\mathcal L_\mu^{RM}(r)}",
    reading="This is also what Appendix H means by a bound as if kappa were 1.",
    note="For the cumulative return Lemma 7 bounds the signed sum, which is all that the proof "
    "needs there. It does not bound Eq 92's sum of absolute values; the twin shows it.",
    uses=["opac/lemma-7"],
)
@IN_BATCHES
@claim(**LEARNED)
def cumulative(mdp: MDP, mu: Policy, pi: Policy, r: Array, H: int) -> Comparison:
    """For the cumulative return, the change of trajectory measure does the work of kappa."""
    C, gap = finite_concentrability(mdp, pi, mu), expect(mdp.occupancy(pi), mdp.rewards - r)
    return at_most(gap**2, H * C * reward_loss(mdp, mu, r))


@cumulative.twin
def absolute_values(mdp: MDP, mu: Policy, pi: Policy, r: Array, H: int) -> Comparison:
    """It bounds the sum of absolute values too."""
    C, gap = finite_concentrability(mdp, pi, mu), expect(mdp.occupancy(pi), abs(mdp.rewards - r))
    return at_most(gap**2, H * C * reward_loss(mdp, mu, r))


def bellman_term(
    mdp: MDP,
    mu: Policy,
    pi: Policy,
    learned: Policy,
    r: Array,
    f: Array,
    sigma: AffineAggregation,
    steps: int,
) -> Comparison:
    C, model = finite_concentrability(mdp, pi, mu), mdp.with_rewards(r)
    term = terms(mdp, mdp.weighted_occupancy(pi, sigma), learned, r, f, sigma).bellman
    of_critic = sqrt(steps * C * bellman_loss(model, mu, learned, f, sigma))
    spread = kappa(mdp, mu, r, sigma) * steps * C * reward_loss(mdp, mu, r, sigma)
    return at_most(abs(term), of_critic + sensitivity(mdp, f, sigma) * sqrt(spread))


@about(
    "opac/eq-93",
    r"|(\mathrm I^\sharp)| \le \sqrt{H C_{sa}(\pi^\star)\,\mathcal L_\mu^{BE}}"
    r" + L\,(V_{\max}+1)\sqrt{\kappa H C_{sa}(\pi^\star)\,\mathcal L_\mu^{RM}}",
    reading=LEAST,
    uses=["opac/eq-92"],
)
@IN_BATCHES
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
    return bellman_term(mdp, mu, pi, learned, r, f, sigma, H)


@eq_93.twin
def without_horizon(
    mdp: MDP, mu: Policy, pi: Policy, learned: Policy, r: Array, f: Array, sigma: AffineAggregation
) -> Comparison:
    """Cauchy-Schwarz over the steps costs nothing."""
    return bellman_term(mdp, mu, pi, learned, r, f, sigma, 1)


def weighted_regret(
    mdp: MDP, pi: Policy, critics: Array, sigma: AffineAggregation, V: Any
) -> Comparison:
    (H, _, A), K = mdp.shape, critics.shape[-2]
    regret = total_regret(mdp.weighted_occupancy(pi, sigma), scaled(V, critics), tuned_eta(V, K, A))
    return at_most(regret / K, regret_bound(V, H, K, A))


@about(
    "opac/eq-94",
    r"\frac1K\sum_k (\mathrm{II}^\sharp)_k \le H V_{\max}\sqrt{\frac{\log|\mathcal A|}{2K}}",
    uses=["opac/eq-22", "opac/eq-23/tuning"],
)
@THOROUGHLY
@claim(**EVERY_STATE, sigma=CONTRACTIVE)
def eq_94(mdp: MDP, pi: Policy, critics: Array, sigma: AffineAggregation, V: Any) -> Comparison:
    """The actor has no regret under the weights either."""
    return weighted_regret(mdp, pi, critics, sigma, V)


@eq_94.twin(sigma=AffineAggregations(slopes=(0, 2)))
def expanding_slopes(
    mdp: MDP, pi: Policy, critics: Array, sigma: AffineAggregation, V: Any
) -> Comparison:
    """Slopes may reach 2."""
    return weighted_regret(mdp, pi, critics, sigma, V)


def realizability_gap(
    mdp: MDP, mu: Policy, pi: Policy, f: Array, sigma: AffineAggregation, factor: int
) -> Comparison:
    own, true = (policy_loss(mdp, mu, pi, x, sigma) for x in (f, mdp.q_values(pi, sigma)))
    return at_most(abs(own - true), factor * sup(f - mdp.backup(pi, f, sigma)))


def against_later_residuals(
    mdp: MDP, pi: Policy, f: Array, sigma: AffineAggregation, *, unrolled: bool
) -> Comparison:
    residuals = abs(f - mdp.backup(pi, f, sigma))
    bound = mdp.with_rewards(residuals).q_values(pi) if unrolled else residuals
    return at_most(abs(f - mdp.q_values(pi, sigma)), bound)


@about(
    "opac/eq-99/unrolled",
    r"|f_h - Q_h^{\hat\pi}|(s,a) \le \mathbb{E}^{\hat\pi}\left[\sum_{h' \ge h}|\delta_{h'}|"
    r" \,\middle|\, s_h = s, a_h = a\right]",
    uses=["opac/lemma-25"],
)
@IN_BATCHES
@claim(**SETTING)
def unrolled(mdp: MDP, pi: Policy, f: Array, sigma: AffineAggregation) -> Comparison:
    """A critic's error is at most the residuals still to come."""
    return against_later_residuals(mdp, pi, f, sigma, unrolled=True)


@unrolled.twin
def own_step_alone(mdp: MDP, pi: Policy, f: Array, sigma: AffineAggregation) -> Comparison:
    """Since the slopes contract, the residual at step h is enough."""
    return against_later_residuals(mdp, pi, f, sigma, unrolled=False)


REALIZABILITY = (
    r"|\mathcal L_\mu^{W^{r^\star}}(\hat\pi,r^\star,f_{\hat\pi})"
    r" - \mathcal L_\mu^{W^{r^\star}}(\hat\pi,r^\star,Q^{\hat\pi})| \le "
)


@about(
    "opac/eq-99",
    REALIZABILITY + r"2H^2\sqrt{\varepsilon_F}",
    reading="As in Lemma 14, any critic is the realizer of the class that holds it alone.",
    uses=["opac/eq-99/unrolled"],
)
@THOROUGHLY
@claim(**SETTING)
def eq_99(
    mdp: MDP, mu: Policy, pi: Policy, f: Array, sigma: AffineAggregation, H: int
) -> Comparison:
    """The realizability gap."""
    return realizability_gap(mdp, mu, pi, f, sigma, 2 * H**2)


@eq_99.twin
def without_the_two(
    mdp: MDP, mu: Policy, pi: Policy, f: Array, sigma: AffineAggregation, H: int
) -> Comparison:
    """The factor 2 is dropped."""
    return realizability_gap(mdp, mu, pi, f, sigma, H**2)


@about(
    "opac/eq-99/sharp",
    REALIZABILITY + r"2H\sqrt{\varepsilon_F}",
    reading="The gap is the weighted sum of residuals under the policy, less that under mu.",
    uses=["opac/theorem-6/without-chi/identity"],
    ours=True,
)
@THOROUGHLY
@claim(**SETTING)
def eq_99_sharp(
    mdp: MDP, mu: Policy, pi: Policy, f: Array, sigma: AffineAggregation, H: int
) -> Comparison:
    """The realizability gap is linear in H, as in Lemma 14."""
    return realizability_gap(mdp, mu, pi, f, sigma, 2 * H)


@eq_99_sharp.twin
def one_per_later_step(
    mdp: MDP, mu: Policy, pi: Policy, f: Array, sigma: AffineAggregation, H: int
) -> Comparison:
    """H + 1 is enough, which is right at H = 1."""
    return realizability_gap(mdp, mu, pi, f, sigma, H + 1)


def remainder(
    mdp: MDP, mu: Policy, learned: Policy, r: Array, f: Array, sigma: AffineAggregation, steps: int
) -> Comparison:
    model = mdp.with_rewards(r)
    residuals = expect(model.weighted_occupancy(mu, sigma), f - model.backup(learned, f, sigma))
    bound = sqrt(steps * bellman_loss(model, mu, learned, f, sigma))
    shift = model.value(mu, sigma) - mdp.value(mu, sigma)
    return at_most(abs(residuals + shift), bound + sqrt(reward_loss(mdp, mu, r, sigma)))


@about(
    "opac/theorem-6/without-chi/remainder",
    r"\left|\sum_h \mathbb{E}_\mu[W_h^r\delta_h] + J_r(\mu) - J(\mu)\right|"
    r" \le \sqrt{H \mathcal L_\mu^{BE}} + \sqrt{\mathcal L_\mu^{RM}}",
    reading="It replaces Eq 100 and 101.",
    ours=True,
)
@IN_BATCHES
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
