"""Concentration when the data decide which samples are taken, or how many.

Each claim against an adversary is summed exactly, under the worst of all its strategies.
"""

import numpy as np

from instances.arithmetic import Array
from instances.probability.trees import Adversary
from instances.tails import every_dataset
from verify import (
    AdaptiveActions,
    Box,
    Size,
    StoppingRules,
    about,
    at_most,
    claim,
    equal,
    in_expectation,
    sampled,
    with_probability,
)
from verify.catalogue.textbook.bandits import coins
from verify.claims import Comparison
from verify.claims.kinds import RandomMean


@about(
    "textbook/optional-stopping",
    r"\mathbb{E}\sum_{t \le \tau} X_t = p\, \mathbb{E}[\tau]",
    reading="Wald's identity, for a coin and a bounded stopping time. Proof: whether toss t is "
    "made is settled before it.",
)
@claim(n=Size(1, 5), p=Box(0, 1), tau=StoppingRules())
def optional_stopping(n: int, p: Array, tau: Adversary) -> Comparison:
    """No rule for stopping makes a fair game unfair."""
    tosses = every_dataset(n, coins(p), against=tau)
    return in_expectation(equal(tosses.counts[:, 1], p * tosses.samples), over=tosses)


@optional_stopping.twin
def stopped_mean_is_unbiased(n: int, p: Array, tau: Adversary) -> Comparison:
    """Both sides are divided by the number of tosses inside the expectation."""
    tosses = every_dataset(n, coins(p), against=tau)
    return in_expectation(equal(tosses.mean([0, 1]), p), over=tosses)


@about(
    "textbook/ville",
    r"\Pr\left[\exists t: M_t > 1/\delta\right] \le \delta",
    reading="For the likelihood ratio M of a coin of bias q to the true one. Proof: stopped at the "
    "first crossing, M still has the mean 1.",
)
@claim(n=Size(1, 8), p=Box(0.1, 0.9), q=Box(0, 1), delta=Box(0.05, 0.5), tau=StoppingRules())
def ville(n: int, p: Array, q: Array, delta: Array, tau: Adversary) -> Comparison:
    """Markov's inequality holds for a non-negative martingale at all times at once."""
    tosses = every_dataset(n, coins(p), against=tau)
    wealth = np.prod((coins(q) / coins(p)) ** tosses.counts, axis=1)
    return with_probability(1 - delta, at_most(wealth, 1 / delta), over=tosses)


@ville.twin
def chosen_in_hindsight(n: int, p: Array, delta: Array, tau: Adversary) -> Comparison:
    """The bias q is the one that fits the tosses best."""
    tosses = every_dataset(n, coins(p), against=tau)
    wealth = np.prod((coins(tosses.mean([0, 1])) / coins(p)) ** tosses.counts, axis=1)
    return with_probability(1 - delta, at_most(wealth, 1 / delta), over=tosses)


@about(
    "textbook/time-uniform-hoeffding",
    r"\Pr\left[\exists t: \hat p_t - p > \sqrt{\frac{\log(t(t+1)/\delta)}{2t}}\right] \le \delta",
    reading="Proof: Hoeffding's inequality at each t with the level delta / (t (t + 1)); these "
    "levels sum to delta.",
)
@claim(n=Size(1, 24), p=Box(0, 1), delta=Box(0.05, 0.5), tau=StoppingRules())
def time_uniform(n: int, p: Array, delta: Array, tau: Adversary) -> Comparison:
    """A radius that holds at every time pays a logarithm of the time."""
    tosses = every_dataset(n, coins(p), against=tau)
    t, error = tosses.samples, tosses.mean([0, 1]) - p
    radius = np.sqrt(np.log(t * (t + 1) / delta) / (2 * t))
    return with_probability(1 - delta, at_most(error, radius), over=tosses)


@time_uniform.twin
def fixed_n_radius(n: int, p: Array, delta: Array, tau: Adversary) -> Comparison:
    """Hoeffding's radius for a fixed number of tosses is used at all times."""
    tosses = every_dataset(n, coins(p), against=tau)
    t, error = tosses.samples, tosses.mean([0, 1]) - p
    return with_probability(
        1 - delta, at_most(error, np.sqrt(np.log(1 / delta) / (2 * t))), over=tosses
    )


@about(
    "textbook/self-normalised",
    r"\Pr\left[\sum_a \frac{S_a^2}{1 + N_a} > \frac12 \log\frac{\prod_a \sqrt{1 + N_a}}{\delta}"
    r"\right] \le \delta",
    reading="From Abbasi-Yadkori, Pál and Szepesvári's Improved Algorithms for Linear Stochastic "
    "Bandits, for two orthogonal arms with Bernoulli rewards. S_a sums the noise of arm a. Proof: "
    "Ville's inequality for a Gaussian mixture of exponential supermartingales.",
)
@claim(n=Size(1, 7), mu=Box(0, 1, 2), delta=Box(0.05, 0.5), design=AdaptiveActions())
def self_normalised(n: int, mu: Array, delta: Array, design: Adversary) -> Comparison:
    """The confidence ellipsoid of least squares holds however the arms are chosen."""
    data = every_dataset(n, coins(mu), against=design)
    N, S = data.samples, data.counts[:, :, 1] - data.samples * mu
    radius = np.log(np.sqrt(np.prod(1 + N, axis=1)) / delta) / 2
    return with_probability(1 - delta, at_most((S**2 / (1 + N)).sum(axis=1), radius), over=data)


@self_normalised.twin
def without_the_determinant(n: int, mu: Array, delta: Array, design: Adversary) -> Comparison:
    """The radius does not grow with the data."""
    data = every_dataset(n, coins(mu), against=design)
    N, S = data.samples, data.counts[:, :, 1] - data.samples * mu
    radius = np.log(1 / delta) / 2
    return with_probability(1 - delta, at_most((S**2 / (1 + N)).sum(axis=1), radius), over=data)


@about(
    "textbook/adaptive-variance",
    r"\mathbb{E}[S_a^2] \le \tfrac14 \mathbb{E}[N_a]",
    reading="S_a sums the noise in the N_a rewards of arm a. Proof: S_a^2 - N_a / 4 is a "
    "supermartingale. On a fixed design both sides may be divided by N_a, which is the twin.",
)
@claim(n=Size(1, 4), mu=Box(0, 1, 2), design=AdaptiveActions())
def adaptive_variance(n: int, mu: Array, design: Adversary) -> Comparison:
    """On adaptive data the variances of the noise still add up."""
    data = every_dataset(n, coins(mu), against=design)
    N, S = data.samples, data.counts[:, :, 1] - data.samples * mu
    return in_expectation(at_most(S**2, N / 4), over=data)


@adaptive_variance.twin
def fixed_design(n: int, mu: Array, design: Adversary) -> Comparison:
    """The error of least squares in the design's own norm is bounded as on a fixed design."""
    data = every_dataset(n, coins(mu), against=design)
    N, S = data.samples, data.counts[:, :, 1] - data.samples * mu
    return in_expectation(at_most(S**2 / np.maximum(N, 1), 1 / 4), over=data)


def best_correlation(vectors: Array, rng: np.random.Generator, draws: int) -> Array:
    """Return, for each draw of random signs, their greatest inner product with a vector."""
    signs = 2.0 * rng.integers(2, size=(draws, vectors.shape[1])) - 1
    best: Array = (vectors @ signs.T).max(axis=0)
    return best


@about(
    "textbook/finite-class",
    r"\mathbb{E}\max_k \langle \sigma, v_k\rangle \le \max_k \|v_k\| \sqrt{2 \log K}",
    reading="Massart's lemma, for random signs sigma. Proof: Jensen's inequality for the "
    "exponential, with the maximum bounded by the sum.",
)
@sampled(n=Size(1, 30), K=Size(2, 8), v=Box(-1, 1, "K", "n"))
def finite_class(K: int, v: Array, rng: np.random.Generator, draws: int) -> RandomMean:
    """The Rademacher complexity of K vectors grows as the root of log K."""
    bound = np.linalg.norm(v, axis=1).max() * np.sqrt(2 * np.log(K))
    reach = abs(v).sum(axis=1).max()
    return in_expectation(at_most(best_correlation(v, rng, draws), bound), within=(-reach, reach))


@finite_class.twin
def without_the_two(K: int, v: Array, rng: np.random.Generator, draws: int) -> RandomMean:
    """The 2 under the root is dropped."""
    bound = np.linalg.norm(v, axis=1).max() * np.sqrt(np.log(K))
    reach = abs(v).sum(axis=1).max()
    return in_expectation(at_most(best_correlation(v, rng, draws), bound), within=(-reach, reach))
