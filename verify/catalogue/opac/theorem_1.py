"""Theorem 1's rate in n: OPAC on Theorem 2's chain, with decoys so that pessimism matters.

The grid of gaps is fixed. On a gap that shrank with n, a learner that ignores the data would have
the right slope too.
"""

import math
from typing import Any

from numpy.random import Generator

from algorithms.outcome.opac import opac
from instances import Policy
from instances.sampling import Labels, noise_free, sample_outcomes, two_valued
from instances.families.chain import gap_chain, with_decoys
from verify.claims import about, rate

H, C, DECOYS = 4, 2, 2
GAPS = [2.0**-j for j in range(1, 10)]
SIZES = [1000 * 4**k for k in range(5)]


def suboptimality(
    n: int, gap: float, rng: Generator, *, labels: Labels = two_valued, **parameters: Any
) -> float:
    mdp, mu = with_decoys(gap_chain(rng.integers(2, size=H), gap), DECOYS, rarity=1 / n)
    data = sample_outcomes(mdp, mu, n, rng, labels=labels)
    return float(
        mdp.optimal_value() - mdp.value(opac(data, concentrability=C, **parameters).policy)
    )


def tuned(n: int) -> dict[str, Any]:
    return {"eta": 0.25, "iterations": round(10 * math.sqrt(n))}


@about(
    "opac/theorem-1/rate-n",
    r"J(\pi^\star) - J(\bar\pi) = \widetilde O\left(H^2\sqrt{C_{sa}(\pi^\star)/n}\right)",
    reading="H = 4, tabular classes with F_h = [0, H - h + 1], labels H Bernoulli(R / H), and two "
    "decoy actions of reward 0 that the data take with probability 1/n each. The error is the mean "
    "over datasets, at the worst of the gaps 1/2, 1/4, ..., 1/512. The level is the bound with "
    "constant 1 and no logarithms. Theorem 2 makes the claim two-sided.",
)
@rate("n", SIZES, slope=-1 / 2, level=lambda n: H**2 * math.sqrt(C / n), instances=GAPS)
def tuned_opac(n: int, gap: float, rng: Generator) -> float:
    """OPAC's error falls as 1 / sqrt n, with the paper's beta, eta = 1/4 and K = 10 sqrt n."""
    return suboptimality(n, gap, rng, **tuned(n))


@tuned_opac.diagnostic(repeats=5, points=SIZES[:4])
def paper_parameters(n: int, gap: float, rng: Generator) -> float:
    """beta = 2 sqrt((C + 1) n) / H, eta = H sqrt(K / (8 ln A)) and K = n."""
    return suboptimality(n, gap, rng)


@tuned_opac.diagnostic(repeats=5)
def noise_free_labels(n: int, gap: float, rng: Generator) -> float:
    """The part of the error that the parameters, and not the noise, put there."""
    return suboptimality(n, gap, rng, labels=noise_free, **tuned(n))


@tuned_opac.twin
def without_pessimism(n: int, gap: float, rng: Generator) -> float:
    """Eq 4 without its first term."""
    return suboptimality(n, gap, rng, pessimism=0, **tuned(n))


@tuned_opac.twin
def square_root_of_the_data(n: int, gap: float, rng: Generator) -> float:
    """OPAC given only sqrt n trajectories."""
    return suboptimality(math.isqrt(n), gap, rng, **tuned(math.isqrt(n)))


@tuned_opac.twin
def uniform_policy(n: int, gap: float, rng: Generator) -> float:
    """A coin between the two real actions, which ignores the data."""
    mdp = gap_chain([0] * H, gap)
    return float(mdp.optimal_value() - mdp.value(Policy.uniform(*mdp.shape)))
