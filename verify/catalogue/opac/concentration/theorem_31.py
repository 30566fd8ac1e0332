"""Theorem 31, for the all-success outcome with labels +-1, and the steps of Appendix I.3."""

import itertools
from typing import Any

import numpy as np
from numpy.random import Generator

from instances import ALL_SUCCESS, MDP, MDPs, Policies, Policy, trajectory_law
from instances.arithmetic import Array, Value, largest
from instances.domains import Domain
from instances.experience.losses import squared_norm
from instances.tails import Datasets, every_dataset
from verify import Box, Size, at_most, claim, equal, sampled, settings, with_probability
from verify.claims import Comparison, Conclusion, RandomEvent, about

from ..generalized.least_constants import kappa
from ..setting import SMALL
from . import SAMPLED, SUMMED, Source, drawn

BOUND = r"\,\kappa_\mu(\sigma)\,V_{\max}^2\log(|\mathcal R|/\delta)/n"
STATEMENT = r"\|\hat r - r^\star\|^2 \le C" + BOUND
CLASS: dict[str, Domain] = {
    "mdp": MDPs(),
    "mu": Policies(),
    "rivals": Box(0, 1, "N", "H", "S", "A"),
}
ONE_PATH: dict[str, Domain] = {
    **SUMMED,
    "k": Size(0, 10),
    "H": Size(1, 3),
    **dict.fromkeys("SAN", Size(1, 1)),
    **CLASS,
}


def class_kappa(mdp: MDP, mu: Policy, rivals: Array) -> Any:
    pairs = itertools.combinations([mdp.rewards, *rivals], 2)
    return max(kappa(mdp.with_rewards(one), mu, two, ALL_SUCCESS) for one, two in pairs)


def errors(source: Source, mdp: MDP, mu: Policy, rivals: Array, n: int) -> tuple[Datasets, Array]:
    """The squared error of the worst empirical risk minimizer, on each dataset."""
    law, rewards = trajectory_law(mdp, mu), np.array([mdp.rewards, *rivals])
    means, labels = ALL_SUCCESS.outcome(law.along(rewards)), np.array([1, -1])
    datasets = source(
        n, (law.probabilities[:, None] * (1 + means[0, :, None] * labels) / 2).ravel()
    )
    risks = datasets.mean(((labels - means[..., None]) ** 2).reshape(len(rewards), -1).T)
    minimisers = risks == risks.min(axis=1, keepdims=True)
    error = largest(minimisers * squared_norm(mdp, mu, rewards - mdp.rewards), 1)
    return datasets, error


@about(
    "opac/theorem-31",
    STATEMENT,
    reading="With C = 128/3, which the proof yields. For all-success on one trajectory, with "
    "R = {r*, r} and "
    "V_max = 1; a tie goes to the worse minimizer.",
    uses=["opac/appendix-i/excess-loss", "opac/eq-30"],
)
@claim(**ONE_PATH)
def theorem_31(mdp: MDP, mu: Policy, rivals: Array, k: int, delta: Array) -> Comparison:
    """Least squares recovers the rewards of each step at the rate kappa / n."""
    kappa = class_kappa(mdp, mu, rivals)
    n = 2**k
    datasets, error = errors(every_dataset, mdp, mu, rivals, n)
    event = at_most(error, 128 * kappa * np.log(2 / delta) / (3 * n))
    return with_probability(1 - delta, event, over=datasets)


@theorem_31.twin
def without_kappa(mdp: MDP, mu: Policy, rivals: Array, k: int, delta: Array) -> Comparison:
    """kappa is finite, and taken to be 1."""
    class_kappa(mdp, mu, rivals)
    n = 2**k
    datasets, error = errors(every_dataset, mdp, mu, rivals, n)
    event = at_most(error, 128 * np.log(2 / delta) / (3 * n))
    return with_probability(1 - delta, event, over=datasets)


@about(
    "opac/theorem-31/sharp",
    r"\|\hat r - r^\star\|^2 \le 11" + BOUND,
    reading="Chernoff's method gives 11. The Gaussian limit shows that no constant below 8 serves "
    "as delta falls.",
    ours=True,
)
@claim(**ONE_PATH)
def theorem_31_sharp(mdp: MDP, mu: Policy, rivals: Array, k: int, delta: Array) -> Comparison:
    """Theorem 31 holds with C = 11."""
    kappa = class_kappa(mdp, mu, rivals)
    n = 2**k
    datasets, error = errors(every_dataset, mdp, mu, rivals, n)
    event = at_most(error, 11 * kappa * np.log(2 / delta) / n)
    return with_probability(1 - delta, event, over=datasets)


@theorem_31_sharp.twin
def with_two(mdp: MDP, mu: Policy, rivals: Array, k: int, delta: Array) -> Comparison:
    """It holds with C = 2."""
    kappa = class_kappa(mdp, mu, rivals)
    n = 2**k
    datasets, error = errors(every_dataset, mdp, mu, rivals, n)
    event = at_most(error, 2 * kappa * np.log(2 / delta) / n)
    return with_probability(1 - delta, event, over=datasets)


@about("opac/theorem-31/sampled", STATEMENT, reading="With C = 128/3.", uses=["opac/eq-30"])
@sampled(**SMALL, **SAMPLED | {"k": Size(0, 12)}, N=Size(1, 2), **CLASS)
def uniformly(
    mdp: MDP, mu: Policy, rivals: Array, k: int, delta: Array, rng: Generator, draws: int
) -> RandomEvent:
    """It holds over whole classes, on random MDPs."""
    kappa = class_kappa(mdp, mu, rivals)
    n = 2**k
    _, error = errors(drawn(rng, draws), mdp, mu, rivals, n)
    bound = 128 * kappa * np.log((len(rivals) + 1) / delta) / (3 * n)
    return with_probability(1 - delta, at_most(error, bound))


@uniformly.twin
def kappa_of_one(
    mdp: MDP, mu: Policy, rivals: Array, k: int, delta: Array, rng: Generator, draws: int
) -> RandomEvent:
    """kappa is finite, and taken to be 1."""
    class_kappa(mdp, mu, rivals)
    n = 2**k
    _, error = errors(drawn(rng, draws), mdp, mu, rivals, n)
    bound = 128 * np.log((len(rivals) + 1) / delta) / (3 * n)
    return with_probability(1 - delta, at_most(error, bound))


def excess_loss(Y: Value, truth: Value, model: Value) -> Any:
    return (Y - model) ** 2 - (Y - truth) ** 2


@about(
    "opac/appendix-i/excess-loss",
    r"\mathbb{E}[Z_r] = (g_r - g_\star)^2,\quad |Z_r| \le 4V_{\max}^2,\quad"
    r" Z_r^2 \le 16V_{\max}^2(g_r - g_\star)^2",
    reading="At one x, with V_max = 1. Z is affine in the label, so labels +-1 give its mean.",
)
@settings(batched=True)
@claim(Y=Box(-1, 1), truth=Box(-1, 1), model=Box(-1, 1))
def self_bounding(Y: Array, truth: Array, model: Array) -> Conclusion:
    """The excess loss has the squared error as its mean, and its square is bounded by that."""
    Z = excess_loss(Y, truth, model)
    mean = sum((1 + y * truth) / 2 * excess_loss(y, truth, model) for y in (1, -1))
    return (
        equal(mean, (model - truth) ** 2),
        at_most(abs(Z), 4),
        at_most(Z**2, 16 * (model - truth) ** 2),
    )


@self_bounding.twin
def fifteen(Y: Array, truth: Array, model: Array) -> Comparison:
    """15 serves in place of 16."""
    return at_most(excess_loss(Y, truth, model) ** 2, 15 * (model - truth) ** 2)
