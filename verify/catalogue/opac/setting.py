"""The domains and small quantities that several of the paper's statements share."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from instances import MDP, AffineAggregations, MDPs, Policies, Policy
from instances.arithmetic import Array, Value, aligned, largest, ratio
from instances.domains import Domain
from instances.processes.aggregations import AffineAggregation
from verify import Box, Size, assume
from verify.claims import SearchedClaim

Example = Callable[[SearchedClaim], SearchedClaim]
"""A known instance, which goes above a claim or a twin."""

SMALL: dict[str, Domain] = {"H": Size(1, 3), "S": Size(1, 2), "A": Size(1, 2)}
UNIT = Box(0, 1, "H", "S", "A")
"""A reward, or a critic divided by V_max."""
LEARNED: dict[str, Domain] = {
    **SMALL,
    "mdp": MDPs(),
    "mu": Policies(),
    "pi": Policies(),
    "learned": Policies(),
    "r": UNIT,
    "f": Box(0, 3, "H", "S", "A"),
}
"""A comparator pi, and any policy, reward and critic that a learner might hold."""
BETAS = Box(0.1, 1000)
CONTRACTIVE = AffineAggregations(slopes=(0, 1))


def for_a_twin(known: Example) -> Example:
    """Give a twin the example that refutes it, and spare it a search that would come first."""

    def apply(twin: SearchedClaim) -> SearchedClaim:
        twin.settings = replace(twin.settings, budget=0.001)
        return known(twin)

    return apply


def lipschitz(sigma: AffineAggregation, r: Array, H: int) -> Array:
    """The least L of Assumption 4, for curves that bend only at 1/2; `r` gives the batch."""
    knots = [0 * r + k for k in range(3)]
    best = 0 * r
    for curve in (sigma.slope, sigma.intercept):
        for h in range(H):
            start, middle, end = (curve(h, k / 2) for k in knots)
            best = np.maximum(best, 2 * np.maximum(abs(middle - start), abs(end - middle)))
    return best


def sup(x: Array) -> Array:
    """The greatest absolute value in a table (H, S, A)."""
    return largest(abs(x), (-3, -2, -1))


def value_range(sigma: AffineAggregation, f: Array) -> Any:
    """The least V_max that covers the critic and the terminal constant."""
    return np.maximum(sup(f), abs(sigma.terminal))


def finite_ratio(numerator: Array, denominator: Array) -> Array:
    """A coefficient such as kappa or chi, for one pair; an infinite one leaves nothing to check."""
    quotient = ratio(numerator, denominator)
    assume(math.inf > quotient)
    return quotient


def at_start(mdp: MDP, pi: Policy, f: Array) -> Any:
    """f_1(s_1, pi)."""
    return (mdp.start * pi.mean(f)[..., 0, :]).sum(axis=-1)


def scaled(factor: Value, table: Array) -> Array:
    return aligned(factor, table) * table


def curvature(gamma: Value, H: int) -> Any:
    """alpha_C of Eq 66, whose infimum is at w = H."""
    odds = np.exp(gamma * H)
    return gamma**2 / 2 * odds / (1 + odds) ** 2
