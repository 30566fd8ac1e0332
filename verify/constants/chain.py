"""The family behind Theorem 2 of "When Does Trajectory-Level Supervision Permit Efficient Offline
Reinforcement Learning?": rewards (1 +- Delta) / 2 on a chain, and a label H Bernoulli(R / H)."""

import functools
from fractions import Fraction

import sympy
from sympy import Sum, binomial, simplify, sqrt

from instances.errors import InvalidInput
from verify.constants.evaluation import (
    Formula,
    Quantity,
    bernoulli_divergence,
    check_range,
    quantity,
    require,
)

H, n = sympy.symbols("H n", positive=True, integer=True)
k = sympy.Symbol("k", nonnegative=True, integer=True)
Delta = sympy.Symbol("Delta", positive=True)
THEOREM_GAP = H / (16 * sqrt(n))


def formulas() -> dict[str, Formula]:
    """Return the constants as formulas, by name."""
    return {name: derivation()[name] for name in _NOTES}


@functools.cache
def derivation() -> dict[str, Formula]:
    """The formulas, and the steps that lead to them."""
    outcome = (H - k) * (1 + Delta) / 2 + k * (1 - Delta) / 2  # with k wrong actions
    value_gap = simplify(outcome.subs(k, 0) - outcome.subs(k, H))
    right, wrong = outcome / H, outcome.subs(k, k + 1) / H

    # Two members one bit apart swap those two laws, where k of the other H - 1 actions are wrong.
    p, q = sympy.symbols("p q", positive=True)
    swapped = (p - q) * (sympy.log(p / q) - sympy.log((1 - p) / (1 - q)))
    both_ways = bernoulli_divergence(p, q) + bernoulli_divergence(q, p)
    require(simplify(sympy.expand_log(both_ways - swapped, force=True)) == 0, "the two KLs add up")
    odds = sympy.factor(right * (1 - wrong) / (wrong * (1 - right)))
    kl = simplify(right - wrong) / 2**H * Sum(binomial(H - 1, k) * sympy.log(odds), (k, 0, H - 1))

    # A sample votes for its action if its label is H, and against it otherwise. The label's law is
    # linear in k, whose mean is (H - 1) / 2; a fair coin breaks ties.
    misled, half = sympy.expand(1 - right.subs(k, (H - 1) / 2)), sympy.ceiling(n / 2)
    return {
        "gap": THEOREM_GAP,
        "the return, with k wrong actions": simplify(outcome),
        "value_gap": value_gap,
        "p, the chance of the label H, with k wrong actions": simplify(right),
        "q, with one more": simplify(wrong),
        "members one bit apart swap p and q; the two divergences add up to": swapped,
        "kl": kl,
        "the chance that a sample votes for the wrong action": misled,
        "risk_lower": value_gap / 2 * (1 - sqrt(n * kl / 2)),
        "risk_upper": value_gap * sympy.betainc_regularized(half, half, 0, misled),
        "risk_printed": H**2 / (1024 * sqrt(n)),
    }


_NOTES = {
    "gap": "Delta, between the two rewards of a step",
    "value_gap": "between the best and the worst policy",
    "kl": "one sample, one bit apart",
    "risk_lower": "Assouad's lemma with Pinsker's inequality",
    "risk_upper": "the risk of a majority vote at each step",
    "risk_printed": "the proof's bound, claimed for H >= 23 and n >= 64 H^2",
}


def values(horizon: int, samples: int) -> dict[str, Quantity]:
    """Return the constants at these parameters, by name."""
    check_range("The horizon", horizon, 1, 1e4)
    check_range("The number of samples", samples, 1, 1e18)
    if 256 * samples <= horizon**2:
        raise InvalidInput("The gap H / (16 sqrt n) must be below 1, so n must exceed H^2 / 256.")
    given: dict[str, Fraction | int] = {"H": horizon, "n": samples}
    at_gap = {name: formula.xreplace({Delta: THEOREM_GAP}) for name, formula in formulas().items()}
    return {name: quantity(formula, given, _NOTES[name]) for name, formula in at_gap.items()}
