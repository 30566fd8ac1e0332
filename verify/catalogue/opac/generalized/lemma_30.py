"""Lemma 30, under both readings of chi."""

from instances import MDP, Policy
from instances.arithmetic import Array, maximum
from instances.processes.aggregations import AffineAggregation
from verify import at_most, claim, settings
from verify.claims import Comparison, about

from ..setting import CONTRACTIVE
from .fake_rewards import (
    ALL_REWARDS,
    CLASSES,
    ENLARGED,
    OVER_BOTH,
    OVER_R,
    SETTING,
    THE_CLASS,
    Faked,
    two_steps,
)
from .tight_instances import drifting_rewards

LEMMA_30 = (
    r"\mathbb{E}_\mu[G^2] \le 2\mathcal L_\mu^{RM}(r)"
    r" + 2L^2(V_{\max}+1)^2\chi H\,\mathcal L_\mu^{BE}(\hat\pi,r,f)"
)
LIKELY_TO_FAIL = two_steps(
    truth=[[1, 1], [1, 0]],
    r=[[1, 1], ["9/10", 0]],
    fake=[[0, 0], ["9/10", 0]],
    mu=[[1, 0], [1, 0]],
    pi=[[1, 0], ["1/10", "9/10"]],
)
"""Lemma 30 over the class reads 1 <= 0.1496 here, and its right side falls with the tenths."""


@about("opac/lemma-30", LEMMA_30, reading=ALL_REWARDS, uses=["opac/lemma-28", "opac/eq-89"])
@drifting_rewards
@settings(batched=True)
@claim(**SETTING, sigma=CONTRACTIVE)
def lemma_30(
    mdp: MDP, mu: Policy, pi: Policy, r: Array, fake: Array, sigma: AffineAggregation, H: int
) -> Comparison:
    """The true and the fake return are close when both losses are small."""
    case = Faked(mdp, mu, pi, r, fake, sigma)
    chi, L, V = case.chi_at_the_fake, case.L, case.V
    bound = 2 * case.reward_loss + 2 * L**2 * (V + 1) ** 2 * chi * H * case.bellman_loss
    return at_most(case.mean_square_of_G, bound)


@drifting_rewards
@lemma_30.twin
def without_horizon(
    mdp: MDP, mu: Policy, pi: Policy, r: Array, fake: Array, sigma: AffineAggregation
) -> Comparison:
    """The factor H is dropped."""
    case = Faked(mdp, mu, pi, r, fake, sigma)
    chi, L, V = case.chi_at_the_fake, case.L, case.V
    bound = 2 * case.reward_loss + 2 * L**2 * (V + 1) ** 2 * chi * case.bellman_loss
    return at_most(case.mean_square_of_G, bound)


@about(
    "opac/lemma-30/chi-over-class",
    LEMMA_30 + OVER_R,
    reading=THE_CLASS,
    expect="refuted",
    uses=["opac/lemma-28", "opac/eq-89/chi-over-class"],
    severity="slip",
    same_as="opac/eq-89/chi-over-class",
    in_proof=True,
    consequence="Where the policy is likely to fail, the critic hides an error in an earlier "
    r"reward, which $\mu$ still collects. The lemma inherits this from Eq 89, and is mended with "
    "it. Theorem 6 is not affected.",
    answer=r"The authors may reply that the lemma's $\chi$ is that of Definition 2, with no range. "
    "Then it holds, and only the restatement in Appendix H needs to change.",
    definitions=CLASSES + r" $G(\tau) = R(\tau; r^\star) - R(\tau; \tilde r)$.",
)
@LIKELY_TO_FAIL
@settings(batched=True)
@claim(**SETTING)
def lemma_30_over_class(
    mdp: MDP, mu: Policy, pi: Policy, r: Array, fake: Array, H: int
) -> Comparison:
    """Lemma 30, with chi over the class of rewards."""
    case = Faked(mdp, mu, pi, r, fake)
    chi, L, V = case.chi_over_class, case.L, case.V
    bound = 2 * case.reward_loss + 2 * L**2 * (V + 1) ** 2 * chi * H * case.bellman_loss
    return at_most(case.mean_square_of_G, bound).showing(f=case.f, chi=chi, L=L, V=V)


@about(
    "opac/lemma-30/chi-over-class/repaired",
    LEMMA_30 + OVER_BOTH,
    reading=ENLARGED,
    uses=["opac/lemma-28", "opac/eq-89/chi-over-class/repaired"],
    ours=True,
)
@LIKELY_TO_FAIL
@settings(batched=True)
@claim(**SETTING)
def lemma_30_repaired(
    mdp: MDP, mu: Policy, pi: Policy, r: Array, fake: Array, H: int
) -> Comparison:
    """Lemma 30, with chi over the class and its fake rewards."""
    case = Faked(mdp, mu, pi, r, fake)
    chi, L, V = maximum(case.chi_over_class, case.chi_at_the_fake), case.L, case.V
    bound = 2 * case.reward_loss + 2 * L**2 * (V + 1) ** 2 * chi * H * case.bellman_loss
    return at_most(case.mean_square_of_G, bound)


@LIKELY_TO_FAIL
@lemma_30_repaired.twin
def twice_the_class(mdp: MDP, mu: Policy, pi: Policy, r: Array, fake: Array, H: int) -> Comparison:
    """Twice chi over the class would do as well."""
    case = Faked(mdp, mu, pi, r, fake)
    chi, L, V = 2 * case.chi_over_class, case.L, case.V
    bound = 2 * case.reward_loss + 2 * L**2 * (V + 1) ** 2 * chi * H * case.bellman_loss
    return at_most(case.mean_square_of_G, bound)
