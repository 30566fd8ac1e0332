"""Theorem 1's rates, with tabular classes and F_h = [0, H - h + 1] unless a claim says otherwise.

Each error is the worst over a fixed grid of gaps. On a gap that shrank with n, a learner that
ignores the data would have the right slope too.
"""

import math
from collections.abc import Callable
from typing import Any

from numpy.random import Generator

from algorithms.outcome.opac import default_beta, opac
from instances import MDP, Mixture, Policy, sample_outcomes
from instances.arithmetic import as_written
from instances.experience.datasets import Log, OutcomeData
from instances.experience.sampling import Labels, two_valued
from instances.experience.trajectories import trajectory_law
from instances.families.chain import gap_chain
from verify.claims.rates import Curve
from verify.constants import chain
from verify.constants.evaluation import accurately, evaluate

STATEMENT = r"J(\pi^\star) - J(\bar\pi) = \widetilde O\left(H^2\sqrt{C_{sa}(\pi^\star)/n}\right)"
PRINTED = "Theorem 1, constant 1"
GAPS = [2.0**-j for j in range(1, 10)]


def bound(n: int, H: int, C: float) -> float:
    """The theorem's, with constant 1 and no logarithms."""
    return H**2 * math.sqrt(C / n)


def worst_risk(side: str, n: int, H: int) -> float:
    """The lower or upper bound on the minimax risk of Theorem 2's family, at the worst gap."""
    formula = chain.formulas()[f"risk_{side}"]

    def at(gap: float) -> float:
        return float(
            accurately(lambda: evaluate(formula, H=H, n=n, Delta=as_written(gap))).approximate()
        )

    # Larger gaps are all but certain to be found, and their tails are slow to enclose.
    return max(at(gap) for gap in GAPS if gap * math.sqrt(n) < 4 * H)


def minimax_curves(n_and_horizon: Callable[[int], tuple[int, int]]) -> dict[str, Curve]:
    return {
        "minimax risk, at most": lambda x: worst_risk("upper", *n_and_horizon(x)),
        "minimax risk, at least": lambda x: worst_risk("lower", *n_and_horizon(x)),
    }


def loss(mdp: MDP, policy: Policy | Mixture) -> float:
    return float(mdp.optimal_value() - mdp.value(policy))


def random_chain(H: int, gap: float, rng: Generator) -> tuple[MDP, Policy]:
    """Theorem 2's instance, with its uniform behaviour."""
    return gap_chain(rng.integers(2, size=H), gap), Policy([[[0.5, 0.5]]] * H)


def exact_data(mdp: MDP, mu: Policy) -> OutcomeData:
    """Return 2^30 trajectories in their expected proportions, each with its mean return."""
    law = trajectory_law(mdp, mu)
    log = Log(law.states, law.actions, mdp.shape, (2**30 * law.probabilities).round())
    return OutcomeData(log, log.along(mdp.rewards).sum(axis=1))


def two_thirds_power(n: int) -> int:
    """Return the sample size that turns an error of n^(-1/2) into one of n^(-1/3)."""
    return round(math.pow(n, 2 / 3))


def opac_loss(
    mdp: MDP, mu: Policy, n: int, rng: Generator, *, labels: Labels = two_valued, **parameters: Any
) -> float:
    data = sample_outcomes(mdp, mu, n, rng, labels=labels)
    parameters.setdefault("concentrability", 2)
    return loss(mdp, opac(data, **parameters).policy)


def tuned(n: int, H: int, C: float = 2, *, factor: float = 4) -> dict[str, Any]:
    """`factor` times the paper's beta, eta = 1/4 and K = 10 sqrt n."""
    return {
        "beta": factor * default_beta(n, H, C),
        "eta": 0.25,
        "iterations": round(10 * math.sqrt(n)),
    }
