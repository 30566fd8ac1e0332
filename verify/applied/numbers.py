"""Any measured number as a quantity that says how well it is known."""

import math
from fractions import Fraction
from typing import Any

from flint import arb

from instances.arithmetic import Exact, precision, to_float
from instances.domains.text import MAX_DIGITS
from instances.measures.bounds import Bounds
from verify.constants.evaluation import Quantity


def measured(number: Any, note: str = "") -> Quantity:
    """Return a fraction, a ball, a bracket or a float as a quantity."""
    if isinstance(number, Bounds):
        if number.value is not None:
            return measured(number.value, note)
        low, high = float(to_float(number.low)), float(to_float(number.high))
        with precision():
            ball = Exact(arb(low).union(arb(high)))
        return Quantity(ball, None, _joined(note, f"between {low:.6g} and {high:.6g}"))
    if isinstance(number, float):
        if math.isinf(number):
            return Quantity(number, "oo" if number > 0 else "-oo", note)
        return Quantity(Exact(Fraction(number)), None, _joined(note, "in floats"))
    exact = number if isinstance(number, Exact) else Exact(number)
    text = str(exact.value) if exact.is_rational else None
    return Quantity(exact, text if text and len(text) <= 2 * MAX_DIGITS else None, note)


def approximately(quantity: Quantity) -> float:
    return float(to_float(quantity.value))


def at_most(quantity: Quantity) -> float:
    """The upper end of a ball."""
    return math.inf if quantity.value == math.inf else float(quantity.value.ball.upper())


def difference(x: Any, y: Any) -> Any:
    """Return x - y: exactly, unless either is a float."""
    x, y = (z if isinstance(z, float | Exact) else Exact(z) for z in (x, y))
    if isinstance(x, float) or isinstance(y, float):
        return float(to_float(x) - to_float(y))
    return x - y


def _joined(*notes: str) -> str:
    return "; ".join(filter(None, notes))
