"""Eq 11, in the proof of Lemma 3.1: a mean feature as the gradient of a smoothed maximum."""

from typing import Any

from instances import perturbed_linear_policy
from instances.arithmetic import Array, Value
from instances.arithmetic.gaussian import normal_density, normal_sign
from instances.processes.features import norm
from verify import Ball, Box, Size, assume, at_most, claim
from verify.claims import Comparison, about


def smoothed_maximum(features: Array, w: Array, sigma: Value) -> Any:
    """Return S_sigma V(w) at a state with two actions, from the mean of a folded normal."""
    c, g = (features[0] + features[1]) / 2, (features[0] - features[1]) / 2
    spread = sigma * norm(g)
    assume(spread > 0)
    z = g @ w / spread
    return c @ w + spread * (z * normal_sign(z) + 2 * normal_density(z))


def mean_feature(features: Array, w: Array, sigma: Value) -> Any:
    return perturbed_linear_policy(features[None, None], w, sigma).probabilities[0, 0] @ features


@about(
    "ibe/eq-11",
    r"\nabla_w\mathsf S_\sigma V(x', w) = \phi_{h+1}(x', \pi_{h+1,w,\sigma}(x'))",
    reading="At one state with two actions; Eq 11 averages it over x'. S_sigma V is convex and "
    "smooth, so its gradient is the only slope of a tangent that stays below it.",
)
@claim(d=Size(1, 4), features=Ball(2, "d"), w=Box(-2, 2, "d"), v=Box(-2, 2, "d"), sigma=Box(0.1, 2))
def eq_11(features: Array, w: Array, v: Array, sigma: Array) -> Comparison:
    """The mean feature of a perturbed linear policy is the gradient of the smoothed maximum."""
    rise = smoothed_maximum(features, v, sigma) - smoothed_maximum(features, w, sigma)
    return at_most(mean_feature(features, w, sigma) @ (v - w), rise)


@eq_11.twin
def variance_for_deviation(features: Array, w: Array, v: Array, sigma: Array) -> Comparison:
    """The policy's noise is sigma^2."""
    rise = smoothed_maximum(features, v, sigma) - smoothed_maximum(features, w, sigma)
    return at_most(mean_feature(features, w, sigma**2) @ (v - w), rise)
