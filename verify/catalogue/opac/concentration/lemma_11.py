"""Lemma 11. Critics lie in [0, H], and eps_(F,F) is the least that the classes allow."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from instances import MDP, Policy, trajectory_law
from instances.arithmetic import Array
from instances.domains import Composite, Domain
from instances.experience.losses import Samples, bellman_loss, incompleteness, members
from instances.tails import Datasets, every_dataset
from verify import Box, Simplex, Size, at_most, claim, example, sampled, with_probability
from verify.claims import Comparison, RandomEvent, about

from . import SAMPLED, SUMMED, Source, drawn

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
RARE_BRANCH = example(
    H=4,
    S=2,
    A=1,
    M=2,
    N=1,
    k=4,
    delta="1/10000",
    **{
        "branches.moves": [["3/5", "2/5"]],
        "branches.rewards": [[[[0], [0]]] * 2],
        "branches.policies": [[[[1], [1]]] * 2],
        "branches.critics": [[[[0], [0]]] * 2, [[[0], [0]], [[0], [1]]]],
    },
)
"""On a branch that the data may miss, a critic can swing between 0 and H at every step."""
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


def losses(source: Source, given: Branches, H: int, n: int) -> tuple[Datasets, Any, Any, Any, int]:
    """The datasets, each triple's loss and its empirical ones, eps_(F,F), and |Pi| |R| |F|."""
    steps, (A, S) = np.minimum(np.arange(H), 1), given.moves.shape
    moves = np.tile(np.eye(S)[:, None], (H - 1, 1, A, 1))
    moves[:1] = given.moves
    rows, critics = given.policies[:, steps], H * given.critics[:, steps]
    rows[0, 2:] = np.eye(A)[0]
    models, policies = [MDP(moves, r) for r in given.rewards[:, steps]], [Policy(p) for p in rows]

    mu, f = policies[0], members(critics)
    law = trajectory_law(models[0], mu)
    datasets = source(n, law.probabilities)
    samples, pairs = Samples(law, datasets.shares), [(m, pi) for m in models for pi in policies]
    population = np.array([bellman_loss(m, mu, pi, f) for m, pi in pairs])
    on_data = np.array([samples.bellman_loss(m.rewards, pi, f, critics) for m, pi in pairs])
    eps_FF = incompleteness(models, mu, policies, critics)
    return datasets, population, np.moveaxis(on_data, -1, 0), eps_FF, population.size


@about(
    "opac/lemma-11",
    STATEMENT,
    reading="With one action, and two trajectories of up to four steps that part after the first. "
    "Every dataset is summed, so n is 2^k or 2^(16 - 3H), whichever is less.",
    uses=["opac/eq-30"],
)
@RARE_BRANCH
@LONE_CRITIC
@claim(**SUMMED | {"k": Size(0, 10)}, H=Size(1, 4), A=Size(1, 1), N=Size(1, 1), **CLASSES)
def lemma_11(branches: Branches, H: int, k: int, delta: Array) -> Comparison:
    """The population Bellman loss is at most twice the empirical one, and two slacks."""
    n = 2 ** min(k, 16 - 3 * H)
    datasets, loss, on_data, eps_FF, size = losses(every_dataset, branches, H, n)
    bound = 2 * on_data + 256 * H**3 * np.log(2 * size / delta) / (3 * n) + 4 * eps_FF
    return with_probability(1 - delta, at_most(loss, bound), over=datasets)


@LONE_CRITIC
@lemma_11.twin
def half_for_four(branches: Branches, H: int, k: int, delta: Array) -> Comparison:
    """Half of eps_(F,F) is enough."""
    n = 2 ** min(k, 16 - 3 * H)
    datasets, loss, on_data, eps_FF, size = losses(every_dataset, branches, H, n)
    bound = 2 * on_data + 256 * H**3 * np.log(2 * size / delta) / (3 * n) + eps_FF / 2
    return with_probability(1 - delta, at_most(loss, bound), over=datasets)


@RARE_BRANCH
@lemma_11.twin
def without_horizon(branches: Branches, H: int, k: int, delta: Array) -> Comparison:
    """8 stands in place of (256/3) H^3."""
    n = 2 ** min(k, 16 - 3 * H)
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
    _, loss, on_data, eps_FF, size = losses(drawn(rng, draws), branches, H, n := 2**k)
    bound = 2 * on_data + 256 * H**3 * np.log(2 * size / delta) / (3 * n) + 4 * eps_FF
    return with_probability(1 - delta, at_most(loss, bound))


@uniformly.twin
def half_the_incompleteness(
    branches: Branches, H: int, k: int, delta: Array, rng: Generator, draws: int
) -> RandomEvent:
    """Half of eps_(F,F) is enough."""
    _, loss, on_data, eps_FF, size = losses(drawn(rng, draws), branches, H, n := 2**k)
    bound = 2 * on_data + 256 * H**3 * np.log(2 * size / delta) / (3 * n) + eps_FF / 2
    return with_probability(1 - delta, at_most(loss, bound))


@uniformly.twin(**LONG_AND_SPARSE)
def eight_at_any_horizon(
    branches: Branches, H: int, k: int, delta: Array, rng: Generator, draws: int
) -> RandomEvent:
    """8 stands in place of (256/3) H^3; at H = 4, with few samples and no rewards."""
    _, loss, on_data, eps_FF, size = losses(drawn(rng, draws), branches, H, n := 2**k)
    bound = 2 * on_data + 8 * np.log(2 * size / delta) / n + 4 * eps_FF
    return with_probability(1 - delta, at_most(loss, bound))
