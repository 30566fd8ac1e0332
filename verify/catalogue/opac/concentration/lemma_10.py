"""Lemma 10. The noise has mean zero and takes two values, H up and -H down."""

from typing import Any

import numpy as np
from numpy.random import Generator

from instances import MDP, MDPs, Policies, Policy, trajectory_law
from instances.arithmetic import Array
from instances.domains import Domain
from instances.experience.losses import reward_loss
from instances.families.chain import chain
from instances.tails import every_dataset
from verify import Box, Size, at_most, claim, example, sampled, with_probability
from verify.claims import Comparison, RandomEvent, about

from ..setting import SMALL, for_a_twin
from . import SAMPLED, SUMMED, Losses, Source, drawn

CENTRED = (
    r"\mathcal L_\mu^{RM}(r) \le 2\left[\mathcal L_{\mathcal D}^{RM}(r)"
    r" - \mathcal L_{\mathcal D}^{RM}(r^\star)\right] + "
)
STATEMENT = CENTRED + r"\frac{128}{3}\,\frac{H^2\log(|\mathcal R|/\delta)}{n}"
NOISE = Box(0.01, 1, 2)
ONE_PATH: dict[str, Domain] = {
    **SUMMED,
    "delta": Box(1.4e-5, 0.99),
    "H": Size(1, 256),
    "N": Size(2, 3),
    "r": Box(0, 1, "N"),
    "noise": NOISE,
}
FAR_RIVAL = example(H=32, N=2, r=[0, 1], noise=[1, 1], k=0, delta="49/100")
"""One label, which falls on a rival that is off by H."""
UNLUCKY_LABELS = example(H=256, N=2, r=[0, 1], noise=[1, 1], k=4, delta="1/70000")
"""Sixteen labels, which all fall on that rival."""
TWO_RIVALS = example(H=1, N=3, r=["1/2", 0, 1], noise=[1, 1], k=0, delta="99/100")
"""One label, which favours one rival or the other for sure."""
MANY_LABELS = example(H=4, N=2, r=[0, 1], noise=[1, 1], k=12, delta="1/10")


def reward_slack(H: int, size: Any, delta: Any, n: int) -> Any:
    return 128 * H**2 * np.log(size / delta) / (3 * n)


def excess_losses(
    source: Source,
    mdp: MDP,
    mu: Policy,
    rivals: Array,
    noise: Array,
    n: int,
) -> Losses:
    """Each rival's reward loss, and its empirical excess over r*'s. `noise` has the two sizes."""
    law, (up, down) = trajectory_law(mdp, mu), noise
    truth = law.along(mdp.rewards).sum(axis=-1)
    labels = truth[:, None] + np.array([up, -down])
    datasets = source(n, np.outer(law.probabilities, [down, up]).ravel() / (up + down))
    returns = law.along(rivals).sum(axis=-1)
    excess = (labels - returns[..., None]) ** 2 - (labels - truth[:, None]) ** 2
    on_data = datasets.mean(excess.reshape(len(rivals), -1).T)
    return datasets, reward_loss(mdp, mu, rivals) + 0 * on_data, on_data


def on_one_path(r: Array, noise: Array, H: int, n: int) -> Losses:
    """Only the sums of rewards enter, so one step that pays H r stands for H. r[0] is true."""
    returns = H * r[:, None, None]
    mdp, mu = chain(returns[0]), Policy.uniform(1, 1, 1)
    return excess_losses(every_dataset, mdp, mu, returns[1:, :, None], H * noise, n)


@about(
    "opac/lemma-10",
    STATEMENT,
    reading="On one trajectory of up to 256 steps, with N rewards in the class. For one rival, "
    "the proof itself needs no log|R|.",
    uses=["opac/eq-30"],
)
@FAR_RIVAL
@UNLUCKY_LABELS
@TWO_RIVALS
@MANY_LABELS
@claim(**ONE_PATH)
def lemma_10(r: Array, noise: Array, H: int, N: int, k: int, delta: Array) -> Comparison:
    """The population reward loss is at most twice the empirical excess, and a term in 1 / n."""
    n = 2**k
    datasets, loss, excess = on_one_path(r, noise, H, n)
    event = at_most(loss, 2 * excess + 128 * H**2 * np.log(N / delta) / (3 * n))
    return with_probability(1 - delta, event, over=datasets)


@MANY_LABELS
@lemma_10.twin
def one_for_two(r: Array, noise: Array, H: int, N: int, k: int, delta: Array) -> Comparison:
    """The empirical excess is not doubled."""
    n = 2**k
    datasets, loss, excess = on_one_path(r, noise, H, n)
    event = at_most(loss, excess + 128 * H**2 * np.log(N / delta) / (3 * n))
    return with_probability(1 - delta, event, over=datasets)


@for_a_twin(FAR_RIVAL)
@lemma_10.twin
def linear_in_the_horizon(
    r: Array, noise: Array, H: int, N: int, k: int, delta: Array
) -> Comparison:
    """H stands in place of H^2."""
    n = 2**k
    datasets, loss, excess = on_one_path(r, noise, H, n)
    event = at_most(loss, 2 * excess + 128 * H * np.log(N / delta) / (3 * n))
    return with_probability(1 - delta, event, over=datasets)


@for_a_twin(UNLUCKY_LABELS)
@lemma_10.twin
def three_halves(r: Array, noise: Array, H: int, N: int, k: int, delta: Array) -> Comparison:
    """H^(3/2) stands in place of H^2."""
    n = 2**k
    datasets, loss, excess = on_one_path(r, noise, H, n)
    event = at_most(loss, 2 * excess + 128 * H**1.5 * np.log(N / delta) / (3 * n))
    return with_probability(1 - delta, event, over=datasets)


@for_a_twin(TWO_RIVALS)
@lemma_10.twin
def without_the_union_bound(r: Array, noise: Array, H: int, k: int, delta: Array) -> Comparison:
    """The size of the class is dropped from the logarithm."""
    n = 2**k
    datasets, loss, excess = on_one_path(r, noise, H, n)
    event = at_most(loss, 2 * excess + 128 * H**2 * np.log(1 / delta) / (3 * n))
    return with_probability(1 - delta, event, over=datasets)


@about(
    "opac/lemma-10/sharp",
    CENTRED + r"9\,\frac{H^2\log(|\mathcal R|/\delta)}{n}",
    reading="Chernoff's method with Hoeffding's lemma for the noise gives 9. The Gaussian limit "
    "shows that no constant below 8 serves as delta falls.",
    ours=True,
)
@UNLUCKY_LABELS
@TWO_RIVALS
@claim(**ONE_PATH)
def lemma_10_sharp(r: Array, noise: Array, H: int, N: int, k: int, delta: Array) -> Comparison:
    """Lemma 10 holds with 9 in place of 128/3."""
    n = 2**k
    datasets, loss, excess = on_one_path(r, noise, H, n)
    event = at_most(loss, 2 * excess + 9 * H**2 * np.log(N / delta) / n)
    return with_probability(1 - delta, event, over=datasets)


@example(H=1, N=2, r=[0, "7/10"], noise=[1, 1], k=6, delta="1/10000")
@lemma_10_sharp.twin
def with_three(r: Array, noise: Array, H: int, N: int, k: int, delta: Array) -> Comparison:
    """It holds with 3."""
    n = 2**k
    datasets, loss, excess = on_one_path(r, noise, H, n)
    event = at_most(loss, 2 * excess + 3 * H**2 * np.log(N / delta) / n)
    return with_probability(1 - delta, event, over=datasets)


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
    n = 2**k
    _, loss, excess = excess_losses(drawn(rng, draws), mdp, mu, rivals, mdp.horizon * noise, n)
    slack = 128 * mdp.horizon**2 * np.log((len(rivals) + 1) / delta) / (3 * n)
    return with_probability(1 - delta, at_most(loss, 2 * excess + slack))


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
    n = 2**k
    _, loss, excess = excess_losses(drawn(rng, draws), mdp, mu, rivals, mdp.horizon * noise, n)
    slack = 128 * mdp.horizon**2 * np.log((len(rivals) + 1) / delta) / (3 * n)
    return with_probability(1 - delta, at_most(loss, excess + slack))
