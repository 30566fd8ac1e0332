"""Lemma 4.6: the radius alpha that the good event of Eq 22 needs."""

from typing import Any

import numpy as np
import sympy

from instances.arithmetic import (
    Array,
    Value,
    determinant,
    largest,
    normal_cdf,
    smallest,
    table,
    to_exact,
)
from instances.domains import Composite, Domain
from instances.tails import every_dataset
from verify import Ball, Box, Size, along, at_most, claim, settings, up_to_a_constant
from verify.claims import Comparison, about

ALPHA = r"\alpha \ge 4\beta\zeta_\sigma\sqrt n + C\beta d\log^{1/2}(dn\beta/(\sigma\delta))"
LIKELY = r" \implies \Pr(\mathcal E_{\alpha,\beta,\sigma,\varepsilon_{\mathsf{apx}}})\ge1-\delta/2"
ONE_DIMENSION = (
    "d = 1, H = 2 and no Bellman error, so zeta is 0. The first step has the one feature 1 / B and "
    "two next states. The suprema over w, the policy and the estimated features are taken exactly, "
    "and the left side is their 1 - delta / 2 quantile over all datasets."
)


def least_alpha(x: dict[str, Any], n: int) -> Any:
    """The deviation is affine in the chance that theta > 0, so an end of its range is worst.

    `later[s, a]` are the next features; an unreachable state with feature 1 makes B_2 = [-1, 1].
    """
    phi, law, beta = 1 / x["B"], np.array([x["p"], 1 - x["p"]]), x["beta"]
    data, gram = every_dataset(n, law), 1 + n * phi**2
    low, high, chance = (
        smallest(x["later"], -1),
        largest(x["later"], -1),
        normal_cdf(1 / x["sigma"]),
    )
    by_policy = [
        abs(law @ means / phi - data.mean(means) * (n * phi / gram))
        for means in (low + (high - low) * chance, high - (high - low) * chance)
    ]
    estimation, reward = phi * np.sqrt(n) / gram, x["theta"] / gram
    quantile = data.quantile(largest(np.stack(by_policy), 0), 1 - x["delta"] / 2)
    return np.sqrt(gram) * (reward + beta * (quantile + estimation))


def printed_radius(x: dict[str, Any], n: int) -> Any:
    return x["beta"] * np.sqrt(np.log(n * x["beta"] / (x["sigma"] * x["delta"])))


def plain(**given: Any) -> dict[str, Any]:
    x: dict[str, Any] = {"B": 1, "p": 1, "theta": 0, "sigma": 1, "delta": "1/2"} | given
    later = table([["1/2", "1/2"], [0, 0]])
    return {"x": {name: to_exact(value) for name, value in x.items()} | {"later": later}, "n": 4}


def small_features(B: int) -> dict[str, Any]:
    """Four samples of the feature 1 / B, each followed by the feature 1/2; beta = 2 B H."""
    return plain(B=B, beta=4 * B)


def small_features_need(B: Any, radius: Any) -> Any:
    return (B / 2 + 2 / B) / sympy.sqrt(1 + 4 / B**2) / radius


def small_ball(beta: Value) -> dict[str, Any]:
    """B = 1, the reward is 1/2, and delta = beta / 2 keeps the logarithm where it is."""
    return plain(beta=beta, theta="1/2", delta=to_exact(beta) / 2)


GROWING = [10**k for k in range(6)]


@about(
    "ibe/lemma-4.6",
    ALPHA + LIKELY,
    reading=ONE_DIMENSION,
    note="The event is stated for one h. All steps at once need delta / H, which beta >= H covers.",
    expect="refuted",
    consequence="The last display of the proof drops the ridge's bias, the 3 beta B of Eq 26. Add "
    "it to alpha, and ask for beta >= 1, as the proof does. Theorem 4.1 keeps its rates in n and "
    "eps, but its proof gives a further term B^2 H / sqrt n beside B H d / sqrt n.",
    uses=["ibe/corollary-3.2", "ibe/eq-31", "ibe/lemma-4.7", "ibe/lemma-b.2"],
)
@along(
    small_features, B=GROWING, needs=lambda B: small_features_need(B, sympy.sqrt(sympy.log(32 * B)))
)
@along(
    small_ball,
    beta=[1, 0.1, 0.01, 0.001],
    towards=0,
    needs=lambda beta: (1 / (2 * beta) + sympy.Rational(5, 2)) / sympy.sqrt(5 * sympy.log(8)),
)
@up_to_a_constant()
def lemma_4_6(x: dict[str, Any], n: int) -> Comparison:
    """Every ridge regression is within alpha of its true backup."""
    return at_most(least_alpha(x, n), printed_radius(x, n))


PROBLEMS = Composite(
    dict,
    {"B": Box(1, 100), "p": Box(0, 1), "theta": Box(0, 0.5), "later": Box(-0.5, 0.5, 2, 2)}
    | {"beta": Box(1, 400), "sigma": Box(0.1, 1), "delta": Box(0.001, 0.999)},
)


@about(
    "ibe/lemma-4.6/repaired",
    r"\beta\ge1,\ \sigma\le1,\ " + ALPHA + r" + C\beta B" + LIKELY,
    reading=ONE_DIMENSION,
    ours=True,
    uses=[
        "ibe/corollary-3.2/repaired",
        "ibe/eq-31/repaired",
        "ibe/lemma-4.7/repaired",
        "ibe/lemma-b.2",
    ],
)
@along(small_features, B=GROWING)
@settings(budget=0.25)
@up_to_a_constant(n=Size(1, 64), x=PROBLEMS)
def repaired(x: dict[str, Any], n: int) -> Comparison:
    """The same, with the ridge's bias in alpha."""
    return at_most(least_alpha(x, n), printed_radius(x, n) + x["beta"] * x["B"])


@along(
    small_features,
    B=GROWING,
    needs=lambda B: small_features_need(B, sympy.sqrt(sympy.log(32 * B)) + sympy.sqrt(B)),
)
@repaired.twin
def root_of_b(x: dict[str, Any], n: int) -> Comparison:
    """The added term is beta sqrt B."""
    return at_most(least_alpha(x, n), printed_radius(x, n) + x["beta"] * np.sqrt(x["B"]))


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


def self_normalised_radius(phi: Array, N: int, delta: Value, d: int, factor: Value) -> Comparison:
    """`factor` is the coefficient on the left over that on the right, without d^(1/2)."""
    by_volume = np.log(volume(phi, d)) / 2 + np.log(N / delta)
    return at_most(factor**2 * by_volume, d * np.log(N * (d + phi.shape[-2]) / (d * delta)))


UNION_BOUND: dict[str, Domain] = {
    "n": Size(1, 8),
    "d": Size(1, 4),
    "N": Size(1, 100),
    "phi": Ball("n", "d"),
}
EQ_31 = (
    r"\log^{1/2}\frac{\det(\Sigma_h)^{1/2}}{\delta/N}"
    r" \le 8\beta d^{1/2}\log^{1/2}\left(N\cdot\frac{d+n}{d\delta}\right)"
)
SQUARED = "Both sides are divided by 8 beta and squared."


@about(
    "ibe/eq-31",
    r"32\beta^2" + EQ_31,
    reading=f"The display that leads to Eq 31, for beta = 2 B H, which is at least 2. {SQUARED}",
    expect="refuted",
    consequence="Lemma B.1 bounds a square, so its factor 32 beta^2 belongs under the root. Eq 31 "
    "then follows, and Theorem 4.1 is unaffected.",
    uses=["ibe/lemma-b.1", "ibe/eq-31/determinant"],
)
@settings(batched=True)
@claim(**UNION_BOUND, delta=Box(0.001, 0.999), beta=Box(2, 100))
def eq_31(phi: Array, N: int, delta: Array, d: int, beta: Array) -> Comparison:
    """The radius that Lemma B.1 gives at one point of the cover, as printed."""
    return self_normalised_radius(phi, N, delta, d, 4 * beta)


@about(
    "ibe/eq-31/repaired",
    r"\sqrt{32}\,\beta" + EQ_31,
    reading=SQUARED,
    ours=True,
    uses=["ibe/lemma-b.1", "ibe/eq-31/determinant"],
)
@settings(batched=True)
@claim(**UNION_BOUND, delta=Box(0.001, 0.999))
def eq_31_repaired(phi: Array, N: int, delta: Array, d: int) -> Comparison:
    """The same with the factor under the root."""
    return self_normalised_radius(phi, N, delta, d, np.sqrt(32) / 8)


@eq_31_repaired.twin
def five_for_eight(phi: Array, N: int, delta: Array, d: int) -> Comparison:
    """The right side has 5 beta."""
    return self_normalised_radius(phi, N, delta, d, np.sqrt(32) / 5)
