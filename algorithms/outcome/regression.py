"""Sigma-composition regression, Eq 108: per-step rewards from the outcomes of trajectories."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from algorithms.empirical import weighted_visits
from algorithms.outcome.classes import tables
from instances.arithmetic import Array
from instances.experience.datasets import OutcomeData
from instances.processes.aggregations import Aggregation

DIFFERENCE = 1e-6
"""An aggregation is a black box, so its derivatives are central differences of this width."""


@dataclass(frozen=True, eq=False)
class Regression:
    reward: Array
    """(H, S, A)."""
    index: int | None
    """Its place in a finite class, where the minimum is global; None where it is only local."""


def outcome_losses(data: OutcomeData, sigma: Aggregation, rewards: Array) -> Array:
    """Eq 15c for each of `rewards`, less the variance of the labels within each row."""
    shares = data.log.counts / data.log.size
    count = 1 + len(rewards) * data.log.states.size // 10**5
    chunks = np.array_split(rewards, count) if count > 1 else [rewards]
    errors = (sigma.outcome(data.log.along(chunk)) - data.outcomes for chunk in chunks)
    return np.concatenate([error**2 @ shares for error in errors])


def outcome_gradient(data: OutcomeData, sigma: Aggregation, reward: Array) -> Array:
    """Return the gradient of Eq 15c at one reward, (H, S, A)."""
    steps = data.log.along(reward)
    nudges = DIFFERENCE * np.eye(steps.shape[1])[:, None, :]
    slopes = (sigma.outcome(steps + nudges) - sigma.outcome(steps - nudges)).T / (2 * DIFFERENCE)
    return weighted_visits(data.log, 2 * (sigma.outcome(steps) - data.outcomes)[:, None] * slopes)


def sigma_regression(
    data: OutcomeData, sigma: Aggregation, rewards: Sequence[Array] | Array | None = None
) -> Regression:
    """The least-squares member of a finite class, the first in a tie.

    With no class, a local minimum over all tables in [0, 1], starting from 1/2.
    """
    shape = data.log.shape
    if rewards is not None:
        members = tables("The class of rewards", rewards, shape)
        index = int(outcome_losses(data, sigma, members).argmin())
        return Regression(members[index], index)

    def loss(flat: Array) -> tuple[float, Array]:
        r = flat.reshape(shape)
        return outcome_losses(data, sigma, r[None])[0], outcome_gradient(data, sigma, r).ravel()

    start, options = np.full(np.prod(shape), 0.5), {"ftol": 0, "gtol": 1e-12}
    found = minimize(
        loss, start, jac=True, method="L-BFGS-B", bounds=[(0, 1)] * len(start), options=options
    )
    return Regression(found.x.reshape(shape), None)
