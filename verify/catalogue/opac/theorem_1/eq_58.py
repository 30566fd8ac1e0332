"""Eq 58: the slacks of real runs, against the printed ones."""

from typing import Any

import numpy as np

from instances.experience.losses import incompleteness
from instances.processes.policies import Policy
from verify import at_most, claim
from verify.claims import Comparison, Conclusion, about

from ..concentration.lemma_11 import bellman_slack
from ..runs import RUNS
from ..runs.experiment import Experiment
from ..runs.run import Run


def eps_FF(run: Run) -> Any:
    """The least that Assumption 3 allows, over the iterates."""
    models = [run.mdp.with_rewards(r) for r in run.rewards]
    policies = [Policy(p) for p in run.learned.probabilities]
    return incompleteness(models, run.mu, policies, run.critics)


@about(
    "opac/eq-58",
    r"\mathcal L_\mu^{BE} \le 2\mathcal L_{\mathcal D}^{BE} + \varepsilon_{BE}"
    r" + 4\varepsilon_{F,F},\quad \text{and likewise Eq 58b to 58d}",
    reading="The slacks that occur in real runs are within the printed ones, at delta = 1e-12 and "
    "with |Pi| = |F|^K.",
    uses=["opac/lemma-9", "opac/lemma-10", "opac/lemma-11", "opac/lemma-14"],
)
@claim(**RUNS)
def eq_58(e: Experiment, K: int, H: int) -> Conclusion:
    """The concentration bounds hold at OPAC's own iterates."""
    run = Run(e, K)
    true, seen, n, V, delta = run.population, run.empirical, run.n, H, 1e-12
    F, R = len(run.critics) ** H, len(run.rewards)
    Pi = F**K
    eps_BE = 256 * H**3 * np.log(2 * Pi * R * F / delta) / (3 * n)
    eps_RM = 128 * H**2 * np.log(R / delta) / (3 * n)
    eps_Perf = 2 * H**2 * V**2 * np.log(2 * Pi * F / delta) / n
    return (
        at_most(true.bellman, 2 * seen.bellman + eps_BE + 4 * eps_FF(run)),
        at_most(true.reward, 2 * seen.reward + eps_RM),
        at_most(run.slacks.policy, np.sqrt(eps_Perf)),
        at_most(abs(run.true_policy_loss - true.comparator), 2 * H * np.sqrt(run.eps_F)),
    )


@eq_58.twin
def as_if_complete(e: Experiment, K: int, H: int) -> Comparison:
    """eps_(F,F) is dropped."""
    run = Run(e, K)
    size = len(run.rewards) * len(run.critics) ** (H * (K + 1))
    eps_BE = bellman_slack(H, np.log(size), 1e-12, run.n)
    return at_most(run.population.bellman, 2 * run.empirical.bellman + eps_BE)
