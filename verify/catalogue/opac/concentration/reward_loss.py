"""Lemma 10. The noise has mean zero and takes two values, H up and -H down."""

from typing import Any

import numpy as np
from numpy.random import Generator

from instances import MDP, MDPs, Policies, Policy, trajectory_law
from instances.arithmetic import Array, Value
from instances.domains import Domain
from instances.experience.losses import reward_loss
from instances.families.chain import chain
from instances.tails import every_dataset
from verify import Box, Size, at_most, claim, sampled, with_probability
from verify.claims import Comparison, RandomEvent, about

from ..setting import SMALL
from . import SAMPLED, SUMMED, Event, Source, drawn

CENTRED = (
    r"\mathcal L_\mu^{RM}(r) \le 2\left[\mathcal L_{\mathcal D}^{RM}(r)"
    r" - \mathcal L_{\mathcal D}^{RM}(r^\star)\right] + "
)
STATEMENT = CENTRED + r"\frac{128}{3}\,\frac{H^2\log(|\mathcal R|/\delta)}{n}"
NOISE = Box(0.01, 1, 2)
ONE_PATH: dict[str, Domain] = {**SUMMED, "H": Size(1, 3), "r": Box(0, 1, 2, "H", 1), "noise": NOISE}


def reward_slack(H: int, size: Any, delta: Any, n: int) -> Any:
    return 128 * H**2 * np.log(size / delta) / (3 * n)


def excess_losses(
    source: Source,
    mdp: MDP,
    mu: Policy,
    rivals: Array,
    noise: Array,
    n: int,
    slack: Any,
    factor: int = 2,
) -> Event:
    law, (up, down) = trajectory_law(mdp, mu), noise
    truth = law.along(mdp.rewards).sum(axis=-1)
    labels = truth[:, None] + mdp.horizon * np.array([up, -down])
    datasets = source(n, np.outer(law.probabilities, [down, up]).ravel() / (up + down))
    returns = law.along(rivals).sum(axis=-1)
    excess = (labels - returns[..., None]) ** 2 - (labels - truth[:, None]) ** 2
    on_data = datasets.mean(excess.reshape(len(rivals), -1).T)
    return datasets, at_most(reward_loss(mdp, mu, rivals) + 0 * on_data, factor * on_data + slack)


def on_one_path(
    r: Array, noise: Array, k: int, delta: Value, slack: Value, factor: int = 2
) -> Comparison:
    mdp, mu = chain(r[0]), Policy.uniform(r.shape[1], 1, 1)
    datasets, event = excess_losses(
        every_dataset, mdp, mu, r[1:, :, None], noise, 2**k, slack, factor
    )
    return with_probability(1 - delta, event, over=datasets)


@about(
    "opac/lemma-10",
    STATEMENT,
    reading="On one trajectory, with R = {r*, r}.",
    uses=["opac/eq-30"],
)
@claim(**ONE_PATH)
def lemma_10(r: Array, noise: Array, H: int, k: int, delta: Array) -> Comparison:
    """The population reward loss is at most twice the empirical excess, and a term in 1 / n."""
    return on_one_path(r, noise, k, delta, reward_slack(H, 2, delta, 2**k))


@lemma_10.twin(k=Size(13, 13))
def one_for_two(r: Array, noise: Array, H: int, k: int, delta: Array) -> Comparison:
    """The empirical excess is not doubled; at n = 8,192."""
    return on_one_path(r, noise, k, delta, reward_slack(H, 2, delta, 2**k), factor=1)


@about(
    "opac/lemma-10/sharp",
    CENTRED + r"9\,\frac{H^2\log(|\mathcal R|/\delta)}{n}",
    reading="Chernoff's method with Hoeffding's lemma for the noise gives 9. The Gaussian limit "
    "shows that no constant below 8 serves as delta falls.",
    ours=True,
)
@claim(**ONE_PATH)
def lemma_10_sharp(r: Array, noise: Array, H: int, k: int, delta: Array) -> Comparison:
    """Lemma 10 holds with 9 in place of 128/3."""
    return on_one_path(r, noise, k, delta, 9 * H**2 * np.log(2 / delta) / 2**k)


@lemma_10_sharp.twin
def with_three(r: Array, noise: Array, H: int, k: int, delta: Array) -> Comparison:
    """It holds with 3."""
    return on_one_path(r, noise, k, delta, 3 * H**2 * np.log(2 / delta) / 2**k)


@about("opac/lemma-10/sampled", STATEMENT, uses=["opac/eq-30"])
@sampled(
    **SMALL,
    **SAMPLED,
    N=Size(1, 4),
    mdp=MDPs(),
    mu=Policies(),
    rivals=Box(0, 1, "N", "H", "S", "A"),
    noise=NOISE,
)
def uniformly(
    mdp: MDP,
    mu: Policy,
    rivals: Array,
    noise: Array,
    k: int,
    delta: Array,
    rng: Generator,
    draws: int,
) -> RandomEvent:
    """It holds over whole classes, on random MDPs."""
    slack = reward_slack(mdp.horizon, len(rivals) + 1, delta, 2**k)
    _, event = excess_losses(drawn(rng, draws), mdp, mu, rivals, noise, 2**k, slack)
    return with_probability(1 - delta, event)


@uniformly.twin
def not_doubled(
    mdp: MDP,
    mu: Policy,
    rivals: Array,
    noise: Array,
    k: int,
    delta: Array,
    rng: Generator,
    draws: int,
) -> RandomEvent:
    """The empirical excess is not doubled."""
    slack = reward_slack(mdp.horizon, len(rivals) + 1, delta, 2**k)
    _, event = excess_losses(drawn(rng, draws), mdp, mu, rivals, noise, 2**k, slack, factor=1)
    return with_probability(1 - delta, event)
