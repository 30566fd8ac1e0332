"""Theorem 1's dependence on the concentrability and on the number of iterations."""

import functools
import math

from numpy.random import Generator

from algorithms import behaviour_cloning, opac
from algorithms.hedge import default_temperature
from instances import MDP, Policy, sample_outcomes
from instances.families.chain import gap_chain
from verify.claims import about, rate

from . import GAPS, PRINTED, STATEMENT, bound, exact_data, loss, opac_loss, tuned

H, N = 4, 64_000


def rare_optimum(C: int, gap: float) -> tuple[MDP, Policy]:
    return gap_chain([0] * H, gap), Policy([[[1 / C, 1 - 1 / C]]] * H)


@about(
    "opac/theorem-1/rate-c",
    STATEMENT,
    reading="The chain at H = 4 and n = 64,000, where the data take the best action with "
    "probability 1/C. The level is the theorem's bound with constant 1. Two-sided, since the best "
    "action has n / C samples. The data cover every action, so this does not test pessimism.",
    ours=True,
)
@rate(
    "C",
    [4, 20, 100, 500],
    slope=1 / 2,
    level=lambda C: bound(N, H, C),
    instances=GAPS[:8],
    repeats=30,
    references={PRINTED: lambda C: bound(N, H, C)},
    quick=False,
)
def tuned_opac(C: int, gap: float, rng: Generator) -> float:
    """OPAC's error grows as sqrt C, with 4 times the paper's beta, eta = 1/4 and K = 10 sqrt n."""
    return opac_loss(*rare_optimum(C, gap), N, rng, **tuned(N, H, C))


@tuned_opac.twin
def beta_that_ignores_c(C: int, gap: float, rng: Generator) -> float:
    """The paper's beta for C = 1: pessimism then costs C / beta."""
    return opac_loss(*rare_optimum(C, gap), N, rng, **tuned(N, H, 1, factor=1))


@tuned_opac.twin
def cloning(C: int, gap: float, rng: Generator) -> float:
    """Behaviour cloning."""
    mdp, mu = rare_optimum(C, gap)
    return loss(mdp, behaviour_cloning(sample_outcomes(mdp, mu, N, rng)))


def no_regret(K: int) -> float:
    """Lemma 8's bound for two actions."""
    return H**2 * math.sqrt(math.log(2) / (2 * K))


@functools.cache
def actor_loss(K: int, gap: float, excess: float = 0) -> float:
    """Return the loss on exact data, with Lemma 8's eta times (K / 256)^excess."""
    mdp, mu = rare_optimum(2, gap)
    eta = default_temperature(H, K, 2) * (K / 256) ** excess
    return loss(mdp, opac(exact_data(mdp, mu), eta=eta, iterations=K).policy)


@about(
    "opac/theorem-1/rate-k",
    r"J(\pi^\star) - J(\bar\pi) = \widetilde O\left(H^2/\sqrt K\right)",
    reading="The chain at H = 4, with 2^30 trajectories and no sampling error, so that only this "
    "term is left. The error is the worst over the gaps 1/2, 1/4, ..., 1/64. The level is Lemma "
    "8's bound as printed. One-sided: a smaller eta does better here.",
)
@rate(
    "K",
    [256 * 4**k for k in range(4)],
    slope=-1 / 2,
    level=no_regret,
    references={"Lemma 8": no_regret},
    instances=GAPS[:6],
    repeats=10,
    one_sided=True,
)
def paper_temperature(K: int, gap: float, rng: Generator) -> float:
    """With the paper's beta and eta, the error falls as 1 / sqrt K."""
    return actor_loss(K, gap)


@paper_temperature.twin
def cube_root_rate(K: int, gap: float, rng: Generator) -> float:
    """eta grows as K^(2/3) from the paper's value at K = 256, so that the exponent is -1/3."""
    return actor_loss(K, gap, excess=1 / 6)


@paper_temperature.twin
def temperature_linear_in_k(K: int, gap: float, rng: Generator) -> float:
    """eta grows as K, from the paper's value at K = 256."""
    return actor_loss(K, gap, excess=1 / 2)
