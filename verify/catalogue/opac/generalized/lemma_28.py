"""Lemma 28: the return is Lipschitz in the rewards along a trajectory."""

import functools

from instances.arithmetic import Array, maximum
from instances.processes.aggregations import AffineAggregation
from verify import at_most, claim, settings
from verify.claims import Comparison, about

from ..setting import CONTRACTIVE, lipschitz
from .lemma_27 import TWO_PATHS, later_returns


def constants(
    r: Array, new: Array, sigma: AffineAggregation, H: int, steps: int
) -> tuple[Array, Array]:
    """The least L, and the least V_max that covers R_h for the first `steps` values of h."""
    returns = [abs(R) for x in (r, new) for R in later_returns(x, sigma)[:steps]]
    return lipschitz(sigma, r[..., 0], H), functools.reduce(maximum, returns)


@about(
    "opac/lemma-28",
    r"|R(\tau;r') - R(\tau;r)| \le L\,(V_{\max}+1)\sum_h |r_h' - r_h|",
    reading="L and V_max are the least that these curves and these two rewards allow.",
    note="The hypothesis on R_h for all h must include H + 1, so |g| <= V_max.",
    uses=["opac/lemma-27"],
)
@settings(batched=True)
@claim(**TWO_PATHS, sigma=CONTRACTIVE)
def lemma_28(r: Array, new: Array, sigma: AffineAggregation, H: int) -> Comparison:
    """The return is Lipschitz in the rewards."""
    L, V = constants(r, new, sigma, H, H + 1)
    gap = abs(sigma.outcome(new) - sigma.outcome(r))
    return at_most(gap, L * (V + 1) * abs(new - r).sum(axis=-1)).showing(L=L, V=V)


@lemma_28.twin
def terminal_not_bounded(r: Array, new: Array, sigma: AffineAggregation, H: int) -> Comparison:
    """V_max bounds R_h for h up to H only."""
    L, V = constants(r, new, sigma, H, H)
    gap = abs(sigma.outcome(new) - sigma.outcome(r))
    return at_most(gap, L * (V + 1) * abs(new - r).sum(axis=-1)).showing(L=L, V=V)
