"""Eq 92, and the pointwise bound before it: step 1 of Appendix G.4."""

from typing import Any

import numpy as np

from instances import MDP, Policy, expect
from instances.arithmetic import Array, aligned
from instances.experience.losses import reward_loss
from instances.processes.aggregations import AffineAggregation
from verify import Size, at_most, claim, settings
from verify.claims import Comparison, about

from ..change_of_measure import finite_concentrability
from ..setting import lipschitz, scaled, sup
from .least_constants import LEAST, SETTING, kappa, lipschitz_and_range
from .residuals import gaps
from .tight_instances import wrong_rewards


def pointwise_gap(mdp: MDP, learned: Policy, r: Array, f: Array, sigma: AffineAggregation) -> Any:
    """|Delta^r|."""
    gap = mdp.backup(learned, f, sigma) - mdp.with_rewards(r).backup(learned, f, sigma)
    return abs(gap)


@about(
    "opac/eq-92/pointwise",
    r"|\Delta_h^r(s,a)| \le L\,(V_{\max}+1)\,|r_h^\star - r_h|(s,a)",
    reading=LEAST,
    note="The paper bounds the critics and the return by V_max, but not g. At the last step the "
    "bound needs |g| <= V_max, as all its examples have.",
)
@wrong_rewards
@settings(batched=True)
@claim(**SETTING)
def pointwise(
    mdp: MDP, learned: Policy, r: Array, f: Array, sigma: AffineAggregation
) -> Comparison:
    """The Bellman operator is Lipschitz in the reward."""
    L, V = (aligned(x, r) for x in lipschitz_and_range(mdp, f, sigma))
    return at_most(pointwise_gap(mdp, learned, r, f, sigma), L * (V + 1) * abs(mdp.rewards - r))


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
@wrong_rewards
@settings(batched=True)
@claim(**SETTING)
def eq_92(
    mdp: MDP,
    mu: Policy,
    pi: Policy,
    learned: Policy,
    r: Array,
    f: Array,
    sigma: AffineAggregation,
    H: int,
) -> Comparison:
    """The gap between the Bellman operators of r and r*, through kappa."""
    C, (L, V) = finite_concentrability(mdp, pi, mu), lipschitz_and_range(mdp, f, sigma)
    gap, loss = operator_gap(mdp, pi, learned, r, f, sigma), reward_loss(mdp, mu, r, sigma)
    return at_most(gap, L * (V + 1) * np.sqrt(kappa(mdp, mu, r, sigma) * H * C * loss))


@eq_92.twin
def without_kappa(
    mdp: MDP,
    mu: Policy,
    pi: Policy,
    learned: Policy,
    r: Array,
    f: Array,
    sigma: AffineAggregation,
    H: int,
) -> Comparison:
    """kappa is taken to be 1."""
    C, (L, V) = finite_concentrability(mdp, pi, mu), lipschitz_and_range(mdp, f, sigma)
    gap, loss = operator_gap(mdp, pi, learned, r, f, sigma), reward_loss(mdp, mu, r, sigma)
    return at_most(gap, L * (V + 1) * np.sqrt(H * C * loss))
