"""Lemma 4.7: covering numbers, and how fast a perturbed linear policy moves with its weights."""

from typing import Any

import numpy as np
import sympy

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
OPEN_ENDS = {"eps": 0, "sigma": 0, "beta": np.inf}
"""On closed ranges any bound holds with some constant."""
GROWING = [10**k for k in range(1, 5)]


def covering_numbers(eps: Any, sigma: Any, beta: Any) -> tuple[Any, Any]:
    """Of the policies, whose chance of the larger feature spans Phi(+-1 / sigma), and of G."""
    return np.ceil(normal_sign(1 / sigma) / eps), np.ceil(beta / eps)


def a_fine_cover(k: int) -> dict[str, Any]:
    """eps = 1 / k, and beta = sigma = 1."""
    return {"eps": 1 / k, "sigma": 1, "beta": 1}


def a_large_ball(beta: int) -> dict[str, Any]:
    """eps = sigma = 1."""
    return {"eps": 1, "sigma": 1, "beta": beta}


@about(
    "ibe/lemma-4.7",
    r"\log\mathcal N_{\infty,1}(\Pi_h^{\mathsf{Plin},\sigma},\epsilon) \le d\log\frac{C}{\epsilon"
    r"\sigma},\qquad \log\mathcal N_2(\mathcal G,\epsilon) \le d\log\frac{C\beta}{\epsilon}",
    reading=ON_A_LINE,
    note=r"It is read for $\epsilon,\sigma\le1\le\beta$, as the paper uses it; at larger radii "
    r"the bounds can be negative. The proof bounds $|\mathcal C|$ by $d\log(3/(\epsilon\sigma))$, "
    r"where $\log|\mathcal C|$ is meant.",
    by_construction=True,
    uses=["ibe/lemma-4.7/total-variation/repaired"],
)
@along(a_fine_cover, k=GROWING)
@settings(batched=True, budget=0.1, limits=OPEN_ENDS)
@up_to_a_constant(eps=Box(0.001, 1), sigma=Box(0.2, 1), beta=Box(1, 100))
def lemma_4_7(eps: Array, sigma: Array, beta: Array) -> Conclusion:
    """The covering numbers of the policies and of the weights."""
    policies, weights = covering_numbers(eps, sigma, beta)
    return at_most(policies, 1 / (eps * sigma)), at_most(weights, beta / eps)


@along(a_fine_cover, k=GROWING, needs=sympy.sqrt)
@lemma_4_7.twin
def root_of_the_radius(eps: Array, sigma: Array, beta: Array) -> Comparison:
    """The second bound has sqrt eps for eps."""
    return at_most(covering_numbers(eps, sigma, beta)[1], beta / np.sqrt(eps))


@about(
    "ibe/lemma-4.7/repaired",
    r"\log\mathcal N_{\infty,1}(\Pi_h^{\mathsf{Plin},\sigma},\epsilon) \le d\log\left(1+\frac{C}"
    r"{\epsilon\sigma}\right),\qquad \log\mathcal N_2(\mathcal G,\epsilon) \le d\log\left(1+"
    r"\frac{C\beta}{\epsilon}\right)",
    reading=ON_A_LINE,
    ours=True,
    by_construction=True,
    uses=["ibe/lemma-4.7/total-variation/repaired"],
)
@along(a_large_ball, beta=GROWING)
@settings(batched=True, budget=0.1, limits=OPEN_ENDS)
@up_to_a_constant(eps=Box(0.001, 4), sigma=Box(0.2, 100), beta=Box(0.01, 100))
def repaired(eps: Array, sigma: Array, beta: Array) -> Conclusion:
    """The same at every scale, with 1 added inside each logarithm."""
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
    definitions="The features are those of the actions at one state. The policy "
    r"$\pi_{h,w,\sigma}$ acts greedily for a draw from $\mathcal N(w,\sigma^2I_d)$, and $v$ is "
    "$w'$.",
    expect="refuted",
    severity="slip",
    in_proof=True,
    consequence="The l1 distance is twice the total variation. The proof has that factor to spare, "
    "so Lemma 4.7 and Theorem 4.1 are unaffected.",
    answer="The authors may reply that total variation is sometimes defined without the half. The "
    "display before this one, and Lemma 4.10, both use the half.",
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
