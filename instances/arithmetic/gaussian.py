"""Functions of the normal law, on floats and as balls."""

import math
from typing import Any, cast

from flint import arb, ctx

from instances.arithmetic.conversion import Array, entrywise, is_float, lift
from instances.arithmetic.exact import Exact
from instances.arithmetic.functions import exp, sqrt
from instances.arithmetic.germs import Germ
from instances.arithmetic.tape import traceable


@traceable("ndtr")
def normal_cdf(x: Array) -> Array:
    """Return P(Z <= x) for a standard normal Z."""
    if is_float(x):
        from scipy.special import ndtr

        return cast(Array, ndtr(x))
    return entrywise(lambda z: _of_a_germ(z) if type(z) is Germ else _enclosed(z), lift(x))


def _enclosed(z: Exact) -> Exact:
    return Exact(_cdf(z.ball)) if z.value != 0 else Exact("1/2")


def _of_a_germ(z: Germ) -> Any:
    """Return the distribution function by its Taylor series, or by Chernoff's bound in a tail."""
    if z.limit() is None:
        return int(z > 0) + (-z * z / 2).exp().at_most_of_its_order()
    height = 1 / sqrt(2 * lift(math.pi))

    def derivative(c: Germ, j: int) -> Any:
        earlier, hermite = Germ.of(0), Germ.of(1)
        for k in range(j - 1):
            earlier, hermite = hermite, -c * hermite - k * earlier
        return hermite * (-c * c / 2).exp() * height if j else _enclosed(c)

    return z.by_taylor(derivative)


def _cdf(x: Any) -> Any:
    return (-x / arb(2).sqrt()).erfc() / 2


def owens_t(h: Any, a: Any) -> Any:
    """T(h, a) = P(X > h, 0 < Y < a X) for independent standard normals; scalars, h >= 0."""
    if is_float(h):
        from scipy.special import owens_t as in_floats

        return in_floats(h, a)
    height, slope = Exact(h).ball, Exact(a).ball
    if not abs(slope) > 2:
        return Exact(_owens_integral(height, slope))
    # Swapping the axes shortens the series.
    sign, slope = Exact(a).sign(), abs(slope)
    near, far = _cdf(height), _cdf(height * slope)
    swapped = _owens_integral(height * slope, 1 / slope)
    return Exact(sign * ((near + far) / 2 - near * far - swapped))


def _owens_integral(h: Any, a: Any) -> Any:
    if h * h > 2 * math.log(2) * ctx.prec:
        return arb(0, (-h * h / 2).exp().upper())

    # Euler's series for arctan a, with its k-th term weighted by P(Poisson(mean) <= k).
    spread = 1 + a * a
    ratio, mean = a * a / spread, h * h * spread / 2
    bits = ctx.prec + 4 + float((h * h).mid()) / (2 * math.log(2))
    terms = math.ceil(bits / -math.log2(min(max(float(ratio.mid()), 1e-300), 0.9)))
    total, weight = arb(0), arb(1)
    chance = at_most = (-mean).exp()
    for k in range(1, terms + 1):
        total += weight * at_most
        weight, chance = weight * ratio * (2 * k) / (2 * k + 1), chance * mean / k
        at_most += chance
    rest = arb(0).union(weight * spread)  # the weights fall faster than the powers of the ratio
    return a / spread * (total + rest) / (2 * arb.pi())


def normal_density(x: Array) -> Array:
    """Return the density of a standard normal at x."""
    return exp(-x * x / 2) / sqrt(2 * (math.pi if is_float(x) else Exact(arb.pi())))


def normal_sign(x: Array) -> Array:
    """The mean sign of N(x, 1)."""
    return cast(Array, 2 * normal_cdf(x) - 1)


def mean_normal_norm(d: int) -> Exact:
    """E|Z| for a standard normal Z in d dimensions."""
    return Exact(arb(2).sqrt() * (arb(d + 1) / 2).gamma() / (arb(d) / 2).gamma())


def chi_square_tail(d: int, x: Array) -> Array:
    """P(|Z|^2 > x) for a standard normal Z in d dimensions."""
    if is_float(x):
        from scipy.special import chdtrc

        return cast(Array, chdtrc(d, x))
    return entrywise(lambda y: Exact((y.ball / 2).gamma_upper(arb(d) / 2, regularized=1)), lift(x))
