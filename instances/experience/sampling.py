"""Drawing logs from an MDP by splitting counts step by step, at a cost that levels off in n."""

import functools
from collections.abc import Callable
from typing import cast

import numpy as np
from numpy.random import Generator

from instances.arithmetic import Array, logistic
from instances.errors import InvalidInput
from instances.experience.datasets import Log, OutcomeData, PreferenceData, ProcessData
from instances.processes.aggregations import CUMULATIVE, Aggregation
from instances.processes.finite_horizon import MDP
from instances.processes.policies import Policy

MAX_ENTRIES = 2 * 10**7


def _split(mdp: MDP, behaviour: Policy, counts: Array, rng: Generator) -> tuple[Log, Array]:
    """`counts[g]` trajectories for each group g; and the group of each row."""
    mdp, mu = mdp.floats().paired_with(behaviour)
    (H, S, A), groups = mdp.shape, np.arange(len(counts))
    paths, laws = np.zeros((len(counts), H), dtype=int), mdp.start[None].repeat(len(counts), 0)
    for h in range(H):
        if len(counts) * max(S * A, H) > MAX_ENTRIES:
            raise InvalidInput(
                f"So many distinct trajectories exceed {MAX_ENTRIES:,} table entries."
            )
        joint = np.maximum(laws[:, :, None] * mu[h], 0).reshape(len(counts), -1)
        split = rng.multinomial(counts, joint / joint.sum(axis=1, keepdims=True))
        prefix, pair = split.nonzero()
        paths, counts, groups = paths[prefix], split[prefix, pair], groups[prefix]
        paths[:, h] = pair
        if h < H - 1:
            laws = mdp.transitions[h].reshape(S * A, S)[pair]
    states, actions = np.divmod(paths, A)
    return Log(states, actions, mdp.shape, counts), groups


def sample_log(mdp: MDP, behaviour: Policy, n: int, rng: Generator) -> Log:
    """Draw n trajectories of the behaviour, without labels."""
    if not 1 <= n < 2**62 or n % 1:
        raise InvalidInput(f"The number of trajectories is a whole number from 1, not {n}.")
    return _split(mdp, behaviour, np.array([int(n)]), rng)[0]


Labels = Callable[[Array, Array, Aggregation, Generator], Array]
"""From each row's rewards (T, H) and count (T,) to its mean label."""


def _coins(counts: Array, chances: Array, rng: Generator) -> Array:
    if not ((chances > -1e-12) & (chances < 1 + 1e-12)).all():
        raise InvalidInput("Noisy labels need rewards in [0, 1] and outcomes that grow with them.")
    return rng.binomial(counts, np.minimum(np.maximum(chances, 0), 1)) / counts


def noise_free(rewards: Array, counts: Array, sigma: Aggregation, rng: Generator) -> Array:
    """Label each trajectory with its outcome itself."""
    return sigma.outcome(rewards)


@functools.lru_cache(maxsize=16)
def _greatest_outcome(sigma: Aggregation, horizon: int) -> float:
    return float(sigma.outcome(np.outer([0.0, 1.0], np.ones(horizon))).max())


def two_valued(rewards: Array, counts: Array, sigma: Aggregation, rng: Generator) -> Array:
    """The noisiest unbiased label: 0, or the greater outcome of all-0 and all-1 rewards."""
    top = _greatest_outcome(sigma, rewards.shape[1])
    return cast(Array, top * _coins(counts, sigma.outcome(rewards) / top, rng))


def summed_coins(rewards: Array, counts: Array, sigma: Aggregation, rng: Generator) -> Array:
    """The sum of one Bernoulli reward for each step; for the cumulative return."""
    return cast(Array, _coins(counts[:, None], rewards, rng).sum(axis=1))


def sample_outcomes(
    mdp: MDP,
    behaviour: Policy,
    n: int,
    rng: Generator,
    *,
    labels: Labels = two_valued,
    sigma: Aggregation = CUMULATIVE,
) -> OutcomeData:
    """Draw n trajectories of the behaviour, each with one label whose mean is its outcome."""
    log = sample_log(mdp, behaviour, n, rng)
    return OutcomeData(log, labels(log.along(mdp.floats().rewards), log.counts, sigma, rng))


def sample_process(mdp: MDP, behaviour: Policy, n: int, rng: Generator) -> ProcessData:
    """Draw n trajectories of the behaviour, with a Bernoulli reward at each step."""
    log = sample_log(mdp, behaviour, n, rng)
    return ProcessData(log, _coins(log.counts[:, None], log.along(mdp.floats().rewards), rng))


def sample_preferences(
    mdp: MDP, behaviour: Policy, n: int, rng: Generator, *, gamma: float
) -> PreferenceData:
    """n independent pairs, compared under the Bradley-Terry-Luce model."""
    drawn = sample_log(mdp, behaviour, n, rng)
    second, rivals = _split(mdp, behaviour, drawn.counts, rng)
    first = Log(drawn.states[rivals], drawn.actions[rivals], mdp.shape, second.counts)
    rewards = mdp.floats().rewards
    margins = gamma * (first.along(rewards) - second.along(rewards)).sum(axis=1)
    return PreferenceData(first, second, rng.binomial(first.counts, logistic(margins)))
