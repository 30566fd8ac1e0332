"""Eq 94, which is step 2 of Appendix G.4."""

import numpy as np

from instances import MDP, AffineAggregations, Policy
from instances.arithmetic import Array
from instances.processes.aggregations import AffineAggregation
from verify import at_most, claim, settings
from verify.claims import Comparison, about

from ..lemma_8 import EVERY_STATE, total_regret, tuned_eta
from ..setting import CONTRACTIVE, scaled


@about(
    "opac/eq-94",
    r"\frac1K\sum_k (\mathrm{II}^\sharp)_k \le H V_{\max}\sqrt{\frac{\log|\mathcal A|}{2K}}",
    uses=["opac/eq-22", "opac/eq-23/tuning"],
)
@settings(batched=True)
@claim(**EVERY_STATE, sigma=CONTRACTIVE)
def eq_94(mdp: MDP, pi: Policy, critics: Array, sigma: AffineAggregation, V: Array) -> Comparison:
    """The actor has no regret under the weights either."""
    (H, _, A), K = mdp.shape, critics.shape[-2]
    regret = total_regret(mdp.weighted_occupancy(pi, sigma), scaled(V, critics), tuned_eta(V, K, A))
    return at_most(regret / K, H * V * np.sqrt(np.log(A) / (2 * K)))


@eq_94.twin(sigma=AffineAggregations(slopes=(0, 2)))
def expanding_slopes(
    mdp: MDP, pi: Policy, critics: Array, sigma: AffineAggregation, V: Array
) -> Comparison:
    """Slopes may reach 2."""
    (H, _, A), K = mdp.shape, critics.shape[-2]
    regret = total_regret(mdp.weighted_occupancy(pi, sigma), scaled(V, critics), tuned_eta(V, K, A))
    return at_most(regret / K, H * V * np.sqrt(np.log(A) / (2 * K)))
