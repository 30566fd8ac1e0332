"""The constant that a bound needs along a family, and sympy's limit of it."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import sympy

from instances.arithmetic import Exact, largest, lift, precision, ratio, to_exact, to_float
from instances.errors import Undecided
from verify.claims import OpenConstantClaim
from verify.claims.results import Growth
from verify.constants.evaluation import evaluate
from verify.engine.exact_copy import exact_version

_BITS = 1024


def exponent(points: Sequence[float], needed: Sequence[float]) -> float | None:
    """The slope of log(needed) against log(point), over the later half of the points."""
    x, y = (np.array(values, dtype=float)[(len(points) - 1) // 2 :] for values in (points, needed))
    if len(x) < 2 or min(x) <= 0 or min(y) <= 0:
        return None
    return round(float(np.polyfit(np.log(x), np.log(y), 1)[0]), 3) + 0.0


def follow(claim: OpenConstantClaim, index: int) -> Growth:
    """Raises `Undecided` if the family's formula is not the ratio that the claim computes."""
    family, version = claim.families[index], exact_version(claim)
    assert isinstance(version, OpenConstantClaim)
    with precision(_BITS):
        points = [x if isinstance(x, int) else to_exact(x) for x in family.points]
        needed = [_needed(version, index, x) for x in points]
        growth = Growth(
            label=family.build.__name__.replace("_", " "),
            summary=" ".join((family.build.__doc__ or "").split()),
            variable=family.variable if family.towards else f"1/{family.variable}",
            points=[to_float(x) if family.towards else 1 / to_float(x) for x in points],
            needed=[to_float(x) for x in needed],
        )
        growth.exponent = exponent(growth.points, growth.needed)
        if family.needs is not None:
            symbol = sympy.Symbol(family.variable, positive=True)
            formula = sympy.nsimplify(
                sympy.sympify(family.needs(symbol), strict=True), rational=True
            )
            for x, value in zip(points, needed, strict=True):
                if not _agree(evaluate(formula, **{family.variable: x}), value):
                    where = f"{family.variable} = {x}, where it is {value:.9g}"
                    raise Undecided(f"the constant needed is not {formula} at {where}")
            limit = sympy.limit(formula, symbol, sympy.oo if family.towards else 0)
            growth.formula = sympy.latex(formula)
            growth.limit = str(limit) if limit.is_comparable else None
    return growth


def _needed(claim: OpenConstantClaim, index: int, x: Any) -> Any:
    ratios = []
    for comparison in claim.compare_at(claim.families[index], x):
        lhs, rhs = (lift(np.asarray(side)) for side in (comparison.lhs, comparison.rhs))
        if comparison.relation != "<=" or np.any(rhs < 0):
            raise Undecided("an open constant needs at_most(lhs, rhs), with rhs not negative")
        ratios.append(largest(np.ravel(ratio(lhs * (lhs > 0), rhs))))
    if (needed := largest(np.array(ratios))) == math.inf:
        raise Undecided(f"a side is infinite, or the right one zero, at the family's point {x}")
    return needed


def _agree(formula: Exact, value: Exact) -> bool:
    return bool(abs((formula - value).ball) * 2**100 <= abs(value.ball))
