"""Eq 89, under both readings of chi."""

import numpy as np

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

EQ_89 = r"\sum_h \mathbb{E}_\mu[(\tilde r_h - r_h)^2] \le \chi\,\mathcal L_\mu^{BE}(\hat\pi,r,f)"
SMALL_CONTINUATION = two_steps(
    truth=[[1, 1], [1, 1]],
    r=[[1, 1], ["1/10", "1/10"]],
    fake=[[0, 0], ["1/10", "1/10"]],
    mu=[[1, 0], [1, 0]],
    pi=[[1, 0], [1, 0]],
)
"""Eq 89 over the class reads 1 <= 1/100 here, and 1 <= t^2 with any t for 1/10."""


@about(
    "opac/eq-89",
    EQ_89,
    reading=ALL_REWARDS + " What is tested is that chi's denominator is the Bellman loss.",
    uses=["opac/proposition-21"],
    by_construction=True,
)
@settings(batched=True)
@claim(**SETTING, sigma=CONTRACTIVE)
def eq_89(
    mdp: MDP, mu: Policy, pi: Policy, r: Array, fake: Array, sigma: AffineAggregation
) -> Comparison:
    """A small Bellman loss puts the fake reward near r."""
    case = Faked(mdp, mu, pi, r, fake, sigma)
    return at_most(case.distance, case.chi_at_the_fake * case.bellman_loss)


@eq_89.twin
def root_of_chi(
    mdp: MDP, mu: Policy, pi: Policy, r: Array, fake: Array, sigma: AffineAggregation
) -> Comparison:
    """The root of chi is enough."""
    case = Faked(mdp, mu, pi, r, fake, sigma)
    return at_most(case.distance, np.sqrt(case.chi_at_the_fake) * case.bellman_loss)


@about(
    "opac/eq-89/chi-over-class",
    EQ_89 + OVER_R,
    reading=THE_CLASS,
    expect="refuted",
    severity="slip",
    in_proof=True,
    consequence=r"The proof applies $\chi$ to the fake reward, which need not lie in $\mathcal R$. "
    r"On one path, $r^\star = (1, 1)$, $r = (1, t)$ and $f = (0, t)$ give $\chi = 1$ and "
    r"$1 \le t^2$, so no constant mends it. It is enough to let the supremum in Appendix H take in "
    "the fake rewards. Theorem 6 is not affected.",
    answer="The authors may reply that Definition 2 is the definition, and does not confine its "
    r"rewards to $\mathcal R$. Then Eq 89 holds, and the slip is the range that Appendix H adds "
    "when it restates the definition.",
    definitions=CLASSES,
)
@SMALL_CONTINUATION
@settings(batched=True)
@claim(**SETTING)
def eq_89_over_class(mdp: MDP, mu: Policy, pi: Policy, r: Array, fake: Array) -> Comparison:
    """Eq 89, with chi over the class of rewards."""
    case = Faked(mdp, mu, pi, r, fake)
    chi = case.chi_over_class
    return at_most(case.distance, chi * case.bellman_loss).showing(f=case.f, chi=chi)


@about(
    "opac/eq-89/chi-over-class/repaired",
    EQ_89 + OVER_BOTH,
    reading=ENLARGED,
    ours=True,
    by_construction=True,
)
@SMALL_CONTINUATION
@settings(batched=True)
@claim(**SETTING)
def eq_89_repaired(mdp: MDP, mu: Policy, pi: Policy, r: Array, fake: Array) -> Comparison:
    """Eq 89, with chi over the class and its fake rewards."""
    case = Faked(mdp, mu, pi, r, fake)
    chi = maximum(case.chi_over_class, case.chi_at_the_fake)
    return at_most(case.distance, chi * case.bellman_loss)


@SMALL_CONTINUATION
@eq_89_repaired.twin
def a_constant_instead(mdp: MDP, mu: Policy, pi: Policy, r: Array, fake: Array) -> Comparison:
    """Ten times chi over the class would do as well."""
    case = Faked(mdp, mu, pi, r, fake)
    return at_most(case.distance, 10 * case.chi_over_class * case.bellman_loss)
