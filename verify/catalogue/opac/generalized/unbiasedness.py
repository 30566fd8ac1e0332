"""Appendix G.1 on what the empirical Bellman loss estimates, and Eq 33."""

from typing import Any

import numpy as np

from instances import CUMULATIVE, MDP, MDPs, Policies, Policy, trajectory_law
from instances.arithmetic import Array
from instances.domains import Domain
from instances.experience.losses import Samples, bellman_loss
from instances.tails import every_dataset
from verify import Box, Size, claim, equal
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
    reading="Appendix G.1 calls the empirical loss an unbiased estimator. The class is every "
    "table, so it is complete; the return is cumulative; the mean is summed over every dataset.",
    expect="refuted",
    consequence="The minimiser fits the noise too, so the loss is too large by a variance over n. "
    "The unbiased quantity is that of Eq 33, which is all that the proofs use. No theorem is "
    "affected.",
)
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
@claim(**SETTING)
def against_the_backup(mdp: MDP, mu: Policy, pi: Policy, f: Array, n: int) -> Comparison:
    """With the true backup as the baseline, the estimate is unbiased."""
    return equal(expected_loss(mdp, mu, pi, f, n, "backup"), bellman_loss(mdp, mu, pi, f))


@against_the_backup.twin
def without_a_baseline(mdp: MDP, mu: Policy, pi: Policy, f: Array, n: int) -> Comparison:
    """The plain squared temporal difference is unbiased."""
    return equal(expected_loss(mdp, mu, pi, f, n, "none"), bellman_loss(mdp, mu, pi, f))
