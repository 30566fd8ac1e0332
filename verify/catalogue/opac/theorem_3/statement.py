"""Theorem 3, as the explicit bound that Appendix D.2 reaches, on real runs with gamma = 2^g."""

import numpy as np

from verify import at_most, claim
from verify.claims import Comparison, about

from ..runs import AT_LONG_HORIZONS, LONG_RUNS, READING
from ..runs.examples import (
    bandit,
    denied_at_each_step,
    hopeful_critic,
    lock,
    misleading_label,
    rare_best_arm,
    unseen_best_arm,
    wide_gap,
)
from ..runs.experiment import Experiment
from ..runs.links import actor_error, statistical_error
from ..setting import curvature, for_a_twin
from .eq_69_to_71 import BOUND, JUDGES, coverage, run_at

WEAK_JUDGE = bandit([1, 0], [0, 1], "1/2", 7, g=-3)
"""At gamma = 1/8 the labels do little against a rival that reverses the arms."""


@about(
    "opac/theorem-3",
    r"J(\pi) - J(\bar\pi) \le H^2\sqrt{\frac{\log|\mathcal A|}{2K}} + " + BOUND,
    reading="The explicit bound of Appendix D.2, before beta is tuned. Its terms in n and K then "
    "give those of Eq 11; see opac/theorem-3/eq-11 for eps_F. " + READING + AT_LONG_HORIZONS,
    note="The proof's beta minimises the first three terms of Eq 71, where the text says two.",
    uses=["opac/eq-53", "opac/eq-54", "opac/eq-71", "opac/theorem-3/exponents"],
)
@wide_gap(g=2)
@rare_best_arm(g=2)
@WEAK_JUDGE
@lock(g=-3)
@denied_at_each_step()
@hopeful_critic(g=-3)
@unseen_best_arm(g=2)
@misleading_label(g=2)
@claim(**LONG_RUNS, **JUDGES)
def theorem_3(e: Experiment, K: int, H: int, A: int, g: int) -> Comparison:
    """From preferences alone, OPAC competes with every policy that the data cover."""
    run = run_at(e, K, g)
    C, beta, alpha = run.C, run.beta, curvature(run.gamma, H)
    actor = H**2 * np.sqrt(np.log(A) / (2 * run.K))
    xi = 2 * run.slacks.policy + 2 * H * np.sqrt(run.eps_F) + run.rounding
    bound = H * (C + 1) / beta + H * C / (4 * alpha * beta) + beta / 2 * run.slacks.total + xi
    return at_most(run.mixture_gap, actor + bound).showing(n=run.n, C=C)


@for_a_twin(wide_gap(g=2))
@theorem_3.twin
def without_the_actor(e: Experiment, K: int, H: int, g: int) -> Comparison:
    """Two thirds of the actor's term are dropped."""
    run = run_at(e, K, g)
    return at_most(run.mixture_gap, actor_error(run) / 3 + statistical_error(run, coverage(run), H))


@for_a_twin(rare_best_arm(g=2))
@theorem_3.twin
def without_coverage(e: Experiment, K: int, H: int, g: int) -> Comparison:
    """4 / beta stands in place of the two terms in C."""
    run = run_at(e, K, g)
    return at_most(run.mixture_gap, actor_error(run) + statistical_error(run, 4, H))


@for_a_twin(WEAK_JUDGE)
@theorem_3.twin
def as_for_outcomes(e: Experiment, K: int, H: int, g: int) -> Comparison:
    """Theorem 1's 2 H (C + 1) serves, with no alpha_C."""
    run = run_at(e, K, g)
    return at_most(
        run.mixture_gap, actor_error(run) + statistical_error(run, 2 * H * (run.C + 1), H)
    )


@for_a_twin(denied_at_each_step())
@theorem_3.twin
def root_of_the_horizon(e: Experiment, K: int, H: int, g: int) -> Comparison:
    """The root of H stands in place of H in the two terms in C."""
    run = run_at(e, K, g)
    rest = statistical_error(run, coverage(run) / np.sqrt(H), H)
    return at_most(run.mixture_gap, actor_error(run) + rest)
