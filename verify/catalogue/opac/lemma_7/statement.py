"""Lemma 7, and its best constant."""

from instances import MDP, Mixture, Mixtures, Policy
from verify import at_most, claim, equal, settings
from verify.claims import Comparison, about

from ..change_of_measure import SETTING, divergences, finite_concentrability, worst_ratio
from ..proof_steps import shift_by_cauchy_schwarz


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
