"""Lemma 5.2: the family of Section 5.1 meets the assumptions. Its tables leave out alpha."""

import functools
from typing import Any

import numpy as np
import sympy

from instances import FeatureMDP
from instances.arithmetic import Array, Value, largest, like
from instances.domains import Domain
from instances.families.bellman_error import S_1, T_1, BellmanErrorFamily, R, reward_vector
from instances.measures import boundedness, inherent_bellman_error
from instances.measures.closedness import greedy_backup
from instances.processes.features import norm
from verify import Box, Size, at_most, claim, equal, settings
from verify.claims import Comparison, Conclusion, about
from verify.constants.bellman_error import true_error
from verify.constants.evaluation import evaluate

MEMBERS: dict[str, Domain] = {"half": Size(1, 2), "start_bit": Size(0, 1), "pattern": Size(0, 15)}
LAYERED = (
    "The family is read as layered, with t_1 and s_1 at the first step and every state at the "
    "second. The pattern's four bits repeat over the levels, so every member of L = 2 is tried."
)
LEMMA = (
    r"\varepsilon(M^{\mathbf b}) \le 2\varepsilon_{\mathsf{BE}},\quad \|\phi_h\|_2\le1,\quad"
    r" B = \sqrt2,\quad \|\theta_2^{\mathsf r}\|_2\le1,\quad \theta_2^{\mathsf r} = "
)
MEMBER = (
    r"The member is that of Section 5.1 with $L$ twice the input called half, $b_{\mathsf{init}}$ "
    r"the start bit, and the bits $b_{\ell,e}$ those of the pattern; $\alpha=1/\sqrt2$ and $R=16$."
)
SCALE = R / (R + 1)


def shifts_of(half: int, pattern: int) -> Array:
    return np.tile(pattern >> np.arange(4) & 1, half).reshape(-1, 2)


def without_rewards(half: int, start_bit: int, pattern: int) -> FeatureMDP:
    member = BellmanErrorFamily(2 * half).member(0, start_bit, shifts_of(half, pattern))
    return FeatureMDP(member.mdp.with_rewards(0 * member.mdp.rewards), member.features)


@functools.cache
def error(half: int, start_bit: int, pattern: int) -> Any:
    """The rewards are linear and come at the last step, so they add nothing if they are in B_2."""
    return inherent_bellman_error(without_rewards(half, start_bit, pattern)).value


def measured(half: int, start_bit: int, pattern: int, scale: Value) -> tuple[Any, ...]:
    """Return the greatest reward and squared feature, B^2, and the length of each theta^r."""
    model, alpha = without_rewards(half, start_bit, pattern), 1 / np.sqrt(2)
    features = like(alpha, model.features)
    thetas = like(alpha, np.stack([reward_vector(bit) for bit in (0, 1)])) * scale
    reward, square = largest(abs(features[1] @ thetas.T)), largest((features**2).sum(axis=-1))
    B_squared = 2 * like(alpha, boundedness(model).value) ** 2
    return alpha * reward, square / 2, B_squared, norm(thetas)


@about(
    "ibe/lemma-5.2",
    LEMMA + r"(1-2b_{\mathsf{rew}}, 1/R)",
    reading=LAYERED,
    definitions=rf"{MEMBER} $\varepsilon(M^{{\mathbf b}})$ is its inherent Bellman error. The "
    r"values shown are the greatest reward, the greatest $\|\phi_h\|_2^2$, $B^2$, and "
    r"$\|\theta_2^{\mathsf r}\|_2$ for each $b_{\mathsf{rew}}$; only the last is too large.",
    note=r"The state $\mathfrak q_2$ is listed and never defined.",
    expect="refuted",
    severity="slip",
    consequence=r"Item 3 of Assumption 2.2 bounds the length of $\theta^{\mathsf r}$, which is "
    r"$\sqrt{257}/16$; the proof bounds only the rewards. Scale it by 16/17, or by any factor up "
    r"to $16/\sqrt{257}$. Theorem 5.1 survives: every gap shrinks by that factor.",
    answer="The authors may reply that every reward is at most 1, which is what they verify. Item "
    r"3 asks for $\|\theta^{\mathsf r}\|_2\le1$, and gives the bound on rewards only as its "
    "consequence.",
    uses=["ibe/eq-43"],
)
@claim(**MEMBERS)
def lemma_5_2(half: int, start_bit: int, pattern: int) -> Conclusion:
    """Every member has low inherent Bellman error and meets Assumption 2.2."""
    reward, square, B_squared, length = measured(half, start_bit, pattern, 1)
    return (
        at_most(error(half, start_bit, pattern), 2 / (2 * half) ** 2),
        at_most(reward, 1),
        at_most(square, 1),
        equal(B_squared, 2),
        at_most(length, 1),
    )


@about(
    "ibe/lemma-5.2/repaired",
    LEMMA + r"\tfrac{16}{17}(1-2b_{\mathsf{rew}}, 1/R)",
    reading=LAYERED,
    ours=True,
    uses=["ibe/eq-43/repaired"],
)
@claim(**MEMBERS)
def repaired(half: int, start_bit: int, pattern: int) -> Conclusion:
    """The same with slightly smaller rewards."""
    reward, square, B_squared, length = measured(half, start_bit, pattern, SCALE)
    return (
        at_most(error(half, start_bit, pattern), 2 / (2 * half) ** 2),
        at_most(reward, 1),
        at_most(square, 1),
        equal(B_squared, 2),
        at_most(length, 1),
    )


@repaired.twin
def half_the_nominal_error(half: int, start_bit: int, pattern: int) -> Comparison:
    """The error is at most eps / 2."""
    return at_most(error(half, start_bit, pattern), 1 / (2 * (2 * half) ** 2))


@about(
    "ibe/lemma-5.2/sharp",
    r"\varepsilon(M^{\mathbf b}) = \frac{k\,\varepsilon_{\mathsf{BE}}}{3L} \le \frac23"
    r"\varepsilon_{\mathsf{BE}},\qquad k = \sum_{\ell,e}b_{\ell,e}",
    reading=f"sympy's formula is set against the enumeration. {LAYERED}",
    formulas=lambda: [("bellman_error", sympy.latex(true_error()))],
    ours=True,
)
@claim(**MEMBERS)
def sharp(half: int, start_bit: int, pattern: int) -> Comparison:
    """The true inherent Bellman error of a member."""
    derived = evaluate(true_error(), L=2 * half, k=shifts_of(half, pattern).sum())
    return equal(error(half, start_bit, pattern), derived)


@sharp.twin
def split_between_two_pairs(half: int, start_bit: int, pattern: int) -> Comparison:
    """It is k eps / (2 L), as if the best fit shared the change between two pairs and not three."""
    k = shifts_of(half, pattern).sum()
    return equal(error(half, start_bit, pattern), k / (2 * (2 * half) ** 3))


def backups(half: int, start_bit: int, pattern: int, corner: Array) -> tuple[Array, Array]:
    """The first step's greedy backup, and the scores of (T_1 theta) / alpha, at t_1 and s_1.

    The square [-1, 1]^2 is turned onto alpha B_2.
    """
    model, family = without_rewards(half, start_bit, pattern), BellmanErrorFamily(2 * half)
    theta = np.array([corner[0] + corner[1], corner[0] - corner[1]]) / 2
    at_s = model.features[1, family.s(np.arange(1, 2 * half + 1))] @ theta
    mean = largest(at_s, -1).sum() / (2 * half)
    pairs = [T_1, S_1], slice(2)
    return greedy_backup(model, theta)[0][pairs], model.features[0][pairs][..., 0] * mean


def unshifted(table: Array, start_bit: int) -> Array:
    return np.append(table[1], table[0, start_bit])


EQ_43 = (
    r"\langle\phi_1(x,a),\mathcal T_1\theta\rangle = \mathbb E_{x'}\max_{a'}\langle\phi_2(x',a'),"
    r"\theta\rangle,\qquad \mathcal T_1\theta = \left(\frac1{%s}\sum_\ell\max_a\langle\theta,"
    r"\phi_2(\mathfrak s_2^{\ell\varepsilon},a)\rangle, 0\right)"
)
EXACTLY = settings(exact_only=True, budget=0.4)


@about(
    "ibe/eq-43",
    EQ_43 % "L",
    reading=r"At the pair $(\mathfrak s_1,0)$, the first for which it is stated.",
    definitions=rf"{MEMBER} For the corner $(u,v)$, $\theta=(u+v,u-v)/(2\alpha)$. The score is "
    rf"$\langle\phi_1(\mathfrak s_1,0),\mathcal T_1\theta\rangle$, and the backup is the right "
    rf"side.",
    expect="refuted",
    severity="slip",
    consequence=r"The first coordinate of those features is $\alpha$, and the proof takes it for "
    r"1. Divide $\mathcal T_1$ by $\alpha$; it stays in $\mathcal B_1$. The bound on the error "
    "and Theorem 5.1 survive.",
    answer="The authors may reply that this is a matter of normalisation. It is: the proof takes "
    r"the first coordinate of the feature for 1, and Section 5.1 defines it as $\alpha$.",
)
@EXACTLY
@claim(**MEMBERS, corner=Box(-1, 1, 2))
def eq_43(half: int, start_bit: int, pattern: int, corner: Array) -> Comparison:
    """The proof's map T_1 gives the backup exactly at the pair (s_1, 0)."""
    true, fitted = (table[1, 0] for table in backups(half, start_bit, pattern, corner))
    score = fitted / np.sqrt(2)
    return equal(score, true).showing(score=score, backup=true)


@about(
    "ibe/eq-43/repaired",
    EQ_43 % r"\alpha L",
    reading="With it go the next two displays: the other pair is within eps, and the map lands in "
    "B_1.",
    ours=True,
)
@EXACTLY
@claim(**MEMBERS, corner=Box(-1, 1, 2))
def eq_43_repaired(half: int, start_bit: int, pattern: int, corner: Array) -> Conclusion:
    """The same for that map divided by alpha."""
    true, fitted = backups(half, start_bit, pattern, corner)
    return (
        equal(unshifted(fitted, start_bit), unshifted(true, start_bit)),
        at_most(abs(fitted - true), 1 / (2 * half) ** 2),
        at_most(abs(fitted), 1),
    )


@eq_43_repaired.twin
def at_every_pair(half: int, start_bit: int, pattern: int, corner: Array) -> Comparison:
    """It is exact at the pair that leads to the t-states too."""
    return equal(*backups(half, start_bit, pattern, corner))
