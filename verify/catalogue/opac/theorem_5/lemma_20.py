"""Lemma 20, and the total variation in closed form."""

import itertools
from typing import Any

import numpy as np

from instances import ALL_SUCCESS
from instances.families.chain import indicator_chain
from verify import Size, assume, at_most, claim, equal
from verify.claims import Comparison, Conclusion, about
from verify.constants import all_success
from verify.constants.evaluation import evaluate, typeset

from ..lower_bound_families import sample_law


def total_variation(H: int, n: int, k: int) -> Any:
    """Between the n-sample laws of two members k bits apart."""
    thetas = ([0] * H, [1] * k + [0] * (H - k))
    p, q = (sample_law(indicator_chain(theta), ALL_SUCCESS).ravel() for theta in thetas)
    datasets = itertools.product(np.flatnonzero(p + q), repeat=n)
    return sum(abs(p[list(xs)].prod() - q[list(xs)].prod()) for xs in datasets) / 2


@about(
    "opac/lemma-20",
    r"\mathrm{TV}(P_{\theta_0}, P_{\theta_1}) = 2^{1-H},\quad"
    r" \mathrm{TV}(P_{\theta_0}^{\otimes n}, P_{\theta_1}^{\otimes n}) \le n\,2^{1-H}",
    reading="Summed over every sequence of samples, for members k bits apart.",
)
@claim(H=Size(1, 3), n=Size(1, 3), k=Size(1, 3))
def lemma_20(H: int, n: int, k: int) -> Conclusion:
    """Two members can be told apart only on their own two action strings."""
    assume(k <= H)
    return equal(total_variation(H, 1, k), 2 / 2**H), at_most(
        total_variation(H, n, k), n * 2 / 2**H
    )


@lemma_20.twin
def additive(H: int, n: int, k: int) -> Comparison:
    """The second part is an equality too."""
    assume(k <= H)
    return equal(total_variation(H, n, k), 2 * n / 2**H)


@about(
    "opac/lemma-20/exact",
    r"\mathrm{TV}(P_{\theta_0}^{\otimes n}, P_{\theta_1}^{\otimes n})"
    r" = 1 - (1 - 2^{1-H})^n \le n\,2^{1-H}",
    reading="The equality is ours. This family is told apart by total variation, since its KL "
    "divergences are infinite.",
    formulas=typeset(all_success.formulas, "total_variation", "kl"),
    ours=True,
)
@claim(H=Size(1, 3), n=Size(1, 3), k=Size(1, 3))
def all_success_distance(H: int, n: int, k: int) -> Conclusion:
    """The total variation between two members of Theorem 5's family, and Lemma 20's bound."""
    assume(k <= H)
    distance = total_variation(H, n, k)
    return (
        equal(evaluate(all_success.formulas()["total_variation"], H=H, n=n), distance),
        equal(distance, 1 - (1 - 2 / 2**H) ** n),
        at_most(distance, 2 * n / 2**H),
    )


@all_success_distance.twin
def only_successes_count(H: int, n: int, k: int) -> Comparison:
    """Only a success of theta_0 is taken to tell the members apart."""
    assume(k <= H)
    return at_most(total_variation(H, n, k), n / 2**H)
