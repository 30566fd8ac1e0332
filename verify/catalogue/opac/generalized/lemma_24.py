"""Lemma 24. The left side comes from backward induction, and the right from a forward pass."""

import numpy as np

from instances import MDP, AffineAggregations, MDPs, Policies, Policy, expect
from instances.processes.aggregations import Aggregation
from verify import claim, equal, settings
from verify.claims import Comparison, about

from ..lemma_13 import SIZES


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
