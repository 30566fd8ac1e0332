"""Our form of Theorem 6, with no chi, on the same real runs."""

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
from .eq_91_to_103 import BLENDED, BLENDS, class_kappa
from .statement import FINAL


@about(
    "opac/theorem-6/without-chi",
    FINAL + r" + 2H\sqrt{\varepsilon_F},\quad \Phi^2 = \left(\sqrt{HC} + \sqrt H\right)^2"
    r" + \left(L(V_{\max}+1)\sqrt{\kappa HC} + 1\right)^2",
    reading="It needs neither chi nor part 4 of Assumption 4, and has H in place of H^2. "
    + BLENDED
    + AT_LONG_HORIZONS,
    uses=[
        *(f"opac/eq-{number}" for number in (91, 93, 94, 98, "99/sharp")),
        "opac/theorem-6/without-chi/identity",
        "opac/theorem-6/without-chi/remainder",
    ],
    ours=True,
)
@wide_gap(w=0)
@rare_best_arm(w=0)
@lock(w=0)
@rare_branch(4, 19, w=0)
@rare_success()
@hopeful_critic(w=0)
@unseen_best_arm(w=0)
@claim(**LONG_RUNS, **BLENDS)
def without_chi(e: Experiment, K: int, H: int, A: int, w: Array) -> Comparison:
    """The same algorithm has Theorem 6's guarantee with no chi."""
    run = Run(e, K, w=w)
    C, beta, kappa, V = run.C, run.beta, class_kappa(run), H
    on_bellman, on_reward = np.sqrt(H * C) + np.sqrt(H), (V + 1) * np.sqrt(kappa * H * C) + 1
    actor = H * V * np.sqrt(np.log(A) / (2 * run.K))
    xi = 2 * run.slacks.policy + 2 * H * np.sqrt(run.eps_F) + run.rounding
    bound = (on_bellman**2 + on_reward**2) / (2 * beta) + beta / 2 * run.slacks.total + xi
    return at_most(run.mixture_gap, actor + bound).showing(n=run.n, C=C)


@for_a_twin(wide_gap(w=0))
@without_chi.twin
def without_the_actor_either(e: Experiment, K: int, H: int, w: Array) -> Comparison:
    """Two thirds of the actor's term are dropped."""
    run = Run(e, K, w=w)
    C, kappa, V = run.C, class_kappa(run), H
    on_bellman, on_reward = np.sqrt(H * C) + np.sqrt(H), (V + 1) * np.sqrt(kappa * H * C) + 1
    Phi_squared = on_bellman**2 + on_reward**2
    return at_most(
        run.mixture_gap, actor_error(run) / 3 + statistical_error(run, Phi_squared / 2, H)
    )


@for_a_twin(rare_best_arm(w=0))
@without_chi.twin
def without_kappa_or_coverage(e: Experiment, K: int, H: int, w: Array) -> Comparison:
    """kappa and C are taken to be 1."""
    run = Run(e, K, w=w)
    Phi_squared = 4 * H + ((H + 1) * np.sqrt(H) + 1) ** 2
    return at_most(run.mixture_gap, actor_error(run) + statistical_error(run, Phi_squared / 2, H))
