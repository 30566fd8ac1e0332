"""Theorem 4.1's rate in n, with tuned parameters in place of Definition 4.2.

The paper's alpha is over a hundred times the sampling noise, and hides it. Here the noise is felt.
"""

import math
from collections.abc import Callable
from functools import cache, partial

from numpy.random import Generator

from algorithms import actor, softmax_actor, value_iteration
from algorithms.iterates import Learned
from instances import FeatureMDP, Mixture, Policy, TransitionData, sample_transitions
from instances.arithmetic import Array
from instances.families.branching import risky_arms
from verify.claims import RateClaim, about, rate
from verify.claims.rates import Trial

Learner = Callable[[TransitionData], Policy | Mixture]

IN_N = r"V^{\pi^\star} - V^{\hat\pi} = \widetilde O\left(BHd\,(H + \mathscr C)/\sqrt n\right)"
GAPS = [2.0**-j for j in range(1, 11)]
SIZES = [250 * 16**k for k in range(4)]


def tuned_actor(
    data: TransitionData, *, learner: Callable[..., Learned] = actor, alpha: float = 1 / 2
) -> Mixture:
    rounds = round(4 * math.sqrt(data.size))
    return learner(data, alpha=alpha, beta=100, eta=0.02, iterations=rounds).policy


@cache
def arms(H: int, gap: float, n: int) -> tuple[FeatureMDP, Array, float]:
    """Return the model, its design and its optimal value, which all the trials of a cell share."""
    model, design = risky_arms(H, gap, n)
    return model, design, float(model.mdp.optimal_value())


def arms_loss(H: int, n: int, gap: float, rng: Generator, learn: Learner = tuned_actor) -> float:
    model, design, best = arms(H, gap, n)
    return best - float(model.mdp.value(learn(sample_transitions(model, design, rng))))


def arms_bound(H: int, n: int) -> float:
    """Return the bound with constant 1 and no logarithm: B = sqrt 3, d = 3, coverage sqrt(2 H)."""
    return math.sqrt(3) * H * 3 * (H + math.sqrt(2 * H)) / math.sqrt(n)


def rate_in_n(H: int, *, repeats: int, quick: bool) -> Callable[[Trial], RateClaim]:
    return rate(
        "n",
        SIZES,
        slope=-1 / 2,
        level=lambda n: H / (4 * math.sqrt(n)),
        instances=GAPS,
        repeats=repeats,
        references={"Theorem 4.1, constant 1": partial(arms_bound, H)},
        quick=quick,
    )


@about(
    "ibe/theorem-4.1/rate-n",
    IN_N,
    reading="H = 2 with one-hot features: two arms survive with probability (1 +- gap) / 2, and a "
    "decoy with 0.3 and two samples. The error is the worst over the gaps 1/2 to 1/1024. The "
    "level is ours, H / (4 sqrt n). Two-sided, as for any parametric model.",
    ours=True,
)
@rate_in_n(2, repeats=20, quick=True)
def tuned(n: int, gap: float, rng: Generator) -> float:
    """The actor's error falls as 1 / sqrt n.

    Here alpha = 1/2, beta = 100, eta = 0.02 and T = 4 sqrt n.
    """
    return arms_loss(2, n, gap, rng)


@tuned.diagnostic(repeats=5)
def softmax(n: int, gap: float, rng: Generator) -> float:
    """The softmax actor, with the tuned parameters. It is closed on this MDP, which is linear."""
    return arms_loss(2, n, gap, rng, partial(tuned_actor, learner=softmax_actor))


@tuned.twin
def without_pessimism(n: int, gap: float, rng: Generator) -> float:
    """alpha = 0."""
    return arms_loss(2, n, gap, rng, partial(tuned_actor, alpha=0))


@tuned.twin
def greedy_value_iteration(n: int, gap: float, rng: Generator) -> float:
    """Least-squares value iteration."""
    return arms_loss(2, n, gap, rng, value_iteration)


@tuned.twin
def on_a_subsample(n: int, gap: float, rng: Generator) -> float:
    """It keeps only n^(2/3) samples."""
    return arms_loss(2, round(n ** (2 / 3)), gap, rng)


@about(
    "ibe/theorem-4.1/horizon-4/rate-n",
    IN_N,
    reading="The same arms at each step of H = 4. Two-sided.",
    ours=True,
)
@rate_in_n(4, repeats=20, quick=False)
def longer(n: int, gap: float, rng: Generator) -> float:
    """The rate in n holds when backups pass through several steps, with the same parameters."""
    return arms_loss(4, n, gap, rng)


@longer.twin
def no_pessimism(n: int, gap: float, rng: Generator) -> float:
    """alpha = 0."""
    return arms_loss(4, n, gap, rng, partial(tuned_actor, alpha=0))


@longer.twin
def fewer_samples(n: int, gap: float, rng: Generator) -> float:
    """It keeps only n^(2/3) samples."""
    return arms_loss(4, round(n ** (2 / 3)), gap, rng)
