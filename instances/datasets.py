"""Offline data as distinct trajectories with counts, so that its size does not grow with n."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from instances.aggregations import CUMULATIVE, Aggregation
from instances.arithmetic import Array
from instances.errors import InvalidInput
from instances.mdp import MDP
from instances.policies import Policy
from instances.trajectories import Trajectories


@dataclass(frozen=True, eq=False)
class Log(Trajectories):
    """Trajectories of an MDP with `shape` (H, S, A); row t was seen `counts[t]` times."""

    counts: Array
    shape: tuple[int, int, int]

    def __post_init__(self) -> None:
        H, S, A = self.shape
        for name, limit in (("states", S), ("actions", A)):
            indices = np.asarray(getattr(self, name))
            if indices.shape != (len(self.counts), H) or indices.dtype.kind not in "iu":
                raise InvalidInput(f"{name} must be integers of shape {(len(self.counts), H)}.")
            if outside := np.argwhere((indices < 0) | (indices >= limit)).tolist():
                raise InvalidInput(f"{name}{outside[0]} is not between 0 and {limit - 1}.")
            object.__setattr__(self, name, indices)
        object.__setattr__(self, "counts", np.asarray(self.counts))
        if self.counts.dtype.kind not in "iu" or (self.counts < 0).any() or not self.counts.any():
            raise InvalidInput("Counts must be whole numbers, not negative and not all zero.")

    @property
    def size(self) -> int:
        """n."""
        return int(self.counts.sum())


@dataclass(frozen=True, eq=False)
class OutcomeData:
    """A log whose row t has the mean label `outcomes[t]`."""

    log: Log
    outcomes: Array

    def __post_init__(self) -> None:
        object.__setattr__(self, "outcomes", np.asarray(self.outcomes, dtype=float))
        if self.outcomes.shape != self.log.counts.shape or not np.isfinite(self.outcomes).all():
            raise InvalidInput("Each row of the log needs one finite outcome.")


def sample_log(mdp: MDP, behaviour: Policy, n: int, rng: np.random.Generator) -> Log:
    """n independent trajectories, drawn by splitting counts step by step."""
    if n < 1:
        raise InvalidInput(f"A log needs at least one trajectory, not {n}.")
    mdp, mu = mdp.floats().paired_with(behaviour)
    states = actions = np.zeros((1, 0), dtype=int)
    counts, laws = np.array([n]), mdp.start[None]
    for h in range(mdp.horizon):
        joint = (laws[:, :, None] * mu[h]).reshape(len(counts), -1).clip(min=0)
        split = rng.multinomial(counts, joint / joint.sum(axis=1, keepdims=True))
        prefix, pair = np.nonzero(split)
        state, action = np.divmod(pair, mdp.shape[2])
        states = np.column_stack([states[prefix], state])
        actions = np.column_stack([actions[prefix], action])
        counts = split[prefix, pair]
        if h < mdp.horizon - 1:
            laws = mdp.transitions[h, state, action]
    return Log(states, actions, counts, mdp.shape)


Labels = Callable[[Array, Array, Aggregation, np.random.Generator], Array]
"""From each row's rewards (T, H) and count (T,) to its mean label."""


def noise_free(
    rewards: Array, counts: Array, sigma: Aggregation, rng: np.random.Generator
) -> Array:
    return sigma.outcome(rewards)


def two_valued(
    rewards: Array, counts: Array, sigma: Aggregation, rng: np.random.Generator
) -> Array:
    """The noisiest unbiased label: 0, or the outcome of a reward of 1 at every step."""
    top = sigma.outcome(np.ones(rewards.shape[1]))
    return top * rng.binomial(counts, sigma.outcome(rewards) / top) / counts


def sample_outcomes(
    mdp: MDP,
    behaviour: Policy,
    n: int,
    rng: np.random.Generator,
    *,
    labels: Labels = two_valued,
    sigma: Aggregation = CUMULATIVE,
) -> OutcomeData:
    log = sample_log(mdp, behaviour, n, rng)
    return OutcomeData(log, labels(log.along(mdp.floats().rewards), log.counts, sigma, rng))
