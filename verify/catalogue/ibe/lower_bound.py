"""Theorem 5.1 and Lemma 5.3: the values of the two games behind the lower bound."""

from typing import Any

import numpy as np
import sympy

from instances import FeatureMDP, Policy
from instances.arithmetic import Array, Value
from instances.domains import Domain
from instances.families.bellman_error import R
from instances.families.bellman_error_game import minimax_gap_by_program
from instances.families.two_point import two_point
from instances.games import Bracket, minimax_risk
from instances.measures import boundedness, coverage_parameter, inherent_bellman_error
from instances.tails import every_dataset
from verify import (
    Box,
    Size,
    along,
    at_most,
    claim,
    equal,
    minimax_at_least,
    settings,
    up_to_a_constant,
)
from verify.claims import Comparison, Conclusion, about
from verify.constants import bellman_error
from verify.constants.evaluation import typeset

from .lower_bound_family import derived

MINIMAX = r"\min_{\mathfrak A}\max_M\ \mathbb E\left[V_1^{\pi^\star} - V_1^{\hat\pi}\right] \ge "


def gap_of_the_family(L: int) -> Bracket:
    found = minimax_gap_by_program(L)
    return Bracket(found.low / np.sqrt(2), found.high / np.sqrt(2))


@about(
    "ibe/lemma-5.3",
    r"\forall\mathcal D_0\ \exists\mathbf b:\quad V_1^{\pi^\star}(\mathfrak t_1) - \mathbb E_{\pi"
    r"\sim\mathcal D_0}V_1^\pi(\mathfrak t_1) \ge \frac{\alpha\sqrt{\varepsilon_{\mathsf{BE}}}}"
    r"{256}",
    reading="The constant is the least of the proof's three cases, and L = 2^doublings. A linear "
    "program proposes a policy and a prior; in rationals, the policy is met with every member and "
    "the prior with every mixture of policies. The closed form must lie between the two, and they "
    "must agree to a millionth.",
    formulas=typeset(bellman_error.formulas, "minimax_gap", "gap_printed"),
    uses=[f"ibe/lemma-5.3/{part}" for part in ("case-1", "case-2", "case-3/repaired")]
    + ["ibe/lemma-5.3/cases/repaired"],
)
@claim(doublings=Size(1, 10))
def lemma_5_3(doublings: int) -> Conclusion:
    """Every law over policies loses a multiple of sqrt eps on some member."""
    L = 2**doublings
    gap, closed = minimax_gap_by_program(L), (L + 1) / (4 * R * L**2)
    return (
        minimax_at_least(gap_of_the_family(L), derived("gap_printed", L)),
        at_most(gap.low, closed),
        at_most(closed, gap.high),
        at_most(gap.high - gap.low, gap.low / 10**6),
    )


@lemma_5_3.twin(doublings=Size(1, 6))
def a_fortieth(doublings: int) -> Comparison:
    """The constant 1/40 of Case 3 holds for every law."""
    L = 2**doublings
    return minimax_at_least(gap_of_the_family(L), 1 / (40 * L * np.sqrt(2)))


def regrets(members: list[Any]) -> Array:
    policies = [Policy.deterministic(np.full((2, 2), action), 2) for action in (0, 1)]
    return np.array([[m.mdp.optimal_value() - m.mdp.value(pi) for pi in policies] for m in members])


def with_hidden_transition(root: int) -> Bracket:
    """Half of the n = root^2 samples are first steps, each a toss of the hidden coin."""
    members = [two_point(sign / (10 * root)) for sign in (1, -1)]
    laws = [m.mdp.transitions[0, 0, 0] for m in members]
    return minimax_risk(laws, regrets(members), root**2 // 2)


@about(
    "ibe/theorem-5.1/sampling-term",
    r"\theta_2^{\mathsf r}\in\{(0,1),(1,0)\}:\quad " + MINIMAX + r"\frac{c}{\sqrt n}",
    reading="The instance that opens the proof, with n = (2 half)^2 and c = 1/1000; the value is "
    "0, so no c will do. Half of the data are at the second step, without which the coverage is "
    "infinite.",
    note="The fourth logged pair is printed as (s_2, 0) again.",
    expect="refuted",
    consequence="Its unknown is the reward, which Assumption 2.3 makes noiseless, so one sample "
    "reveals it. Fix the reward and hide the sign of the transition's edge. Theorem 5.1 survives.",
)
@claim(half=Size(1, 6))
def sampling_term(half: int) -> Comparison:
    """No learner can tell the proof's two MDPs apart."""
    members = [two_point(1 / (20 * half), paid) for paid in (0, 1)]
    seen = [m.mdp.rewards[1, 0, 0] for m in members]
    risk = minimax_risk([[1 - r, r] for r in seen], regrets(members), half**2)
    return minimax_at_least(risk, 1 / (1000 * 2 * half))


@about(
    "ibe/theorem-5.1/sampling-term/repaired",
    r"P(\mathfrak s_1\mid\mathfrak s_1,0) = \tfrac12\pm\tfrac1{10\sqrt n}:\quad "
    + MINIMAX
    + r"\frac{0.088}{\sqrt n}",
    reading="n = (2 half)^2. The gap times sqrt n tends to Phi(-sqrt 2 / 10) / 5 = 0.08875.",
    ours=True,
)
@claim(half=Size(1, 6))
def sampling_term_repaired(half: int) -> Comparison:
    """The same when the transition is the unknown."""
    return minimax_at_least(with_hidden_transition(2 * half), 0.088 / (2 * half))


@sampling_term_repaired.twin
def data_are_useless(half: int) -> Comparison:
    """The gap is that of a blind guess, 0.1 / sqrt n."""
    return minimax_at_least(with_hidden_transition(2 * half), 0.1 / (2 * half))


def coverage_of_the_best(model: FeatureMDP, action: int) -> Any:
    """A quarter of the data at each first action, and at each second state."""
    visits = np.array([[[1, 1], [0, 0]], [[1, 0], [1, 0]]])
    return coverage_parameter(model, Policy.deterministic(np.full((2, 2), action), 2), visits)


COINS: dict[str, Domain] = {"half": Size(1, 3), "best": Size(0, 1), "paid": Size(0, 1)}


def coin(half: int, best: int, paid: int) -> FeatureMDP:
    return two_point((1 if best == paid else -1) / (20 * half), paid)


@about(
    "ibe/theorem-5.1/sampling-term/assumptions",
    r"\varepsilon_{\mathsf{BE}} = 0,\quad B = \sqrt2,\quad \mathscr C_{\mathcal D,\pi^\star}\le4",
    reading="Either reward and either sign of the edge, so the printed pair and the repaired one. "
    "The proof gives no values for B and the coverage.",
)
@claim(**COINS)
def coin_is_admissible(half: int, best: int, paid: int) -> Conclusion:
    """The instance for 1 / sqrt n is Bellman complete, bounded and covered."""
    model = coin(half, best, paid)
    return (
        equal(inherent_bellman_error(model).value, 0),
        equal(boundedness(model).value, np.sqrt(2)),
        at_most(coverage_of_the_best(model, best), 4),
    )


@coin_is_admissible.twin
def coverage_of_a_fair_coin(half: int, best: int, paid: int) -> Comparison:
    """The coverage is at most 2 + sqrt 2, as it is with no edge."""
    return at_most(coverage_of_the_best(coin(half, best, paid), best), 2 + np.sqrt(2))


def least_gap(eps: Value, quarter: int) -> Any:
    """Of the instance that the proof picks, repaired: the family if eps > 1 / n, else the coin."""
    n = 4 * quarter
    if eps * n > 1:
        L = 2 * np.ceil(1 / (2 * np.sqrt(eps)))
        return (L + 1) / (4 * (R + 1) * L**2 * np.sqrt(2))
    edge = 1 / (10 * np.sqrt(n))
    chances = every_dataset(2 * quarter, np.array([1 + 2 * edge, 1 - 2 * edge]) / 2).chances()
    return edge * np.minimum(chances, chances[::-1]).sum()


def many_levels(half: int) -> dict[str, Any]:
    """eps = 1 / L^2 with L = 2 half, and n = 4 L^2."""
    return {"eps": 1 / (2 * half) ** 2, "quarter": (2 * half) ** 2}


def no_error(quarter: int) -> dict[str, Any]:
    """eps = 1e-9 and n = 4 quarter."""
    return {"eps": 1 / 10**9, "quarter": quarter}


HALVES = [4**k for k in range(5)]


@about(
    "ibe/theorem-5.1",
    MINIMAX + r"\Omega\left(\sqrt{\varepsilon_{\mathsf{BE}}} + \frac1{\sqrt n}\right)",
    reading="The theorem says that hard instances exist. The right side below is the gap of the "
    "proof's, with its two errata repaired: the family's closed form at the next even L, or the "
    "Bayes risk of the hidden coin. n is a multiple of 4.",
    uses=[
        "ibe/lemma-5.2/repaired",
        "ibe/lemma-5.3",
        "ibe/theorem-5.1/coverage/repaired",
        "ibe/theorem-5.1/kl",
        "ibe/theorem-5.1/printed-values",
        "ibe/theorem-5.1/sampling-term/assumptions",
        "ibe/theorem-5.1/sampling-term/repaired",
    ],
)
@along(many_levels, half=HALVES)
@along(no_error, quarter=HALVES)
@settings(budget=0.5)
@up_to_a_constant(quarter=Size(1, 100), eps=Box(0.000001, 0.999))
def theorem_5_1(eps: Array, quarter: int) -> Comparison:
    """No learner beats sqrt eps + 1 / sqrt n."""
    return at_most(np.sqrt(eps) + 1 / np.sqrt(4 * quarter), least_gap(eps, quarter))


@along(
    many_levels,
    half=HALVES,
    needs=lambda half: 68 * sympy.sqrt(2) * (2 * half) ** sympy.Rational(3, 2) / (2 * half + 1),
)
@theorem_5_1.twin
def fourth_root(eps: Array, quarter: int) -> Comparison:
    """The same instances force eps^(1/4)."""
    return at_most(np.sqrt(np.sqrt(eps)), least_gap(eps, quarter))
