"""Lemma 11. Critics lie in [0, H], and eps_(F,F) is the least that the classes allow."""

import functools
import itertools
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.random import Generator

from instances import CUMULATIVE, MDP, Policy, trajectory_law
from instances.arithmetic import Array, largest, smallest
from instances.domains import Composite, Domain
from instances.experience.losses import Samples
from instances.tails import Datasets, every_dataset
from verify import (
    Box,
    Simplex,
    Size,
    at_most,
    claim,
    example,
    opaque,
    sampled,
    settings,
    with_probability,
)
from verify.claims import Comparison, RandomEvent, about

from ..setting import Example, for_a_twin
from . import SAMPLED, Source, drawn

STATEMENT = (
    r"\mathcal L_\mu^{BE} \le 2\mathcal L_{\mathcal D}^{BE} + 4\varepsilon_{F,F}"
    r" + \frac{256}{3}\,\frac{H^3\log(2|\Pi||\mathcal R||\mathcal F|/\delta)}{n}"
)


@dataclass(frozen=True, eq=False)
class Branches:
    """Any two steps. Later ones repeat the second and keep the state, so trajectories are few."""

    moves: Array
    rewards: Array
    """R, with the true reward first."""
    policies: Array
    """Pi, with mu first. From the third step on, mu takes action 0."""
    critics: Array
    """F, divided by H."""


TABLES = {
    "moves": Simplex("A", "S"),
    "rewards": Box(0, 1, "N", 2, "S", "A"),
    "policies": Simplex("N", 2, "S", "A"),
    "critics": Box(0, 1, "M", 2, "S", "A"),
}
CLASSES: dict[str, Domain] = {
    "S": Size(1, 2),
    "M": Size(1, 2),
    "branches": Composite(Branches, TABLES),
}
LONG_AND_SPARSE: dict[str, Domain] = {
    **{name: Size(size, size) for name, size in zip("HSAMN", (4, 2, 1, 2, 1), strict=True)},
    "k": Size(2, 3),
    "delta": Box(0.01, 0.011),
    "branches": Composite(Branches, TABLES | {"rewards": Box(0, 0, "N", 2, "S", "A")}),
}
"""The part of the sampled domain that is like the example below."""


def rare_branch(H: int, k: int, chance: str, delta: str) -> Example:
    """On a branch that the data may miss, a critic can swing between 0 and H at every step."""
    tables = {
        "branches.moves": [[str(1 - Fraction(chance)), chance]],
        "branches.rewards": [[[[0], [0]]] * 2],
        "branches.policies": [[[[1], [1]]] * 2],
        "branches.critics": [[[[0], [0]]] * 2, [[[0], [0]], [[0], [1]]]],
    }
    return example(H=H, S=2, A=1, M=2, N=1, k=k, delta=delta, **tables)


RARE_BRANCH = rare_branch(4, 4, "2/5", "1/10000")
LONG_BRANCH = rare_branch(512, 7, "3/4", "1e-78")
"""log|F| is of order H, so the third power of H shows only where log(1 / delta) is as large."""
LONE_CRITIC = example(
    H=1,
    S=1,
    A=1,
    M=1,
    N=1,
    k=10,
    delta="1/2",
    **{
        "branches.moves": [[1]],
        "branches.rewards": [[[[0]]] * 2],
        "branches.policies": [[[[1]]] * 2],
        "branches.critics": [[[[1]]] * 2],
    },
)
"""A critic that is its own baseline has no empirical loss, and a true one of eps_(F,F)."""


def bellman_slack(H: int, log_size: Any, delta: Any, n: int) -> Any:
    """`log_size` is that of |Pi| |R| |F|."""
    return 256 * H**3 * (log_size + np.log(2 / delta)) / (3 * n)


@functools.cache
@opaque
def members(M: int, H: int) -> list[Counter[tuple[int, int, int]]]:
    """Members of F, as how often each has a kind of step, a critic there, and the next critic.

    The kinds are the first, second, middle and last steps. From its fifth step on, a member repeats
    its third and fourth critics in turn.
    """
    kinds = [min(h, 2) for h in range(H - 1)] + [min(H, 4) - 1]
    picks = itertools.product(range(M), repeat=min(H, 4))
    paths = ([pick[min(h, 2 + h % 2)] for h in range(H)] for pick in picks)
    return [Counter(zip(kinds, path, [*path[1:], 0], strict=True)) for path in paths]


def summed(by_step: Array, H: int) -> Array:
    """Each member's sum over the steps, from terms (kinds, M, M, ...)."""
    counts = members(by_step.shape[1], H)
    return np.array([sum(k * by_step[step] for step, k in each.items()) for each in counts])


def losses(source: Source, given: Branches, H: int, n: int) -> tuple[Datasets, Any, Any, Any, int]:
    """The datasets, each triple's loss and its empirical ones, eps_(F,F), and |Pi| |R| |F|.

    All the middle steps are alike, so an MDP of four steps gives the terms of every horizon.
    """
    steps, (A, S) = np.minimum(np.arange(min(H, 4)), 1), given.moves.shape
    moves = np.tile(np.eye(S)[:, None], (len(steps) - 1, 1, A, 1))
    moves[:1] = given.moves
    rows, critics = given.policies[:, steps], H * given.critics[:, steps]
    rows[0, 2:] = np.eye(A)[0]
    models, policies = [MDP(moves, r) for r in given.rewards[:, steps]], [Policy(p) for p in rows]

    law, occupancy = trajectory_law(models[0], policies[0]), models[0].occupancy(policies[0])
    datasets = source(n, law.probabilities)
    samples, own = Samples(law, datasets.shares), np.moveaxis(law.along(critics), -1, 0)
    population, on_data, incompleteness = [], [], []
    for model, pi in itertools.product(models, policies):
        squares = occupancy * (critics[:, None] - model.backup(pi, critics)) ** 2
        distances = np.moveaxis(squares.sum(axis=(-2, -1)), -1, 0)
        targets = np.array(samples.targets(model.rewards, pi, critics, CUMULATIVE))
        risks = (own[:, :, None] - targets[:, None]) ** 2 @ samples.shares
        nearest = largest(smallest(distances, 1), 1)
        population.append(summed(distances, H))
        on_data.append(summed(risks - smallest(risks, 1)[:, None], H))
        incompleteness.append(summed(nearest[:, None, None], H))
    size, eps_FF = len(population) * len(critics) ** H, largest(np.array(incompleteness))
    return datasets, np.array(population), np.moveaxis(np.array(on_data), -1, 0), eps_FF, size


def samples_at(H: int, k: int) -> int:
    """n = 2^k, cut to 128 from three steps on, where F has more members to sum over."""
    return 1 << (k if H < 3 else min(k, 7))


@about(
    "opac/lemma-11",
    STATEMENT,
    reading="With one action, and two trajectories of up to 512 steps that part after the first. "
    "Every dataset is summed, so n is 2^k, and at most 128 if H > 2. If H > 4, it is checked for "
    "the members of F whose choices have period 2 from the third step on.",
    uses=["opac/eq-30"],
)
@RARE_BRANCH
@LONE_CRITIC
@LONG_BRANCH
@settings(tiny_violations=True)
@claim(k=Size(0, 10), delta=Box(1e-80, 0.99), H=Size(1, 512), A=Size(1, 1), N=Size(1, 1), **CLASSES)
def lemma_11(branches: Branches, H: int, k: int, delta: Array) -> Comparison:
    """The population Bellman loss is at most twice the empirical one, and two slacks."""
    n = samples_at(H, k)
    datasets, loss, on_data, eps_FF, size = losses(every_dataset, branches, H, n)
    bound = 2 * on_data + 256 * H**3 * np.log(2 * size / delta) / (3 * n) + 4 * eps_FF
    return with_probability(1 - delta, at_most(loss, bound), over=datasets)


@for_a_twin(LONE_CRITIC)
@lemma_11.twin
def half_for_four(branches: Branches, H: int, k: int, delta: Array) -> Comparison:
    """Half of eps_(F,F) is enough."""
    n = samples_at(H, k)
    datasets, loss, on_data, eps_FF, size = losses(every_dataset, branches, H, n)
    bound = 2 * on_data + 256 * H**3 * np.log(2 * size / delta) / (3 * n) + eps_FF / 2
    return with_probability(1 - delta, at_most(loss, bound), over=datasets)


@for_a_twin(RARE_BRANCH)
@lemma_11.twin
def without_horizon(branches: Branches, H: int, k: int, delta: Array) -> Comparison:
    """8 stands in place of (256/3) H^3."""
    n = samples_at(H, k)
    datasets, loss, on_data, eps_FF, size = losses(every_dataset, branches, H, n)
    bound = 2 * on_data + 8 * np.log(2 * size / delta) / n + 4 * eps_FF
    return with_probability(1 - delta, at_most(loss, bound), over=datasets)


@about(
    "opac/lemma-11/sampled",
    STATEMENT,
    reading="On any two steps, of which the second is repeated up to H = 4.",
    uses=["opac/eq-30"],
)
@sampled(**SAMPLED, H=Size(1, 4), A=Size(1, 2), N=Size(1, 2), **CLASSES)
def uniformly(
    branches: Branches, H: int, k: int, delta: Array, rng: Generator, draws: int
) -> RandomEvent:
    """It holds over classes of policies, rewards and critics, on random MDPs."""
    n = 2**k
    _, loss, on_data, eps_FF, size = losses(drawn(rng, draws), branches, H, n)
    bound = 2 * on_data + 256 * H**3 * np.log(2 * size / delta) / (3 * n) + 4 * eps_FF
    return with_probability(1 - delta, at_most(loss, bound))


@uniformly.twin
def half_the_incompleteness(
    branches: Branches, H: int, k: int, delta: Array, rng: Generator, draws: int
) -> RandomEvent:
    """Half of eps_(F,F) is enough."""
    n = 2**k
    _, loss, on_data, eps_FF, size = losses(drawn(rng, draws), branches, H, n)
    bound = 2 * on_data + 256 * H**3 * np.log(2 * size / delta) / (3 * n) + eps_FF / 2
    return with_probability(1 - delta, at_most(loss, bound))


@uniformly.twin(**LONG_AND_SPARSE)
def eight_at_any_horizon(
    branches: Branches, H: int, k: int, delta: Array, rng: Generator, draws: int
) -> RandomEvent:
    """8 stands in place of (256/3) H^3; at H = 4, with few samples and no rewards."""
    n = 2**k
    _, loss, on_data, eps_FF, size = losses(drawn(rng, draws), branches, H, n)
    bound = 2 * on_data + 8 * np.log(2 * size / delta) / n + 4 * eps_FF
    return with_probability(1 - delta, at_most(loss, bound))
