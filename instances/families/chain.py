"""Chains: one state at each step, and a hidden best action theta_h.

Theorems 2 and 5 of "When Does Trajectory-Level Supervision Permit Efficient Offline Reinforcement
Learning?" are proved on them, with actions drawn uniformly.
"""

import itertools
from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from instances.arithmetic import Array, Entries, table
from instances.processes.finite_horizon import MDP
from instances.processes.policies import Policy


def chain(rewards: Any) -> MDP:
    """The chain with these rewards, (H, A)."""
    rewards = table(rewards)
    H, A = rewards.shape
    return MDP(np.ones((H - 1, 1, A, 1), dtype=rewards.dtype), rewards[:, None])


def bit_strings(horizon: int) -> list[tuple[int, ...]]:
    """Return every theta, in lexicographic order."""
    return list(itertools.product((0, 1), repeat=horizon))


def follow(theta: Sequence[int]) -> Policy:
    """Return the policy that takes theta_h at step h."""
    return Policy.deterministic(np.array(theta)[:, None], 2)


def _is_best(theta: Entries) -> Array:
    return cast(Array, np.eye(2, dtype=int)[np.asarray(theta)])


def gap_chain(theta: Array | Sequence[int], gap: Any) -> MDP:
    """Theorem 2: rewards (1 + gap) / 2 for theta_h and (1 - gap) / 2 for the other action."""
    return chain((1 + table(gap) * (2 * _is_best(theta) - 1)) / 2)


def indicator_chain(theta: Sequence[int]) -> MDP:
    """Theorem 5: reward 1 for theta_h and 0 for the other action."""
    return chain(_is_best(theta))


def indicator_rewards(horizon: int) -> Array:
    """The rewards of every `indicator_chain`, in the order of `bit_strings`: (2^H, H, 1, 2)."""
    return np.stack([indicator_chain(theta).rewards for theta in bit_strings(horizon)])


def with_decoys(mdp: MDP, decoys: int, rarity: float) -> tuple[MDP, Policy]:
    """A chain with extra actions of reward 0, and a behaviour that takes each with chance `rarity`.

    One lucky label makes a decoy look best, so a learner needs pessimism to avoid them.
    """
    H, _, A = mdp.shape
    rewards = np.pad(mdp.floats().rewards[:, 0], ((0, 0), (0, decoys)))
    row = [(1 - decoys * rarity) / A] * A + [rarity] * decoys
    return chain(rewards), Policy(np.tile(row, (H, 1, 1)))


def success_rewards(horizon: int, wrong: float) -> Array:
    """For every theta, a reward of 1 for theta_h and `wrong` otherwise: (2^H, H, 1, 2)."""
    return np.where(_is_best(bit_strings(horizon)), 1.0, wrong)[:, :, None]


def gated_rewards(horizon: int, gates: int, gap: float) -> Array:
    """Two all-success rewards, (2, H, 1, 2), that differ in the best last action, by `gap`.

    At each of the first `gates` steps action 1 ends the run. Uniform data see the last step with
    probability 2^-gates, so kappa is 2^gates.
    """
    rewards = np.ones((2, horizon, 1, 2))
    rewards[:, :gates, 0, 1] = 0
    rewards[:, -1, 0] = (1 + gap * (2 * np.eye(2) - 1)) / 2
    return rewards
