"""The instance for the term 1 / sqrt n in the proof of Theorem 5.1 of "The Role of Inherent Bellman
Error in Offline RL with Linear Function Approximation"."""

from typing import Any

import numpy as np

from instances.arithmetic import like
from instances.processes.features import FeatureMDP
from instances.processes.finite_horizon import MDP


def two_point(edge: Any, paid_state: int = 0) -> FeatureMDP:
    """Actions 0 and 1 lead to state 0 with chances 1/2 + edge and 1/2 - edge.

    The features are one-hot: in the action at the first step, and in the state at the second.
    """
    towards, eye = (1 + 2 * edge) / 2, np.eye(2, dtype=int)
    rows = [[towards, 1 - towards], [1 - towards, towards]]
    features = np.array([[eye, eye], [eye[[0, 0]], eye[[1, 1]]]])
    rewards = np.stack([0 * eye, features[1] @ eye[paid_state]])
    return FeatureMDP(MDP([[rows, rows]], rewards), like(edge, features))
