"""Theorem 32, for two rewards under the all-success outcome and Gaussian noise.

Given the inputs x, the best test errs with chance e(x) = Phi(-|R(r) - R(r')| / 2 V_max), the norm
being over the n inputs; write e for its mean. An estimator's two squared errors sum to at least
Delta^2 / 2, so the minimax risk is at least Delta^2 e / 2. Moving a share e of the way from the
test's answer towards the other reward has the risk Delta^2 e (1 - e).
"""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy

from instances import ALL_SUCCESS, Policy, trajectory_law
from instances.arithmetic import Array, Value, normal_cdf
from instances.domains import Domain
from instances.families.chain import chain
from instances.games import Bracket
from instances.tails import every_dataset
from verify import (
    Box,
    Simplex,
    Size,
    assume,
    at_most,
    claim,
    equal,
    example,
    minimax_at_least,
    opaque,
    settings,
)
from verify.claims import Comparison, about
from verify.constants.evaluation import Formula, evaluate

RISK = r"\inf_{\hat r}\max_{r^\star\in\{r,r'\}} \mathbb{E}\|\hat r - r^\star\|^2 \ge "
PAIRS: dict[str, Domain] = {
    "H": Size(1, 2),
    "n": Size(1, 6),
    "r": Box(0, 1, "H", 2),
    "other": Box(0, 1, "H", 2),
    "rows": Simplex("H", 2),
    "V": Box(1, 3),
}
ALL_OR_NOTHING = example(H=1, n=12, r=[[1, 1]], other=[[0, 0]], rows=[[1, 0]], V=1)
"""Twelve times as many samples as the theorem allows."""


@dataclass(frozen=True)
class Pair:
    """Two rewards on a chain, and n samples of the policy `rows` with noise of deviation V."""

    r: Array
    other: Array
    rows: Array
    V: Value
    n: int

    @functools.cached_property
    def inputs(self) -> tuple[Array, Array]:
        """The chance of each action string, and the squared gap between its two outcomes."""
        law = trajectory_law(chain(self.r), Policy(self.rows[:, None]))
        one, two = (ALL_SUCCESS.outcome(law.along(x[:, None])) for x in (self.r, self.other))
        return law.probabilities, (one - two) ** 2

    @property
    def Delta_squared(self) -> Any:
        return (self.rows * (self.r - self.other) ** 2).sum()

    @property
    def delta_R_squared(self) -> Any:
        """Delta^2 / kappa."""
        chances, squares = self.inputs
        return chances @ squares

    @functools.cached_property
    def e(self) -> Any:
        chances, squares = self.inputs
        datasets = every_dataset(self.n, chances)
        return datasets.chances() @ normal_cdf(-np.sqrt(datasets.counts @ squares) / (2 * self.V))

    @property
    def risk(self) -> Bracket:
        return Bracket(self.Delta_squared * self.e / 2, self.Delta_squared * self.e * (1 - self.e))

    @property
    def variation(self) -> Any:
        """The total variation between the two datasets' laws."""
        return 1 - 2 * self.e


@about(
    "opac/theorem-32",
    RISK + r"\frac{\Delta^2}{16} \quad\text{for } n \le V_{\max}^2\kappa_{r,r'}/\Delta^2",
    reading="For all-success. The limit on n is written as in the proof, n delta_R^2 <= V_max^2. "
    "The estimator may return any function. The bracket comes from the exact error of the best "
    "test, summed over every draw of the inputs.",
    note="Its Gaussian labels are unbounded, so they lie outside Theorem 31's model, where "
    "|Y| <= V_max.",
    uses=["opac/appendix-i/pinsker", "opac/appendix-i/le-cam", "opac/eq-76"],
)
@claim(**PAIRS | {"n": Size(1, 12)})
def theorem_32(r: Array, other: Array, rows: Array, V: Array, n: int) -> Comparison:
    """Telling two rewards apart takes kappa V_max^2 / Delta^2 samples."""
    pair = Pair(r, other, rows, V, n)
    assume(n * pair.delta_R_squared <= V**2)
    return minimax_at_least(pair.risk, pair.Delta_squared / 16)


@ALL_OR_NOTHING
@theorem_32.twin
def for_every_n(r: Array, other: Array, rows: Array, V: Array, n: int) -> Comparison:
    """The limit on n is dropped."""
    pair = Pair(r, other, rows, V, n)
    return minimax_at_least(pair.risk, pair.Delta_squared / 16)


@theorem_32.twin
def as_for_the_midpoint(r: Array, other: Array, rows: Array, V: Array, n: int) -> Comparison:
    """The constant is 1/4, which is the risk of ignoring the data."""
    pair = Pair(r, other, rows, V, n)
    assume(n * pair.delta_R_squared <= V**2)
    return minimax_at_least(pair.risk, pair.Delta_squared / 4)


@about(
    "opac/theorem-32/sharp",
    RISK + r"\frac{\Delta^2}{7}",
    reading="By Jensen's inequality e >= Phi(-1/2), so the best constant is between 0.154 and "
    "0.214.",
    ours=True,
)
@claim(**PAIRS)
def theorem_32_sharp(r: Array, other: Array, rows: Array, V: Array, n: int) -> Comparison:
    """Theorem 32 holds with 1/7 in place of 1/16."""
    pair = Pair(r, other, rows, V, n)
    assume(n * pair.delta_R_squared <= V**2)
    return minimax_at_least(pair.risk, pair.Delta_squared / 7)


@theorem_32_sharp.twin
def six_in_25(r: Array, other: Array, rows: Array, V: Array, n: int) -> Comparison:
    """It holds with 6/25."""
    pair = Pair(r, other, rows, V, n)
    assume(n * pair.delta_R_squared <= V**2)
    return minimax_at_least(pair.risk, 6 * pair.Delta_squared / 25)


@about(
    "opac/appendix-i/pinsker",
    r"\mathrm{TV}(P_r^{\otimes n}, P_{r'}^{\otimes n})"
    r" \le \sqrt{\frac{n\,\delta_R^2}{4V_{\max}^2}}",
    note="The display multiplies the divergence of n samples by n once more; its next term has it "
    "right.",
    uses=["opac/appendix-i/divergence"],
)
@claim(**PAIRS)
def pinsker(r: Array, other: Array, rows: Array, V: Array, n: int) -> Comparison:
    """The total variation between the two datasets' laws."""
    pair = Pair(r, other, rows, V, n)
    return at_most(pair.variation, np.sqrt(n * pair.delta_R_squared / (4 * V**2)))


@pinsker.twin
def half_the_divergence(r: Array, other: Array, rows: Array, V: Array, n: int) -> Comparison:
    """8 stands in place of 4."""
    pair = Pair(r, other, rows, V, n)
    return at_most(pair.variation, np.sqrt(n * pair.delta_R_squared / (8 * V**2)))


@about(
    "opac/appendix-i/le-cam",
    RISK + r"\frac{\Delta^2}{8}\left(1 - \mathrm{TV}(P_r^{\otimes n}, P_{r'}^{\otimes n})\right)",
    reading="The lower end of our bracket is this same two-point argument, with 4 in place of 8.",
    by_construction=True,
)
@claim(**PAIRS)
def le_cam(r: Array, other: Array, rows: Array, V: Array, n: int) -> Comparison:
    """The two-point bound."""
    pair = Pair(r, other, rows, V, n)
    return minimax_at_least(pair.risk, pair.Delta_squared / 8 * (1 - pair.variation))


@le_cam.twin
def a_half(r: Array, other: Array, rows: Array, V: Array, n: int) -> Comparison:
    """1/2 stands in place of 1/8."""
    pair = Pair(r, other, rows, V, n)
    return minimax_at_least(pair.risk, pair.Delta_squared / 2 * (1 - pair.variation))


@functools.cache
@opaque
def gaussian_divergence() -> Formula:
    y, gap, V = (
        sympy.Symbol("y", real=True),
        sympy.Symbol("gap", real=True),
        sympy.Symbol("V", positive=True),
    )
    p, q = (
        sympy.exp(-((y - m) ** 2) / (2 * V**2)) / (V * sympy.sqrt(2 * sympy.pi)) for m in (0, gap)
    )
    log_ratio = sympy.expand(sympy.expand_log(sympy.log(p) - sympy.log(q)))
    return sympy.simplify(sympy.integrate(p * log_ratio, (y, -sympy.oo, sympy.oo)))


@about(
    "opac/appendix-i/divergence",
    r"\mathrm{KL}(\mathcal N(m, V_{\max}^2)\,\|\,\mathcal N(m', V_{\max}^2))"
    r" = \frac{(m - m')^2}{2V_{\max}^2}",
    reading="For one input; sympy integrates the definition.",
)
@settings(algebraic=True, exact_only=True, budget=0.25)
@claim(gap=Box(-3, 3), V=Box(1, 3))
def divergence(gap: Array, V: Array) -> Comparison:
    """The divergence between the labels' laws."""
    return equal(evaluate(gaussian_divergence(), gap=gap, V=V), gap**2 / (2 * V**2))


@divergence.twin
def without_the_half(gap: Array, V: Array) -> Comparison:
    """The 2 is dropped."""
    return equal(evaluate(gaussian_divergence(), gap=gap, V=V), gap**2 / V**2)
