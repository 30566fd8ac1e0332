"""The values in the proof of Lemma 5.3: Eq 45 to 52. Each side is divided by alpha."""

from typing import Any

import numpy as np

from instances.arithmetic import Array, Entries, Exact, Value, table
from instances.domains.text import write_numbers
from instances.families.bellman_error import R
from instances.families.bellman_error_learners import Learner, Learners
from verify import Size, assume, at_most, claim, equal, example, settings
from verify.claims import Comparison, Conclusion, about

MERGED = "Actions that copy action 0 are merged with it, as the proof does without saying so."
LEARNER = (
    "The family is that of Section 5.1, with $L$ twice the input called half, "
    r"$\varepsilon=1/L^2$ and $R=16$; $\rho$, $\rho_e$, $Z_0$, $\bar\eta$ and $\bar\gamma$ are as "
    "in the proof of Lemma 5.3. The learner draws one of two Markov policies with the given "
    r"weights. Policy $k$ takes action 0 with the chance first$[k]$ at $\mathfrak t_1$, and "
    r"root$[k]$ at $\mathfrak t_{2,0}^0$. The table at $[k,e]$ for the $\mathfrak t$-states lists "
    r"that chance at $\mathfrak t_{2,e}^{\ell\varepsilon}$ for $\ell=1,\ldots,L$. For the "
    r"$\mathfrak s$-states, each row is the law of the action at one level. The proof's rule "
    r"$Z_0\ge1/2$ fixes $b_{\mathsf{init}}$. Values are divided by $\alpha$."
)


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


def drifts(learner: Learner) -> Array:
    return np.asarray(10 * learner.levels * abs(learner.drift) > 1)


def upper_sum(rho: Array, first: int) -> Any:
    return (rho[..., first:] - 1).sum(axis=-1)


def even_handed(*chances: Any, lean: Any = 0) -> dict[str, Any]:
    """A learner who tosses a coin at t_1, takes each side's own action with these chances from
    level 1 on, and takes action 1 at the s-states with chance `lean`."""
    own, half, at_s = table(chances).reshape(-1, 2), len(chances) // 2, Exact(lean)
    tables: dict[str, Entries] = {
        "weights": [1, 0],
        "first": ["1/2"] * 2,
        "root": ["1/2"] * 2,
        "at_t": [[own, 1 - own]] * 2,
        "at_s": [[[[1 - at_s, at_s, 0, 0]] * 2] * half] * 2,
    }
    return {"half": half} | {f"learner.{k}": write_numbers(table(x)) for k, x in tables.items()}


def only_in_case_3(learner: Learner, least_rise: Value) -> None:
    """Skip a learner that Case 1 or Case 2 deals with, or whose rises sum to less than this."""
    assume(~drifts(learner))
    assume(4 * upper_sum(learner.rho, learner.levels // 2) > learner.levels)
    assume(rises(learner.rho) >= least_rise)


@about(
    "ibe/eq-49",
    r"\mathbb E_{\pi\sim\mathcal D_0}V_1^\pi \le \frac\alpha L\sum_{\ell=1}^L\left[(1-2b_{\mathsf"
    r"{rew}})(\bar\eta(\ell)+\bar\gamma(\ell)) + \frac{\ell\varepsilon}{R}\left(Z_0(\rho(\ell)-1)"
    r" + 1 - Z_0\right)\right]",
    reading=f"With it go the equalities of Eq 45, 46 and 47. {MERGED}",
    note="Case 2 and Eq 53 quote it as an equality. It is an upper bound, which is all that they "
    "use.",
)
@settings(batched=True)
@claim(learner=Learners(), bit=Size(0, 1))
def eq_49(learner: Learner, bit: int) -> Conclusion:
    """A learner's value on a member with no shifted level."""
    zeta, sign, own, at_s = zetas(learner), 1 - 2 * bit, learner.own_side, learner.at_s
    at_t, slope = learner.t_values(bit), np.array([[sign], [-sign]]) + zeta / R
    both = sign * (own[..., 0, :] - own[..., 1, :]) + zeta / R * (own.sum(axis=-2) - 1)
    z, rho, L = learner.z, learner.rho[..., 1:], learner.levels
    tilt = z * (zeta[1:] * (rho - 1)).sum(axis=-1) + (1 - z) * zeta.sum()
    return (
        equal(at_t, 2 * own * slope - slope),
        equal(at_t.sum(axis=-2), 2 * both),
        equal(
            learner.s_values(bit),
            sign * (at_s[..., 1] - at_s[..., 3]) + zeta[1:] / R * (at_s[..., 0] - at_s[..., 2]),
        ),
        at_most(learner.value(bit), sign * learner.drift + tilt / (R * L)),
    )


@eq_49.twin
def without_the_weight(learner: Learner, bit: int) -> Comparison:
    """Z_0 is dropped from the term in rho."""
    zeta, L = zetas(learner)[1:], learner.levels
    tilt = (zeta * (learner.rho[..., 1:] - 1)).sum(axis=-1) + (1 - learner.z) * zeta.sum()
    return at_most(learner.value(bit), (1 - 2 * bit) * learner.drift + tilt / (R * L))


def by_level(learner: Learner, side: int) -> tuple[Any, Any]:
    """Return what the shift at each level changes a policy's values by, and the rise across it."""
    shifts = shifts_at_rises(learner, side)
    change = learner.reached_t_values(side, shifts) - learner.t_values(side).sum(axis=-2)[..., 1:]
    own = learner.own_side[..., side, :]
    rise = (own[..., 1:] - own[..., :-1]) * shifts[..., None, side, :]
    return change, rise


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
    change, rise = by_level(learner, side)
    return at_most(change, -2 * rise + 4 * zetas(learner)[1:] / R)


@eq_51.twin
def without_the_last_term(learner: Learner, side: int) -> Comparison:
    """The second coordinate of the reward is ignored."""
    change, rise = by_level(learner, side)
    return at_most(change, -2 * rise)


def shifted_less_plain(learner: Learner, side: int) -> Any:
    """Return the left side of Eq 52."""
    shifts = shifts_at_rises(learner, side)
    return (learner.value(side, shifts) - learner.value(side)) / learner.z


EQ_52 = (
    r"\frac1{Z_0}\mathbb E_{\pi\sim\mathcal D_0}\left[V_1^{M^{\mathbf b},\pi} - V_1^{M^{\mathbf b'}"
    r",\pi}\right] \le \frac{2\alpha(L+1)\varepsilon}{R} - %s\sum_{\ell=1}^L[\rho_{e^\star}(\ell)"
    r" - \rho_{e^\star}(\ell-1)]_+"
)


@about(
    "ibe/eq-52",
    EQ_52 % r"\alpha",
    reading=rf"Its first inequality, for a learner in Case 3 and in neither other case, with "
    rf"$e^\star$ the side that rises more. {MERGED}",
    definitions=rf"{LEARNER} The side is $e^\star$.",
    expect="refuted",
    severity="slip",
    consequence="The factor 1 / L of the mean over the levels is lost, as it is in the heading of "
    "Case 3, and the two slips cancel. Lemma 5.3 and Theorem 5.1 survive.",
    answer="The authors may reply that each sum over the levels is meant as a mean, as in the "
    "sentence that splits the cases. That is the repair; Eq 52 and the heading of Case 3 print "
    "sums.",
    uses=["ibe/eq-51"],
)
@example(**even_handed(1, 1), side=0)
@settings(batched=True)
@claim(learner=Learners(), side=Size(0, 1))
def eq_52(learner: Learner, side: int) -> Comparison:
    """What shifting every level at which rho rises costs a learner."""
    L, risen = learner.levels, rises(learner.rho_by_side[..., side, :])
    only_in_case_3(learner, 1 / 2)
    assume(risen >= rises(learner.rho_by_side[..., 1 - side, :]))
    return at_most(shifted_less_plain(learner, side), 2 * (L + 1) / (R * L**2) - risen)


@about("ibe/eq-52/repaired", EQ_52 % r"\frac\alpha L", ours=True, uses=["ibe/eq-51"])
@example(**even_handed(1, 1), side=0)
@settings(batched=True)
@claim(learner=Learners(), side=Size(0, 1))
def eq_52_repaired(learner: Learner, side: int) -> Comparison:
    """The same with the mean over the levels."""
    L, risen = learner.levels, rises(learner.rho_by_side[..., side, :])
    return at_most(shifted_less_plain(learner, side), 2 * (L + 1) / (R * L**2) - risen / L)


@eq_52_repaired.twin
def twice_the_cost(learner: Learner, side: int) -> Comparison:
    """Each side is reached with chance 1 / L, not 1 / (2 L)."""
    L, risen = learner.levels, rises(learner.rho_by_side[..., side, :])
    return at_most(shifted_less_plain(learner, side), 2 * (L + 1) / (R * L**2) - 2 * risen / L)
