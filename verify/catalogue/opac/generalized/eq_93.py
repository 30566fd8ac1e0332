"""Eq 93, which ends step 1 of Appendix G.4."""

import numpy as np

from instances import MDP, Policy
from instances.arithmetic import Array
from instances.experience.losses import bellman_loss, reward_loss
from instances.processes.aggregations import AffineAggregation
from verify import at_most, claim, settings
from verify.claims import Comparison, about

from ..change_of_measure import finite_concentrability
from .least_constants import LEAST, SETTING, kappa, lipschitz_and_range
from .residuals import terms
from .tight_instances import RARELY_FIRST, wrong_critic, wrong_rewards


@about(
    "opac/eq-93",
    r"|(\mathrm I^\sharp)| \le \sqrt{H C_{sa}(\pi^\star)\,\mathcal L_\mu^{BE}}"
    r" + L\,(V_{\max}+1)\sqrt{\kappa H C_{sa}(\pi^\star)\,\mathcal L_\mu^{RM}}",
    reading=LEAST,
    uses=["opac/eq-92"],
)
@wrong_rewards
@wrong_critic(RARELY_FIRST)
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
    C, (L, V) = finite_concentrability(mdp, pi, mu), lipschitz_and_range(mdp, f, sigma)
    term = terms(mdp, mdp.weighted_occupancy(pi, sigma), learned, r, f, sigma).bellman
    of_critic = np.sqrt(H * C * bellman_loss(mdp.with_rewards(r), mu, learned, f, sigma))
    of_reward = np.sqrt(kappa(mdp, mu, r, sigma) * H * C * reward_loss(mdp, mu, r, sigma))
    return at_most(abs(term), of_critic + L * (V + 1) * of_reward)


@eq_93.twin
def without_horizon(
    mdp: MDP, mu: Policy, pi: Policy, learned: Policy, r: Array, f: Array, sigma: AffineAggregation
) -> Comparison:
    """Cauchy-Schwarz over the steps costs nothing."""
    C, (L, V) = finite_concentrability(mdp, pi, mu), lipschitz_and_range(mdp, f, sigma)
    term = terms(mdp, mdp.weighted_occupancy(pi, sigma), learned, r, f, sigma).bellman
    of_critic = np.sqrt(C * bellman_loss(mdp.with_rewards(r), mu, learned, f, sigma))
    of_reward = np.sqrt(kappa(mdp, mu, r, sigma) * C * reward_loss(mdp, mu, r, sigma))
    return at_most(abs(term), of_critic + L * (V + 1) * of_reward)
