"""Experiments on which one term of the bounds is needed, nearly in full.

A claim passes the inputs that are its own, such as `g` and `w`.
"""

from fractions import Fraction
from typing import Any

import numpy as np

from instances.arithmetic import Array
from verify import example

from ..setting import Example


def experiment(rewards: Any, moves: Any, chance: Any, **parts: Any) -> Example:
    """Return an example in which pi takes the first action, and so does mu, except as told.

    `chance` lists mu's chances of it at the first steps. The rest are the inputs by their own
    names; by default the classes are exact, the rival is the truth, n = 2^24 and K = 24.
    """
    H, S, A = np.shape(rewards)
    pi = np.tile([1, 0], (H, S, 1))
    mu = pi.astype(object)
    for h, p in enumerate(map(Fraction, chance)):
        mu[h] = [p, 1 - p]
    tables = {
        "mdp.transitions": moves,
        "mdp.rewards": rewards,
        "mu.probabilities": mu,
        "pi.probabilities": pi,
        "rival": rewards,
        "errors": np.zeros((3, H, S, A), dtype=int),
        "misfit": int("errors" in parts),
        "log2_beta": parts.pop("log2_beta"),
        "log2_n": 24,
        "draw": 0,
    }
    inputs = {f"e.{name}": parts.pop(name, x) for name, x in tables.items()}
    written = {name: np.asarray(x).astype(str).tolist() for name, x in inputs.items()}
    return example(**{"H": H, "S": S, "A": A, "K": 24} | written | parts)


def bandit(truth: list[Any], rival: list[Any], chance: str, log2_beta: int, **more: Any) -> Example:
    """Two arms and exact classes. The data take the first arm with this chance."""
    return experiment([[truth]], [], [chance], rival=[[rival]], log2_beta=log2_beta, **more)


def wide_gap(**more: Any) -> Example:
    """Only the actor's term is left: C = 2, a gap of 1, and a large beta."""
    return bandit([1, 0], [1, 0], "1/2", 14, **more)


def rare_best_arm(**more: Any) -> Example:
    """C = 10,000, and at beta = 1,024 pessimism still prefers a rival that denies the best arm."""
    return bandit([1, "1/2"], [0, "1/2"], "1/10000", 10, **more)


def misleading_label(**more: Any) -> Example:
    """The only label is 0, so a rival that pays nothing fits best, and a large beta trusts it."""
    return bandit([1, "1/100"], [0, 0], "1/64", 10, log2_n=0, **more)


def unseen_best_arm(**more: Any) -> Example:
    """The only trajectory misses the best arm, so a critic that denies it has no empirical loss."""
    errors = [[[[0, 0]]], [[[0, 0]]], [[[-1, 0]]]]
    return bandit([1, 0], [1, 0], "1/64", 10, errors=errors, log2_n=0, **more)


def _one_way(H: int) -> Array:
    """The moves by which the second action leaves the first state for good."""
    return np.tile([[[1, 0], [0, 1]], [[0, 1], [0, 1]]], (H - 1, 1, 1, 1))


def lock(**more: Any) -> Example:
    """The first action pays 1, and the second ends all pay. Each of six steps adds regret."""
    rewards = np.tile([[1, 0], [0, 0]], (6, 1, 1))
    return experiment(rewards, _one_way(6), [], log2_beta=20, **more)


def widest_critic() -> Example:
    """One iterate, whose critic tells the two actions apart by V_max at both steps."""
    rewards, moves = np.tile([1, 0], (2, 1, 1)), np.ones((1, 1, 2, 1), dtype=int)
    return experiment(rewards, moves, [], errors=np.tile([1, -1], (3, 2, 1, 1)), log2_beta=0, K=1)


def straying_critic() -> Example:
    """The only critic has a residual of -e on mu's path and e off it, so its loss is 4.25 e."""
    errors = np.tile(np.array([6, 4, 2])[:, None, None], (1, 2, 2))
    errors[:, 0, 0] = [-1, -2, -2]
    scaled = np.stack([errors * Fraction(1, 96)] * 3)
    rewards = np.full((3, 2, 2), Fraction(1, 2))
    return experiment(rewards, _one_way(3), [], errors=scaled, log2_beta=0, K=1)


def _fork(H: int, pay: Fraction) -> tuple[Array, Array, Array]:
    """The first action leads to a state that pays at each step, and the second to one that doesn't.

    Return the rewards, the moves, and Q, which is the same for every policy.
    """
    pays = np.tile([[1, 1], [0, 0]], (H, 1, 1))
    pays[0] = [1, 0]
    moves = np.tile(np.eye(2, dtype=int)[:, None], (H - 1, 1, 2, 1))
    moves[:1] = np.eye(2, dtype=int)
    return pays * pay, moves, pays * pay * np.arange(H, 0, -1)[:, None, None]


def rare_branch(H: int, log2_beta: int, **more: Any) -> Example:
    """C = beta, and pessimism prefers the critic 0, which errs a little at every step.

    The data hold one trajectory on the paying branch where two are expected, so no slack is needed.
    Half of the value is lost, which is 0.45 H C / beta.
    """
    rewards, moves, Q = _fork(H, Fraction(9, 10))
    # The backup of 0 makes the class complete there. Off the data it is too hopeful to be chosen.
    backup = rewards.copy()
    backup[1:, 1, 1] = H
    errors = np.stack([0 * Q, backup - Q, -Q]) / H
    sizes = {"log2_beta": log2_beta, "log2_n": log2_beta + 1, "draw": "1/6"} | more
    return experiment(rewards, moves, [Fraction(1, 2**log2_beta)], errors=errors, **sizes)


def hopeful_critic(**more: Any) -> Example:
    """The only critic values an unseen branch as it does the other, and loses H sqrt(eps_F) / 2."""
    H = 32
    rewards, moves, Q = _fork(H, Fraction(1, 32))
    errors = np.stack([Q[:, :1, :1] - Q] * 3) / H
    return experiment(rewards, moves, [], errors=errors, log2_beta=20, **more)


def denied_at_each_step(**more: Any) -> Example:
    """Three bandits in a row with rare best arms, and a rival that pays nothing; at gamma = 1/8.

    On this draw the labels tell against the rival about half as much as is expected.
    """
    rewards = np.tile([1, 0], (3, 1, 1))
    # The first critic is the rewards, which are the true backup of the rival's critic.
    errors = np.zeros((3, 3, 1, 2), dtype=object)
    errors[0] = np.array([-2, -1, 0])[:, None, None] * Fraction(1, 3)
    sizes = {"g": -3, "log2_beta": 14, "log2_n": 17, "draw": "19/30"} | more
    moves = np.ones((2, 1, 2, 1), dtype=int)
    return experiment(rewards, moves, ["1/64"] * 3, rival=0 * rewards, errors=errors, **sizes)


def rare_success(**more: Any) -> Example:
    """All-success needs two rare actions, so a rival that pays nothing has kappa = 2 C = 54,000."""
    rewards, moves = np.tile([1, 0], (2, 1, 1)), np.ones((1, 1, 2, 1), dtype=int)
    sizes = {"w": 1, "log2_beta": 27, "log2_n": 36} | more
    return experiment(rewards, moves, ["1/27000"] * 2, rival=0 * rewards, **sizes)
