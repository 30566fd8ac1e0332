"""Theorem 1's rate in n, with parameters that we tuned."""

import math
from typing import Any

from numpy.random import Generator

from algorithms import plug_in_planning
from instances import MDP, Policy, sample_outcomes
from instances.experience.sampling import noise_free
from instances.families.branching import ring, with_a_trap
from instances.families.chain import with_decoys
from verify.claims import about, rate

from . import (
    GAPS,
    PRINTED,
    STATEMENT,
    bound,
    loss,
    minimax_curves,
    opac_loss,
    random_chain,
    tuned,
    two_thirds_power,
    worst_risk,
)

H, DECADES = 4, [250 * 10**k for k in range(4)]
BOUND, RING_BOUND = {PRINTED: lambda n: bound(n, H, 2)}, {PRINTED: lambda n: bound(n, H, 4)}


MINIMAX = minimax_curves(lambda n: (n, H))


def decoy_chain(n: int, gap: float, rng: Generator) -> tuple[MDP, Policy]:
    return with_decoys(random_chain(H, gap, rng)[0], 2, rarity=1 / n)


def among_decoys(n: int, gap: float, rng: Generator, **options: Any) -> float:
    return opac_loss(*decoy_chain(n, gap, rng), n, rng, **tuned(n, H, factor=1) | options)


@about(
    "opac/theorem-1/rate-n",
    STATEMENT,
    reading="Theorem 2's chain at H = 4, with labels H Bernoulli(R / H) and two decoy actions of "
    "reward 0 that the data take with probability 1/n each, so that pessimism matters. The error "
    "is the worst over the gaps 1/2, 1/4, ..., 1/512. The level is the theorem's bound with "
    "constant 1 and no logarithms. Theorem 2 makes the claim two-sided.",
    ours=True,
)
@rate(
    "n",
    DECADES,
    slope=-1 / 2,
    level=lambda n: bound(n, H, 2),
    instances=GAPS,
    repeats=15,
    references=MINIMAX | BOUND,
    quick=False,
)
def tuned_opac(n: int, gap: float, rng: Generator) -> float:
    """OPAC's error falls as 1 / sqrt n, with the paper's beta, eta = 1/4 and K = 10 sqrt n."""
    return among_decoys(n, gap, rng)


@tuned_opac.diagnostic(repeats=1)
def noise_free_labels(n: int, gap: float, rng: Generator) -> float:
    """The part of the error that the parameters, and not the noise, put there."""
    return among_decoys(n, gap, rng, labels=noise_free)


@tuned_opac.twin
def without_pessimism(n: int, gap: float, rng: Generator) -> float:
    """Eq 4 without its first term."""
    return among_decoys(n, gap, rng, pessimism=0)


@tuned_opac.twin
def cube_root_rate(n: int, gap: float, rng: Generator) -> float:
    """The same experiment with n^(2/3) in place of n, so that the exponent is -1/3."""
    return among_decoys(two_thirds_power(n), gap, rng)


@tuned_opac.twin
def square_root_of_the_data(n: int, gap: float, rng: Generator) -> float:
    """OPAC given only sqrt n trajectories."""
    return among_decoys(math.isqrt(n), gap, rng)


@tuned_opac.twin
def uniform_policy(n: int, gap: float, rng: Generator) -> float:
    """A coin between the two real actions, which ignores the data."""
    return loss(*random_chain(H, gap, rng))


@about(
    "opac/theorem-1/minimax/rate-n",
    r"\max_\Delta \mathbb{E}\left[J(\pi^\star) - J(\bar\pi)\right] \le 2 \max_\Delta"
    r" \text{(Bayes risk of Theorem 2's family)}",
    reading="Our statement. Theorem 2's chain at H = 4, at the worst gap of the same grid on both "
    "sides. The level is twice Assouad's lower bound on the Bayes risk. At Theorem 2's own gap "
    "even a coin is within 7% of that bound, so the comparison there could not fail. The data "
    "cover every action, so this does not test pessimism.",
    ours=True,
)
@rate(
    "n",
    DECADES,
    slope=-1 / 2,
    level=lambda n: 2 * worst_risk("lower", n, H),
    instances=GAPS,
    repeats=50,
    references=MINIMAX | BOUND,
    quick=False,
)
def near_minimax(n: int, gap: float, rng: Generator) -> float:
    """Tuned OPAC is within twice the Bayes risk.

    Here beta is 4 times the paper's, eta = 1/4 and K = 10 sqrt n.
    """
    return opac_loss(*random_chain(H, gap, rng), n, rng, **tuned(n, H))


@near_minimax.diagnostic(repeats=2, points=DECADES[:3])
def with_the_papers_parameters(n: int, gap: float, rng: Generator) -> float:
    """beta = 2 sqrt((C + 1) n) / H, eta = H sqrt(K / (8 ln A)) and K = n."""
    return opac_loss(*random_chain(H, gap, rng), n, rng)


@near_minimax.twin
def a_sixteenth_of_the_data(n: int, gap: float, rng: Generator) -> float:
    """The right slope at the wrong level."""
    return opac_loss(*random_chain(H, gap, rng), n // 16, rng, **tuned(n // 16, H))


def ring_level(n: int) -> float:
    """Return a quarter of the theorem's bound, which is tight enough to rule out n^(-1/3)."""
    return bound(n, H, 4) / 4


def on_the_ring(mdp: MDP, mu: Policy, n: int, rng: Generator, **options: Any) -> float:
    return opac_loss(mdp, mu, n, rng, **tuned(n, H, 4) | options)


@about(
    "opac/theorem-1/stochastic/rate-n",
    STATEMENT,
    reading="Three states and H = 4; the better action raises both the reward and the chance of a "
    "rich state. The data are uniform, so this does not test pessimism. C is taken as 4, and the "
    "level is a quarter of the theorem's bound with constant 1. Two-sided.",
    ours=True,
)
@rate(
    "n",
    DECADES,
    slope=-1 / 2,
    level=ring_level,
    instances=GAPS,
    repeats=10,
    references=RING_BOUND,
    quick=False,
)
def stochastic(n: int, gap: float, rng: Generator) -> float:
    """The rate holds with random transitions.

    Here beta is 4 times the paper's, eta = 1/4 and K = 10 sqrt n.
    """
    return on_the_ring(ring(H, 2 * gap), Policy.uniform(H, 3, 2), n, rng)


@stochastic.twin
def two_thirds_power_of_the_data(n: int, gap: float, rng: Generator) -> float:
    """OPAC given only n^(2/3) trajectories, so that the exponent is -1/3."""
    return on_the_ring(ring(H, 2 * gap), Policy.uniform(H, 3, 2), two_thirds_power(n), rng)


@stochastic.twin
def fixed_number_of_iterations(n: int, gap: float, rng: Generator) -> float:
    """K stays at 20, which leaves a floor."""
    return on_the_ring(ring(H, 2 * gap), Policy.uniform(H, 3, 2), n, rng, iterations=20)


@about(
    "opac/theorem-1/partial-coverage/rate-n",
    STATEMENT,
    reading="The same three states, with an action and a trap state that the data never show, so "
    "that only policies which avoid them have a finite C. The level is the same. Two-sided. "
    "Without its first term Eq 4 leaves an unseen pair's value open, so the controls are learners "
    "that settle it hopefully.",
    ours=True,
)
@rate(
    "n",
    DECADES,
    slope=-1 / 2,
    level=ring_level,
    instances=GAPS,
    repeats=10,
    references=RING_BOUND,
    quick=False,
)
def partial_coverage(n: int, gap: float, rng: Generator) -> float:
    """It holds when the data cover the optimal policy but not all: the same parameters."""
    return on_the_ring(*with_a_trap(ring(H, 2 * gap)), n, rng)


@partial_coverage.twin
def two_thirds_power_of_the_log(n: int, gap: float, rng: Generator) -> float:
    """OPAC given only n^(2/3) trajectories, so that the exponent is -1/3."""
    return on_the_ring(*with_a_trap(ring(H, 2 * gap)), two_thirds_power(n), rng)


@partial_coverage.twin
def optimism(n: int, gap: float, rng: Generator) -> float:
    """The first term of Eq 4 has the wrong sign."""
    return on_the_ring(*with_a_trap(ring(H, 2 * gap)), n, rng, pessimism=-1)


@partial_coverage.twin
def plug_in(n: int, gap: float, rng: Generator) -> float:
    """Planning in the fitted model, where an unseen pair pays 1/2 and leads anywhere."""
    mdp, mu = with_a_trap(ring(H, 2 * gap))
    return loss(mdp, plug_in_planning(sample_outcomes(mdp, mu, n, rng)))
