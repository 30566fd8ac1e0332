"""Lemmas 13 and 24. The left sides come from backward induction, the right from a forward pass."""

import numpy as np

from instances import MDP, AffineAggregations, MDPs, Policies, Policy, expect
from instances.processes.aggregations import Aggregation
from verify import Size, claim, equal, settings
from verify.claims import Comparison, about

SIZES = {"H": Size(1, 6), "S": Size(1, 4), "A": Size(1, 3)}


@about(
    "opac/lemma-13",
    r"J_r(\pi) - J_r(\pi') = \sum_{h=1}^H \mathbb{E}_{d_h^\pi}"
    r"\left[Q_h^{\pi',r}(s_h,a_h) - V_h^{\pi',r}(s_h)\right]",
    reading="Both policies are Markov. Rewards may be negative, like Lemma 14's fake ones.",
)
@settings(batched=True)
@claim(**SIZES, mdp=MDPs(rewards=(-1, 1)), pi=Policies(), other=Policies())
def lemma_13(mdp: MDP, pi: Policy, other: Policy) -> Comparison:
    """Performance difference: the gap in value is the sum of advantages."""
    return equal(mdp.value(pi) - mdp.value(other), expect(mdp.occupancy(pi), mdp.advantage(other)))


@lemma_13.twin
def states_of_the_other_policy(mdp: MDP, pi: Policy, other: Policy) -> Comparison:
    """Advantages are averaged over the states that the other policy visits."""
    surrogate = mdp.occupancy(other).sum(axis=-1, keepdims=True) * pi.probabilities
    return equal(mdp.value(pi) - mdp.value(other), expect(surrogate, mdp.advantage(other)))


@about(
    "opac/lemma-24",
    r"J_r(\pi) - J_r(\pi') = \sum_{h=1}^H \mathbb{E}_{\tau\sim\pi}"
    r"\left[\left(\prod_{j<h} a_j(r_j(s_j,a_j))\right) A_h^{\pi',r}(s_h,a_h)\right]",
    reading="Both policies are Markov, as throughout Appendix F. The lemma does not ask for slopes "
    "in [0, 1], so neither does the search. The proof treats a_h and b_h as arbitrary functions.",
)
@settings(batched=True)
@claim(**SIZES, mdp=MDPs(), pi=Policies(), other=Policies(), sigma=AffineAggregations())
def lemma_24(mdp: MDP, pi: Policy, other: Policy, sigma: Aggregation) -> Comparison:
    """Generalized performance difference: the gap in value is the weighted sum of advantages."""
    gap = mdp.value(pi, sigma) - mdp.value(other, sigma)
    return equal(gap, expect(mdp.weighted_occupancy(pi, sigma), mdp.advantage(other, sigma)))


@lemma_24.twin
def without_weights(mdp: MDP, pi: Policy, other: Policy, sigma: Aggregation) -> Comparison:
    """The product of slopes is dropped."""
    gap = mdp.value(pi, sigma) - mdp.value(other, sigma)
    return equal(gap, expect(mdp.occupancy(pi), mdp.advantage(other, sigma)))


@lemma_24.twin
def independent_weights(mdp: MDP, pi: Policy, other: Policy, sigma: Aggregation) -> Comparison:
    """E[W] E[A] stands in for E[W A]."""
    gap = mdp.value(pi, sigma) - mdp.value(other, sigma)
    mean_weight = np.sum(mdp.weighted_occupancy(pi, sigma), axis=(-2, -1), keepdims=True)
    return equal(gap, expect(mean_weight * mdp.occupancy(pi), mdp.advantage(other, sigma)))
