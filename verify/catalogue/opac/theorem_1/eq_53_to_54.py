"""Appendix C.1 and C.2: the four terms of the regret, and the actor's, on real runs."""

import numpy as np

from verify import Size, at_most, claim, equal
from verify.claims import Comparison, about

from ..lemma_8 import regret_bound
from ..lemma_15 import Terms, terms
from ..runs import RUNS
from ..runs.examples import widest_critic
from ..runs.experiment import Experiment
from ..runs.run import Run


def terms_of(run: Run) -> Terms:
    return terms(run.mdp, run.mu, run.pi, run.learned, run.r, run.f)


@about(
    "opac/eq-53",
    r"J(\pi) - J(\pi_k) = (\mathrm I)_k + (\mathrm{II})_k + (\mathrm{III})_k + (\mathrm{IV})_k",
    reading="Lemma 15 at the iterates of real runs.",
    uses=["opac/lemma-15"],
)
@claim(**RUNS)
def eq_53(e: Experiment, K: int) -> Comparison:
    """Each iterate's regret splits into four terms."""
    run = Run(e, K)
    return equal(run.gaps, sum(terms_of(run)))


@eq_53.twin
def without_the_reward_term(e: Experiment, K: int) -> Comparison:
    """Term (IV) is dropped, as if the rewards were observed."""
    run = Run(e, K)
    return equal(run.gaps, sum(terms_of(run)[:3]))


@about(
    "opac/eq-54",
    r"\frac1K\sum_k (\mathrm{II})_k \le H V_{\max}\sqrt{\frac{\log|\mathcal A|}{2K}}",
    reading="Lemma 8 on the critics of real runs, with V_max = H.",
    uses=["opac/lemma-8"],
)
@widest_critic()
@claim(**RUNS | {"K": Size(1, 24)})
def eq_54(e: Experiment, K: int, H: int, A: int) -> Comparison:
    """OPAC's actor has no regret."""
    return at_most(terms_of(Run(e, K)).regret.sum() / K, H * H * np.sqrt(np.log(A) / (2 * K)))


@eq_54.twin
def at_a_fast_rate(e: Experiment, K: int, H: int, A: int) -> Comparison:
    """The regret falls as 1 / K."""
    return at_most(terms_of(Run(e, K)).regret.sum() / K, regret_bound(H, H, K * K, A))
