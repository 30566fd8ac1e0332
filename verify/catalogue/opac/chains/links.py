"""The links that the three proofs share, each as a function of one run."""

from typing import Any

import numpy as np

from instances.arithmetic import Value
from verify import at_most
from verify.claims import Comparison

from ..no_regret import regret_bound
from .runs import Run


def transfer(run: Run, factor: Value = 1) -> Comparison:
    """Eq 59 and 69; `factor` multiplies the empirical losses."""
    true, seen, eps, beta = run.population, run.empirical, run.slacks, run.beta
    on_data = factor * beta * (seen.bellman + seen.reward)
    bound = on_data + beta / 2 * (eps.bellman + eps.reward) + run.rounding
    return at_most(beta / 2 * (true.bellman + true.reward), bound)


def optimality(run: Run) -> Comparison:
    """Eq 62, 70 and 97: the learner's step beats the pair (f_(pi_k), r*)."""
    seen, beta = run.empirical, run.beta
    rival = seen.comparator + beta * seen.comparator_bellman
    return at_most(seen.policy + beta * (seen.bellman + seen.reward), rival + run.rounding)


def remainder(run: Run, steps: int) -> Any:
    """xi: twice the deviation of the policy loss, and 2 `steps` times the root of eps_F."""
    return 2 * run.slacks.policy + 2 * steps * np.sqrt(run.eps_F) + run.rounding


def statistical_error(run: Run, coverage: Value, steps: int) -> Any:
    """The right side of Eq 65 and 71, and of Eq 103 after Young's inequality."""
    return coverage / run.beta + run.beta / 2 * run.slacks.total + remainder(run, steps)


def guarantee(run: Run, statistical: Value, *, with_regret: bool = True) -> Comparison:
    regret = regret_bound(run.H, run.H, run.K, run.mdp.shape[2])
    bound = statistical + regret if with_regret else statistical
    return at_most(run.gaps.sum() / run.K, bound).showing(n=run.n, C=run.C)
