"""Eq 101: the mean of G, which is the true return less the fake one."""

import numpy as np

from instances import MDP, Policy
from instances.arithmetic import Array
from instances.processes.aggregations import AffineAggregation
from verify import at_most, claim, settings
from verify.claims import Comparison, about

from ..setting import CONTRACTIVE
from .fake_rewards import ALL_REWARDS, SETTING, Faked
from .tight_instances import drifting_rewards


@about(
    "opac/eq-101",
    r"|\mathbb{E}_\mu[G]| \le \sqrt{2\mathcal L_\mu^{RM}(r)}"
    r" + L\,(V_{\max}+1)\sqrt{2\chi H\,\mathcal L_\mu^{BE}}",
    reading=ALL_REWARDS,
    uses=["opac/lemma-30"],
)
@drifting_rewards
@settings(batched=True)
@claim(**SETTING, sigma=CONTRACTIVE)
def eq_101(
    mdp: MDP, mu: Policy, pi: Policy, r: Array, fake: Array, sigma: AffineAggregation, H: int
) -> Comparison:
    """The mean gap between the true and the fake return."""
    case = Faked(mdp, mu, pi, r, fake, sigma)
    of_critic = case.L * (case.V + 1) * np.sqrt(2 * case.chi_at_the_fake * H * case.bellman_loss)
    return at_most(abs(case.mean_of_G), np.sqrt(2 * case.reward_loss) + of_critic)


@eq_101.twin
def mean_without_chi(mdp: MDP, mu: Policy, pi: Policy, r: Array, fake: Array, H: int) -> Comparison:
    """chi is taken to be 1; for all-success."""
    case = Faked(mdp, mu, pi, r, fake)
    of_critic = case.L * (case.V + 1) * np.sqrt(2 * H * case.bellman_loss)
    return at_most(abs(case.mean_of_G), np.sqrt(2 * case.reward_loss) + of_critic)
