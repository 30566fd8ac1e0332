"""Lemma 27: Eq 90, for slopes of any sign."""

from instances import AffineAggregations
from instances.arithmetic import Array
from instances.domains import Domain
from instances.processes.aggregations import AffineAggregation
from verify import Box, Size, claim, equal, settings
from verify.claims import Comparison, about

TWO_PATHS: dict[str, Domain] = {"H": Size(1, 8), "r": Box(0, 1, "H"), "new": Box(0, 1, "H")}


def later_returns(r: Array, sigma: AffineAggregation) -> list[Array]:
    """R_h along one trajectory, for h from 0 to H."""
    returns = [sigma.final(r[..., 0])]
    for h in reversed(range(r.shape[-1])):
        returns.insert(0, sigma.combine(h, r[..., h], returns[0]))
    return returns


@about(
    "opac/lemma-27",
    r"R(\tau;r') - R(\tau;r) = \sum_k \left(\prod_{j<k} a_j(r_j')\right)"
    r"\left([a_k(r_k') - a_k(r_k)]\,R_{k+1}(\tau_{k+1};r) + b_k(r_k') - b_k(r_k)\right)",
    reading="Only the rewards along the trajectory enter.",
)
@settings(batched=True)
@claim(**TWO_PATHS, sigma=AffineAggregations())
def lemma_27(r: Array, new: Array, sigma: AffineAggregation) -> Comparison:
    """A difference of returns telescopes over the steps."""
    total: Array | int = 0
    weight: Array | int = 1
    later = sigma.later_returns(r)
    for k in range(r.shape[-1]):
        a, b = [f(k, new[..., k]) - f(k, r[..., k]) for f in (sigma.slope, sigma.intercept)]
        total = total + weight * (a * later[..., k] + b)
        weight = weight * sigma.slope(k, new[..., k])
    return equal(sigma.outcome(new) - sigma.outcome(r), total)


@lemma_27.twin
def old_slopes(r: Array, new: Array, sigma: AffineAggregation) -> Comparison:
    """The product is of the slopes at r."""
    total: Array | int = 0
    weight: Array | int = 1
    later = sigma.later_returns(r)
    for k in range(r.shape[-1]):
        a, b = [f(k, new[..., k]) - f(k, r[..., k]) for f in (sigma.slope, sigma.intercept)]
        total = total + weight * (a * later[..., k] + b)
        weight = weight * sigma.slope(k, r[..., k])
    return equal(sigma.outcome(new) - sigma.outcome(r), total)
