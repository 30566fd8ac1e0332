"""The bounds behind Theorems 1, 3 and 6 of "When Does Trajectory-Level Supervision Permit Efficient
Offline Reinforcement Learning?", minimised over their free parameters."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

import sympy
from sympy import log, sqrt

from verify.constants.evaluation import Formula, require

H, n, K, V, L, C, c = sympy.symbols("H n K V L C c", positive=True)
beta, eta, eps, alpha, kappa, chi = sympy.symbols("beta eta epsilon alpha kappa chi", positive=True)
Phi, log_A = sympy.Symbol("Phi", positive=True), sympy.Symbol("log_A", positive=True)
eps_F = sympy.Symbol("epsilon_F", positive=True)

_BOUNDS = {
    "eq-23": (H * (eta * log_A + V**2 * K / (8 * eta)), eta),
    "eq-65": (2 * H * (C + 1) / beta + beta * eps / 2, beta),
    "eq-71": (H * (C + 1) / beta + H * C / (4 * alpha * beta) + beta * eps / 2, beta),
    "eq-104": (Phi**2 / (2 * beta) + beta * eps / 2, beta),
}
_REWARD_SPREAD = L * (V + 1) * sqrt(kappa * H * C)
_BELLMAN_SPREAD = sqrt(H * C) + 2 * V * L * sqrt(chi * H**3) + L * (V + 1) * sqrt(2 * chi * H)
_ORDERS = {
    "theorem-1": ("eq-65", {eps: H**3 / n}),
    "approximation": ("eq-65", {eps: eps_F}),
    "approximation-repaired": ("eq-65", {eps: H * eps_F}),
    "theorem-3": ("eq-71", {eps: (H**3 + c) / n}),
    "theorem-6": (
        "eq-104",
        {eps: H * V**2 / n, Phi: sqrt(_BELLMAN_SPREAD**2 + (_REWARD_SPREAD + sqrt(2)) ** 2)},
    ),
    "without-chi": (
        "eq-104",
        {eps: H * V**2 / n, Phi: sqrt((sqrt(H * C) + sqrt(H)) ** 2 + (_REWARD_SPREAD + 1) ** 2)},
    ),
}


@dataclass(frozen=True)
class Minimum:
    bound: Formula
    derivative: Formula
    minimiser: Formula
    value: Formula


@functools.cache
def minimum(name: str) -> Minimum:
    """Minimise one of the bounds over its free parameter."""
    bound, free = _BOUNDS[name]
    require(sympy.factor(sympy.diff(bound, free, 2)).is_positive, "the bound is convex")
    derivative = sympy.diff(bound, free)
    (best,) = (root for root in sympy.solve(derivative, free) if root.is_positive)
    return Minimum(bound, derivative, best, sympy.simplify(bound.subs(free, best)))


def statistical_term(theorem: str) -> Formula:
    """The tuned bound, with one source of slack at its order and the others at zero."""
    name, orders = _ORDERS[theorem]
    return minimum(name).value.subs(orders)


@functools.cache
def degree(theorem: str, variable: str, *, without: str | None = None) -> Formula:
    """The power of a parameter, or of 1/alpha, as it alone grows; `without` sets another to 0."""
    x, term = sympy.Symbol("x", positive=True), statistical_term(theorem)
    grown = {variable.removeprefix("1/"): 1 / x if variable.startswith("1/") else x, without: 0}
    alone = term.subs({symbol: grown.get(symbol.name, 1) for symbol in term.free_symbols})
    return sympy.simplify(sympy.limit(x * sympy.diff(log(alone), x), x, sympy.oo))


def steps(name: str) -> Callable[[], list[tuple[str, str]]]:
    """Return a function that typesets how a bound is tuned, as (name, LaTeX)."""

    def typeset() -> list[tuple[str, str]]:
        if name in _ORDERS:
            return [("the tuned bound", sympy.latex(statistical_term(name)))]
        found, names = minimum(name), {log_A: r"\log|\mathcal{A}|"}
        parts = {
            "the bound, which is convex": found.bound,
            "its derivative": found.derivative,
            "the positive root": found.minimiser,
            "the bound there": found.value,
        }
        return [(label, sympy.latex(f, symbol_names=names)) for label, f in parts.items()]

    return typeset
