"""Lemmas B.1 and B.2: sums of features, in the norm of their own Gram matrix."""

import itertools
from typing import Any

import numpy as np

from instances.arithmetic import Array, Value, aligned, indicator, solve_gram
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


def share(failed: Array, model: Array) -> Any:
    return indicator(failed, model).sum(axis=-1) / failed.shape[-1]


@about(
    "ibe/lemma-b.1",
    B_1,
    reading="The noise is fair signs, so sigma = 1, and each feature in the plane may depend on "
    "all earlier signs. Every sequence is summed.",
    note="Gamma_i and Gamma_t are both read as Gamma_n.",
)
@settings(batched=True)
@claim(
    n=Size(1, MOST_STEPS), tree=Box(-1, 1, 2**MOST_STEPS - 1, 2), ridge=Box(0.01, 4, 2), delta=DELTA
)
def lemma_b_1(tree: Array, ridge: Array, n: int, delta: Array) -> Comparison:
    """Concentration of a self-normalised sum."""
    square, growth = on_every_path(tree, ridge, n)
    return fails_rarely(share(square > np.log(growth / aligned(delta, growth) ** 2), tree), delta)


@lemma_b_1.twin
def without_the_determinant(tree: Array, ridge: Array, n: int, delta: Array) -> Comparison:
    """The bound is 2 log(1 / delta)."""
    square, _ = on_every_path(tree, ridge, n)
    return fails_rarely(share(square > -2 * np.log(aligned(delta, square)), tree), delta)


def chance_of_crossing(n: int, ridge: Value, delta: Value, *, determinant: bool) -> Any:
    """Of a walk that stops for good, by taking the feature 0, once the bound fails."""
    ridge, delta = np.asarray(ridge)[..., None], np.asarray(delta)[..., None]
    alive, crossed = 0 * ridge + 1, 0
    for t in range(1, n + 1):
        nothing = 0 * ridge
        alive = (np.concatenate([alive, nothing], -1) + np.concatenate([nothing, alive], -1)) / 2
        bound = np.log(((ridge + t) / ridge if determinant else 1) / delta**2)
        failed = np.arange(-t, t + 1, 2) ** 2 > (ridge + t) * bound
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
    return fails_rarely(chance_of_crossing(n, ridge, delta, determinant=True), delta)


@stopped.twin
def fixed_time_bound(n: int, ridge: Array, delta: Array) -> Comparison:
    """So does Hoeffding's bound for a fixed time, 2 log(2 / delta)."""
    return fails_rarely(chance_of_crossing(n, ridge, delta / 2, determinant=False), delta)


def projected(phi: Array, b: Array, ridge: Value) -> Any:
    total, gram = (b[..., None] * phi).sum(axis=-2), np.swapaxes(phi, -1, -2) @ phi
    gram = gram + aligned(ridge, gram) * np.eye(phi.shape[-1], dtype=int)
    return (total * solve_gram(gram, total)).sum(axis=-1)


@about(
    "ibe/lemma-b.2",
    r"|b_i|\le\epsilon \implies \left\|\sum_{i=1}^n b_i\phi_i\right\|^2_{\left(\lambda I + \sum_i"
    r"\phi_i\phi_i^\top\right)^{-1}} \le n\epsilon^2",
    reading="Both sides scale with eps^2, which is set to 1. At lambda = 0 a singular matrix is "
    "read with a pseudo-inverse.",
)
@settings(batched=True)
@claim(n=Size(1, 8), d=Size(1, 3), phi=Box(-2, 2, "n", "d"), b=Box(-1, 1, "n"), ridge=Box(0, 2))
def lemma_b_2(phi: Array, b: Array, ridge: Array, n: int) -> Comparison:
    """The projection bound."""
    return at_most(projected(phi, b, ridge), n)


@lemma_b_2.twin
def elliptical_potential(phi: Array, b: Array, ridge: Array, n: int, d: int) -> Comparison:
    """The bound is 2 d log(1 + n), as it would be for independent signs."""
    return at_most(projected(phi, b, ridge), 2 * d * np.log(1 + n))
