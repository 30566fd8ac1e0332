"""Lemma 25, and Eq 85, which it propagates."""

from instances import MDP, Policy
from instances.arithmetic import Array
from instances.processes.aggregations import AffineAggregation
from verify import claim, equal, settings
from verify.claims import Comparison, about

from .residuals import ANY_SLOPES, gaps


@about(
    "opac/eq-85",
    r"(\mathcal T_{r^\star}^{\hat\pi} f)_h - f_h = \Delta_h^r - \delta_h",
    reading="With Delta in its expanded form, through a_h and b_h.",
)
@settings(batched=True)
@claim(**ANY_SLOPES)
def eq_85(mdp: MDP, learned: Policy, r: Array, f: Array, sigma: AffineAggregation) -> Comparison:
    """The true Bellman residual does not depend on the candidate reward."""
    Delta, delta = gaps(mdp, learned, r, f, sigma)
    return equal(mdp.backup(learned, f, sigma) - f, Delta - delta)


@eq_85.twin
def as_for_sums(
    mdp: MDP, learned: Policy, r: Array, f: Array, sigma: AffineAggregation
) -> Comparison:
    """Delta is r* - r, as for the cumulative return."""
    _, delta = gaps(mdp, learned, r, f, sigma)
    return equal(mdp.backup(learned, f, sigma) - f, mdp.rewards - r - delta)


@about(
    "opac/lemma-25",
    r"Q_h^{\hat\pi} - f_h = \Delta_h^r - \delta_h + a_h(r_h^\star)\,\mathbb{E}_{s'}[e_{h+1}(s')]",
    uses=["opac/eq-85"],
)
@settings(batched=True)
@claim(**ANY_SLOPES)
def lemma_25(mdp: MDP, learned: Policy, r: Array, f: Array, sigma: AffineAggregation) -> Comparison:
    """Generalized simulation: a critic's error is its residual plus the error carried back."""
    (Delta, delta), error = gaps(mdp, learned, r, f, sigma), mdp.q_values(learned, sigma) - f
    return equal(error, Delta - delta + mdp.slopes(sigma) * mdp.continuation(learned, error))


@lemma_25.twin
def slopes_of_the_model(
    mdp: MDP, learned: Policy, r: Array, f: Array, sigma: AffineAggregation
) -> Comparison:
    """The error is carried by a_h(r), not a_h(r*)."""
    slopes = mdp.with_rewards(r).slopes(sigma)
    (Delta, delta), error = gaps(mdp, learned, r, f, sigma), mdp.q_values(learned, sigma) - f
    return equal(error, Delta - delta + slopes * mdp.continuation(learned, error))
