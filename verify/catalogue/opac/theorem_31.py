"""Theorem 31's rates: sigma-composition regression, beside Theorem 32's lower bound."""

import functools
import math

from numpy.random import Generator

from algorithms import sigma_regression
from instances import ALL_SUCCESS, CUMULATIVE, MDP, expect, sample_outcomes
from instances.arithmetic import Array
from instances.families.chain import chain, gated_rewards
from instances.processes.aggregations import Aggregation
from verify.claims import about, rate

from .rate_trials import (
    HALFWAY,
    RING,
    coin,
    decoy_ring,
    halvings,
    ring_kappa,
    ring_rewards,
    shy_behaviour,
)

STATEMENT = (
    r"\|\hat r - r^\star\|^2 \le C\,\kappa_\mu(\sigma)\,V_{\max}^2\log(|\mathcal R|/\delta)/n"
)
N, SIZES, GAPS = 64_000, [250, 8_000, 256_000], halvings(1, 9)
RING_SIZES, RING_GAPS = [512, 8192, 131_072], halvings(1, 7)


@functools.cache
def ring_occupancy(n: int, gap: float) -> Array:
    return decoy_ring(gap).occupancy(shy_behaviour(n))


def ring_error(n: int, gap: float, rng: Generator, *, fitted: Aggregation = HALFWAY) -> float:
    mdp = decoy_ring(gap)
    data = sample_outcomes(mdp, shy_behaviour(n), n, rng, sigma=HALFWAY)
    found = sigma_regression(data, fitted, ring_rewards(RING_GAPS))
    return float(expect(ring_occupancy(n, gap), (found.reward - mdp.rewards) ** 2))


@about(
    "opac/theorem-31/as-printed/rate-n",
    STATEMENT,
    reading=RING + "sigma(u, v) = (u + v + u v) / 2, and the class has both signs of every gap, "
    "each with a rival that overrates the decoy. Eq 108 has no parameter to set and no pessimism, "
    "so the control lacks the aggregation instead. The error is the mean, and the level is kappa "
    "/ n, at the kappa of the widest gap: the bound with C V_max^2 log(|R| / delta) set to 1. "
    "Two-sided, as for any parametric model.",
)
@rate(
    "n",
    RING_SIZES,
    slope=-1,
    level=lambda n: ring_kappa(n, RING_GAPS[0], RING_GAPS) / n,
    instances=RING_GAPS,
    repeats=60,
    measured="worst mean squared error",
    quick=False,
)
def as_printed(n: int, gap: float, rng: Generator) -> float:
    """With random transitions, the squared error of least squares falls as 1 / n."""
    return ring_error(n, gap, rng)


@as_printed.twin
def without_the_aggregation(n: int, gap: float, rng: Generator) -> float:
    """The outcome is fitted as the sum of the rewards."""
    return ring_error(n, gap, rng, fitted=CUMULATIVE)


@as_printed.twin
def at_a_slower_rate(n: int, gap: float, rng: Generator) -> float:
    """Only n^(3/4) samples, which gives the exponent -3/4."""
    return ring_error(round(n**0.75), gap, rng)


@functools.cache
def instance(kappa: int, gap: float, best: int) -> tuple[MDP, Array, Array]:
    """Return the chain, the two rewards of the class, and the occupancy of the uniform policy."""
    gates = kappa.bit_length() - 1
    rewards = gated_rewards(gates + 1, gates, gap)
    mdp = chain(rewards[best, :, 0])
    return mdp, rewards, mdp.occupancy(coin(gates + 1))


def squared_error(
    n: int, kappa: int, gap: float, rng: Generator, *, fitted: Aggregation = ALL_SUCCESS
) -> float:
    mdp, rewards, occupancy = instance(kappa, gap, int(rng.integers(2)))
    data = sample_outcomes(mdp, coin(mdp.horizon), n, rng, sigma=ALL_SUCCESS)
    found = sigma_regression(data, fitted, rewards)
    return float(expect(occupancy, (found.reward - mdp.rewards) ** 2))


@about(
    "opac/theorem-31/rate-n",
    STATEMENT,
    reading="The all-success outcome behind one step that can end the run, so kappa = 2, with a "
    "class of two rewards at each gap of the grid. The error is the mean, and the level is kappa "
    "/ n. Theorem 32 makes the claim two-sided; its noise is Gaussian, and these labels are "
    "Bernoulli.",
)
@rate(
    "n",
    SIZES,
    slope=-1,
    level=lambda n: 2 / n,
    instances=GAPS,
    repeats=320,
    measured="worst mean squared error",
    references={"Theorem 32": lambda n: 2 / (16 * n)},
    quick=False,
)
def in_n(n: int, gap: float, rng: Generator) -> float:
    """The squared error of least squares falls as 1 / n."""
    return squared_error(n, 2, gap, rng)


@in_n.twin
def square_root_of_the_data(n: int, gap: float, rng: Generator) -> float:
    """Only sqrt n samples, which gives the slow rate."""
    return squared_error(math.isqrt(n), 2, gap, rng)


@in_n.twin
def three_quarters_power_of_the_data(n: int, gap: float, rng: Generator) -> float:
    """Only n^(3/4) samples, which gives the exponent -3/4."""
    return squared_error(round(n**0.75), 2, gap, rng)


@about(
    "opac/theorem-31/rate-kappa",
    STATEMENT,
    reading="The same at n = 64,000, with 0 to 6 steps that can end the run. Two-sided, by "
    "Theorem 32.",
)
@rate(
    "kappa",
    [1, 8, 64],
    slope=1,
    level=lambda kappa: kappa / N,
    instances=GAPS[2:],
    repeats=100,
    measured="worst mean squared error",
    references={"Theorem 32": lambda kappa: kappa / (16 * N)},
    quick=False,
)
def in_kappa(kappa: int, gap: float, rng: Generator) -> float:
    """It grows in proportion to kappa."""
    return squared_error(N, kappa, gap, rng)


@in_kappa.twin
def fitted_as_a_sum(kappa: int, gap: float, rng: Generator) -> float:
    """Regression with the wrong aggregation, where the ended runs add noise."""
    return squared_error(N, kappa, gap, rng, fitted=CUMULATIVE)


@in_kappa.twin
def less_data_as_kappa_grows(kappa: int, gap: float, rng: Generator) -> float:
    """Only n / kappa^(2/3) samples, which gives the exponent 5/3."""
    return squared_error(round(N / kappa ** (2 / 3)), kappa, gap, rng)
