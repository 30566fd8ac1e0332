"""The sample sizes below which a bound says nothing."""

from collections.abc import Callable
from typing import Any

import numpy as np

from instances.arithmetic import Array, Value
from verify import Box, at_most, claim, equal, settings
from verify.claims import Comparison, SearchedClaim, about

from .lemma_9 import perf_slack
from .lemma_10 import reward_slack
from .lemma_11 import bellman_slack


def threshold(parent: str, statement: str, range_of: str) -> Callable[[Any], SearchedClaim]:
    """Declare that a slack, which falls with n, equals its left side's range at the stated n."""

    def declare(function: Callable[..., Comparison]) -> SearchedClaim:
        declared = claim(H=Box(1, 100), size=Box(2, 10**6), delta=Box(1e-6, 0.99), C=Box(1, 100))
        reading = f"Up to this n the slack alone is at least {range_of}."
        describe = about(
            f"opac/{parent}/trivial", statement, reading=reading, ours=True, by_construction=True
        )
        return describe(settings(algebraic=True)(declared(function)))

    return declare


@threshold(
    "lemma-9", r"n \le \tfrac12\log(2|\Pi||\mathcal F|/\delta)", "2 H V_max, the range of the error"
)
def lemma_9(H: Any, size: Any, delta: Any) -> Comparison:
    """Lemma 9 is trivial for a handful of samples only."""
    return equal(perf_slack(H, H, size, delta, np.log(2 * size / delta) / 2), (2 * H * H) ** 2)


@lemma_9.twin
def four_times_as_far(H: Any, size: Any, delta: Any) -> Comparison:
    """It is still trivial at four times that n."""
    return at_most((2 * H * H) ** 2, perf_slack(H, H, size, delta, 2 * np.log(2 * size / delta)))


@threshold(
    "lemma-10", r"n \le \tfrac{128}{3}\log(|\mathcal R|/\delta)", "H^2, the greatest reward loss"
)
def lemma_10(H: Any, size: Any, delta: Any) -> Comparison:
    """Below 43 log(|R| / delta) samples, the slack of Lemma 10 exceeds every reward loss."""
    return equal(reward_slack(H, size, delta, 128 * np.log(size / delta) / 3), H**2)


@lemma_10.twin
def growing_with_the_horizon(H: Any, size: Any, delta: Any) -> Comparison:
    """It is still trivial at H times that n."""
    return at_most(H**2, reward_slack(H, size, delta, 128 * H * np.log(size / delta) / 3))


@threshold(
    "lemma-11",
    r"n \le \frac{256}{3}\,\frac{H^2}{(H+1)^2}\log(2|\Pi||\mathcal R||\mathcal F|/\delta)",
    "H (H + 1)^2, which no Bellman loss exceeds",
)
def lemma_11(H: Any, size: Any, delta: Any) -> Comparison:
    """Below 21 to 85 times its logarithm, the slack of Lemma 11 exceeds every Bellman loss."""
    n = 256 * H**2 * (np.log(size) + np.log(2 / delta)) / (3 * (H + 1) ** 2)
    return equal(bellman_slack(H, np.log(size), delta, n), H * (H + 1) ** 2)


@lemma_11.twin
def at_any_horizon(H: Any, size: Any, delta: Any) -> Comparison:
    """The factor is 256/3 at every horizon."""
    n = 256 * (np.log(size) + np.log(2 / delta)) / 3
    return at_most(H * (H + 1) ** 2, bellman_slack(H, np.log(size), delta, n))


def greatest_divergence(B: Value) -> Any:
    """KL(1 - a_C || a_C)."""
    a = 1 / (1 + np.exp(B))
    return (1 - a) * B - a * B


@threshold(
    "lemma-17",
    r"n \le \frac{c_C\log(|\mathcal R|/\delta)}{B_C\tanh(B_C/2)}",
    "the divergence between the two most extreme preferences; here H is B_C and C is c_C",
)
def lemma_17(H: Value, size: Value, delta: Value, C: Value) -> Comparison:
    """Lemma 17's slack exceeds every excess loss for longest when labels are near coin flips."""
    n = C * np.log(size / delta) * (np.exp(H) + 1) / (H * (np.exp(H) - 1))
    return equal(C * np.log(size / delta) / n, greatest_divergence(H))


@lemma_17.twin
def twice_as_far(H: Array, size: Array, delta: Array, C: Array) -> Comparison:
    """It is still trivial at twice that n."""
    n = 2 * C * np.log(size / delta) * (np.exp(H) + 1) / (H * (np.exp(H) - 1))
    return at_most(greatest_divergence(H), C * np.log(size / delta) / n)


@threshold(
    "theorem-31",
    r"n \le \tfrac{32}{3}\log(|\mathcal R|/\delta)",
    "4 kappa V_max^2, which bounds the error of any member; here H is V_max and C is kappa",
)
def theorem_31(H: Any, size: Any, delta: Any, C: Any) -> Comparison:
    """With the proof's constant, Theorem 31 says nothing below 11 log(|R| / delta) samples."""
    return equal(C * reward_slack(H, size, delta, 32 * np.log(size / delta) / 3), 4 * C * H**2)


@theorem_31.twin
def as_far_as_lemma_10(H: Any, size: Any, delta: Any, C: Any) -> Comparison:
    """It is trivial for as long as Lemma 10 is."""
    return at_most(4 * C * H**2, C * reward_slack(H, size, delta, 128 * np.log(size / delta) / 3))


@threshold(
    "theorem-1",
    r"n \le \tfrac{1024}{3} H^2 (C_{sa}+1)\log(2|\Pi||\mathcal R||\mathcal F|/\delta)",
    "H, the greatest gap in value, counting only eps_BE in the tuned bound",
)
def theorem_1(H: Any, size: Any, delta: Any, C: Any) -> Comparison:
    """With its proof's constants, Theorem 1 says nothing below 341 H^2 (C + 1) log samples."""
    n = 1024 * H**2 * (C + 1) * (np.log(size) + np.log(2 / delta)) / 3
    return equal(4 * H * (C + 1) * bellman_slack(H, np.log(size), delta, n), H**2)


@theorem_1.twin
def up_to_the_fourth_power(H: Any, size: Any, delta: Any, C: Any) -> Comparison:
    """It is trivial up to H^4, the power in the sample complexity."""
    n = 1024 * H**4 * (C + 1) * (np.log(size) + np.log(2 / delta)) / 3
    return at_most(H**2, 4 * H * (C + 1) * bellman_slack(H, np.log(size), delta, n))
