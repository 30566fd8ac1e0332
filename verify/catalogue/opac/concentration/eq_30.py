"""Eq 30: Bernstein's inequality, and its solution for the mean."""

from typing import Any

import numpy as np

from instances.arithmetic import Array, Value
from instances.tails import Datasets, every_dataset
from verify import Box, Size, at_most, claim, settings, with_probability
from verify.claims import Comparison, about


def signs(p: Value, n: int) -> tuple[Datasets, Array, Any]:
    """Every dataset of n signs, -1 with chance p; its mean's shortfall; and their variance."""
    datasets = every_dataset(n, np.array([p, 1 - p]))
    return datasets, 1 - 2 * p - datasets.mean(np.array([-1, 1]) + 0 * p), 4 * p * (1 - p)


@about(
    "opac/eq-30/bernstein",
    r"\mathbb{E}Z - \frac1n\sum_i Z_i \le \sqrt{\frac{2\mathrm{Var}(Z)\log(1/\delta)}{n}}"
    r" + \frac{4B\log(1/\delta)}{3n} \quad\text{for } |Z| \le B",
    reading="For Z in {-1, 1}, so that B = 1, and n = 2^k, with the tail summed exactly.",
)
@claim(p=Box(0, 1), k=Size(0, 7), delta=Box(1e-4, 0.99))
def bernstein(p: Array, k: int, delta: Array) -> Comparison:
    """Bernstein's inequality, as Lemmas 10, 11 and 17 use it."""
    n = 2**k
    datasets, shortfall, variance = signs(p, n)
    bound = np.sqrt(2 * variance * np.log(1 / delta) / n) + 4 * np.log(1 / delta) / (3 * n)
    return with_probability(1 - delta, at_most(shortfall, bound), over=datasets)


@bernstein.twin
def variance_alone(p: Array, k: int, delta: Array) -> Comparison:
    """The term in the range is dropped."""
    n = 2**k
    datasets, shortfall, variance = signs(p, n)
    bound = np.sqrt(2 * variance * np.log(1 / delta) / n)
    return with_probability(1 - delta, at_most(shortfall, bound), over=datasets)


def least_excess(x: Value, b: Value, B: Value, a: Value) -> Any:
    """The least T that the hypothesis allows."""
    return x - np.sqrt(2 * b * x * a) - 4 * B * a / 3


@about(
    "opac/eq-30",
    r"x \le T + \sqrt{2bxa} + \tfrac43 Ba \implies x \le 2T + \left(2b + \tfrac83 B\right) a",
    reading="Eq 30 has b = 4 and B = 1. The proofs of Lemmas 11 and 17 and of Theorem 31 take the "
    "same step with other constants.",
    uses=["opac/eq-30/bernstein"],
)
@settings(batched=True)
@claim(x=Box(0, 10), b=Box(0, 16), B=Box(0, 16), a=Box(0, 1))
def eq_30(x: Array, b: Array, B: Array, a: Array) -> Comparison:
    """A variance bounded by the mean turns Bernstein's inequality into a fast rate."""
    return at_most(x, 2 * least_excess(x, b, B, a) + (2 * b + 8 * B / 3) * a)


@eq_30.twin
def range_not_doubled(x: Array, b: Array, B: Array, a: Array) -> Comparison:
    """Moving x / 2 across does not double the term in B."""
    return at_most(x, 2 * least_excess(x, b, B, a) + (2 * b + 4 * B / 3) * a)
