"""The loop of Eq 4 and 5 around any solver of the step."""

from abc import ABC, abstractmethod

import numpy as np

from algorithms import hedge
from algorithms.iterates import Learned, mixture_of, uniform_iterates
from algorithms.outcome.losses import Solution
from instances.arithmetic import Array


class Solver(ABC):
    """A solver of the pessimistic step, with the loop that makes a learner of it."""

    def __init__(self, shape: tuple[int, int, int]) -> None:
        self.shape, self.fallbacks, self.fit_outside_class = shape, 0, 0.0

    @abstractmethod
    def solve(self, policy: Array) -> Solution:
        """The pessimistic critic and reward for one policy."""

    def run_compiled(
        self, policies: Array, scores: Array, eta: float, gaps: Array, first: int
    ) -> int:
        """Do iterations from `first` in compiled code, and return the first that is left undone."""
        return first

    def learn(self, iterations: int, eta: float) -> Learned:
        """Alternate the step and the policy's update, and return the mixture of the iterates."""
        policies = uniform_iterates(iterations, self.shape)
        scores, gaps, k = np.zeros(policies.shape[1]), np.zeros(iterations), 0
        while (k := self.run_compiled(policies, scores, float(eta), gaps, k)) < iterations:
            solution = self.solve(policies[k])
            hedge.update(
                scores, solution.critic.ravel(), float(eta), self.shape[2], policies[k + 1]
            )
            gaps[k], k = solution.gap, k + 1
        mixture = mixture_of(policies, self.shape)
        return Learned(mixture, float(gaps.max()), self.fallbacks, self.fit_outside_class)
