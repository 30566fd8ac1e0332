"""Inequalities between divergences, on which lower bounds and changes of measure rest."""

import numpy as np

from instances import kl_divergence, total_variation
from instances.arithmetic import Array
from verify import Box, Simplex, Size, about, at_most, claim
from verify.claims import Comparison


@about(
    "textbook/pinsker",
    r"\mathrm{TV}(p, q) \le \sqrt{\mathrm{KL}(p \,\|\, q)/2}",
    reading="Proof: by data processing it is enough to take two points, where KL - 2 (p - q)^2 has "
    "the derivative (q - p) (1 / (q (1 - q)) - 4) in q.",
)
@claim(K=Size(2, 5), p=Simplex("K"), q=Simplex("K"))
def pinsker(p: Array, q: Array) -> Comparison:
    """Distributions that are close in relative entropy are close in total variation."""
    return at_most(2 * total_variation(p, q) ** 2, kl_divergence(p, q))


@pinsker.twin
def a_tenth_more(p: Array, q: Array) -> Comparison:
    """The constant 2 is raised by a tenth."""
    return at_most(2.2 * total_variation(p, q) ** 2, kl_divergence(p, q))


@about(
    "textbook/change-of-measure",
    r"\mathbb{E}_p[f] \le \mathrm{KL}(p \,\|\, q) + \log \mathbb{E}_q\left[e^f\right]",
    reading="Proof: the right side less the left is the relative entropy of p from q tilted by "
    "exp(f).",
)
@claim(K=Size(2, 5), p=Simplex("K"), q=Simplex("K"), f=Box(-5, 5, "K"))
def change_of_measure(p: Array, q: Array, f: Array) -> Comparison:
    """A mean under one law is bounded by an exponential moment under another."""
    return at_most(p @ f, kl_divergence(p, q) + np.log(q @ np.exp(f)))


@change_of_measure.twin
def reversed_divergence(p: Array, q: Array, f: Array) -> Comparison:
    """The divergence is taken the other way round."""
    return at_most(p @ f, kl_divergence(q, p) + np.log(q @ np.exp(f)))
