"""Eq 99, which is step 3e of Appendix G.4: the best critic in the class, against the true one."""

from instances import MDP, Policy
from instances.arithmetic import Array
from instances.experience.losses import policy_loss
from instances.processes.aggregations import AffineAggregation
from verify import at_most, claim, settings
from verify.claims import Comparison, about

from ..proof_steps import loss_gap_telescopes
from ..setting import sup
from .least_constants import SETTING


def realizability_gap(
    mdp: MDP, mu: Policy, pi: Policy, f: Array, sigma: AffineAggregation
) -> tuple[Array, Array]:
    """The gap in policy loss, and the root of the least eps_F that this f gives."""
    own, true = (policy_loss(mdp, mu, pi, x, sigma) for x in (f, mdp.q_values(pi, sigma)))
    return abs(own - true), sup(f - mdp.backup(pi, f, sigma))


@about(
    "opac/eq-99/unrolled",
    r"|f_h - Q_h^{\hat\pi}|(s,a) \le \mathbb{E}^{\hat\pi}\left[\sum_{h' \ge h}|\delta_{h'}|"
    r" \,\middle|\, s_h = s, a_h = a\right]",
    uses=["opac/lemma-25"],
)
@settings(batched=True)
@claim(**SETTING)
def unrolled(mdp: MDP, pi: Policy, f: Array, sigma: AffineAggregation) -> Comparison:
    """A critic's error is at most the residuals still to come."""
    residuals = abs(f - mdp.backup(pi, f, sigma))
    return at_most(abs(f - mdp.q_values(pi, sigma)), mdp.with_rewards(residuals).q_values(pi))


@unrolled.twin
def own_step_alone(mdp: MDP, pi: Policy, f: Array, sigma: AffineAggregation) -> Comparison:
    """Since the slopes contract, the residual at step h is enough."""
    residuals = abs(f - mdp.backup(pi, f, sigma))
    return at_most(abs(f - mdp.q_values(pi, sigma)), residuals)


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
@settings(batched=True)
@claim(**SETTING)
def eq_99(
    mdp: MDP, mu: Policy, pi: Policy, f: Array, sigma: AffineAggregation, H: int
) -> Comparison:
    """The realizability gap."""
    loss_gap_telescopes(mdp, mu, pi, f, sigma)
    gap, residual = realizability_gap(mdp, mu, pi, f, sigma)
    return at_most(gap, 2 * H**2 * residual)


@eq_99.twin
def without_the_two(
    mdp: MDP, mu: Policy, pi: Policy, f: Array, sigma: AffineAggregation, H: int
) -> Comparison:
    """The factor 2 is dropped."""
    gap, residual = realizability_gap(mdp, mu, pi, f, sigma)
    return at_most(gap, H**2 * residual)


@about(
    "opac/eq-99/sharp",
    REALIZABILITY + r"2H\sqrt{\varepsilon_F}",
    reading="The gap is the weighted sum of residuals under the policy, less that under mu.",
    uses=["opac/theorem-6/without-chi/identity"],
    ours=True,
)
@settings(batched=True)
@claim(**SETTING)
def eq_99_sharp(
    mdp: MDP, mu: Policy, pi: Policy, f: Array, sigma: AffineAggregation, H: int
) -> Comparison:
    """The realizability gap is linear in H, as in Lemma 14."""
    loss_gap_telescopes(mdp, mu, pi, f, sigma)
    gap, residual = realizability_gap(mdp, mu, pi, f, sigma)
    return at_most(gap, 2 * H * residual)


@eq_99_sharp.twin
def one_per_later_step(
    mdp: MDP, mu: Policy, pi: Policy, f: Array, sigma: AffineAggregation, H: int
) -> Comparison:
    """H + 1 is enough, which is right at H = 1."""
    gap, residual = realizability_gap(mdp, mu, pi, f, sigma)
    return at_most(gap, (H + 1) * residual)
