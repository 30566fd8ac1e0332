"""The two gaps of Appendix G.1, and the three terms of Eq 87."""

from typing import NamedTuple

import numpy as np

from instances import MDP, AffineAggregations, Policy, expect
from instances.arithmetic import Array
from instances.domains import Domain
from instances.processes.aggregations import AffineAggregation

from ..setting import LEARNED, at_start

ANY_SLOPES: dict[str, Domain] = {**LEARNED, "sigma": AffineAggregations()}
"""The identities of Appendix G hold for slopes of any sign, and are searched so."""


def gaps(
    mdp: MDP, learned: Policy, r: Array, f: Array, sigma: AffineAggregation
) -> tuple[Array, Array]:
    """Delta^r, in the expanded form of Appendix G.1, and delta."""
    model, H = mdp.with_rewards(r), mdp.horizon
    true_b, model_b = (
        np.stack([sigma.intercept(h, x[..., h, :, :]) for h in range(H)], axis=-3)
        for x in (mdp.rewards, r)
    )
    slopes = mdp.slopes(sigma) - model.slopes(sigma)
    operator_gap = slopes * mdp.continuation(learned, f, sigma) + true_b - model_b
    return operator_gap, f - model.backup(learned, f, sigma)


class Terms(NamedTuple):
    """The three terms of Eq 87."""

    bellman: Array
    regret: Array
    start: Array


def terms(
    mdp: MDP, weights: Array, learned: Policy, r: Array, f: Array, sigma: AffineAggregation
) -> Terms:
    """`weights` is the comparator's weighted occupancy."""
    Delta, delta = gaps(mdp, learned, r, f, sigma)
    return Terms(
        expect(weights, Delta - delta),
        expect(weights, f - learned.mean(f)[..., None]),
        at_start(mdp, learned, f) - mdp.value(learned, sigma),
    )
