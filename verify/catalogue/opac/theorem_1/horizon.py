"""Theorem 1's rate in H, and Remark 2's price of outcome labels against step rewards."""

import math
from typing import Any

from numpy.random import Generator

from algorithms import opac
from instances import sample_process
from instances.experience.sampling import noise_free, summed_coins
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
)

N, HORIZONS = 1_000, [2, 4, 8, 16]
BOUND = {PRINTED: lambda H: bound(N, H, 2)}


def loss_range(H: int, gap: float) -> tuple[float, float]:
    """A wrong action costs the gap, at each step."""
    return 0, H * gap


def from_outcomes(H: int, gap: float, rng: Generator, factor: float = 4, **options: Any) -> float:
    return opac_loss(*random_chain(H, gap, rng), N, rng, **tuned(N, H, factor=factor) | options)


def from_steps(H: int, gap: float, rng: Generator) -> float:
    mdp, mu = random_chain(H, gap, rng)
    return loss(mdp, opac(sample_process(mdp, mu, N, rng), **tuned(N, H, factor=4 * H)).policy)


@about(
    "opac/theorem-1/rate-h",
    STATEMENT,
    reading="Theorem 2's chain and label at n = 1,000, at the worst of the gaps 1/2, 1/4, ..., "
    "1/128. The level is the theorem's bound with constant 1. Two-sided, as Theorem 2 suggests. "
    "The data cover every action, so this does not test pessimism.",
    ours=True,
)
@rate(
    "H",
    HORIZONS,
    slope=2,
    level=lambda H: bound(N, H, 2),
    instances=GAPS[:7],
    repeats=40,
    error_range=loss_range,
    quick=False,
    references=minimax_curves(lambda H: (N, H)) | BOUND,
)
def outcome_labels(H: int, gap: float, rng: Generator) -> float:
    """OPAC's error grows as H^2, with 4 times the paper's beta, eta = 1/4 and K = 10 sqrt n."""
    return from_outcomes(H, gap, rng)


@outcome_labels.diagnostic(repeats=3)
def paper_parameters(H: int, gap: float, rng: Generator) -> float:
    """beta = 2 sqrt((C + 1) n) / H, eta = H sqrt(K / (8 ln A)) and K = n."""
    return opac_loss(*random_chain(H, gap, rng), N, rng)


@outcome_labels.diagnostic(repeats=1)
def paper_parameters_without_noise(H: int, gap: float, rng: Generator) -> float:
    """The paper's parameters have this slope built in, whatever the labels."""
    return opac_loss(*random_chain(H, gap, rng), N, rng, labels=noise_free)


@outcome_labels.diagnostic(repeats=5)
def sum_of_step_rewards(H: int, gap: float, rng: Generator) -> float:
    """A label that adds up Bernoulli rewards has less variance; beta is sqrt H times larger."""
    return from_outcomes(H, gap, rng, 4 * math.sqrt(H), labels=summed_coins)


@outcome_labels.twin
def process_rewards(H: int, gap: float, rng: Generator) -> float:
    """Each step's reward is seen, so the second factor of H is missing."""
    return from_steps(H, gap, rng)


@outcome_labels.twin
def ten_iterations(H: int, gap: float, rng: Generator) -> float:
    """Too few iterations leave a floor, which grows more slowly than H^2."""
    return from_outcomes(H, gap, rng, iterations=10)


@about(
    "opac/theorem-1/process/rate-h",
    r"J(\pi^\star) - J(\bar\pi) = \widetilde O\left(H\sqrt{C_{sa}(\pi^\star)/n}\right)",
    reading="Our statement for the same chain with Bernoulli step rewards, where there are no "
    "transitions to learn. It is one factor of H below Theorem 1, as the paper says; Remark 2's "
    "H^3 / eps^2 is the worst case over transitions. Two-sided.",
    ours=True,
)
@rate(
    "H",
    HORIZONS,
    slope=1,
    level=lambda H: bound(N, H, 2) / H,
    instances=GAPS[:7],
    repeats=40,
    error_range=loss_range,
    quick=False,
    references=BOUND,
)
def process_supervision(H: int, gap: float, rng: Generator) -> float:
    """With step rewards the error grows as H, with 4 H times the paper's beta."""
    return from_steps(H, gap, rng)


@process_supervision.twin
def outcome_supervision(H: int, gap: float, rng: Generator) -> float:
    """Only the outcome is seen."""
    return from_outcomes(H, gap, rng)
