"""Theorem 5.1, and the instance for its term 1 / sqrt n."""

from typing import Any

import numpy as np
import sympy

from instances import FeatureMDP, Policy
from instances.arithmetic import Array, Value
from instances.domains import Domain
from instances.families.bellman_error import R
from instances.families.two_point import two_point
from instances.games import Bracket, minimax_risk
from instances.measures import boundedness, coverage_parameter, inherent_bellman_error
from instances.tails import every_dataset
from verify import (
    Box,
    Size,
    along,
    at_least,
    at_most,
    claim,
    equal,
    minimax_at_least,
    settings,
    up_to_a_constant,
)
from verify.claims import Comparison, Conclusion, about

MINIMAX = r"\min_{\mathfrak A}\max_M\ \mathbb E\left[V_1^{\pi^\star} - V_1^{\hat\pi}\right] \ge "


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
    reading="The instance that opens the proof, with half of the data at the second step, without "
    "which the coverage is infinite. The paper does not say at which step its pairs are logged. "
    "The least gap is 0, so no $c$ will do.",
    definitions="The two MDPs open the proof of Theorem 5.1: in both, actions 0 and 1 lead to "
    r"$\mathfrak s_1$ with the chances $1/2+1/(10\sqrt n)$ and $1/2-1/(10\sqrt n)$, and otherwise "
    r"to $\mathfrak s_2$. They differ in whether $\mathfrak s_1$ or $\mathfrak s_2$ pays 1. Here "
    r"$\sqrt n$ is twice the input called half, and $c=1/1000$. The right side of the witness is "
    "the least worst-case gap of any learner.",
    note="The fourth logged pair is printed as (s_2, 0) again.",
    expect="refuted",
    severity="slip",
    in_proof=True,
    consequence="Its unknown is the reward, which Assumption 2.3 makes noiseless, so one sample "
    "reveals it. Fix the reward and hide the sign of the transition's edge. Theorem 5.1 survives.",
    answer="The authors may reply that the bound is “straightforward and well-known”, or that all "
    "data may lie at the first step. The bound is true, but with no data at the second step the "
    "coverage is infinite, and with any the reward is known.",
)
@claim(half=Size(1, 6))
def sampling_term(half: int) -> Comparison:
    """Every learner loses a multiple of 1 / sqrt n on one of the proof's two MDPs."""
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
    reading="The theorem says that hard instances exist. This claim builds no MDP: it only joins "
    "the two gaps that the claims under it establish, the family's closed form at the next even L "
    "and the Bayes risk of the hidden coin. n is a multiple of 4.",
    note="The family of Section 5.1 pays rewards of both signs, down to $-0.73$ at $L=2$. "
    "Assumption 2.2 allows that, and the range $[0,1]$ that opens Section 2 does not.",
    by_construction=True,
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
    return at_least(least_gap(eps, quarter), np.sqrt(eps) + 1 / np.sqrt(4 * quarter))


@along(
    many_levels,
    half=HALVES,
    needs=lambda half: 68 * sympy.sqrt(2) * (2 * half) ** sympy.Rational(3, 2) / (2 * half + 1),
)
@theorem_5_1.twin
def fourth_root(eps: Array, quarter: int) -> Comparison:
    """The same instances force eps^(1/4)."""
    return at_least(least_gap(eps, quarter), np.sqrt(np.sqrt(eps)))
