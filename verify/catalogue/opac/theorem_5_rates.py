"""Theorem 5's rate: the samples that generalized OPAC needs under the all-success outcome."""

from collections.abc import Callable

from numpy.random import Generator

from algorithms import generalized_opac, plug_in_planning
from instances import ALL_SUCCESS, MDP, Mixture, Policy, sample_outcomes, sample_process
from instances.arithmetic import Array
from instances.families.chain import chain, success_rewards
from verify.claims import about, rate
from verify.constants import all_success

from .rate_trials import coin, loss

MOST_SAMPLES = 2**13
SEARCH = (
    "A trial doubles n until generalized OPAC, on fresh data and twice running, loses under an "
    "eighth of what the uniform policy does; it gives up at 2^13. The data are uniform and beta "
    "is large, so pessimism plays no part: this measures what the outcomes reveal. "
)

Learner = Callable[[MDP, Array, int, Generator], Policy | Mixture]
"""From the MDP to sample, the class of rewards and n, to a policy."""


def from_outcomes(mdp: MDP, rewards: Array, n: int, rng: Generator) -> Mixture:
    H = mdp.horizon
    data = sample_outcomes(mdp, coin(H), n, rng, sigma=ALL_SUCCESS)
    return generalized_opac(
        data, ALL_SUCCESS, classes=rewards, beta=100 * n * 2**H, eta=2.0**-H, iterations=30
    ).policy


def from_steps(mdp: MDP, _: Array, n: int, rng: Generator) -> Policy:
    return plug_in_planning(sample_process(mdp, coin(mdp.horizon), n, rng))


def samples_needed(rewards: Array, rng: Generator, learner: Learner = from_outcomes) -> float:
    """Return the first n at which the learner succeeds, and does again at 2 n.

    The true reward is drawn from `rewards`. The search starts at random between 1 and 2, so that
    its mean does not move in steps.
    """
    mdp = chain(rewards[rng.integers(len(rewards)), :, 0])
    target = loss(mdp, coin(mdp.horizon), ALL_SUCCESS) / 8

    def succeeds(size: float) -> bool:
        return loss(mdp, learner(mdp, rewards, int(size), rng), ALL_SUCCESS) <= target

    size = 2 ** rng.random()
    while size < MOST_SAMPLES:
        if not succeeds(size):
            size *= 2
        elif not succeeds(2 * size):
            size *= 4
        else:
            return int(size)
    return MOST_SAMPLES


def family(strings: int) -> Array:
    """Return the rewards of Theorem 5's family, at the H for which there are so many."""
    return success_rewards(strings.bit_length() - 1, 0)


def minimax_samples(strings: int) -> float:
    """Return the least n at which the exact minimax risk is below 1/2."""
    H = strings.bit_length() - 1
    return next(n for n in range(2 * strings) if all_success.minimax_risk(H, n) * 2 < 1)


@about(
    "opac/theorem-5/rate-h",
    r"n = \Omega(2^H)",
    reading="Theorem 5's family for H from 3 to 7. " + SEARCH + "The slope is in 2^H. Theorem 5 "
    "bounds it below for every learner, and the level, twice 2^H, above.",
    ours=True,
)
@rate(
    "2^H",
    [8, 32, 128],
    slope=1,
    level=lambda N: 2 * N,
    repeats=30,
    measured="samples needed",
    references={"minimax risk 1/2": minimax_samples, "Theorem 5": lambda N: N / 4},
    quick=False,
)
def exponential(strings: int, _: None, rng: Generator) -> float:
    """The samples needed grow as 2^H, with beta = 100 n 2^H, eta = 2^-H and K = 30."""
    return samples_needed(family(strings), rng)


# The rewards are 0 or 1, so that one trajectory shows the right action at every step.
@exponential.twin(error_range=(1, 1))
def process_rewards(strings: int, _: None, rng: Generator) -> float:
    """Each step's reward is seen."""
    return samples_needed(family(strings), rng, from_steps)


@exponential.twin
def unreliable_steps(strings: int, _: None, rng: Generator) -> float:
    """The right action succeeds four times in five, so one trajectory in 2.5^H does."""
    return samples_needed(0.8 * family(strings), rng)
