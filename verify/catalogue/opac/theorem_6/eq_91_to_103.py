"""Appendix G.4: the steps to Theorem 6, under aggregations between the sum and all-success.

They meet Assumption 4 with L = 1 and V_max = H. kappa is that of the class, and chi the least that
covers each r_k paired with its fake reward.
"""

from typing import Any

import numpy as np

from instances.arithmetic import Array, Value, largest
from instances.experience.losses import squared_norm
from instances.families.blended import fake_reward
from verify import Box, at_most, claim, equal
from verify.claims import Comparison, about

from ..generalized.least_constants import kappa
from ..generalized.residuals import Terms, terms
from ..runs import AT_LONG_HORIZONS, LONG_RUNS, READING, RUNS
from ..runs.examples import hopeful_critic, rare_branch, rare_success, unseen_best_arm
from ..runs.experiment import Experiment
from ..runs.links import remainder
from ..runs.run import Run
from ..setting import finite_ratio, for_a_twin

BLENDS = {"w": Box(0, 1)}
BLENDED = (
    "The aggregations lie between the sum and all-success, with L = 1 and V_max = H. " + READING
)
SLACKS = r"\frac\beta2\bar\varepsilon + 2\sqrt{\varepsilon_{Perf}}"
PAID = r"-\frac\beta2(\mathcal L_\mu^{BE} + \mathcal L_\mu^{RM}) + " + SLACKS


def terms_of(run: Run) -> Terms:
    weights = run.mdp.weighted_occupancy(run.pi, run.sigma)
    return terms(run.mdp, weights, run.learned, run.r, run.f, run.sigma)


def least_chi(run: Run, w: Value) -> Any:
    fake = fake_reward(w, run.f, run.model.continuation(run.learned, run.f, run.sigma))
    distance = squared_norm(run.mdp, run.mu, fake - run.r)
    return largest(finite_ratio(distance, run.population.bellman))


def class_kappa(run: Run) -> Any:
    return kappa(run.mdp, run.mu, run.rewards[1], run.sigma)


def paid_for(run: Run) -> Any:
    """The right side of Eq 98, for the twins."""
    true = run.population
    return run.beta / 2 * (run.slacks.total - true.bellman - true.reward) + remainder(run, 0)


@about(
    "opac/eq-91",
    r"J(\pi^\star) - J(\pi_k) = (\mathrm I^\sharp)_k + (\mathrm{II}^\sharp)_k"
    r" + (\mathrm{III}^\sharp)_k",
    reading="Lemma 26 at the iterates of real runs.",
    uses=["opac/lemma-26"],
)
@claim(**RUNS, **BLENDS)
def eq_91(e: Experiment, K: int, w: Array) -> Comparison:
    """Each iterate's regret splits into three terms."""
    run = Run(e, K, w=w)
    return equal(run.gaps, sum(terms_of(run)))


@eq_91.twin
def without_weights(e: Experiment, K: int, w: Array) -> Comparison:
    """The first two terms are not weighted."""
    run = Run(e, K, w=w)
    parts = terms(e.mdp, e.mdp.occupancy(e.pi), run.learned, run.r, run.f, run.sigma)
    return equal(run.gaps, sum(parts))


@about(
    "opac/eq-97",
    r"\mathcal L_{\mathcal D}^{W^r}(\hat\pi,r,f) + \beta\mathcal L_{\mathcal D}^{BE}"
    r" + \beta[\mathcal L_{\mathcal D}^{RM}(r) - \mathcal L_{\mathcal D}^{RM}(r^\star)]"
    r" \le \mathcal L_{\mathcal D}^{W^{r^\star}}(\hat\pi,r^\star,f_{\hat\pi})"
    r" + \beta\varepsilon_{apx}",
    reading=BLENDED,
    uses=["opac/lemma-12"],
)
@claim(**RUNS, **BLENDS)
def eq_97(e: Experiment, K: int, w: Array) -> Comparison:
    """The pessimistic step of Eq 16 does no worse than the true reward with its best critic."""
    run = Run(e, K, w=w)
    seen, beta = run.empirical, run.beta
    bound = seen.comparator + beta * seen.comparator_bellman
    return at_most(seen.policy + beta * (seen.bellman + seen.reward), bound + run.rounding)


@eq_97.twin
def optimistic_step(e: Experiment, K: int, w: Array) -> Comparison:
    """The same for a learner whose policy loss has the opposite sign."""
    run = Run(e, K, w=w, pessimism=-1)
    seen, beta = run.empirical, run.beta
    bound = seen.comparator + beta * seen.comparator_bellman
    return at_most(seen.policy + beta * (seen.bellman + seen.reward), bound + run.rounding)


@about(
    "opac/eq-98",
    r"\mathcal L_\mu^{W^r}(\hat\pi,r,f) - \mathcal L_\mu^{W^{r^\star}}(\hat\pi,r^\star,f_{\hat\pi})"
    r" \le " + PAID,
    reading=BLENDED,
    uses=["opac/eq-97", "opac/lemma-9", "opac/lemma-10", "opac/lemma-11"],
)
@claim(**RUNS, **BLENDS)
def eq_98(e: Experiment, K: int, w: Array) -> Comparison:
    """The algorithm's gap in policy loss pays for both population losses."""
    run = Run(e, K, w=w)
    true, eps = run.population, run.slacks
    bound = run.beta / 2 * (eps.total - true.bellman - true.reward) + 2 * eps.policy
    return at_most(true.policy - true.comparator, bound + run.rounding)


@eq_98.twin
def for_an_optimist(e: Experiment, K: int, w: Array) -> Comparison:
    """The same for a learner whose policy loss has the opposite sign."""
    run = Run(e, K, w=w, pessimism=-1)
    return at_most(run.population.policy - run.population.comparator, paid_for(run))


@about(
    "opac/eq-102",
    r"(\mathrm{III}^\sharp) \le " + PAID + r" + 2H^2\sqrt{\varepsilon_F}"
    r" + \phi_{BE}^{III}\sqrt{\mathcal L_\mu^{BE}} + \phi_{RM}^{III}\sqrt{\mathcal L_\mu^{RM}}",
    reading=BLENDED,
    uses=[f"opac/eq-{number}" for number in (95, 98, 99, 100, 101)]
    + ["opac/assumption-4/all-success/repaired"],
)
@claim(**RUNS, **BLENDS)
def eq_102(e: Experiment, K: int, H: int, w: Array) -> Comparison:
    """The start-state term."""
    run = Run(e, K, w=w)
    true, eps, beta, chi, V = run.population, run.slacks, run.beta, least_chi(run, w), H
    on_bellman, on_reward = 2 * V * np.sqrt(chi * H**3) + (V + 1) * np.sqrt(2 * chi * H), np.sqrt(2)
    roots = on_bellman * np.sqrt(true.bellman) + on_reward * np.sqrt(true.reward)
    paid = beta / 2 * (eps.total - true.bellman - true.reward) + 2 * eps.policy + run.rounding
    return at_most(terms_of(run).start, paid + 2 * H**2 * np.sqrt(run.eps_F) + roots)


@eq_102.twin
def algorithm_gap_alone(e: Experiment, K: int, w: Array) -> Comparison:
    """Eq 98 is the whole of it."""
    run = Run(e, K, w=w)
    return at_most(terms_of(run).start, paid_for(run))


@about(
    "opac/eq-103",
    r"(\mathrm I^\sharp) + (\mathrm{III}^\sharp) \le " + PAID + r" + 2H^2\sqrt{\varepsilon_F}"
    r" + \Phi_{BE}\sqrt{\mathcal L_\mu^{BE}} + \Phi_{RM}\sqrt{\mathcal L_\mu^{RM}}",
    reading=BLENDED + AT_LONG_HORIZONS,
    uses=["opac/eq-93", "opac/eq-102"],
)
@rare_branch(4, 19, w=0)
@rare_success()
@hopeful_critic(w=0)
@unseen_best_arm(w=0)
@claim(**LONG_RUNS, **BLENDS)
def eq_103(e: Experiment, K: int, H: int, w: Array) -> Comparison:
    """All but the actor's term."""
    run = Run(e, K, w=w)
    parts = terms_of(run)
    true, eps, beta = run.population, run.slacks, run.beta
    C, chi, V = run.C, least_chi(run, w), H
    on_bellman = np.sqrt(H * C) + 2 * V * np.sqrt(chi * H**3) + (V + 1) * np.sqrt(2 * chi * H)
    on_reward = (V + 1) * np.sqrt(class_kappa(run) * H * C) + np.sqrt(2)
    roots = on_bellman * np.sqrt(true.bellman) + on_reward * np.sqrt(true.reward)
    paid = beta / 2 * (eps.total - true.bellman - true.reward) + 2 * eps.policy + run.rounding
    return at_most(parts.bellman + parts.start, paid + 2 * H**2 * np.sqrt(run.eps_F) + roots)


@rare_success()
@eq_103.twin
def no_change_of_measure(e: Experiment, K: int, w: Array) -> Comparison:
    """Eq 98 is the whole of it."""
    run = Run(e, K, w=w)
    parts = terms_of(run)
    return at_most(parts.bellman + parts.start, paid_for(run))


@for_a_twin(rare_success())
@eq_103.twin
def without_kappa(e: Experiment, K: int, H: int, w: Array) -> Comparison:
    """kappa is taken to be 1."""
    run = Run(e, K, w=w)
    parts = terms_of(run)
    true, C, chi, V = run.population, run.C, least_chi(run, w), H
    on_bellman = np.sqrt(H * C) + 2 * V * np.sqrt(chi * H**3) + (V + 1) * np.sqrt(2 * chi * H)
    on_reward = (V + 1) * np.sqrt(H * C) + np.sqrt(2)
    roots = on_bellman * np.sqrt(true.bellman) + on_reward * np.sqrt(true.reward)
    misfit = 2 * H**2 * np.sqrt(run.eps_F)
    return at_most(parts.bellman + parts.start, paid_for(run) + misfit + roots)
