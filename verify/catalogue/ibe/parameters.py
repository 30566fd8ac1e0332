"""Definition 4.2, and what the proof of Theorem 4.1 draws from it: Eq 35 and 40."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy

from instances.arithmetic import Array, Value
from verify import Box, Size, along, assume, at_most, claim, settings, up_to_a_constant
from verify.claims import Comparison, Conclusion, about

from .closedness_with_error import SMALL, zeta, zeta_in_the_plane


@dataclass(frozen=True)
class Parameters:
    beta: Any
    T: Any
    eta: Any
    root_d: Any

    @property
    def sigma(self) -> Any:
        return self.eta / (self.T * self.beta)

    @property
    def regret(self) -> Any:
        """Lemma 4.9's bound, over T."""
        return self.beta**2 / self.eta + self.eta * self.root_d / self.T


def definition(B: Value, H: int, d: int, final: Value, eps: Value, longer: Value = 1) -> Parameters:
    """T is multiplied by `longer`, and rounded up."""
    beta, root_d = 2 * B * H, np.sqrt(d)
    T = np.ceil(longer * 16 * beta**2 * root_d / final**2)
    return Parameters(beta, T, beta * np.maximum(np.sqrt(T / root_d), T * np.sqrt(eps)), root_d)


@about(
    "ibe/definition-4.2",
    r"\sqrt{\varepsilon_{\mathsf{BE}}}\le\sigma\le1,\quad \frac{(2BH)^2}{\eta} + \frac{\eta\sqrt d}"
    r"{T} \le \frac{4BHd^{1/4}}{\sqrt T} + 2BH\sqrt{d\varepsilon_{\mathsf{BE}}},\quad"
    r" \frac{4BHd^{1/4}}{\sqrt T} \le \varepsilon_{\mathsf{final}}",
    reading="What the proof of Theorem 4.1 uses of the parameters, and sigma <= 1, which the "
    "repaired Lemma 3.1 needs. T is rounded up.",
    note="The proof quotes T with B^2 H^2 for beta^2, a quarter as large; either will do.",
)
@settings(batched=True)
@claim(H=Size(1, 20), d=Size(1, 20), B=Box(1, 10), final=Box(0.001, 0.999), eps=Box(0, 1))
def definition_4_2(B: Array, H: int, d: int, final: Array, eps: Array) -> Conclusion:
    """The parameters keep the noise above sqrt eps, and the actor's regret small."""
    p = definition(B, H, d, final, eps)
    learning = 4 * B * H * np.sqrt(p.root_d / p.T)
    return (
        at_most(np.sqrt(eps), p.sigma),
        at_most(p.sigma, 1),
        at_most(p.regret, learning + 2 * B * H * np.sqrt(d * eps)),
        at_most(learning, final),
    )


@definition_4_2.twin
def noise_is_free(B: Array, H: int, d: int, final: Array, eps: Array) -> Comparison:
    """The regret's second term is linear in eps."""
    p = definition(B, H, d, final, eps)
    return at_most(p.regret, 4 * B * H * np.sqrt(p.root_d / p.T) + 2 * B * H * p.root_d * eps)


def small_enough(eps: Value, c0: Value, BH: Value, d: int) -> Comparison:
    """At sigma = eps under the logarithm and sqrt eps beside it, as the display has them."""
    bracket = np.sqrt(d * np.log(d / eps**2)) + 1 / np.sqrt(eps)
    return at_most(3 * BH * eps * d * np.sqrt(d) * bracket, np.sqrt(c0))


def small_enough_needs(eps: Any, BH: Any, d: Any) -> Any:
    bracket = sympy.sqrt(d * sympy.log(d / eps**2)) + 1 / sympy.sqrt(eps)
    return 30 * BH * eps * d * sympy.sqrt(d) * bracket


def more_dimensions(d: int) -> dict[str, Any]:
    """B = H = 1 and c_0 = 1/100."""
    return {"c0": 1 / 100, "BH": 1, "d": d}


def longer_horizons(BH: int) -> dict[str, Any]:
    """d = 1 and c_0 = 1/100."""
    return {"c0": 1 / 100, "BH": BH, "d": 1}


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
    r"\varepsilon_{\mathsf{BE}}\le c_0(BH)^{-2}d^{-2}" + EQ_35,
    reading=SMALL_C0,
    expect="refuted",
    consequence="The proof recalls its hypothesis with d^-2, and the left side then grows as "
    "sqrt d. Theorem 4.1 survives: it is stated with d^-3.",
)
@along(more_dimensions, d=GROWING, needs=lambda d: small_enough_needs(1 / (100 * d**2), 1, d))
@up_to_a_constant()
def eq_35(c0: Array, BH: Array, d: int) -> Comparison:
    """The error is small enough for Lemma 4.5, under the hypothesis as the proof quotes it."""
    return small_enough(c0 / (BH * d) ** 2, c0, BH, d)


@about(
    "ibe/eq-35/repaired",
    r"\varepsilon_{\mathsf{BE}}\le c_0(BH)^{-2}d^{-3}" + EQ_35,
    reading=SMALL_C0,
    ours=True,
    uses=["ibe/definition-4.2"],
)
@along(more_dimensions, d=GROWING)
@along(longer_horizons, BH=GROWING)
@settings(batched=True, budget=0.05)
@up_to_a_constant(d=Size(1, 50), c0=Box(0.000001, 0.5), BH=Box(1, 100))
def eq_35_repaired(c0: Array, BH: Array, d: int) -> Comparison:
    """The same under the theorem's own hypothesis."""
    return small_enough(c0 / (BH**2 * d**3), c0, BH, d)


@along(longer_horizons, BH=GROWING, needs=lambda BH: small_enough_needs(1 / (100 * BH), BH, 1))
@eq_35_repaired.twin
def first_power(c0: Array, BH: Array, d: int) -> Comparison:
    """The hypothesis has (B H)^-1."""
    return small_enough(c0 / (BH * d**3), c0, BH, d)


def small_error(eps: Value) -> dict[str, Any]:
    """d = 2 and sigma = sqrt eps."""
    return {"eps": eps, "more": 1, "d": 2}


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
@settings(batched=True, budget=0.05)
@up_to_a_constant(d=Size(1, 50), eps=Box(0.000001, 0.5), more=Box(1, 10))
def eq_40(eps: Array, more: Array, d: int) -> Comparison:
    """At the chosen noise, the closedness error is of the order of sqrt eps."""
    return at_most(zeta_at(eps, more, d), np.sqrt(eps * d**3) * np.log(1 / eps))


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
    return at_most(zeta_at(eps, more, d), eps * np.sqrt(d**3) * np.log(1 / eps))
