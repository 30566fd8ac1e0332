"""Lemma 14: what an error in realizability does to the policy loss."""

from instances import MDP, Policy
from instances.arithmetic import Array
from instances.experience.losses import (
    policy_loss,
)
from verify import at_most, claim, settings
from verify.claims import Comparison, about

from .proof_steps import (
    loss_gap_telescopes,
)
from .setting import LEARNED, sup


def loss_gap(mdp: MDP, mu: Policy, pi: Policy, f: Array) -> tuple[Array, Array]:
    """|L(pi, Q) - L(pi, f)|, and the root of the least eps_F that this f gives."""
    gap = policy_loss(mdp, mu, pi, mdp.q_values(pi)) - policy_loss(mdp, mu, pi, f)
    return abs(gap), sup(f - mdp.backup(pi, f))


@about(
    "opac/lemma-14",
    r"|\mathcal L_\mu(\pi, Q^\pi) - \mathcal L_\mu(\pi, f_\pi)| \le 2H\sqrt{\varepsilon_F}",
    reading="Any critic is the f_pi of the class that holds it alone. In Assumption 2, nu ranges "
    "over all distributions on the pairs of a step.",
    uses=["opac/lemma-13"],
)
@settings(batched=True)
@claim(**LEARNED)
def lemma_14(mdp: MDP, mu: Policy, pi: Policy, f: Array, H: int) -> Comparison:
    """A critic with small Bellman residuals has nearly the policy loss of the true Q-function."""
    gap, residual = loss_gap(mdp, mu, pi, f)
    loss_gap_telescopes(mdp, mu, pi, f)
    return at_most(gap, 2 * H * residual)


@lemma_14.twin
def without_the_two(mdp: MDP, mu: Policy, pi: Policy, f: Array, H: int) -> Comparison:
    """The factor 2 is dropped."""
    gap, residual = loss_gap(mdp, mu, pi, f)
    return at_most(gap, H * residual)
