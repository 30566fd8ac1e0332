"""The law of total variance, along a Markov chain with rewards."""

from typing import Any

import numpy as np

from instances.arithmetic import Array
from verify import Box, Simplex, Size, about, at_most, claim, equal, have
from verify.claims import Comparison


def variance(P: Array, V: Array) -> Any:
    """Return the variance of the next state's value, in each state."""
    return (P * (V - (P @ V)[:, None]) ** 2).sum(axis=1)


def variance_of_the_return(P: Array, r: Array, H: int) -> Any:
    """Return the variance of the return from each state, by recursion on its first two moments."""
    mean, square = 0 * r, 0 * r
    for _ in range(H):
        mean, square = r + P @ mean, r**2 + 2 * r * (P @ mean) + P @ square
    return square - mean**2


@about(
    "textbook/total-variance",
    r"\mathrm{Var}\left[\sum_{h<H} r(s_h)\right] = \sum_{h<H} "
    r"\mathbb{E}\left[\mathrm{Var}(V_{h+1}(s_{h+1}) \mid s_h)\right]",
    reading="Proof: the return less its mean is a sum of martingale differences, which are "
    "uncorrelated.",
)
@claim(H=Size(1, 8), S=Size(2, 4), P=Simplex("S", "S"), r=Box(0, 1, "S"))
def total_variance(P: Array, r: Array, H: int) -> Comparison:
    """The one-step variances of the value add up to the variance of the return."""
    V, total = 0 * r, 0 * r
    for _ in range(H):
        V, total = r + P @ V, variance(P, V) + P @ total
    return equal(variance_of_the_return(P, r, H), total)


@total_variance.twin
def variances_of_the_reward(P: Array, r: Array, H: int) -> Comparison:
    """The one-step variances are those of the reward, as if the steps were independent."""
    total = 0 * r
    for _ in range(H - 1):
        total = variance(P, r) + P @ total
    return equal(variance_of_the_return(P, r, H), total)


@about(
    "textbook/total-variance/discounted",
    r"\gamma \left\|(I - \gamma P)^{-1} \sqrt{\mathrm{Var}_P V}\right\|_\infty \le "
    r"\sqrt{\frac{1}{2(1-\gamma)^3}}",
    reading="Proof: the squares of the centred values telescope, so gamma^2 (I - gamma P)^-1 Var V "
    "is at most 1 / (2 - 2 gamma)^2, and Jensen's inequality costs another 1 / (1 - gamma). That "
    "gives 4 in place of the 2.",
)
@claim(S=Size(2, 4), P=Simplex("S", "S"), r=Box(0, 1, "S"), gamma=Box(0, 0.999))
def summed_deviations(P: Array, r: Array, gamma: Array, S: int) -> Comparison:
    """The standard deviations sum to the horizon to the power 3/2, and not its square."""
    resolvent = np.linalg.inv(np.eye(S) - gamma * P)
    V = resolvent @ r
    spread = variance(P, V)
    total = gamma * resolvent @ np.sqrt(spread)
    U, u = V - 1 / (2 * (1 - gamma)), r - 1 / 2  # each about the middle of its range
    have(equal(gamma * P @ U, U - u))
    have(equal(spread, P @ U**2 - (P @ U) ** 2))
    have(at_most(gamma * U**2 - (U - u) ** 2, gamma / (4 * (1 - gamma))))
    have(at_most(gamma**2 * spread, gamma * (gamma * P @ U**2 - U**2) + gamma / (4 * (1 - gamma))))
    have(at_most(gamma**2 * resolvent @ spread, 1 / (4 * (1 - gamma) ** 2)))
    have(at_most(total**2, gamma**2 * resolvent @ spread / (1 - gamma)))
    return at_most(total.max(), np.sqrt(1 / (2 * (1 - gamma) ** 3)))


@summed_deviations.twin
def first_power(P: Array, r: Array, gamma: Array, S: int) -> Comparison:
    """They are claimed to sum to the horizon itself."""
    resolvent = np.linalg.inv(np.eye(S) - gamma * P)
    total = gamma * resolvent @ np.sqrt(variance(P, resolvent @ r))
    return at_most(total.max(), np.sqrt(1 / (2 * (1 - gamma) ** 2)))
