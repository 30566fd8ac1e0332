"""Eq 35, in the proof of Theorem 4.1: the error is small enough for Lemma 4.5."""

from typing import Any

import numpy as np
import sympy

from instances.arithmetic import Array, Value
from verify import Box, Size, along, at_most, settings, up_to_a_constant
from verify.claims import Comparison, about

from .zeta import SMALL, zeta


def small_enough_needs(eps: Any, BH: Any, d: Any) -> Any:
    bracket = sympy.sqrt(d * sympy.log(d / eps**2)) + 1 / sympy.sqrt(eps)
    return 30 * BH * eps * d * sympy.sqrt(d) * bracket


def more_dimensions(d: int) -> dict[str, Any]:
    """B = H = 1 and c_0 = 1/100."""
    return {"c0": 1 / 100, "BH": 1, "d": d}


def longer_horizons(BH: int) -> dict[str, Any]:
    """d = 1 and c_0 = 1/100."""
    return {"c0": 1 / 100, "BH": BH, "d": 1}


def smaller_errors(c0: Value) -> dict[str, Any]:
    """B = H = d = 1."""
    return {"c0": c0, "BH": 1, "d": 1}


EQ_35 = (
    r" \implies 3BH\,\varepsilon_{\mathsf{BE}}d^{3/2}\left(\sqrt{d\log(d/\varepsilon_{\mathsf{BE}}"
    r"^2)} + \varepsilon_{\mathsf{BE}}^{-1/2}\right) \le C\sqrt{c_0}"
)
SMALL_C0 = (
    "A small enough c_0 gives 1 on the right just when the left side is bounded in B, H and d. "
    "It grows with eps, which is set to the greatest value allowed."
)
GROWING = [10**k for k in range(5)]


@about(
    "ibe/eq-35",
    r"\varepsilon_{\mathsf{BE}}\le c_0(BH)^{-2}d^{-3}" + EQ_35,
    reading=SMALL_C0,
    note="The sentence after the display recalls the hypothesis with $d^{-2}$, which would not "
    "do. Theorem 4.1 states it with $d^{-3}$.",
    uses=["ibe/definition-4.2"],
)
@along(more_dimensions, d=GROWING)
@along(longer_horizons, BH=GROWING)
@along(smaller_errors, c0=SMALL, towards=0)
@settings(batched=True, budget=0.05)
@up_to_a_constant(d=Size(1, 50), c0=Box(0.000001, 0.5), BH=Box(1, 100))
def eq_35(c0: Array, BH: Array, d: int) -> Comparison:
    """Under the hypothesis of Theorem 4.1, the error is small enough for Lemma 4.5."""
    eps = c0 / (BH**2 * d**3)
    middle = 3 * BH * eps * d**1.5 * (np.sqrt(d * np.log(d / eps**2)) + 1 / np.sqrt(eps))
    return at_most(middle, np.sqrt(c0))


@along(more_dimensions, d=GROWING, needs=lambda d: small_enough_needs(1 / (100 * d**2), 1, d))
@eq_35.twin
def second_power(c0: Array, BH: Array, d: int) -> Comparison:
    """The hypothesis has d^-2, as the sentence after the display recalls it."""
    eps = c0 / (BH**2 * d**2)
    middle = 3 * BH * eps * d**1.5 * (np.sqrt(d * np.log(d / eps**2)) + 1 / np.sqrt(eps))
    return at_most(middle, np.sqrt(c0))


@about(
    "ibe/eq-35/repaired",
    r"\varepsilon_{\mathsf{BE}}\le c_0(BH)^{-2}d^{-3} \implies 3BH\zeta \le C\sqrt{c_0}",
    reading=SMALL_C0,
    ours=True,
    uses=["ibe/definition-4.2"],
)
@along(more_dimensions, d=GROWING)
@along(longer_horizons, BH=GROWING)
@along(smaller_errors, c0=SMALL, towards=0)
@settings(batched=True, budget=0.05)
@up_to_a_constant(d=Size(1, 50), c0=Box(0.000001, 0.5), BH=Box(1, 100))
def eq_35_repaired(c0: Array, BH: Array, d: int) -> Comparison:
    """The same for zeta itself, at the least noise that Definition 4.2 can choose."""
    eps = c0 / (BH**2 * d**3)
    return at_most(3 * BH * zeta(eps, np.sqrt(eps), d), np.sqrt(c0))


@along(
    longer_horizons,
    BH=GROWING,
    needs=lambda BH: 3 * (sympy.sqrt(3 * sympy.log(100 * BH) / 2) / 10 + sympy.sqrt(BH)),
)
@eq_35_repaired.twin
def first_power(c0: Array, BH: Array, d: int) -> Comparison:
    """The hypothesis has (B H)^-1."""
    eps = c0 / (BH * d**3)
    return at_most(3 * BH * zeta(eps, np.sqrt(eps), d), np.sqrt(c0))
