"""Evaluating sympy formulas in exact arithmetic, to a guaranteed accuracy."""

import functools
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias

import sympy
from flint import acb, arb

from instances.arithmetic import (
    Exact,
    exp,
    larger,
    lift,
    log,
    normal_cdf,
    precision,
    smaller,
    sqrt,
    to_exact,
    to_float,
)
from instances.arithmetic.algebraic import Algebraic, term_of
from instances.domains.text import MAX_DIGITS
from instances.errors import InvalidInput, Undecided, Unresolved

Formula: TypeAlias = Any
"""A sympy expression or equation."""

_MOST_TERMS = 1_000_000
_LARGEST_FACTORIAL = 10_000
_EXACT_FLOATS = (math.inf, math.pi, math.e)


@dataclass(frozen=True)
class Quantity:
    """A number to report, with its closed form if it has one."""

    value: Any
    """An exact number, or an infinity."""
    exact: str | None
    """In sympy's syntax."""
    note: str = ""

    @property
    def digits(self) -> str:
        """Write the value to fifteen digits, at any magnitude."""
        if self.value in (math.inf, -math.inf):
            return "infinity" if self.value > 0 else "-infinity"
        with precision():
            if self.value.ball.contains(0):
                return "0"
            mantissa, _, exponent = self.value.ball.str(15, radius=False).partition("e")
        mantissa = mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa
        return f"{mantissa}e{exponent}" if exponent else mantissa

    @property
    def brief(self) -> str:
        """The exact form where it fits a table, or the enclosure where there is none."""
        text = self.exact or ("" if self.value.is_rational else str(self.value))
        return text if len(text) <= 45 else "see --json"

    def as_json(self) -> dict[str, Any]:
        if self.value in (math.inf, -math.inf):
            return {"value": None, "exact": "oo" if self.value > 0 else "-oo"}
        enclosure = {} if self.exact or self.value.is_rational else {"enclosure": str(self.value)}
        return {"value": self.value.approximate(), "exact": self.exact} | enclosure


def require(step_holds: Any, step: str) -> None:
    """Stop a derivation at a step that sympy cannot confirm."""
    if step_holds not in (True, sympy.true):
        raise Undecided(f"sympy could not confirm that {step}")


def evaluate(formula: Formula, **values: Any) -> Any:
    """Return the formula's value, given its symbols by name: exact, unless one is a float."""
    if any(isinstance(x, float) and abs(x) not in _EXACT_FLOATS for x in values.values()):
        with precision():
            return to_float(evaluate(formula, **{name: to_exact(x) for name, x in values.items()}))
    if any(isinstance(x, Algebraic) for x in values.values()):
        return Algebraic(
            formula.xreplace({x: term_of(values[x.name]) for x in formula.free_symbols})
        )
    return _value(formula, values)


def _value(formula: Formula, values: Mapping[str, Any]) -> Any:
    if formula is sympy.pi or formula is sympy.E:
        return Exact(float(formula))
    if formula.is_Symbol:
        return _lifted(values[formula.name])
    if formula.is_Rational:
        return Exact(formula.p if formula.q == 1 else Fraction(formula.p, formula.q))
    if formula is sympy.oo:
        return math.inf
    if isinstance(formula, sympy.Sum | sympy.Product):
        *inner, (index, first, last) = formula.limits
        term = formula.func(formula.function, *inner) if inner else formula.function
        indices = _indices(_value(first, values), _value(last, values))
        terms = (_value(term, {**values, index.name: Exact(i)}) for i in indices)
        return lift(sum(terms) if isinstance(formula, sympy.Sum) else math.prod(terms))
    if formula.func not in _FUNCTIONS:
        raise Undecided(f"sympy's {formula.func.__name__} cannot be evaluated exactly")
    return _lifted(_FUNCTIONS[formula.func](*[_value(x, values) for x in formula.args]))


def _lifted(x: Any) -> Any:
    return x if type(x) is Exact else lift(x)


def _is_whole(x: Exact) -> bool:
    return x.is_rational and x.fraction().denominator == 1


def _indices(first: Exact, last: Exact) -> range:
    if last - first >= _MOST_TERMS:
        raise Undecided(f"a sum or product may have at most {_MOST_TERMS:,} terms")
    if not (_is_whole(first) and _is_whole(last)):
        raise Undecided(f"a sum or product runs between whole numbers, not {first} and {last}")
    return range(int(first), int(last) + 1)


def _gamma(x: Exact) -> Exact:
    """Exact at the whole numbers whose factorial is of a size to hold, and else a ball."""
    if _is_whole(x) and 0 < x <= _LARGEST_FACTORIAL:
        return Exact(math.factorial(int(x) - 1))
    return Exact(x.ball.gamma())


def _binomial(n: Exact, k: Exact) -> Exact:
    if _is_whole(n) and _is_whole(k) and min(n, k) >= 0 and min(k, n - k) <= _MOST_TERMS:
        return Exact(math.comb(int(n), int(k)))
    return Exact(_gamma(n + 1) / (_gamma(k + 1) * _gamma(n - k + 1)))


def _symmetric_beta(a: Exact, b: Exact, start: Exact, x: Exact) -> Exact:
    """I_x(a, a), by integrating outwards from 1/2, which is quick however large a is."""
    if a != b or start != 0:
        raise Undecided("only the symmetric incomplete beta function is enclosed")
    m, width = int(a), (1 - 2 * x).ball
    if m <= 64:
        trials = 2 * m - 1
        terms = (math.comb(trials, k) * x**k * (1 - x) ** (trials - k) for k in range(m, 2 * m))
        return Exact(sum(terms))
    height = ((m + arb(1) / 2).lgamma() - arb(m).lgamma()).exp() / arb.pi().sqrt()
    area = acb.integral(lambda t, _: (1 - (width * t) ** 2) ** (m - 1), 0, 1).real * width
    return Exact(arb(1) / 2 - height * area)


_FUNCTIONS: dict[Any, Callable[..., Any]] = {
    sympy.Add: lambda *terms: sum(terms),
    sympy.Mul: lambda *factors: math.prod(factors),
    sympy.Pow: pow,
    sympy.exp: exp,
    sympy.log: log,
    sympy.cosh: lambda x: (exp(x) + exp(-x)) / 2,
    sympy.sinh: lambda x: (exp(x) - exp(-x)) / 2,
    sympy.erf: lambda x: 2 * normal_cdf(sqrt(2) * x) - 1,
    sympy.erfc: lambda x: 2 * normal_cdf(-sqrt(2) * x),
    sympy.Abs: abs,
    sympy.Max: lambda *terms: functools.reduce(larger, terms),
    sympy.Min: lambda *terms: functools.reduce(smaller, terms),
    sympy.ceiling: math.ceil,
    sympy.floor: math.floor,
    sympy.binomial: _binomial,
    sympy.factorial: lambda n: _gamma(n + 1),
    sympy.gamma: _gamma,
    sympy.harmonic: lambda n, power=1: sum(Exact(k) ** -power for k in _indices(Exact(1), n)),
    sympy.betainc_regularized: _symmetric_beta,
}


def accurately(compute: Callable[[], Any]) -> Any:
    """The value to at least 25 digits, whatever cancels on the way."""
    for bits in (256, 1024, 4096, 16384):
        try:
            with precision(bits):
                value = compute()
        except Unresolved:
            continue
        if value == math.inf or value.is_rational or value.ball.rel_accuracy_bits() > 85:
            return value
    raise InvalidInput("These parameters are too extreme to evaluate accurately.")


def exact_text(value: Any) -> str | None:
    """A rational value as text, unless it is too long to be of use."""
    printable = value.is_rational and value.value.height_bits() < 3 * MAX_DIGITS
    return str(value) if printable else None


def quantity(formula: Formula, values: Mapping[str, Fraction | int], note: str = "") -> Quantity:
    """Evaluate a formula accurately, and keep its closed form at these values."""
    value = accurately(lambda: evaluate(formula, **values))
    if value == math.inf or value.is_rational:
        return Quantity(value, "oo" if value == math.inf else exact_text(value), note)
    numbers = {x: sympy.Rational(values[x.name]) for x in formula.free_symbols}
    closed = formula.xreplace(numbers).replace(sympy.betainc_regularized, _beta_as_integral)
    return Quantity(value, str(closed), note)


def _beta_as_integral(m: Formula, _b: Formula, _start: Formula, x: Formula) -> Formula:
    """sympy cannot evaluate I_x(m, m) for a large m, but it can evaluate this."""
    t = sympy.Symbol("t")
    area = sympy.Integral((1 - t**2) ** (m - 1), (t, 0, 1 - 2 * x))
    return sympy.S.Half - area / sympy.beta(m, sympy.S.Half)


def check_range(name: str, value: Fraction | int, low: float, high: float) -> None:
    """Refuse a parameter that lies outside [low, high]."""
    if not Fraction(str(low)) <= value <= Fraction(str(high)):
        shown = f"{float(value):g}" if abs(Fraction(value)) < 10**300 else "larger"
        raise InvalidInput(f"{name} must lie between {low:g} and {high:g}, and it is {shown}.")


def typeset(formulas: Callable[[], Mapping[str, Formula]], *names: str) -> Callable[[], Any]:
    """The named formulas as (name, LaTeX), derived only when a report asks."""
    return lambda: [(name, sympy.latex(formulas()[name])) for name in names]


def typeset_steps(derivation: Callable[[], Mapping[str, Formula]], after: str, last: str) -> Any:
    """The steps that follow the one named `after`, or all from the start if none is, to `last`."""

    def steps() -> Any:
        names = list(derivation())
        first = names.index(after) + 1 if after else 0
        return typeset(derivation, *names[first : names.index(last) + 1])()

    return steps


def bernoulli_divergence(p: Formula, q: Formula) -> Formula:
    return p * sympy.log(p / q) + (1 - p) * sympy.log((1 - p) / (1 - q))
