"""Lemma 29: the weight is Lipschitz in the rewards along a trajectory."""

import numpy as np

from instances.arithmetic import Array
from instances.processes.aggregations import AffineAggregation, affine
from verify import at_most, claim, settings
from verify.claims import Comparison, about

from ..setting import CONTRACTIVE, lipschitz
from .lemma_27 import TWO_PATHS


def weight_gap(r: Array, new: Array, sigma: AffineAggregation, H: int) -> tuple[Array, Array]:
    """|W' - W| after H steps, and the Lipschitz constant of the slopes alone."""
    product = affine(sigma.slope, lambda h, u: 0 * u, 1)
    return abs(product.outcome(new) - product.outcome(r)), lipschitz(product, r[..., 0], H)


@about(
    "opac/lemma-29",
    r"|W_h^{r'}(\tau) - W_h^r(\tau)| \le L\sum_{j<h} |r_j' - r_j|",
    reading="H here is the number of steps before h.",
)
@settings(batched=True)
@claim(**TWO_PATHS, sigma=CONTRACTIVE)
def lemma_29(r: Array, new: Array, sigma: AffineAggregation, H: int) -> Comparison:
    """The weight is Lipschitz in the rewards."""
    gap, L = weight_gap(r, new, sigma, H)
    return at_most(gap, L * abs(new - r).sum(axis=-1))


@lemma_29.twin
def euclidean_norm(r: Array, new: Array, sigma: AffineAggregation, H: int) -> Comparison:
    """The Euclidean norm stands in for the sum."""
    gap, L = weight_gap(r, new, sigma, H)
    return at_most(gap, L * np.sqrt(((new - r) ** 2).sum(axis=-1)))
