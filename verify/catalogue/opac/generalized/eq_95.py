"""Eq 95, which is step 3a of Appendix G.4."""

from instances import MDP, Policy
from instances.arithmetic import Array
from instances.experience.losses import policy_loss
from instances.experience.trajectories import expected_outcome
from instances.processes.aggregations import AffineAggregation
from verify import claim, equal, settings
from verify.claims import Comparison, about

from ..setting import at_start
from .residuals import ANY_SLOPES


def losses_and_mean_of_G(
    mdp: MDP, mu: Policy, learned: Policy, fake: Array, sigma: AffineAggregation
) -> tuple[Array, Array, Array, Array]:
    """Return f_1(s_1, pi), the policy losses under the fake reward and under r*, and E_mu[G]."""
    other = mdp.with_rewards(fake)
    f, Q = other.q_values(learned, sigma), mdp.q_values(learned, sigma)
    return (
        at_start(mdp, learned, f),
        policy_loss(other, mu, learned, f, sigma),
        policy_loss(mdp, mu, learned, Q, sigma),
        expected_outcome(mdp, mu, sigma) - expected_outcome(other, mu, sigma),
    )


@about(
    "opac/eq-95",
    r"f_1(s_1,\hat\pi) - J(\hat\pi) = \mathcal L_\mu^{W^{\tilde r}}(\hat\pi,\tilde r,f)"
    r" - \mathcal L_\mu^{W^{r^\star}}(\hat\pi,r^\star,Q^{\hat\pi}) - \mathbb{E}_\mu[G]",
    reading="A critic that has a fake reward (Eq 88) is that reward's Q-function, so the fake "
    "reward is the input. Eq 96 adds and subtracts two losses.",
    uses=["opac/lemma-24", "opac/proposition-21"],
)
@settings(batched=True, prove_up_to={"H": 3})
@claim(**ANY_SLOPES)
def eq_95(mdp: MDP, mu: Policy, learned: Policy, r: Array, sigma: AffineAggregation) -> Comparison:
    """The start-state term in population losses, through the fake reward."""
    start, fake_loss, true_loss, mean_of_G = losses_and_mean_of_G(mdp, mu, learned, r, sigma)
    return equal(start - mdp.value(learned, sigma), fake_loss - true_loss - mean_of_G)


@eq_95.twin
def with_plus_g(
    mdp: MDP, mu: Policy, learned: Policy, r: Array, sigma: AffineAggregation
) -> Comparison:
    """E[G] is added."""
    start, fake_loss, true_loss, mean_of_G = losses_and_mean_of_G(mdp, mu, learned, r, sigma)
    return equal(start - mdp.value(learned, sigma), fake_loss - true_loss + mean_of_G)
