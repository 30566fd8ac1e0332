"""Lemma 11. Critics lie in [0, H], and eps_(F,F) is the least that the classes allow."""

from typing import Any

import numpy as np
from numpy.random import Generator

from instances import MDP, MDPs, Policies, Policy, trajectory_law
from instances.arithmetic import Array, Value
from instances.domains import Domain
from instances.experience.losses import Samples, bellman_loss, incompleteness, members
from instances.tails import every_dataset
from verify import Box, Size, at_most, claim, sampled, with_probability
from verify.claims import Comparison, RandomEvent, about

from ..setting import SMALL, UNIT
from . import SAMPLED, SUMMED, Event, Source, drawn

STATEMENT = (
    r"\mathcal L_\mu^{BE} \le 2\mathcal L_{\mathcal D}^{BE} + 4\varepsilon_{F,F}"
    r" + \frac{256}{3}\,\frac{H^3\log(2|\Pi||\mathcal R||\mathcal F|/\delta)}{n}"
)
CLASSES: dict[str, Domain] = {
    "M": Size(1, 2),
    "mdp": MDPs(),
    "mu": Policies(),
    "pi": Policies(),
    "critics": Box(0, 1, "M", "H", "S", "A"),
}


def bellman_slack(H: int, log_size: Any, delta: Any, n: int) -> Any:
    """`log_size` is that of |Pi| |R| |F|."""
    return 256 * H**3 * (log_size + np.log(2 / delta)) / (3 * n)


def losses(
    source: Source,
    models: list[MDP],
    mu: Policy,
    policies: list[Policy],
    critics: Array,
    n: int,
    delta: Value,
    halves: int = 8,
) -> Event:
    """The coefficient of eps_(F,F) is `halves` / 2."""
    law, f = trajectory_law(models[0], mu), members(critics)
    datasets = source(n, law.probabilities)
    samples, triples = Samples(law, datasets.shares), [(m, pi) for m in models for pi in policies]
    population = np.array([bellman_loss(m, mu, pi, f) for m, pi in triples])
    on_data = np.array([samples.bellman_loss(m.rewards, pi, f, critics) for m, pi in triples])
    slack = bellman_slack(models[0].horizon, np.log(population.size), delta, n)
    slack += halves * incompleteness(models, mu, policies, critics) / 2
    return datasets, at_most(population, 2 * np.moveaxis(on_data, -1, 0) + slack)


@about(
    "opac/lemma-11",
    STATEMENT,
    reading="With one action, and at most two steps and two states.",
    uses=["opac/eq-30"],
)
@claim(**SUMMED | {"k": Size(0, 10)}, H=Size(1, 2), S=Size(1, 2), A=Size(1, 1), **CLASSES)
def lemma_11(
    mdp: MDP, mu: Policy, pi: Policy, critics: Array, H: int, k: int, delta: Array
) -> Comparison:
    """The population Bellman loss is at most twice the empirical one, and two slacks."""
    datasets, event = losses(every_dataset, [mdp], mu, [pi], H * critics, 2**k, delta)
    return with_probability(1 - delta, event, over=datasets)


@lemma_11.twin
def half_for_four(
    mdp: MDP, mu: Policy, pi: Policy, critics: Array, H: int, k: int, delta: Array
) -> Comparison:
    """Half of eps_(F,F) is enough."""
    datasets, event = losses(every_dataset, [mdp], mu, [pi], H * critics, 2**k, delta, halves=1)
    return with_probability(1 - delta, event, over=datasets)


@about("opac/lemma-11/sampled", STATEMENT, uses=["opac/eq-30"])
@sampled(**SMALL | {"H": Size(1, 2)}, **SAMPLED, **CLASSES, r=UNIT)
def uniformly(
    mdp: MDP,
    mu: Policy,
    pi: Policy,
    r: Array,
    critics: Array,
    H: int,
    k: int,
    delta: Array,
    rng: Generator,
    draws: int,
) -> RandomEvent:
    """It holds over classes of policies, rewards and critics, on random MDPs."""
    models = [mdp, mdp.with_rewards(r)]
    _, event = losses(drawn(rng, draws), models, mu, [pi, mu], H * critics, 2**k, delta)
    return with_probability(1 - delta, event)


@uniformly.twin
def half_the_incompleteness(
    mdp: MDP,
    mu: Policy,
    pi: Policy,
    r: Array,
    critics: Array,
    H: int,
    k: int,
    delta: Array,
    rng: Generator,
    draws: int,
) -> RandomEvent:
    """Half of eps_(F,F) is enough."""
    models = [mdp, mdp.with_rewards(r)]
    _, event = losses(drawn(rng, draws), models, mu, [pi, mu], H * critics, 2**k, delta, halves=1)
    return with_probability(1 - delta, event)
