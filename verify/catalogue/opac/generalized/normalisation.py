"""Eq 17 with and without the normalisation that its proof adopts near the end."""

from typing import Any

import numpy as np
import sympy

from instances import (
    Policy,
    affine,
    bellman_inverse_coefficient,
    concentrability,
    reward_process_coefficient,
)
from instances.arithmetic import Array, Value
from instances.families.chain import follow, gap_chain
from instances.games import minimax_risk
from verify import along, at_most, up_to_a_constant
from verify.claims import Comparison, about

SCALES = [0.1, 0.01, 0.001, 0.0001]
n, GAP, DELTA = 9, 1 / 3, 1 / 100
EQ_17 = (
    r"J(\pi^\star) - J(\bar\pi) \le \tilde O\left(V_{\max}^2 L\sqrt{\kappa H^2 C_{sa}/n}"
    r" + V_{\max}^2 L\sqrt{\chi H^4/n}"
)


def small_outcomes(V: Value) -> dict[str, Any]:
    """Two arms with rewards 2/3 and 1/3 in either order, uniform data, n = 9 and delta = 1/100.

    The outcome is V times the reward, and its label is 0 or V. So V_max = L = V, and
    kappa = chi = 1 / V^2.
    """
    return {"V": V}


def error_and_terms(V: Value) -> tuple[Any, Any, Any]:
    """What any learner loses with a chance above delta; Eq 17 at H = 1; and the root of C / n."""
    sigma, mu = affine(lambda h, u: 0 * u, lambda h, u: V * u, 0), Policy.uniform(1, 1, 2).exact()
    members, arms = [gap_chain([a], GAP) for a in (0, 1)], [follow([a]).exact() for a in (0, 1)]
    values = np.array([[mdp.value(arm, sigma) for arm in arms] for mdp in members])
    laws, regrets = np.hstack([values, V - values]) / (2 * V), values.max() - values
    error = V * minimax_risk(laws, regrets / V, n).low - DELTA * regrets.max()
    mdp, rewards = members[0], [member.rewards for member in members]
    kappa = reward_process_coefficient(mdp, mu, sigma, rewards).value
    chi = bellman_inverse_coefficient(mdp, mu, sigma, rewards, arms, [V * r for r in rewards]).value
    C = concentrability(mdp, arms[0], mu)
    return error, V**3 * (np.sqrt(kappa * C / n) + np.sqrt(chi / n)), np.sqrt(C / n)


def ratio_with(third: Any) -> Any:
    """The ratio on that family, where `third(V)` times the root of C / n is added."""
    majority_errs = sympy.Rational(sum(sympy.binomial(9, k) * 2**k for k in range(5)), 3**9)
    error, root = majority_errs - sympy.Rational(1, 100), sympy.sqrt(2)
    return lambda V: V * error / (V**2 * (root + 1) + third(V) * root)


@about(
    "opac/theorem-6/unnormalised",
    EQ_17 + r"\right) \quad\text{for every } V_{\max}, L > 0",
    reading="The theorem's hypotheses put no floor under V_max or L, so both are taken as small as "
    "they allow. The classes are exact and K is large. The left side holds for every learner.",
    expect="refuted",
    consequence="When the outcome is scaled by V, the error scales as V and the printed bound as "
    "V^2. The proof drops the third term of Eq 105 by taking V_max, L, kappa and chi to be at "
    "least 1, which the theorem does not say. Theorem 6 survives with that hypothesis, which the "
    "paper's examples meet, or with the third term kept.",
)
@along(small_outcomes, V=SCALES, towards=0, needs=ratio_with(lambda V: 0))
@up_to_a_constant()
def unnormalised(V: Array) -> Comparison:
    """Eq 17 holds on any scale of outcomes."""
    error, printed, _ = error_and_terms(V)
    return at_most(error, printed)


@about(
    "opac/theorem-6/unnormalised/repaired",
    EQ_17 + r" + V_{\max}\sqrt{H^2 C_{sa}/n}\right)",
    reading="On the same family only; Eq 105 derives the term.",
    uses=["opac/eq-105"],
    ours=True,
)
@along(small_outcomes, V=SCALES, towards=0, needs=ratio_with(lambda V: V))
@up_to_a_constant()
def repaired(V: Array) -> Comparison:
    """With the third term of Eq 105, the bound scales as the error does."""
    error, printed, root = error_and_terms(V)
    return at_most(error, printed + V * root)


@along(small_outcomes, V=SCALES, towards=0, needs=ratio_with(lambda V: V * sympy.sqrt(V)))
@repaired.twin
def three_halves(V: Array) -> Comparison:
    """V_max^(3/2) is enough in the third term."""
    error, printed, root = error_and_terms(V)
    return at_most(error, printed + V * np.sqrt(V) * root)
