"""The displays that lead to Eq 31, in the proof of Lemma 4.6."""

from typing import Any

import numpy as np

from instances.arithmetic import (
    Array,
    determinant,
)
from instances.domains import Domain
from verify import Ball, Box, Size, at_most, claim, example, settings
from verify.claims import Comparison, about


def volume(phi: Array, d: int) -> Any:
    return determinant(np.swapaxes(phi, -1, -2) @ phi + np.eye(d, dtype=int))


@about("ibe/eq-31/determinant", r"\det\Sigma_h \le \left(\frac{d+n}{d}\right)^d")
@settings(batched=True)
@claim(n=Size(1, 8), d=Size(1, 4), phi=Ball("n", "d"))
def determinant_bound(phi: Array, n: int, d: int) -> Comparison:
    """The bound on the determinant that leads to Eq 31."""
    return at_most(volume(phi, d), (d + n) ** d / d**d)


@determinant_bound.twin
def without_the_power(phi: Array, n: int, d: int) -> Comparison:
    """It is at most 1 + n, as in one dimension."""
    return at_most(volume(phi, d), 1 + n)


@determinant_bound.twin
def half_a_sample_fewer(phi: Array, n: int, d: int) -> Comparison:
    """The bound has n - 1/2 for n."""
    return at_most(volume(phi, d), (2 * d + 2 * n - 1) ** d / (2 * d) ** d)


UNION_BOUND: dict[str, Domain] = {
    "n": Size(1, 8),
    "d": Size(1, 6),
    "N": Size(1, 100),
    "phi": Ball("n", "d"),
}
EQ_31 = (
    r"\log^{1/2}\frac{\det(\Sigma_h)^{1/2}}{\delta/N}"
    r" \le 8\beta d^{1/2}\log^{1/2}\left(N\cdot\frac{d+n}{d\delta}\right)"
)


@about(
    "ibe/eq-31",
    r"32\beta^2" + EQ_31,
    reading="Eq 31 itself is true. What fails is the unnumbered display between Eq 30 and Eq 31, "
    r"for $\beta=2BH\ge2$.",
    definitions=r"$\Sigma_h = I + \sum_i\phi_i\phi_i^\top$ over $n$ features in the unit ball, "
    "and $N$ is the size of the cover. The values called left and right are the two factors "
    r"$\log^{1/2}(\cdot)$.",
    expect="refuted",
    severity="slip",
    in_proof=True,
    consequence=r"Lemma B.1 bounds a square, so its factor $32\beta^2$ belongs under the root. Eq "
    "31 then follows, and Theorem 4.1 survives.",
    answer="The authors may reply that the middle term is a misprint and that the two ends are "
    "right. They are; only the middle term changes.",
    uses=["ibe/lemma-b.1", "ibe/eq-31/determinant"],
)
@settings(batched=True)
@claim(**UNION_BOUND, delta=Box(0.001, 0.999), beta=Box(2, 100))
def eq_31(phi: Array, N: int, delta: Array, n: int, d: int, beta: Array) -> Comparison:
    """The second inequality of the unnumbered display between Eq 30 and Eq 31."""
    union = np.sqrt(np.log(np.sqrt(volume(phi, d)) / (delta / N)))
    return at_most(
        32 * beta**2 * union, 8 * beta * np.sqrt(d) * np.sqrt(np.log(N * (d + n) / (d * delta)))
    )


@about(
    "ibe/eq-31/repaired",
    r"\sqrt{32}\,\beta" + EQ_31,
    reading=r"Both sides are divided by $\beta$.",
    ours=True,
    uses=["ibe/lemma-b.1", "ibe/eq-31/determinant"],
)
@example(n=6, d=6, N=1, phi=np.eye(6, dtype=int).tolist(), delta="99/100")
@settings(batched=True)
@claim(**UNION_BOUND, delta=Box(0.001, 0.999))
def eq_31_repaired(phi: Array, N: int, delta: Array, n: int, d: int) -> Comparison:
    """The same with the factor under the root."""
    union = np.sqrt(np.log(np.sqrt(volume(phi, d)) / (delta / N)))
    return at_most(np.sqrt(32) * union, 8 * np.sqrt(d) * np.sqrt(np.log(N * (d + n) / (d * delta))))


@eq_31_repaired.twin
def five_for_eight(phi: Array, N: int, delta: Array, n: int, d: int) -> Comparison:
    """The right side has 5 beta."""
    union = np.sqrt(np.log(np.sqrt(volume(phi, d)) / (delta / N)))
    return at_most(np.sqrt(32) * union, 5 * np.sqrt(d) * np.sqrt(np.log(N * (d + n) / (d * delta))))
