"""The end of Appendix E.1: the packing, Fano's inequality, and the way back to policies."""

import math
from typing import Any

import numpy as np

from instances import Policy
from instances.arithmetic import Array, Value, largest
from instances.families.chain import gap_chain
from verify import Box, Simplex, Size, at_least, claim, settings
from verify.claims import Comparison, Conclusion, about


def packing_size(H: int, distance: int) -> Any:
    """A greedy packing leaves no string uncovered, so it has at least this many."""
    return 2**H / sum(math.comb(H, j) for j in range(distance))


@about(
    "opac/appendix-e/packing",
    r"\log M \ge H/8,\quad \|\theta_i-\theta_j\|_1 \ge H/8,\quad"
    r" 1 - \frac{H/32 + \log 2}{\log M} \ge \frac12 \text{ for } H \ge 23",
    reading="The packing is the greedy one, whose size Gilbert's count bounds. H = 23 is the least "
    "with exp(H / 8) >= 16.",
)
@claim(H=Size(23, 200))
def packing(H: int) -> Conclusion:
    """There is a large packing, and it leaves half of Fano's bound."""
    return (
        at_least(np.log(packing_size(H, math.ceil(H / 8))), H / 8),
        at_least(1 - (H / 32 + np.log(2)) / (H / 8), 1 / 2),
    )


@packing.twin(H=Size(22, 200))
def from_22(H: int) -> Comparison:
    """Half of Fano's bound is left from H = 22."""
    return at_least(1 - (H / 32 + np.log(2)) / (H / 8), 1 / 2)


def error_and_divergence(laws: Array) -> tuple[Array, Array]:
    """Return the least mean chance of naming the wrong member, and the mean KL over all pairs."""
    M, X = laws.shape[-2:]
    laws = (99 * X * laws + 1) / (100 * X)
    logs = np.log(laws)
    divergence = (laws * (logs - logs.sum(axis=-2, keepdims=True) / M)).sum(axis=(-2, -1)) / M
    return 1 - largest(laws, -2).sum(axis=-1) / M, divergence


@about(
    "opac/appendix-e/fano",
    r"\mathbb{P}(\text{error}) \ge 1 - \frac{\frac{1}{M^2}\sum_{j,k}\mathrm{KL}(P_j\|P_k)"
    r" + \log 2}{\log M}",
    reading="For any laws on a finite set, mixed with 1% of the uniform one so that the "
    "divergences are finite, and the best test.",
)
@settings(batched=True)
@claim(M=Size(2, 16), X=Size(1, 4), laws=Simplex("M", "X"))
def fano(laws: Array, M: int) -> Comparison:
    """Fano's inequality, in the form that the proof quotes."""
    error, divergence = error_and_divergence(laws)
    return at_least(error, 1 - (divergence + np.log(2)) / np.log(M))


@fano.twin
def without_the_bit(laws: Array, M: int) -> Comparison:
    """The log 2 is dropped."""
    error, divergence = error_and_divergence(laws)
    return at_least(error, 1 - divergence / np.log(M))


def loss_and_misses(rows: Array, gap: Value) -> tuple[Any, int]:
    """For theta = 0: the policy's regret, and the steps where action 1 may be its likeliest."""
    mdp = gap_chain([0] * len(rows), gap)
    return mdp.optimal_value() - mdp.value(Policy(rows[:, None])), int(
        (rows[:, 1] >= rows[:, 0]).sum()
    )


@about(
    "opac/appendix-e/reduction",
    r"J_\theta(\pi_\theta^\star) - J_\theta(\hat\pi)"
    r" \ge \frac\Delta2\|\theta - \hat\theta(\hat\pi)\|_1",
    reading="Ties go against the estimator. Relabelling the actions makes theta zero.",
)
@claim(H=Size(1, 5), rows=Simplex("H", 2), gap=Box(0, 1))
def reduction(rows: Array, gap: Array) -> Comparison:
    """A policy of small regret gives a good estimate of theta."""
    loss, misses = loss_and_misses(rows, gap)
    return at_least(loss, gap / 2 * misses)


@reduction.twin
def two_thirds(rows: Array, gap: Array) -> Comparison:
    """Each miss costs two thirds of the gap."""
    loss, misses = loss_and_misses(rows, gap)
    return at_least(loss, 2 * gap / 3 * misses)
