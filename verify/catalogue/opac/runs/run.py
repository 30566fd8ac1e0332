"""One run of a learner on sampled data, with every loss that the proofs mention.

The learner runs in floats. Its iterates are then read as exact numbers, and the losses are
computed afresh from their definitions, in the inputs' arithmetic. An array's first axis is k.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from algorithms import FiniteClass, generalized_opac, opac, preference_opac
from instances import CUMULATIVE, MDP, Policy, PreferenceData, sample_outcomes, sample_preferences
from instances.arithmetic import (
    Array,
    Exact,
    is_float,
    largest,
    like,
    log,
    maximum,
    to_float,
)
from instances.experience.datasets import Log
from instances.experience.losses import (
    Samples,
    bellman_loss,
    excess_preference_loss,
    policy_loss,
    realizer,
    reward_loss,
)
from instances.families.blended import blended
from instances.processes.aggregations import AffineAggregation
from verify import opaque

from ..change_of_measure import finite_concentrability
from .experiment import Experiment, actors_path, critics_of, with_few_trajectories

_MOST_STEPS, _FOR_EVER = 80, 2**40


class Run:
    """OPAC; with `gamma`, under preferences; with `w`, generalized, under `blended(w)`.

    A long run is cut to 80 / H iterations. If the first critic ties all actions, the policy never
    moves, whatever K and eta are. That one iterate then stands for K = 2^40, at which the actor's
    term no longer hides the others.
    """

    @opaque
    def __init__(
        self, e: Experiment, K: int, *, gamma: Any = None, w: Any = None, pessimism: int = 1
    ) -> None:
        e = with_few_trajectories(e)
        self.mdp, self.mu, self.pi, self.beta = e.mdp, e.mu, e.pi, e.beta
        self.H, self.C = e.mdp.horizon, finite_concentrability(e.mdp, e.pi, e.mu)
        self.gamma, self.n = gamma, 2 ** math.floor(e.log2_n)
        self.K = min(K, _MOST_STEPS // self.H)
        self.sigma: AffineAggregation = CUMULATIVE if w is None else blended(w)
        # The solver works in floats, on an objective as large as beta H^3.
        self.rounding = like(e.beta, Exact("1e-9")) * max(1, e.beta * self.H**3 / 10**6)
        self.rewards = np.stack([e.mdp.rewards, e.rival])
        self._in_floats = CUMULATIVE if w is None else blended(to_float(w))
        eta = self.H * math.sqrt(self.K / (8 * math.log(e.mdp.shape[2])))
        self.critics = critics_of(e, self.sigma, actors_path(e, self._in_floats, self.K, eta))
        self._learn(np.random.default_rng(math.floor(15 * e.draw)), eta, pessimism)

    @opaque
    def _learn(self, rng: np.random.Generator, eta: float, pessimism: int) -> None:
        critics, rewards = to_float(self.critics), to_float(self.rewards)
        # Rounded, so that floats and the fractions beside them draw the same data.
        mdp = MDP(_rounded(self.mdp.transitions), rewards[0])
        mu = Policy(_rounded(self.mu.probabilities))
        options: dict[str, Any] = {
            "classes": FiniteClass(critics.swapaxes(0, 1), rewards),
            "beta": to_float(self.beta),
            "eta": eta,
            "iterations": self.K,
            "pessimism": pessimism,
        }
        self.data: Any
        if self.gamma is not None:
            self.data = sample_preferences(mdp, mu, self.n, rng, gamma=float(to_float(self.gamma)))
            learned = preference_opac(self.data, float(to_float(self.gamma)), **options)
        elif self.sigma is CUMULATIVE:
            self.data = sample_outcomes(mdp, mu, self.n, rng)
            learned = opac(self.data, **options)
        else:
            self.data = sample_outcomes(mdp, mu, self.n, rng, sigma=self._in_floats)
            learned = generalized_opac(self.data, self._in_floats, **options)
        iterates, first = learned.policy.components, learned.critics[0]
        kept = slice(None)
        if (first == first[..., :1]).all():
            self.K, kept = _FOR_EVER, slice(1)
        iterates = Policy(iterates.probabilities[kept])
        self.learned = iterates if is_float(self.beta) else iterates.exact()
        picked = abs(learned.critics[kept, None] - critics).sum(axis=(-2, -1)).argmin(axis=1)
        self.f = self.critics[picked, np.arange(self.H)]
        self._member = abs(learned.rewards[kept, None] - rewards).sum((-3, -2, -1)).argmin(1)
        self.r = self.rewards[self._member]
        self.model = self.mdp.with_rewards(self.r)

    @cached_property
    def gaps(self) -> Array:
        """J(pi) - J(pi_k)."""
        return self.mdp.value(self.pi, self.sigma) - self.mdp.value(self.learned, self.sigma)

    @property
    def mixture_gap(self) -> Any:
        """J(pi) less the value of the output, which mixes the iterates evenly."""
        return self.gaps.sum() / len(self.gaps)

    @cached_property
    @opaque
    def _realizers(self) -> tuple[Array, Any]:
        """f_pi of each iterate, and eps_F. Floats choose f_pi, as the proofs hold for any."""
        mdp, critics = self.mdp.floats(), to_float(self.critics)
        policies = to_float(self.learned.probabilities)
        found = np.stack([realizer(mdp, Policy(p), critics, self._in_floats)[0] for p in policies])
        picked = abs(found[:, None] - critics).sum(axis=(-2, -1)).argmin(axis=1)
        f = self.critics[picked, np.arange(self.H)]
        return f, largest((f - self.mdp.backup(self.learned, f, self.sigma)) ** 2)

    @property
    def eps_F(self) -> Any:
        return self._realizers[1]

    @cached_property
    def population(self) -> Losses:
        if self.gamma is None:
            reward = reward_loss(self.mdp, self.mu, self.rewards[1], self.sigma)
        else:
            reward = excess_preference_loss(self.mdp, self.mu, self.rewards[1], self.gamma)
        cases = ((self.model, self.f), (self.mdp, self._realizers[0]))
        policy = [policy_loss(m, self.mu, self.learned, f, self.sigma) for m, f in cases]
        bellman = [bellman_loss(m, self.mu, self.learned, f, self.sigma) for m, f in cases]
        return Losses(policy[0], bellman[0], self._member * reward, policy[1], bellman[1])

    @cached_property
    def empirical(self) -> Losses:
        is_paired = isinstance(self.data, PreferenceData)
        paths = _merged(self.data.trajectories()) if is_paired else self.data.log
        samples = Samples(paths, like(self.beta, paths.counts[:, None]) / paths.size)
        cases = ((self.model, self.f), (self.mdp, self._realizers[0]))
        policy = [samples.policy_loss(m, self.learned, f, self.sigma)[:, 0] for m, f in cases]
        bellman = [
            samples.bellman_loss(m.rewards, self.learned, f, self.critics, self.sigma)[:, 0]
            for m, f in cases
        ]
        truth, rival = self._reward_loss(self.rewards)
        return Losses(policy[0], bellman[0], self._member * (rival - truth), policy[1], bellman[1])

    def _reward_loss(self, r: Array) -> Any:
        """Eq 9, or Eq 3c less the variance of the labels within each distinct trajectory."""
        data = self.data
        if isinstance(data, PreferenceData):
            margins = self.gamma * (data.first.along(r) - data.second.along(r)).sum(axis=-1)
            losses = data.first.counts - data.wins.astype(int)
            return (log(1 + np.exp(-margins)) @ data.first.counts + margins @ losses) / self.n
        errors = self.sigma.outcome(data.log.along(r)) - like(self.beta, data.outcomes)
        return errors**2 @ data.log.counts / self.n

    @cached_property
    def slacks(self) -> Slacks:
        true, seen = self.population, self.empirical
        deviations = abs(np.append(true.policy - seen.policy, true.comparator - seen.comparator))
        return Slacks(
            maximum(largest(true.bellman - 2 * seen.bellman), 0),
            maximum(largest(true.reward - 2 * seen.reward), 0),
            largest(seen.comparator_bellman),
            largest(deviations),
        )

    @cached_property
    def true_policy_loss(self) -> Array:
        """L_mu(pi_k, Q^(pi_k))."""
        q = self.mdp.q_values(self.learned, self.sigma)
        return policy_loss(self.mdp, self.mu, self.learned, q, self.sigma)


def _merged(paths: Log) -> Log:
    """The same log with one row for each trajectory, which pairs list once for each opponent."""
    rows, which = np.unique(np.hstack([paths.states, paths.actions]), axis=0, return_inverse=True)
    states, actions = np.hsplit(rows, 2)
    return Log(states, actions, paths.shape, np.bincount(which.ravel(), paths.counts).astype(int))


def _rounded(rows: Array) -> Any:
    rounded = to_float(rows).round(9)
    return rounded / rounded.sum(axis=-1, keepdims=True)


@dataclass(frozen=True)
class Losses:
    policy: Array
    bellman: Array
    reward: Array
    """Less that of r*."""
    comparator: Array
    """The policy loss of (f_(pi_k), r*)."""
    comparator_bellman: Array


@dataclass(frozen=True)
class Slacks:
    bellman: Any
    """eps_BE + 4 eps_(F,F)."""
    reward: Any
    """eps_RM, or eps_Pref."""
    comparator: Any
    """eps_apx."""
    policy: Any
    """The root of eps_Perf."""

    @property
    def total(self) -> Any:
        return self.bellman + self.reward + 2 * self.comparator
