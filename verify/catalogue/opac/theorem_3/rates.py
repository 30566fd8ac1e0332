"""Theorem 3's rates: under the paper's parameters on a ring, and tuned on Theorem 2's chain."""

import functools
import math
from dataclasses import replace
from typing import Any

from numpy.random import Generator

from algorithms import preference_opac
from instances import sample_preferences
from instances.arithmetic import as_written
from instances.families.chain import gap_chain
from verify.claims import about, rate
from verify.constants import btl

from ..rate_trials import RING, coin, decoy_ring, halvings, loss, ring_coverage, shy_behaviour

STATEMENT = (
    r"J(\pi^\star) - J(\bar\pi) = \widetilde O\left(\sqrt{1 + 1/\alpha_C}\left[H^2\sqrt{C_{sa}/n}"
    r" + \sqrt{c_C H C_{sa}/n}\right]\right)"
)
HORIZON, N_FOR_H, N_FOR_GAMMA = 3, 4_000, 16_000
PRINTED = "Theorem 3, constant 1"
COVERED = "The data are uniform, so this does not test pessimism. "


def printed(n: int, H: int, gamma: float) -> float:
    """Return the theorem's bound at C = 2, with constant 1 and no logarithms."""
    constants = btl.values(as_written(gamma), H)
    alpha, c = (constants[name].value.approximate() for name in ("alpha_C", "c_C"))
    return math.sqrt(1 + 1 / alpha) * (H**2 * math.sqrt(2 / n) + math.sqrt(2 * c * H / n))


def ring_loss(n: int, gap: float, rng: Generator, *, pessimism: float = 1) -> float:
    """Return the loss on the ring with the learner's defaults, which are the paper's rules."""
    mdp, C = decoy_ring(gap), ring_coverage(n, gap)
    data = sample_preferences(mdp, shy_behaviour(n), n, rng, gamma=1)
    return loss(mdp, preference_opac(data, 1, concentrability=C, pessimism=pessimism).policy)


@about(
    "opac/theorem-3/as-printed/rate-n",
    STATEMENT,
    reading=RING + "gamma = 1. The classes are tabular, so Assumptions 1 to 3 hold with no error, "
    "though the proof counts finite ones. beta is that of Appendix D.2 at the true C, alpha_C and "
    "c_C. The paper gives its slack, (H^3 + c_C) / n, up to constants and logarithms, which we "
    "set to 1. The level is the bound's first term alone, at C = 2 and without its factor in "
    "alpha_C. Two-sided: this eta and K alone cost a multiple of 1 / sqrt n, so the slope says "
    "that the data and the decoys cost no more.",
)
@rate(
    "n",
    [128, 512, 2048, 8192],
    slope=-1 / 2,
    level=lambda n: 4 * math.sqrt(2 / n),
    instances=halvings(0, 4),
    repeats=10,
    quick=False,
    references={PRINTED: lambda n: printed(n, 2, 1)},
)
def as_printed(n: int, gap: float, rng: Generator) -> float:
    """The error falls as 1 / sqrt n with the paper's beta, Lemma 8's eta and K = n."""
    return ring_loss(n, gap, rng)


@as_printed.twin
def without_pessimism(n: int, gap: float, rng: Generator) -> float:
    """Eq 10 without its first term."""
    return ring_loss(n, gap, rng, pessimism=0)


@as_printed.twin
def at_the_cube_root_rate(n: int, gap: float, rng: Generator) -> float:
    """The same rules on n^(2/3) comparisons, which gives the exponent -1/3."""
    return ring_loss(round(n ** (2 / 3)), gap, rng)


def level(n: int, H: int, gamma: float) -> float:
    """Return half of H standard errors of a fitted gap, each sqrt(8 / n) / gamma near a tie."""
    return H * math.sqrt(8 / n) / gamma / 2


def tuned(n: int, gamma: float) -> dict[str, Any]:
    beta = 8 * math.sqrt(3 * n) / gamma
    return {
        "beta": beta,
        "eta": 16 / (beta * gamma**2),
        "iterations": max(100, round(2 * math.sqrt(n))),
    }


_chain = functools.cache(gap_chain)


def chain_loss(
    n: int, H: int, gamma: float, gap: float, rng: Generator, *, swapped: bool = False
) -> float:
    """Return the tuned learner's loss on Theorem 2's chain, with random best actions."""
    mdp = _chain(tuple(rng.integers(2, size=H).tolist()), gap)
    data = sample_preferences(mdp, coin(H), n, rng, gamma=gamma)
    data = replace(data, first=data.second, second=data.first) if swapped else data
    return loss(mdp, preference_opac(data, gamma, **tuned(n, gamma)).policy)


@about(
    "opac/theorem-3/rate-n",
    STATEMENT,
    reading="Theorem 2's chain at H = 3 and gamma = 1. " + COVERED + "The printed bound is too "
    "loose to serve as a level, so the level is ours: H sqrt(2 / n) / gamma. Two-sided, as for "
    "any parametric model.",
    ours=True,
)
@rate(
    "n",
    [250, 8_000, 256_000],
    slope=-1 / 2,
    level=lambda n: level(n, HORIZON, 1),
    instances=halvings(1, 9),
    repeats=20,
    references={PRINTED: lambda n: printed(n, HORIZON, 1)},
)
def tuned_opac(n: int, gap: float, rng: Generator) -> float:
    """The error falls as 1 / sqrt n.

    Here beta = 8 sqrt(3 n), eta = 16 / beta and K = max(100, 2 sqrt n).
    """
    return chain_loss(n, HORIZON, 1, gap, rng)


@tuned_opac.twin
def square_root_of_the_data(n: int, gap: float, rng: Generator) -> float:
    """Only sqrt n comparisons."""
    return chain_loss(math.isqrt(n), HORIZON, 1, gap, rng)


@tuned_opac.twin
def two_thirds_power_of_the_data(n: int, gap: float, rng: Generator) -> float:
    """Only n^(2/3) comparisons, which gives the exponent -1/3."""
    return chain_loss(round(n ** (2 / 3)), HORIZON, 1, gap, rng)


@tuned_opac.twin
def preferences_reversed(n: int, gap: float, rng: Generator) -> float:
    """Each winner is read as the loser."""
    return chain_loss(n, HORIZON, 1, gap, rng, swapped=True)


def over_ten_steps(H: int, gamma: float, gap: float, rng: Generator) -> float:
    """Return the mean loss of 10 / H runs, since a short chain is cheap and its loss noisy."""
    runs = 10 // H
    return sum(chain_loss(N_FOR_H, H, gamma, gap, rng) for _ in range(runs)) / runs


@about(
    "opac/theorem-3/rate-h",
    r"J(\pi^\star) - J(\bar\pi) \approx \frac{H}{\gamma\sqrt n}",
    reading="Our measurement on the chain, at gamma = 1 and n = 4,000. " + COVERED + "The printed "
    "bound grows exponentially in H through alpha_C, which is set by comparisons at the ends of "
    "the range; the hard instances here have nearly tied returns. An upper bound is not refuted "
    "by that. Two-sided.",
    ours=True,
)
@rate(
    "H",
    [1, 2, 5],
    slope=1,
    level=lambda H: level(N_FOR_H, H, 1),
    instances=halvings(3, 6),
    repeats=50,
    quick=False,
    references={PRINTED: lambda H: printed(N_FOR_H, H, 1)},
)
def in_the_horizon(H: int, gap: float, rng: Generator) -> float:
    """The error grows as H, with the same tuned parameters."""
    return over_ten_steps(H, 1, gap, rng)


@in_the_horizon.twin
def comparisons_of_mean_rewards(H: int, gap: float, rng: Generator) -> float:
    """The judge compares R / H, so gamma is 1 / H and the second factor of H returns."""
    return over_ten_steps(H, 1 / H, gap, rng)


@about(
    "opac/theorem-3/rate-gamma",
    r"J(\pi^\star) - J(\bar\pi) \approx \frac{H}{\gamma\sqrt n}",
    reading="Our measurement on the chain, at H = 3 and n = 16,000. " + COVERED + "The printed "
    "bound is least near gamma H = 2.4 and exponential beyond, while the error keeps falling. "
    "Two-sided.",
    ours=True,
)
@rate(
    "gamma",
    [1 / 16, 1 / 4, 1, 4],
    slope=-1,
    level=lambda gamma: level(N_FOR_GAMMA, HORIZON, gamma),
    instances=halvings(1, 9),
    repeats=15,
    quick=False,
    references={PRINTED: lambda gamma: printed(N_FOR_GAMMA, HORIZON, gamma)},
)
def in_gamma(gamma: float, gap: float, rng: Generator) -> float:
    """A sharper judge helps in proportion, with the tuned beta and eta each divided by gamma."""
    return chain_loss(N_FOR_GAMMA, HORIZON, gamma, gap, rng)


@in_gamma.twin
def gamma_has_no_effect(gamma: float, gap: float, rng: Generator) -> float:
    """The judge stays at gamma = 1/2."""
    return chain_loss(N_FOR_GAMMA, HORIZON, 0.5, gap, rng)
