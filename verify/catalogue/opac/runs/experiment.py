"""The input of a real run: an MDP, two policies, finite classes, beta and n.

The first three steps are arbitrary. The trajectories must be few enough to list, so after those
every move is sure, and mu and pi take the first action. Rewards and critics stay arbitrary.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from instances import MDP, Policy
from instances.arithmetic import Array, Exact, like, maximum, minimum, softmax, to_float
from instances.processes.aggregations import AffineAggregation

FREE_STEPS = 3


@dataclass(frozen=True, eq=False)
class Experiment:
    """R = {r*, rival}. F_h holds three of their Q-functions, off by `misfit` times `errors`."""

    mdp: MDP
    mu: Policy
    pi: Policy
    """The comparator."""
    rival: Array
    errors: Array
    misfit: Any
    log2_beta: Any
    log2_n: Any
    draw: Any
    """Picks one of 16 random streams."""

    @property
    def beta(self) -> Any:
        return like(self.log2_beta, Exact(2) ** math.floor(self.log2_beta))


def with_few_trajectories(e: Experiment) -> Experiment:
    """Return the experiment with the likeliest move and the first action after the free steps."""
    H, S, A = e.mdp.shape
    if H <= FREE_STEPS:
        return e
    moves, mu, pi = (x.copy() for x in (e.mdp.transitions, e.mu.probabilities, e.pi.probabilities))
    later = np.s_[FREE_STEPS - 1 :]
    moves[later] = like(moves, np.eye(S, dtype=int)[to_float(moves[later]).argmax(axis=-1)])
    mu[FREE_STEPS:] = pi[FREE_STEPS:] = like(mu, np.eye(A, dtype=int)[0])
    return replace(e, mdp=e.mdp.with_transitions(moves), mu=Policy(mu), pi=Policy(pi))


def actors_path(e: Experiment, sigma: AffineAggregation, K: int, eta: float) -> list[Array]:
    """Return the Q-functions of iterates 2 to K under exact critics, to six decimals.

    Over a long horizon three critics cannot fit every iterate, and eps_F would hide the actor's
    term. A short one gets none.
    """
    mdp, scores, path = e.mdp.floats(), np.zeros(e.mdp.shape), []
    for _ in range(K if mdp.horizon > FREE_STEPS else 0):
        path.append(mdp.q_values(Policy(softmax(scores / eta)), sigma))
        scores += path[-1]
    return [like(e.beta, np.rint(q * 10**6).astype(int)) / 10**6 for q in path[1:]]


def critics_of(e: Experiment, sigma: AffineAggregation, path: list[Array]) -> Array:
    """Return F, (M, H, S, A): Q^pi, the uniform policy's Q and the rival's Q^mu, with errors.

    The Q-functions of the `path` join them, with the error of the uniform policy's.
    """
    H, uniform = e.mdp.horizon, Policy.uniform(*e.mdp.shape)
    pairs = (e.mdp, e.pi), (e.mdp, uniform), (e.mdp.with_rewards(e.rival), e.mu)
    q = np.stack([model.q_values(policy, sigma) for model, policy in pairs] + path)
    errors = e.errors[[0, 1, 2] + [1] * len(path)]
    return minimum(maximum(q + e.misfit * H * errors, 0), H)
