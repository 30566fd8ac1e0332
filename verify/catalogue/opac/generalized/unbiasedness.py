"""Appendix G.1 on what the empirical Bellman loss estimates, and Eq 33."""

from typing import Any

import numpy as np

from instances import CUMULATIVE, MDP, MDPs, Policies, Policy, trajectory_law
from instances.arithmetic import Array
from instances.domains import Domain
from instances.experience.losses import Samples, bellman_loss
from instances.tails import every_dataset
from verify import Box, Size, claim, equal, example
from verify.claims import Comparison, about

SETTING: dict[str, Domain] = {
    "H": Size(1, 2),
    "S": Size(1, 2),
    "A": Size(1, 2),
    "n": Size(1, 3),
    "mdp": MDPs(),
    "mu": Policies(),
    "pi": Policies(),
    "f": Box(0, 1, "H", "S", "A"),
}


FAIR_COIN = example(
    H=2,
    S=2,
    A=1,
    n=1,
    f=[[[0], [0]], [[1], [0]]],
    **{"mdp.transitions": [[[["1/2", "1/2"]]] * 2], "mdp.rewards": [[[0], [0]]] * 2},
    **{f"{policy}.probabilities": [[[1], [1]]] * 2 for policy in ("mu", "pi")},
)


def expected_loss(mdp: MDP, mu: Policy, pi: Policy, f: Array, n: int, baseline: str) -> Any:
    """The mean over every dataset of f's squared error, less that of a baseline."""
    law = trajectory_law(mdp, mu)
    datasets = every_dataset(n, law.probabilities)
    shares, total = datasets.shares, 0
    for h, y in enumerate(Samples(law, shares).targets(mdp.rewards, pi, f, CUMULATIVE)):
        total = total + (law.along(f)[:, h] - y) ** 2 @ shares
        if baseline == "backup":
            total = total - (law.along(mdp.backup(pi, f))[:, h] - y) ** 2 @ shares
        if baseline == "best table":
            pairs = law.states[:, h] * f.shape[2] + law.actions[:, h]
            same = (pairs[:, None] == pairs).astype(int)
            fit = (same * y) @ shares / np.where(same @ datasets.counts.T, same @ shares, 1)
            total = total - ((fit - y[:, None]) ** 2 * shares).sum(axis=0)
    return total @ datasets.chances()


@about(
    "opac/appendix-g/unbiased",
    r"\mathbb{E}[\mathcal L_{\mathcal D}^{BE}(\pi,r,f)] = \mathcal L_\mu^{BE}(\pi,r,f)",
    reading="Appendix G.1 says that “the empirical loss is an unbiased estimator”. The return is "
    "cumulative, and the mean is summed over every dataset.",
    expect="refuted",
    severity="slip",
    consequence="The minimiser fits the noise too, so the loss is too large by a variance over "
    "$n$. The unbiased quantity is that of Eq 33, which is all that the proofs use. No theorem is "
    "affected.",
    answer="The authors may reply that the sentence is informal, and points to the property that "
    "the proof of Lemma 11 uses. We agree: that property is Eq 33, and only the sentence needs to "
    "change.",
    definitions=r"$\mathcal F_h$ holds every table with values in $[0, H-h+1]$, $\Pi$ every "
    r"Markov policy, and $\mathcal R$ the true reward $r$ alone, so Assumptions 1 to 4 hold with "
    r"no error. The two losses are those of Eq 15b and 84, on $n$ trajectories from $\mu$. A "
    "table at $[h]$ has a row for each state and a column for each action, and runs start in "
    r"state 0. In the repair, $L_{\mathcal D}(g)$ is the mean of $\sum_h(g_h-y_h^{r,f,\pi})^2$ "
    "over the data.",
)
@FAIR_COIN
@claim(**SETTING)
def unbiased(mdp: MDP, mu: Policy, pi: Policy, f: Array, n: int) -> Comparison:
    """The empirical Bellman loss has the population loss as its mean."""
    return equal(expected_loss(mdp, mu, pi, f, n, "best table"), bellman_loss(mdp, mu, pi, f))


@about(
    "opac/appendix-g/unbiased/repaired",
    r"\mathbb{E}[L_{\mathcal D}(f) - L_{\mathcal D}(\mathcal T_r^\pi f)]"
    r" = \mathcal L_\mu^{BE}(\pi,r,f)",
    reading="This is Eq 32 and 33, in the proof of Lemma 11.",
)
@FAIR_COIN
@claim(**SETTING)
def against_the_backup(mdp: MDP, mu: Policy, pi: Policy, f: Array, n: int) -> Comparison:
    """With the true backup as the baseline, the estimate is unbiased."""
    return equal(expected_loss(mdp, mu, pi, f, n, "backup"), bellman_loss(mdp, mu, pi, f))


@against_the_backup.twin
def without_a_baseline(mdp: MDP, mu: Policy, pi: Policy, f: Array, n: int) -> Comparison:
    """The plain squared temporal difference is unbiased."""
    return equal(expected_loss(mdp, mu, pi, f, n, "none"), bellman_loss(mdp, mu, pi, f))
