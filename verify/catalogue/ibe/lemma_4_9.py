"""Lemma 4.9: the actor's regret at one state."""

from typing import Any

import numpy as np

from instances.arithmetic import Array, Value, aligned
from verify import Box, Size, at_most, claim, example, settings
from verify.claims import Comparison, about

from .theorem_4_8 import GAME, IN_A_BOX, regret

STEADY: dict[str, Any] = {
    "T": 64,
    "d": 9,
    "corner": ["1/3"] * 9,
    "rewards": [["1/3"] * 9] * 64,
    "beta": 2,
    "eta": 21,
}
"""The reward never changes, and the noise costs about 0.8 eta sqrt d."""
ALTERNATING: dict[str, Any] = {
    "T": 64,
    "d": 1,
    "corner": [1],
    "rewards": [[1], [-1]] * 32,
    "beta": 100,
    "eta": 100,
}
"""The leader is always a step behind, which costs about beta^2 T / (3 eta)."""


def actor_regret(corner: Array, rewards: Array, beta: Value, eta: Value) -> Any:
    return regret(corner, aligned(beta, rewards) * rewards, 0 * corner, eta, 1)


@about(
    "ibe/lemma-4.9",
    r"\sum_{t=1}^T f_h^{(t)}(x,\pi_h^\star(x)) - f_h^{(t)}(x,\pi_h^{(t)}(x))"
    r" \le \eta^{-1}(2BH)^2T + \eta\sqrt d",
    reading=f"The critic may return any weights of norm at most beta = 2 B H. {IN_A_BOX}",
    uses=["ibe/theorem-4.8/repaired", "ibe/lemma-4.10"],
)
@example(**STEADY)
@example(**ALTERNATING)
@settings(batched=True)
@claim(**GAME | {"T": Size(1, 64), "d": Size(1, 9)}, beta=Box(2, 100), eta=Box(0.05, 200))
def lemma_4_9(corner: Array, rewards: Array, beta: Array, eta: Array, T: int, d: int) -> Comparison:
    """The actor's regret at one state."""
    bound = beta**2 * T / eta + eta * np.sqrt(d)
    return at_most(actor_regret(corner, rewards, beta, eta), bound)


@lemma_4_9.twin
def tuned_for_any_noise(
    corner: Array, rewards: Array, beta: Array, eta: Array, T: int, d: int
) -> Comparison:
    """The bound at the best eta, 2 beta d^(1/4) sqrt T, holds at every eta."""
    bound = 2 * beta * np.sqrt(T * np.sqrt(d))
    return at_most(actor_regret(corner, rewards, beta, eta), bound)


@lemma_4_9.twin
def halved(corner: Array, rewards: Array, beta: Array, eta: Array, T: int, d: int) -> Comparison:
    """The bound is half as large."""
    bound = (beta**2 * T / eta + eta * np.sqrt(d)) / 2
    return at_most(actor_regret(corner, rewards, beta, eta), bound)
