"""The classical inequalities that the proofs quote, with the constants used there."""

import numpy as np

from instances.arithmetic import Array, Value, largest
from instances.tails import every_dataset
from verify import Box, Simplex, Size, at_most, claim, have, settings, with_probability
from verify.claims import Comparison, about

from .regret_decomposition import BETAS
from .setting import finite_ratio, scaled


def mean_against_square(
    own: Array, logged: Array, g: Array, beta: Value, divisor: int
) -> Comparison:
    C = largest(finite_ratio(own, logged), -1)
    bound = C / beta + beta / divisor * (logged * g**2).sum(axis=-1)
    return at_most((own * g).sum(axis=-1), bound)


@about(
    "opac/eq-55/per-step",
    r"\mathbb{E}_{d_h^\pi}[g] \le \frac{C_{sa}(\pi)}{\beta}"
    r" + \frac\beta4\mathbb{E}_{d_h^\mu}[g^2]",
)
@settings(batched=True)
@claim(X=Size(1, 4), own=Simplex("X"), logged=Simplex("X"), g=Box(-3, 3, "X"), beta=BETAS)
def per_step(own: Array, logged: Array, g: Array, beta: Array) -> Comparison:
    """A change of measure, then the inequality of the means."""
    density = finite_ratio(own, logged)
    have(at_most(density * g, scaled(1 / beta, density**2) + scaled(beta / 4, g**2)))
    return mean_against_square(own, logged, g, beta, 4)


@per_step.twin
def a_fifth(own: Array, logged: Array, g: Array, beta: Array) -> Comparison:
    """beta / 5 is enough."""
    return mean_against_square(own, logged, g, beta, 5)


@about("opac/eq-104/young", r"X\sqrt Y \le \frac{X^2}{2\beta} + \frac{\beta Y}{2}")
@settings(batched=True)
@claim(X=Box(0, 10), Y=Box(0, 10), beta=BETAS)
def young(X: Array, Y: Array, beta: Array) -> Comparison:
    """Young's inequality cancels the negative losses of Eq 103."""
    return at_most(X * np.sqrt(Y), X**2 / (2 * beta) + beta * Y / 2)


@young.twin
def as_in_appendix_c(X: Array, Y: Array, beta: Array) -> Comparison:
    """The beta / 4 of Appendix C.3 is kept."""
    return at_most(X * np.sqrt(Y), X**2 / (2 * beta) + beta * Y / 4)


def lower_tail(p: Value, k: int, delta: Value, B: int) -> Comparison:
    datasets, a = every_dataset(2**k, np.array([p, 1 - p])), np.log(1 / delta) / 2**k
    deviation = 1 - 2 * p - datasets.mean(np.array([-1, 1]) + 0 * p)
    event = at_most(deviation, np.sqrt(8 * p * (1 - p) * a) + 4 * B * a / 3)
    return with_probability(1 - delta, event, over=datasets)


@about(
    "opac/eq-30/bernstein",
    r"\mathbb{E}Z - \frac1n\sum_i Z_i \le \sqrt{\frac{2\mathrm{Var}(Z)\log(1/\delta)}{n}}"
    r" + \frac{4B\log(1/\delta)}{3n} \quad\text{for } |Z| \le B",
    reading="For Z in {-1, 1} and n = 2^k, with the tail summed exactly.",
)
@claim(p=Box(0, 1), k=Size(0, 7), delta=Box(1e-4, 0.99))
def bernstein(p: Array, k: int, delta: Array) -> Comparison:
    """Bernstein's inequality, as Lemmas 10, 11 and 17 use it."""
    return lower_tail(p, k, delta, 1)


@bernstein.twin
def variance_alone(p: Array, k: int, delta: Array) -> Comparison:
    """The term in the range is dropped."""
    return lower_tail(p, k, delta, 0)
