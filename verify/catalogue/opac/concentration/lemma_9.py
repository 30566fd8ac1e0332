"""Lemma 9: the policy loss concentrates."""

from typing import Any

import numpy as np
from numpy.random import Generator

from instances import MDP, MDPs, Policies, Policy, trajectory_law
from instances.arithmetic import Array, Value, like
from instances.experience.losses import Samples, members, policy_loss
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
    with_probability,
)
from verify.claims import Comparison, RandomEvent, about

from ..setting import SMALL, for_a_twin
from . import SAMPLED, SUMMED, Source, drawn

STATEMENT = (
    r"|\mathcal L_\mu(\pi,f) - \mathcal L_{\mathcal D}(\pi,f)|"
    r" \le \sqrt{2H^2V_{\max}^2\log(2|\Pi||\mathcal F|/\delta)/n}"
)
WIDEST_SPAN = example(H=12, k=8, delta="1/10000", p="1/2", rows=[[1, 0]] * 2, f=[[1, 0], [0, 1]])
"""A summand is H - 1 on one trajectory and 2 - H on the other."""


def perf_slack(H: int, V: Any, size: Any, delta: Any, n: int) -> Any:
    """Eq 24; `size` is |Pi| |F|."""
    return 2 * H**2 * V**2 * np.log(2 * size / delta) / n


def deviations(
    source: Source,
    mdp: MDP,
    mu: Policy,
    policies: Array,
    critics: Array,
    n: int,
) -> tuple[Datasets, Array]:
    """The error of the empirical policy loss on each dataset, for every policy and critic."""
    law, pi, f = trajectory_law(mdp, mu), Policy(policies[:, None]), members(critics)
    datasets = source(n, law.probabilities)
    on_data = Samples(law, datasets.shares).policy_loss(mdp, pi, f)
    errors = abs(policy_loss(mdp, mu, pi, f)[..., None] - on_data)
    return datasets, np.moveaxis(errors, -1, 0)


@opaque
def on_a_fork(p: Value, rows: Array, f: Array, H: int, n: int) -> tuple[Datasets, Array]:
    """The first action, which is 0 with chance p, picks one of two states for good.

    It is opaque because a trace, which cannot see that only two trajectories have a chance, would
    list them all.
    """
    f, policies = np.tile(f, (H, 1, 1)), np.tile(rows, (1, H, 1, 1))
    moves = np.tile(np.eye(2, dtype=int)[:, None], (H - 1, 1, 2, 1))
    moves[:1] = np.eye(2, dtype=int)
    mu = like(f, np.tile([0, 1], (H, 2, 1)))
    mu[0] = [p, 1 - p]
    mdp = MDP(moves, 0 * f)
    return deviations(every_dataset, mdp, Policy(mu), policies, f[None], n)


@about(
    "opac/lemma-9",
    STATEMENT,
    reading="On two trajectories that never meet again, where a summand can span nearly all of "
    "[-H V_max, H V_max]. The policy and the critic are the same at each step, as in the worst "
    "case. Both sides scale with V_max, which is 1.",
)
@WIDEST_SPAN
@claim(
    **SUMMED | {"k": Size(0, 8)},
    H=Size(1, 12),
    p=Box(0, 1),
    rows=Simplex(2, 2),
    f=Box(0, 1, 2, 2),
)
def lemma_9(p: Array, rows: Array, f: Array, H: int, k: int, delta: Array) -> Comparison:
    """The policy loss concentrates."""
    n = 2**k
    datasets, errors = on_a_fork(p, rows, f, H, n)
    event = at_most(errors, np.sqrt(2 * H**2 * np.log(2 / delta) / n))
    return with_probability(1 - delta, event, over=datasets)


@for_a_twin(WIDEST_SPAN)
@lemma_9.twin
def half_the_range(p: Array, rows: Array, f: Array, H: int, k: int, delta: Array) -> Comparison:
    """Each summand is taken to span V_max, and not twice that."""
    n = 2**k
    datasets, errors = on_a_fork(p, rows, f, H, n)
    event = at_most(errors, np.sqrt(H**2 * np.log(2 / delta) / (2 * n)))
    return with_probability(1 - delta, event, over=datasets)


@about("opac/lemma-9/sampled", STATEMENT)
@sampled(
    **SMALL,
    **SAMPLED,
    M=Size(1, 2),
    P=Size(1, 2),
    mdp=MDPs(),
    mu=Policies(),
    policies=Simplex("P", "H", "S", "A"),
    critics=Box(0, 1, "M", "H", "S", "A"),
)
def uniformly(
    mdp: MDP,
    mu: Policy,
    policies: Array,
    critics: Array,
    k: int,
    delta: Array,
    rng: Generator,
    draws: int,
) -> RandomEvent:
    """It does so over whole classes, on random MDPs."""
    n = 2**k
    _, errors = deviations(drawn(rng, draws), mdp, mu, policies, critics, n)
    H, size = mdp.horizon, len(policies) * len(critics) ** mdp.horizon
    slack = 2 * H**2 * np.log(2 * size / delta) / n
    return with_probability(1 - delta, at_most(errors, np.sqrt(slack)))


@uniformly.twin
def a_faster_rate(
    mdp: MDP,
    mu: Policy,
    policies: Array,
    critics: Array,
    k: int,
    delta: Array,
    rng: Generator,
    draws: int,
) -> RandomEvent:
    """The error falls as n^(-3/4)."""
    n = 2**k
    _, errors = deviations(drawn(rng, draws), mdp, mu, policies, critics, n)
    H, size = mdp.horizon, len(policies) * len(critics) ** mdp.horizon
    slack = 2 * H**2 * np.log(2 * size / delta) / (n * 2 ** (k // 2))
    return with_probability(1 - delta, at_most(errors, np.sqrt(slack)))
