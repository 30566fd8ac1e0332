"""Eq 66. Each derived formula is set against the definition, evaluated point by point."""

from typing import Any

import numpy as np

from instances.arithmetic import Array, Value, bernoulli_divergence, largest, logistic, smallest
from instances.domains import Domain
from verify import Box, Size, assume, at_least, at_most, claim, equal, example, settings
from verify.claims import Comparison, Conclusion, about
from verify.constants import btl
from verify.constants.evaluation import evaluate, typeset, typeset_steps

MODEL: dict[str, Domain] = {"gamma": Box(1e-6, 20), "H": Size(1, 10)}
EXACTLY = settings(exact_only=True)


def derived(name: str, gamma: Any, H: int) -> Any:
    return evaluate(btl.formulas()[name], gamma=gamma, H=H)


def least_curvature(gamma: Value, reach: Value, w: Value) -> Any:
    """The infimum in alpha_C, over a grid of [-reach, reach] and one more point of it."""
    x = np.exp(gamma * reach * np.append(np.arange(-4, 5) / 4, w))
    return gamma**2 / 2 * smallest(x / (1 + x) ** 2)


def moment_ratio(p: Any, q: Any) -> Any:
    second_moment = p * np.log(p / q) ** 2 + (1 - p) * np.log((1 - p) / (1 - q)) ** 2
    return second_moment / bernoulli_divergence(p, q)


@about(
    "opac/eq-66",
    r"\alpha_C = \frac{\gamma^2}{2} \inf_{|w| \le H} \frac{e^{\gamma w}}{(1+e^{\gamma w})^2},\quad"
    r" a_C = \frac{1}{1+e^{\gamma H}},\quad B_C = \log\frac{1-a_C}{a_C}",
    reading="a_C and B_C are set against what Lemma 17 uses them for: the least probability of a "
    "preference under Eq 7, and the greatest log-likelihood ratio.",
    formulas=typeset_steps(btl.derivation, "", "B_C"),
)
@EXACTLY
@claim(**MODEL, w=Box(-1, 1))
def eq_66(gamma: Array, H: int, w: Array) -> Conclusion:
    """The Bradley-Terry-Luce constants in closed form."""
    weights = np.exp(gamma * H * np.array([0, abs(w), 1]))
    preferences = weights[:, None] / (weights[:, None] + weights)
    a_C, B_C = derived("a_C", gamma, H), derived("B_C", gamma, H)
    return (
        equal(derived("alpha_C", gamma, H), least_curvature(gamma, H, w)),
        equal(a_C, 1 / (1 + np.exp(gamma * H))),
        equal(B_C, np.log((1 - a_C) / a_C)),
        equal(a_C, smallest(preferences)),
        equal(B_C, np.log(largest(preferences) / smallest(preferences))),
    )


@eq_66.twin
def half_the_range(gamma: Array, H: int, w: Array) -> Comparison:
    """Differences of returns are taken to lie in [-H/2, H/2]."""
    return equal(derived("alpha_C", gamma, H), least_curvature(gamma, H / 2, w))


@about(
    "opac/eq-66/b-c",
    r"b_C = \sup_{p \ne q \in [a_C, 1-a_C]} \frac{p\log^2\frac{p}{q} + (1-p)\log^2\frac{1-p}{1-q}}"
    r"{\mathrm{KL}(\mathrm{Bern}(p) \| \mathrm{Bern}(q))}",
    reading="No closed form is known. The supremum is at q = a_C and the root p > 1/2 of the "
    "stationarity equation; two derivatives that sympy confirms make that the global optimum.",
    formulas=typeset_steps(btl.derivation, "B_C", "c_C"),
)
@EXACTLY
@claim(**MODEL, s=Box(-1, 1), t=Box(-1, 1))
def b_c(gamma: Array, H: int, s: Array, t: Array) -> Conclusion:
    """The enclosure of b_C is attained, and no pair of probabilities exceeds it."""
    assume(s != t)
    b, rest = btl.second_moment_optimum(gamma * H)
    at_optimum = {"p": 1 - rest, "a_C": derived("a_C", gamma, H)}
    return (
        at_most(moment_ratio(logistic(gamma * H * s), logistic(gamma * H * t)), b),
        equal(evaluate(btl.formulas()["b_C"], **at_optimum), b),
        equal(moment_ratio(*at_optimum.values()), b),
    )


@b_c.twin
def attained_at_a_corner(gamma: Array, H: int, s: Array, t: Array) -> Comparison:
    """The supremum is taken to be at p = 1 - a_C, q = a_C."""
    assume(s != t)
    a = derived("a_C", gamma, H)
    p, q = logistic(gamma * H * s), logistic(gamma * H * t)
    return at_most(moment_ratio(p, q), moment_ratio(1 - a, a))


@about(
    "opac/eq-66/best-gamma",
    r"\min_\gamma \frac{1}{\alpha_C} = \frac{8\cosh^2(x/2)}{x^2}\,H^2 \approx 4.5534\,H^2",
    reading="So Theorem 3's leading term is at least 2.13 H^3 sqrt(C / n) for every gamma.",
    formulas=typeset(btl.formulas, "best x = gamma H"),
    ours=True,
)
@EXACTLY
@example(gamma="3/5", H=4)
@claim(**MODEL)
def best_gamma(gamma: Array, H: int) -> Comparison:
    """No choice of gamma brings 1 / alpha_C below a constant times H^2."""
    x = btl.best_width()
    return at_least(1 / least_curvature(gamma, H, 0), 8 * np.cosh(x / 2) ** 2 / x**2 * H**2)


@best_gamma.twin
def best_at_two(gamma: Array, H: int) -> Comparison:
    """The best gamma H is taken to be 2, which overstates the minimum by 5%."""
    return at_least(1 / least_curvature(gamma, H, 0), H**2 / derived("alpha_C", 2, 1))
