"""Eq 100, which is step 3f of Appendix G.4, and the bound on the weights before it."""

from typing import Any

import numpy as np

from instances import MDP, Policy, expect, trajectory_law
from instances.arithmetic import Array
from instances.processes.aggregations import AffineAggregation
from verify import Size, at_most, claim, settings
from verify.claims import Comparison, about

from ..setting import CONTRACTIVE
from .fake_rewards import ALL_REWARDS, SETTING, Faked
from .tight_instances import late_choices


def weight_gaps(case: Faked) -> tuple[Any, Any]:
    """The summed mean gaps between the fake reward and r: in the weights, and in the rewards."""
    law = trajectory_law(case.mdp, case.mu)
    one, two = (
        law.along(case.mdp.with_rewards(x).slopes(case.sigma))[..., :-1].cumprod(axis=-1)
        for x in (case.fake, case.r)
    )
    distance = expect(case.mdp.occupancy(case.mu), abs(case.fake - case.r))
    return law.mean(abs(one - two).sum(axis=-1)), distance


@about(
    "opac/eq-100/weights",
    r"\sum_h \mathbb{E}_\mu|\tilde W_h - W_h^r| \le L H\sum_j \mathbb{E}_\mu|\tilde r_j - r_j|",
    uses=["opac/lemma-29"],
)
@settings(batched=True)
@claim(**SETTING | {"H": Size(2, 3)}, sigma=CONTRACTIVE)
def weights(
    mdp: MDP, mu: Policy, pi: Policy, r: Array, fake: Array, sigma: AffineAggregation, H: int
) -> Comparison:
    """An error in one reward moves every later weight."""
    of_weights, of_rewards = weight_gaps(case := Faked(mdp, mu, pi, r, fake, sigma))
    return at_most(of_weights, case.L * H * of_rewards)


@weights.twin
def counted_once(mdp: MDP, mu: Policy, pi: Policy, r: Array, fake: Array) -> Comparison:
    """The factor H is dropped; for all-success."""
    of_weights, of_rewards = weight_gaps(case := Faked(mdp, mu, pi, r, fake))
    return at_most(of_weights, case.L * of_rewards)


REPLACEMENT = r"|\mathcal L_\mu^{W^{\tilde r}} - \mathcal L_\mu^{W^r}| \le "


@about(
    "opac/eq-100",
    REPLACEMENT + r"2V_{\max} L\sqrt{\chi}\,H^{3/2}\sqrt{\mathcal L_\mu^{BE}}",
    reading=ALL_REWARDS,
    uses=["opac/eq-100/weights", "opac/eq-89"],
)
@late_choices
@settings(batched=True)
@claim(**SETTING, sigma=CONTRACTIVE)
def eq_100(
    mdp: MDP, mu: Policy, pi: Policy, r: Array, fake: Array, sigma: AffineAggregation, H: int
) -> Comparison:
    """The cost of replacing the fake reward's weights by those of r."""
    case = Faked(mdp, mu, pi, r, fake, sigma)
    bound = 2 * case.V * case.L * np.sqrt(case.chi_at_the_fake * H**3 * case.bellman_loss)
    return at_most(abs(case.weight_replacement), bound)


@eq_100.twin
def weights_without_chi(
    mdp: MDP, mu: Policy, pi: Policy, r: Array, fake: Array, H: int
) -> Comparison:
    """chi is taken to be 1; for all-success."""
    case = Faked(mdp, mu, pi, r, fake)
    bound = 2 * case.V * case.L * np.sqrt(H**3 * case.bellman_loss)
    return at_most(abs(case.weight_replacement), bound)


@about(
    "opac/eq-100/sharp",
    REPLACEMENT + r"2V_{\max} L\sqrt{\chi H\,\mathcal L_\mu^{BE}}",
    reading="Change one slope at a time. By Lemma 24 under the fake reward, the later terms that "
    "it weighs sum to the critic's value less that of mu, which is at most 2 V_max if V_max bounds "
    "the fake returns, as in Lemma 30. " + ALL_REWARDS,
    uses=["opac/lemma-24", "opac/eq-89"],
    ours=True,
)
@late_choices
@settings(batched=True)
@claim(**SETTING, sigma=CONTRACTIVE)
def eq_100_sharp(
    mdp: MDP, mu: Policy, pi: Policy, r: Array, fake: Array, sigma: AffineAggregation, H: int
) -> Comparison:
    """Eq 100 holds with the root of H in place of H^(3/2)."""
    case = Faked(mdp, mu, pi, r, fake, sigma)
    bound = 2 * case.V * case.L * np.sqrt(case.chi_at_the_fake * H * case.bellman_loss)
    return at_most(abs(case.weight_replacement), bound)


@late_choices
@eq_100_sharp.twin
def without_horizon(
    mdp: MDP, mu: Policy, pi: Policy, r: Array, fake: Array, sigma: AffineAggregation
) -> Comparison:
    """The root of H is dropped too."""
    case = Faked(mdp, mu, pi, r, fake, sigma)
    bound = 2 * case.V * case.L * np.sqrt(case.chi_at_the_fake * case.bellman_loss)
    return at_most(abs(case.weight_replacement), bound)
