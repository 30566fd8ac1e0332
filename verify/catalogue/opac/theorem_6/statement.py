"""Theorem 6, as the explicit bound that Appendix G.4 reaches, on real runs with L = 1."""

from typing import Any

import numpy as np

from instances.arithmetic import Array
from verify import at_most, claim
from verify.claims import Comparison, about

from ..runs import AT_LONG_HORIZONS, LONG_RUNS
from ..runs.examples import (
    hopeful_critic,
    lock,
    rare_best_arm,
    rare_branch,
    rare_success,
    unseen_best_arm,
    wide_gap,
)
from ..runs.experiment import Experiment
from ..runs.links import actor_error, statistical_error
from ..runs.run import Run
from ..setting import for_a_twin
from .eq_91_to_103 import BLENDED, BLENDS, SLACKS, class_kappa, least_chi

FINAL = (
    r"J(\pi^\star) - J(\bar\pi) \le H V_{\max}\sqrt{\frac{\log|\mathcal A|}{2K}}"
    r" + \frac{\Phi^2}{2\beta} + " + SLACKS
)


@about(
    "opac/theorem-6",
    FINAL + r" + 2H^2\sqrt{\varepsilon_F}",
    reading="The explicit bound of Appendix G.4, before beta is tuned. Its terms in n and K then "
    "give those of Eq 17. chi ranges over the fake rewards too. " + BLENDED + AT_LONG_HORIZONS,
    uses=["opac/eq-91", "opac/eq-94", "opac/eq-103", "opac/eq-105"],
)
@wide_gap(w=0)
@rare_best_arm(w=0)
@lock(w=0)
@rare_branch(4, 19, w=0)
@rare_success()
@hopeful_critic(w=0)
@unseen_best_arm(w=0)
@claim(**LONG_RUNS, **BLENDS)
def theorem_6(e: Experiment, K: int, H: int, A: int, w: Array) -> Comparison:
    """Generalized OPAC competes with every policy that the data cover."""
    run = Run(e, K, w=w)
    C, beta, chi, V = run.C, run.beta, least_chi(run, w), H
    on_bellman = np.sqrt(H * C) + 2 * V * np.sqrt(chi * H**3) + (V + 1) * np.sqrt(2 * chi * H)
    on_reward = (V + 1) * np.sqrt(class_kappa(run) * H * C) + np.sqrt(2)
    actor = H * V * np.sqrt(np.log(A) / (2 * run.K))
    xi = 2 * run.slacks.policy + 2 * H**2 * np.sqrt(run.eps_F) + run.rounding
    bound = (on_reward**2 + on_bellman**2) / (2 * beta) + beta / 2 * run.slacks.total + xi
    return at_most(run.mixture_gap, actor + bound).showing(n=run.n, C=C)


def half_phi_squared(run: Run, w: Array, kappa: Any, covered: Any) -> Any:
    """Phi^2 / 2 for the twins, with their own kappa, and `covered` in place of H C."""
    H, V, chi = run.H, run.H, least_chi(run, w)
    on_bellman = np.sqrt(covered) + 2 * V * np.sqrt(chi * H**3) + (V + 1) * np.sqrt(2 * chi * H)
    on_reward = (V + 1) * np.sqrt(kappa * covered) + np.sqrt(2)
    return (on_bellman**2 + on_reward**2) / 2


@for_a_twin(wide_gap(w=0))
@theorem_6.twin
def without_the_actor(e: Experiment, K: int, H: int, w: Array) -> Comparison:
    """Two thirds of the actor's term are dropped."""
    run = Run(e, K, w=w)
    coverage = half_phi_squared(run, w, class_kappa(run), H * run.C)
    return at_most(run.mixture_gap, actor_error(run) / 3 + statistical_error(run, coverage, H**2))


@for_a_twin(rare_best_arm(w=0))
@theorem_6.twin
def without_phi(e: Experiment, K: int, H: int, w: Array) -> Comparison:
    """4 stands in place of Phi^2 / 2."""
    run = Run(e, K, w=w)
    return at_most(run.mixture_gap, actor_error(run) + statistical_error(run, 4, H**2))


@for_a_twin(rare_branch(4, 19, w=0))
@theorem_6.twin
def root_of_the_horizon(e: Experiment, K: int, H: int, w: Array) -> Comparison:
    """The root of H stands in place of H beside C."""
    run = Run(e, K, w=w)
    coverage = half_phi_squared(run, w, class_kappa(run), np.sqrt(H) * run.C)
    return at_most(run.mixture_gap, actor_error(run) + statistical_error(run, coverage, H**2))


@for_a_twin(rare_success())
@theorem_6.twin
def root_of_kappa(e: Experiment, K: int, H: int, w: Array) -> Comparison:
    """The root of kappa stands in place of kappa."""
    run = Run(e, K, w=w)
    coverage = half_phi_squared(run, w, np.sqrt(class_kappa(run)), H * run.C)
    return at_most(run.mixture_gap, actor_error(run) + statistical_error(run, coverage, H**2))
