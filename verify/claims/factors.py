"""The quantities in which a bound may lack a power, and a bound with such powers put in."""

from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from instances.arithmetic import is_float, lift, log
from instances.domains import Case
from verify.claims.comparisons import Comparison

Form: TypeAlias = Literal["{}", "1/{}", "1/(1-{})"]
FORMS: tuple[Form, ...] = ("1/(1-{})", "1/{}", "{}")
RIGHT_SIDE = "rhs"


class Quantity(NamedTuple):
    """A size, a scalar input, a shown value or the right side, in a form that can grow."""

    name: str
    form: Form = "{}"

    def __str__(self) -> str:
        return self.form.format(self.name)

    def source(self, case: Case, comparison: Comparison) -> Any:
        """Return the number that it is a form of."""
        return {RIGHT_SIDE: comparison.rhs, **comparison.shown, **case}[self.name]

    def base(self, x: Any) -> Any:
        """Return the quantity, given that number; or its reciprocal, if `form` is a quotient."""
        return 1 - x if self.form == "1/(1-{})" else x


class Factor(NamedTuple):
    """quantity^power log(2 + quantity)^logs."""

    quantity: Quantity
    power: Fraction
    logs: Fraction = Fraction(0)


def _raised(x: Any, exponent: Fraction) -> Any:
    if exponent.denominator == 1:
        return x if exponent == 1 else x ** int(exponent)
    return x ** (float(exponent) if is_float(x) else lift(exponent))


def multiplied(comparison: Comparison, factors: Iterable[Factor], case: Case) -> Comparison:
    """Return the comparison with its right side multiplied by the factors.

    A power of 1/x goes to the left as a power of x, so that the bound is defined where x is 0.
    """
    lhs, rhs = comparison.lhs, comparison.rhs
    if comparison.relation == "==":
        return comparison
    in_floats = is_float(lhs) or is_float(rhs)
    for quantity, power, logs in factors:
        x = quantity.source(case, comparison)
        x = quantity.base(np.asarray(x, dtype=float)[()] if in_floats else lift(x))
        if power and quantity.form == "1/{}":
            lhs = lhs * _raised(x, power)
        elif power:
            rhs = rhs * _raised(x, power) if quantity.form == "{}" else rhs / _raised(x, power)
        if logs:
            rhs = rhs * _raised(log(2 + (x if quantity.form == "{}" else 1 / x)), logs)
    return replace(comparison, lhs=lhs, rhs=rhs)
