"""The error zeta_sigma of Corollary 3.2, for the statements that use it by name."""

from typing import Any

import numpy as np
import sympy

from instances.arithmetic import Value
from verify import assume

ZETA = (
    r"C\,\varepsilon_{\mathsf{BE}}\,d^{3/2}"
    r"\left(\sqrt{d\log(d/(\varepsilon_{\mathsf{BE}}\sigma))} + \frac1\sigma\right)"
)
SMALL = [10.0**-k for k in range(1, 7)]
"""The points of a family along which an error or a noise tends to 0."""


def zeta(eps: Value, sigma: Value, d: int, *, noise_term: bool = True) -> Any:
    """Return zeta_sigma, with its constant at 1."""
    assume(eps > 0)
    assume(eps * sigma <= d)
    tails = np.sqrt(d * np.log(d / (eps * sigma)))
    return eps * d * np.sqrt(d) * (tails + int(noise_term) / sigma)


def zeta_in_the_plane(eps: Any, sigma: Any, *, noise_term: bool = True) -> Any:
    """Return it at d = 2 in sympy, for the families' formulas."""
    tails = sympy.sqrt(2 * sympy.log(2 / (eps * sigma)))
    return eps * sympy.sqrt(8) * (tails + sympy.Integer(noise_term) / sigma)
