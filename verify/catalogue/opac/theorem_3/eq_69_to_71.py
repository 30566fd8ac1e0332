"""Appendix D.2: the steps to Theorem 3."""

from typing import Any

import numpy as np

from instances.arithmetic import like
from instances.domains import Domain
from verify import Size, at_most, claim
from verify.claims import Comparison, Conclusion, about

from ..concentration.lemma_17 import c_constant
from ..runs import AT_LONG_HORIZONS, BY_DEFINITION, LONG_RUNS, READING, RUNS
from ..runs.examples import (
    denied_at_each_step,
    hopeful_critic,
    misleading_label,
    unseen_best_arm,
)
from ..runs.experiment import Experiment
from ..runs.links import statistical_error
from ..runs.run import Run
from ..setting import curvature, for_a_twin
from ..theorem_1.eq_53_to_54 import terms_of
from ..theorem_1.eq_59_to_65 import XI

JUDGES: dict[str, Domain] = {"g": Size(-3, 2)}
PAIRS = JUDGES | {"H": Size(1, 2)}
EXCESS = r"\mathcal L_{\mathcal D}^{Pref}(r_k) - \mathcal L_{\mathcal D}^{Pref}(r^\star)"
BOUND = (
    r"\frac{H(C_{sa}(\pi)+1)}{\beta} + \frac{H C_{sa}(\pi)}{4\alpha_C\beta}"
    r" + \frac\beta2(\varepsilon_{BE} + \varepsilon_{Pref} + 4\varepsilon_{F,F}"
    r" + 2\varepsilon_{apx}) + " + XI
)


def run_at(e: Experiment, K: int, g: int, pessimism: int = 1) -> Run:
    """With gamma = 2^g."""
    return Run(e, K, gamma=2.0**g, pessimism=pessimism)


def coverage(run: Run) -> Any:
    return run.H * (run.C + 1) + run.H * run.C / (4 * curvature(run.gamma, run.H))


@about(
    "opac/eq-69",
    r"\tfrac\beta2\left(\mathcal L_\mu^{BE} + \mathcal L_\mu^{Pref}(r_k)"
    r" - \mathcal L_\mu^{Pref}(r^\star)\right) \le \beta\mathcal L_{\mathcal D}^{BE}"
    rf" + \beta[{EXCESS}]"
    r" + \tfrac\beta2(\varepsilon_{BE} + \varepsilon_{Pref} + 4\varepsilon_{F,F})",
    reading=READING
    + BY_DEFINITION
    + " The preference slack is held to Lemma 17's at delta = 1e-12.",
    uses=["opac/lemma-11", "opac/lemma-17"],
)
@claim(**RUNS | PAIRS)
def eq_69(e: Experiment, K: int, H: int, g: int) -> Conclusion:
    """The Bellman and preference losses pass to the data."""
    c = like(e.beta, c_constant(g, H))
    run = run_at(e, K, g)
    true, seen, eps, beta = run.population, run.empirical, run.slacks, run.beta
    bound = beta * (seen.bellman + seen.reward) + beta / 2 * (eps.bellman + eps.reward)
    return (
        at_most(beta / 2 * (true.bellman + true.reward), bound + run.rounding),
        at_most(eps.reward, c * np.log(2 * 10**12) / run.n),
    )


@eq_69.twin
def not_doubled(e: Experiment, K: int, g: int) -> Comparison:
    """The empirical losses keep the coefficient beta / 2."""
    run = run_at(e, K, g)
    true, seen, eps, beta = run.population, run.empirical, run.slacks, run.beta
    bound = beta / 2 * (seen.bellman + seen.reward) + beta / 2 * (eps.bellman + eps.reward)
    return at_most(beta / 2 * (true.bellman + true.reward), bound + run.rounding)


@about(
    "opac/eq-70",
    r"\mathcal L_{\mathcal D}(\pi_k,f_k) + \beta\mathcal L_{\mathcal D}^{BE}(\pi_k,r_k,f_k)"
    rf" + \beta[{EXCESS}] \le \mathcal L_{{\mathcal D}}(\pi_k,f_{{\pi_k}})"
    r" + \beta\mathcal L_{\mathcal D}^{BE}(\pi_k,r^\star,f_{\pi_k})",
    reading=READING,
)
@claim(**RUNS | PAIRS)
def eq_70(e: Experiment, K: int, g: int) -> Comparison:
    """The pessimistic step of Eq 10 does no worse than the true reward with its best critic."""
    run = run_at(e, K, g)
    seen, beta = run.empirical, run.beta
    bound = seen.comparator + beta * seen.comparator_bellman
    return at_most(seen.policy + beta * (seen.bellman + seen.reward), bound + run.rounding)


@eq_70.twin
def optimistic_step(e: Experiment, K: int, g: int) -> Comparison:
    """The same for a learner whose policy loss has the opposite sign."""
    run = run_at(e, K, g, pessimism=-1)
    seen, beta = run.empirical, run.beta
    bound = seen.comparator + beta * seen.comparator_bellman
    return at_most(seen.policy + beta * (seen.bellman + seen.reward), bound + run.rounding)


@about(
    "opac/eq-71",
    r"(\mathrm I)_k + (\mathrm{III})_k + (\mathrm{IV})_k \le " + BOUND,
    reading=READING + AT_LONG_HORIZONS,
    uses=["opac/eq-60", "opac/eq-68", "opac/eq-69", "opac/eq-70", "opac/lemma-12"],
)
@denied_at_each_step()
@hopeful_critic(g=-3)
@unseen_best_arm(g=2)
@misleading_label(g=2)
@claim(**LONG_RUNS, **JUDGES)
def eq_71(e: Experiment, K: int, H: int, g: int) -> Comparison:
    """All but the actor's term, under preferences."""
    run = run_at(e, K, g)
    C, beta, alpha = run.C, run.beta, curvature(run.gamma, H)
    xi = 2 * run.slacks.policy + 2 * H * np.sqrt(run.eps_F) + run.rounding
    bound = H * (C + 1) / beta + H * C / (4 * alpha * beta) + beta / 2 * run.slacks.total + xi
    return at_most(terms_of(run).statistical, bound)


@unseen_best_arm(g=2)
@eq_71.twin
def coverage_alone(e: Experiment, K: int, g: int) -> Comparison:
    """Only the first two terms are kept, so that a large beta would do no harm."""
    run = run_at(e, K, g)
    return at_most(terms_of(run).statistical, coverage(run) / run.beta + run.rounding)


@for_a_twin(denied_at_each_step())
@eq_71.twin
def root_of_the_horizon(e: Experiment, K: int, H: int, g: int) -> Comparison:
    """The root of H stands in place of H in the two terms in C."""
    run = run_at(e, K, g)
    return at_most(terms_of(run).statistical, statistical_error(run, coverage(run) / np.sqrt(H), H))
