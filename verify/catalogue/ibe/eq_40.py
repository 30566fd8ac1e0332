"""Eq 40, in the proof of Theorem 4.1: the closedness error at the chosen noise."""

from typing import Any

import numpy as np
import sympy

from instances.arithmetic import Array, Value
from verify import Box, Size, along, assume, at_most, settings, up_to_a_constant
from verify.claims import Comparison, about

from .zeta import SMALL, zeta, zeta_in_the_plane


def small_error(eps: Value) -> dict[str, Any]:
    """d = 2 and sigma = sqrt eps."""
    return {"eps": eps, "more": 1, "d": 2}


def more_dimensions(d: int) -> dict[str, Any]:
    """eps = 1 / d^2 and sigma = sqrt eps."""
    return {"eps": 1 / d**2, "more": 1, "d": d}


def greatest_error(d: int) -> dict[str, Any]:
    """eps = 1 / d and sigma = sqrt eps."""
    return {"eps": 1 / d, "more": 1, "d": d}


def zeta_at(eps: Value, more: Value, d: int) -> Any:
    assume(eps * d <= 1)
    assume(more**2 * eps <= 1)
    return zeta(eps, more * np.sqrt(eps), d)


@about(
    "ibe/eq-40",
    r"\zeta \le C\,\varepsilon_{\mathsf{BE}}^{1/2}d^{3/2}\log(1/\varepsilon_{\mathsf{BE}})",
    reading="For sigma from sqrt eps to 1, with eps at most 1 / d and, by the small c_0, 1/2.",
    uses=["ibe/definition-4.2"],
)
@along(small_error, eps=SMALL, towards=0)
@along(more_dimensions, d=[4, 16, 64, 256])
@along(greatest_error, d=[4, 16, 64, 256])
@settings(batched=True, budget=0.05)
@up_to_a_constant(d=Size(1, 50), eps=Box(0.000001, 0.5), more=Box(1, 10))
def eq_40(eps: Array, more: Array, d: int) -> Comparison:
    """At the chosen noise, the closedness error is of the order of sqrt eps."""
    return at_most(zeta_at(eps, more, d), np.sqrt(eps) * d**1.5 * np.log(1 / eps))


@along(
    small_error,
    eps=SMALL,
    towards=0,
    needs=lambda eps: (
        zeta_in_the_plane(eps, sympy.sqrt(eps)) / (eps * sympy.sqrt(8) * sympy.log(1 / eps))
    ),
)
@eq_40.twin
def linear_in_the_error(eps: Array, more: Array, d: int) -> Comparison:
    """It is of the order of eps."""
    return at_most(zeta_at(eps, more, d), eps * d**1.5 * np.log(1 / eps))


@along(
    more_dimensions,
    d=[4, 16, 64, 256],
    needs=lambda d: sympy.sqrt(d) * (sympy.sqrt(4 * sympy.log(d) / d) + 1) / (2 * sympy.log(d)),
)
@eq_40.twin
def first_power_of_d(eps: Array, more: Array, d: int) -> Comparison:
    """The bound has d for d^(3/2)."""
    return at_most(zeta_at(eps, more, d), np.sqrt(eps) * d * np.log(1 / eps))
