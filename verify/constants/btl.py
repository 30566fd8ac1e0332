"""The Bradley-Terry-Luce constants of Eq 66 in "When Does Trajectory-Level Supervision Permit
Efficient Offline Reinforcement Learning?".

b_C is the supremum of m(p, q) / k(p, q) over [a_C, 1 - a_C]^2, so b_C <= b exactly when
F = m - b k is nowhere positive. Write L1 = log(p / q) and L0 = log((1 - p) / (1 - q)), take b > 2
and, by symmetry, q <= 1/2. Then:

1. dF/dp = (L1 - L0) (L1 + L0 + 2 - b). So F <= 0 for p <= q, and for p > q its only local maximum
   is the *ridge*: the root above 1/2 of p (1 - p) = e^(b - 2) q (1 - q), which lies in the square.
2. On the ridge dF/dq = -e^L0 h(L1 - L0), with h(D) = D + 2 + (D - 2) e^D > 0 for D > 0.

So F is greatest on the ridge at q = a_C, and the sign of that one number tells on which side of b
the global optimum lies. sympy confirms both derivatives, and balls the signs.
"""

import functools
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import sympy
from sympy import Eq, Symbol, diff, exp, log, simplify

from instances import arithmetic
from instances.arithmetic import Exact
from verify.constants.evaluation import (
    Formula,
    Quantity,
    accurately,
    bernoulli_divergence,
    check_range,
    evaluate,
    quantity,
    require,
)

gamma, H, p, q, u, x = sympy.symbols("gamma H p q u x", positive=True)
a, b = Symbol("a_C", positive=True), Symbol("b_C", positive=True)
_BISECTIONS = 130


def formulas() -> dict[str, Formula]:
    """Return the constants as formulas, by name."""
    names = ("alpha_C", "a_C", "B_C", "b_C", "stationarity in p", "c_C", "best x = gamma H")
    return {name: derivation()[name] for name in names}


@functools.cache
def derivation() -> dict[str, Formula]:
    """The formulas, and the steps that lead to them."""
    curvature = x / (1 + x) ** 2  # of the link, at x = exp(gamma w)
    require(simplify(curvature - curvature.subs(x, 1 / x)) == 0, "the curvature is even in w")
    require(sympy.factor(diff(curvature, x).subs(x, 1 + u)).is_negative, "it falls as |w| grows")
    inverse = simplify(sympy.sqrt(sympy.factor(1 / curvature.subs(x, exp(u) ** 2))).expand()) ** 2
    alpha = gamma**2 / 2 / inverse.subs(u, gamma * H / 2)
    least = 1 / (1 + exp(gamma * H))
    width = simplify(log(simplify((1 - least) / least)))
    growth = sympy.factor(diff(1 / alpha.subs({gamma: x, H: 1}), x) * x**3 / 8 / sympy.cosh(x / 2))
    return {
        "the link's curvature, at x = exp(gamma w)": curvature,
        "its derivative, negative for x > 1": sympy.factor(diff(curvature, x)),
        "so its least value, at |w| = H": 1 / inverse.subs(u, gamma * H / 2),
        "alpha_C": alpha,
        "a_C": least,
        "B_C": width,
        **_optimum(),
        "c_C": 2 * b + sympy.Rational(8, 3) * width,
        "best x = gamma H": Eq(growth, 0),
    }


def _optimum() -> dict[str, Formula]:
    """b_C in terms of the optimal p, and the equation for that p."""
    L1, L0, D = sympy.symbols("L1 L0 D", real=True)
    logs = {log(p / q): L1, log((1 - p) / (1 - q)): L0}
    moment = p * log(p / q) ** 2 + (1 - p) * log((1 - p) / (1 - q)) ** 2
    F = moment - b * bernoulli_divergence(p, q)
    in_p = diff(F, p).subs(logs)
    require(simplify(in_p - (L1 - L0) * (L1 + L0 + 2 - b)) == 0, "dF/dp factors")
    (on_ridge,) = sympy.solve(in_p, b)
    h = D + 2 + (D - 2) * exp(D)
    falling = -(1 - p) / (1 - q) * h.subs(exp(D), p * (1 - q) / (q * (1 - p))).subs(D, L1 - L0)
    require(simplify(diff(F, q).subs(logs).subs(b, on_ridge) - falling) == 0, "dF/dq factors")
    flat_at_zero = h.subs(D, 0) == 0 and diff(h, D).subs(D, 0) == 0
    require(flat_at_zero and simplify(diff(h, D, 2)).subs(D, u).is_positive, "h is positive")
    back = {L1: log(p / a), L0: log((1 - p) / (1 - a))}
    stationarity = sympy.collect(sympy.expand(-F.subs(logs).subs(b, on_ridge)), p)
    return {
        "F, nowhere positive exactly when b_C is a bound": F,
        "dF/dp, writing L1 and L0 for the two logarithms": sympy.factor(in_p),
        "dF/dq on the ridge where that vanishes, with D = L1 - L0": -exp(L0) * h,
        "b_C": on_ridge.subs(back),
        "stationarity in p": Eq(stationarity.subs(back), 0),
    }


def _bisect(is_below: Callable[[Exact], Any], high: int = 1) -> Exact:
    """A ball around the point of [0, high] where `is_below` turns false."""
    low, width = Exact(0), Exact(high)
    for _ in range(_BISECTIONS):
        width /= 2
        low += width if is_below(low + width) else 0
    return Exact(low.ball.union((low + width).ball))


def second_moment_optimum(width: Any) -> tuple[Exact, Exact]:
    """Balls around b_C and around 1 - p at the optimum, for B_C = gamma H = `width`."""
    formulas()  # the steps that make the optimum global
    least = arithmetic.logistic(-width)
    span = -arithmetic.log(4 * least * (1 - least))

    def ridge(t: Exact) -> tuple[Exact, Exact]:
        product = arithmetic.exp((t - 1) * span)  # 4 p (1 - p)
        return 2 + t * span, product / (2 + 2 * arithmetic.sqrt(1 - product))

    def is_below(t: Exact) -> Any:
        bound, rest = ridge(t)
        up, down = arithmetic.log((1 - rest) / least), arithmetic.log(rest / (1 - least))
        return (1 - rest) * up * (up - bound) + rest * down * (down - bound) > 0

    return ridge(_bisect(is_below))


@functools.cache
def best_width() -> Exact:
    """The gamma H at which 1 / alpha_C is least for a fixed H."""
    return _bisect(lambda width: evaluate(formulas()["best x = gamma H"].lhs, x=width) < 0, 4)


def values(gamma: Fraction, horizon: int) -> dict[str, Quantity]:
    """Return the constants at these parameters, by name."""
    check_range("The horizon", horizon, 1, 1e9)
    check_range("gamma times the horizon", gamma * horizon, 1e-12, 1e4)
    given: dict[str, Fraction | int] = {"gamma": gamma, "H": horizon}
    found = {name: quantity(formulas()[name], given) for name in ("alpha_C", "a_C", "B_C")}

    def second_moment() -> Exact:
        return second_moment_optimum(found["B_C"].value)[0]

    note = "no closed form is known; the ball encloses the global optimum"
    constant = accurately(lambda: evaluate(formulas()["c_C"], b_C=second_moment(), **given))
    return found | {
        "b_C": Quantity(accurately(second_moment), None, note),
        "c_C": Quantity(constant, None, "from b_C"),
    }
