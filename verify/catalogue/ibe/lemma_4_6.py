"""Lemma 4.6: the radius alpha that the good event of Eq 22 needs."""

from typing import Any

import numpy as np
import sympy

from instances import MDP, FeatureMDP
from instances.arithmetic import (
    Value,
    largest,
    normal_cdf,
    smallest,
    table,
    to_exact,
)
from instances.domains import Composite
from instances.tails import every_dataset
from verify import Box, Size, along, assume, at_most, settings, up_to_a_constant
from verify.claims import Comparison, about

from .assumptions import SYMBOLS, admitted

ALPHA = r"\alpha \ge 4\beta\zeta_\sigma\sqrt n + C\beta d\log^{1/2}(dn\beta/(\sigma\delta))"
LIKELY = r" \implies \Pr(\mathcal E_{\alpha,\beta,\sigma,\varepsilon_{\mathsf{apx}}})\ge1-\delta/2"
ONE_DIMENSION = (
    "d = 1, H = 2 and no Bellman error, so zeta is 0. The first step has the one feature 1 / B and "
    "two next states. The suprema over w, the policy and the estimated features are taken exactly, "
    "and the left side is their 1 - delta / 2 quantile over all datasets."
)


def least_alpha(x: dict[str, Any], n: int, ridge: Value, d: int = 1) -> Any:
    """Return the least alpha at which the good event has probability 1 - delta / 2.

    Each of d orthogonal first features has n / d samples. `later[s, a]` are the next features, all
    along e_1; unreachable states make B_2 a cube. The deviation is convex in w_1 and in the chance
    that theta_1 > 0, so the ends of their ranges are worst.
    """
    phi, law, beta, m = np.sqrt(d) / x["B"], np.array([x["p"], 1 - x["p"]]), x["beta"], n // d
    data, gram, chance = every_dataset(m, law), ridge + m * phi**2, normal_cdf(1 / x["sigma"])
    low, high = smallest(x["later"], -1), largest(x["later"], -1)
    estimation, reward = beta * phi * m / (np.sqrt(n) * gram), ridge * x["theta"] / gram
    drifts = [
        beta * (law @ means / phi - data.mean(means) * (m * phi / gram))
        for means in (low + (high - low) * chance, high - (high - low) * chance)
    ]
    missed = abs(reward + np.stack([*drifts, *(-drift for drift in drifts)], axis=-1)) + estimation
    if d > 1:  # each feature draws one of those datasets, independently
        data = every_dataset(d, data.chances())
        missed = np.sqrt(d * data.mean(missed**2))
    return np.sqrt(gram) * data.quantile(largest(missed, -1), 1 - x["delta"] / 2)


def model_of(x: dict[str, Any]) -> FeatureMDP:
    """Return the MDP that `least_alpha` is about, at d = 1."""
    first = table(np.ones((3, 2), dtype=int)) / x["B"]
    features = np.stack([first, table([*x["later"], (1, 1)])])[..., None]
    laws = [[[[x["p"], 1 - x["p"], 0]] * 2] * 3]
    return FeatureMDP(MDP(laws, np.stack([first * x["theta"], 0 * first])), features)


def plain(n: int, later: list[Any], **given: Any) -> dict[str, Any]:
    x: dict[str, Any] = {"B": 1, "p": 1, "theta": 0, "sigma": 1, "delta": "1/2"} | given
    exact = {name: to_exact(value) for name, value in x.items()}
    return {"x": exact | {"later": table([[phi, phi] for phi in later])}, "n": n}


def small_features(B: int) -> dict[str, Any]:
    """Four samples of the feature 1 / B weigh little against the ridge I."""
    return plain(4, ["1/2", 0], B=B, beta=4 * B)


def small_features_need(B: Any, ridge: Any) -> Any:
    return (ridge * B / 2 + 2 / B) / sympy.sqrt((ridge + 4 / B**2) * sympy.log(32 * B))


def high_confidence(n: int) -> dict[str, Any]:
    """A fair coin picks the next feature, 1/2 or -1/2; B = 1, beta = 4 and delta = 2^(1 - n)."""
    return plain(n, ["1/2", "-1/2"], p="1/2", beta=4, delta=2 / 2**n)


def more_dimensions(B: int) -> dict[str, Any]:
    """Each of the d = B^2 features e_i has one sample, after which a fair coin picks the next
    feature, e_1 / 2 or -e_1 / 2; beta = 2 B H."""
    return plain(B**2, ["1/2", "-1/2"], p="1/2", B=B, beta=4 * B) | {"d": B**2}


SAMPLES, ROOTS = [4, 16, 64, 256], [2, 3, 4, 6]
GROWING = [10**k for k in range(6)]


@about(
    "ibe/lemma-4.6",
    ALPHA + LIKELY,
    reading=ONE_DIMENSION,
    definitions=f"{SYMBOLS} In the family of small features, $d=1$, $H=2$ and nothing is paid. "
    "Every first pair has the feature $1/B$ and leads to a state with the feature 1/2; a state "
    "that nothing reaches has the feature 1. There are $n=4$ samples, "
    r"$\varepsilon_{\mathsf{apx}}=1/2$, $\beta=4B$, $\sigma=1$ and $\delta=1/2$. The error is 0, "
    r"and the constant needed is the least $\alpha$ over "
    r"$\beta\log^{1/2}(n\beta/(\sigma\delta))$. The supremum in Eq 22 is at $|w|=\beta$ with "
    r"every estimated feature 0, and is $\beta(B/2+2/B)/\sqrt{1+4/B^2}$.",
    note=r"It is read for $\beta\ge1$, which its proof assumes, and $\sigma\le1$. The event is "
    r"stated for one $h$; all steps at once need $\delta/H$, which $\beta\ge H$ covers.",
    expect="refuted",
    severity="statement",
    cost=r"Its radius needs $\beta B$ more, or Algorithm 2 the ridge $I/B^2$, which leaves the "
    "bound of Theorem 4.1 as it is.",
    consequence=r"The last display of the proof drops the ridge's bias, the $3\beta B$ of Eq 26. "
    r"With the ridge $I/B^2$ that bias is $3\beta$, and $B$ enters only the logarithm, where "
    r"$\beta$ is already. Keeping the ridge $I$ would add $C\beta B$ to $\alpha$.",
    answer="The authors may reply that $B$ is a constant, or that four samples are few. Their "
    "bounds track $B$, and on this MDP the bias exceeds the radius until $n$ is nearly $B^4$.",
    uses=["ibe/corollary-3.2", "ibe/eq-31", "ibe/lemma-4.7", "ibe/lemma-b.2"],
)
@along(small_features, B=GROWING, needs=lambda B: small_features_need(B, 1))
@up_to_a_constant()
def lemma_4_6(x: dict[str, Any], n: int) -> Comparison:
    """Every ridge regression is within alpha of its true backup."""
    assume(admitted(model_of(x))[0] == 0)
    beta, sigma, delta = x["beta"], x["sigma"], x["delta"]
    return at_most(least_alpha(x, n, 1), beta * np.sqrt(np.log(n * beta / (sigma * delta))))


PROBLEMS = Composite(
    dict,
    {"B": Box(1, 100), "p": Box(0, 1), "theta": Box(0, 0.5), "later": Box(-0.5, 0.5, 2, 2)}
    | {"beta": Box(1, 400), "sigma": Box(0.1, 1), "delta": Box(0.001, 0.999)},
)


@about(
    "ibe/lemma-4.6/repaired",
    r"\Sigma_h = I/B^2 + \sum_i\phi_i\phi_i^\top:\quad " + ALPHA + LIKELY,
    reading=f"{ONE_DIMENSION} One family has d orthogonal first features.",
    ours=True,
    uses=[
        "ibe/corollary-3.2/repaired",
        "ibe/eq-25",
        "ibe/eq-26",
        "ibe/eq-30",
        "ibe/eq-31/repaired",
        "ibe/eq-32",
        "ibe/lemma-4.7",
        "ibe/lemma-b.2",
    ],
)
@along(small_features, B=GROWING, needs=lambda B: small_features_need(B, 1 / B**2))
@along(high_confidence, n=SAMPLES)
@along(more_dimensions, B=ROOTS)
@settings(budget=0.25)
@up_to_a_constant(n=Size(1, 64), x=PROBLEMS)
def repaired(x: dict[str, Any], n: int, d: int = 1) -> Comparison:
    """The same, with the ridge I / B^2 in Algorithm 2."""
    beta, sigma, delta = x["beta"], x["sigma"], x["delta"]
    alpha = beta * d * np.sqrt(np.log(d * n * beta / (sigma * delta)))
    return at_most(least_alpha(x, n, 1 / x["B"] ** 2, d), alpha)


@along(small_features, B=GROWING, needs=lambda B: small_features_need(B, 1 / B))
@repaired.twin
def root_of_b(x: dict[str, Any], n: int) -> Comparison:
    """The ridge is I / B, which leaves a bias of beta sqrt B."""
    beta, sigma, delta = x["beta"], x["sigma"], x["delta"]
    alpha = beta * np.sqrt(np.log(n * beta / (sigma * delta)))
    return at_most(least_alpha(x, n, 1 / x["B"]), alpha)


@along(
    high_confidence,
    n=SAMPLES,
    needs=lambda n: (n / 2 + sympy.sqrt(n)) / sympy.sqrt((n + 1) * sympy.log(4 * n)),
)
@repaired.twin
def without_the_confidence(x: dict[str, Any], n: int) -> Comparison:
    """The logarithm has no 1 / delta."""
    alpha = x["beta"] * np.sqrt(np.log(n * x["beta"] / x["sigma"]))
    return at_most(least_alpha(x, n, 1 / x["B"] ** 2), alpha)


@along(
    more_dimensions,
    B=ROOTS,
    needs=lambda B: (B / 2 + 1) / sympy.sqrt((1 + 1 / B**2) * sympy.log(8 * B**5)),
)
@repaired.twin
def without_the_dimension(x: dict[str, Any], n: int, d: int = 1) -> Comparison:
    """The factor d before the logarithm is dropped."""
    beta, sigma, delta = x["beta"], x["sigma"], x["delta"]
    alpha = beta * np.sqrt(np.log(d * n * beta / (sigma * delta)))
    return at_most(least_alpha(x, n, 1 / x["B"] ** 2, d), alpha)
