"""Theorem 1, as the explicit bound that Appendix C.5 reaches, on real runs of OPAC."""

import numpy as np

from verify import at_most, claim
from verify.claims import Comparison, about

from ..runs import AT_LONG_HORIZONS, LONG_RUNS, READING
from ..runs.examples import (
    hopeful_critic,
    lock,
    misleading_label,
    rare_best_arm,
    rare_branch,
    unseen_best_arm,
    wide_gap,
)
from ..runs.experiment import Experiment
from ..runs.links import actor_error, statistical_error
from ..runs.run import Run
from ..setting import for_a_twin
from .eq_59_to_65 import XI


@about(
    "opac/theorem-1",
    r"J(\pi) - J(\bar\pi) \le H^2\sqrt{\frac{\log|\mathcal A|}{2K}}"
    r" + \frac{2H(C_{sa}(\pi)+1)}{\beta} + \frac\beta2\varepsilon + " + XI,
    reading="The explicit bound of Appendix C.5, before beta is tuned. Its terms in n and K then "
    "give those of Eq 6; see Lemma 12 for eps_F. " + READING + AT_LONG_HORIZONS,
    uses=["opac/eq-53", "opac/eq-54", "opac/eq-65", "opac/theorem-1/exponents"],
)
@wide_gap()
@rare_best_arm()
@lock()
@rare_branch(32, 10)
@hopeful_critic()
@unseen_best_arm()
@misleading_label()
@claim(**LONG_RUNS)
def theorem_1(e: Experiment, K: int, H: int, A: int) -> Comparison:
    """OPAC competes with every policy that the data cover."""
    run = Run(e, K)
    C, beta = run.C, run.beta
    actor = H**2 * np.sqrt(np.log(A) / (2 * run.K))
    xi = 2 * run.slacks.policy + 2 * H * np.sqrt(run.eps_F) + run.rounding
    bound = 2 * H * (C + 1) / beta + beta / 2 * run.slacks.total + xi
    return at_most(run.mixture_gap, actor + bound).showing(n=run.n, C=C)


@for_a_twin(wide_gap())
@theorem_1.twin
def without_the_actor(e: Experiment, K: int, H: int) -> Comparison:
    """Two thirds of the actor's term are dropped."""
    run = Run(e, K)
    return at_most(
        run.mixture_gap, actor_error(run) / 3 + statistical_error(run, 2 * H * (run.C + 1), H)
    )


@for_a_twin(rare_best_arm())
@theorem_1.twin
def without_coverage(e: Experiment, K: int, H: int) -> Comparison:
    """4 stands in place of 2 H (C + 1), which is right at H = C = 1."""
    run = Run(e, K)
    return at_most(run.mixture_gap, actor_error(run) + statistical_error(run, 4, H))


@for_a_twin(rare_best_arm())
@theorem_1.twin
def root_of_coverage(e: Experiment, K: int, H: int) -> Comparison:
    """The root of C stands in place of C."""
    run = Run(e, K)
    return at_most(
        run.mixture_gap, actor_error(run) + statistical_error(run, 2 * H * (np.sqrt(run.C) + 1), H)
    )


@for_a_twin(rare_branch(32, 10))
@theorem_1.twin
def root_of_the_horizon(e: Experiment, K: int, H: int) -> Comparison:
    """The root of H stands in place of H beside C."""
    run = Run(e, K)
    coverage = 2 * np.sqrt(H) * (run.C + 1)
    return at_most(run.mixture_gap, actor_error(run) + statistical_error(run, coverage, H))
