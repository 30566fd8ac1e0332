"""What the measured rates of Theorems 3, 5, 6 and 31 share: grids, exact losses and one MDP.

Each error is the worst over a fixed grid of gaps. On a gap that shrank with n, a learner that
ignores the data would have the right slope too.
"""

import functools

import numpy as np

from instances import (
    CUMULATIVE,
    MDP,
    Mixture,
    Policy,
    concentrability,
    reward_process_coefficient,
)
from instances.arithmetic import Array, as_written
from instances.families.blended import blended
from instances.families.branching import ring
from instances.processes.aggregations import Aggregation

RING = (
    "The MDP has three states, two steps and random transitions. The better action raises both "
    "the reward and the chance of a rich state, by a gap from a fixed grid. A third action, the "
    "decoy, pays 0, and the data take it with probability 4/n. "
)
HALFWAY = blended(0.5)
"""sigma(u, v) = (u + v + u v) / 2, with g = 1/2. Two steps give outcomes up to V_max = 3/2."""
RIVAL_MARGIN = 1 / 32


def halvings(first: int, last: int) -> tuple[float, ...]:
    """Return the gaps from 2^-first to 2^-last."""
    return tuple(2.0**-j for j in range(first, last + 1))


@functools.lru_cache(maxsize=256)
def _best_value(mdp: MDP, sigma: Aggregation) -> float:
    return float(mdp.optimal_value(sigma))


def loss(mdp: MDP, policy: Policy | Mixture, sigma: Aggregation = CUMULATIVE) -> float:
    """Return J(pi*) - J(policy), by dynamic programming."""
    return _best_value(mdp, sigma) - float(mdp.value(policy, sigma))


@functools.cache
def coin(H: int) -> Policy:
    """Return the uniform policy on a chain with two actions."""
    return Policy([[[0.5, 0.5]]] * H)


@functools.cache
def decoy_ring(gap: float) -> MDP:
    """Return the ring of two steps, with a decoy that pays 0 and leads to the poorest state."""
    plain = ring(2, gap)
    transitions = np.pad(plain.transitions, ((0, 0), (0, 0), (0, 1), (0, 0)))
    transitions[:, :, -1, 0] = 1
    return MDP(transitions, np.pad(plain.rewards, ((0, 0), (0, 0), (0, 1))))


@functools.cache
def shy_behaviour(n: int) -> Policy:
    """Return the policy that takes the ring's decoy four times in n, and else tosses a coin."""
    return Policy(np.tile([1 / 2 - 2 / n, 1 / 2 - 2 / n, 4 / n], (2, 3, 1)))


@functools.cache
def ring_coverage(n: int, gap: float, sigma: Aggregation = CUMULATIVE) -> float:
    """Return C_sa(pi*) on the ring."""
    mdp = decoy_ring(gap)
    best = Policy.deterministic(mdp.optimal_q_values(sigma).argmax(axis=-1), 3)
    return float(concentrability(mdp, best, shy_behaviour(n)))


def with_rivals(rewards: Array) -> Array:
    """Return the class and a rival to each member, in which the decoy is the best last action.

    A few lucky labels make the rival the better fit, so a learner needs pessimism.
    """
    rivals = rewards.copy()
    rivals[:, -1, :, -1] = rewards[:, -1].max(axis=-1) + RIVAL_MARGIN
    return np.concatenate([rewards, rivals])


@functools.cache
def ring_rewards(gaps: tuple[float, ...]) -> Array:
    """Return the ring's rewards at both signs of each gap, with their rivals."""
    return with_rivals(np.array([decoy_ring(s * gap).rewards for gap in gaps for s in (1, -1)]))


@functools.cache
def ring_kappa(n: int, gap: float, gaps: tuple[float, ...]) -> float:
    """Return kappa of Definition 1 for `HALFWAY`, over the class `ring_rewards(gaps)`."""
    sigma, rewards = blended(as_written(0.5)), ring_rewards(gaps)
    return float(reward_process_coefficient(decoy_ring(gap), shy_behaviour(n), sigma, rewards))
