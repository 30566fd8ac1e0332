"""The family behind Theorem 5 of "When Does Trajectory-Level Supervision Permit Efficient Offline
Reinforcement Learning?": one of the N = 2^H action strings succeeds, and data are uniform."""

import functools
from fractions import Fraction
from typing import cast

import sympy
from flint import arb
from sympy import Sum, binomial, simplify

from instances.arithmetic import Exact, exp
from verify.constants.evaluation import (
    Formula,
    Quantity,
    accurately,
    check_range,
    evaluate,
    exact_text,
    quantity,
    require,
)

H, n, j, k = sympy.symbols("H n j k", positive=True, integer=True)
N = 2**H


def _unseen(strings: Formula) -> Formula:
    """The chance that the data miss each of these strings."""
    return (1 - strings / N) ** n


@functools.cache
def formulas() -> dict[str, Formula]:
    """Return the constants as formulas, by name."""
    # The best learner plays theta if it saw it, and otherwise guesses among the unseen strings.
    # Averaged over theta, that guess wins with probability P(some string is unseen) / N.
    term = (-1) ** (j + 1) * binomial(N, j) * _unseen(j)  # of inclusion and exclusion
    require(simplify(_unseen(1) - term.subs(j, 1) / N) == 0, "the first term cancels")
    pair = k / (2 / N)  # k bits apart, the outcomes differ on two strings
    require(sympy.diff(pair, k).is_positive, "kappa is attained H bits apart")
    q = sympy.Symbol("q", positive=True)  # the rival's chance of the one sample that succeeds
    return {
        "minimax_risk": Sum(sympy.powsimp(-term), (j, 2, N)) / N,
        "risk_printed": (1 - n * 2 / N) / 4,
        "kappa": simplify(pair.subs(k, H)),
        "total_variation": 1 - sympy.powsimp(_unseen(2)),
        "kl": sympy.limit(-sympy.log(q), q, 0) / N,
    }


def minimax_risk(horizon: int, samples: int) -> Exact:
    """The formula's sum of 2^H terms, cut short with a bound on what is left."""
    strings = 2**horizon
    missed = strings * evaluate(_unseen(1), H=horizon, n=samples)
    if samples < strings or missed > 200:
        # Strings go unseen in a negatively correlated way, so all are seen with less than this.
        all_seen = (
            Exact(arb(0, cast(Exact, exp(-missed)).ball.upper())) if samples >= strings else 0
        )
        return Exact((missed - 1 + all_seen) / strings)
    (series,) = formulas()["minimax_risk"].atoms(Sum)
    total = Exact(0)
    for index in range(2, strings + 1):
        term = evaluate(series.function, H=horizon, n=samples, j=index)
        if index > 256 and abs(term.ball) < abs(total.ball) / 2**200:  # Bonferroni's inequalities
            return Exact((total + Exact(arb(0, abs(term.ball).upper()))) / strings)
        total += term
    return Exact(total / strings)


def values(horizon: int, samples: int) -> dict[str, Quantity]:
    """Return the constants at these parameters, by name."""
    check_range("The horizon", horizon, 1, 200)
    check_range("The number of samples", samples, 0, 1e18)
    given: dict[str, Fraction | int] = {"H": horizon, "n": samples}
    risk = accurately(lambda: minimax_risk(horizon, samples))
    distance = accurately(lambda: evaluate(formulas()["total_variation"], **given))
    return {
        "minimax_risk": Quantity(risk, exact_text(risk)),
        "risk_printed": quantity(formulas()["risk_printed"], given, "Theorem 5's bound"),
        "kappa": quantity(formulas()["kappa"], given),
        "total_variation": Quantity(distance, exact_text(distance), "n samples of two members"),
        "kl": quantity(formulas()["kl"], given, "one success tells two members apart"),
    }
