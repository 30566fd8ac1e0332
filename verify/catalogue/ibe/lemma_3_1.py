"""Lemma 3.1 at positive inherent Bellman error, on two pairs that look alike."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy

from instances import perturbed_linear_policy
from instances.arithmetic import Array, Value, table, to_exact
from instances.families.lookalikes import LookalikePairs, Lookalikes, tilted
from instances.processes.features import norm
from verify import Ball, Box, along, assume, at_most, claim, example, settings, up_to_a_constant
from verify.claims import Comparison, about

from .assumptions import SYMBOLS, admitted
from .zeta import SMALL, ZETA, zeta, zeta_in_the_plane

RESIDUAL = (
    r"\left\|L_{h,w,\sigma}^\top\phi_h(x,a)"
    r" - \mathbb E_{x'}[\phi_{h+1}(x',\pi_{h+1,w,\sigma}(x'))]\right\|_2"
)
LOOKALIKES = (
    "Two pairs share a feature and lead to different states, each with two actions. The best L "
    "and the true error then have closed forms. B_(h+1) is the unit ball, the hardest case."
)
DIMENSIONS = [2, 4, 6, 8]


def tilt_seen(g: Any, margin: Any) -> Any:
    """The distance between the mean features of `tilted(g)`, at w = (0, margin * sigma)."""
    return sympy.erf(g * margin / sympy.sqrt(2 * (1 + g**2)))


def tilt_needs(g: Any, length: Any, sigma: Any, **options: bool) -> Any:
    eps = g / sympy.sqrt(1 + g**2)
    return tilt_seen(g, length / sigma) / 2 / zeta_in_the_plane(eps, sigma, **options)


def on_a_tie(g: Value, length: Value, sigma: Value) -> dict[str, Any]:
    return {"pairs": tilted(g), "w": table([0, length]), "sigma": to_exact(sigma), "d": 2}


def long_weights(g: Value) -> dict[str, Any]:
    """A weight of 1 / g tells apart two states whose features differ by only g."""
    return on_a_tie(g, 1 / g, 1)


@dataclass(frozen=True)
class Clipped:
    """Two pairs with one feature, whose backups differ by the mean over s of theta_1 / 2 clipped
    to +-theta_s / 2. Each leads to one of d - 1 states with three actions, uniformly."""

    d: int

    def next_features(self) -> Array:
        """Return the features after each pair: (2, d - 1, 3, d)."""
        first, *others = np.eye(self.d, dtype=int)
        after = [[(0 * e, first + e, first - e) for e in others], [(first, e, -e) for e in others]]
        return table(np.array(after)) / 2

    def closedness_residual(self, w: Array, sigma: Value) -> Any:
        phi = self.next_features()
        chances = perturbed_linear_policy(phi, w, sigma).probabilities
        means = (chances[..., None] * phi).sum(axis=(1, 2)) / (self.d - 1)
        return norm(means[0] - means[1]) / 2

    def bellman_error(self) -> Any:
        """On the unit ball the difference is greatest where all coordinates are equal."""
        return 1 / (2 * np.sqrt(self.d))


def more_dimensions(d: int) -> dict[str, Any]:
    """One pair leads to {0, e_1 + e_s, e_1 - e_s} / 2 and the other to {e_1, e_s, -e_s} / 2, with
    s uniform from 2 to d; w = 0 and sigma = 1."""
    return {"pairs": Clipped(d), "w": table([0] * d), "sigma": to_exact(1), "d": d}


def little_noise(sigma: Value) -> dict[str, Any]:
    """The next features are +-(1, g) / 2 or +-(1, -g) / 2, with g = sigma and w = (0, 1)."""
    return on_a_tie(sigma, 1, sigma)


def little_noise_and_less_error(sigma: Value) -> dict[str, Any]:
    """The same with g = sigma^2. The twin's slope is again near 1: sigma sets it, not eps."""
    return on_a_tie(sigma**2, 1, sigma)


def small_error(g: Value) -> dict[str, Any]:
    """The same features at sigma = 1/100."""
    return on_a_tie(g, 1, 1 / 100)


def short_weights(length: Value) -> dict[str, Any]:
    """The same features at g = 1/1000 and sigma = 1/100, with w = (0, length)."""
    return on_a_tie(1 / 1000, length, 1 / 100)


@about(
    "ibe/lemma-3.1",
    rf"\forall w\in\mathbb R^d,\ \sigma>0:\quad {RESIDUAL} \le {ZETA}",
    reading="Two pairs share a feature and lead to different states, so the best $L$ misses one "
    "of them by half the distance between their targets.",
    definitions=f"{SYMBOLS} In the family of long weights, $H=d=2$ and nothing is paid. Two pairs "
    r"have the feature $e_1$. One leads to a state with the features $\pm(1,g)/2$, and the other "
    r"to one with $\pm(1,-g)/2$. Further pairs, which lead to the feature 0, make each $\mathcal "
    "B_h$ the square $[-1,1]^2$, so that the error is $g$. The policy has $w=(0,1/g)$ and "
    r"$\sigma=1$, and $g$ tends to 0. The two mean next features then lie "
    r"$\mathrm{erf}(1/\sqrt{2+2g^2})$ apart.",
    note=r"The logarithm is read for $\sigma\le1$, as the paper uses it. The proof calls Lemma "
    r"3.4 without checking that its $\sigma$ and $\epsilon$ are below 1/2; our explicit bound "
    "needs neither limit.",
    expect="refuted",
    severity="statement",
    cost=r"The bound needs $\sigma/\|w\|_2$ where it has $\sigma$; nothing that rests on it "
    "changes.",
    consequence=r"The policy depends on $w/\sigma$ and the bound on $\sigma$ alone, so a long $w$ "
    r"breaks it. Put $\sigma/\|w\|_2$ in the bound. Corollary 3.2 and Theorem 4.1 survive: their "
    "class of policies is defined by that ratio.",
    answer=r"The authors may reply that their proof takes $\|w\|_2=1$ “without loss of "
    r"generality”. That step changes $\sigma$, and the statement, which is for every $w$, keeps "
    "the old one.",
    uses=["ibe/eq-11", "ibe/eq-12", "ibe/lemma-3.4"],
)
@along(
    long_weights,
    g=SMALL,
    towards=0,
    needs=lambda g: tilt_seen(g, 1 / g) / 2 / zeta_in_the_plane(g, 1),
)
@up_to_a_constant()
def lemma_3_1(pairs: Lookalikes, w: Array, sigma: Array, d: int) -> Comparison:
    """The expected next feature of any perturbed linear policy is nearly linear."""
    eps, _ = admitted(pairs.in_the_box())
    bound = eps * d**1.5 * (np.sqrt(d * np.log(d / (eps * sigma))) + 1 / sigma)
    return at_most(pairs.closedness_residual(w, sigma), bound)


def relative_noise(w: Array, sigma: Value) -> Any:
    """Return sigma / |w|, or 1 if that is more."""
    return sigma / np.maximum(sigma, norm(w))


@about(
    "ibe/lemma-3.1/repaired",
    rf"s = \min(1,\sigma/\|w\|_2):\quad {RESIDUAL} \le " + ZETA.replace(r"\sigma", " s"),
    reading=LOOKALIKES,
    ours=True,
    uses=["ibe/eq-11", "ibe/eq-12", "ibe/lemma-3.4"],
)
@along(long_weights, g=SMALL, towards=0)
@along(more_dimensions, d=DIMENSIONS)
@along(little_noise, sigma=SMALL, towards=0, needs=lambda sigma: tilt_needs(sigma, 1, sigma))
@along(little_noise_and_less_error, sigma=SMALL, towards=0)
@along(small_error, g=SMALL, towards=0)
@along(short_weights, length=[1, 0.5, 0.25, 0.125], towards=0)
@settings(batched=True, budget=0.06)
@up_to_a_constant(pairs=LookalikePairs(), w=Ball("d"), sigma=Box(0.0001, 1))
def repaired(pairs: Lookalikes, w: Array, sigma: Array, d: int) -> Comparison:
    """The same with the noise relative to the weights."""
    eps, s = pairs.bellman_error(), relative_noise(w, sigma)
    assume((eps > 0) & (eps * s <= d))  # the root of the logarithm is defined
    bound = eps * d**1.5 * (np.sqrt(d * np.log(d / (eps * s))) + 1 / s)
    return at_most(pairs.closedness_residual(w, sigma), bound)


@along(
    little_noise,
    sigma=SMALL,
    towards=0,
    needs=lambda sigma: tilt_needs(sigma, 1, sigma, noise_term=False),
)
@along(
    little_noise_and_less_error,
    sigma=SMALL,
    towards=0,
    needs=lambda sigma: tilt_needs(sigma**2, 1, sigma, noise_term=False),
)
@repaired.twin
def without_the_noise_term(pairs: Lookalikes, w: Array, sigma: Array, d: int) -> Comparison:
    """The term 1 / sigma is dropped."""
    bound = zeta(pairs.bellman_error(), relative_noise(w, sigma), d, noise_term=False)
    return at_most(pairs.closedness_residual(w, sigma), bound)


@along(
    more_dimensions,
    d=DIMENSIONS,
    needs=lambda d: sympy.sqrt(d) / (4 * (sympy.sqrt(sympy.log(2 * sympy.sqrt(d))) + 1)),
)
@repaired.twin
def without_the_dimension(pairs: Lookalikes, w: Array, sigma: Array) -> Comparison:
    """The bound is that of d = 1."""
    bound = zeta(pairs.bellman_error(), relative_noise(w, sigma), 1)
    return at_most(pairs.closedness_residual(w, sigma), bound)


SLIGHT_TILT: dict[str, Any] = {
    "S": 3,
    "d": 2,
    "pairs.laws": [[1, 0, 0], [0, 1, 0]],
    "pairs.features": [
        [[0.5, 0.005], [-0.5, -0.005]],
        [[0.5, -0.005], [-0.5, 0.005]],
        [[0, 0]] * 2,
    ],
    "w": [0, 1],
    "sigma": "1/20",
}
"""`tilted` at g = 1/100, where the residual is about 0.8 e_0 |w| / sigma."""


@about(
    "ibe/lemma-3.1/explicit",
    rf"{RESIDUAL} \le e_0\sqrt{{d + \|w\|_2^2/\sigma^2}}",
    reading="e_0 is the residual of Eq 4 over the unit ball. By Stein's identity the mean feature "
    "is E[Z Q(w + sigma Z)] / sigma; Q is within e_0 |w + sigma Z| of linear, and Cauchy-Schwarz "
    f"gives the rest. No logarithm, constant or limit on w is needed. {LOOKALIKES}",
    ours=True,
    uses=["ibe/eq-4/repaired", "ibe/eq-11"],
)
@example(**SLIGHT_TILT)
@settings(batched=True)
@claim(pairs=LookalikePairs(), w=Box(-10, 10, "d"), sigma=Box(0.01, 10))
def explicit(pairs: Lookalikes, w: Array, sigma: Array, d: int) -> Comparison:
    """A bound on the same residual for every w and sigma, with no unknown constant."""
    e_0 = pairs.bellman_error() / 2
    return at_most(pairs.closedness_residual(w, sigma), e_0 * np.sqrt(d + (norm(w) / sigma) ** 2))


@example(**SLIGHT_TILT)
@explicit.twin
def without_the_weights(pairs: Lookalikes, w: Array, sigma: Array, d: int) -> Comparison:
    """The term |w|^2 / sigma^2 is dropped."""
    e_0 = pairs.bellman_error() / 2
    return at_most(pairs.closedness_residual(w, sigma), e_0 * np.sqrt(d))
