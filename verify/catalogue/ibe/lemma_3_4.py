"""Lemma 3.4, the gradient of a Gaussian convolution, and the values that its proof prints."""

import functools
from typing import Any

import numpy as np
import sympy

from instances.arithmetic import Array, Value, normal_cdf, to_exact
from instances.arithmetic.gaussian import chi_square_tail, mean_normal_norm, normal_density
from instances.domains import Composite
from verify import Box, Size, along, at_most, claim, equal, opaque, settings, up_to_a_constant
from verify.claims import Comparison, about
from verify.constants.evaluation import evaluate

OPEN_HALF, SIGNED = Box(0.001, 0.499), Box(-1, 1)
SURVIVES = "Lemma 3.4 survives, and Theorem 4.1 with it."


def gradient(f: dict[str, Any], margin: Value) -> Any:
    """|grad S_sigma f| at a point of the ball of radius B, for f a function of one coordinate x.

    Within `margin` of the ball, f is eps * left before a knot and eps * right after it, save that
    it is 0 where D |x| < eps. Further out it is far * D * x.
    """
    sigma, eps, B, D = f["sigma"], f["eps"], f["B"], f["D"]
    x, edge = B * f["point"], B + margin

    def density(at: Value) -> Any:
        return normal_density((at - x) / sigma) / sigma

    total = normal_cdf((x - edge) / sigma) + normal_cdf((-edge - x) / sigma)
    total = f["far"] * D * (total + edge * (density(edge) + density(-edge)))
    for low, high in ((-edge, -eps / D), (eps / D, edge)):
        knot = np.minimum(np.maximum(x + sigma * f["knot"], low), high)
        total += eps * f["left"] * (density(low) - density(knot))
        total += eps * f["right"] * (density(knot) - density(high))
    return abs(total)


def printed_margin(f: dict[str, Any], d: int) -> Any:
    return 100 * f["sigma"] * np.sqrt(d * np.log(f["B"] * f["D"] / (f["eps"] * f["sigma"])))


def ridge(**given: Any) -> dict[str, Any]:
    plain = {"B": 1, "D": 1, "knot": 0, "left": 0, "right": 0, "far": 0}
    return {"f": {name: to_exact(x) for name, x in (plain | given).items()}, "d": 1}


def a_jump(sigma: Value) -> dict[str, Any]:
    """f jumps from -1/4 to 1/4 at the point itself, 1/2. Its other jumps add under 1e-100."""
    return ridge(sigma=sigma, eps="1/4", point="1/2", left=-1, right=1)


def a_cliff(eps: Value) -> dict[str, Any]:
    """f is 0 near the ball and x further out; the point is 9/10, and sigma is 1/10."""
    return ridge(sigma="1/10", eps=eps, point="9/10", far=1)


RIDGES = Composite(
    dict,
    {"sigma": OPEN_HALF, "eps": OPEN_HALF, "B": Box(1, 10), "D": Box(1, 100)}
    | {"point": Box(-0.999, 0.999), "knot": Box(-3, 3)}
    | {"left": SIGNED, "right": SIGNED, "far": SIGNED},
)
NARROW = [10.0**-k for k in range(2, 6)]


@about(
    "ibe/lemma-3.4",
    r"\|\nabla\mathsf S_\sigma f(z)\|_2 \le \frac{C\epsilon\sqrt d}{\sigma}",
    reading="The set is a ball of radius B, and f has steps along one coordinate, which is the "
    "shape that maximises a directional derivative. Beyond the margin f is as steep as D allows.",
    note=r"$f$ is printed as a map into $\mathbb R^d$, and is real-valued. The factor $\sqrt d$ "
    "is not needed, since a directional derivative sees one coordinate of the noise.",
    uses=["ibe/lemma-3.4/tail", "ibe/lemma-3.4/mean-norm/repaired", "ibe/eq-15/repaired"],
)
@along(a_jump, sigma=NARROW, towards=0, needs=lambda sigma: sympy.sqrt(2 / sympy.pi))
@along(a_cliff, eps=NARROW, towards=0)
@settings(batched=True, budget=0.2)
@up_to_a_constant(d=Size(1, 8), f=RIDGES)
def lemma_3_4(f: dict[str, Any], d: int) -> Comparison:
    """Smoothing a function that is small near a set gives a small gradient on the set."""
    bound = f["eps"] * np.sqrt(d) / f["sigma"]
    return at_most(gradient(f, printed_margin(f, d)), bound)


@along(a_jump, sigma=NARROW, towards=0, needs=lambda sigma: sympy.sqrt(2 / sympy.pi / sigma))
@lemma_3_4.twin
def root_of_sigma(f: dict[str, Any], d: int) -> Comparison:
    """The bound is eps sqrt(d / sigma)."""
    return at_most(gradient(f, printed_margin(f, d)), f["eps"] * np.sqrt(d / f["sigma"]))


def cliff_needs(eps: Any) -> Any:
    beyond = (1 - sympy.erf(1 / sympy.sqrt(2))) / 2
    return (sympy.exp(-sympy.S.Half) / sympy.sqrt(2 * sympy.pi) + beyond / 10) / eps


@along(a_cliff, eps=NARROW, towards=0, needs=cliff_needs)
@lemma_3_4.twin
def without_a_margin(f: dict[str, Any], d: int) -> Comparison:
    """f need be small only on the set itself."""
    return at_most(gradient(f, 0), f["eps"] * np.sqrt(d) / f["sigma"])


@about(
    "ibe/lemma-3.4/tail",
    r"\Pr_{z\sim\mathcal N(0,\sigma^2I_d)}\left(\|z\|_2^2 > 2td\sigma^2\right) \le e^{-td/10},"
    r"\quad t\ge1",
)
@settings(batched=True)
@claim(d=Size(1, 64), t=Box(1, 8))
def tail(d: int, t: Array) -> Comparison:
    """The tail bound that the proof quotes."""
    return at_most(chi_square_tail(d, 2 * t * d), np.exp(-t * d / 10))


@tail.twin
def a_quarter(d: int, t: Array) -> Comparison:
    """The exponent is -t d / 4."""
    return at_most(chi_square_tail(d, 2 * t * d), np.exp(-t * d / 4))


@about(
    "ibe/lemma-3.4/mean-norm",
    r"\mathbb E_{Z\sim\mathcal N(0,\sigma^2I_d)}\|Z\|_2 = \sigma\sqrt d",
    reading="Both sides are proportional to sigma, which is set to 1.",
    definitions="$Z$ is a centred Gaussian in $d$ dimensions.",
    expect="refuted",
    severity="slip",
    in_proof=True,
    consequence=f"That is the root mean square; the mean is smaller, as Eq 17 needs. {SURVIVES}",
    answer="The authors may reply that Eq 17 needs only an upper bound, which Lemma 4.10 states "
    "correctly. That is so; the sentence after Eq 17 still prints an equality.",
)
@claim(d=Size(1, 64))
def mean_norm(d: int) -> Comparison:
    """The mean norm of a Gaussian, as printed after Eq 17."""
    return equal(mean_normal_norm(d), np.sqrt(d))


@about(
    "ibe/lemma-3.4/mean-norm/repaired",
    r"\mathbb E_{Z\sim\mathcal N(0,\sigma^2I_d)}\|Z\|_2 \le \sigma\sqrt d",
    ours=True,
)
@claim(d=Size(1, 64))
def mean_norm_repaired(d: int) -> Comparison:
    """The same as an inequality."""
    return at_most(mean_normal_norm(d), np.sqrt(d))


@mean_norm_repaired.twin
def half_a_dimension_less(d: int) -> Comparison:
    """The bound is sigma sqrt(d - 1/2)."""
    return at_most(mean_normal_norm(d), np.sqrt((2 * d - 1) / 2))


@functools.cache
@opaque
def _layer_cake() -> Any:
    y, sigma, margin = sympy.symbols("y sigma margin", positive=True)
    return sympy.integrate(sympy.exp(-y / (20 * sigma**2)), (y, margin**2, sympy.oo))


INTEGRAL = r"\int_{\Delta^2}^\infty e^{-y/(20\sigma^2)}\,dy = "


@about(
    "ibe/eq-15",
    INTEGRAL + r"\frac{1}{20\sigma^2}\,e^{-\Delta^2/(20\sigma^2)}",
    reading=r"The second line of Eq 15, with $dy$ for the printed $d\sigma$.",
    definitions=r"The margin is the $\Delta$ of the proof, "
    r"$100\sigma\sqrt{d\log(BD/(\epsilon\sigma))}$. The ratio of the sides is $400\sigma^4$ at "
    r"every $\Delta$, so the witness takes a smaller one than the proof does.",
    note="The variable of integration is printed as sigma, and the last line has a stray epsilon.",
    expect="refuted",
    severity="slip",
    consequence=r"The factor is upside down. The true one is at most 5 for $\sigma<1/2$, which "
    f"the exponential in the next line absorbs. {SURVIVES}",
    answer="The authors may reply that the next line needs only an upper bound. For "
    r"$\sigma^2\le1/20$ the printed value is such a bound, and above that the true factor is at "
    "most 5; so only the equality is lost.",
)
@settings(exact_only=True)
@claim(sigma=Box(0.1, 0.499), margin=Box(1, 10))
def eq_15(sigma: Array, margin: Array) -> Comparison:
    """The integral in the layer cake formula, as printed."""
    integral = evaluate(_layer_cake(), sigma=sigma, margin=margin)
    return equal(integral, np.exp(-(margin**2) / (20 * sigma**2)) / (20 * sigma**2))


@about("ibe/eq-15/repaired", INTEGRAL + r"20\sigma^2e^{-\Delta^2/(20\sigma^2)}", ours=True)
@settings(exact_only=True)
@claim(sigma=Box(0.1, 0.499), margin=Box(1, 10))
def eq_15_repaired(sigma: Array, margin: Array) -> Comparison:
    """The same with the factor the right way up."""
    integral = evaluate(_layer_cake(), sigma=sigma, margin=margin)
    return equal(integral, 20 * sigma**2 * np.exp(-(margin**2) / (20 * sigma**2)))


@eq_15_repaired.twin
def without_twenty(sigma: Array, margin: Array) -> Comparison:
    """The factor is sigma^2."""
    integral = evaluate(_layer_cake(), sigma=sigma, margin=margin)
    return equal(integral, sigma**2 * np.exp(-(margin**2) / (20 * sigma**2)))
