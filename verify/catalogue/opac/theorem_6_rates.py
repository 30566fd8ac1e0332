"""Theorem 6's rates: generalized OPAC with tabular critics and a finite class of rewards."""

import functools
import math

import numpy as np
from numpy.random import Generator

from algorithms import generalized_opac
from instances import ALL_SUCCESS, MDP, Policy, sample_outcomes
from instances.arithmetic import Array
from instances.families.chain import chain, gated_rewards
from verify.claims import about, rate

from .rate_trials import (
    HALFWAY,
    RING,
    coin,
    decoy_ring,
    halvings,
    loss,
    ring_coverage,
    ring_kappa,
    ring_rewards,
    shy_behaviour,
    with_rivals,
)
from .theorem_5_rates import SEARCH, samples_needed

STATEMENT = (
    r"J(\pi^\star) - J(\bar\pi)"
    r" = \widetilde O\left(V_{\max}^2 L\sqrt{\kappa H^2 C_{sa}(\pi^\star)/n}\right)"
)
EQ_17 = (
    r"J(\pi^\star) - J(\bar\pi) \le \widetilde O\left(V_{\max}^2 L\sqrt{\frac{\kappa H^2"
    r" C_{sa}(\pi^\star)}{n}} + V_{\max}^2 L\sqrt{\frac{\chi H^4}{n}}"
    r" + V_{\max}H\sqrt{\frac{\log|\mathcal A|}{K}}\right)"
)
RING_GAPS, V_MAX, CHI = halvings(1, 5), 3 / 2, 4


def ring_loss(n: int, gap: float, rng: Generator, *, pessimism: float = 1) -> float:
    """Return the loss on the ring with the beta of Appendix G.4, Lemma 8's eta and K = n."""
    mdp, V = decoy_ring(gap), V_MAX
    (H, _, A), kappa, C = mdp.shape, ring_kappa(n, gap, RING_GAPS), ring_coverage(n, gap, HALFWAY)
    Phi = V * math.sqrt(kappa * H * C) + V * math.sqrt(CHI * H**3) + math.sqrt(H * C)
    learned = generalized_opac(
        sample_outcomes(mdp, shy_behaviour(n), n, rng, sigma=HALFWAY),
        HALFWAY,
        classes=ring_rewards(RING_GAPS),
        beta=Phi / math.sqrt(H * V**2 / n),
        eta=V * math.sqrt(n / (8 * math.log(A))),
        iterations=n,
        pessimism=pessimism,
    )
    return loss(mdp, learned.policy, HALFWAY)


def actor_term(n: int) -> float:
    """Return the third term of Eq 17 on the ring, at K = n."""
    return V_MAX * 2 * math.sqrt(math.log(3) / n)


def eq_17(n: int) -> float:
    """Return the printed bound on the ring at its widest gap, with constant 1."""
    H, gap = 2, RING_GAPS[0]
    kappa, C = ring_kappa(n, gap, RING_GAPS), ring_coverage(n, gap, HALFWAY)
    return V_MAX**2 * (math.sqrt(kappa * H**2 * C / n) + math.sqrt(CHI * H**4 / n)) + actor_term(n)


@about(
    "opac/theorem-6/as-printed/rate-n",
    EQ_17,
    reading=RING + "sigma(u, v) = (u + v + u v) / 2, extended beyond rewards in [0, 1] so that all "
    "of Assumption 4 holds with L = 1; V_max = 3/2, and chi is at most 4 whatever rewards it "
    "ranges over. The class has both signs of every gap, each with a rival in which the decoy is "
    "the best last action by 1/32. Critics are tabular, so Assumptions 1 to 3 hold with no error, "
    "though the proof counts a finite class. beta is at the true kappa and C and at chi = 4, with "
    "the hidden constants and logarithms of Phi and of the slack set to 1. The paper leaves K "
    "open; it is n, as in Theorem 3. The level is the bound's third term alone. Two-sided: this "
    "eta and K alone cost a multiple of 1 / sqrt n, so the slope says that the data and the "
    "decoys cost no more.",
)
@rate(
    "n",
    [256, 1024, 4096, 16384],
    slope=-1 / 2,
    level=actor_term,
    instances=RING_GAPS,
    repeats=10,
    quick=False,
    references={"Theorem 6, constant 1": eq_17},
)
def as_printed(n: int, gap: float, rng: Generator) -> float:
    """The error falls as 1 / sqrt n with the paper's beta, Lemma 8's eta and K = n."""
    return ring_loss(n, gap, rng)


@as_printed.twin
def without_pessimism(n: int, gap: float, rng: Generator) -> float:
    """Eq 16 without its first term."""
    return ring_loss(n, gap, rng, pessimism=0)


@as_printed.twin
def at_the_cube_root_rate(n: int, gap: float, rng: Generator) -> float:
    """The same rules on n^(2/3) trajectories, which gives the exponent -1/3."""
    return ring_loss(round(n ** (2 / 3)), gap, rng)


def random_strings(H: int, wrong: float, rng: Generator) -> Array:
    """Return 16 rewards that pay 1 for a random action at each step and `wrong` for the other."""
    is_best = np.eye(2, dtype=bool)[rng.integers(2, size=(16, H, 1))]
    return np.where(is_best, 1.0, wrong)


@about(
    "opac/theorem-6/rate-h",
    r"n = \widetilde O\left(\kappa H^2 C_{sa}(\pi^\star)\log|\mathcal R| / \varepsilon^2\right)",
    reading="Theorem 5's chain with a reward of 1 - 1/H for the wrong action, so that kappa stays "
    "bounded. The class is 16 of the 2^H rewards, drawn at random, which lets H grow until a "
    "polynomial and an exponential part. " + SEARCH + "The prediction is H^2; chi's term in the "
    "theorem allows more. The level is ours. One-sided.",
    ours=True,
)
@rate(
    "H",
    [4, 8, 16, 32],
    slope=2,
    level=lambda H: 6 * H**2,
    repeats=20,
    one_sided=True,
    measured="samples needed",
    quick=False,
)
def bounded_kappa(H: int, _: None, rng: Generator) -> float:
    """With kappa bounded the samples needed are polynomial in H.

    Here beta = 100 n 2^H, eta = 2^-H and K = 30.
    """
    return samples_needed(random_strings(H, 1 - 1 / H, rng), rng)


@bounded_kappa.twin
def exponential_kappa(H: int, _: None, rng: Generator) -> float:
    """The wrong action has reward 0, so one trajectory in 2^H succeeds."""
    return samples_needed(random_strings(H, 0, rng), rng)


@bounded_kappa.twin
def slowly_exponential(H: int, _: None, rng: Generator) -> float:
    """The wrong action has reward 1/4, so one trajectory in 1.6^H succeeds."""
    return samples_needed(random_strings(H, 1 / 4, rng), rng)


SHORT, LONG, N = 3, 9, 16_000
GAPS, KAPPA_GAPS = halvings(1, 9), halvings(2, 8)


def tuned_loss(
    mdp: MDP, mu: Policy, rewards: Array, n: int, kappa: int, rng: Generator, **options: float
) -> float:
    """Return the loss with beta = sqrt(kappa n) and K = max(100, 4 sqrt n)."""
    data = sample_outcomes(mdp, mu, n, rng, sigma=ALL_SUCCESS)
    beta, K = math.sqrt(kappa * n), max(100, round(4 * math.sqrt(n)))
    learned = generalized_opac(
        data, ALL_SUCCESS, classes=rewards, beta=beta, iterations=K, **options
    )
    return loss(mdp, learned.policy, ALL_SUCCESS)


@functools.cache
def gated_family(H: int, kappa: int, gaps: tuple[float, ...]) -> tuple[list[MDP], Array]:
    """Return the chains at both signs of each gap in turn, and the class of all their rewards."""
    rewards = np.concatenate([gated_rewards(H, kappa.bit_length() - 1, gap) for gap in gaps])
    return [chain(r[:, 0]) for r in rewards], rewards


@functools.cache
def decoy_family() -> tuple[list[MDP], Array]:
    """Return the same at kappa = 4 with a decoy that pays 1/4, and a rival to each reward."""
    _, plain = gated_family(SHORT, 4, GAPS)
    true = np.pad(plain, ((0, 0), (0, 0), (0, 0), (0, 1)), constant_values=1 / 4)
    return [chain(r[:, 0]) for r in true], with_rivals(true)


def among_decoys(n: int, gap: float, rng: Generator, *, pessimism: float = 1) -> float:
    chains, rewards = decoy_family()
    mu = Policy([[[1 / 2, 1 / 2, 0]]] * (SHORT - 1) + [[[1 / 2 - 2 / n, 1 / 2 - 2 / n, 4 / n]]])
    mdp = chains[2 * GAPS.index(gap) + rng.integers(2)]
    return tuned_loss(mdp, mu, rewards, n, 4, rng, eta=0.05, pessimism=pessimism)


def behind_gates(n: int, kappa: int, gap: float, rng: Generator) -> float:
    chains, rewards = gated_family(LONG, kappa, KAPPA_GAPS)
    mdp = chains[2 * KAPPA_GAPS.index(gap) + rng.integers(2)]
    return tuned_loss(mdp, coin(LONG), rewards, n, kappa, rng, eta=0.01 / kappa)


def kappa_term(H: int, n: int, kappa: int) -> float:
    return H * math.sqrt(2 * kappa / n)


@about(
    "opac/theorem-6/rate-n",
    STATEMENT,
    reading="All-success on a chain of 3 steps whose first two can end the run, so kappa = 4. The "
    "last has a gap from a fixed grid, and a decoy that pays 1/4 and that the data take with "
    "probability 4/n. The class has both signs of every gap, each with a rival in which the decoy "
    "is the best by 1/32. The level is ours, sqrt(kappa / n): the theorem's term in kappa without "
    "H sqrt C. Two-sided, as for any parametric model.",
    ours=True,
)
@rate(
    "n",
    [250, 8_000, 256_000],
    slope=-1 / 2,
    level=lambda n: math.sqrt(4 / n),
    instances=GAPS,
    repeats=30,
    quick=False,
    references={"Theorem 6, term in kappa": lambda n: kappa_term(SHORT, n, 4)},
)
def in_n(n: int, gap: float, rng: Generator) -> float:
    """The error falls as 1 / sqrt n.

    Here beta = sqrt(kappa n), eta = 1/20 and K = max(100, 4 sqrt n).
    """
    return among_decoys(n, gap, rng)


@in_n.twin
def no_pessimism(n: int, gap: float, rng: Generator) -> float:
    """Eq 16 without its first term."""
    return among_decoys(n, gap, rng, pessimism=0)


@in_n.twin
def square_root_of_the_data(n: int, gap: float, rng: Generator) -> float:
    """Only sqrt n trajectories."""
    return among_decoys(math.isqrt(n), gap, rng)


@in_n.twin
def two_thirds_power_of_the_data(n: int, gap: float, rng: Generator) -> float:
    """Only n^(2/3) trajectories, which gives the exponent -1/3."""
    return among_decoys(round(n ** (2 / 3)), gap, rng)


@about(
    "opac/theorem-6/rate-kappa",
    STATEMENT,
    reading="All-success on a chain of 9 steps at n = 16,000, with 0 to 8 steps that can end the "
    "run: kappa is 1 to 256 while H, C and the optimal value stay as they are. The data are "
    "uniform, so this does not test pessimism. Two-sided, since n / kappa samples see the last "
    "step. The level is ours, sqrt(kappa / n) / 2.",
    ours=True,
)
@rate(
    "kappa",
    [1, 16, 256],
    slope=1 / 2,
    level=lambda kappa: math.sqrt(kappa / N) / 2,
    instances=KAPPA_GAPS,
    repeats=50,
    quick=False,
    references={"Theorem 6, term in kappa": lambda kappa: kappa_term(LONG, N, kappa)},
)
def in_kappa(kappa: int, gap: float, rng: Generator) -> float:
    """The error grows as sqrt kappa.

    Here beta = sqrt(kappa n), eta = 0.01 / kappa and K = max(100, 4 sqrt n).
    """
    return behind_gates(N, kappa, gap, rng)


@in_kappa.twin
def data_divided_by_kappa(kappa: int, gap: float, rng: Generator) -> float:
    """Only n / kappa trajectories, so that kappa counts twice."""
    return behind_gates(N // kappa, kappa, gap, rng)
