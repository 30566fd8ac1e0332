"""Lemma 17, at gamma = 2^g."""

import functools

import numpy as np
from numpy.random import Generator

from instances import MDP, MDPs, Policies, Policy, trajectory_law
from instances.arithmetic import Array, Exact, like, precision
from instances.domains import Domain
from instances.experience.losses import excess_preference_loss, preferences
from instances.tails import every_dataset
from verify import Box, Size, at_most, claim, opaque, sampled, with_probability
from verify.claims import Comparison, RandomEvent, about
from verify.constants.btl import second_moment_optimum

from ..setting import SMALL
from . import SAMPLED, SUMMED, Losses, Source, drawn

STATEMENT = (
    r"\mathcal L_\mu^{Pref}(r) - \mathcal L_\mu^{Pref}(r^\star) \le 2\left["
    r"\mathcal L_{\mathcal D}^{Pref}(r) - \mathcal L_{\mathcal D}^{Pref}(r^\star)\right]"
    r" + c_C\frac{\log(|\mathcal R|/\delta)}{n}"
)
CLASS: dict[str, Domain] = {
    "g": Size(-2, 3),
    "mdp": MDPs(),
    "mu": Policies(),
    "rivals": Box(0, 1, "N", "H", "S", "A"),
}
USES = ["opac/eq-66/b-c", "opac/lemma-17/mean", "opac/eq-30"]


@functools.cache
@opaque
def c_constant(g: int, H: int) -> Exact:
    with precision():
        width = Exact(2) ** g * H
        return Exact(2 * second_moment_optimum(width)[0] + 8 * width / 3)


def excess_losses(
    source: Source,
    mdp: MDP,
    mu: Policy,
    rivals: Array,
    g: int,
    n: int,
) -> Losses:
    """An outcome is a winner and a different loser; or the same trajectory twice."""
    law, gamma = trajectory_law(mdp, mu), 2.0**g
    truth, chances = preferences(law, mdp.rewards, gamma), law.probabilities
    differ = ~np.eye(len(chances), dtype=bool)
    datasets = source(
        n, np.append((2 * np.outer(chances, chances) * truth)[differ], chances @ chances)
    )
    ratios = np.log(truth / preferences(law, rivals, gamma))[:, differ]
    on_data = datasets.mean(np.vstack([ratios.T, 0 * rivals[:, 0, 0, 0]]))
    population = excess_preference_loss(mdp, mu, rivals, gamma) + 0 * on_data
    return datasets, population, on_data


@about("opac/lemma-17", STATEMENT, reading="Between two trajectories, with R = {r*, r}.", uses=USES)
@claim(
    **SUMMED | {"k": Size(0, 5)}, H=Size(1, 1), S=Size(1, 1), A=Size(2, 2), N=Size(1, 1), **CLASS
)
def lemma_17(mdp: MDP, mu: Policy, rivals: Array, g: int, k: int, delta: Array) -> Comparison:
    """The excess log loss is at most twice the empirical one, and a term in 1 / n."""
    n = 2**k
    datasets, loss, on_data = excess_losses(every_dataset, mdp, mu, rivals, g, n)
    slack = like(delta, c_constant(g, 1)) * np.log(2 / delta) / n
    return with_probability(1 - delta, at_most(loss, 2 * on_data + slack), over=datasets)


@lemma_17.twin
def without_the_constant(
    mdp: MDP, mu: Policy, rivals: Array, g: int, k: int, delta: Array
) -> Comparison:
    """c_C is taken to be 1."""
    n = 2**k
    datasets, loss, on_data = excess_losses(every_dataset, mdp, mu, rivals, g, n)
    slack = np.log(2 / delta) / n
    return with_probability(1 - delta, at_most(loss, 2 * on_data + slack), over=datasets)


@about("opac/lemma-17/sampled", STATEMENT, uses=USES)
@sampled(**SMALL | {"H": Size(1, 2)}, **SAMPLED, N=Size(1, 4), **CLASS)
def uniformly(
    mdp: MDP,
    mu: Policy,
    rivals: Array,
    H: int,
    g: int,
    k: int,
    delta: Array,
    rng: Generator,
    draws: int,
) -> RandomEvent:
    """It holds over whole classes, on random MDPs."""
    n = 2**k
    _, loss, on_data = excess_losses(drawn(rng, draws), mdp, mu, rivals, g, n)
    slack = like(delta, c_constant(g, H)) * np.log((len(rivals) + 1) / delta) / n
    return with_probability(1 - delta, at_most(loss, 2 * on_data + slack))


@uniformly.twin
def not_doubled(
    mdp: MDP,
    mu: Policy,
    rivals: Array,
    H: int,
    g: int,
    k: int,
    delta: Array,
    rng: Generator,
    draws: int,
) -> RandomEvent:
    """The empirical excess is not doubled."""
    n = 2**k
    _, loss, on_data = excess_losses(drawn(rng, draws), mdp, mu, rivals, g, n)
    slack = like(delta, c_constant(g, H)) * np.log((len(rivals) + 1) / delta) / n
    return with_probability(1 - delta, at_most(loss, on_data + slack))
