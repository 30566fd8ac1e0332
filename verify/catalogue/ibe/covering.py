"""Lemma 4.7: covering numbers, and how fast a perturbed linear policy moves with its weights."""

from typing import Any

import numpy as np

from instances import perturbed_linear_policy
from instances.arithmetic import Array, Value
from instances.arithmetic.gaussian import normal_sign
from instances.domains import Domain
from instances.processes.features import norm
from verify import Ball, Box, Size, along, at_most, claim, settings, up_to_a_constant
from verify.claims import Comparison, Conclusion, about

ON_A_LINE = (
    "d = 1, where both classes are intervals and the least covers are known. Both sides are "
    "exponentiated, so that C is a factor."
)
GROWING = [10**k for k in range(1, 5)]


def covering_numbers(eps: Any, sigma: Any, beta: Any) -> tuple[Any, Any]:
    """Of the policies, whose chance of the larger feature spans Phi(+-1 / sigma), and of G."""
    return np.ceil(normal_sign(1 / sigma) / eps), np.ceil(beta / eps)


def much_noise(sigma: int) -> dict[str, Any]:
    """eps = beta = 1. One policy covers the class."""
    return {"eps": 1, "sigma": sigma, "beta": 1}


def a_large_ball(beta: int) -> dict[str, Any]:
    """eps = sigma = 1."""
    return {"eps": 1, "sigma": 1, "beta": beta}


@about(
    "ibe/lemma-4.7",
    r"\log\mathcal N_{\infty,1}(\Pi_h^{\mathsf{Plin},\sigma},\epsilon) \le d\log\frac{C}{\epsilon"
    r"\sigma},\qquad \log\mathcal N_2(\mathcal G,\epsilon) \le d\log\frac{C\beta}{\epsilon}",
    reading=ON_A_LINE,
    note="The proof bounds |C| by d log(3 / (eps sigma)), where log |C| is meant.",
    expect="refuted",
    consequence="A cover has at least one member, and the bounds are negative for large sigma or "
    "eps. Add 1 inside each logarithm. Theorem 4.1 survives: its sigma and eps are at most 1.",
    uses=["ibe/lemma-4.7/total-variation"],
)
@along(much_noise, sigma=GROWING, needs=lambda sigma: sigma)
@up_to_a_constant()
def lemma_4_7(eps: Array, sigma: Array, beta: Array) -> Conclusion:
    """The covering numbers of the policies and of the weights, at any scale."""
    policies, weights = covering_numbers(eps, sigma, beta)
    return at_most(policies, 1 / (eps * sigma)), at_most(weights, beta / eps)


@about(
    "ibe/lemma-4.7/repaired",
    r"\log\mathcal N_{\infty,1}(\Pi_h^{\mathsf{Plin},\sigma},\epsilon) \le d\log\left(1+\frac{C}"
    r"{\epsilon\sigma}\right),\qquad \log\mathcal N_2(\mathcal G,\epsilon) \le d\log\left(1+"
    r"\frac{C\beta}{\epsilon}\right)",
    reading=ON_A_LINE,
    ours=True,
    uses=["ibe/lemma-4.7/total-variation/repaired"],
)
@along(a_large_ball, beta=GROWING)
@settings(batched=True, budget=0.1)
@up_to_a_constant(eps=Box(0.001, 4), sigma=Box(0.2, 100), beta=Box(0.01, 100))
def repaired(eps: Array, sigma: Array, beta: Array) -> Conclusion:
    """The same with 1 added inside each logarithm."""
    policies, weights = covering_numbers(eps, sigma, beta)
    return at_most(policies - 1, 1 / (eps * sigma)), at_most(weights - 1, beta / eps)


@along(a_large_ball, beta=GROWING, needs=lambda beta: beta - 1)
@repaired.twin
def without_the_radius(eps: Array, sigma: Array, beta: Array) -> Comparison:
    """The second bound has no beta."""
    return at_most(covering_numbers(eps, sigma, beta)[1] - 1, 1 / eps)


TWO_WEIGHTS: dict[str, Domain] = {
    "A": Size(2, 4),
    "d": Size(1, 2),
    "features": Ball("A", "d"),
    "w": Ball("d"),
    "v": Ball("d"),
    "sigma": Box(0.05, 2),
}
L1 = r"\sum_a|\pi_{h,w,\sigma}(a|x) - \pi_{h,w',\sigma}(a|x)| \le "
TV = r"D_{\mathsf{TV}}(\mathcal N(w,\sigma^2I_d),\mathcal N(w',\sigma^2I_d))"


def distances(features: Array, w: Array, v: Array, sigma: Value) -> tuple[Any, Any]:
    """The l1 distance between the policies, and the total variation between the Gaussians."""
    first, second = (perturbed_linear_policy(features[None, None], x, sigma) for x in (w, v))
    l1 = abs(first.probabilities - second.probabilities).sum()
    return l1, normal_sign(norm(w - v) / (2 * sigma))


@about(
    "ibe/lemma-4.7/total-variation",
    L1 + TV,
    reading="Total variation is half the l1 distance, as in the display before and in Lemma 4.10.",
    expect="refuted",
    consequence="The l1 distance is twice the total variation. The proof has that factor to spare, "
    "so Lemma 4.7 and Theorem 4.1 are unaffected.",
)
@claim(**TWO_WEIGHTS)
def total_variation(features: Array, w: Array, v: Array, sigma: Array) -> Comparison:
    """The data processing step, as printed."""
    return at_most(*distances(features, w, v, sigma))


@about(
    "ibe/lemma-4.7/total-variation/repaired",
    L1 + "2" + TV + r" \le \frac{\|w-w'\|_2}{\sigma}",
    ours=True,
)
@claim(**TWO_WEIGHTS)
def lipschitz(features: Array, w: Array, v: Array, sigma: Array) -> Conclusion:
    """The same with its factor 2, and Pinsker's inequality after it."""
    l1, variation = distances(features, w, v, sigma)
    return at_most(l1, 2 * variation), at_most(2 * variation, norm(w - v) / sigma)


@lipschitz.twin
def half_the_slope(features: Array, w: Array, v: Array, sigma: Array) -> Comparison:
    """The policies are within |w - w'| / (2 sigma), as the two printed displays would give."""
    return at_most(distances(features, w, v, sigma)[0], norm(w - v) / (2 * sigma))
