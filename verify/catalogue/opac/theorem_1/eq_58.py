"""Eq 58: the slacks of real runs, against the printed ones."""

import numpy as np

from instances.experience.losses import incompleteness
from instances.processes.policies import Policy
from verify import at_most, claim
from verify.claims import Conclusion, about

from ..concentration.lemma_9 import perf_slack
from ..concentration.lemma_10 import reward_slack
from ..concentration.lemma_11 import bellman_slack
from ..runs import RUNS
from ..runs.run import Experiment, Run


def printed_slacks(run: Run, completeness: int) -> Conclusion:
    H, eps, delta = run.H, run.slacks, 1e-12
    functions, policies = len(run.critics) ** H, [Policy(p) for p in run.learned.probabilities]
    size = functions ** (run.K + 1)
    models = [run.mdp.with_rewards(r) for r in run.rewards]
    eps_FF = incompleteness(models, run.mu, policies, run.critics)
    return (
        at_most(
            eps.bellman, bellman_slack(H, np.log(2 * size), delta, run.n) + completeness * eps_FF
        ),
        at_most(eps.reward, reward_slack(H, 2, delta, run.n)),
        at_most(eps.policy, np.sqrt(perf_slack(H, H, size, delta, run.n))),
        at_most(abs(run.true_policy_loss - run.population.comparator), 2 * H * np.sqrt(run.eps_F)),
    )


@about(
    "opac/eq-58",
    r"\mathcal L_\mu^{BE} \le 2\mathcal L_{\mathcal D}^{BE} + \varepsilon_{BE}"
    r" + 4\varepsilon_{F,F},\quad \text{and likewise Eq 58b to 58d}",
    reading="The slacks that occur in real runs are within the printed ones, at delta = 1e-12 and "
    "with |Pi| = |F|^K.",
    uses=["opac/lemma-9", "opac/lemma-10", "opac/lemma-11", "opac/lemma-14"],
)
@claim(**RUNS)
def eq_58(e: Experiment, K: int) -> Conclusion:
    """The concentration bounds hold at OPAC's own iterates."""
    return printed_slacks(Run(e, K), 4)


@eq_58.twin
def as_if_complete(e: Experiment, K: int) -> Conclusion:
    """eps_(F,F) is dropped."""
    return printed_slacks(Run(e, K), 0)
