"""The policy update of Eq 5 in "When Does Trajectory-Level Supervision Permit Efficient Offline
Reinforcement Learning?": pi_{k+1} is proportional to pi_k exp(f_k / eta), from uniform."""

import math

from algorithms.compiled import kernel
from instances.arithmetic import Array


def default_temperature(value_range: float, iterations: int, actions: int) -> float:
    """The eta of Lemma 8. With one action, any will do."""
    return value_range * math.sqrt(iterations / (8 * math.log(max(actions, 2))))


@kernel
def update(scores: Array, critic: Array, eta: float, actions: int, policy: Array) -> None:
    """Add to the flat table of running scores, and write its softmax to `policy`.

    Scores rather than weights are kept, so that an action can come back from underflow.
    """
    for first in range(0, len(scores), actions):
        top, total = -math.inf, 0.0
        for i in range(first, first + actions):
            scores[i] += critic[i] / eta
            top = max(top, scores[i])
        for i in range(first, first + actions):
            scores[i] -= top
            policy[i] = math.exp(scores[i]) if scores[i] else 1.0
            total += policy[i]
        for i in range(first, first + actions):
            policy[i] /= total
