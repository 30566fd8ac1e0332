"""The policy update of Eq 5 in "When Does Trajectory-Level Supervision Permit Efficient Offline
Reinforcement Learning?": pi_{k+1} is proportional to pi_k exp(f_k / eta), from uniform."""

import math

import numpy as np

from algorithms.compiled import kernel
from algorithms.iterates import check_positive
from instances import InvalidInput
from instances.arithmetic import Array


def default_temperature(value_range: float, iterations: int, actions: int) -> float:
    """The eta of Lemma 8. With one action, any will do."""
    check_positive(iterations=iterations)
    return value_range * math.sqrt(iterations / (8 * math.log(max(actions, 2))))


def exponential_weights(
    critics: Array, *, eta: float | None = None, value_range: float = 1
) -> Array:
    """The policy before each critic: (K, ..., A) from (K, ..., A), starting from uniform.

    By default eta is Lemma 8's, for critics in [0, `value_range`].
    """
    gains = np.asarray(critics, dtype=float)
    if gains.ndim < 2 or not gains.size or not np.isfinite(gains).all():
        raise InvalidInput(
            "The critics are finite numbers, with iterations first and actions last."
        )
    K, A = len(gains), gains.shape[-1]
    eta = default_temperature(value_range, K, A) if eta is None else eta
    check_positive(eta=eta)
    policies, scores = np.full((K + 1, gains[0].size), 1 / A), np.zeros(gains[0].size)
    for k, gain in enumerate(gains):
        update(scores, gain.flatten(), float(eta), A, policies[k + 1])
    return policies[:K].reshape(gains.shape)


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
            # Below 1e-87 a weight is dropped: products of such numbers go subnormal, and slow.
            policy[i] = 0.0 if scores[i] < -200 else math.exp(scores[i]) if scores[i] else 1.0
            total += policy[i]
        for i in range(first, first + actions):
            policy[i] /= total
