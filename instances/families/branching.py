"""Small MDPs with random transitions, for rates that a chain cannot test."""

import numpy as np

from instances.arithmetic import Array
from instances.processes.features import FeatureMDP
from instances.processes.finite_horizon import MDP
from instances.processes.policies import Policy


def ring(horizon: int, gap: float) -> MDP:
    """Three states that pay differently. In each, one action earns `gap` / 2 more, and also moves
    `gap` / 2 of probability from the poorest next state to the richest."""
    h, s, a = np.indices((horizon, 3, 2))
    edge = gap * np.where((h + s + a) % 2, 1, -1) / 4
    drift = np.array([np.roll([1 / 2, 1 / 4, 1 / 4], state) for state in range(3)])
    transitions = drift[s] + edge[..., None] * [-1, 0, 1]
    return MDP(transitions[:-1], (1 + s) / 4 + edge)


def with_a_trap(mdp: MDP) -> tuple[MDP, Policy]:
    """One more action leads to one more state, which pays nothing for ever.

    The behaviour is uniform over the old actions, so the data show neither.
    """
    H, S, A = mdp.shape
    transitions = np.pad(mdp.transitions, ((0, 0), (0, 1), (0, 1), (0, 1)))
    transitions[..., S] = transitions.sum(axis=-1) == 0
    behaviour = Policy(np.tile([1 / A] * A + [0], (H, S + 1, 1)))
    return MDP(transitions, np.pad(mdp.rewards, ((0, 0), (0, 1), (0, 1)))), behaviour


def aliased(gap: float, hidden: float) -> FeatureMDP:
    """A coin picks one of two states that the features cannot tell apart; an action then leads to
    the state that pays 1, or to the one that pays 0.

    Action 0 is better by `gap` on average, and the state adds or removes `hidden`. The reward is
    linear, and the best linear Q-function is off by `hidden` / 2 everywhere at that step.
    """
    sign = np.array([1, -1])
    wins = 1 / 2 + sign * (gap + hidden * sign[:, None]) / 2
    transitions = np.stack([np.full((2, 2, 2), 1 / 2), np.stack([wins, 1 - wins], axis=-1)])
    rewards, features = np.zeros((3, 2, 2)), np.zeros((3, 2, 2, 2))
    rewards[2, 0] = features[0, ..., 0] = 1
    features[1], features[2] = np.eye(2), np.eye(2)[:, None]
    return FeatureMDP(MDP(transitions, rewards), features)


def risky_arms(horizon: int, gap: float, n: int) -> tuple[FeatureMDP, Array]:
    """One live state with one-hot features, which pays 1/4 at each step after the first.

    Two arms survive with probability (1 +- gap) / 2, and a decoy with 0.3. Also gives the design:
    about n samples in all, two of them at each step on the decoy.
    """
    survival = np.array([[(1 + gap) / 2, (1 - gap) / 2, 0.3], [0, 0, 0]])
    transitions = np.tile(np.stack([survival, 1 - survival], axis=-1), (horizon - 1, 1, 1, 1))
    features = np.zeros((horizon, 2, 3, 3))
    features[:-1, 0], features[-1, 0, :, 0] = np.eye(3), 1
    rewards, design = np.zeros((horizon, 2, 3)), np.zeros((horizon, 2, 3), dtype=int)
    rewards[1:, 0], design[:, 0] = 1 / 4, [n // (2 * horizon), n // (2 * horizon), 2]
    return FeatureMDP(MDP(transitions, rewards), features), design


def scarce_arm(gap: float, n: int) -> tuple[FeatureMDP, Array]:
    """Return a linear MDP with H = d = B = 2, and a design of about n samples that is short of two
    things: the better first action has a sixteenth of them, and a decoy has none.

    Two first actions survive with probability (1 +- gap) / 2, to state 0 or 1 alike. There a safe
    action has the feature (1, 0) or (0.4, 0), and the decoy (1, sqrt 3) / 2. The reward is the
    product with (sqrt 3, -1) / 2. So the decoy pays 0, but a regression prefers it in state 1.
    """
    transitions, features = np.zeros((1, 3, 2, 3)), np.zeros((2, 3, 2, 2))
    transitions[0, 0, :, :2] = [[(1 + gap) / 4], [(1 - gap) / 4]]
    transitions[..., 2] = 1 - transitions.sum(axis=-1)
    features[0, 0], features[1, :2, 0, 0] = np.eye(2), (1, 0.4)
    features[1, :2, 1] = 1 / 2, np.sqrt(3) / 2
    rewards, design = np.zeros((2, 3, 2)), np.zeros((2, 3, 2), dtype=int)
    rewards[1, :, 0] = features[1, :, 0, 0] * np.sqrt(3) / 2
    design[0, 0], design[1, :2, 0] = (n // 16, 7 * n // 16), n // 4
    return FeatureMDP(MDP(transitions, rewards), features), design
