"""Lemma C.1 of "The Role of Inherent Bellman Error in Offline RL with Linear Function
Approximation": a Bellman-complete MDP on which softmax policies are not closed."""

import numpy as np

from instances.processes.features import FeatureMDP
from instances.processes.finite_horizon import MDP


def softmax_example() -> FeatureMDP:
    """Two states that stay put, alike at the first step.

    At the second their features are (1, 0, -1) and (1, 1, -1).
    """
    stay = np.broadcast_to(np.eye(2, dtype=int)[:, None, :], (1, 2, 3, 2))
    features = np.array([[[1, 1, 1], [1, 1, 1]], [[1, 0, -1], [1, 1, -1]]])
    return FeatureMDP(MDP(stay, np.zeros((2, 2, 3), dtype=int)), features[..., None])
