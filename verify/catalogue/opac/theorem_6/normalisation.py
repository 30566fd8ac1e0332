"""How Eq 17 scales with the outcome, with and without the normalisation of Appendix G.4."""

from typing import Any, NamedTuple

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


class Measured(NamedTuple):
    least_loss: Any
    """What every learner loses, on one of the two, with a chance above delta."""
    greatest_loss: Any
    """What no policy exceeds."""
    kappa: Any
    chi: Any
    C: Any


def measure(V: Value) -> Measured:
    sigma, mu = affine(lambda h, u: 0 * u, lambda h, u: V * u, 0), Policy.uniform(1, 1, 2).exact()
    members, arms = [gap_chain([a], GAP) for a in (0, 1)], [follow([a]).exact() for a in (0, 1)]
    values = np.array([[mdp.value(arm, sigma) for arm in arms] for mdp in members])
    laws, regrets = np.hstack([values, V - values]) / (2 * V), values.max() - values
    error = V * minimax_risk(laws, regrets / V, n).low - DELTA * regrets.max()
    mdp, rewards = members[0], [member.rewards for member in members]
    kappa = reward_process_coefficient(mdp, mu, sigma, rewards).value
    chi = bellman_inverse_coefficient(mdp, mu, sigma, rewards, arms, [V * r for r in rewards]).value
    C = concentrability(mdp, arms[0], mu)
    return Measured(error, regrets.max(), kappa, chi, C)


def ratio_with(third: Any) -> Any:
    """The least loss over Eq 17, to which `third(V)` times the root of C / n is added."""
    majority_errs = sympy.Rational(sum(sympy.binomial(9, k) * 2**k for k in range(5)), 3**9)
    error, root = majority_errs - sympy.Rational(1, 100), sympy.sqrt(2)
    return lambda V: V * error / (V**2 * (root + 1) + third(V) * root)


SCALE_ALONE = (
    r"Two arms at $H = 1$ and $n = 9$, with the outcome scaled by $V \to 0$, exact classes and a "
    r"large $K$. Only the scaling in $V$ is checked, against the greatest loss of any policy."
)


@about(
    "opac/theorem-6/unnormalised",
    EQ_17 + r"\right) \quad\text{for } V_{\max}, L, \kappa, \chi \ge 1",
    reading=r"$V_{\max}$, $L$, $\kappa$ and $\chi$ are upper bounds that are at least 1, which "
    'Appendix G.4 calls "the usual normalization". ' + SCALE_ALONE,
    note=r"The normalisation is stated in the proof and not in the theorem. With $V_{\max}$ and "
    r"$L$ below 1, Eq 17 needs the third term of Eq 105. The least $\kappa$ can be below 1 too, "
    "as low as $1/H$ for the cumulative return.",
    by_construction=True,
)
@along(small_outcomes, V=SCALES, towards=0)
@up_to_a_constant()
def unnormalised(V: Array) -> Comparison:
    """With its constants raised to 1, Eq 17 covers small outcomes."""
    _, loss, kappa, chi, C = measure(V)
    V_max = L = np.maximum(V, 1)
    return at_most(loss, V_max**2 * L * (np.sqrt(kappa * C / n) + np.sqrt(chi / n)))


@along(small_outcomes, V=SCALES, towards=0, needs=ratio_with(lambda V: 0))
@unnormalised.twin
def least_constants(V: Array) -> Comparison:
    """V_max and L are the least that bound the outcome, though they are below 1."""
    loss, _, kappa, chi, C = measure(V)
    V_max = L = V
    return at_most(loss, V_max**2 * L * (np.sqrt(kappa * C / n) + np.sqrt(chi / n)))


@about(
    "opac/theorem-6/unnormalised/repaired",
    EQ_17 + r" + V_{\max}\sqrt{H^2 C_{sa}/n}\right)",
    reading="With no normalisation; Eq 105 derives the last term. " + SCALE_ALONE,
    uses=["opac/eq-105"],
    ours=True,
    by_construction=True,
)
@along(small_outcomes, V=SCALES, towards=0)
@up_to_a_constant()
def repaired(V: Array) -> Comparison:
    """With the third term of Eq 105, the bound scales as the error does."""
    _, loss, kappa, chi, C = measure(V)
    return at_most(loss, V**3 * (np.sqrt(kappa * C / n) + np.sqrt(chi / n)) + V * np.sqrt(C / n))


@along(small_outcomes, V=SCALES, towards=0, needs=ratio_with(lambda V: V * sympy.sqrt(V)))
@repaired.twin
def three_halves(V: Array) -> Comparison:
    """V_max^(3/2) is enough in the third term."""
    loss, _, kappa, chi, C = measure(V)
    third = V * np.sqrt(V) * np.sqrt(C / n)
    return at_most(loss, V**3 * (np.sqrt(kappa * C / n) + np.sqrt(chi / n)) + third)
