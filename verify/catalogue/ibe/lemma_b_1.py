"""Lemma B.1: concentration of a self-normalised sum."""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

from instances.arithmetic import Array, Value, aligned, indicator
from verify import Box, Size, at_most, claim, fails_rarely, settings
from verify.claims import Comparison, about

B_1 = (
    r"\Pr\left(\left\|\sum_{i=1}^n\phi_i\varepsilon_i\right\|_{\Gamma_n^{-1}}^2 \le 2\sigma^2\log"
    r"\frac{\det(\Gamma_n)^{1/2}\det(\Gamma_0)^{-1/2}}{\delta}\right) \ge 1-\delta"
)
DELTA = Box(0.01, 0.99)
MOST_STEPS = 5


def on_every_path(tree: Array, ridge: Array, n: int) -> tuple[Array, Array]:
    """The squared norm and det Gamma_n / det Gamma_0, for each of the 2^n sequences of signs.

    `tree` has a feature in the plane for each history, and Gamma_0 is diagonal.
    """
    bits = np.array(list(itertools.product((0, 1), repeat=n)))
    nodes = 2 ** np.arange(n) - 1 + (np.arange(2**n)[:, None] >> (n - np.arange(n)))
    x, y = tree[..., nodes, 0], tree[..., nodes, 1]
    u, v = ((z * (1 - 2 * bits)).sum(axis=-1) for z in (x, y))
    a, c = ridge[..., :1] + (x * x).sum(axis=-1), ridge[..., 1:] + (y * y).sum(axis=-1)
    b = (x * y).sum(axis=-1)
    volume = a * c - b * b
    return (c * u * u - 2 * b * u * v + a * v * v) / volume, volume / (
        ridge[..., :1] * ridge[..., 1:]
    )


def share_failing(on_each_path: Comparison) -> Any:
    failed = on_each_path.lhs > on_each_path.rhs
    return indicator(failed, on_each_path.lhs).sum(axis=-1) / failed.shape[-1]


@about(
    "ibe/lemma-b.1",
    B_1,
    reading="The noise is fair signs, so sigma = 1, and each feature in the plane may depend on "
    "all earlier signs. Every sequence is summed.",
    note=r"$\Gamma_i$ and $\Gamma_t$ are both read as $\Gamma_n$.",
)
@settings(batched=True)
@claim(
    n=Size(1, MOST_STEPS), tree=Box(-1, 1, 2**MOST_STEPS - 1, 2), ridge=Box(0.01, 4, 2), delta=DELTA
)
def lemma_b_1(tree: Array, ridge: Array, n: int, delta: Array) -> Comparison:
    """Concentration of a self-normalised sum."""
    square, growth = on_every_path(tree, ridge, n)
    small = at_most(square, 2 * np.log(np.sqrt(growth) / aligned(delta, growth)))
    return fails_rarely(share_failing(small), delta)


@lemma_b_1.twin
def without_the_determinant(tree: Array, ridge: Array, n: int, delta: Array) -> Comparison:
    """The bound is 2 log(1 / delta)."""
    square, _ = on_every_path(tree, ridge, n)
    small = at_most(square, 2 * np.log(1 / aligned(delta, square)))
    return fails_rarely(share_failing(small), delta)


def chance_of_crossing(n: int, ridge: Value, bound: Callable[[int], Any]) -> Any:
    """Of a walk that stops for good, by taking the feature 0, once `bound(t)` fails."""
    ridge = np.asarray(ridge)[..., None]
    alive, crossed = 0 * ridge + 1, 0
    for t in range(1, n + 1):
        nothing = 0 * ridge
        alive = (np.concatenate([alive, nothing], -1) + np.concatenate([nothing, alive], -1)) / 2
        failed = np.arange(-t, t + 1, 2) ** 2 > (ridge + t) * np.asarray(bound(t))[..., None]
        crossed, alive = crossed + (alive * failed).sum(axis=-1), alive * ~failed
    return crossed


@about(
    "ibe/lemma-b.1/stopped",
    B_1,
    reading="d = 1 and many more steps, against the adversary who takes the feature 1 until the "
    "bound fails and 0 from then on.",
)
@settings(batched=True)
@claim(n=Size(1, 64), ridge=Box(0.01, 16), delta=DELTA)
def stopped(n: int, ridge: Array, delta: Array) -> Comparison:
    """The bound survives optional stopping."""
    crossed = chance_of_crossing(n, ridge, lambda t: np.log((ridge + t) / ridge / delta**2))
    return fails_rarely(crossed, delta)


@stopped.twin
def fixed_time_bound(n: int, ridge: Array, delta: Array) -> Comparison:
    """So does Hoeffding's bound for a fixed time, 2 log(2 / delta)."""
    return fails_rarely(chance_of_crossing(n, ridge, lambda _: 2 * np.log(2 / delta)), delta)
