"""Learners without pessimism, to compare with."""

from typing import Protocol

import numpy as np
from scipy.optimize import lsq_linear

from algorithms.empirical import empirical_model
from algorithms.outcome.losses import squared_loss
from instances import Policy
from instances.arithmetic import Array
from instances.experience.datasets import OutcomeData, ProcessData


class Data(Protocol):
    def visits(self) -> Array:
        """(H, S, A): how often each pair occurs."""


def uniform_policy(data: Data) -> Policy:
    """Return the policy that takes every action equally often, in the data's shape."""
    return greedy(0 * data.visits())


def behaviour_cloning(data: Data) -> Policy:
    """The frequencies of the actions; uniform in a state that was never seen."""
    counts = data.visits()
    counts = np.where(counts.any(axis=-1, keepdims=True), counts, 1)
    return Policy(counts / counts.sum(axis=-1, keepdims=True))


def greedy(q: Array) -> Policy:
    """Return the policy that maximises q. Tied actions share their probability."""
    best = q == q.max(axis=-1, keepdims=True)
    return Policy(best / best.sum(axis=-1, keepdims=True))


def plug_in_planning(data: OutcomeData | ProcessData) -> Policy:
    """The optimal policy for the least-squares reward in [0, 1] and the empirical transitions.

    Where the data say nothing, a reward is 1/2 and the next state is uniform.
    """
    model, loss = empirical_model(data.log), squared_loss(data)
    H, S, _ = model.shape
    # Normal equations with a faint pull towards 1/2, which settles the shifts between steps.
    pull = 1e-9 * model.visits[model.visits > 0].min() + 1e-13 * model.visits.ravel()
    factor = np.linalg.cholesky(loss.gram + np.diag(pull))
    target = np.linalg.solve(factor, loss.moment + pull / 2)
    q = lsq_linear(factor.T, target, (0, 1), method="bvls").x.reshape(model.shape)
    kernel = np.where(model.visits[..., None] > 0, model.kernel, 1 / S)
    for h in reversed(range(H - 1)):
        q[h] += kernel[h] @ q[h + 1].max(axis=-1)
    return greedy(q.round(9))
