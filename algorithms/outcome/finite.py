"""The step for finite classes, solved exactly.

For each reward the objective couples only the critics of neighbouring steps, so its minimum over
F_1 x ... x F_H is a shortest path.
"""

from dataclasses import replace

import numpy as np

from algorithms.empirical import EmpiricalModel
from algorithms.iterates import Learned
from algorithms.outcome.candidates import Candidates
from algorithms.outcome.losses import Solution
from algorithms.outcome.solver import Solver
from instances.arithmetic import Array


class FiniteSolver(Solver):
    """Solves the step over finite classes, and keeps each iteration's critic and reward."""

    def __init__(
        self,
        model: EmpiricalModel,
        layers: list[Array],
        rewards: Array,
        members: Candidates,
        beta: float,
        pessimism: float,
    ) -> None:
        super().__init__(model.shape)
        self.model, self.layers, self.rewards = model, layers, rewards
        self.members, self.beta, self.pessimism = members, beta, pessimism
        self._solutions: list[Solution] = []

    def learn(self, iterations: int, eta: float) -> Learned:
        self._solutions = []
        learned = super().learn(iterations, eta)
        critics, rewards = np.array([(s.critic, s.reward) for s in self._solutions]).swapaxes(0, 1)
        return replace(learned, critics=critics, rewards=rewards)

    def solve(self, policy: Array) -> Solution:
        (H, S, _), pi = self.shape, policy.reshape(self.shape)
        slopes, intercepts, weights = (x.reshape(-1, *self.shape) for x in self.members[:3])
        # Axes: reward, critic of this step, critic of the next.
        to_go, later, choices = self.beta * self.members.losses[:, None], np.zeros((1, S)), []
        for h in reversed(range(H)):
            f, visits = self.layers[h], self.model.visits[h]
            continuation = np.einsum("sat,jt->jsa", self.model.kernel[h], later)
            targets = slopes[:, h, None] * continuation + intercepts[:, h, None]
            errors = (visits * f * f).sum(axis=(1, 2))[:, None] - 2 * np.einsum(
                "isa,rjsa->rij", visits * f, targets
            )
            later = (pi[h] * f).sum(axis=-1)
            mismatch = np.einsum("rsa,isa->ri", weights[:, h], later[..., None] - f)
            costs = self.beta * (errors - errors.min(axis=1, keepdims=True)) + to_go[:, None]
            to_go = self.pessimism * mismatch + costs.min(axis=2)
            choices.append(costs.argmin(axis=2))
        member, index = np.unravel_index(to_go.argmin(), to_go.shape)
        critic = []
        for layer, following in zip(self.layers, reversed(choices), strict=True):
            critic.append(layer[index])
            index = following[member, index]
        self._solutions.append(Solution(np.array(critic), self.rewards[member], 0.0))
        return self._solutions[-1]
