"""Lemma 26: the generalized regret decomposition, which is Eq 87."""

from instances import MDP, Policy, expect
from instances.arithmetic import Array
from instances.processes.aggregations import AffineAggregation
from verify import claim, equal, settings
from verify.claims import Comparison, about

from ..setting import at_start
from .residuals import ANY_SLOPES, gaps, terms


@about(
    "opac/lemma-26",
    r"J(\pi) - J(\hat\pi) = \sum_h \mathbb{E}_\pi[W_h^{r^\star}(\Delta_h^r - \delta_h)]"
    r" + \sum_h \mathbb{E}_\pi[W_h^{r^\star}(f_h - f_h(s_h,\hat\pi))]"
    r" + f_1(s_1,\hat\pi) - J(\hat\pi)",
    uses=["opac/lemma-24", "opac/lemma-25"],
)
@settings(batched=True)
@claim(**ANY_SLOPES)
def lemma_26(
    mdp: MDP, pi: Policy, learned: Policy, r: Array, f: Array, sigma: AffineAggregation
) -> Comparison:
    """The generalized regret splits into a Bellman, an actor and a start-state term."""
    weights, (Delta, delta) = mdp.weighted_occupancy(pi, sigma), gaps(mdp, learned, r, f, sigma)
    bellman = expect(weights, Delta - delta)
    actor = expect(weights, f - learned.mean(f)[..., None])
    start = at_start(mdp, learned, f) - mdp.value(learned, sigma)
    return equal(mdp.value(pi, sigma) - mdp.value(learned, sigma), bellman + actor + start)


@lemma_26.twin
def weights_of_the_model(
    mdp: MDP, pi: Policy, learned: Policy, r: Array, f: Array, sigma: AffineAggregation
) -> Comparison:
    """The weights are those of r, which the learner knows, and not of r*."""
    parts = terms(mdp, mdp.with_rewards(r).weighted_occupancy(pi, sigma), learned, r, f, sigma)
    return equal(mdp.value(pi, sigma) - mdp.value(learned, sigma), sum(parts))
