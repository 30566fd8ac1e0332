"""The empirical model of a log: all that a learner needs of it, whatever n is."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from instances.arithmetic import Array
from instances.experience.datasets import Log


@dataclass(frozen=True, eq=False)
class EmpiricalModel:
    visits: Array
    """(H, S, A): the share of trajectories through each pair."""
    kernel: Array
    """(H, S, A, S): where each pair led; zero at unvisited pairs and at the last step."""

    @property
    def shape(self) -> tuple[int, int, int]:
        H, S, A = self.visits.shape
        return H, S, A


def pair_indices(log: Log) -> Array:
    """(T, H): each visited pair's position in a flattened (H, S, A) table."""
    H, S, A = log.shape
    return (np.arange(H) * S + log.states) * A + log.actions


def visit_matrix(pairs: Array, width: int) -> sparse.csr_array:
    """(T, HSA): row t marks `pairs[t]`, so that it maps rewards to returns."""
    starts = np.arange(0, pairs.size + 1, pairs.shape[1])
    return sparse.csr_array((np.ones(pairs.size), pairs.ravel(), starts), (len(pairs), width))


def weighted_visits(log: Log, weights: Array | float = 1) -> Array:
    """(H, S, A): the mean over trajectories of `weights`, (T, H), at the pairs that they visit."""
    shares = np.broadcast_to(weights * (log.counts / log.size)[:, None], log.states.shape)
    totals = np.bincount(pair_indices(log).ravel(), shares.ravel(), math.prod(log.shape))
    return totals.reshape(log.shape)


def empirical_model(log: Log) -> EmpiricalModel:
    """Count a log's visits and transitions, as shares."""
    H, S, A = log.shape
    visits, moves = weighted_visits(log), pair_indices(log)[:, :-1] * S + log.states[:, 1:]
    joint = np.bincount(moves.ravel(), (log.counts / log.size).repeat(H - 1), H * S * A * S)
    return EmpiricalModel(
        visits, joint.reshape(H, S, A, S) / np.where(visits > 0, visits, 1)[..., None]
    )
