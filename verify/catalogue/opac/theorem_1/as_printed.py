"""Theorem 1's rate in n under the paper's own beta, eta and K, with random transitions."""

import functools
from typing import Any

import numpy as np
from numpy.random import Generator

from instances import MDP, Policy
from instances.experience.sampling import noise_free
from instances.families.branching import ring
from instances.measures.coverage import concentrability
from verify.claims import about, rate

from . import GAPS, PRINTED, STATEMENT, bound, opac_loss, two_thirds_power

H = 3


@functools.cache
def ring_with_a_decoy(n: int, gap: float) -> tuple[MDP, Policy, float]:
    """Return the MDP, a behaviour that takes the decoy with chance 3 / n, and C(pi*).

    The decoy pays 0 and leads to the poorest state. The data show it about once at each state and
    step, so one lucky label makes it look best.
    """
    plain, third_action = ring(H, 2 * gap), ((0, 0), (0, 0), (0, 1))
    transitions = np.pad(plain.transitions, (*third_action, (0, 0)))
    transitions[:, :, 2, 0] = 1
    mdp = MDP(transitions, np.pad(plain.rewards, third_action))
    mu = Policy(np.tile([(1 - 3 / n) / 2, (1 - 3 / n) / 2, 3 / n], (H, 3, 1)))
    best = Policy.deterministic(mdp.optimal_q_values().argmax(axis=-1), 3)
    return mdp, mu, float(concentrability(mdp, best, mu))


def by_the_rule(n: int, gap: float, rng: Generator, **options: Any) -> float:
    """Return the loss of one run with `opac`'s defaults, which are the paper's rule."""
    mdp, mu, C = ring_with_a_decoy(n, gap)
    return opac_loss(mdp, mu, n, rng, concentrability=C, **options)


@about(
    "opac/theorem-1/as-printed/rate-n",
    STATEMENT,
    reading="The parameters are the paper's: K = n, Lemma 8's eta = H sqrt(K / (8 ln A)), and "
    "Appendix C.5's beta = 2 sqrt(H (C + 1) / eps) with the true C. The paper gives eps as H^3 / n "
    "up to a constant and logarithms, and we set both to 1. The classes are all tables in range, "
    "so Assumptions 1 to 3 hold exactly, but they are not finite as the proof's union bounds ask. "
    "The MDP has H = 3, three states, random transitions, labels H Bernoulli(R / H), and a decoy "
    "action that the data take with probability 3/n. The error is the worst over the gaps 1/2, "
    "1/4, ..., 1/128. The level is the theorem's bound with constant 1, no logarithms and C = 2, "
    "which is below the true C at every gap. Two-sided. These parameters build the slope in, as "
    "the run on noise-free labels shows; the level and the controls test the rest.",
)
@rate(
    "n",
    [250, 1000, 4000, 16000],
    slope=-1 / 2,
    level=lambda n: bound(n, H, 2),
    instances=GAPS[:7],
    repeats=10,
    references={PRINTED: lambda n: bound(n, H, 2)},
    quick=False,
)
def paper_rule(n: int, gap: float, rng: Generator) -> float:
    """With the paper's beta, eta and K, OPAC's error falls as 1 / sqrt n."""
    return by_the_rule(n, gap, rng)


@paper_rule.diagnostic(repeats=1)
def noise_free_labels(n: int, gap: float, rng: Generator) -> float:
    """The part of the error that is left when each label is its trajectory's mean return."""
    return by_the_rule(n, gap, rng, labels=noise_free)


@paper_rule.twin
def without_pessimism(n: int, gap: float, rng: Generator) -> float:
    """Eq 4 without its first term, and all else the same."""
    return by_the_rule(n, gap, rng, pessimism=0)


@paper_rule.twin
def cube_root_rate(n: int, gap: float, rng: Generator) -> float:
    """The same experiment with n^(2/3) in place of n, so that the exponent is -1/3."""
    return by_the_rule(two_thirds_power(n), gap, rng)
