"""Eq 16 over all rewards in [0, 1]. It is not convex in r, so this finds a local minimum only.

The critic is solved exactly for each reward, and L-BFGS-B descends on what is left, starting from
the least-squares reward and then from the previous iteration's.
"""

import math

import numpy as np
from scipy.optimize import minimize

from algorithms.empirical import empirical_model, weighted_visits
from algorithms.outcome.candidates import candidates, stage_tables
from algorithms.outcome.enumeration import EnumeratingSolver
from algorithms.outcome.losses import Solution
from algorithms.outcome.regression import (
    DIFFERENCE,
    outcome_gradient,
    outcome_losses,
    sigma_regression,
)
from algorithms.outcome.solver import Solver
from instances.arithmetic import Array
from instances.experience.datasets import OutcomeData
from instances.processes.aggregations import AffineAggregation


class LocalSolver(Solver):
    """Descends on the reward, with the critic solved exactly for each one."""

    def __init__(
        self,
        data: OutcomeData,
        sigma: AffineAggregation,
        ceilings: Array,
        beta: float,
        pessimism: float,
    ) -> None:
        super().__init__(data.log.shape)
        self.data, self.sigma, self.ceilings = data, sigma, ceilings
        self.model, self.beta, self.pessimism = empirical_model(data.log), beta, pessimism
        self.reward = sigma_regression(data, sigma).reward

    def solve(self, policy: Array) -> Solution:
        pi, start = policy.reshape(self.shape), self.reward.ravel()
        found = minimize(
            self.profile,
            start,
            args=(pi,),
            jac=True,
            method="L-BFGS-B",
            bounds=[(0, 1)] * len(start),
            options={"ftol": 1e-13, "gtol": 1e-7},
        )
        self.reward = found.x.reshape(self.shape)
        return Solution(self._critic(self.reward, pi), self.reward, math.inf)

    def _critic(self, r: Array, pi: Array) -> Array:
        member = candidates(self.data.log, self.sigma, r[None], np.zeros(1))
        solver = EnumeratingSolver(
            self.model, self.ceilings, r[None], member, self.beta, self.pessimism
        )
        critic = solver.solve(pi).critic
        self.fallbacks += solver.fallbacks
        return critic

    def profile(self, flat: Array, pi: Array) -> tuple[float, Array]:
        """The objective at the best critic for this reward, and its gradient in the reward."""
        r, log, visits = flat.reshape(self.shape), self.data.log, self.model.visits
        f = self._critic(r, pi)
        values = (pi * f).sum(axis=-1)
        later = np.einsum("hsat,ht->hsa", self.model.kernel, np.roll(values, -1, axis=0))
        a, b = stage_tables(self.sigma, r)
        above, below = (
            np.array(stage_tables(self.sigma, r + x)) for x in (DIFFERENCE, -DIFFERENCE)
        )
        a_prime, b_prime = (above - below) / (2 * DIFFERENCE)

        slopes, to_go = log.along(a), np.zeros((len(log.counts), self.shape[0] + 1))
        for h, term in reversed(list(enumerate(log.along(values[..., None] - f).T))):
            to_go[:, h] = term + slopes[:, h] * to_go[:, h + 1]
        mismatch = to_go[:, 0] @ log.counts / log.size
        prefixes = np.cumprod(np.insert(slopes[:, :-1], 0, 1, axis=1), axis=1)
        in_slopes = weighted_visits(log, prefixes * to_go[:, 1:])

        residuals = f - a * later - b
        fit = (visits * residuals**2).sum() + outcome_losses(self.data, self.sigma, r[None])[0]
        in_targets = 2 * visits * residuals * (a_prime * later + b_prime)
        fit_gradient = outcome_gradient(self.data, self.sigma, r) - in_targets
        gradient = self.pessimism * in_slopes * a_prime + self.beta * fit_gradient
        return self.pessimism * mismatch + self.beta * fit, gradient.ravel()
