"""The losses of "When Does Trajectory-Level Supervision Permit Efficient Offline Reinforcement
Learning?", written as its displays are: Eq 18 and 84 in the population, Eq 3 and 15 on data.

They share no code with the learners, which they are used to check. A class of critics is an array
(M, H, S, A) whose members may be recombined step by step: F = F_1 x ... x F_H.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from instances.arithmetic import Array, largest, log, logistic, maximum, smallest
from instances.arithmetic.tape import Symbolic
from instances.experience.trajectories import Trajectories, trajectory_law
from instances.processes.aggregations import CUMULATIVE, Aggregation
from instances.processes.finite_horizon import MDP, expect
from instances.processes.policies import Policy


def policy_loss(
    mdp: MDP, mu: Policy, pi: Policy, f: Array, sigma: Aggregation = CUMULATIVE
) -> Array:
    """Return sum_h E_mu[W_h (f_h(s, pi) - f_h(s, a))], with the slopes at the MDP's own rewards."""
    return expect(mdp.weighted_occupancy(mu, sigma), pi.mean(f)[..., None] - f)


def bellman_loss(
    mdp: MDP, mu: Policy, pi: Policy, f: Array, sigma: Aggregation = CUMULATIVE
) -> Array:
    """Return the squared norm under mu of f less its backup under pi."""
    return squared_norm(mdp, mu, f - mdp.backup(pi, f, sigma))


def squared_norm(mdp: MDP, mu: Policy, g: Array) -> Array:
    """Return sum_h E_mu[g_h(s, a)^2]."""
    return expect(mdp.occupancy(mu), g * g)


def reward_loss(mdp: MDP, mu: Policy, r: Array, sigma: Aggregation = CUMULATIVE) -> Array:
    """Return the mean squared difference under mu between the outcomes of r and of the rewards."""
    if isinstance(r, Symbolic) and r.is_for_proof and sigma is CUMULATIVE:
        r.operation("trusted", "reward_loss")  # a proof cannot list the trajectories
        g = mdp.rewards - r
        return expect(mdp.occupancy(mu), g * (2 * mdp.with_rewards(g).q_values(mu) - g))
    law = trajectory_law(mdp, mu)
    return law.mean((sigma.outcome(law.along(r)) - sigma.outcome(law.along(mdp.rewards))) ** 2)


def preferences(paths: Trajectories, r: Array, gamma: Any) -> Array:
    """Eq 7: (T, T), the chance that the row's trajectory is preferred to the column's."""
    returns = paths.along(r).sum(axis=-1)
    margins = returns[..., :, None] - returns[..., None, :]
    return logistic(np.asarray(gamma)[..., None, None] * margins)


def excess_preference_loss(mdp: MDP, mu: Policy, r: Array, gamma: Any) -> Array:
    """The population log loss of r, less that of the true reward."""
    law = trajectory_law(mdp, mu)
    truth, model = (preferences(law, x, gamma) for x in (mdp.rewards, r))
    pairs = law.probabilities[..., :, None] * law.probabilities[..., None, :]
    return cast(Array, 2 * (pairs * truth * log(truth / model)).sum(axis=(-2, -1)))


def members(critics: Array) -> Array:
    """Every f in F: (M^H, H, S, A)."""
    M, H = critics.shape[:2]
    return cast(Array, critics[np.array(list(itertools.product(range(M), repeat=H))), np.arange(H)])


def realizer(
    mdp: MDP, pi: Policy, critics: Array, sigma: Aggregation = CUMULATIVE
) -> tuple[Array, Any]:
    """f_pi, and its greatest squared Bellman residual at any step and pair (Assumption 2)."""
    # The worst residual along a path of members is minimised from the last step backwards.
    errors = largest((critics[:, None] - mdp.backup(pi, critics, sigma)) ** 2, (-2, -1))
    worst, choices = 0 * errors[0, :, 0], []
    for h in reversed(range(mdp.horizon)):
        through = maximum(errors[..., h], worst)
        worst = smallest(through, 1)
        choices.append(through.argmin(axis=1))
    index, layers = worst.argmin(), []
    for h, following in enumerate(reversed(choices)):
        layers.append(critics[index, h])
        index = following[index]
    return np.stack(layers), smallest(worst)


def incompleteness(
    models: Sequence[MDP], mu: Policy, policies: Sequence[Policy], critics: Array
) -> Any:
    """The least eps_(F,F) of Assumption 3, over these rewards and policies."""
    occupancy, errors = models[0].occupancy(mu), []
    for model, pi in itertools.product(models, policies):
        distances = (occupancy * (critics[:, None] - model.backup(pi, critics)) ** 2).sum((-2, -1))
        errors.append(largest(smallest(distances, 0), 0).sum())
    return largest(np.array(errors))


@dataclass(frozen=True, eq=False)
class Samples:
    """Several datasets over the same trajectories. Each loss has a last axis of datasets."""

    paths: Trajectories
    shares: Array
    """(T, datasets): how much of each dataset is each trajectory."""

    def _state_values(self, pi: Policy, f: Array) -> Array:
        return pi.mean(f)[..., np.arange(self.paths.states.shape[1]), self.paths.states]

    def policy_loss(self, mdp: MDP, pi: Policy, f: Array, sigma: Aggregation = CUMULATIVE) -> Array:
        gaps = self._state_values(pi, f) - self.paths.along(f)
        slopes, total = self.paths.along(mdp.slopes(sigma)), 0
        for h in reversed(range(mdp.horizon)):
            total = gaps[..., h] + slopes[..., h] * total
        return total @ self.shares

    def targets(self, r: Array, pi: Policy, f: Array, sigma: Aggregation) -> list[Array]:
        """y_h for each step: (..., T)."""
        rewards, values = self.paths.along(r), self._state_values(pi, f)
        later = [*np.moveaxis(values, -1, 0)[1:], sigma.final(values[..., 0])]
        return [sigma.combine(h, rewards[..., h], v) for h, v in enumerate(later)]

    def bellman_loss(
        self, r: Array, pi: Policy, f: Array, critics: Array, sigma: Aggregation = CUMULATIVE
    ) -> Array:
        own, rivals, total = self.paths.along(f), self.paths.along(critics), 0
        for h, y in enumerate(self.targets(r, pi, f, sigma)):
            best = smallest((rivals[..., h] - y[..., None, :]) ** 2 @ self.shares, -2)
            total = total + (own[..., h] - y) ** 2 @ self.shares - best
        return cast(Array, total)
