"""The values in the proof of Lemma 5.3: Eq 45 to 52. Each side is divided by alpha."""

from typing import Any

import numpy as np

from instances.arithmetic import Array, Value
from instances.families.bellman_error import R
from instances.families.bellman_error_learners import Learner, Learners
from verify import Size, at_most, claim, equal, settings
from verify.claims import Comparison, Conclusion, about

MERGED = "Actions that copy action 0 are merged with it, as the proof does without saying so."


def zetas(learner: Learner) -> Array:
    """l eps, for l from 0 to L."""
    return np.arange(learner.levels + 1) / learner.levels**2


def rises(values: Array) -> Any:
    """The sum of the increases along the last axis."""
    return np.maximum(values[..., 1:] - values[..., :-1], 0).sum(axis=-1)


def shifts_at_rises(learner: Learner, side: Value) -> Any:
    """Eq 50: (2, L)."""
    rho = learner.rho_by_side
    chosen = np.asarray(side)[..., None] == np.arange(2)
    return chosen[..., None] & (rho[..., 1:] >= rho[..., :-1])


def eq_49_with(learner: Learner, bit: int, weight: Value) -> Comparison:
    zeta, z = zetas(learner)[1:], learner.z
    tilt = weight * (zeta * (learner.rho[..., 1:] - 1)).sum(axis=-1) + (1 - z) * zeta.sum()
    return at_most(learner.value(bit), (1 - 2 * bit) * learner.drift + tilt / (R * learner.levels))


@about(
    "ibe/eq-49",
    r"\mathbb E_{\pi\sim\mathcal D_0}V_1^\pi \le \frac\alpha L\sum_{\ell=1}^L\left[(1-2b_{\mathsf"
    r"{rew}})(\bar\eta(\ell)+\bar\gamma(\ell)) + \frac{\ell\varepsilon}{R}\left(Z_0(\rho(\ell)-1)"
    r" + 1 - Z_0\right)\right]",
    reading=f"With it go the equalities of Eq 45, 46 and 47. {MERGED}",
    note="Case 2 and Eq 53 quote it as an equality, and use only this direction.",
)
@settings(batched=True)
@claim(learner=Learners(), bit=Size(0, 1))
def eq_49(learner: Learner, bit: int) -> Conclusion:
    """A learner's value on a member with no shifted level."""
    zeta, sign, own, at_s = zetas(learner), 1 - 2 * bit, learner.own_side, learner.at_s
    at_t, slope = learner.t_values(bit), np.array([[sign], [-sign]]) + zeta / R
    both = sign * (own[..., 0, :] - own[..., 1, :]) + zeta / R * (own.sum(axis=-2) - 1)
    return (
        equal(at_t, 2 * own * slope - slope),
        equal(at_t.sum(axis=-2), 2 * both),
        equal(
            learner.s_values(bit),
            sign * (at_s[..., 1] - at_s[..., 3]) + zeta[1:] / R * (at_s[..., 0] - at_s[..., 2]),
        ),
        eq_49_with(learner, bit, learner.z),
    )


@eq_49.twin
def without_the_weight(learner: Learner, bit: int) -> Comparison:
    """Z_0 is dropped from the term in rho."""
    return eq_49_with(learner, bit, 1)


def eq_51_with(learner: Learner, side: int, allowance: int) -> Comparison:
    shifts = shifts_at_rises(learner, side)
    change = learner.reached_t_values(side, shifts) - learner.t_values(side).sum(axis=-2)[..., 1:]
    own = learner.own_side[..., side, :]
    rise = (own[..., 1:] - own[..., :-1]) * shifts[..., None, side, :]
    return at_most(change, -2 * rise + allowance * zetas(learner)[1:] / R)


@about(
    "ibe/eq-51",
    r"\sum_e V_2^\pi(\mathfrak t_{2,e}^{(\ell-b_{\ell,e})\varepsilon}) - V_2^\pi(\mathfrak t_{2,e}"
    r"^{\ell\varepsilon}) \le -2\alpha\left(\pi(e^\star|\mathfrak t_{2,e^\star}^{\ell\varepsilon})"
    r" - \pi(e^\star|\mathfrak t_{2,e^\star}^{(\ell-b_{\ell,e^\star})\varepsilon})\right)"
    r" + \frac{4\alpha\ell\varepsilon}{R}",
    reading=MERGED,
    uses=["ibe/eq-49"],
)
@settings(batched=True)
@claim(learner=Learners(), side=Size(0, 1))
def eq_51(learner: Learner, side: int) -> Comparison:
    """What shifting one level costs a policy."""
    return eq_51_with(learner, side, 4)


@eq_51.twin
def without_the_last_term(learner: Learner, side: int) -> Comparison:
    """The second coordinate of the reward is ignored."""
    return eq_51_with(learner, side, 0)


def eq_52_with(learner: Learner, side: int, factor: Value) -> Comparison:
    L, shifts = learner.levels, shifts_at_rises(learner, side)
    change = (learner.value(side, shifts) - learner.value(side)) / learner.z
    allowance = 2 * (L + 1) / (R * L**2)
    return at_most(change, allowance - factor * rises(learner.rho_by_side[..., side, :]) / L)


EQ_52 = (
    r"\frac1{Z_0}\mathbb E_{\pi\sim\mathcal D_0}\left[V_1^{M^{\mathbf b},\pi} - V_1^{M^{\mathbf b'}"
    r",\pi}\right] \le \frac{2\alpha(L+1)\varepsilon}{R} - %s\sum_{\ell=1}^L[\rho_{e^\star}(\ell)"
    r" - \rho_{e^\star}(\ell-1)]_+"
)


@about(
    "ibe/eq-52",
    EQ_52 % r"\alpha",
    reading=MERGED,
    expect="refuted",
    consequence="The factor 1 / L of the mean over the levels is lost, as it is in the heading of "
    "Case 3, and the two slips cancel. Lemma 5.3 and Theorem 5.1 survive.",
    uses=["ibe/eq-51"],
)
@settings(batched=True)
@claim(learner=Learners(), side=Size(0, 1))
def eq_52(learner: Learner, side: int) -> Comparison:
    """What shifting every level at which rho rises costs a learner."""
    return eq_52_with(learner, side, learner.levels)


@about("ibe/eq-52/repaired", EQ_52 % r"\frac\alpha L", ours=True, uses=["ibe/eq-51"])
@settings(batched=True)
@claim(learner=Learners(), side=Size(0, 1))
def eq_52_repaired(learner: Learner, side: int) -> Comparison:
    """The same with the mean over the levels."""
    return eq_52_with(learner, side, 1)


@eq_52_repaired.twin
def twice_the_cost(learner: Learner, side: int) -> Comparison:
    """Each side is reached with chance 1 / L, not 1 / (2 L)."""
    return eq_52_with(learner, side, 2)
