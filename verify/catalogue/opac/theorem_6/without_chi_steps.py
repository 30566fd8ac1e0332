"""The two steps that take the place of Eq 95, 100 and 101 in our form of Theorem 6."""

import numpy as np

from instances import MDP, Policy, expect
from instances.arithmetic import Array
from instances.experience.losses import bellman_loss, policy_loss, reward_loss
from instances.processes.aggregations import AffineAggregation
from verify import at_most, claim, equal, settings
from verify.claims import Comparison, about

from ..generalized.least_constants import SETTING
from ..generalized.residuals import ANY_SLOPES
from ..generalized.tight_instances import FIRST, wrong_critic
from ..setting import at_start


@about(
    "opac/theorem-6/without-chi/identity",
    r"f_1(s_1,\hat\pi) - J(\hat\pi) = \mathcal L_\mu^{W^r}(\hat\pi,r,f)"
    r" - \mathcal L_\mu^{W^{r^\star}}(\hat\pi,r^\star,Q^{\hat\pi})"
    r" + \sum_h \mathbb{E}_\mu[W_h^r \delta_h] + J_r(\mu) - J(\mu)",
    reading="It replaces Eq 95. The weights are those that the algorithm uses, so none has to be "
    "replaced, and f may be any critic.",
    uses=["opac/lemma-26"],
    ours=True,
)
@settings(batched=True)
@claim(**ANY_SLOPES)
def start_state_identity(
    mdp: MDP, mu: Policy, learned: Policy, r: Array, f: Array, sigma: AffineAggregation
) -> Comparison:
    """The start-state term in population losses, with no fake reward."""
    model, Q = mdp.with_rewards(r), mdp.q_values(learned, sigma)
    losses = policy_loss(model, mu, learned, f, sigma) - policy_loss(mdp, mu, learned, Q, sigma)
    residuals = expect(model.weighted_occupancy(mu, sigma), f - model.backup(learned, f, sigma))
    shift = model.value(mu, sigma) - mdp.value(mu, sigma)
    return equal(at_start(mdp, learned, f) - mdp.value(learned, sigma), losses + residuals + shift)


@start_state_identity.twin
def true_weights(
    mdp: MDP, mu: Policy, learned: Policy, r: Array, f: Array, sigma: AffineAggregation
) -> Comparison:
    """The residuals are weighted by the slopes of r*."""
    model, Q = mdp.with_rewards(r), mdp.q_values(learned, sigma)
    losses = policy_loss(model, mu, learned, f, sigma) - policy_loss(mdp, mu, learned, Q, sigma)
    residuals = expect(mdp.weighted_occupancy(mu, sigma), f - model.backup(learned, f, sigma))
    shift = model.value(mu, sigma) - mdp.value(mu, sigma)
    return equal(at_start(mdp, learned, f) - mdp.value(learned, sigma), losses + residuals + shift)


def remainder_and_losses(
    mdp: MDP, mu: Policy, learned: Policy, r: Array, f: Array, sigma: AffineAggregation
) -> tuple[Array, Array, Array]:
    """Return what the identity leaves over, the Bellman loss and the reward loss."""
    model = mdp.with_rewards(r)
    residuals = expect(model.weighted_occupancy(mu, sigma), f - model.backup(learned, f, sigma))
    left_over = residuals + model.value(mu, sigma) - mdp.value(mu, sigma)
    return left_over, bellman_loss(model, mu, learned, f, sigma), reward_loss(mdp, mu, r, sigma)


@about(
    "opac/theorem-6/without-chi/remainder",
    r"\left|\sum_h \mathbb{E}_\mu[W_h^r\delta_h] + J_r(\mu) - J(\mu)\right|"
    r" \le \sqrt{H \mathcal L_\mu^{BE}} + \sqrt{\mathcal L_\mu^{RM}}",
    reading="It replaces Eq 100 and 101.",
    ours=True,
)
@wrong_critic(FIRST)
@settings(batched=True)
@claim(**SETTING)
def remainder_without_chi(
    mdp: MDP, mu: Policy, learned: Policy, r: Array, f: Array, sigma: AffineAggregation, H: int
) -> Comparison:
    """What the identity leaves over is bounded by the two losses, with no chi."""
    left_over, of_critic, of_reward = remainder_and_losses(mdp, mu, learned, r, f, sigma)
    return at_most(abs(left_over), np.sqrt(H * of_critic) + np.sqrt(of_reward))


@remainder_without_chi.twin
def one_step(
    mdp: MDP, mu: Policy, learned: Policy, r: Array, f: Array, sigma: AffineAggregation
) -> Comparison:
    """The factor H is dropped."""
    left_over, of_critic, of_reward = remainder_and_losses(mdp, mu, learned, r, f, sigma)
    return at_most(abs(left_over), np.sqrt(of_critic) + np.sqrt(of_reward))
