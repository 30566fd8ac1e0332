"""Lemmas 7 and 18, for G = sum_h g(s_h, a_h). The worst g is solved for, not searched."""

import math

from instances import MDP, MDPs, Mixture, Mixtures, Policies, Policy, concentrability
from instances.arithmetic import Array
from instances.domains import Domain
from instances.measures.change_of_measure import (
    mean_of_sum,
    second_moment_of_sum,
    worst_centred_test_function,
    worst_test_function,
)
from instances.measures.coverage import chi_square
from verify import Size, assume, at_most, claim, equal, settings
from verify.claims import Comparison, about

from .proof_steps import shift_by_cauchy_schwarz

SETTING: dict[str, Domain] = {"H": Size(1, 4), "mdp": MDPs(), "pi": Policies(), "mu": Policies()}


def finite_concentrability(mdp: MDP, pi: Policy, mu: Policy | Mixture) -> Array:
    C = concentrability(mdp, pi, mu)
    assume(math.inf > C)
    return C


def worst_ratio(mdp: MDP, pi: Policy, mu: Policy | Mixture) -> tuple[Array, Array]:
    """E_pi[G]^2 / E_mu[G^2] at the worst g, and that g."""
    g = worst_test_function(mdp, pi, mu)
    second_moment = second_moment_of_sum(mdp, mu, g)
    assume(second_moment > 0)
    return mean_of_sum(mdp, pi, g) ** 2 / second_moment, g


def worst_shift(mdp: MDP, pi: Policy, mu: Policy | Mixture) -> tuple[Array, Array, Array]:
    """(E_pi[G] - E_mu[G])^2 and Var_mu(G) at the worst g, and that g."""
    g = worst_centred_test_function(mdp, pi, mu)
    mean = mean_of_sum(mdp, mu, g)
    return (mean_of_sum(mdp, pi, g) - mean) ** 2, second_moment_of_sum(mdp, mu, g) - mean**2, g


def divergences(mdp: MDP, pi: Policy, mu: Policy) -> tuple[Array, Array]:
    """The sums over h of chi^2 between the state-action marginals, and between the state ones."""
    d, e = mdp.occupancy(pi), mdp.occupancy(mu)
    pairs = chi_square(d.reshape(*d.shape[:-2], -1), e.reshape(*e.shape[:-2], -1))
    return pairs.sum(axis=-1), chi_square(d.sum(axis=-1), e.sum(axis=-1)).sum(axis=-1)


@about(
    "opac/lemma-7",
    r"\frac{\left(\mathbb{E}_\pi[\sum_h g(s_h,a_h)]\right)^2}"
    r"{\mathbb{E}_\mu\left[(\sum_h g(s_h,a_h))^2\right]} \le H\,C_{sa}(\pi)",
    reading="The behaviour policy is Markov, as Section 2 has it; a twin shows that this matters. "
    "States are layered, so g may depend on the step. An infinite C leaves nothing to check.",
)
@settings(batched=True)
@claim(**SETTING)
def lemma_7(mdp: MDP, pi: Policy, mu: Policy, H: int) -> Comparison:
    """Change of trajectory measure, against the worst test function."""
    C = finite_concentrability(mdp, pi, mu)
    ratio, g = worst_ratio(mdp, pi, mu)
    shift_by_cauchy_schwarz(mdp, pi, mu, g, C)
    return at_most(ratio, H * C).showing(g=g, C=C)


@lemma_7.twin
def without_horizon(mdp: MDP, pi: Policy, mu: Policy) -> Comparison:
    """The factor H is dropped."""
    C = finite_concentrability(mdp, pi, mu)
    ratio, g = worst_ratio(mdp, pi, mu)
    return at_most(ratio, C).showing(g=g, C=C)


@lemma_7.twin
def swapped_ratio(mdp: MDP, pi: Policy, mu: Policy, H: int) -> Comparison:
    """The density ratio is taken the wrong way round."""
    C = finite_concentrability(mdp, mu, pi)
    ratio, g = worst_ratio(mdp, pi, mu)
    return at_most(ratio, H * C).showing(g=g, C=C)


@lemma_7.twin(mu=Mixtures())
def mixture_behaviour(mdp: MDP, pi: Policy, mu: Mixture, H: int) -> Comparison:
    """The data come from a mixture of Markov policies."""
    C = finite_concentrability(mdp, pi, mu)
    ratio, g = worst_ratio(mdp, pi, mu)
    return at_most(ratio, H * C).showing(g=g, C=C)


@about(
    "opac/lemma-7/sharp",
    r"\sup_g \frac{(\mathbb{E}_\pi[G])^2}{\mathbb{E}_\mu[G^2]} = 1 + \sum_{h=1}^H \left["
    r"\chi^2(d_h^\pi \| d_h^\mu) - \chi^2(d_{h,S}^\pi \| d_{h,S}^\mu)\right]",
    reading="It gives at most 1 + H (C - 1); on the uniform "
    "two-action chain it is H + 1, against the printed 2 H.",
    ours=True,
)
@settings(batched=True)
@claim(**SETTING)
def lemma_7_sharp(mdp: MDP, pi: Policy, mu: Policy) -> Comparison:
    """The best constant in Lemma 7."""
    finite_concentrability(mdp, pi, mu)
    (ratio, g), (pairs, states) = worst_ratio(mdp, pi, mu), divergences(mdp, pi, mu)
    return equal(ratio, 1 + pairs - states).showing(g=g)


@lemma_7_sharp.twin
def without_state_terms(mdp: MDP, pi: Policy, mu: Policy) -> Comparison:
    """The divergences between the state marginals are not subtracted."""
    finite_concentrability(mdp, pi, mu)
    (ratio, g), (pairs, _) = worst_ratio(mdp, pi, mu), divergences(mdp, pi, mu)
    return equal(ratio, 1 + pairs).showing(g=g)


@about(
    "opac/lemma-18",
    r"\left(\mathbb{E}_\pi[\bar g] - \mathbb{E}_\mu[\bar g]\right)^2"
    r" \le H\,C_{sa}(\pi)\,\mathrm{Var}_\mu(\bar g)",
    reading="As Lemma 7: a Markov behaviour policy, and a finite C.",
    note="The proof applies Lemma 7's ratio where the variance may be zero. A finite C makes the "
    "left side zero there too.",
    uses=["opac/lemma-7"],
)
@settings(batched=True)
@claim(**SETTING)
def lemma_18(mdp: MDP, pi: Policy, mu: Policy, H: int) -> Comparison:
    """Centred change of trajectory measure, against the worst test function."""
    C = finite_concentrability(mdp, pi, mu)
    shift, variance, g = worst_shift(mdp, pi, mu)
    shift_by_cauchy_schwarz(mdp, pi, mu, g, C)
    return at_most(shift, H * C * variance).showing(g=g, C=C)


@lemma_18.twin
def without_the_horizon(mdp: MDP, pi: Policy, mu: Policy) -> Comparison:
    """The factor H is dropped."""
    C = finite_concentrability(mdp, pi, mu)
    shift, variance, g = worst_shift(mdp, pi, mu)
    return at_most(shift, C * variance).showing(g=g, C=C)


@about(
    "opac/lemma-18/sharp",
    r"\sup_g \frac{(\mathbb{E}_\pi[\bar g] - \mathbb{E}_\mu[\bar g])^2}{\mathrm{Var}_\mu(\bar g)}"
    r" = \sum_{h=1}^H \left[\chi^2(d_h^\pi \| d_h^\mu) - \chi^2(d_{h,S}^\pi \| d_{h,S}^\mu)\right]",
    ours=True,
)
@settings(batched=True)
@claim(**SETTING)
def lemma_18_sharp(mdp: MDP, pi: Policy, mu: Policy) -> Comparison:
    """The best constant in Lemma 18 is one less than that in Lemma 7."""
    finite_concentrability(mdp, pi, mu)
    (shift, variance, g), (pairs, states) = worst_shift(mdp, pi, mu), divergences(mdp, pi, mu)
    return equal(shift, (pairs - states) * variance).showing(g=g)


@lemma_18_sharp.twin
def uncentred_constant(mdp: MDP, pi: Policy, mu: Policy) -> Comparison:
    """Lemma 7's best constant is kept."""
    finite_concentrability(mdp, pi, mu)
    (shift, variance, g), (pairs, states) = worst_shift(mdp, pi, mu), divergences(mdp, pi, mu)
    return equal(shift, (1 + pairs - states) * variance).showing(g=g)
