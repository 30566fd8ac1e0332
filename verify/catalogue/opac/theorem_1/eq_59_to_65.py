"""Appendix C.4 and C.5: pessimism, and the passage to the data, on real runs."""

from typing import Any

import numpy as np

from instances.arithmetic import Array
from verify import at_most, claim
from verify.claims import Comparison, about

from ..runs import AT_LONG_HORIZONS, BY_DEFINITION, LONG_RUNS, READING, RUNS
from ..runs.examples import hopeful_critic, rare_branch, straying_critic, unseen_best_arm
from ..runs.experiment import Experiment
from ..runs.links import remainder
from ..runs.run import Run
from .eq_53_to_54 import terms_of

XI = r"2\sqrt{\varepsilon_{Perf}} + 2H\sqrt{\varepsilon_F}"


@about(
    "opac/eq-59",
    r"\tfrac\beta2(\mathcal L_\mu^{BE} + \mathcal L_\mu^{RM}) \le \beta\mathcal L_{\mathcal D}^{BE}"
    r" + \beta[\mathcal L_{\mathcal D}^{RM}(r_k) - \mathcal L_{\mathcal D}^{RM}(r^\star)]"
    r" + \tfrac\beta2(\varepsilon_{BE} + \varepsilon_{RM} + 4\varepsilon_{F,F})",
    reading=READING + BY_DEFINITION,
    uses=["opac/eq-58"],
    by_construction=True,
)
@claim(**RUNS)
def eq_59(e: Experiment, K: int) -> Comparison:
    """Step A: the two losses pass to the data."""
    run = Run(e, K)
    true, seen, eps, beta = run.population, run.empirical, run.slacks, run.beta
    bound = beta * (seen.bellman + seen.reward) + beta / 2 * (eps.bellman + eps.reward)
    return at_most(beta / 2 * (true.bellman + true.reward), bound + run.rounding)


@eq_59.twin
def not_doubled(e: Experiment, K: int) -> Comparison:
    """The empirical losses keep the coefficient beta / 2."""
    run = Run(e, K)
    true, seen, eps, beta = run.population, run.empirical, run.slacks, run.beta
    bound = beta / 2 * (seen.bellman + seen.reward) + beta / 2 * (eps.bellman + eps.reward)
    return at_most(beta / 2 * (true.bellman + true.reward), bound + run.rounding)


def policy_gaps(run: Run) -> tuple[Array, Array]:
    """Term (III), and the same gap on the data with f_(pi_k) in place of Q."""
    seen = run.empirical
    return run.population.policy - run.true_policy_loss, seen.policy - seen.comparator


@about(
    "opac/eq-60",
    r"(\mathrm{III})_k \le \mathcal L_{\mathcal D}(\pi_k,f_k)"
    r" - \mathcal L_{\mathcal D}(\pi_k,f_{\pi_k}) + " + XI,
    reading=READING,
    uses=["opac/eq-58"],
)
@straying_critic()
@claim(**RUNS)
def eq_60(e: Experiment, K: int, H: int) -> Comparison:
    """Step B: the gap in policy loss passes to the data."""
    run = Run(e, K)
    true, seen = policy_gaps(run)
    xi = 2 * run.slacks.policy + 2 * H * np.sqrt(run.eps_F) + run.rounding
    return at_most(true, seen + xi)


@eq_60.twin
def as_if_realizable(e: Experiment, K: int) -> Comparison:
    """The term in eps_F is dropped."""
    run = Run(e, K)
    true, seen = policy_gaps(run)
    return at_most(true, seen + remainder(run, 0))


@about(
    "opac/eq-62",
    r"\mathcal L_{\mathcal D}(\pi_k,f_k) + \beta\mathcal L_{\mathcal D}^{BE}(\pi_k,r_k,f_k)"
    r" + \beta[\mathcal L_{\mathcal D}^{RM}(r_k) - \mathcal L_{\mathcal D}^{RM}(r^\star)]"
    r" \le \mathcal L_{\mathcal D}(\pi_k,f_{\pi_k})"
    r" + \beta\mathcal L_{\mathcal D}^{BE}(\pi_k,r^\star,f_{\pi_k})",
    reading="This is Eq 61, with one term moved across. " + READING,
)
@claim(**RUNS)
def eq_62(e: Experiment, K: int) -> Comparison:
    """Step C: the pessimistic step does no worse than the true reward with its best critic."""
    run = Run(e, K)
    seen, beta = run.empirical, run.beta
    bound = seen.comparator + beta * seen.comparator_bellman
    return at_most(seen.policy + beta * (seen.bellman + seen.reward), bound + run.rounding)


@eq_62.twin
def optimistic_step(e: Experiment, K: int) -> Comparison:
    """The same for a learner whose policy loss has the opposite sign."""
    run = Run(e, K, pessimism=-1)
    seen, beta = run.empirical, run.beta
    bound = seen.comparator + beta * seen.comparator_bellman
    return at_most(seen.policy + beta * (seen.bellman + seen.reward), bound + run.rounding)


def delta_k(run: Run) -> Any:
    true = run.population
    return run.beta / 2 * (true.bellman + true.reward) + policy_gaps(run)[0]


@about(
    "opac/eq-64",
    r"\Delta_k \le \tfrac\beta2(\varepsilon_{BE} + \varepsilon_{RM} + 4\varepsilon_{F,F}"
    r" + 2\varepsilon_{apx}) + " + XI,
    reading="eps_apx is as Eq 63 defines it; Lemma 12 is about its size. " + READING,
    uses=["opac/eq-59", "opac/eq-60", "opac/eq-62", "opac/lemma-12"],
)
@straying_critic()
@claim(**RUNS)
def eq_64(e: Experiment, K: int, H: int) -> Comparison:
    """Step D: pessimism pays for both losses."""
    run = Run(e, K)
    eps, beta = run.slacks, run.beta
    xi = 2 * eps.policy + 2 * H * np.sqrt(run.eps_F) + run.rounding
    return at_most(delta_k(run), beta / 2 * (eps.bellman + eps.reward + 2 * eps.comparator) + xi)


@eq_64.twin
def without_the_bellman_slack(e: Experiment, K: int) -> Comparison:
    """The empirical Bellman loss is trusted as it is."""
    run = Run(e, K)
    slack = run.slacks.total - run.slacks.bellman
    return at_most(delta_k(run), run.beta / 2 * slack + remainder(run, run.H))


@about(
    "opac/eq-65",
    r"(\mathrm I)_k + (\mathrm{III})_k + (\mathrm{IV})_k"
    r" \le \frac{2H(C_{sa}(\pi)+1)}{\beta} + \frac\beta2\varepsilon + \xi",
    reading=READING + AT_LONG_HORIZONS,
    uses=["opac/eq-57", "opac/eq-64"],
)
@rare_branch(32, 10)
@hopeful_critic()
@unseen_best_arm()
@claim(**LONG_RUNS)
def eq_65(e: Experiment, K: int, H: int) -> Comparison:
    """All but the actor's term."""
    run = Run(e, K)
    C, beta = run.C, run.beta
    xi = 2 * run.slacks.policy + 2 * H * np.sqrt(run.eps_F) + run.rounding
    bound = 2 * H * (C + 1) / beta + beta / 2 * run.slacks.total + xi
    return at_most(terms_of(run).statistical, bound)


@unseen_best_arm()
@eq_65.twin
def coverage_alone(e: Experiment, K: int, H: int) -> Comparison:
    """Only the first term is kept, so that a large beta would do no harm."""
    run = Run(e, K)
    return at_most(terms_of(run).statistical, 2 * H * (run.C + 1) / run.beta + run.rounding)
