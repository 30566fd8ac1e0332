"""Theorem 4.1's rate in the inherent Bellman error, and the noise that it calls for.

The parameters are tuned, in place of Definition 4.2. The data have their expected counts, so that
the term in n plays no part and each loss is a fixed number, which is computed once.
"""

import math
from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.random import Generator

from algorithms import actor, softmax_actor, value_iteration
from algorithms.iterates import Learned
from instances import Mixture, TransitionData, sample_transitions
from instances.families.tilted import TiltedToy
from verify.claims import RateClaim, about, rate
from verify.claims.rates import Trial

IN_EPS = (
    r"V^{\pi^\star} - V^{\hat\pi}"
    r" = \widetilde O\left(d^{3/2}BH\,(H + \mathscr C)\sqrt{\varepsilon_{\mathsf{BE}}}\right)"
)
SAMPLES = 10**12
ERRORS = [4.0**-k for k in range(3, 7)]
NOISES = [2.0**-k for k in range(8)]
TILTS = [0, *NOISES[1:]]


def expected_data(toy: TiltedToy) -> TransitionData:
    model = toy.members[0]
    laws = model.mdp.transitions[0]  # they are the same at every step
    counts = np.round(toy.design(SAMPLES)[..., None] * laws).astype(int)
    return TransitionData(model.features, counts, model.mdp.rewards)


def with_noise(
    data: TransitionData, sigma: float, learner: Callable[..., Learned] = actor
) -> Mixture:
    """Run the tuned actor. Its eta / T is sigma, up to the length of the critic's weights."""
    return learner(data, alpha=1 / 2, beta=100, eta=50, iterations=round(150 / sigma)).policy


@cache
def actor_loss(
    H: int, tilt: float, eps: float, sigma: float, learner: Callable[..., Learned] = actor
) -> float:
    toy = TiltedToy(H, tilt, eps)
    return toy.worst_loss(with_noise(expected_data(toy), sigma, learner))


@cache
def greedy_loss(tilt: float, eps: float, bonus: float = 0) -> float:
    toy = TiltedToy(2, tilt, eps)
    return toy.worst_loss(value_iteration(expected_data(toy), bonus=bonus))


def worst_tilt(H: int, eps: float, sigma: float) -> float:
    return max(actor_loss(H, z, eps, sigma) for z in TILTS)


def best_noise(H: int, eps: float) -> float:
    """Return the sigma whose worst loss is least. One is dropped once it cannot be that."""
    best = NOISES[0]
    for sigma in NOISES[1:]:
        least = worst_tilt(H, eps, best)
        if all(actor_loss(H, z, eps, sigma) < least for z in TILTS):
            best = sigma
    return best


def rate_in_eps(H: int) -> Callable[[Trial], RateClaim]:
    references = {"Theorem 4.1, constant 1": lambda eps: 3**1.5 * H * H * math.sqrt(eps)}
    return rate(
        "eps",
        ERRORS,
        slope=1 / 2,
        level=math.sqrt,
        repeats=10,
        references=references,
        measured="worst error",
        quick=False,
    )


@about(
    "ibe/theorem-4.1/rate-eps",
    IN_EPS,
    reading="The toy of Eq 2, tilted by 0 or by 1/2 to 1/128, at H = 2; eps is the shift of its "
    "features. The data are the expected counts of n = 1e12 samples. The error is the least over a "
    "fixed grid of noise levels sigma of the worst over tilts: setting sigma = sqrt eps would "
    "build the slope in. This tests the actor's noise, and not the critic's pessimism. The level "
    "is sqrt eps. Two-sided, in the spirit of Theorem 5.1.",
    ours=True,
)
@rate_in_eps(2)
def best_sigma(eps: float, _: None, rng: Generator) -> float:
    """At its best noise the actor loses sqrt eps.

    Here alpha = 1/2, beta = 100, eta = 50 and T = 150 / sigma.
    """
    return worst_tilt(2, eps, best_noise(2, eps))


@best_sigma.diagnostic(repeats=1)
def sampled_data(eps: float, _: None, rng: Generator) -> float:
    """The same sigma, with the 1e12 samples drawn at random."""
    toys, sigma = [TiltedToy(2, z, eps) for z in TILTS], best_noise(2, eps)
    drawn = [sample_transitions(toy.members[0], toy.design(SAMPLES), rng) for toy in toys]
    return max(toy.worst_loss(with_noise(x, sigma)) for toy, x in zip(toys, drawn, strict=True))


@best_sigma.diagnostic(repeats=1)
def softmax_at_sqrt_eps(eps: float, _: None, rng: Generator) -> float:
    """The softmax actor at sigma = sqrt eps, which is as smooth as the perturbed one here."""
    return max(actor_loss(2, z, eps, math.sqrt(eps), softmax_actor) for z in TILTS)


@best_sigma.twin
def fixed_noise(eps: float, _: None, rng: Generator) -> float:
    """sigma stays at 1/2."""
    return worst_tilt(2, eps, 1 / 2)


@best_sigma.twin
def too_much_noise(eps: float, _: None, rng: Generator) -> float:
    """sigma = eps^(1/4)."""
    return worst_tilt(2, eps, eps**0.25)


@best_sigma.twin
def cube_root(eps: float, _: None, rng: Generator) -> float:
    """sigma = eps^(1/3)."""
    return worst_tilt(2, eps, eps ** (1 / 3))


@best_sigma.twin
def no_noise(eps: float, _: None, rng: Generator) -> float:
    """Least-squares value iteration."""
    return max(greedy_loss(z, eps) for z in TILTS)


@about(
    "ibe/theorem-4.1/horizon-4/rate-eps",
    IN_EPS,
    reading="The same toy at each step of H = 4. Two-sided.",
    ours=True,
)
@rate_in_eps(4)
def best_sigma_longer(eps: float, _: None, rng: Generator) -> float:
    """The square root holds over several steps, with the same parameters."""
    return worst_tilt(4, eps, best_noise(4, eps))


@best_sigma_longer.twin
def constant_noise(eps: float, _: None, rng: Generator) -> float:
    """sigma stays at 1/2."""
    return worst_tilt(4, eps, 1 / 2)


@best_sigma_longer.twin
def more_noise(eps: float, _: None, rng: Generator) -> float:
    """sigma = eps^(1/3)."""
    return worst_tilt(4, eps, eps ** (1 / 3))


@about(
    "ibe/theorem-4.1/rate-sigma",
    r"V^{\pi^\star} - V^{\hat\pi} \approx \sigma + \varepsilon_{\mathsf{BE}}/\sigma",
    reading="Our measurement of the trade-off that sets sigma, on the same toy. The claim is the "
    "rising side of the U, at eps = 4^-8 and for noise below the greatest tilt; the other "
    "curves show both sides. Two-sided.",
    ours=True,
)
@rate(
    "sigma",
    NOISES[2:6],
    slope=1,
    level=lambda sigma: sigma,
    repeats=10,
    measured="worst error",
    quick=False,
)
def large_noise(sigma: float, _: None, rng: Generator) -> float:
    """Above sqrt eps, the error grows in proportion to the noise."""
    return worst_tilt(2, 4.0**-8, sigma)


@large_noise.diagnostic(repeats=1, points=NOISES)
def eps_1_in_64(sigma: float, _: None, rng: Generator) -> float:
    """The whole curve at eps = 1/64."""
    return worst_tilt(2, 4.0**-3, sigma)


@large_noise.diagnostic(repeats=1, points=NOISES)
def eps_1_in_1024(sigma: float, _: None, rng: Generator) -> float:
    """The whole curve at eps = 1/1024."""
    return worst_tilt(2, 4.0**-5, sigma)


@large_noise.twin
def large_bellman_error(sigma: float, _: None, rng: Generator) -> float:
    """At eps = 1/16 the same noise levels are on the other side of the U."""
    return worst_tilt(2, 1 / 16, sigma)


@large_noise.twin
def near_the_bottom(sigma: float, _: None, rng: Generator) -> float:
    """At eps = 1/256 the least of these noise levels is already past the bottom of the U."""
    return worst_tilt(2, 4.0**-4, sigma)


@about(
    "ibe/theorem-4.1/eq-2/rate-eps",
    r"V^{\pi^\star} - V^{\hat\pi} = O(\varepsilon_{\mathsf{BE}})",
    reading="The toy of Eq 2 without a tilt, against the uniform comparator of Section 1.2. "
    "Nothing punishes noise here, so the square root is not needed. The level is eps. Two-sided.",
    ours=True,
)
@rate(
    "eps", ERRORS, slope=1, level=lambda eps: eps, repeats=10, measured="worst error", quick=False
)
def untilted(eps: float, _: None, rng: Generator) -> float:
    """On the toy itself, the actor at sigma = 1 loses in proportion to eps."""
    return actor_loss(2, 0, eps, 1)


@untilted.twin
def shrinking_noise(eps: float, _: None, rng: Generator) -> float:
    """sigma = eps^(1/4), which loses eps / sigma = eps^(3/4)."""
    return actor_loss(2, 0, eps, eps**0.25)


@untilted.twin
def greedy(eps: float, _: None, rng: Generator) -> float:
    """Least-squares value iteration is the naive policy, and loses a constant."""
    return greedy_loss(0, eps)


@untilted.twin
def greedy_with_a_bonus(eps: float, _: None, rng: Generator) -> float:
    """A pointwise bonus is the same for both actions, and does not help."""
    return greedy_loss(0, eps, bonus=1)
